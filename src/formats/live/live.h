/* Reads recordings and tables that are still being written: one file, or a folder of them. Both are
 * called tables here. A file is open only while it is read, and the next read resumes after its
 * last whole block or line. Bad rows are counted and skipped. */
#ifndef SEECUBE_FORMATS_LIVE_LIVE_H
#define SEECUBE_FORMATS_LIVE_LIVE_H

#include "trace/info.h"
#include "trace/sink.h"

typedef struct LiveTables LiveTables;

/* `path` need not exist yet. Events go to `sink`, with the table's number as their source, and
 * other facts to `info`. Both must outlive it. */
LiveTables *live_tables_new(const char *path, const EventSink *sink, TraceInfo *info, Error *error);
void live_tables_free(LiveTables *tables);

/* Looks for new tables. They are numbered from 0 as they are found. */
bool live_tables_scan(LiveTables *tables, size_t *count, Error *error);

/* What one read of a table found, apart from its events. */
typedef struct {
    size_t bytes;   /* consumed */
    bool more;      /* the limit was reached before the file's end */
    bool ended;     /* by "# end" */
    bool replaced;  /* the file is gone, or is not the one that was being read */
    Nanos alive;    /* from the last "# alive: N", on the table's clock; or NANOS_NEVER */
    Nanos modified; /* on the file system's clock */
} TableUpdate;

/* Reads the new lines, up to about `limit` bytes. */
bool live_tables_read(LiveTables *tables, size_t number, size_t limit, TableUpdate *update,
                      Error *error);

#endif
