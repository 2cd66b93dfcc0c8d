/* Unpacks zip and tar archives, and compressed files that a library must read, into working
 * folders, and gives their files the names that the user knows: run.zip/run/node3.csv. */
#ifndef SEECUBE_FORMATS_INPUTS_UNPACK_H
#define SEECUBE_FORMATS_INPUTS_UNPACK_H

#include "base/progress.h"
#include "base/span.h"
#include "base/storage/temp_folder.h"

/* One working folder. It owns its texts. */
typedef struct {
    char *folder;     /* ends with a slash */
    char *shown;      /* what stands for `folder` in messages */
    bool cut_off;     /* the archive stops short, and the folder has what came before that */
    uint64_t skipped; /* members that are links, devices or pipes */
    char *first_skipped;
} Unpacked;

/* Zeroed, it is empty and ready. Freeing it removes the folders. */
typedef struct {
    TempFolder *root;
    Unpacked *items;
    size_t count, capacity;
} Workspace;

void workspace_free(Workspace *workspace);

/* Whether a file with these first bytes is a zip or tar archive. */
bool unpack_is_archive(Span head);

/* The workspace owns the result, which is valid until the next folder is added. NULL on failure. */
const Unpacked *unpack_archive(Workspace *workspace, const char *path, const Progress *progress,
                               Error *error);

/* libotf2 opens the parts of an archive itself. If any is compressed, this makes a plain copy of
 * the archive, and `*copy` is the path of its anchor file, for the caller to free. Otherwise NULL.
 */
bool unpack_otf2(Workspace *workspace, const char *anchor, const Progress *progress, char **copy,
                 Error *error);

/* Replaces each working folder in a message, in a buffer of `size` bytes, by what it stands for. */
void workspace_rename(const Workspace *workspace, char *text, size_t size);

#endif
