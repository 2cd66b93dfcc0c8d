#include "formats/context/reader_context.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "formats/context/thread_numbers.h"
#include "formats/filename.h"
#include "network/machine.h"
#include "network/topology.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_CACHED_NAMES = 1 << 16, DEFAULT_TEXT_SIZE = 256 };

/* What counts as a large trace, and about how many events make its start. */
enum { LARGE_BYTES = 16 << 20, LARGE_RECORDS = 1 << 21, START_EVENTS = 1 << 18 };

typedef struct {
    Span text;
    NameId id;
    char *copy; /* what `text` points to, if the table holds the name in another form */
} CachedName;

struct ReaderContext {
    ReaderBatch batch; /* first */
    ReadState *shared;
    ReadSource source;
    size_t worker;

    Event last; /* of those that have been passed on */
    unsigned flags;
    uint64_t event_count, skipped_count, finding_count, bytes_reported;
    uint64_t events_wanted; /* UINT64_MAX for all */
    FindingTally *tallies;
    size_t tally_count, tally_capacity;

    /* A cache of names, which saves taking the lock of the shared name table. */
    Map name_places; /* hash of the text -> its position in `names` */
    CachedName *names;
    size_t name_count, name_capacity;
    Map threads; /* a cache too: thread_key -> its number */

    char *invalid_name; /* the first that is not UTF-8 */
    char **text_paths;  /* of the text files that were read, in order */
    size_t text_count, text_capacity;
};

/* Each file or stream gives the same share of itself, so that all end at about the same time. */
static uint64_t share_of_start(uint64_t own, uint64_t total) {
    return (uint64_t)((double)own / (double)total * START_EVENTS) + 1;
}

ReaderContext *reader_open(ReadState *shared, ReadSource source, size_t worker, Error *error) {
    ReaderContext *reader = memory_new(1, sizeof *reader, error);
    if (!reader)
        return NULL;
    reader->shared = shared;
    reader->source = source;
    reader->worker = worker;
    reader->batch.takes_bare = shared->sink->put_run != NULL;
    reader->events_wanted = shared->start_only && shared->bytes_total >= LARGE_BYTES
                                ? share_of_start(source.size, shared->bytes_total)
                                : UINT64_MAX;
    return reader;
}

void reader_free(ReaderContext *reader) {
    if (!reader)
        return;
    map_free(&reader->name_places);
    map_free(&reader->threads);
    for (size_t i = 0; i < reader->name_count; i++)
        free(reader->names[i].copy);
    for (size_t i = 0; i < reader->text_count; i++)
        free(reader->text_paths[i]);
    free(reader->text_paths);
    free(reader->invalid_name);
    free(reader->names);
    free(reader->tallies);
    free(reader);
}

static Origin origin_at(const ReaderContext *reader, uint64_t line) {
    return (Origin){reader->source.number, line};
}

static Event last_event(const ReaderContext *reader) {
    const ReaderBatch *batch = &reader->batch;
    if (batch->record_count == 0)
        return reader->last;
    if (batch->event_count > 0 && batch->places[batch->event_count - 1] == batch->record_count - 1)
        return batch->events[batch->event_count - 1];
    const EventRecord *record = &batch->records[batch->record_count - 1];
    return record_event(record, (Rank)record->stream);
}

static bool flush(ReaderContext *reader, Error *error) {
    const EventSink *sink = reader->shared->sink;
    ReaderBatch *batch = &reader->batch;
    RecordRun run = {batch->records, batch->events, batch->places, batch->record_count,
                     batch->event_count};
    if (run.record_count == 0)
        return true;
    reader->last = last_event(reader);
    reader->event_count += run.record_count;
    batch->record_count = batch->event_count = 0;
    uint32_t source = reader->source.number;
    return batch->takes_bare ? sink->put_run(sink->context, reader->worker, source, &run, error)
                             : sink->put(sink->context, reader->worker, source, run.events,
                                         run.event_count, error);
}

bool reader_flush(ReaderContext *reader, Error *error) {
    metadata_add_totals(reader->shared->metadata, reader->batch.rank_count, reader->flags,
                        reader->skipped_count);
    reader->skipped_count = 0;
    return flush(reader, error);
}

/* The first line of a file that holds the text, or 0. */
static uint64_t find_line(const char *path, const char *text) {
    Error ignored;
    LineReader *lines = lines_open(path, &ignored);
    uint64_t found = 0;
    for (Line line; lines && !found && lines_next(lines, &line, &ignored) == NEXT_ITEM;)
        if (strstr(line.text.start, text))
            found = line.number;
    lines_close(lines);
    return found;
}

/* Many formats define a name in one place and use it in another, so the files are searched for it.
 */
static void locate_invalid_name(const ReaderContext *reader, FindingTally *tally) {
    /* Only the invalid piece is searched for, because unquoting may have changed the rest. */
    Span rest = span_of(reader->invalid_name), piece;
    while (span_next_field(&rest, '"', &piece) && utf8_is_valid(piece))
        continue;
    char sought[DEFAULT_TEXT_SIZE];
    snprintf(sought, sizeof sought, "%.*s", (int)piece.length, piece.start);
    for (size_t i = 0; i < reader->text_count && !tally->first.line; i++) {
        if (!(tally->first.line = find_line(reader->text_paths[i], sought)))
            continue;
        tally->file[filename_base(tally->file) - tally->file] = '\0';
        text_append(tally->file, sizeof tally->file, "%s", filename_base(reader->text_paths[i]));
    }
}

static bool count_invalid_names(ReaderContext *reader, Error *error) {
    FindingTally tally = tally_of(
        FINDING_WARNING, "Files with names that are not UTF-8",
        "Such bytes are shown as escapes. To see the letters, convert the file with iconv.",
        origin_at(reader, 0), reader->source.label);
    utf8_clean(span_of(reader->invalid_name), tally.cause, sizeof tally.cause);
    locate_invalid_name(reader, &tally);
    return metadata_add_tally(reader->shared->metadata, &tally, error);
}

static bool flush_tallies(const ReaderContext *reader, Error *error) {
    for (size_t i = 0; i < reader->tally_count; i++)
        if (!metadata_add_tally(reader->shared->metadata, &reader->tallies[i], error))
            return false;
    return true;
}

/* A file that several processes read is counted by the lowest of them that saw an invalid name. */
static bool count_in_group(ReaderContext *reader, bool *counts_names, Error *error) {
    Group *group = reader->source.group;
    int64_t own = *counts_names ? group->size - group->self : 0, highest = own;
    bool ok = group_sum(group, &reader->event_count, 1, error) &&
              group_greatest(group, &highest, 1, error);
    *counts_names = *counts_names && own == highest;
    return ok;
}

bool reader_finish(ReaderContext *reader, uint64_t *event_count, Error *error) {
    bool counts_names = reader->invalid_name != NULL;
    if (!reader_flush(reader, error) ||
        (reader->source.group && !count_in_group(reader, &counts_names, error)) ||
        (counts_names && !count_invalid_names(reader, error)))
        return false;
    *event_count = reader->event_count;
    return flush_tallies(reader, error) && reader_progress(reader, 1, 1, error);
}

bool reader_check_rank(const ReaderContext *reader, int64_t rank, uint64_t line, Error *error) {
    if (rank < 0)
        return FAIL_AT(error, reader->source.path, line, "%" PRId64 " is not a node number", rank);
    if (rank >= NETWORK_MOST_NODES)
        return FAIL_AT(error, reader->source.path, line,
                       "node %" PRId64 " is past the limit of %d (2^20) nodes", rank,
                       NETWORK_MOST_NODES);
    return true;
}

/* Counts a rank or the front end as part of the run. */
static bool register_rank(ReaderContext *reader, Rank rank, uint64_t line, Error *error) {
    if (rank == RANK_FRONT_END) {
        reader->flags |= TRACE_HAS_FRONT_END;
        return true;
    }
    if (!reader_check_rank(reader, rank, line, error))
        return false;
    reader->batch.rank_count = GREATER(reader->batch.rank_count, (uint32_t)rank + 1);
    return true;
}

INLINED void take_slot(ReaderBatch *batch) {
    batch->places[batch->event_count++] = (uint16_t)batch->record_count++;
}

NOT_INLINED bool commit_with_checks(ReaderContext *reader, uint64_t line, Error *error) {
    const Event *event = reader_event_slot(reader);
    if (event->time > NANOS_LIMIT || event->time < -NANOS_LIMIT)
        return FAIL_AT(error, reader->source.path, line,
                       "the time is past the limit of 146 years from 0; is its unit right?");
    if (!register_rank(reader, event->rank, line, error))
        return false;
    if (event->peer != RANK_NONE && !(event->peer == RANK_ALL && event->kind == EVENT_SEND) &&
        !register_rank(reader, event->peer, line, error))
        return false;
    take_slot(&reader->batch);
    return reader->batch.record_count < SINK_RUN_SIZE || flush(reader, error);
}

INLINED bool commit_event(ReaderContext *reader, uint64_t line, Error *error) {
    const Event *event = reader_event_slot(reader);
    if (UNLIKELY(!reader_needs_no_checks(&reader->batch, event->time, event->rank, event->peer)))
        return commit_with_checks(reader, line, error);
    take_slot(&reader->batch);
    return true;
}

bool reader_commit_event(ReaderContext *reader, uint64_t line, Error *error) {
    return commit_event(reader, line, error);
}

/* The event has only just been written, field by field. A load that spans several of those stores
 * would stall the processor, and `volatile` keeps the compiler from making one. */
bool reader_add_event(ReaderContext *reader, const Event *event, uint64_t line, Error *error) {
    const volatile Event *from = event;
    Event *to = reader_event_slot(reader);
    to->time = from->time;
    to->bytes = from->bytes;
    to->id = from->id;
    to->request = from->request;
    to->rank = from->rank;
    to->peer = from->peer;
    to->tag = from->tag;
    to->comm = from->comm;
    to->name = from->name;
    to->file = from->file;
    to->line = from->line;
    to->thread = from->thread;
    to->kind = event->kind;
    to->activity = event->activity;
    to->flags = event->flags;
    return commit_event(reader, line, error);
}

bool reader_intern(ReaderContext *reader, Span text, NameId *id, Error *error) {
    if (text.length == 0) {
        *id = NAME_NONE;
        return true;
    }
    uint64_t hash = XXH3_64bits(text.start, text.length);
    const uint64_t *place = map_find(&reader->name_places, hash);
    const CachedName *cached = place ? &reader->names[*place] : NULL;
    if (cached && cached->text.length == text.length &&
        memcmp(cached->text.start, text.start, text.length) == 0) {
        *id = cached->id;
        return true;
    }
    Span stored;
    if (!metadata_intern(reader->shared->metadata, text, id, &stored, error))
        return false;
    bool changed =
        stored.length != text.length || memcmp(stored.start, text.start, text.length) != 0;
    if (changed && !reader->invalid_name && !utf8_is_valid(text) &&
        !(reader->invalid_name = memory_copy_text(text.start, text.length, error)))
        return false;
    if (cached || reader->name_count == MOST_CACHED_NAMES)
        return true;
    if (!ARRAY_RESERVE(reader->names, reader->name_capacity, reader->name_count + 1, error))
        return false;
    char *copy = changed ? memory_copy_text(text.start, text.length, error) : NULL;
    if (changed && !copy)
        return false;
    reader->names[reader->name_count] =
        (CachedName){{copy ? copy : stored.start, text.length}, *id, copy};
    return map_put(&reader->name_places, hash, reader->name_count++, error);
}

bool reader_thread_number(ReaderContext *reader, Rank rank, uint64_t id, uint64_t line,
                          uint16_t *number, Error *error) {
    *number = 0;
    if (id == 0)
        return true;
    const uint64_t *known = map_find(&reader->threads, thread_key(rank, id));
    if (known) {
        *number = (uint16_t)*known;
        return true;
    }
    if (!metadata_thread_number(reader->shared->metadata, rank, id, number, error))
        return false;
    if (*number == 0) {
        *number = (uint16_t)id;
        if (!reader_tally(reader, FINDING_WARNING, "Threads past the limit of 65,536 in one rank",
                          "Each is merged with an earlier thread, so regions that are open in both "
                          "at once get wrong times.",
                          line, error))
            return false;
    }
    return map_put(&reader->threads, thread_key(rank, id), *number, error);
}

Nanos reader_first_time_of_day(ReaderContext *reader, Nanos time) {
    return metadata_first_time_of_day(reader->shared->metadata, reader->source.number, time);
}

void *reader_survey(const ReaderContext *reader) {
    return reader->source.survey;
}

bool reader_declare_ranks(ReaderContext *reader, uint64_t count, Error *error) {
    if (count > NETWORK_MOST_NODES)
        return FAIL_AT(error, reader->source.path, 0,
                       "%" PRIu64 " nodes are past the limit of %d (2^20) nodes", count,
                       NETWORK_MOST_NODES);
    reader->batch.rank_count = GREATER(reader->batch.rank_count, (uint32_t)count);
    return true;
}

void reader_add_flags(ReaderContext *reader, unsigned flags) {
    reader->flags |= flags;
}

bool reader_add_comm(ReaderContext *reader, uint32_t id, const Rank *members, uint32_t size,
                     Error *error) {
    for (uint32_t i = 0; i < size; i++)
        if (!register_rank(reader, members[i], 0, error))
            return false;
    Communicator comm = {id, size, (Rank *)members};
    return metadata_add_comm(reader->shared->metadata, origin_at(reader, 0), &comm, error);
}

bool reader_set_host(ReaderContext *reader, Rank rank, Span host, Error *error) {
    NameId name;
    return rank == RANK_FRONT_END ||
           (register_rank(reader, rank, 0, error) && reader_intern(reader, host, &name, error) &&
            metadata_set_host(reader->shared->metadata, origin_at(reader, 0), rank, name, error));
}

static bool set_default(ReaderContext *reader, DefaultKind kind, Span value, uint64_t line,
                        Error *error) {
    char text[DEFAULT_TEXT_SIZE];
    utf8_clean(span_trim(value), text, sizeof text);
    for (char *at = text; *at; at++)
        *at = ascii_lower(*at);
    if (kind == DEFAULT_MACHINE ? !machine_find(text, error) : !topology_check(text, error))
        return reader_bad_record(reader, line, false, error);
    return !text[0] || metadata_set_default(reader->shared->metadata, origin_at(reader, line), kind,
                                            text, error);
}

bool reader_set_machine(ReaderContext *reader, Span name, uint64_t line, Error *error) {
    return set_default(reader, DEFAULT_MACHINE, name, line, error);
}

bool reader_set_mpi(ReaderContext *reader, Span library, uint64_t line, Error *error) {
    char text[ERROR_TEXT_SIZE];
    utf8_clean(span_trim(library), text, sizeof text);
    return !text[0] || metadata_set_default(reader->shared->metadata, origin_at(reader, line),
                                            DEFAULT_MPI, text, error);
}

bool reader_set_topology(ReaderContext *reader, Span spec, uint64_t line, Error *error) {
    return set_default(reader, DEFAULT_TOPOLOGY, spec, line, error);
}

/* `cause` may be `error`'s own text. */
static bool add_to_tally(ReaderContext *reader, Severity severity, const char *what,
                         const char *meaning, uint64_t line, const char *cause, Error *error) {
    for (size_t i = 0; i < reader->tally_count; i++) {
        if (reader->tallies[i].what == what) {
            reader->tallies[i].count++;
            return true;
        }
    }
    if (!ARRAY_RESERVE(reader->tallies, reader->tally_capacity, reader->tally_count + 1, error))
        return false;
    FindingTally *tally = &reader->tallies[reader->tally_count++];
    *tally = tally_of(severity, what, meaning, origin_at(reader, line), reader->source.label);
    utf8_clean(span_of(cause), tally->cause, sizeof tally->cause);
    return true;
}

bool reader_tally(ReaderContext *reader, Severity severity, const char *what, const char *meaning,
                  uint64_t line, Error *error) {
    return add_to_tally(reader, severity, what, meaning, line, "", error);
}

bool reader_skip_null_peer(ReaderContext *reader, Rank rank, uint64_t line, Error *error) {
    return register_rank(reader, rank, line, error) &&
           reader_tally(reader, FINDING_WARNING,
                        "Records with a negative peer (MPI_PROC_NULL) skipped",
                        "They move no data, so nothing is missing from the pictures.", line, error);
}

bool reader_skip_bad_peer(ReaderContext *reader, uint64_t line, Error *error) {
    return reader_tally(reader, FINDING_WARNING, "Message records with an impossible peer skipped",
                        "The tracer named no rank of this run, so their other ends stay unmatched.",
                        line, error);
}

bool reader_skip_one_sided(ReaderContext *reader, uint64_t line, Error *error) {
    return reader_tally(reader, FINDING_WARNING, "One-sided transfers skipped",
                        "Their traffic is missing from the channels.", line, error);
}

bool reader_mark_last_seen(ReaderContext *reader, Rank rank, Nanos time, Error *error) {
    Event mark = {.time = time, .rank = rank, .peer = RANK_NONE, .kind = EVENT_MARK};
    return reader_intern(reader, span_of("last seen running"), &mark.name, error) &&
           reader_add_event(reader, &mark, 0, error);
}

bool reader_note_unfinished_rank(ReaderContext *reader, Rank rank, Nanos heartbeat, Error *error) {
    Event last = last_event(reader);
    bool has_events = reader->event_count + reader->batch.record_count > 0;
    if (has_events && heartbeat != NANOS_NEVER && heartbeat > last.time &&
        !reader_mark_last_seen(reader, rank == RANK_NONE ? last.rank : rank, heartbeat, error))
        return false;
    return reader_tally(reader, FINDING_WARNING, "Recorded ranks that did not finish",
                        "The job was killed, crashed or is still running, so the trace holds only "
                        "the first part of the run.",
                        0, error);
}

bool reader_count_cut_file(ReaderContext *reader, uint64_t line, Error *error) {
    return reader_tally(reader, FINDING_WARNING, "Files cut off (truncated) in their last record",
                        "They are used as far as they go, so their nodes may seem to stop early.",
                        line, error);
}

bool reader_bad_record(ReaderContext *reader, uint64_t line, bool unfinished, Error *error) {
    if (!unfinished && !reader->shared->lenient) {
        error_locate(error, reader->source.path, line);
        return false;
    }
    reader->skipped_count++;
    if (unfinished)
        return reader_count_cut_file(reader, line, error);
    return add_to_tally(reader, FINDING_WARNING, "Bad records skipped",
                        "What they held is missing from the pictures, and may leave messages "
                        "unmatched.",
                        line, error->text, error);
}

bool reader_report(ReaderContext *reader, Severity severity, Error *error, const char *format,
                   ...) {
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return metadata_add_finding(reader->shared->metadata,
                                origin_at(reader, reader->finding_count++), severity, text, error);
}

bool reader_progress(ReaderContext *reader, uint64_t done, uint64_t total, Error *error) {
    ReadState *shared = reader->shared;
    uint64_t bytes = reader->source.size;
    if (done < total)
        bytes = (uint64_t)((double)bytes * ((double)done / (double)total));
    uint64_t step = bytes - LESSER(bytes, reader->bytes_reported);
    reader->bytes_reported += step;
    return progress_step(shared->progress, "Reading",
                         atomic_fetch_add(&shared->bytes_done, step) + step, shared->bytes_total,
                         error);
}

bool reader_has_enough(ReaderContext *reader) {
    if (reader->event_count + reader->batch.record_count < reader->events_wanted)
        return false;
    reader->shared->stopped = true;
    return true;
}

uint64_t reader_records_wanted(ReaderContext *reader, uint64_t own, uint64_t total) {
    if (!reader->shared->start_only || total < LARGE_RECORDS)
        return UINT64_MAX;
    reader->shared->stopped = true;
    return share_of_start(own, total);
}

/* Remembers the path for locate_invalid_name. */
LineReader *reader_open_text(ReaderContext *reader, const char *path, Error *error) {
    char *copy =
        ARRAY_RESERVE(reader->text_paths, reader->text_capacity, reader->text_count + 1, error)
            ? memory_copy_text(path, strlen(path), error)
            : NULL;
    if (!copy)
        return NULL;
    reader->text_paths[reader->text_count++] = copy;
    return lines_open(path, error);
}

const ReadSource *reader_source(const ReaderContext *reader) {
    return &reader->source;
}

size_t reader_workers(const ReaderContext *reader) {
    return GREATER(reader->shared->workers_per_file, 1);
}

Group *reader_group(const ReaderContext *reader) {
    return reader->source.group;
}

ReaderContext *reader_fork(const ReaderContext *reader, size_t number, Error *error) {
    ReadSource source = reader->source;
    source.size = 0; /* so that it adds nothing to the progress */
    return reader_open(reader->shared, source, (reader->worker + number) % PARALLEL_MOST_WORKERS,
                       error);
}

bool reader_join(ReaderContext *reader, ReaderContext *fork, bool ok, Error *error) {
    if (!fork)
        return ok;
    ok = ok && reader_flush(fork, error) && flush_tallies(fork, error);
    reader->event_count += fork->event_count;
    if (ok && !reader->invalid_name)
        ok = memory_replace_text(&reader->invalid_name, fork->invalid_name, error);
    reader_free(fork);
    return ok;
}
