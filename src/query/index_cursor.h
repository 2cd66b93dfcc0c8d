/* A cursor together with its position in an index's stream of changes, so that it can seek. */
#ifndef SEECUBE_QUERY_INDEX_CURSOR_H
#define SEECUBE_QUERY_INDEX_CURSOR_H

#include "index/format/stream.h"
#include "index/index.h"
#include "state/cursor.h"

typedef struct IndexCursor {
    const Index *index;
    Cursor cursor;
    Stream stream;
    Nanos last_change; /* the time of the last one applied; NANOS_NEVER after a failure */

    /* A copy from a little earlier, from which the next steps back can start. It is owned, and NULL
     * until the first such step. */
    struct IndexCursor *rewind_point;
} IndexCursor;

/* Release it also after a failure. A zeroed one may be released too. */
bool index_cursor_init(IndexCursor *self, const Index *index, Error *error);
void index_cursor_release(IndexCursor *self);

/* Brings the cursor to the state after every change at or before `time`. `other` is a second cursor
 * of the same index, which is copied if it is nearer than any checkpoint. */
bool index_cursor_seek(IndexCursor *self, Nanos time, const IndexCursor *other, Error *error);

/* Returns whether changes were applied. If they were impossible, it reports the index as damaged.
 */
bool index_cursor_check(const IndexCursor *self, Applied applied, Error *error);

#endif
