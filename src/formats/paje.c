/* Reads Paje traces, as SimGrid, Akypuera and EZTrace 1 write them. */
#include "base/bounds.h"
#include "formats/fold.h"
#include "formats/lockstep.h"
#include "formats/paje_digest.h"
#include "formats/paje_links.h"
#include "formats/paje_model.h"
#include "formats/reader.h"

/* Paje has no communicators. Collectives get this one, which is listed as all ranks in the end if
 * nothing speaks against that, and otherwise stays unknown. */
enum { COMM_PRESUMED = 1 };

typedef struct {
    Intake *intake;
    PajeSyntax syntax;
    PajeModel model;
    PajeLinks links;
    Lockstep collectives;
    Nanos time; /* of the last record that has one */
    Nanos latest;
    uint64_t message_count;
    bool has_sizes;

    const Line *line; /* in hand */
    const PajeDigest *digest;
    bool is_split; /* `record` is of that line */
    PajeRecord record;
    PajeDigest own_digest; /* for a line that came with none */
} Paje;

/* A field's text, for the rare things that the digest does not tell. */
static Span text_of(Paje *paje, PajeField field) {
    Error unused; /* the line has been found good */
    if (!paje->is_split)
        paje_parse(&paje->syntax, paje->line, &paje->record, &unused);
    paje->is_split = true;
    return paje->record.fields[field];
}

static bool read_time(Paje *paje, Error *error) {
    Nanos time = paje->digest->time;
    if (paje->model.by_eztrace || !paje->digest->has_time) {
        Span text = text_of(paje, PAJE_TIME);
        NumberStatus status = number_parse_scaled(text, paje->model.by_eztrace ? 6 : 9, &time);
        if (status == NUMBER_MALFORMED)
            return FAIL(error, "the time '%.*s' is not a number", SPAN_SHOWN(text));
        if (status == NUMBER_TOO_LARGE || time > NANOS_LIMIT || time < -NANOS_LIMIT)
            return FAIL(error, "the time '%.*s' is past the limit of 146 years", SPAN_SHOWN(text));
    }
    paje->time = time;
    paje->latest = GREATER(paje->latest, time);
    return true;
}

static bool tally(Paje *paje, Severity severity, const char *what, const char *meaning,
                  Error *error) {
    return intake_tally(paje->intake, severity, what, meaning, paje->model.threads.line, error);
}

/* What a record's Type and container stand for. */
typedef struct {
    uint32_t type;
    PajeContainer *container;
    Thread *thread; /* NULL if the container is part of no rank */
    Rank rank;
} Subject;

static inline LineVerdict find_thread(Paje *paje, PajeField field, uint32_t state_type,
                                      Subject *subject, Error *error) {
    PajeModel *model = &paje->model;
    uint32_t position;
    if (!paje_look_up(&model->container_keys, paje->digest->container, &position) &&
        !paje_find_container(model, text_of(paje, field), &position, error))
        return LINE_BAD;
    PajeContainer *container = subject->container = &model->containers[position];
    subject->thread = container->thread;
    if ((!container->thread || (state_type > 0 && state_type != container->state_type)) &&
        !paje_thread(model, position, state_type, &subject->thread, error))
        return LINE_FATAL;
    subject->rank = model->containers[container->process].rank;
    return LINE_GOOD;
}

static const Call *find_value(Paje *paje, uint32_t type, Error *error) {
    const Call *call = paje_known_value(&paje->model, type, paje->digest->value);
    return call ? call : paje_value(&paje->model, type, text_of(paje, PAJE_VALUE), error);
}

static bool pop_state(Paje *paje, const Subject *subject, Error *error) {
    bool in_collective = thread_activity(subject->thread) == ACTIVITY_COLLECTIVE;
    if (!thread_leave(subject->thread, paje->time, NAME_NONE, error))
        return false;
    if (in_collective && thread_activity(subject->thread) != ACTIVITY_COLLECTIVE)
        lockstep_leave(&paje->collectives, paje->model.ranks[subject->rank].collective_count - 1,
                       paje->time);
    return true;
}

static bool pop_all_states(Paje *paje, const Subject *subject, Error *error) {
    while (thread_depth(subject->thread) > 0)
        if (!pop_state(paje, subject, error))
            return false;
    return true;
}

static bool push_state(Paje *paje, const Subject *subject, Error *error) {
    const Call *call = find_value(paje, subject->type, error);
    if (!call)
        return false;
    Call placed;
    int64_t line;
    if (paje->digest->has_file &&
        number_parse_integer(text_of(paje, PAJE_LINE), 1, UINT32_MAX, &line)) {
        placed = *call;
        placed.line = (uint32_t)line;
        if (!intake_name(paje->intake, text_of(paje, PAJE_FILE), &placed.file, error))
            return false;
        call = &placed;
    }
    if (call->activity == ACTIVITY_COLLECTIVE &&
        thread_activity(subject->thread) != ACTIVITY_COLLECTIVE &&
        !lockstep_enter(&paje->collectives, paje->model.ranks[subject->rank].collective_count++,
                        call, paje->time, error))
        return false;
    return thread_enter(subject->thread, paje->time, call, error);
}

static bool change_state(Paje *paje, const Subject *subject, Error *error) {
    if (!subject->thread)
        return tally(paje, FINDING_NOTE, "State changes of containers that are not ranks skipped",
                     "Only ranks and their threads are shown.", error);
    switch (paje->digest->event) {
    case PAJE_PUSH_STATE:
        return push_state(paje, subject, error);
    case PAJE_POP_STATE:
        return pop_state(paje, subject, error);
    case PAJE_SET_STATE:
        subject->container->was_set |= subject->thread == subject->container->thread;
        return pop_all_states(paje, subject, error) && push_state(paje, subject, error);
    default:
        return pop_all_states(paje, subject, error);
    }
}

static bool add_mark(Paje *paje, const Subject *subject, Error *error) {
    if (!subject->thread)
        return tally(paje, FINDING_NOTE, "Events of containers that are not ranks skipped",
                     "Only ranks and their threads are shown.", error);
    const Call *value = find_value(paje, subject->type, error);
    if (!value)
        return false;
    Event mark = {.time = paje->time, .peer = RANK_NONE, .name = value->name, .kind = EVENT_MARK};
    return thread_deliver(subject->thread, &mark, error);
}

/* By SimGrid's key an end knows its peer even if the other end never comes. In MPI_Sendrecv the
 * peer is wrong. */
static Rank peer_in_key(const Paje *paje, const PajeDigest *digest, const LinkEnd *end) {
    int32_t own = digest->actors[!end->is_start], other = digest->actors[end->is_start];
    bool holds = !end->in_exchange && own - 1 == end->rank && other >= 1 &&
                 (size_t)other <= paje->model.rank_count;
    return holds ? other - 1 : RANK_NONE;
}

static bool add_link_end(Paje *paje, const Subject *subject, Error *error) {
    const Call *call = thread_call(subject->thread, 0);
    const PajeDigest *digest = paje->digest;
    bool by_simgrid = paje->model.types[subject->type].is_simgrid;
    LinkEnd other, end = {.bytes = digest->size > 0 ? (uint64_t)digest->size : 0,
                          .rank = subject->rank,
                          .is_start = digest->event == PAJE_START_LINK,
                          .tag = by_simgrid || digest->has_tag ? digest->tag : 0,
                          .in_exchange = call && (call->traits & CALL_EXCHANGE)};
    uint64_t owner = map_mix(digest->owner + map_mix(subject->type));
    if (!paje_links_pair(&paje->links, digest->value ^ owner, &end, &other, error))
        return false;
    Rank peer = other.rank;
    const LinkEnd *start = peer != RANK_NONE && !end.is_start ? &other : &end;
    if (peer == RANK_NONE && by_simgrid && end.is_start) {
        peer = peer_in_key(paje, digest, &end);
    } else if (peer == RANK_NONE && by_simgrid) {
        PajeDigest whole = *digest;
        paje_digest_key(text_of(paje, PAJE_KEY), &whole);
        peer = peer_in_key(paje, &whole, &end);
        end.tag = whole.tag;
    }
    paje->has_sizes |= end.is_start && digest->size >= 0;
    paje->message_count += end.is_start;
    Event event = {.time = paje->time,
                   .bytes = start->bytes,
                   .id = end.id,
                   .peer = peer,
                   .tag = start->tag,
                   .file = call && end.is_start ? call->file : NAME_NONE,
                   .line = call && end.is_start ? call->line : 0,
                   .kind = end.is_start ? EVENT_SEND : EVENT_RECV,
                   .flags = EVENT_HAS_ID};
    return thread_deliver(subject->thread, &event, error);
}

static LineVerdict read_link(Paje *paje, Subject *subject, Error *error) {
    bool is_start = paje->digest->event == PAJE_START_LINK;
    if (!paje->model.types[subject->type].is_message)
        return line_fatal_unless(
            !is_start || tally(paje, FINDING_NOTE, "Links that are not messages skipped",
                               "They are edges of the platform, migrations or forks.", error));
    LineVerdict verdict = find_thread(paje, is_start ? PAJE_START : PAJE_END, 0, subject, error);
    if (verdict != LINE_GOOD)
        return verdict;
    return line_fatal_unless(
        subject->thread ? add_link_end(paje, subject, error)
                        : foreign_tally_bad_peer(paje->intake, paje->model.threads.line, error));
}

/* Its states end with it, unless it is blocked: a deadlock should show. */
static LineVerdict destroy_container(Paje *paje, Error *error) {
    uint32_t position;
    if (!paje_find_container(&paje->model, text_of(paje, PAJE_NAME), &position, error))
        return LINE_BAD;
    PajeContainer *container = &paje->model.containers[position];
    container->destroyed = paje->time;
    Subject subject = {.thread = container->thread,
                       .rank = paje->model.containers[container->process].rank};
    if (subject.thread && !activity_communicates(thread_activity(subject.thread)) &&
        !pop_all_states(paje, &subject, error))
        return LINE_FATAL;
    if (subject.rank == RANK_NONE)
        return LINE_GOOD;
    Thread *main = threads_get(&paje->model.threads, subject.rank, 0, error);
    return line_fatal_unless(main && thread_touch(main, paje->time, error));
}

static LineVerdict read_occurrence(Paje *paje, Error *error) {
    if (!read_time(paje, error))
        return LINE_BAD;
    if (paje->digest->event == PAJE_CREATE_CONTAINER)
        return paje_create_container(&paje->model, &paje->record, paje->time, error);
    if (paje->digest->event == PAJE_DESTROY_CONTAINER)
        return destroy_container(paje, error);

    Subject subject;
    if (!paje_look_up(&paje->model.type_keys, paje->digest->type, &subject.type) &&
        !paje_find_type(&paje->model, text_of(paje, PAJE_TYPE), &subject.type, error))
        return LINE_BAD;
    if (paje->digest->event == PAJE_START_LINK || paje->digest->event == PAJE_END_LINK)
        return read_link(paje, &subject, error);
    bool is_mark = paje->digest->event == PAJE_NEW_EVENT;
    LineVerdict verdict =
        find_thread(paje, PAJE_CONTAINER, is_mark ? 0 : subject.type, &subject, error);
    if (verdict != LINE_GOOD)
        return verdict;
    return line_fatal_unless(is_mark ? add_mark(paje, &subject, error)
                                     : change_state(paje, &subject, error));
}

static LineVerdict read_line(void *context, const Line *line, Error *error) {
    Paje *paje = context;
    paje->model.threads.line = line->number;
    paje->line = line;
    paje->digest = line->digest;
    paje->is_split = !paje->digest || !paje->digest->is_whole;
    if (paje->is_split) {
        LineVerdict verdict = paje_parse(&paje->syntax, line, &paje->record, error);
        if (verdict != LINE_GOOD)
            return verdict;
        paje_digest(&paje->record, &paje->own_digest);
        paje->digest = &paje->own_digest;
    }
    switch (paje->digest->event) {
    case PAJE_DEFINE_CONTAINER_TYPE:
    case PAJE_DEFINE_STATE_TYPE:
    case PAJE_DEFINE_EVENT_TYPE:
    case PAJE_DEFINE_VARIABLE_TYPE:
    case PAJE_DEFINE_LINK_TYPE:
        return paje_define_type(&paje->model, &paje->record, error);
    case PAJE_DEFINE_VALUE:
        return paje_define_value(&paje->model, &paje->record, error);
    case PAJE_SET_VARIABLE:
    case PAJE_ADD_VARIABLE:
    case PAJE_SUB_VARIABLE:
    case PAJE_NO_EVENT:
        return LINE_GOOD;
    case PAJE_TRACE_FILE:
        return line_fatal_unless(tally(paje, FINDING_WARNING, "Included Paje files not read",
                                       "Their events are missing; join them into one file.",
                                       error));
    case PAJE_UNKNOWN_EVENT:
        return line_fatal_unless(tally(paje, FINDING_WARNING, "Records of an unknown kind skipped",
                                       "Whatever they say is missing.", error));
    default:
        return read_occurrence(paje, error);
    }
}

static bool settle_collectives(Paje *paje, Error *error) {
    uint32_t size = (uint32_t)paje->model.rank_count;
    if (paje->collectives.count == 0)
        return true;
    if (!lockstep_agrees(&paje->collectives, size) || !lockstep_overlaps(&paje->collectives))
        return intake_finding(paje->intake, FINDING_NOTE, error,
                              "Paje names no communicators, and the ranks' collectives do not line "
                              "up. They are shown, but bind no clocks and cannot be modelled.");
    return foreign_list_world(paje->intake, COMM_PRESUMED, size, error) &&
           intake_finding(paje->intake, FINDING_NOTE, error,
                          "Paje names no communicators. All ranks call the same collectives "
                          "together, so these are taken to span all ranks.");
}

/* A state that was set lasts to the end of the trace. One that was pushed has lost its end. */
static bool end_set_states(Paje *paje, Error *error) {
    for (size_t i = 0; i < paje->model.container_count; i++) {
        Thread *thread = paje->model.containers[i].thread;
        if (paje->model.containers[i].was_set && thread_depth(thread) == 1 &&
            !activity_communicates(thread_activity(thread)) &&
            !thread_leave(thread, paje->latest, NAME_NONE, error))
            return false;
    }
    return true;
}

static bool finish(Paje *paje, Error *error) {
    Intake *intake = paje->intake;
    if (paje->message_count > 0 && !paje->has_sizes)
        intake_flags(intake, TRACE_NO_SIZES);
    if (paje->model.by_eztrace &&
        !intake_finding(intake, FINDING_NOTE, error,
                        "EZTrace 1 wrote this trace, so its times are read as milliseconds."))
        return false;
    if (paje->links.open_exchanges > 0 &&
        !intake_finding(intake, FINDING_WARNING, error,
                        "Ends of links in MPI_Sendrecv that have no other end: %s. SimGrid writes "
                        "wrong keys for that call, so its messages stay unmatched.",
                        number_grouped(paje->links.open_exchanges).text))
        return false;
    return (paje->model.rank_count > 0 || paje_adopt_computers(&paje->model, error)) &&
           end_set_states(paje, error) && threads_finish(&paje->model.threads, error) &&
           settle_collectives(paje, error);
}

static bool read_paje(Intake *intake, const char *path, Error *error) {
    Paje paje = {.intake = intake, .latest = -NANOS_LIMIT};
    bool ok = paje_model_init(&paje.model, intake, error);
    paje.model.threads.comm = COMM_PRESUMED;
    PajeDigester ahead = {0};
    Digester digester = {paje_digest_line, &ahead, sizeof(PajeDigest)};
    ok = ok && intake_read_digested(intake, path, &digester, read_line, &paje, error) &&
         finish(&paje, error);
    paje_syntax_free(&ahead.syntax);
    paje_syntax_free(&paje.syntax);
    paje_model_free(&paje.model);
    paje_links_free(&paje.links);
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

const Reader paje_reader = {.name = "Paje", .probe = probe_paje, .read = read_paje};
