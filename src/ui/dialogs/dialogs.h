/* The dialogs that the menus open. */
#ifndef SEECUBE_UI_DIALOGS_DIALOGS_H
#define SEECUBE_UI_DIALOGS_DIALOGS_H

#include "ui/app.h"

/* These need an open trace. */
void breakpoints_dialog_show(App *app);
void model_dialog_show(App *app);
void compare_dialog_show(App *app);
void predict_dialog_show(App *app);
void placement_dialog_show(App *app); /* it needs comparison_has_placement */
void export_dialog_show(App *app);
void health_dialog_show(App *app);
void new_scene_dialog_show(App *app);

void scenes_dialog_show(App *app);
void reading_dialog_show(App *app);
void keys_dialog_show(App *app);
void glossary_dialog_show(App *app);
void about_dialog_show(App *app);

/* If another program has changed an open .sct file, tells the user, once for each change. */
void lost_file_check(App *app);

/* For App.explain_error: if such a change caused the error, tells the user that instead. */
bool lost_file_explains(App *app, const Error *error);

#endif
