/* The menu of recent traces. Its last entry clears the list, or says that it is empty. */
#ifndef SEECUBE_UI_CONTROLLERS_RECENT_FILES_H
#define SEECUBE_UI_CONTROLLERS_RECENT_FILES_H

#include "ui/app.h"

/* Reads the list anew, since other windows add to it. The positions below refer to that reading. */
size_t recent_files_count(void);
MenuLabel recent_files_label(size_t position);
void recent_files_open(App *app, int position);

/* At the end of the program. */
void recent_files_forget(void);

#endif
