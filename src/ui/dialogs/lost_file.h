/* Tells the user when another program has cut short or overwritten an open .sct file, and offers to
 * read it again. Until then every read of that trace fails. */
#ifndef SEECUBE_UI_DIALOGS_LOST_FILE_H
#define SEECUBE_UI_DIALOGS_LOST_FILE_H

#include "ui/app.h"

/* Looks at the open files. It tells of each change once. */
void lost_file_check(App *app);

/* Whether the error is about a file that has changed. If so, the user is told that instead. */
bool lost_file_explains(App *app, const Error *error);

#endif
