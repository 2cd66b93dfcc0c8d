/* The selection as text, which is the value of the key `select`:
 *
 *     node:5   rank:12   channel:3,7   pair:0,5   ranks:0,40   message:0,5   message:0,5@1.5ms
 *
 * Nodes and switches go by number or by name; a message's ends are ranks. `#2` at the end takes the
 * second of parallel cables, or of messages that were sent at the same time. */
#ifndef SEECUBE_SETTINGS_SELECTION_H
#define SEECUBE_SETTINGS_SELECTION_H

#include "query/target.h"

typedef struct {
    char text[2 * VERTEX_NAME_SIZE + 64];
} SelectionText;

/* Checks the form alone. A bad one is a usage error. */
bool selection_check(const char *text, Error *error);

/* Finds what the text names; NULL or "" names nothing. A message with a time is the one sent
 * nearest to it. With none it is the last sent by `now`, or else the first. If the trace or its
 * network has no such object, that is a usage error and `*target` is nothing. */
bool selection_find(const char *text, const Index *index, Nanos now, Target *target, Error *error);

/* Text for which selection_find gives the target again. It is empty for nothing. */
SelectionText selection_text(const Target *target, const Index *index);

#endif
