/* A merged trace: the events and messages of a run, read from a .sct file. It never changes once
 * open, so any number of threads may read it, each with readers of its own. Blocks are checked as
 * they are first needed, so any read can find damage and fail. */
#ifndef SEECUBE_TRACE_TRACE_H
#define SEECUBE_TRACE_TRACE_H

#include "base/progress.h"
#include "base/storage/scratch.h"
#include "text/lines.h"
#include "trace/info.h"

typedef struct Trace Trace;

/* Whether the file starts as a .sct file of any version does. */
bool trace_is_merged_file(const char *path);

/* If another program changes the file, a small trace stays as it was, and reads of a large one
 * fail; see base/storage/mapping.h. */
Trace *trace_open(const char *path, Error *error);

/* For a file that no other program writes. The descriptor stays the caller's, and may be closed at
 * once. `name` is used in errors. */
Trace *trace_open_descriptor(int descriptor, const char *name, Error *error);
void trace_close(Trace *trace);

/* Checks the checksum of every block now, the index included. Opening does so for a small file. */
bool trace_verify(const Trace *trace, const Progress *progress, Error *error);

const char *trace_name(const Trace *trace);
const TraceInfo *trace_info(const Trace *trace);

/* The stored index, aligned to 8 bytes, or NULL. The file format knows nothing of its content,
 * which has a version and checksums of its own. */
const void *trace_stored_index(const Trace *trace, size_t *size);

/* Copies a trace that has no index to an empty file, without its choices. */
bool trace_copy(const Trace *trace, int descriptor, const char *name, const Progress *progress,
                Error *error);

/* Takes the next bytes of an index. */
typedef struct {
    bool (*write)(void *context, const void *bytes, size_t size, Error *error);
    void *context;
} IndexSink;

/* Gives all the bytes of an index to the sink. The file is unchanged until the first of them. */
typedef bool (*IndexSource)(void *context, IndexSink sink, Error *error);

/* Adds an index to the complete .sct file that is open for reading and writing as `descriptor`. */
bool trace_append_index(int descriptor, const char *name, IndexSource source, void *context,
                        Error *error);

/* The same for TraceInfo's `choices`. The file has none yet, and no index. */
bool trace_append_choices(int descriptor, const char *name, const void *bytes, size_t size,
                          Error *error);

/* Events are numbered from 0 in time order; ties are in order of rank, the front end last, and keep
 * each rank's order. Every send has a message, and their ids count up from 0. */
typedef struct EventReader EventReader;

EventReader *event_reader_new(const Trace *trace, Error *error);
void event_reader_free(EventReader *reader);

/* `*event` is the reader's, and valid until its next call. */
Next event_reader_next(EventReader *reader, const Event **event, Error *error);

/* The same for all the events that are left in the current block: at least one. */
Next event_reader_next_run(EventReader *reader, const Event **events, size_t *count, Error *error);

/* The number of the event that comes next. */
uint64_t event_reader_position(const EventReader *reader);
bool event_reader_seek(EventReader *reader, uint64_t position, Error *error);

/* Goes to the first event at or after `time`. */
bool event_reader_seek_time(EventReader *reader, Nanos time, Error *error);

/* Drops the file's pages from memory, for a pass that does not come back to them.
 * Nothing is lost, and other threads may go on reading. */
void trace_release(const Trace *trace);

/* Messages, in send order. Any one is read in constant time. */
typedef struct MessageReader MessageReader;

MessageReader *message_reader_new(const Trace *trace, Error *error);
void message_reader_free(MessageReader *reader);

/* Valid until the reader's next call. NULL on failure. */
const Message *message_reader_get(MessageReader *reader, MessageId id, Error *error);

/* The first message sent at or after `time`, or the message count. */
bool message_reader_find_time(MessageReader *reader, Nanos time, MessageId *id, Error *error);

/* The time of the nearest event strictly after `time` (or before it, for a negative `direction`),
 * or NANOS_NEVER. With `marks_only`, blocks that hold no mark are not read. */
bool trace_next_time(const Trace *trace, Nanos time, int direction, bool marks_only, Nanos *found,
                     Error *error);

#endif
