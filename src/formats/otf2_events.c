#include "base/memory.h"

#ifdef SEECUBE_WITH_OTF2
#include "formats/foreign.h"
#include "formats/otf2_events.h"

/* What the library passes to every callback before the record's own fields. */
#define RECORD                                                                                     \
    OTF2_LocationRef location __attribute__((unused)),                                             \
        OTF2_TimeStamp ticks __attribute__((unused)), uint64_t position __attribute__((unused)),   \
        void *context, OTF2_AttributeList *attributes __attribute__((unused))

/* By OTF2_CollectiveOp. Later operations make and free handles. */
static const char *const operation_names[] = {"barrier",
                                              "bcast",
                                              "gather",
                                              "gatherv",
                                              "scatter",
                                              "scatterv",
                                              "allgather",
                                              "allgatherv",
                                              "alltoall",
                                              "alltoallv",
                                              "alltoallw",
                                              "allreduce",
                                              "reduce",
                                              "reduce_scatter",
                                              "scan",
                                              "exscan",
                                              "reduce_scatter_block"};

static OTF2_CallbackCode tally(const Otf2Events *events, Severity severity, const char *what,
                               const char *meaning) {
    return otf2_go_on_if(
        intake_tally(events->definitions->intake, severity, what, meaning, 0, events->error));
}

__extension__ typedef unsigned __int128 Wide;

void otf2_events_begin(Otf2Events *events) {
    uint64_t rate = events->definitions->ticks_per_second, second = NANOS_PER_SECOND;
    events->tick_nanos = second / rate;
    events->tick_fraction = (uint64_t)((((Wide)(second % rate) << 64) + rate - 1) / rate);
}

/* Clock corrections can put a record a little before the first tick. */
static inline bool time_of(const Otf2Events *events, OTF2_TimeStamp ticks, Nanos *time) {
    uint64_t first = events->definitions->first_tick;
    Wide distance = ticks >= first ? ticks - first : first - ticks;
    Wide nanos = distance * events->tick_nanos + (distance * events->tick_fraction >> 64);
    if (nanos > NANOS_LIMIT)
        return FAIL(events->error, "a time is past the limit of 146 years");
    *time = ticks >= first ? (Nanos)nanos : -(Nanos)nanos;
    return true;
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region) {
    Otf2Events *events = context;
    const Call *call = otf2_region(events->definitions, region, events->error);
    Nanos time;
    return otf2_go_on_if(call && time_of(events, ticks, &time) &&
                         thread_enter(events->thread, time, call, events->error));
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region) {
    Otf2Events *events = context;
    const Call *call = otf2_region(events->definitions, region, events->error);
    Nanos time;
    if (!call || !time_of(events, ticks, &time))
        return OTF2_CALLBACK_INTERRUPT;
    events->waits += call->activity == ACTIVITY_WAIT;
    events->exchanges += (call->traits & CALL_EXCHANGE) != 0;
    return otf2_go_on_if(thread_leave(events->thread, time, call->name, events->error));
}

static OTF2_CallbackCode touch(Otf2Events *events, OTF2_TimeStamp ticks) {
    Nanos time;
    return otf2_go_on_if(time_of(events, ticks, &time) &&
                         thread_touch(events->thread, time, events->error));
}

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef name, uint32_t argument_count,
                                          const OTF2_StringRef *arguments) {
    (void)name, (void)argument_count, (void)arguments;
    return touch(context, ticks);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status) {
    (void)status;
    return touch(context, ticks);
}

static OTF2_CallbackCode record(Otf2Events *events, OTF2_TimeStamp ticks, Event *event) {
    return otf2_go_on_if(time_of(events, ticks, &event->time) &&
                         thread_record(events->thread, event, events->error));
}

static OTF2_CallbackCode record_request(Otf2Events *events, OTF2_TimeStamp ticks, EventKind kind,
                                        uint64_t request) {
    Event event = {
        .request = request, .peer = RANK_NONE, .kind = kind & 15, .flags = EVENT_HAS_REQUEST};
    return record(events, ticks, &event);
}

/* MPI_PROC_NULL is -1 in MPICH and -2 in Open MPI. */
static OTF2_CallbackCode skip_message(Otf2Events *events, OTF2_TimeStamp ticks, const Event *event,
                                      uint32_t peer) {
    if (event->kind == EVENT_RECV && (event->flags & EVENT_HAS_REQUEST) &&
        record_request(events, ticks, EVENT_CANCEL, event->request) != OTF2_CALLBACK_SUCCESS)
        return OTF2_CALLBACK_INTERRUPT;
    Intake *intake = events->definitions->intake;
    return otf2_go_on_if(peer >= UINT32_MAX - 1
                             ? intake_null_peer(intake, events->rank, 0, events->error)
                             : foreign_tally_bad_peer(intake, 0, events->error));
}

/* `request` is NULL for a blocking call. */
static OTF2_CallbackCode record_message(Otf2Events *events, OTF2_TimeStamp ticks, EventKind kind,
                                        uint32_t peer, OTF2_CommRef comm_id, uint32_t tag,
                                        uint64_t bytes, const uint64_t *request) {
    Otf2Comm *comm = otf2_comm(events->definitions, comm_id, events->rank);
    Event event = {.bytes = bytes,
                   .request = request ? *request : 0,
                   .peer = comm ? otf2_world_rank(events->definitions, comm, peer) : RANK_NONE,
                   .tag = (int32_t)tag,
                   .comm = comm_id,
                   .kind = kind & 15,
                   .flags = request ? EVENT_HAS_REQUEST : 0};
    if (!comm || event.peer == RANK_NONE)
        return skip_message(events, ticks, &event, peer);
    if (!otf2_list_comm(events->definitions, comm_id, comm, events->error))
        return OTF2_CALLBACK_INTERRUPT;
    const Call *call = thread_call(events->thread, 0);
    events->exchanged_messages += call && (call->traits & CALL_EXCHANGE);
    events->sends += kind == EVENT_SEND;
    events->receives += kind == EVENT_RECV;
    return record(events, ticks, &event);
}

#define ENVELOPE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode on_send(RECORD, ENVELOPE) {
    return record_message(context, ticks, EVENT_SEND, peer, comm, tag, bytes, NULL);
}

static OTF2_CallbackCode on_isend(RECORD, ENVELOPE, uint64_t request) {
    return record_message(context, ticks, EVENT_SEND, peer, comm, tag, bytes, &request);
}

static OTF2_CallbackCode on_recv(RECORD, ENVELOPE) {
    return record_message(context, ticks, EVENT_RECV, peer, comm, tag, bytes, NULL);
}

static OTF2_CallbackCode on_irecv(RECORD, ENVELOPE, uint64_t request) {
    ((Otf2Events *)context)->completions++;
    return record_message(context, ticks, EVENT_RECV, peer, comm, tag, bytes, &request);
}

static OTF2_CallbackCode on_irecv_request(RECORD, uint64_t request) {
    ((Otf2Events *)context)->posts++;
    return record_request(context, ticks, EVENT_POST, request);
}

static OTF2_CallbackCode on_isend_complete(RECORD, uint64_t request) {
    return record_request(context, ticks, EVENT_SENT, request);
}

static OTF2_CallbackCode on_cancelled(RECORD, uint64_t request) {
    ((Otf2Events *)context)->completions++;
    return record_request(context, ticks, EVENT_CANCEL, request);
}

/* Inside an MPI call, that call has set the activity. */
static OTF2_CallbackCode on_collective_begin(RECORD) {
    Otf2Events *events = context;
    const Call *call = thread_call(events->thread, 0);
    if (call && (call->traits & CALL_MPI))
        return OTF2_CALLBACK_SUCCESS;
    events->bare_collective = true;
    Nanos time;
    return otf2_go_on_if(
        time_of(events, ticks, &time) &&
        thread_set_activity(events->thread, time, ACTIVITY_COLLECTIVE, events->error));
}

/* Score-P counts a buffer once for each rank that gets it, its own unless the call is in place. */
static uint64_t score_p_bytes(OTF2_CollectiveOp operation, uint64_t size, uint64_t sent,
                              uint64_t received) {
    uint64_t others = size > 1 ? size - 1 : 1;
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
        return received > 0 ? received : sent / others;
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
        return sent / (sent % size == 0 ? size : others);
    case OTF2_COLLECTIVE_OP_SCAN:
        return (sent + received) / (size + 1);
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return (sent + received) / others;
    default:
        return sent > 0 ? sent : received;
    }
}

static bool describe_collective(Otf2Events *events, Event *state, OTF2_CollectiveOp operation,
                                OTF2_CommRef comm_id, uint32_t root, uint64_t sent,
                                uint64_t received) {
    Otf2Definitions *definitions = events->definitions;
    if (state->name == NAME_NONE &&
        !intake_name(definitions->intake, span_of(operation_names[operation]), &state->name,
                     events->error))
        return false;
    state->bytes = sent > 0 ? sent : received;
    Otf2Comm *comm = otf2_comm(definitions, comm_id, events->rank);
    if (comm && !otf2_list_comm(definitions, comm_id, comm, events->error))
        return false;
    if (!comm || !comm->is_listed)
        return true;
    state->comm = comm_id;
    bool has_root =
        operation == OTF2_COLLECTIVE_OP_REDUCE ||
        (operation >= OTF2_COLLECTIVE_OP_BCAST && operation <= OTF2_COLLECTIVE_OP_SCATTERV);
    state->peer = has_root ? otf2_world_rank(definitions, comm, root) : RANK_NONE;
    if (events->by_score_p && comm->peers->size > 0)
        state->bytes = score_p_bytes(operation, comm->peers->size, sent, received);
    return true;
}

static OTF2_CallbackCode on_collective_end(RECORD, OTF2_CollectiveOp operation, OTF2_CommRef comm,
                                           uint32_t root, uint64_t sent, uint64_t received) {
    Otf2Events *events = context;
    Event *state = thread_collective(events->thread);
    if (state && operation < COUNT_OF(operation_names) &&
        !describe_collective(events, state, operation, comm, root, sent, received))
        return OTF2_CALLBACK_INTERRUPT;
    if (!events->bare_collective)
        return OTF2_CALLBACK_SUCCESS;
    events->bare_collective = false;
    Nanos time;
    return otf2_go_on_if(
        time_of(events, ticks, &time) &&
        thread_set_activity(events->thread, time, ACTIVITY_COMPUTE, events->error));
}

static OTF2_CallbackCode on_measurement(RECORD, OTF2_MeasurementMode mode) {
    if (mode != OTF2_MEASUREMENT_OFF)
        return OTF2_CALLBACK_SUCCESS;
    return tally(context, FINDING_NOTE, "Times that the program switched recording off",
                 "What it did meanwhile is missing, and shows as computing.");
}

static OTF2_CallbackCode on_flush(RECORD, OTF2_TimeStamp stop) {
    (void)stop;
    return tally(context, FINDING_NOTE, "Pauses in which the tracer wrote out its buffer",
                 "They hold up one rank, so others wait for it.");
}

static OTF2_CallbackCode on_one_sided(RECORD, OTF2_RmaWinRef window, uint32_t remote,
                                      uint64_t bytes, uint64_t match) {
    (void)window, (void)remote, (void)bytes, (void)match;
    return tally(context, FINDING_WARNING, "One-sided transfers skipped",
                 "Their traffic is missing from the channels.");
}

OTF2_EvtReaderCallbacks *otf2_event_callbacks(void) {
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return NULL;
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_recv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_isend_complete);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_measurement);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_one_sided);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_one_sided);
    return callbacks;
}

void otf2_events_add(Otf2Events *events, const Otf2Events *share) {
    events->sends += share->sends;
    events->receives += share->receives;
    events->waits += share->waits;
    events->posts += share->posts;
    events->completions += share->completions;
    events->exchanges += share->exchanges;
    events->exchanged_messages += share->exchanged_messages;
}

bool otf2_events_finish(const Otf2Events *events, Error *error) {
    Intake *intake = events->definitions->intake;
    /* Waits that ended show that the run did receive, and was not merely stuck. */
    if (events->sends > 0 && events->receives == 0 && events->waits > 0 && events->completions == 0)
        intake_flags(intake, TRACE_NO_RECEIVES);
    else if (events->posts > 0 && events->completions == 0 && events->waits > 0 &&
             !intake_finding(intake, FINDING_WARNING, error,
                             "Receives that were posted: %s, and the tracer recorded the end of "
                             "none. Their messages look as if they were never received.",
                             number_grouped(events->posts).text))
        return false;
    return events->exchanges == 0 || events->exchanged_messages > 0 ||
           intake_finding(intake, FINDING_WARNING, error,
                          "Calls of MPI_Sendrecv for which the tracer recorded no message: %s. "
                          "Their traffic is missing from the channels.",
                          number_grouped(events->exchanges).text);
}

#endif
