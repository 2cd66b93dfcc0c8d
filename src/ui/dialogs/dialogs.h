/* The dialogs that the menus open. */
#ifndef SEECUBE_UI_DIALOGS_DIALOGS_H
#define SEECUBE_UI_DIALOGS_DIALOGS_H

#include "ui/app.h"

/* These need an open trace. */
void model_dialog_show(App *app);
void compare_dialog_show(App *app);
void export_dialog_show(App *app);
void health_dialog_show(App *app);

void reading_dialog_show(App *app);
void keys_dialog_show(App *app);
void glossary_dialog_show(App *app);
void about_dialog_show(App *app);

#endif
