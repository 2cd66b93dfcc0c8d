/* What a folder holds, as the file chooser lists it: folders first, then by name, with numbers in
 * their order. It knows no toolkit. */
#ifndef SEECUBE_UI_WIDGETS_FOLDER_LIST_H
#define SEECUBE_UI_WIDGETS_FOLDER_LIST_H

#include "base/error.h"

typedef struct {
    char *path;
    const char *name; /* in `path` */
    bool is_folder;
} FolderEntry;

/* Zeroed, it is empty. */
typedef struct {
    char *folder;
    FolderEntry *entries; /* the first `shown` pass the filter */
    size_t count, capacity, shown;
    size_t left_out; /* by the filter, not counting hidden files */
} FolderList;

/* The list is unchanged on failure. Call folder_list_filter next. */
bool folder_list_read(FolderList *list, const char *path, Error *error);
void folder_list_free(FolderList *list);

/* The filter is a list of words, of which a name must match one, whatever the case. A word with
 * `*`, `?` or `[` is a pattern for files, and lets all folders pass. Any other is a part of a name.
 * Hidden names match only a word that starts with a dot. */
void folder_list_filter(FolderList *list, const char *filter);

/* Resolves `name` against `folder`, and expands a leading ~. The caller frees the result. */
char *folder_path_of(const char *folder, const char *name, Error *error);
bool path_is_folder(const char *path);

#endif
