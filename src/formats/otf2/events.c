#include "base/memory.h"

#ifdef SEECUBE_WITH_OTF2
#include "formats/otf2/events.h"

/* What the library passes to every callback before the record's own fields. */
#define RECORD                                                                                     \
    OTF2_LocationRef location __attribute__((unused)),                                             \
        OTF2_TimeStamp ticks __attribute__((unused)), uint64_t position __attribute__((unused)),   \
        void *context, OTF2_AttributeList *attributes __attribute__((unused))

static OTF2_CallbackCode tally(const Otf2Events *events, Severity severity, const char *what,
                               const char *meaning) {
    return otf2_continue_if(
        reader_tally(events->definitions->reader, severity, what, meaning, 0, events->error));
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
    const CallInfo *call = otf2_region(events->definitions, region, events->error);
    Nanos time;
    return otf2_continue_if(call && time_of(events, ticks, &time) &&
                            thread_enter(events->thread, time, call, events->error) &&
                            (!(call->traits & CALL_ONE_SIDED) ||
                             reader_skip_one_sided(events->definitions->reader, 0, events->error)));
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region) {
    Otf2Events *events = context;
    const CallInfo *call = otf2_region(events->definitions, region, events->error);
    Nanos time;
    if (!call || !time_of(events, ticks, &time))
        return OTF2_CALLBACK_INTERRUPT;
    events->waits += call->activity == ACTIVITY_WAIT;
    events->exchanges += (call->traits & CALL_EXCHANGE) != 0;
    return otf2_continue_if(thread_leave(events->thread, time, call->name, events->error));
}

static OTF2_CallbackCode touch(Otf2Events *events, OTF2_TimeStamp ticks) {
    Nanos time;
    return otf2_continue_if(time_of(events, ticks, &time) &&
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
    return otf2_continue_if(time_of(events, ticks, &event->time) &&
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
    ReaderContext *reader = events->definitions->reader;
    return otf2_continue_if(peer >= UINT32_MAX - 1
                                ? reader_skip_null_peer(reader, events->rank, 0, events->error)
                                : reader_skip_bad_peer(reader, 0, events->error));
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
    const CallInfo *call = thread_call(events->thread, 0);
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
    const CallInfo *call = thread_call(events->thread, 0);
    if (call && (call->traits & CALL_MPI))
        return OTF2_CALLBACK_SUCCESS;
    events->bare_collective = true;
    Nanos time;
    return otf2_continue_if(
        time_of(events, ticks, &time) &&
        thread_set_activity(events->thread, time, ACTIVITY_COLLECTIVE, events->error));
}

#define COLLECTIVE                                                                                 \
    OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received

static OTF2_CallbackCode on_collective_end(RECORD, COLLECTIVE) {
    Otf2Events *events = context;
    Otf2Collective collective = {operation, comm, root, sent, received};
    if (!otf2_collectives_end(&events->collectives, events->thread, events->rank, &collective,
                              events->error))
        return OTF2_CALLBACK_INTERRUPT;
    if (!events->bare_collective)
        return OTF2_CALLBACK_SUCCESS;
    events->bare_collective = false;
    Nanos time;
    return otf2_continue_if(
        time_of(events, ticks, &time) &&
        thread_set_activity(events->thread, time, ACTIVITY_COMPUTE, events->error));
}

static OTF2_CallbackCode on_collective_request(RECORD, uint64_t request) {
    Otf2Events *events = context;
    Event post = {
        .request = request, .peer = RANK_NONE, .kind = EVENT_POST, .flags = EVENT_HAS_REQUEST};
    return otf2_continue_if(time_of(events, ticks, &post.time) &&
                            otf2_collectives_start(&events->collectives, events->thread,
                                                   events->rank, ticks, &post, events->error));
}

static OTF2_CallbackCode on_collective_complete(RECORD, COLLECTIVE, uint64_t request) {
    (void)comm, (void)root, (void)sent, (void)received;
    return otf2_is_collective(operation) ? record_request(context, ticks, EVENT_SENT, request)
                                         : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_completion_ahead(RECORD, COLLECTIVE, uint64_t request) {
    Otf2Events *events = context;
    Otf2Completion completion = {request, ticks, {operation, comm, root, sent, received}};
    return otf2_continue_if(scratch_append(&events->collectives.completions, &completion,
                                           sizeof completion, events->error));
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

/* MPI's calls were counted as they were entered, since EZTrace writes no such records. */
static OTF2_CallbackCode record_transfer(Otf2Events *events, uint64_t bytes) {
    const CallInfo *call = thread_call(events->thread, 0);
    return otf2_continue_if(
        call && (call->traits & CALL_ONE_SIDED)
            ? thread_note_transfer(events->thread, bytes, events->error)
            : reader_skip_one_sided(events->definitions->reader, 0, events->error));
}

static OTF2_CallbackCode on_put_or_get(RECORD, OTF2_RmaWinRef window, uint32_t remote,
                                       uint64_t bytes, uint64_t match) {
    (void)window, (void)remote, (void)match;
    return record_transfer(context, bytes);
}

static OTF2_CallbackCode on_atomic(RECORD, OTF2_RmaWinRef window, uint32_t remote,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t match) {
    (void)window, (void)remote, (void)type, (void)match;
    return record_transfer(context, sent + received);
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
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put_or_get);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_put_or_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks, on_atomic);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks,
                                                                    on_collective_request);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks,
                                                                     on_collective_complete);
    return callbacks;
}

OTF2_EvtReaderCallbacks *otf2_completion_callbacks(void) {
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (callbacks)
        OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks,
                                                                         on_completion_ahead);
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

bool otf2_events_sum(Otf2Events *events, Group *group, Error *error) {
    uint64_t *counts[] = {&events->sends,
                          &events->receives,
                          &events->waits,
                          &events->posts,
                          &events->completions,
                          &events->exchanges,
                          &events->exchanged_messages};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (!group_sum(group, counts[i], 1, error))
            return false;
    return true;
}

bool otf2_events_finish(const Otf2Events *events, Error *error) {
    ReaderContext *reader = events->definitions->reader;
    /* Waits that ended show that the run did receive, and was not merely stuck. */
    if (events->sends > 0 && events->receives == 0 && events->waits > 0 && events->completions == 0)
        reader_add_flags(reader, TRACE_NO_RECEIVES);
    else if (events->posts > 0 && events->completions == 0 && events->waits > 0 &&
             !reader_report(reader, FINDING_WARNING, error,
                            "Receives that were posted: %s, and the tracer recorded the end of "
                            "none. Their messages look as if they were never received.",
                            number_grouped(events->posts).text))
        return false;
    return events->exchanges == 0 || events->exchanged_messages > 0 ||
           reader_report(reader, FINDING_WARNING, error,
                         "Calls of MPI_Sendrecv for which the tracer recorded no message: %s. "
                         "Their traffic is missing from the channels.",
                         number_grouped(events->exchanges).text);
}

#endif
