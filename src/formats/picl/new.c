/* The records of PICL 2 and MPICL: the entry to each call, and the exit from it. */
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/picl/node.h"

typedef enum {
    DOES_NOTHING, /* it only sets the activity */
    DOES_SEND,
    DOES_START_SEND,
    DOES_FINISH_SEND,
    DOES_RECEIVE,
    DOES_POST,
    DOES_FINISH_RECEIVE,
    DOES_CANCEL,
    DOES_BARRIER,
    DOES_ROOTED, /* a collective whose entry has bytes, root and group */
    DOES_COLLECTIVE,
} Effect;

typedef struct {
    int16_t event;
    Effect kind;
    Activity activity;
    const char *operation;
} Routine;

enum {
    FIRST_SEND_RUN = -27, /* four runs of six events, one for each mode of non-blocking send */
    LAST_SEND_RUN = -50,
    SEND_RUN_LENGTH = 6,
    TEXT_MESSAGE = -911,
    BUFFER_FULL = -913,
    BUFFER_WRAPPED = -914,
};

static const Routine calls[] = {
    {-21, DOES_SEND, ACTIVITY_SEND},
    {-22, DOES_SEND, ACTIVITY_SEND},
    {-23, DOES_SEND, ACTIVITY_SEND},
    {-24, DOES_SEND, ACTIVITY_SEND},
    {-27, DOES_START_SEND, ACTIVITY_SEND},
    {-28, DOES_FINISH_SEND, ACTIVITY_COMPUTE},
    {-30, DOES_FINISH_SEND, ACTIVITY_SEND},
    {-31, DOES_FINISH_SEND, ACTIVITY_SEND},
    {-32, DOES_CANCEL, ACTIVITY_COMPUTE},
    {-51, DOES_RECEIVE, ACTIVITY_WAIT},
    {-52, DOES_RECEIVE, ACTIVITY_WAIT},
    {-55, DOES_NOTHING, ACTIVITY_WAIT},
    {-56, DOES_NOTHING, ACTIVITY_WAIT},
    {-57, DOES_POST, ACTIVITY_COMPUTE},
    {-58, DOES_FINISH_RECEIVE, ACTIVITY_COMPUTE},
    {-60, DOES_FINISH_RECEIVE, ACTIVITY_WAIT},
    {-61, DOES_FINISH_RECEIVE, ACTIVITY_WAIT},
    {-62, DOES_CANCEL, ACTIVITY_COMPUTE},
    {-201, DOES_NOTHING, ACTIVITY_IO},
    {-202, DOES_NOTHING, ACTIVITY_IO},
    {-221, DOES_NOTHING, ACTIVITY_IO},
    {-251, DOES_NOTHING, ACTIVITY_IO},
    {-402, DOES_BARRIER, ACTIVITY_COLLECTIVE, "barrier"},
    {-601, DOES_NOTHING, ACTIVITY_IDLE},
    {-780, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "allgather"},
    {-782, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "allreduce"},
    {-783, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "alltoall"},
    {-785, DOES_ROOTED, ACTIVITY_COLLECTIVE, "bcast"},
    {-786, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "gather"},
    {-790, DOES_ROOTED, ACTIVITY_COLLECTIVE, "reduce"},
    {-791, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "reduce_scatter"},
    {-792, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "scan"},
    {-793, DOES_COLLECTIVE, ACTIVITY_COLLECTIVE, "scatter"},
    {-912, DOES_NOTHING, ACTIVITY_IO},
};

static const Routine *find_call(int64_t event) {
    if (event <= FIRST_SEND_RUN && event >= LAST_SEND_RUN)
        event = FIRST_SEND_RUN - (FIRST_SEND_RUN - event) % SEND_RUN_LENGTH;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].event == event)
            return &calls[i];
    return NULL;
}

static LineVerdict read_envelope(PiclNode *node, const PiclRecord *record, Event *event,
                                 Error *error) {
    if (!picl_has_values(record, 3, "a length, a type and a node", error))
        return LINE_BAD;
    PiclEnvelope envelope = {record->values[2], record->values[1], record->values[0]};
    return picl_set_envelope(node, envelope, event, error);
}

static Event with_request(const PiclNode *node, Event event) {
    if (node->has_request) {
        event.request = node->request;
        event.flags = EVENT_HAS_REQUEST;
    }
    return event;
}

static void note_request(PiclNode *node, const PiclRecord *record) {
    node->has_request = record->value_count > 0;
    node->request = (uint64_t)record->values[0];
}

static bool enter_collective(PiclNode *node, const PiclRecord *record, const Routine *call,
                             Error *error) {
    Event state = picl_event(node, EVENT_STATE);
    size_t group = call->kind == DOES_BARRIER ? 0 : 2;
    if (call->kind != DOES_COLLECTIVE && record->value_count > group)
        state.comm = (uint32_t)CLAMPED(record->values[group], 0, UINT32_MAX);
    if (call->kind == DOES_ROOTED && record->value_count >= 2) {
        state.bytes = (uint64_t)GREATER(record->values[0], 0);
        state.peer = picl_rank(record->values[1]);
    }
    return picl_begin_collective(node, state, call->operation, error);
}

static LineVerdict enter_call(PiclNode *node, const PiclRecord *record, const Routine *call,
                              Error *error) {
    if (call->activity == ACTIVITY_COLLECTIVE)
        return line_fatal_unless(picl_emit_held(node, error) &&
                                 enter_collective(node, record, call, error));
    bool sends = call->kind == DOES_SEND || call->kind == DOES_START_SEND;
    Event send = picl_event(node, EVENT_SEND);
    LineVerdict verdict = sends ? read_envelope(node, record, &send, error) : LINE_GOOD;
    if (verdict != LINE_GOOD)
        return verdict;
    if (!picl_emit_held(node, error) || !picl_set_activity(node, call->activity, node->now, error))
        return LINE_FATAL;
    note_request(node, record);
    node->has_request &= call->kind != DOES_RECEIVE;
    /* A non-blocking send learns its request only as it returns. */
    node->held = send;
    node->is_holding = call->kind == DOES_START_SEND;
    return line_fatal_unless(call->kind != DOES_SEND || picl_emit(node, &send, error));
}

static LineVerdict complete_call(PiclNode *node, const PiclRecord *record, Effect kind,
                                 Error *error) {
    if (kind == DOES_START_SEND || kind == DOES_POST)
        note_request(node, record);
    if (kind == DOES_START_SEND)
        node->held = with_request(node, node->held);
    if (!picl_emit_held(node, error))
        return LINE_FATAL;
    if (kind == DOES_RECEIVE || kind == DOES_FINISH_RECEIVE) {
        Event receive = with_request(node, picl_event(node, EVENT_RECV));
        LineVerdict verdict = read_envelope(node, record, &receive, error);
        return verdict == LINE_GOOD ? line_fatal_unless(picl_emit(node, &receive, error)) : verdict;
    }
    if (!node->has_request ||
        (kind != DOES_POST && kind != DOES_FINISH_SEND && kind != DOES_CANCEL))
        return LINE_GOOD;
    EventKind event_kind = kind == DOES_POST     ? EVENT_POST
                           : kind == DOES_CANCEL ? EVENT_CANCEL
                                                 : EVENT_SENT;
    Event event = with_request(node, picl_event(node, event_kind));
    return line_fatal_unless(picl_emit(node, &event, error));
}

static LineVerdict leave_call(PiclNode *node, const PiclRecord *record, const Routine *call,
                              Error *error) {
    if (call->activity == ACTIVITY_COLLECTIVE)
        return line_fatal_unless(picl_end_collective(node, error));
    LineVerdict verdict = complete_call(node, record, call->kind, error);
    node->has_request = false;
    if (verdict != LINE_GOOD)
        return verdict;
    return line_fatal_unless(picl_set_activity(node, ACTIVITY_COMPUTE, node->now, error));
}

static bool apply_user_event(PiclNode *node, const PiclRecord *record, const Map *labels,
                             Error *error) {
    Event event = picl_event(node, record->type == PICL_ENTRY  ? EVENT_ENTER
                                   : record->type == PICL_EXIT ? EVENT_LEAVE
                                                               : EVENT_MARK);
    const uint64_t *label = map_find(labels, (uint64_t)record->event);
    if (label)
        event.name = (NameId)*label;
    else if (!picl_number_name(node, event.kind == EVENT_MARK ? "mark" : "task", record->event,
                               &event.name, error))
        return false;
    return picl_emit(node, &event, error);
}

LineVerdict picl_new_apply(PiclNode *node, const PiclRecord *record, const Map *labels,
                           Error *error) {
    if (record->type == PICL_REMARK || (record->event == TEXT_MESSAGE && record->data.length))
        return line_fatal_unless(picl_mark(node, record->data, error));
    if (record->event >= 0)
        return line_fatal_unless(apply_user_event(node, record, labels, error));
    if (record->event == BUFFER_FULL || record->event == BUFFER_WRAPPED)
        return line_fatal_unless(record->type == PICL_EXIT || picl_report_full_buffer(node, error));
    const Routine *call = find_call(record->event);
    if (!call || record->type == PICL_INSTANT)
        return LINE_GOOD;
    return record->type == PICL_ENTRY ? enter_call(node, record, call, error)
                                      : leave_call(node, record, call, error);
}
