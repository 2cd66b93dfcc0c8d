/* What a picture calls its trace, or the two sides of a comparison. */
#ifndef SEECUBE_COMPOSE_NAMES_H
#define SEECUBE_COMPOSE_NAMES_H

#include "replay/versus.h"

typedef struct {
    char sides[2][VERSUS_TITLE_SIZE];
} SideNames;

/* The user's names, or else the titles without the endings of their files. `title` is the first
 * side's Replay's, and `versus` may be NULL. */
SideNames side_names(const FigureOptions *figure, const char *title, const Versus *versus);

/* Frees the user's title and names, when what they named is no longer shown. */
void side_names_forget(FigureOptions *figure);

#endif
