#include "formats/picl/node.h"

#include "base/minmax.h"

#include <inttypes.h>

Event picl_event(const PiclNode *node, EventKind kind) {
    return (Event){.time = node->now, .rank = node->rank, .peer = RANK_NONE, .kind = kind & 0xfU};
}

bool picl_emit(PiclNode *node, const Event *event, Error *error) {
    bool is_message = event->kind == EVENT_SEND || event->kind == EVENT_RECV;
    if (is_message && event->peer == RANK_NONE)
        return reader_skip_null_peer(node->reader, node->rank, node->line, error);
    node->last_event = GREATER(node->last_event, event->time);
    return reader_add_event(node->reader, event, node->line, error);
}

bool picl_emit_held(PiclNode *node, Error *error) {
    bool was_holding = node->is_holding;
    node->is_holding = false;
    return !was_holding || picl_emit(node, &node->held, error);
}

bool picl_set_activity(PiclNode *node, Activity activity, Nanos time, Error *error) {
    if (node->collective_depth || node->activity == activity)
        return true;
    Event state = picl_event(node, EVENT_STATE);
    state.time = time;
    state.activity = activity & 0xfU;
    node->activity = activity;
    return picl_emit(node, &state, error);
}

bool picl_begin_collective(PiclNode *node, Event state, const char *operation, Error *error) {
    if (node->collective_depth++)
        return true;
    state.activity = ACTIVITY_COLLECTIVE;
    node->activity = ACTIVITY_COLLECTIVE;
    return reader_intern(node->reader, span_of(operation), &state.name, error) &&
           picl_emit(node, &state, error);
}

bool picl_end_collective(PiclNode *node, Error *error) {
    if (node->collective_depth)
        node->collective_depth--;
    return picl_set_activity(node, ACTIVITY_COMPUTE, node->now, error);
}

Rank picl_rank(int64_t number) {
    if (number == PICL_FRONT_END)
        return RANK_FRONT_END;
    return number >= 0 && number < NETWORK_MOST_NODES ? (Rank)number : RANK_NONE;
}

LineVerdict picl_set_envelope(PiclNode *node, PiclEnvelope envelope, Event *event, Error *error) {
    if (envelope.bytes < 0 || envelope.tag < INT32_MIN || envelope.tag > INT32_MAX)
        return BAD_LINE(error, "a message cannot have %" PRId64 " bytes and type %" PRId64,
                        envelope.bytes, envelope.tag);
    if (envelope.peer >= 0 && !reader_check_rank(node->reader, envelope.peer, node->line, error))
        return LINE_FATAL;
    bool broadcast = event->kind == EVENT_SEND && envelope.peer == PICL_EVERY_NODE;
    event->peer = broadcast ? RANK_ALL : picl_rank(envelope.peer);
    event->tag = (int32_t)envelope.tag;
    event->bytes = (uint64_t)envelope.bytes;
    return LINE_GOOD;
}

bool picl_number_name(PiclNode *node, const char *word, int64_t number, NameId *name,
                      Error *error) {
    char text[48] = "";
    text_append(text, sizeof text, "%s %" PRId64, word, number);
    return reader_intern(node->reader, span_of(text), name, error);
}

bool picl_mark(PiclNode *node, Span text, Error *error) {
    Event mark = picl_event(node, EVENT_MARK);
    return reader_intern(node->reader, text, &mark.name, error) && picl_emit(node, &mark, error);
}

bool picl_report_full_buffer(PiclNode *node, Error *error) {
    return reader_tally(node->reader, FINDING_WARNING, "PICL trace buffers that filled up",
                        "Those nodes went on running, but some of their events are missing from "
                        "the pictures.",
                        node->line, error);
}

bool picl_has_values(const PiclRecord *record, size_t count, const char *what, Error *error) {
    return record->value_count >= count ||
           FAIL(error, "this PICL record needs %s as whole numbers, but has '%.*s'", what,
                SPAN_SHOWN(record->data));
}
