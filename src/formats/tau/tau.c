/* Reads TAU's binary traces: a file for each thread, or one merged file. */
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/filename.h"
#include "formats/format.h"
#include "formats/mpi/collective_bytes.h"
#include "formats/mpi/threads.h"
#include "formats/tau/events.h"
#include "text/bytewise.h"
#include "text/content.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    SHORT_RECORD = 24,
    LONG_RECORD = 32,
    BUFFER_SIZE = SHORT_RECORD * LONG_RECORD * 64,
    ID_INIT = 60000,
    INIT_PARAMETER = 3,
    MOST_NODES = 1 << 16,
    MOST_THREAD_GAP = 8, /* numbers in a row with no file, after which no more are looked for */
};

typedef struct {
    size_t size;
    bool big_endian;
} TauLayout;

typedef struct {
    int64_t id;
    uint16_t node, thread;
    uint64_t parameter, microseconds;
} TauRecord;

/* From a name such as tautrace.3.0.1.trc. */
typedef struct {
    Span prefix;
    int64_t node, context, thread;
} TauFileName;

typedef struct {
    ReaderContext *reader;
    TauEvents events;
    bool has_definitions;
    Threads threads;
    Thread *thread; /* that of the last record */
    uint32_t thread_key;
    uint32_t node_count; /* as far as is known */
} Tau;

static TauRecord decode(const unsigned char *bytes, TauLayout layout) {
    bool big = layout.big_endian, is_long = layout.size == LONG_RECORD;
    const unsigned char *place = bytes + (is_long ? 8 : 4);
    return (TauRecord){.id = is_long ? (int64_t)bytewise_integer(bytes, 8, big)
                                     : (int32_t)bytewise_integer(bytes, 4, big),
                       .node = (uint16_t)bytewise_integer(place, 2, big),
                       .thread = (uint16_t)bytewise_integer(place + 2, 2, big),
                       .parameter = bytewise_integer(bytes + layout.size - 16, 8, big),
                       .microseconds = bytewise_integer(bytes + layout.size - 8, 8, big)};
}

/* The first record's parameter is 3. Long records are tried first, since node 3's would also pass
 * for short ones. Records of either length may be in either byte order. */
static bool find_layout(const unsigned char *head, size_t size, TauLayout *layout) {
    static const TauLayout layouts[] = {
        {LONG_RECORD, false}, {LONG_RECORD, true}, {SHORT_RECORD, false}, {SHORT_RECORD, true}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        *layout = layouts[i];
        if (size >= layout->size && decode(head, *layout).parameter == INIT_PARAMETER)
            return true;
    }
    return false;
}

static bool parse_file_name(const char *path, TauFileName *name) {
    Span rest = span_of(filename_base(path)), part;
    int64_t *numbers[] = {&name->node, &name->context, &name->thread, NULL};
    if (!span_next_field(&rest, '.', &name->prefix))
        return false;
    for (size_t i = 0; numbers[i]; i++)
        if (!span_next_field(&rest, '.', &part) ||
            !number_parse_integer(part, 0, INT32_MAX, numbers[i]))
            return false;
    return span_next_field(&rest, '.', &part) && span_is(part, "trc");
}

static bool find_thread_file(const char *path, const TauFileName *name, int64_t thread,
                             PathBuffer *found) {
    *found = filename_beside(path, "%.*s.%" PRId64 ".%" PRId64 ".%" PRId64 ".trc",
                             (int)name->prefix.length, name->prefix.start, name->node,
                             name->context, thread);
    return filename_find(found);
}

static bool find_node_definitions(const char *path, int64_t node, PathBuffer *found) {
    *found = filename_beside(path, "events.%" PRId64 ".edf", node);
    return filename_find(found);
}

/* By halving, as there may be thousands. */
static uint32_t count_nodes(const char *path) {
    uint32_t count = 0;
    PathBuffer found;
    for (uint32_t step = MOST_NODES; step > 0; step /= 2)
        if (find_node_definitions(path, count + step - 1, &found))
            count += step;
    return count;
}

static bool read_message(Tau *tau, const TauRecord *record, Nanos time, bool is_send,
                         Error *error) {
    uint64_t bits = record->parameter;
    Event event = {.time = time,
                   .bytes = (bits & 0xffff) | (bits >> 32 & 0x3ff) << 16,
                   .peer = (Rank)((bits >> 24 & 0xff) | (bits >> 56) << 8),
                   .tag = (int32_t)((bits >> 16 & 0xff) | (bits >> 48 & 0xff) << 8),
                   .kind = is_send ? EVENT_SEND : EVENT_RECV};
    /* These are MPI's negative constants, cut to 16 bits. */
    if (event.peer >= MOST_NODES - 4)
        return reader_skip_bad_peer(tau->reader, 0, error);
    return thread_record(tau->thread, &event, error);
}

/* Each size comes between two records of 0. One that overflowed TAU's int is negative. */
static bool read_collective_size(const Tau *tau, uint64_t bytes, Error *error) {
    Event *state = thread_collective(tau->thread);
    const CallInfo *call = thread_call(tau->thread, 0);
    if (!state || !call || bytes == 0 || bytes > UINT64_C(1) << 44)
        return true;
    RecordedCollective recorded = {.kind = (CollectiveKind)call->kind,
                                   .is_irregular = (call->traits & CALL_IRREGULAR) != 0,
                                   .members = state->comm != COMM_UNKNOWN ? tau->node_count : 0,
                                   .sent = bytes};
    state->bytes = collective_bytes_of_tau(&recorded);
    return recorded.kind != COLLECTIVE_ALLTOALL || recorded.is_irregular ||
           reader_tally(tau->reader, FINDING_NOTE, "Sizes of MPI_Alltoall read as one block",
                        "A TAU from March 2026 or later records two, and its trace does not say "
                        "so; the bytes are then twice too large.",
                        0, error);
}

static bool read_record(Tau *tau, const TauRecord *record, Nanos time, Error *error) {
    uint32_t key = (uint32_t)record->node << 16 | record->thread;
    if (!tau->thread || key != tau->thread_key) {
        tau->thread_key = key;
        tau->node_count = GREATER(tau->node_count, record->node + 1u);
        if (!(tau->thread = threads_get(&tau->threads, record->node, record->thread, error)) ||
            (record->parameter == INIT_PARAMETER &&
             !reader_declare_ranks(tau->reader, record->node + 1u, error)))
            return false;
    }
    const TauEvent *event = tau_events_find(&tau->events, record->id);
    if (!event)
        return !tau->has_definitions || record->id >= ID_INIT ||
               reader_tally(tau->reader, FINDING_WARNING,
                            "Records that the .edf file does not define skipped",
                            "It is cut off or belongs to another run, and regions are missing.", 0,
                            error);
    switch (event->meaning) {
    case TAU_FUNCTION:
        return (int64_t)record->parameter > 0
                   ? thread_enter(tau->thread, time, &event->call, error)
                   : thread_leave(tau->thread, time, event->call.name, error);
    case TAU_SEND:
    case TAU_RECEIVE:
        return read_message(tau, record, time, event->meaning == TAU_SEND, error);
    case TAU_COLLECTIVE_SIZE:
        return read_collective_size(tau, record->parameter, error);
    default:
        return true;
    }
}

static bool bad_record(Tau *tau, const char *path, uint64_t number, bool is_cut, Error *error) {
    error_set(error, ERROR_FAILURE, "record %" PRIu64 " of %s %s", number, filename_base(path),
              is_cut ? "is cut off" : "has a time past the limit of 146 years");
    return reader_bad_record(tau->reader, 0, is_cut, error);
}

/* `total` is the size of the file, or 0 if it is to make no progress. */
static bool read_records(Tau *tau, const char *path, Content *file, uint64_t total, Error *error) {
    unsigned char buffer[BUFFER_SIZE];
    TauLayout layout = {SHORT_RECORD};
    uint64_t number = 0;
    for (size_t size = BUFFER_SIZE; size == BUFFER_SIZE;) {
        if (!content_read(file, buffer, BUFFER_SIZE, &size, error))
            return false;
        if (number == 0 && size >= LONG_RECORD - 8 && !find_layout(buffer, size, &layout))
            return FAIL_AT(error, path, 0, "the first record is not that of a TAU trace");
        size_t at = 0;
        for (; at + layout.size <= size; at += layout.size, number++) {
            TauRecord record = decode(buffer + at, layout);
            if (!(record.microseconds <= NANOS_LIMIT / 1000
                      ? read_record(tau, &record, (Nanos)record.microseconds * 1000, error)
                      : bad_record(tau, path, number, false, error)))
                return false;
        }
        if (size < BUFFER_SIZE && (at < size || content_truncated(file)) &&
            !bad_record(tau, path, number, true, error))
            return false;
        if (total > 0 && !reader_progress(tau->reader, content_consumed(file), total, error))
            return false;
        if (reader_has_enough(tau->reader))
            break;
    }
    return true;
}

static bool read_file(Tau *tau, const char *path, bool is_main, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, path, "open");
    Content *file = content_open(path, error);
    bool ok = file && read_records(tau, path, file, is_main ? (uint64_t)status.st_size : 0, error);
    content_close(file);
    return ok;
}

static bool read_other_threads(Tau *tau, const char *path, const TauFileName *name, Error *error) {
    PathBuffer other;
    for (int64_t thread = 1, last = 0; thread <= last + MOST_THREAD_GAP; thread++) {
        if (!find_thread_file(path, name, thread, &other))
            continue;
        last = thread;
        if (!read_file(tau, other.text, false, error))
            return false;
    }
    return true;
}

/* `name` is NULL for a merged file. */
static bool read_definitions(Tau *tau, const char *path, const TauFileName *name, Error *error) {
    PathBuffer own = filename_with_extension(path, ".edf"),
               merged = filename_beside(path, "tau.edf");
    if (name)
        tau->has_definitions = find_node_definitions(path, name->node, &own);
    else if (!(tau->has_definitions = filename_find(&own)) && filename_find(&merged))
        tau->has_definitions = true, own = merged;
    if (tau->has_definitions)
        return tau_events_read(&tau->events, own.text, error);
    return tau_events_assume(&tau->events, error) &&
           reader_tally(tau->reader, FINDING_WARNING, "TAU files with no .edf file beside them",
                        "They show no regions or activities, and merged ones no messages.", 0,
                        error);
}

static bool read_tau(ReaderContext *reader, const char *path, Error *error) {
    Tau tau = {.reader = reader,
               .events = {.reader = reader},
               .threads = {.reader = reader, .late_details = true}};
    TauFileName name;
    bool is_per_node = parse_file_name(path, &name);
    reader_add_flags(reader, TRACE_BUFFER_SIZES | TRACE_GUESSED_COMMS);
    bool ok = read_definitions(&tau, path, is_per_node ? &name : NULL, error);
    /* Records name no communicator. In a program that makes no smaller ones, it holds all ranks. */
    tau.threads.comm = tau.events.makes_subgroups ? COMM_UNKNOWN : 0;
    tau.node_count = is_per_node ? count_nodes(path) : 0;
    ok = ok && (!is_per_node || name.thread > 0 || read_other_threads(&tau, path, &name, error)) &&
         read_file(&tau, path, true, error) && threads_finish(&tau.threads, error);
    threads_free(&tau.threads);
    tau_events_free(&tau.events);
    return ok;
}

/* Whether read_other_threads gets as far as this file. */
static bool is_read_with_main_thread(const char *path, const TauFileName *name) {
    PathBuffer other;
    for (int64_t thread = name->thread - 1, last = name->thread;
         thread >= 0 && thread >= last - MOST_THREAD_GAP; thread--) {
        if (!find_thread_file(path, name, thread, &other))
            continue;
        if ((last = thread) == 0)
            return true;
    }
    return false;
}

static Claim probe_tau(const Probe *probe) {
    if (filename_has_extension(probe->path, ".edf"))
        return CLAIM_COMPANION;
    const unsigned char *head = (const unsigned char *)probe->head.start;
    TauLayout layout;
    if (!find_layout(head, probe->head.length, &layout))
        return CLAIM_NONE;
    TauFileName name;
    if (parse_file_name(probe->path, &name)) {
        /* A merged file beside them holds the same records. */
        PathBuffer merged = filename_beside(probe->path, "tau.trc");
        return (probe->in_folder && filename_find(&merged)) ||
                       is_read_with_main_thread(probe->path, &name)
                   ? CLAIM_COMPANION
                   : CLAIM_TRACE;
    }
    /* Merging renumbers the first event, which leaves little to go by. */
    PathBuffer definitions = filename_with_extension(probe->path, ".edf");
    return decode(head, layout).id == ID_INIT || filename_has_extension(probe->path, ".trc") ||
                   filename_find(&definitions)
               ? CLAIM_TRACE
               : CLAIM_NONE;
}

const TraceFormat tau_format = {
    .name = "TAU",
    .probe = probe_tau,
    .read = read_tau,
    .parts = {"*.edf", "*.edf.*", "*.trc", "*.trc.*"},
};
