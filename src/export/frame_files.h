/* The files of a sequence of frames. They are written under hidden names and take the place of an
 * earlier sequence all together, so a folder never holds frames of two runs. */
#ifndef SEECUBE_EXPORT_FRAME_FILES_H
#define SEECUBE_EXPORT_FRAME_FILES_H

#include "export/picture_file.h"

/* Whether a name has a place for a frame's number: %d, or with a width, as %04d. One that is
 * followed by a letter, as in "50%done", does not count unless its width starts with 0. In a
 * pattern, %% stands for %. */
bool frame_files_is_pattern(const char *name);

/* Counts the files that a sequence of `count` frames would replace or delete. A shorter sequence
 * deletes the rest of an earlier one, which is files of its format numbered from 0 with no gap.
 * This call changes nothing. It fails if any other file would be left with a frame's name, or if
 * one is an input or read-only. */
bool frame_files_check(const char *pattern, size_t count, size_t *replaced, Error *error);

/* Whether the first frame could be written. It leaves nothing behind. */
bool frame_files_try(const char *pattern, Error *error);

typedef struct FrameFiles FrameFiles;

/* `pattern` is borrowed. */
FrameFiles *frame_files_open(const char *pattern, size_t count, Error *error);

/* Threads may write different frames at once. */
bool frame_files_write(FrameFiles *files, size_t number, const PictureFile *frame, Error *error);

/* Each frees the FrameFiles. Commit needs every frame to be written. Discard accepts NULL. */
bool frame_files_commit(FrameFiles *files, Error *error);
void frame_files_discard(FrameFiles *files);

#endif
