/* The context to which a format's reader delivers what it finds: events, names, facts about the
 * run, and findings for the health report. One context serves one file on one thread. It checks and
 * batches events, and applies the rules for damaged input, so that all formats behave alike.
 *
 * `line` is a line number from 1, or 0 in a binary file, where the cause of an error should name
 * the record. Texts and arrays are copied, unless a comment says otherwise. */
#ifndef SEECUBE_FORMATS_CONTEXT_READER_CONTEXT_H
#define SEECUBE_FORMATS_CONTEXT_READER_CONTEXT_H

#include "base/hints.h"
#include "base/progress.h"
#include "formats/context/metadata.h"
#include "text/lines.h"
#include "trace/sink.h"

#include <stdatomic.h>

typedef struct ReaderContext ReaderContext;

/* Events */

/* Private. A context starts with this, so that the functions that every event passes are inline. */
typedef struct {
    uint32_t rank_count; /* as far as is known */
    bool takes_bare;     /* the sink has `put_run` */
    uint32_t record_count, event_count;
    EventRecord records[SINK_RUN_SIZE]; /* these three are a RecordRun */
    uint16_t places[SINK_RUN_SIZE];
    Event events[SINK_RUN_SIZE];
} ReaderBatch;

/* Private: whether an event brings no new rank, is not bad, and leaves room in the batch. */
INLINED bool reader_needs_no_checks(const ReaderBatch *batch, Nanos time, Rank rank, Rank peer) {
    return (uint64_t)time + NANOS_LIMIT <= 2 * (uint64_t)NANOS_LIMIT &&
           (uint32_t)rank < batch->rank_count && (uint32_t)peer + 1 <= batch->rank_count &&
           batch->record_count < SINK_RUN_SIZE - 1;
}

/* An event is added in two steps: fill in the slot, then commit it. That fails, naming the file and
 * `line`, if the time, rank or peer is past its limit. */
static inline Event *reader_event_slot(ReaderContext *reader) {
    ReaderBatch *batch = (ReaderBatch *)reader;
    return &batch->events[batch->event_count];
}

bool reader_commit_event(ReaderContext *reader, uint64_t line, Error *error);

/* A fast path for a bare event, whose `data` is as in an EventRecord. If it returns false, add the
 * event in the usual way. */
INLINED bool reader_try_bare_event(ReaderContext *reader, Nanos time, Rank rank, EventKind kind,
                                   Activity activity, uint32_t data) {
    ReaderBatch *batch = (ReaderBatch *)reader;
    Rank peer = kind == EVENT_STATE ? (Rank)data : RANK_NONE;
    if (UNLIKELY(!batch->takes_bare || !reader_needs_no_checks(batch, time, rank, peer)))
        return false;
    batch->records[batch->record_count++] = record_of(time, data, (uint32_t)rank, kind, activity);
    return true;
}

/* Both steps at once, for an event that lies elsewhere. */
bool reader_add_event(ReaderContext *reader, const Event *event, uint64_t line, Error *error);

/* Fails, naming the file and `line`, if the number cannot be a rank. */
bool reader_check_rank(const ReaderContext *reader, int64_t rank, uint64_t line, Error *error);

/* Gives the id of a name, adding it to the trace's names if it is new. */
bool reader_intern(ReaderContext *reader, Span text, NameId *id, Error *error);

/* Gives the 16-bit number that events carry for a thread's id, which may be of any size. */
bool reader_thread_number(ReaderContext *reader, Rank rank, uint64_t id, uint64_t line,
                          uint16_t *number, Error *error);

/* Takes this file's first time of day, and returns that of the trace's first file. */
Nanos reader_first_time_of_day(ReaderContext *reader, Nanos time);

/* What the format's `survey` found. */
void *reader_survey(const ReaderContext *reader);

/* Facts about the run */

/* Declares that the run had at least this many ranks, even if some have no events. */
bool reader_declare_ranks(ReaderContext *reader, uint64_t count, Error *error);

void reader_add_flags(ReaderContext *reader, unsigned flags); /* TRACE_ flags */
bool reader_add_comm(ReaderContext *reader, uint32_t id, const Rank *members, uint32_t size,
                     Error *error);
bool reader_set_host(ReaderContext *reader, Rank rank, Span host, Error *error);
bool reader_set_machine(ReaderContext *reader, Span name, uint64_t line, Error *error);
bool reader_set_mpi(ReaderContext *reader, Span library, uint64_t line, Error *error);
bool reader_set_topology(ReaderContext *reader, Span spec, uint64_t line, Error *error);

/* Findings */

/* Call this when a record does not parse, with only the cause in `error`. If the record is the
 * `unfinished` last one of its file, or the user asked for leniency, it counts the record and
 * returns true. Otherwise it puts the file and line before the cause and returns false. */
bool reader_bad_record(ReaderContext *reader, uint64_t line, bool unfinished, Error *error);

/* Counts one occurrence of something unusual that is not an error. The report gets one finding for
 * each `what` over all files: "<what>: N, first at file:line. <meaning>". Both must be string
 * literals, such as "Sends to MPI_PROC_NULL skipped" and "They move no data, so nothing is
 * missing." */
bool reader_tally(ReaderContext *reader, Severity severity, const char *what, const char *meaning,
                  uint64_t line, Error *error);

/* These count a skipped record: a message whose peer is MPI_PROC_NULL, a message whose peer is not
 * a rank of the run, and a put, get or atomic. */
bool reader_skip_null_peer(ReaderContext *reader, Rank rank, uint64_t line, Error *error);
bool reader_skip_bad_peer(ReaderContext *reader, uint64_t line, Error *error);
bool reader_skip_one_sided(ReaderContext *reader, uint64_t line, Error *error);

/* Marks the last time at which a rank is known to have run. The trace then lasts at least until
 * that time, and so does a call that never returned. */
bool reader_mark_last_seen(ReaderContext *reader, Rank rank, Nanos time, Error *error);

/* Counts a rank whose recording stops before the rank did, and marks its last heartbeat unless that
 * is NANOS_NEVER or precedes the last event. RANK_NONE stands for the rank of the last event. */
bool reader_note_unfinished_rank(ReaderContext *reader, Rank rank, Nanos heartbeat, Error *error);

/* Adds a finding. The same text from several files is reported once. */
bool reader_report(ReaderContext *reader, Severity severity, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Says what fraction of the file has been read, in any unit. Fails if the user cancelled. */
bool reader_progress(ReaderContext *reader, uint64_t done, uint64_t total, Error *error);

/* Reading only the start of a large trace */

/* Whether to stop reading now. The functions of line_loop.h ask this themselves. */
bool reader_has_enough(ReaderContext *reader);

/* For a format that knows its number of records: how many of a stream's `own` to read, of the
 * trace's `total`. UINT64_MAX for all. */
uint64_t reader_records_wanted(ReaderContext *reader, uint64_t own, uint64_t total);

/* Text files */

/* With LINE_BAD, `error` holds only the cause, and reader_bad_record decides whether to go on. With
 * LINE_FATAL it holds a whole error, and reading stops. */
typedef enum { LINE_GOOD, LINE_BAD, LINE_FATAL } LineVerdict;
typedef LineVerdict (*LineParser)(void *context, const Line *line, Error *error);

/* For `return BAD_LINE(error, cause...)`. */
#define BAD_LINE(error, ...) (error_set(error, ERROR_FAILURE, __VA_ARGS__), LINE_BAD)

static inline LineVerdict line_fatal_unless(bool ok) {
    return ok ? LINE_GOOD : LINE_FATAL;
}

/* Opens a text file of the trace for line_loop.h, which passes its lines to a LineParser. */
LineReader *reader_open_text(ReaderContext *reader, const char *path, Error *error);

/* Counts a file that stops short after this line. */
bool reader_count_cut_file(ReaderContext *reader, uint64_t line, Error *error);

/* Reading one file on several threads */

/* How many threads may read this file: at least 1. */
size_t reader_workers(const ReaderContext *reader);

/* Makes a context for another of those threads, numbered from 1, which must read other ranks. It
 * notices a cancellation, but reports no progress. */
ReaderContext *reader_fork(const ReaderContext *reader, size_t number, Error *error);

/* Frees a fork, which may be NULL. If `ok`, what it found is passed on first.
 */
bool reader_join(ReaderContext *reader, ReaderContext *fork, bool ok, Error *error);

/* Reading one file in several processes */

/* For a format that `splits`: the processes that each read a share of this file's ranks, or NULL if
 * this one reads it alone. They may make collective calls from the thread that called `read`. */
Group *reader_group(const ReaderContext *reader);

/* For the code that starts readers */

/* What the contexts of one trace share. All pointers are borrowed. */
typedef struct {
    const EventSink *sink;
    const Progress *progress;
    ReadMetadata *metadata;
    bool lenient;            /* bad records are skipped and counted */
    size_t workers_per_file; /* threads; more than 1 only if the trace is a single file */
    uint64_t bytes_total;    /* on disk, for progress */
    atomic_uint_fast64_t bytes_done;
    bool start_only;     /* of a large trace */
    atomic_bool stopped; /* a reader has stopped early for that */
} ReadState;

/* One file of the trace. The texts are borrowed, and must outlive its reader context. */
typedef struct {
    uint32_t number; /* its position among the files; the `source` of its events */
    const char *path;
    const char *label; /* its name in findings */
    uint64_t size;     /* bytes on disk */
    void *survey;      /* its format's; may be NULL */
    Group *group;      /* see reader_group */
} ReadSource;

/* `shared` must outlive the context. */
ReaderContext *reader_open(ReadState *shared, ReadSource source, size_t worker, Error *error);
void reader_free(ReaderContext *reader);

const ReadSource *reader_source(const ReaderContext *reader);

/* Passes on the events and totals so far, for a file that is still growing. */
bool reader_flush(ReaderContext *reader, Error *error);

/* Passes on everything that is still held, and says how many events the file had. */
bool reader_finish(ReaderContext *reader, uint64_t *event_count, Error *error);

#endif
