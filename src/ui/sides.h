/* The sides of the window. Side 0 is the open trace. In a comparison it is on the left, and side 1
 * is on the right. Code that reads a trace goes through all the sides, and says which it means. */
#ifndef SEECUBE_UI_SIDES_H
#define SEECUBE_UI_SIDES_H

#include "compose/names.h"
#include "ui/app.h"

/* All is borrowed from the app, and valid until its trace changes. */
typedef struct {
    const Index *index;
    const Model *model;
    const char *title;
    Sampler *sampler;
    EventReader *events;
    MessageReader *messages;
    const Target *selection;
} AppSide;

/* 0 until a trace has opened, 2 in a comparison, and else 1. */
size_t side_count(const App *app);
AppSide side_get(const App *app, size_t side);

/* What the picture calls the sides. A trace must be open. */
SideNames sides_named(const App *app);

/* NULL for a side that there is not. */
const Index *side_index(const App *app, size_t side);

/* The side that commands on the selection apply to: the left, unless only the right has one. */
size_t side_selected(const App *app);

/* " on the left" or " on the right" in a comparison, and else "". */
const char *side_phrase(const App *app, size_t side);

/* Calls `fill` for each side, under a heading in a comparison, and gives its rows that side. */
void sides_fill(const App *app, Sheet *sheet, void (*fill)(const AppSide *side, Sheet *sheet));

#endif
