/* The colour editor: a window of its own that changes the app's scheme as the user works. From its
 * first opening it keeps the history of edits, and asks before unsaved ones are lost. */
#ifndef SEECUBE_UI_COLOR_EDITOR_EDITOR_H
#define SEECUBE_UI_COLOR_EDITOR_EDITOR_H

#include "inspect/sheet.h"
#include "ui/app.h"

/* Opens or raises it, on the map that colours the current view. */
void color_editor_show(App *app);

/* Before it is first opened: takes `edited` as an unsaved edit of the app's scheme, and owns it. */
void color_editor_resume(App *app, Scheme *edited);

/* The scheme as it was before the unsaved edits, borrowed; NULL if there are none. */
Scheme *color_editor_last_saved(const App *app);

/* Adds a row for each of its keys. */
void color_editor_list_keys(Sheet *sheet);

#endif
