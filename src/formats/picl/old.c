/* The records of PICL 1.x. A trace was sorted after the run, so a node's records with one time
 * stamp come in any order. */
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/picl/node.h"

/* Idle time is all the time spent in PICL's calls so far. It is the last two values. */
static Nanos idle_time_of(const PiclRecord *record) {
    const int64_t *pair = &record->values[record->value_count >= 4 ? 2 : 0];
    return CLAMPED(pair[0], 0, INT32_MAX) * NANOS_PER_SECOND +
           CLAMPED(pair[1], 0, INT32_MAX) * 1000;
}

static Activity activity_between_calls(const PiclNode *node) {
    return node->blocked_count > 0 ? ACTIVITY_WAIT : ACTIVITY_COMPUTE;
}

/* Only the statistics written as a call returns tell when that was. If the next later record is
 * anything else, or shows no more idle time, the call took less than a tick. */
static bool end_call(PiclNode *node, const PiclRecord *next, Error *error) {
    Nanos end = node->call_start;
    if (next && next->type == PICL_COMPSTATS && idle_time_of(next) > node->idle_time)
        end = next->time;
    node->call_start = NANOS_NEVER;
    return picl_set_activity(node, activity_between_calls(node), end, error);
}

bool picl_old_advance(PiclNode *node, const PiclRecord *record, Error *error) {
    bool later = !record || record->time != node->now;
    if (later) {
        node->has_tied_call = false;
        node->blocked_count = CLAMPED(node->blocked_count, 0, 1);
        if (!picl_emit_held(node, error))
            return false;
    }
    bool ends_call =
        node->call_start != NANOS_NEVER &&
        (!record || (record->time != node->call_start && record->type != PICL_COMMSTATS));
    return !ends_call || end_call(node, record, error);
}

/* With no statistics the call's end will never be known, and the node just goes on computing. */
static bool begin_call(PiclNode *node, Activity activity, Error *error) {
    if (!node->has_idle_time)
        return true;
    node->call_start = node->now;
    return picl_set_activity(node, activity, node->now, error);
}

static bool change_blocking(PiclNode *node, int32_t change, Error *error) {
    node->blocked_count = CLAMPED(node->blocked_count + change, -INT16_MAX, INT16_MAX);
    return picl_set_activity(node, activity_between_calls(node), node->now, error);
}

static LineVerdict apply_message(PiclNode *node, const PiclRecord *record, Error *error) {
    if (!picl_has_values(record, 3, "a node, a type and a length", error))
        return LINE_BAD;
    Event event = picl_event(node, record->type == PICL_SEND ? EVENT_SEND : EVENT_RECV);
    PiclEnvelope envelope = {record->values[0], record->values[1], record->values[2]};
    LineVerdict verdict = picl_set_envelope(node, envelope, &event, error);
    if (verdict != LINE_GOOD)
        return verdict;
    if (record->type == PICL_RECV_WAKING)
        return line_fatal_unless(picl_emit(node, &event, error) &&
                                 change_blocking(node, -1, error));
    /* A receive that did not block is stamped at the start of its call. The message was there by
     * then, so that is when its flight ends, and the wait is only the copying. */
    return line_fatal_unless(
        begin_call(node, record->type == PICL_SEND ? ACTIVITY_SEND : ACTIVITY_WAIT, error) &&
        picl_emit(node, &event, error));
}

/* Sorting puts the start of a block before the end of the previous one, so a start is held until
 * time advances or the block itself ends. */
static bool apply_task(PiclNode *node, const PiclRecord *record, Error *error) {
    bool begins = record->type == PICL_BLOCK_BEGIN;
    Event event = picl_event(node, begins ? EVENT_ENTER : EVENT_LEAVE);
    if (!picl_number_name(node, "task", record->values[0], &event.name, error))
        return false;
    if ((begins || event.name == node->held.name) && !picl_emit_held(node, error))
        return false;
    if (!begins)
        return picl_emit(node, &event, error);
    node->held = event;
    node->is_holding = true;
    return true;
}

static const char *operation_of(int64_t block) {
    static const char *const operations[] = {"barrier", "bcast", "bcast", "reduce", "gather"};
    return block >= -(int64_t)COUNT_OF(operations) ? operations[-1 - block] : "";
}

/* If the outer block ends at the instant another began, that one follows it and is no part of it.
 */
static bool end_collective(PiclNode *node, int64_t block, Error *error) {
    if (!node->has_tied_call || node->collective_depth < 2 || block != node->outer_block)
        return picl_end_collective(node, error);
    node->has_tied_call = false;
    node->collective_depth = 0;
    node->outer_block = node->tied_block;
    return picl_begin_collective(node, node->tied_call, operation_of(node->tied_block), error);
}

static bool apply_collective(PiclNode *node, const PiclRecord *record, Error *error) {
    enum { FIRST_ROOTED = -2, LAST_ROOTED = -5 };
    int64_t block = record->values[0];
    if (record->type == PICL_BLOCK_END)
        return end_collective(node, block, error);
    Event state = picl_event(node, EVENT_STATE);
    if (block <= FIRST_ROOTED && block >= LAST_ROOTED && record->value_count >= 3)
        state.peer = picl_rank(record->values[2]);
    if (node->collective_depth == 0) {
        node->outer_block = block;
    } else if (node->collective_depth == 1) {
        node->tied_call = state;
        node->tied_block = block;
        node->has_tied_call = true;
    }
    return picl_begin_collective(node, state, operation_of(block), error);
}

static bool add_numbered_mark(PiclNode *node, int64_t number, Error *error) {
    Event mark = picl_event(node, EVENT_MARK);
    return picl_number_name(node, "mark", number, &mark.name, error) &&
           picl_emit(node, &mark, error);
}

LineVerdict picl_old_apply(PiclNode *node, const PiclRecord *record, Error *error) {
    switch (record->type) {
    case PICL_SEND:
    case PICL_RECV:
    case PICL_RECV_WAKING:
        return apply_message(node, record, error);
    case PICL_RECV_BLOCKING:
        return line_fatal_unless(change_blocking(node, 1, error));
    case PICL_SYNC:
        return line_fatal_unless(picl_mark(node, span_of("sync"), error) &&
                                 begin_call(node, ACTIVITY_WAIT, error));
    case PICL_COMPSTATS:
        if (!picl_has_values(record, 2, "seconds and microseconds of idle time", error))
            return LINE_BAD;
        node->has_idle_time = true;
        node->idle_time = GREATER(node->idle_time, idle_time_of(record));
        return LINE_GOOD;
    case PICL_MARK:
        if (!picl_has_values(record, 1, "a mark's type", error))
            return LINE_BAD;
        return line_fatal_unless(add_numbered_mark(node, record->values[0], error));
    case PICL_MESSAGE:
        return line_fatal_unless(picl_mark(node, record->data, error));
    case PICL_STOP:
        return line_fatal_unless(picl_report_full_buffer(node, error));
    case PICL_BLOCK_BEGIN:
    case PICL_BLOCK_END:
        if (!picl_has_values(record, 1, "a block's type", error))
            return LINE_BAD;
        return line_fatal_unless(record->values[0] >= 0 ? apply_task(node, record, error)
                                                        : apply_collective(node, record, error));
    default:
        return line_fatal_unless((record->type >= 1 && record->type <= PICL_LAST_OLD_TYPE) ||
                                 reader_tally(node->reader, FINDING_NOTE,
                                              "PICL records of unknown types",
                                              "Only their times are used.", node->line, error));
    }
}
