/* The commands that open and save traces, examples, settings and colours. Those named "ask" show a
 * file chooser. */
#ifndef SEECUBE_UI_CONTROLLERS_FILES_H
#define SEECUBE_UI_CONTROLLERS_FILES_H

#include "ui/app.h"

void files_ask_trace(App *app);
void files_read_again(App *app);

/* The example traces, sorted by name. */
size_t files_example_count(void);
MenuLabel files_example_name(size_t position);
void files_open_example(App *app, int position);

void files_ask_load_settings(App *app);
void files_ask_save_settings(App *app);

void files_use_builtin_colors(App *app, int position);
void files_ask_load_colors(App *app);
void files_ask_save_colors(App *app);

#endif
