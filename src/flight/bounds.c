#include "flight/bounds.h"

enum {
    MESSAGES_PER_REPORT = 1 << 14,
    USUAL_RENDEZVOUS_BYTES = 64 << 10,
    FASTEST_BYTES_PER_NANOSECOND = 500, /* no link or memory is near this */
};

static unsigned class_of(uint64_t bytes) {
    unsigned shift = 60 - (unsigned)__builtin_clzll(bytes | 8);
    return 8 * shift + (unsigned)(bytes >> shift);
}

static uint64_t least_of_class(unsigned size_class) {
    return size_class < 8 ? size_class : (uint64_t)(8 + size_class % 8) << (size_class / 8 - 1);
}

static inline bool is_posted_late(const Message *message, const MessageRecord *record) {
    return (record->flags & EVIDENCE_POSTED) && record->posted > message->send;
}

/* For a message that is posted late: its send completed first, or it arrived too soon after. */
static inline bool went_before_post(const Message *message, const MessageRecord *record) {
    Nanos after = flight_known_end(message) - record->posted;
    return ((record->flags & EVIDENCE_SENT) && record->sent < record->posted) || after <= 0 ||
           (uint64_t)after < message->bytes / FASTEST_BYTES_PER_NANOSECOND;
}

/* For a message that is posted late: its sender was blocked longer before the post than after it.
 */
static inline bool sender_awaited_post(const Message *message, const MessageRecord *record) {
    return (record->flags & EVIDENCE_SENDER_BLOCKED) && record->sent >= record->posted &&
           record->posted - message->send > record->sent - record->posted;
}

void protocol_count(ProtocolTally *tally, const Message *message, const MessageRecord *record) {
    unsigned size_class = class_of(message->bytes), flags = record->flags;
    if (flags & EVIDENCE_BUFFERED)
        return;
    bool late = is_posted_late(message, record);
    if (late && !(flags & (EVIDENCE_POST_GUESSED | EVIDENCE_SYNCHRONOUS))) {
        if (sender_awaited_post(message, record))
            tally->classes[size_class].held++;
        else if (went_before_post(message, record))
            tally->classes[size_class].eager++;
    }
    unsigned needed = EVIDENCE_SENDER_BLOCKED | EVIDENCE_SENT_LAST | EVIDENCE_AWAITED_FROM_POST;
    Nanos start = late && !(flags & EVIDENCE_POST_GUESSED) ? record->posted : message->send;
    if ((flags & needed) != needed || record->sent < start)
        return;
    if (flight_known_end(message) - record->sent > record->sent - start)
        tally->classes[size_class].buffered++;
    else
        tally->classes[size_class].direct++;
}

Protocol protocol_infer(const ProtocolTally *tally, bool has_sizes) {
    unsigned usual = has_sizes ? class_of(USUAL_RENDEZVOUS_BYTES) : 0, best = 0;
    int64_t wrong = 0, least_wrong = 0; /* more than with a limit of 0 */
    for (unsigned limit = 1; limit < SIZE_CLASSES; limit++) {
        wrong += (int64_t)tally->classes[limit - 1].held - (int64_t)tally->classes[limit - 1].eager;
        if (wrong < least_wrong || (wrong == least_wrong && limit <= usual)) {
            least_wrong = wrong;
            best = limit;
        }
    }
    double buffered = 0, direct = 0;
    for (unsigned i = best; i < SIZE_CLASSES; i++) {
        buffered += (double)tally->classes[i].buffered * (double)least_of_class(i);
        direct += (double)tally->classes[i].direct * (double)least_of_class(i);
    }
    return (Protocol){least_of_class(best), buffered > direct};
}

bool protocol_of_trace(const Trace *trace, const Evidence *evidence, const Progress *progress,
                       Protocol *protocol, Error *error) {
    const TraceInfo *info = trace_info(trace);
    const MessageRecord *records = evidence_records(evidence)->bytes;
    ProtocolTally tally = {0};
    MessageReader *reader = message_reader_new(trace, error);
    bool ok = reader != NULL;
    for (MessageId id = 0; ok && id < info->message_count; id++) {
        const Message *message = message_reader_get(reader, id, error);
        ok = message && (id % MESSAGES_PER_REPORT != 0 ||
                         progress_step(progress, "Reading sends", id, info->message_count, error));
        if (ok)
            protocol_count(&tally, message, &records[id]);
    }
    message_reader_free(reader);
    *protocol = protocol_infer(&tally, trace_info_has_sizes(info));
    return ok;
}

static inline bool is_held(const Message *message, const MessageRecord *record, bool is_large) {
    if (!is_posted_late(message, record) || (record->flags & EVIDENCE_BUFFERED) ||
        record->posted > flight_known_end(message))
        return false;
    return sender_awaited_post(message, record) ||
           (is_large && !(record->flags & EVIDENCE_POST_GUESSED) &&
            !went_before_post(message, record));
}

FlightBounds flight_bounds(const Message *message, const MessageRecord *record, Protocol protocol) {
    unsigned flags = record->flags;
    bool is_large = message->bytes >= protocol.rendezvous_bytes || (flags & EVIDENCE_SYNCHRONOUS);
    bool held = is_held(message, record, is_large);
    Nanos start = held ? record->posted : message->send, end = flight_known_end(message);
    bool awaited = flags & (held ? EVIDENCE_AWAITED_FROM_POST : EVIDENCE_AWAITED);
    if (message->arrive != NANOS_NEVER)
        return (FlightBounds){start, end, end, END_ARRIVAL, true};
    if (awaited && (flags & EVIDENCE_RECEIVED_ALONE))
        return (FlightBounds){start, end, end, END_RECEIVE, true};

    /* With no receive, nothing tells how much of a send's time was spent waiting for a post. */
    bool sent_whole =
        (held ||
         (is_large && !(is_posted_late(message, record) && !(flags & EVIDENCE_POST_GUESSED)))) &&
        (flags & (EVIDENCE_SENDER_BLOCKED | EVIDENCE_BUFFERED)) == EVIDENCE_SENDER_BLOCKED &&
        record->sent > start && end != NANOS_NEVER;
    if (!sent_whole)
        return (FlightBounds){start, start, end, END_INFERRED, awaited};
    Nanos sent = LESSER(record->sent, end);
    return protocol.buffers_large_sends ? (FlightBounds){start, sent, end, END_INFERRED, awaited}
                                        : (FlightBounds){start, sent, sent, END_SEND, true};
}

FlightBounds flight_bounds_reopened(FlightBounds bounds, const Message *message, Nanos earliest) {
    return (FlightBounds){bounds.start, earliest, flight_known_end(message), END_INFERRED};
}
