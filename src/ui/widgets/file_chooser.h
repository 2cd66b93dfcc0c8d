/* A dialog that browses folders, for choosing what to open or where to save. */
#ifndef SEECUBE_UI_WIDGETS_FILE_CHOOSER_H
#define SEECUBE_UI_WIDGETS_FILE_CHOOSER_H

#include "replay/replay.h"
#include "ui/widgets/dialog.h"

typedef enum {
    CHOOSE_INPUTS, /* one or more files and folders */
    CHOOSE_FILE,
    CHOOSE_NEW_FILE, /* it asks before one is replaced */
} ChooserMode;

typedef struct {
    const char *title;
    const char *verb; /* on the main button */
    ChooserMode mode;
    const char *name; /* to suggest; may be NULL */
    char **folder;    /* malloc'd: the first folder, or NULL; replaced by the last */

    /* The paths are borrowed. On failure the chooser stays open and shows the error. */
    bool (*chosen)(void *context, InputPaths paths, Error *error);
    void *context;
    const char *filter; /* at first, as folder_list.h reads it; NULL for the ending of `name` */
} FileRequest;

void file_chooser_show(Widget parent, FileRequest request);

/* Adds an entry for one path to a dialog, with a button that fills it in from a chooser. The
 * request's `chosen` and `context` are not used, and its texts must outlive the dialog. */
Widget file_entry_add(Dialog *dialog, const char *label, const char *path, FileRequest request);

#endif
