/* Reads Paraver traces, as Extrae writes them. The tasks of the first application are the ranks. */
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/context/line_loop.h"
#include "formats/filename.h"
#include "formats/format.h"
#include "formats/paraver/run.h"
#include "text/digits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    ReaderContext *reader;
    const char *path;
    ParaverLabels labels;
    ParaverRun run;
    Nanos unit; /* 0 until the header has been read */
    uint64_t line, record_count, message_count;
} ParaverParser;

/* The cpu:application:task:thread of a record, counted from 1. */
typedef struct {
    int64_t cpu, application, task, thread;
} ParaverObject;

/* The text that these read from ends with a NUL. */
static inline bool take(const char **at, char wanted) {
    bool found = **at == wanted;
    *at += found;
    return found;
}

/* Counters can fill all 64 bits. They are of no use here, and are read as the largest number. */
static inline bool take_number(const char **at, int64_t *value) {
    bool negative = take(at, '-');
    uint64_t number;
    size_t count = digits_read_clamped(*at, DIGITS_UNBOUNDED, INT64_MAX, &number);
    *at += count;
    *value = negative ? -(int64_t)number : (int64_t)number;
    return count > 0;
}

static inline bool take_field(const char **at, int64_t *value) {
    return take(at, ':') && take_number(at, value);
}

static bool is_at_end(const char *at) {
    return at[strspn(at, " \t")] == '\0';
}

static bool set_host(ParaverParser *paraver, Rank rank, int64_t node, Error *error) {
    char name[32];
    snprintf(name, sizeof name, "node %" PRId64, node);
    bool is_named = (uint64_t)node <= paraver->labels.node_count;
    return reader_set_host(paraver->reader, rank,
                           span_of(is_named ? paraver->labels.nodes[node - 1] : name), error);
}

/* #Paraver (date):end[_unit]:nodes[(cpus)]:applications:tasks(threads:node,...)... */
static bool read_header(ParaverParser *paraver, const Line *line, Error *error) {
    if (span_starts_with(line->text, "new format"))
        return FAIL_AT(error, paraver->path, line->number,
                       "Paraver's \"new format\" is not read; only the one that Extrae writes is");
    const char *at = strchr(line->text.start, ')');
    int64_t end, nodes, applications, tasks, threads, node;
    bool ok = at && take(&at, ')') && take_field(&at, &end);
    paraver->unit = 1000;
    if (ok && take(&at, '_')) {
        paraver->unit = *at == 'n' ? 1 : *at == 'u' ? 1000 : 1000000;
        ok = (take(&at, 'n') || take(&at, 'u') || take(&at, 'm')) && take(&at, 's');
    }
    ok = ok && take_field(&at, &nodes) &&
         (*at != '(' || ((at = strchr(at, ')')) && take(&at, ')'))) &&
         take_field(&at, &applications) && take_field(&at, &tasks) && tasks > 0 && take(&at, '(');
    if (!ok)
        return FAIL_AT(error, paraver->path, line->number,
                       "the header is not #Paraver (date):end:nodes:applications:tasks(...)");
    if (!paraver_run_begin(&paraver->run, (uint64_t)tasks, error))
        return false;
    for (Rank rank = 0; rank < tasks && take_number(&at, &threads) && take_field(&at, &node);
         rank++, take(&at, ','))
        if (nodes > 0 && node > 0 && !set_host(paraver, rank, node, error))
            return false;
    return true;
}

/* c:application:id:size:task... Its size is taken from the tasks that it does list. */
static LineVerdict read_comm(ParaverParser *paraver, const Line *line, Error *error) {
    const char *at = line->text.start + 1;
    int64_t application, id, declared, task;
    if (!take_field(&at, &application) || !take_field(&at, &id) || !take_field(&at, &declared))
        return BAD_LINE(error, "a communicator is not c:application:id:size:tasks");
    if (application != 1 || id < 0 || id >= COMM_UNKNOWN)
        return LINE_GOOD;
    uint32_t size = 0;
    for (const char *colon = at; (colon = strchr(colon, ':')); colon++)
        size++;
    Rank *members = memory_new(size, sizeof *members, error);
    for (size = 0; members && take_field(&at, &task); size++)
        members[size] = task >= 1 && task <= paraver->run.rank_count ? (Rank)task - 1 : RANK_NONE;
    return line_fatal_unless(
        members && paraver_run_add_comm(&paraver->run, (uint32_t)id, members, size, error));
}

static inline bool take_object(const char **at, ParaverObject *object) {
    return take_field(at, &object->cpu) && take_field(at, &object->application) &&
           take_field(at, &object->task) && take_field(at, &object->thread);
}

static bool is_rank(const ParaverParser *paraver, const ParaverObject *object) {
    return object->application == 1 && object->task >= 1 && object->task <= paraver->run.rank_count;
}

static bool to_nanos(ParaverParser *paraver, int64_t *time, Error *error) {
    if (*time < 0 || *time > NANOS_LIMIT / paraver->unit)
        return FAIL(error, "the time %" PRId64 " is negative or past the limit of 146 years",
                    *time);
    *time *= paraver->unit;
    return true;
}

static ParaverRecord make_record(ParaverParser *paraver, const ParaverObject *object, Nanos time,
                                 ParaverRecordKind kind) {
    return (ParaverRecord){.time = time,
                           .order = paraver->record_count++,
                           .rank = (Rank)object->task - 1,
                           .thread = (uint16_t)CLAMPED(object->thread - 1, 0, UINT16_MAX),
                           .kind = (uint8_t)kind};
}

/* What follows 1:object:begin is :end:state. An end of -1 never comes. */
static LineVerdict read_state(ParaverParser *paraver, const char *at, const ParaverObject *object,
                              Nanos begin, Error *error) {
    int64_t end, state;
    if (!take_field(&at, &end) || !take_field(&at, &state) || !is_at_end(at))
        return BAD_LINE(error, "a state is not 1:cpu:application:task:thread:begin:end:state");
    if (end != -1 && !to_nanos(paraver, &end, error))
        return LINE_BAD;
    if (end != -1 && end < begin)
        return BAD_LINE(error, "a state ends before it begins");
    Activity activity = paraver_activity(&paraver->labels, state);
    if (activity == ACTIVITY_NONE)
        return LINE_GOOD;
    ParaverRecord first = make_record(paraver, object, begin, RECORD_STATE);
    ParaverRecord last = make_record(paraver, object, end, RECORD_STATE_END);
    first.activity = (uint8_t)activity;
    last.activity = ACTIVITY_COMPUTE;
    paraver_run_note_time(&paraver->run, first.rank, GREATER(begin, end));
    if (end == begin)
        return LINE_GOOD;
    return line_fatal_unless(paraver_run_add(&paraver->run, &first, error) &&
                             (end == -1 || activity == ACTIVITY_COMPUTE ||
                              paraver_run_add(&paraver->run, &last, error)));
}

/* What a line's events say about the call that it enters. */
typedef struct {
    bool has_call, is_root;
    uint64_t sent, received, one_sided; /* bytes */
    uint32_t comm, location;
} CallDetails;

static LineVerdict read_details(ParaverParser *paraver, const char *at, CallDetails *details,
                                Error *error) {
    int64_t type, value;
    do {
        if (!take_field(&at, &type) || !take_field(&at, &value))
            return BAD_LINE(error, "events are not 2:cpu:application:task:thread:time:type:value");
        details->has_call |= paraver_is_call(type);
        if (type == PARAVER_BYTES_SENT)
            details->sent = (uint64_t)GREATER(value, 0);
        else if (type == PARAVER_BYTES_RECEIVED)
            details->received = (uint64_t)GREATER(value, 0);
        else if (type == PARAVER_ONE_SIDED_BYTES)
            details->one_sided = (uint64_t)GREATER(value, 0);
        else if (type == PARAVER_IS_ROOT)
            details->is_root = value != 0;
        else if (type == PARAVER_COMM && value >= 0 && value < COMM_UNKNOWN)
            details->comm = (uint32_t)value;
        else if (type == PARAVER_CALLER_LINE &&
                 !paraver_find_call(&paraver->labels, type, value, &details->location, error))
            return LINE_FATAL;
    } while (*at == ':');
    return is_at_end(at) ? LINE_GOOD : BAD_LINE(error, "a field is not a whole number");
}

static bool describe_call(ParaverParser *paraver, ParaverRecord *record, int64_t type,
                          int64_t value, const CallDetails *details, Error *error) {
    if (!paraver_find_call(&paraver->labels, type, value, &record->call, error))
        return false;
    const CallInfo *call = &paraver->labels.calls[record->call];
    record->location = details->location;
    record->comm = details->comm;
    if (call->activity == ACTIVITY_COLLECTIVE)
        paraver_run_describe_collective(&paraver->run, record, details->sent, details->received,
                                        details->is_root);
    if (!(call->traits & CALL_ONE_SIDED))
        return true;
    record->bytes = details->one_sided;
    return reader_skip_one_sided(paraver->reader, paraver->line, error);
}

static LineVerdict read_events(ParaverParser *paraver, const char *at, const ParaverObject *object,
                               Nanos time, Error *error) {
    CallDetails details = {.comm = COMM_UNKNOWN, .location = PARAVER_NO_LOCATION};
    LineVerdict verdict = read_details(paraver, at, &details, error);
    if (verdict != LINE_GOOD)
        return verdict;
    paraver_run_note_time(&paraver->run, (Rank)object->task - 1, time);
    for (int64_t type, value;
         details.has_call && take_field(&at, &type) && take_field(&at, &value);) {
        if (!paraver_is_call(type))
            continue;
        ParaverRecord record =
            make_record(paraver, object, time, value != 0 ? RECORD_ENTER : RECORD_LEAVE);
        record.is_mpi = paraver_is_mpi(type);
        if ((value != 0 && !describe_call(paraver, &record, type, value, &details, error)) ||
            !paraver_run_add(&paraver->run, &record, error))
            return LINE_FATAL;
    }
    return LINE_GOOD;
}

/* The logical receive is the time of the post, and the physical one that of the receive's end. In a
 * simulator's trace the physical one may come first, and is then the arrival. */
static bool add_receive(ParaverParser *paraver, ParaverRecord receive, Nanos sent, Nanos logical,
                        Error *error) {
    ParaverRecord other = receive;
    if (logical < receive.time) {
        other.time = logical;
        other.kind = RECORD_POST;
        other.is_posted = receive.is_posted = true;
    } else if (logical > receive.time) {
        other.kind = RECORD_ARRIVAL;
        receive.time = logical;
    }
    if (receive.time == sent)
        receive.kind = RECORD_INSTANT_RECEIVE;
    return (other.kind == RECORD_RECEIVE || paraver_run_add(&paraver->run, &other, error)) &&
           paraver_run_add(&paraver->run, &receive, error);
}

/* `sent` is the logical send. The physical one is the end of that call, which its region tells. */
static LineVerdict read_message(ParaverParser *paraver, const char *at, const ParaverObject *sender,
                                Nanos sent, Error *error) {
    ParaverObject receiver;
    int64_t unused, posted, received, bytes, tag;
    if (!take_field(&at, &unused) || !take_object(&at, &receiver) || !take_field(&at, &posted) ||
        !take_field(&at, &received) || !take_field(&at, &bytes) || !take_field(&at, &tag) ||
        !is_at_end(at))
        return BAD_LINE(error, "a message does not have 15 fields that are whole numbers");
    if (!to_nanos(paraver, &posted, error) || !to_nanos(paraver, &received, error))
        return LINE_BAD;
    if (!is_rank(paraver, sender) || !is_rank(paraver, &receiver))
        return line_fatal_unless(reader_skip_bad_peer(paraver->reader, paraver->line, error));
    ParaverRecord send = make_record(paraver, sender, sent, RECORD_SEND);
    ParaverRecord receive = make_record(paraver, &receiver, received, RECORD_RECEIVE);
    send.order = receive.order = paraver->message_count++;
    send.bytes = receive.bytes = (uint64_t)GREATER(bytes, 0);
    send.tag = receive.tag = (int32_t)tag;
    send.peer = receive.rank;
    receive.peer = send.rank;
    return line_fatal_unless(paraver_run_add(&paraver->run, &send, error) &&
                             add_receive(paraver, receive, sent, posted, error));
}

static LineVerdict read_record(ParaverParser *paraver, const Line *line, Error *error) {
    const char *at = line->text.start;
    int64_t kind, time;
    ParaverObject object;
    if (!take_number(&at, &kind) || kind < 1 || kind > 4)
        return BAD_LINE(error, "'%.*s' is not a Paraver record", SPAN_SHOWN(line->text));
    if (kind == 4)
        return line_fatal_unless(reader_tally(paraver->reader, FINDING_NOTE,
                                              "Records of type 4 skipped",
                                              "Paraver skips them too.", line->number, error));
    if (!take_object(&at, &object) || !take_field(&at, &time))
        return BAD_LINE(error, "a record does not start type:cpu:application:task:thread:time");
    if (!to_nanos(paraver, &time, error))
        return LINE_BAD;
    paraver->run.start = LESSER(paraver->run.start, time);
    if (kind == 3)
        return read_message(paraver, at, &object, time, error);
    if (object.application > 1)
        return line_fatal_unless(reader_tally(
            paraver->reader, FINDING_NOTE, "Records of further applications skipped",
            "Only the tasks of the first application are ranks.", line->number, error));
    if (!is_rank(paraver, &object))
        return BAD_LINE(error, "task %" PRId64 ".%" PRId64 " is not among the %u of the header",
                        object.application, object.task, paraver->run.rank_count);
    return (kind == 1 ? read_state : read_events)(paraver, at, &object, time, error);
}

static LineVerdict read_line(void *context, const Line *line, Error *error) {
    ParaverParser *paraver = context;
    paraver->line = line->number;
    if (paraver->unit == 0)
        return line_fatal_unless(read_header(paraver, line, error));
    switch (line->text.start[0]) {
    case '#':
        paraver->run.is_cut |= strstr(line->text.start, "CUTTER") != NULL;
        return LINE_GOOD;
    case 'c':
    case 'C':
        return read_comm(paraver, line, error);
    case 'i': /* An inter-communicator: messages name their tasks themselves. */
    case 'I':
        return LINE_GOOD;
    default:
        return is_at_end(line->text.start) ? LINE_GOOD : read_record(paraver, line, error);
    }
}

static bool read_paraver(ReaderContext *reader, const char *path, Error *error) {
    ParaverParser paraver = {.reader = reader,
                             .path = path,
                             .labels = {.reader = reader},
                             .run = {.reader = reader, .labels = &paraver.labels}};
    bool ok = paraver_labels_read(&paraver.labels, path, error) &&
              reader_read_lines(reader, path, read_line, &paraver, error) &&
              paraver_run_deliver(&paraver.run, error);
    paraver_run_free(&paraver.run);
    paraver_labels_free(&paraver.labels);
    return ok;
}

static Claim probe_paraver(const Probe *probe) {
    if (span_starts_with(probe->head, "#Paraver") || span_starts_with(probe->head, "new format"))
        return CLAIM_TRACE;
    bool is_labels =
        filename_has_extension(probe->path, ".pcf") || filename_has_extension(probe->path, ".row");
    return is_labels ? CLAIM_COMPANION : CLAIM_NONE;
}

const TraceFormat paraver_format = {
    .name = "Paraver",
    .probe = probe_paraver,
    .read = read_paraver,
    .parts = {"*.pcf", "*.pcf.*", "*.row", "*.row.*"},
};
