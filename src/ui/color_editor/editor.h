/* The colour editor: a window of its own that changes the app's scheme as the user works. From its
 * first opening it keeps the history of edits, and asks before unsaved ones are lost. */
#ifndef SEECUBE_UI_COLOR_EDITOR_EDITOR_H
#define SEECUBE_UI_COLOR_EDITOR_EDITOR_H

#include "inspect/sheet.h"
#include "ui/app.h"

/* Opens or raises it, on the map that colours the current view. */
void color_editor_show(App *app);

/* Adds a row for each of its keys. */
void color_editor_list_keys(Sheet *sheet);

#endif
