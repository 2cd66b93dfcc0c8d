/* What a reader hands its findings to. An intake serves one file on one thread. It batches and
 * checks events, and applies the rules for damaged input, so that all formats behave alike.
 * `line` is a line number, or 0 in a binary file, where the cause should name the record. */
#ifndef SEECUBE_FORMATS_CONTEXT_READER_CONTEXT_H
#define SEECUBE_FORMATS_CONTEXT_READER_CONTEXT_H

#include "text/lookahead.h"
#include "trace/info.h"

typedef struct ReaderContext ReaderContext;

/* A time, rank or peer past a stated limit is an error with the file and `line`. */
bool reader_add_event(ReaderContext *reader, const Event *event, uint64_t line, Error *error);

/* The same in two steps, for an event that is written straight into the room. A copy of one that
 * has only just been written stalls the processor. */
Event *reader_event_slot(ReaderContext *reader);
bool reader_commit_event(ReaderContext *reader, uint64_t line, Error *error);

/* Whether a number can be a rank. If not, the error has the file and `line`. */
bool reader_check_rank(const ReaderContext *reader, int64_t rank, uint64_t line, Error *error);

bool reader_intern(ReaderContext *reader, Span text, NameId *id, Error *error);

/* The number that stands in events for a thread's id, which may be of any size. */
bool reader_thread_number(ReaderContext *reader, Rank rank, uint64_t id, uint64_t line,
                          uint16_t *number, Error *error);

/* Given the file's first time of day, returns that of the trace's first file. */
Nanos reader_first_time_of_day(ReaderContext *reader, Nanos time);

/* The run had at least this many ranks, even if some have no events. */
bool reader_declare_ranks(ReaderContext *reader, uint64_t count, Error *error);

/* Adds TRACE_ flags. */
void reader_add_flags(ReaderContext *reader, unsigned flags);

bool reader_add_comm(ReaderContext *reader, uint32_t id, const Rank *members, uint32_t size,
                     Error *error);
bool reader_set_host(ReaderContext *reader, Rank rank, Span host, Error *error);
bool reader_set_machine(ReaderContext *reader, Span name, uint64_t line, Error *error);
bool reader_set_topology(ReaderContext *reader, Span spec, uint64_t line, Error *error);

/* A record did not parse, and `error` holds the cause alone. Returns true, having counted it, if
 * reading goes on: the record is the `unfinished` last of its file, or the user asked for leniency.
 * Otherwise puts file and line before the cause and returns false. */
bool reader_bad_record(ReaderContext *reader, uint64_t line, bool unfinished, Error *error);

/* Counts something odd that is no error. The report gets one finding for each `what` over all
 * files: "<what>: N, first at file:line. <meaning>". Both texts are string literals, as
 * "Sends to MPI_PROC_NULL skipped" and "They move no data, so nothing is missing." */
bool reader_tally(ReaderContext *reader, Severity severity, const char *what, const char *meaning,
                  uint64_t line, Error *error);

/* Counts a send or receive of `rank` that is skipped because its peer is MPI_PROC_NULL. */
bool reader_skip_null_peer(ReaderContext *reader, Rank rank, uint64_t line, Error *error);

/* Adds a finding as it is. The same text from several files is reported once. */
bool reader_report(ReaderContext *reader, Severity severity, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Says how much of the file has been read. False means that the user cancelled. */
bool reader_progress(ReaderContext *reader, uint64_t done, uint64_t total, Error *error);

/* As lines_open, for the trace's file or one that goes with it. A warning about a name that is not
 * UTF-8 can then give the line where it stands. */
LineReader *reader_open_text(ReaderContext *reader, const char *path, Error *error);

/* Runs a text file through `parse`, with progress and the rules for damage: when `parse` returns
 * LINE_BAD it leaves the cause alone in `error`, and reader_bad_record decides. */
typedef enum { LINE_GOOD, LINE_BAD, LINE_FATAL } LineVerdict;
typedef LineVerdict (*LineParser)(void *context, const Line *line, Error *error);

bool reader_read_lines(ReaderContext *reader, const char *path, LineParser parse, void *context,
                       Error *error);

/* The same, but where a core is free, lines come with the digest that another thread has made. */
bool reader_read_digested(ReaderContext *reader, const char *path, const Digester *digester,
                          LineParser parse, void *context, Error *error);

/* How many threads may read this file: at least 1. */
size_t reader_workers(const ReaderContext *reader);

/* An intake for another of those threads, numbered from 1, which reads other ranks. It notices a
 * cancellation, but makes no progress. */
ReaderContext *reader_fork(const ReaderContext *reader, size_t number, Error *error);

/* Frees a fork, which may be NULL. If `ok`, what it found first counts as found after all that the
 * intake has. */
bool reader_join(ReaderContext *reader, ReaderContext *fork, bool ok, Error *error);

#endif
