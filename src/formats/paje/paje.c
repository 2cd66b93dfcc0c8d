/* Reads Paje traces, as SimGrid, Akypuera, EZTrace 1 and StarPU write them. */
#include "base/hints.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/context/line_loop.h"
#include "formats/format.h"
#include "formats/mpi/lockstep.h"
#include "formats/mpi/thread_activity.h"
#include "formats/paje/digest.h"
#include "formats/paje/eztrace.h"
#include "formats/paje/links.h"
#include "formats/paje/model.h"
#include "formats/paje/simgrid.h"
#include "formats/paje/starpu.h"

#include <stdlib.h>

/* Paje has no communicators, so collectives get this one. At the end it is given all ranks as
 * members if their calls line up, and otherwise it stays unknown. */
enum { COMM_PRESUMED = 1 };

enum { DIGEST_PREFETCH = 1024 }; /* bytes ahead; digests are in the cache of another core */

typedef struct {
    ReaderContext *reader;
    PajeSyntax syntax;
    PajeModel model;
    PajeLinks links;
    Simgrid simgrid;
    Lockstep collectives;
    Nanos time; /* of the last record that has one */
    Nanos latest;
    uint64_t message_count, collective_link_count;
    uint64_t record_count, skipped_count, variable_count;
    bool has_sizes;

    const LineRun *run;
    const PajeDigest *digest; /* of the current line */
    bool is_split;            /* `record` is of that line */
    PajeRecord record;
    PajeDigest own_digest; /* for a line whose digest is not complete */
} PajeParser;

static Line current_line(const PajeParser *paje) {
    return line_of_run(paje->run, paje->model.threads.line - paje->run->first_number);
}

/* A field's text, for the rare things that the digest does not tell. */
NOT_INLINED Span text_of(PajeParser *paje, PajeField field) {
    Error unused; /* the line has been found good */
    Line line = current_line(paje);
    if (!paje->is_split)
        paje_parse(&paje->syntax, &line, &paje->record, &unused);
    paje->is_split = true;
    return paje->record.fields[field];
}

/* EZTrace 1 and StarPU write times in milliseconds. */
static inline bool counts_milliseconds(const PajeParser *paje) {
    return paje->model.writer == PAJE_BY_EZTRACE || paje->model.writer == PAJE_BY_STARPU;
}

static bool read_time(PajeParser *paje, Error *error) {
    Nanos time = paje->digest->time;
    if (counts_milliseconds(paje) || !paje->digest->has_time) {
        Span text = text_of(paje, PAJE_TIME);
        NumberStatus status = number_parse_scaled(text, counts_milliseconds(paje) ? 6 : 9, &time);
        if (status == NUMBER_MALFORMED)
            return FAIL(error, "the time '%.*s' is not a number", SPAN_SHOWN(text));
        if (status == NUMBER_TOO_LARGE || time > NANOS_LIMIT || time < -NANOS_LIMIT)
            return FAIL(error, "the time '%.*s' is past the limit of 146 years", SPAN_SHOWN(text));
    }
    paje->time = time;
    paje->latest = GREATER(paje->latest, time);
    return true;
}

static bool tally(PajeParser *paje, Severity severity, const char *what, const char *meaning,
                  Error *error) {
    paje->skipped_count++;
    return reader_tally(paje->reader, severity, what, meaning, paje->model.threads.line, error);
}

/* What a record's Type and container stand for. */
typedef struct {
    uint32_t type;
    PajeContainer *container;
    Thread *thread; /* NULL if the container is part of no rank */
    Rank rank;
} RecordTarget;

INLINED LineVerdict find_thread(PajeParser *paje, PajeField field, uint32_t state_type,
                                RecordTarget *target, Error *error) {
    PajeModel *model = &paje->model;
    uint32_t position;
    if (!paje_look_up(&model->container_keys, paje->digest->container, &position) &&
        !paje_find_container(model, text_of(paje, field), &position, error))
        return LINE_BAD;
    PajeContainer *container = target->container = &model->containers[position];
    target->thread = container->thread;
    if ((!container->thread || (state_type > 0 && state_type != container->state_type)) &&
        (!paje_thread(model, position, state_type, &target->thread, error) ||
         !simgrid_add_ranks(&paje->simgrid, model->rank_count, error)))
        return LINE_FATAL;
    target->rank = model->containers[container->process].rank;
    return LINE_GOOD;
}

static const PajeValue *find_value(PajeParser *paje, uint32_t type, Error *error) {
    const PajeValue *value = paje_known_value(&paje->model, type, paje->digest->value);
    return value ? value : paje_value(&paje->model, type, text_of(paje, PAJE_VALUE), error);
}

static bool pop_state(PajeParser *paje, const RecordTarget *target, Error *error) {
    bool in_collective = thread_activity(target->thread) == ACTIVITY_COLLECTIVE;
    if (simgrid_is_in_call(&paje->simgrid, target->rank)) {
        const CallInfo *call = thread_call(target->thread, 0);
        if (call && (call->traits & CALL_MPI) &&
            !simgrid_leave(&paje->simgrid, target->rank, paje->time, error))
            return false;
    }
    if (!thread_leave(target->thread, paje->time, NAME_NONE, error))
        return false;
    if (in_collective && thread_activity(target->thread) != ACTIVITY_COLLECTIVE)
        lockstep_leave(&paje->collectives, paje->model.ranks[target->rank].collective_count - 1,
                       paje->time);
    return true;
}

static bool pop_all_states(PajeParser *paje, const RecordTarget *target, Error *error) {
    while (thread_depth(target->thread) > 0)
        if (!pop_state(paje, target, error))
            return false;
    return true;
}

NOT_INLINED bool end_empty_waitany(PajeParser *paje, const RecordTarget *target, Error *error) {
    const CallInfo *call = thread_call(target->thread, 0);
    Nanos entry = paje->simgrid.ranks[target->rank].entry;
    return !call || !(call->traits & CALL_MPI) ||
           (simgrid_leave(&paje->simgrid, target->rank, entry, error) &&
            thread_leave(target->thread, entry, NAME_NONE, error));
}

static bool push_state(PajeParser *paje, const RecordTarget *target, Error *error) {
    const PajeValue *value = find_value(paje, target->type, error);
    if (!value)
        return false;
    const CallInfo *call = &value->call;
    if (UNLIKELY(simgrid_is_in_empty_waitany(&paje->simgrid, target->rank)) &&
        ((call->traits & CALL_MPI) || call->activity == ACTIVITY_COMPUTE) &&
        !end_empty_waitany(paje, target, error))
        return false;
    if ((call->traits & CALL_MPI) &&
        !simgrid_enter(&paje->simgrid, target->rank, value->simgrid_call, paje->time, error))
        return false;
    CallInfo placed;
    int64_t line;
    if (paje->digest->has_file &&
        number_parse_integer(text_of(paje, PAJE_LINE), 1, UINT32_MAX, &line)) {
        placed = *call;
        placed.line = (uint32_t)line;
        if (!reader_intern(paje->reader, text_of(paje, PAJE_FILE), &placed.file, error))
            return false;
        call = &placed;
    }
    if (call->activity == ACTIVITY_COLLECTIVE &&
        thread_activity(target->thread) != ACTIVITY_COLLECTIVE &&
        !lockstep_enter(&paje->collectives, paje->model.ranks[target->rank].collective_count++,
                        call, paje->time, error))
        return false;
    return thread_enter(target->thread, paje->time, call, error);
}

/* StarPU may set a task a second time, with its details. */
NOT_INLINED bool set_starpu_state(PajeParser *paje, const RecordTarget *target, Error *error) {
    const PajeValue *value = find_value(paje, target->type, error);
    if (!value)
        return false;
    const CallInfo *current = thread_call(target->thread, 0);
    if (current && current->name == value->call.name && target->container->last_set == paje->time)
        return true;
    target->container->last_set = paje->time;
    return starpu_set_state(paje->model.containers, paje->model.ranks, target->container, value,
                            paje->time, error) &&
           pop_all_states(paje, target, error) && push_state(paje, target, error);
}

static bool change_state(PajeParser *paje, const RecordTarget *target, Error *error) {
    if (!target->thread)
        return tally(paje, FINDING_NOTE, "State changes of containers that are not ranks skipped",
                     "Only ranks and their threads are shown.", error);
    switch (paje->digest->event) {
    case PAJE_PUSH_STATE:
        return push_state(paje, target, error);
    case PAJE_POP_STATE:
        return pop_state(paje, target, error);
    case PAJE_SET_STATE:
        target->container->was_set |= target->thread == target->container->thread;
        if (paje->model.writer == PAJE_BY_STARPU)
            return set_starpu_state(paje, target, error);
        return pop_all_states(paje, target, error) && push_state(paje, target, error);
    default:
        return pop_all_states(paje, target, error);
    }
}

static bool add_mark(PajeParser *paje, const RecordTarget *target, Error *error) {
    if (!target->thread)
        return tally(paje, FINDING_NOTE, "Events of containers that are not ranks skipped",
                     "Only ranks and their threads are shown.", error);
    const PajeValue *value = find_value(paje, target->type, error);
    if (!value)
        return false;
    Event mark = {
        .time = paje->time, .peer = RANK_NONE, .name = value->call.name, .kind = EVENT_MARK};
    return thread_deliver(target->thread, &mark, error);
}

/* Where a start has no field for the size or the tag, some writers put them into its value. */
static Event send_of_link(PajeParser *paje, const RecordTarget *target, bool has_simgrid_key) {
    const PajeDigest *digest = paje->digest;
    const CallInfo *call = thread_call(target->thread, 0);
    int64_t size = digest->size, in_value;
    int32_t tag = has_simgrid_key || digest->has_tag ? digest->tag : 0;
    if (paje->model.writer == PAJE_BY_EZTRACE)
        eztrace_read_link(text_of(paje, PAJE_VALUE), &size, &tag);
    else if (paje->model.writer == PAJE_BY_STARPU &&
             number_parse_integer(text_of(paje, PAJE_VALUE), 0, INT64_MAX, &in_value))
        size = in_value;
    paje->has_sizes |= size >= 0;
    paje->message_count++;
    paje->collective_link_count += paje->model.types[target->type].is_collective;
    return (Event){.time = paje->time,
                   .bytes = size > 0 ? (uint64_t)size : 0,
                   .rank = target->rank,
                   .tag = tag,
                   .file = call ? call->file : NAME_NONE,
                   .line = call ? call->line : 0,
                   .kind = EVENT_SEND};
}

static bool add_simgrid_link_end(PajeParser *paje, const RecordTarget *target, Error *error) {
    Simgrid *simgrid = &paje->simgrid;
    if (paje->digest->event == PAJE_END_LINK)
        return simgrid_end_link(simgrid, target->thread, target->rank, paje->time, paje->digest,
                                error);
    Event send = send_of_link(paje, target, true);
    return simgrid_start_link(simgrid, target->thread, &send, paje->digest->actors[1],
                              &paje->links.next_id, error);
}

static bool add_link_end(PajeParser *paje, const RecordTarget *target, Error *error) {
    const PajeDigest *digest = paje->digest;
    bool is_start = digest->event == PAJE_START_LINK;
    bool has_simgrid_key = paje->model.types[target->type].is_simgrid;
    if (has_simgrid_key && simgrid_key_is_valid(digest, target->rank))
        return add_simgrid_link_end(paje, target, error);
    Event event = is_start ? send_of_link(paje, target, has_simgrid_key)
                           : (Event){.time = paje->time,
                                     .tag = has_simgrid_key || digest->has_tag ? digest->tag : 0,
                                     .kind = EVENT_RECV};
    LinkEnd other,
        end = {.bytes = event.bytes, .rank = target->rank, .is_start = is_start, .tag = event.tag};
    uint64_t key = digest->has_actors
                       ? paje_link_key(text_of(paje, PAJE_CONTAINER), text_of(paje, PAJE_KEY))
                       : digest->value;
    if (!paje_links_pair(&paje->links, key ^ map_mix(target->type), &end, &other, error))
        return false;
    if (!is_start && other.rank != RANK_NONE) {
        event.bytes = other.bytes;
        event.tag = other.tag;
    }
    event.peer = other.rank;
    event.id = end.id;
    event.flags = EVENT_HAS_ID;
    return thread_deliver(target->thread, &event, error);
}

static LineVerdict read_link(PajeParser *paje, RecordTarget *target, Error *error) {
    bool is_start = paje->digest->event == PAJE_START_LINK;
    if (!paje->model.types[target->type].is_message) {
        paje->skipped_count += !is_start;
        return line_fatal_unless(
            !is_start ||
            tally(paje, FINDING_NOTE, "Links that are not messages skipped",
                  "They are edges of the platform, migrations, forks or copies within a process.",
                  error));
    }
    LineVerdict verdict = find_thread(paje, is_start ? PAJE_START : PAJE_END, 0, target, error);
    if (verdict != LINE_GOOD)
        return verdict;
    paje->skipped_count += !target->thread;
    return line_fatal_unless(
        target->thread ? add_link_end(paje, target, error)
                       : reader_skip_bad_peer(paje->reader, paje->model.threads.line, error));
}

static LineVerdict create_container(PajeParser *paje, Error *error) {
    LineVerdict verdict = paje_create_container(&paje->model, &paje->record, paje->time, error);
    return verdict == LINE_GOOD
               ? line_fatal_unless(simgrid_add_ranks(&paje->simgrid, paje->model.rank_count, error))
               : verdict;
}

/* A container's states end with it, unless it is blocked in communication, so that a deadlock stays
 * visible. */
static LineVerdict destroy_container(PajeParser *paje, Error *error) {
    uint32_t position;
    if (!paje_find_container(&paje->model, text_of(paje, PAJE_NAME), &position, error))
        return LINE_BAD;
    PajeContainer *container = &paje->model.containers[position];
    container->destroyed = paje->time;
    container->is_destroyed = true;
    if (container->runs_task && !starpu_set_state(paje->model.containers, paje->model.ranks,
                                                  container, NULL, paje->time, error))
        return LINE_FATAL;
    RecordTarget target = {.thread = container->thread,
                           .rank = paje->model.containers[container->process].rank};
    if (target.thread && !activity_communicates(thread_activity(target.thread)) &&
        !pop_all_states(paje, &target, error))
        return LINE_FATAL;
    if (target.rank == RANK_NONE || paje->model.writer == PAJE_BY_STARPU)
        return LINE_GOOD;
    Thread *main = threads_get(&paje->model.threads, target.rank, 0, error);
    return line_fatal_unless(main && thread_touch(main, paje->time, error));
}

static LineVerdict read_timed_record(PajeParser *paje, Error *error) {
    if (!read_time(paje, error))
        return LINE_BAD;
    if (paje->digest->event == PAJE_CREATE_CONTAINER)
        return create_container(paje, error);
    if (paje->digest->event == PAJE_DESTROY_CONTAINER)
        return destroy_container(paje, error);

    RecordTarget target;
    if (!paje_look_up(&paje->model.type_keys, paje->digest->type, &target.type) &&
        !paje_find_type(&paje->model, text_of(paje, PAJE_TYPE), &target.type, error))
        return LINE_BAD;
    if (paje->digest->event == PAJE_START_LINK || paje->digest->event == PAJE_END_LINK)
        return read_link(paje, &target, error);
    if (paje->model.types[target.type].is_skipped)
        return line_fatal_unless(
            tally(paje, FINDING_NOTE, "States and events of StarPU's runtime skipped",
                  "The workers' states and the program's own events are shown.", error));
    bool is_mark = paje->digest->event == PAJE_NEW_EVENT;
    LineVerdict verdict =
        find_thread(paje, PAJE_CONTAINER, is_mark ? 0 : target.type, &target, error);
    if (verdict != LINE_GOOD)
        return verdict;
    return line_fatal_unless(is_mark ? add_mark(paje, &target, error)
                                     : change_state(paje, &target, error));
}

static LineVerdict define_type(PajeParser *paje, Error *error) {
    LineVerdict verdict = paje_define_type(&paje->model, &paje->record, error);
    paje->simgrid.is_writer |= paje->model.writer == PAJE_BY_SIMGRID;
    return verdict;
}

NOT_INLINED LineVerdict split_line(PajeParser *paje, Error *error) {
    Line line = current_line(paje);
    LineVerdict verdict = paje_parse(&paje->syntax, &line, &paje->record, error);
    if (verdict == LINE_GOOD)
        paje_digest(&paje->record, &paje->own_digest);
    paje->digest = &paje->own_digest;
    return verdict;
}

static LineVerdict read_line(PajeParser *paje, Error *error) {
    paje->is_split = !paje->digest->is_complete;
    if (UNLIKELY(paje->is_split)) {
        LineVerdict verdict = split_line(paje, error);
        if (verdict != LINE_GOOD)
            return verdict;
    }
    paje->record_count += paje->digest->event != PAJE_NO_EVENT;
    switch (paje->digest->event) {
    case PAJE_DEFINE_CONTAINER_TYPE:
    case PAJE_DEFINE_STATE_TYPE:
    case PAJE_DEFINE_EVENT_TYPE:
    case PAJE_DEFINE_VARIABLE_TYPE:
    case PAJE_DEFINE_LINK_TYPE:
        return define_type(paje, error);
    case PAJE_DEFINE_VALUE:
        paje->simgrid.is_replay |= span_is(text_of(paje, PAJE_NAME), "smpi_replay_run_init");
        return paje_define_value(&paje->model, &paje->record, error);
    case PAJE_SET_VARIABLE:
    case PAJE_ADD_VARIABLE:
    case PAJE_SUB_VARIABLE:
        paje->variable_count++;
        return LINE_GOOD;
    case PAJE_NO_EVENT:
        if (paje->record_count == 0)
            simgrid_read_comment(&paje->simgrid, current_line(paje).text);
        return LINE_GOOD;
    case PAJE_TRACE_FILE:
        return line_fatal_unless(tally(paje, FINDING_WARNING, "Included Paje files not read",
                                       "Their events are missing; join them into one file.",
                                       error));
    case PAJE_UNKNOWN_EVENT:
        return line_fatal_unless(tally(paje, FINDING_WARNING, "Records of an unknown kind skipped",
                                       "Whatever they say is missing.", error));
    default:
        return read_timed_record(paje, error);
    }
}

static LineVerdict read_run(void *context, const LineRun *run, size_t *at, Error *error) {
    PajeParser *paje = context;
    paje->run = run;
    for (size_t i = *at; i < run->count; i++) {
        paje->model.threads.line = run->first_number + i;
        paje->digest = (const PajeDigest *)run->digests + i;
        __builtin_prefetch((const void *)((uintptr_t)paje->digest + DIGEST_PREFETCH));
        LineVerdict verdict = read_line(paje, error);
        if (verdict != LINE_GOOD) {
            *at = i;
            return verdict;
        }
    }
    return LINE_GOOD;
}

static bool add_world_comm(ReaderContext *reader, uint32_t size, Error *error) {
    Rank *members = memory_new(size, sizeof *members, error);
    if (!members)
        return false;
    for (uint32_t i = 0; i < size; i++)
        members[i] = (Rank)i;
    bool ok = reader_add_comm(reader, COMM_PRESUMED, members, size, error);
    free(members);
    return ok;
}

static bool infer_communicator(PajeParser *paje, Error *error) {
    uint32_t size = (uint32_t)paje->model.rank_count;
    if (paje->collectives.count == 0)
        return true;
    if (!lockstep_agrees(&paje->collectives, size) || !lockstep_overlaps(&paje->collectives))
        return reader_report(paje->reader, FINDING_NOTE, error,
                             "Paje names no communicators, and the ranks' collectives do not line "
                             "up. They are shown, but bind no clocks and cannot be modelled.");
    reader_add_flags(paje->reader, TRACE_GUESSED_COMMS);
    return add_world_comm(paje->reader, size, error) &&
           reader_report(paje->reader, FINDING_NOTE, error,
                         "Paje names no communicators. All ranks call the same collectives "
                         "together, so these are taken to span all ranks.");
}

/* A container lasts until it or one around it is destroyed, or else to the end of the trace. */
static bool end_containers(PajeParser *paje, Error *error) {
    PajeContainer *containers = paje->model.containers;
    containers[0].destroyed = paje->latest;
    for (size_t i = 1; i < paje->model.container_count; i++) {
        PajeContainer *container = &containers[i];
        if (!container->is_destroyed)
            container->destroyed = containers[container->parent].destroyed;
        if (paje->model.writer == PAJE_BY_STARPU && container->rank != RANK_NONE &&
            container->thread && !thread_touch(container->thread, container->destroyed, error))
            return false;
    }
    return true;
}

/* A state that was set lasts as long as its container. One that was pushed and never popped stays
 * open. */
static bool end_set_states(PajeParser *paje, Error *error) {
    for (size_t i = 0; i < paje->model.container_count; i++) {
        const PajeContainer *container = &paje->model.containers[i];
        Thread *thread = container->thread;
        if (container->was_set && thread_depth(thread) == 1 &&
            !activity_communicates(thread_activity(thread)) &&
            !thread_leave(thread, container->destroyed, NAME_NONE, error))
            return false;
    }
    return true;
}

static bool report_assumptions(const PajeParser *paje, Error *error) {
    const PajeModel *model = &paje->model;
    char ranks[200] = "";
    if (model->has_named_ranks)
        text_append(ranks, sizeof ranks, "containers named like rank-0 or P#0 are the ranks");
    else
        text_append(ranks, sizeof ranks,
                    "containers of the type '%s' are the ranks, in the order of their making",
                    model->types[model->rank_type].name);
    return reader_report(
        paje->reader, FINDING_NOTE, error,
        "The tracer that wrote this Paje file is not known. Seecube assumes that times are "
        "seconds, "
        "and that %s. Records skipped: %s of %s, including the %s that set variables.",
        ranks, number_grouped(paje->skipped_count + paje->variable_count).text,
        number_grouped(paje->record_count).text, number_grouped(paje->variable_count).text);
}

static bool report_writer(const PajeParser *paje, Error *error) {
    switch (paje->model.writer) {
    case PAJE_BY_EZTRACE:
        return reader_report(
                   paje->reader, FINDING_NOTE, error,
                   "EZTrace 1 wrote this trace, so its times are read as milliseconds.") &&
               (paje->collective_link_count == 0 ||
                reader_report(paje->reader, FINDING_NOTE, error,
                              "Messages that stand for collectives: %s. EZTrace 1 draws them with "
                              "no size, whichever messages the MPI library really sent.",
                              number_grouped(paje->collective_link_count).text));
    case PAJE_BY_STARPU:
        return reader_report(paje->reader, FINDING_NOTE, error,
                             "StarPU wrote this trace, so its times are read as milliseconds. A "
                             "rank computes while any of its workers runs a task.");
    default:
        return paje->simgrid.is_writer || paje->model.rank_count == 0 ||
               report_assumptions(paje, error);
    }
}

static bool finish(PajeParser *paje, Error *error) {
    if (paje->message_count > 0 && !paje->has_sizes)
        reader_add_flags(paje->reader, TRACE_NO_SIZES);
    return (paje->model.rank_count > 0 || paje_make_hosts_ranks(&paje->model, error)) &&
           report_writer(paje, error) && simgrid_finish(&paje->simgrid, error) &&
           end_containers(paje, error) && end_set_states(paje, error) &&
           threads_finish(&paje->model.threads, error) && infer_communicator(paje, error);
}

static bool read_paje(ReaderContext *reader, const char *path, Error *error) {
    PajeParser paje = {.reader = reader, .latest = -NANOS_LIMIT};
    bool ok = paje_model_init(&paje.model, reader, error);
    paje.model.threads.comm = COMM_PRESUMED;
    paje.simgrid = (Simgrid){.path = path, .receives.threads = &paje.model.threads};
    PajeDigester ahead = {0};
    Digester digester = {paje_digest_lines, &ahead, sizeof(PajeDigest)};
    ok = ok && reader_read_digested(reader, path, &digester, read_run, &paje, error) &&
         finish(&paje, error);
    paje_syntax_free(&ahead.syntax);
    paje_syntax_free(&paje.syntax);
    paje_model_free(&paje.model);
    paje_links_free(&paje.links);
    simgrid_free(&paje.simgrid);
    lockstep_free(&paje.collectives);
    return ok;
}

static Claim probe_paje(const Probe *probe) {
    const char *at = probe->head.start, *end = at + probe->head.length;
    bool in_comment = false;
    for (; at < end && (in_comment || *at == '#' || (unsigned char)*at <= ' '); at++)
        in_comment = (in_comment || *at == '#') && *at != '\n' && *at != '\r';
    if (at == end || *at != '%')
        return CLAIM_NONE;
    Span rest = span_trim((Span){at + 1, (size_t)(end - at - 1)});
    return span_starts_with(rest, "EventDef") ? CLAIM_TRACE : CLAIM_NONE;
}

const TraceFormat paje_format = {.name = "Paje", .probe = probe_paje, .read = read_paje};
