#include "formats/context/reader_context.h"

#include "base/hints.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "formats/common/filename.h"
#include "formats/context/read_state.h"
#include "formats/context/thread_numbers.h"
#include "network/machine.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    BATCH_SIZE = 256,
    LINES_BETWEEN_REPORTS = 1 << 14,
    LEAST_SIZE_TO_LOOK_AHEAD = 1 << 16,
    MOST_CACHED_NAMES = 1 << 16,
    DEFAULT_TEXT_SIZE = 256,
};

typedef struct {
    Span text;
    NameId id;
    char *copy; /* what `text` points to, if the table holds the name in another form */
} CachedName;

struct ReaderContext {
    Reading *reading;
    const Input *input;
    uint32_t source;
    size_t worker;
    bool is_fork;

    Rank highest_rank;
    unsigned flags;
    uint64_t event_count, skipped_count, finding_count, bytes_reported;
    Tally *tallies;
    size_t tally_count, tally_capacity;

    /* Names met before are found here, with no lock. */
    Map name_places; /* hash of the text -> its position in `names` */
    CachedName *names;
    size_t name_count, name_capacity;
    Map threads; /* the same for threads: thread_key -> its number */

    char *invalid_name; /* the first that is not UTF-8 */
    char **text_paths;  /* of the text files that were read, in order */
    size_t text_count, text_capacity;

    size_t batch_count;
    Event batch[BATCH_SIZE];
};

ReaderContext *reader_open(Reading *reading, const Input *input, uint32_t source, size_t worker,
                           Error *error) {
    ReaderContext *intake = memory_new(1, sizeof *intake, error);
    if (!intake)
        return NULL;
    intake->reading = reading;
    intake->input = input;
    intake->source = source;
    intake->worker = worker;
    intake->highest_rank = RANK_NONE;
    return intake;
}

void reader_free(ReaderContext *intake) {
    if (!intake)
        return;
    map_free(&intake->name_places);
    map_free(&intake->threads);
    for (size_t i = 0; i < intake->name_count; i++)
        free(intake->names[i].copy);
    for (size_t i = 0; i < intake->text_count; i++)
        free(intake->text_paths[i]);
    free(intake->text_paths);
    free(intake->invalid_name);
    free(intake->names);
    free(intake->tallies);
    free(intake);
}

static Origin origin_at(const ReaderContext *intake, uint64_t line) {
    return (Origin){intake->source, input_label(intake->input), line};
}

static bool flush(ReaderContext *intake, Error *error) {
    const EventSink *sink = intake->reading->sink;
    size_t count = intake->batch_count;
    intake->batch_count = 0;
    intake->event_count += count;
    return count == 0 ||
           sink->put(sink->context, intake->worker, intake->source, intake->batch, count, error);
}

bool reader_pass_on(ReaderContext *intake, Error *error) {
    metadata_totals(intake->reading->metadata, (uint32_t)(intake->highest_rank + 1), intake->flags,
                    intake->skipped_count);
    intake->skipped_count = 0;
    return flush(intake, error);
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

/* Many formats define a name in one place and use it in another, so it is looked up again. */
static bool locate_invalid_name(ReaderContext *intake, Origin *origin, Error *error) {
    /* Quoting may have changed the rest of it. */
    Span rest = span_of(intake->invalid_name), piece;
    while (span_next_field(&rest, '"', &piece) && utf8_is_valid(piece))
        continue;
    char sought[DEFAULT_TEXT_SIZE], file[ERROR_TEXT_SIZE];
    snprintf(sought, sizeof sought, "%.*s", (int)piece.length, piece.start);
    for (size_t i = 0; i < intake->text_count; i++) {
        if (!(origin->line = find_line(intake->text_paths[i], sought)))
            continue;
        snprintf(file, sizeof file, "%.*s%s", (int)(filename_base(origin->file) - origin->file),
                 origin->file, filename_base(intake->text_paths[i]));
        origin->file = metadata_copy_text(intake->reading->metadata, file, error);
        break;
    }
    return origin->file != NULL;
}

static bool count_invalid_names(ReaderContext *intake, Error *error) {
    Tally tally = {
        FINDING_WARNING,
        "Files with names that are not UTF-8",
        "Such bytes are shown as escapes. To see the letters, convert the file with iconv.",
        1,
        origin_at(intake, 0),
        ""};
    utf8_clean(span_of(intake->invalid_name), tally.cause, sizeof tally.cause);
    return locate_invalid_name(intake, &tally.first, error) &&
           metadata_tally(intake->reading->metadata, &tally, error);
}

bool reader_finish(ReaderContext *intake, uint64_t *event_count, Error *error) {
    ReadMetadata *metadata = intake->reading->metadata;
    if (!reader_pass_on(intake, error) ||
        (intake->invalid_name && !count_invalid_names(intake, error)))
        return false;
    *event_count = intake->event_count;
    for (size_t i = 0; i < intake->tally_count; i++)
        if (!metadata_tally(metadata, &intake->tallies[i], error))
            return false;
    return reader_progress(intake, 1, 1, error);
}

bool reader_check_rank(const ReaderContext *intake, int64_t rank, uint64_t line, Error *error) {
    if (rank < 0)
        return FAIL_AT(error, intake->input->path, line, "%" PRId64 " is not a node number", rank);
    if (rank >= NETWORK_MOST_NODES)
        return FAIL_AT(error, intake->input->path, line,
                       "node %" PRId64 " is past the limit of %d (2^20) nodes", rank,
                       NETWORK_MOST_NODES);
    return true;
}

/* Counts a rank or the host as part of the run. */
static bool admit_rank(ReaderContext *intake, Rank rank, uint64_t line, Error *error) {
    if (rank == RANK_HOST) {
        intake->flags |= TRACE_HAS_HOST;
        return true;
    }
    if (!reader_check_rank(intake, rank, line, error))
        return false;
    intake->highest_rank = GREATER(intake->highest_rank, rank);
    return true;
}

SELDOM bool admit_event(ReaderContext *intake, const Event *event, uint64_t line, Error *error) {
    if (event->time > NANOS_LIMIT || event->time < -NANOS_LIMIT)
        return FAIL_AT(error, intake->input->path, line,
                       "the time is past the limit of 146 years from 0; is its unit right?");
    if ((event->rank < 0 || event->rank > intake->highest_rank) &&
        !admit_rank(intake, event->rank, line, error))
        return false;
    if ((event->peer < RANK_NONE || event->peer > intake->highest_rank) &&
        !(event->peer == RANK_ALL && event->kind == EVENT_SEND) &&
        !admit_rank(intake, event->peer, line, error))
        return false;
    return ++intake->batch_count < BATCH_SIZE || flush(intake, error);
}

Event *reader_room(ReaderContext *intake) {
    return &intake->batch[intake->batch_count];
}

/* Most events bring no new rank, and leave room in the batch. */
INLINED bool take_event(ReaderContext *intake, const Event *event, uint64_t line, Error *error) {
    uint32_t ranks = (uint32_t)intake->highest_rank + 1;
    if (RARELY((uint64_t)event->time + NANOS_LIMIT > 2 * (uint64_t)NANOS_LIMIT ||
               (uint32_t)event->rank >= ranks || (uint32_t)event->peer + 1 > ranks ||
               intake->batch_count == BATCH_SIZE - 1))
        return admit_event(intake, event, line, error);
    intake->batch_count++;
    return true;
}

bool reader_take_room(ReaderContext *intake, uint64_t line, Error *error) {
    return take_event(intake, reader_room(intake), line, error);
}

bool reader_event(ReaderContext *intake, const Event *event, uint64_t line, Error *error) {
    *reader_room(intake) = *event;
    return take_event(intake, event, line, error);
}

bool reader_name(ReaderContext *intake, Span text, NameId *id, Error *error) {
    if (text.length == 0) {
        *id = NAME_NONE;
        return true;
    }
    uint64_t hash = XXH3_64bits(text.start, text.length);
    const uint64_t *place = map_find(&intake->name_places, hash);
    const CachedName *cached = place ? &intake->names[*place] : NULL;
    if (cached && cached->text.length == text.length &&
        memcmp(cached->text.start, text.start, text.length) == 0) {
        *id = cached->id;
        return true;
    }
    Span stored;
    if (!metadata_name(intake->reading->metadata, text, id, &stored, error))
        return false;
    bool changed =
        stored.length != text.length || memcmp(stored.start, text.start, text.length) != 0;
    if (changed && !intake->invalid_name && !utf8_is_valid(text) &&
        !(intake->invalid_name = memory_copy_text(text.start, text.length, error)))
        return false;
    if (cached || intake->name_count == MOST_CACHED_NAMES)
        return true;
    if (!ARRAY_RESERVE(intake->names, intake->name_capacity, intake->name_count + 1, error))
        return false;
    char *copy = changed ? memory_copy_text(text.start, text.length, error) : NULL;
    if (changed && !copy)
        return false;
    intake->names[intake->name_count] =
        (CachedName){{copy ? copy : stored.start, text.length}, *id, copy};
    return map_put(&intake->name_places, hash, intake->name_count++, error);
}

bool reader_thread(ReaderContext *intake, Rank rank, uint64_t id, uint64_t line, uint16_t *number,
                   Error *error) {
    *number = 0;
    if (id == 0)
        return true;
    const uint64_t *known = map_find(&intake->threads, thread_key(rank, id));
    if (known) {
        *number = (uint16_t)*known;
        return true;
    }
    if (!metadata_thread(intake->reading->metadata, rank, id, number, error))
        return false;
    if (*number == 0) {
        *number = (uint16_t)id;
        if (!reader_tally(intake, FINDING_WARNING, "Threads past the limit of 65,536 in one rank",
                          "Each is merged with an earlier thread, so regions that are open in both "
                          "at once get wrong times.",
                          line, error))
            return false;
    }
    return map_put(&intake->threads, thread_key(rank, id), *number, error);
}

Nanos reader_first_time_of_day(ReaderContext *intake, Nanos time) {
    return metadata_first_time_of_day(intake->reading->metadata, intake->source, time);
}

bool reader_rank_count(ReaderContext *intake, uint64_t count, Error *error) {
    if (count > NETWORK_MOST_NODES)
        return FAIL_AT(error, intake->input->path, 0,
                       "%" PRIu64 " nodes are past the limit of %d (2^20) nodes", count,
                       NETWORK_MOST_NODES);
    intake->highest_rank = GREATER(intake->highest_rank, (Rank)count - 1);
    return true;
}

void reader_flags(ReaderContext *intake, unsigned flags) {
    intake->flags |= flags;
}

bool reader_comm(ReaderContext *intake, uint32_t id, const Rank *members, uint32_t size,
                 Error *error) {
    for (uint32_t i = 0; i < size; i++)
        if (!admit_rank(intake, members[i], 0, error))
            return false;
    Communicator comm = {id, size, (Rank *)members};
    return metadata_comm(intake->reading->metadata, origin_at(intake, 0), &comm, error);
}

bool reader_host(ReaderContext *intake, Rank rank, Span computer, Error *error) {
    NameId name;
    return rank == RANK_HOST ||
           (admit_rank(intake, rank, 0, error) && reader_name(intake, computer, &name, error) &&
            metadata_host(intake->reading->metadata, origin_at(intake, 0), rank, name, error));
}

static bool set_default(ReaderContext *intake, DefaultKind kind, Span value, uint64_t line,
                        Error *error) {
    char text[DEFAULT_TEXT_SIZE];
    utf8_clean(span_trim(value), text, sizeof text);
    for (char *at = text; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    Network network;
    if (kind == DEFAULT_MACHINE ? !machine_find(text, error)
                                : !network_parse(text, 1, &network, error))
        return reader_bad_record(intake, line, false, error);
    return !text[0] ||
           metadata_default(intake->reading->metadata, origin_at(intake, line), kind, text, error);
}

bool reader_machine(ReaderContext *intake, Span name, uint64_t line, Error *error) {
    return set_default(intake, DEFAULT_MACHINE, name, line, error);
}

bool reader_topology(ReaderContext *intake, Span spec, uint64_t line, Error *error) {
    return set_default(intake, DEFAULT_TOPOLOGY, spec, line, error);
}

static Tally *find_tally(const ReaderContext *intake, const char *what) {
    for (size_t i = 0; i < intake->tally_count; i++)
        if (intake->tallies[i].what == what)
            return &intake->tallies[i];
    return NULL;
}

static bool reserve_tally(ReaderContext *intake, Error *error) {
    return ARRAY_RESERVE(intake->tallies, intake->tally_capacity, intake->tally_count + 1, error);
}

/* `cause` may be `error`'s own text. */
static bool count_oddity(ReaderContext *intake, Severity severity, const char *what,
                         const char *meaning, uint64_t line, const char *cause, Error *error) {
    Tally *known = find_tally(intake, what);
    if (known) {
        known->count++;
        return true;
    }
    if (!reserve_tally(intake, error))
        return false;
    Tally *tally = &intake->tallies[intake->tally_count++];
    *tally = (Tally){severity, what, meaning, 1, origin_at(intake, line), ""};
    utf8_clean(span_of(cause), tally->cause, sizeof tally->cause);
    return true;
}

bool reader_tally(ReaderContext *intake, Severity severity, const char *what, const char *meaning,
                  uint64_t line, Error *error) {
    return count_oddity(intake, severity, what, meaning, line, "", error);
}

bool reader_null_peer(ReaderContext *intake, Rank rank, uint64_t line, Error *error) {
    return admit_rank(intake, rank, line, error) &&
           reader_tally(intake, FINDING_WARNING,
                        "Records with a negative peer (MPI_PROC_NULL) skipped",
                        "They move no data, so nothing is missing from the pictures.", line, error);
}

static bool count_cut_file(ReaderContext *intake, uint64_t line, Error *error) {
    return reader_tally(intake, FINDING_WARNING, "Files cut off (truncated) in their last record",
                        "They are used as far as they go, so their nodes may seem to stop early.",
                        line, error);
}

bool reader_bad_record(ReaderContext *intake, uint64_t line, bool unfinished, Error *error) {
    if (!unfinished && !intake->reading->lenient) {
        error_locate(error, intake->input->path, line);
        return false;
    }
    intake->skipped_count++;
    if (unfinished)
        return count_cut_file(intake, line, error);
    return count_oddity(intake, FINDING_WARNING, "Bad records skipped",
                        "What they held is missing from the pictures, and may leave messages "
                        "unmatched.",
                        line, error->text, error);
}

bool reader_finding(ReaderContext *intake, Severity severity, Error *error, const char *format,
                    ...) {
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return metadata_finding(intake->reading->metadata, origin_at(intake, intake->finding_count++),
                            severity, text, error);
}

bool reader_progress(ReaderContext *intake, uint64_t done, uint64_t total, Error *error) {
    Reading *reading = intake->reading;
    uint64_t bytes = intake->is_fork ? 0 : intake->input->size;
    if (done < total)
        bytes = (uint64_t)((double)bytes * ((double)done / (double)total));
    uint64_t step = bytes - LESSER(bytes, intake->bytes_reported);
    intake->bytes_reported += step;
    return progress_step(reading->progress, "Reading",
                         atomic_fetch_add(&reading->bytes_done, step) + step, reading->bytes_total,
                         error);
}

typedef struct {
    ReaderContext *intake;
    LineReader *lines;
    LineParser parse;
    void *context;
    uint64_t last_number;
    bool cut_counted; /* the last line was bad and unfinished */
} Parsing;

INLINED bool parse_line(Parsing *parsing, const Line *line, Error *error) {
    LineVerdict verdict = parsing->parse(parsing->context, line, error);
    parsing->last_number = line->number;
    if (verdict == LINE_GOOD)
        return true;
    parsing->cut_counted = line->unfinished;
    return verdict == LINE_BAD &&
           reader_bad_record(parsing->intake, line->number, line->unfinished, error);
}

static bool report_lines(const Parsing *parsing, bool own_file, uint64_t consumed, Error *error) {
    return reader_progress(parsing->intake, own_file ? consumed : 0, parsing->intake->input->size,
                           error);
}

static bool parse_plain(Parsing *parsing, bool own_file, Error *error) {
    Line line;
    Next next;
    while ((next = lines_next(parsing->lines, &line, error)) == NEXT_ITEM)
        if (!parse_line(parsing, &line, error) ||
            (line.number % LINES_BETWEEN_REPORTS == 0 &&
             !report_lines(parsing, own_file, lines_consumed(parsing->lines), error)))
            return false;
    return next == NEXT_END;
}

static bool parse_digested(Parsing *parsing, const Digester *digester, bool own_file,
                           Error *error) {
    Lookahead *ahead = lookahead_open(parsing->lines, digester, error);
    bool ok = ahead != NULL;
    Next next = NEXT_FAILED;
    for (LineRun run; ok && (next = lookahead_next(ahead, &run, error)) == NEXT_ITEM;) {
        for (size_t i = 0; i < run.count && ok; i++) {
            Line line = line_of_run(&run, i);
            ok = parse_line(parsing, &line, error);
        }
        ok = ok && report_lines(parsing, own_file, run.consumed, error);
    }
    lookahead_close(ahead);
    return ok && next == NEXT_END;
}

LineReader *reader_open_text(ReaderContext *intake, const char *path, Error *error) {
    char *copy =
        ARRAY_RESERVE(intake->text_paths, intake->text_capacity, intake->text_count + 1, error)
            ? memory_copy_text(path, strlen(path), error)
            : NULL;
    if (!copy)
        return NULL;
    intake->text_paths[intake->text_count++] = copy;
    return lines_open(path, error);
}

bool reader_read_digested(ReaderContext *intake, const char *path, const Digester *digester,
                          LineParser parse, void *context, Error *error) {
    bool pays =
        digester && reader_workers(intake) > 1 && intake->input->size >= LEAST_SIZE_TO_LOOK_AHEAD;
    bool own_file = strcmp(path, intake->input->path) == 0;
    Parsing parsing = {intake, reader_open_text(intake, path, error), parse, context};
    bool ok = parsing.lines &&
              (pays ? parse_digested(&parsing, digester, own_file, error)
                    : parse_plain(&parsing, own_file, error)) &&
              (!lines_truncated(parsing.lines) || parsing.cut_counted ||
               count_cut_file(intake, parsing.last_number, error));
    lines_close(parsing.lines);
    return ok;
}

bool reader_read_lines(ReaderContext *intake, const char *path, LineParser parse, void *context,
                       Error *error) {
    return reader_read_digested(intake, path, NULL, parse, context, error);
}

size_t reader_workers(const ReaderContext *intake) {
    return GREATER(intake->reading->workers_a_file, 1);
}

ReaderContext *reader_fork(const ReaderContext *intake, size_t number, Error *error) {
    ReaderContext *fork = reader_open(intake->reading, intake->input, intake->source,
                                      (intake->worker + number) % PARALLEL_MOST_WORKERS, error);
    if (fork)
        fork->is_fork = true;
    return fork;
}

bool reader_join(ReaderContext *intake, ReaderContext *fork, bool ok, Error *error) {
    if (!fork)
        return ok;
    ok = ok && reader_pass_on(fork, error);
    intake->event_count += fork->event_count;
    if (ok && !intake->invalid_name)
        ok = memory_replace_text(&intake->invalid_name, fork->invalid_name, error);
    for (size_t i = 0; ok && i < fork->tally_count; i++) {
        const Tally *found = &fork->tallies[i];
        Tally *own = find_tally(intake, found->what);
        if (own)
            own->count += found->count;
        else if ((ok = reserve_tally(intake, error)))
            intake->tallies[intake->tally_count++] = *found;
    }
    reader_free(fork);
    return ok;
}
