/* Blocks of events. Most fields are stored only where they differ from the last event of the same
 * kind in the block. */
#include "trace/sct.h"

enum { HEAD_ACTIVITY_SHIFT = 4, HEAD_HAS_FIELDS = 0x80 };

enum {
    FIELD_PEER = 1 << 0,
    FIELD_MESSAGE = 1 << 1,
    FIELD_REQUEST = 1 << 2,
    FIELD_BYTES = 1 << 3,
    FIELD_TAG = 1 << 4,
    FIELD_NAME = 1 << 5,
    FIELD_COMM = 1 << 6,
    FIELD_FILE = 1 << 7,
    FIELD_LINE = 1 << 8,
    FIELD_THREAD = 1 << 9,
    FIELD_END = 1 << 10,
};

/* What coding carries from one event to the next. */
typedef struct {
    Event last[EVENT_KIND_COUNT];
    MessageId next_send;
} Context;

static bool refers_to_message(unsigned kind) {
    return kind != EVENT_SEND && kind <= EVENT_CANCEL;
}

static unsigned fields_of(const Event *event, const Event *last) {
    bool message = refers_to_message(event->kind) && event->id != MESSAGE_NONE;
    unsigned fields = (event->peer != RANK_NONE ? FIELD_PEER : 0U) |
                      (message ? FIELD_MESSAGE : 0U) |
                      (event->flags & EVENT_HAS_REQUEST ? FIELD_REQUEST : 0U);
    if (((event->bytes ^ last->bytes) | (uint32_t)(event->tag ^ last->tag) |
         (event->name ^ last->name) | (event->comm ^ last->comm) | (event->file ^ last->file) |
         (event->line ^ last->line) | (uint32_t)(event->thread ^ last->thread)) == 0)
        return fields;
    return fields | (event->bytes != last->bytes ? FIELD_BYTES : 0U) |
           (event->tag != last->tag ? FIELD_TAG : 0U) |
           (event->name != last->name ? FIELD_NAME : 0U) |
           (event->comm != last->comm ? FIELD_COMM : 0U) |
           (event->file != last->file ? FIELD_FILE : 0U) |
           (event->line != last->line ? FIELD_LINE : 0U) |
           (event->thread != last->thread ? FIELD_THREAD : 0U);
}

static inline uint8_t *put_fields(uint8_t *restrict out, unsigned fields, const Event *event,
                                  Context *context) {
    Event *last = &context->last[event->kind];
    out = varint_put(out, fields);
    if (fields & FIELD_PEER)
        out = varint_put_short(out, sct_rank_code(event->peer));
    if (fields & FIELD_MESSAGE)
        out = varint_put_short(out, varint_fold((int64_t)(event->id - context->next_send)));
    if (fields & FIELD_REQUEST) {
        out = varint_put_signed(out, (int64_t)(event->request - last->request));
        last->request = event->request;
    }
    if (fields < FIELD_BYTES)
        return out;
    if (fields & FIELD_BYTES)
        out = varint_put(out, last->bytes = event->bytes);
    if (fields & FIELD_TAG)
        out = varint_put(out, (uint32_t)(last->tag = event->tag));
    if (fields & FIELD_NAME)
        out = varint_put(out, last->name = event->name);
    if (fields & FIELD_COMM)
        out = varint_put(out, last->comm = event->comm);
    if (fields & FIELD_FILE)
        out = varint_put(out, last->file = event->file);
    if (fields & FIELD_LINE)
        out = varint_put(out, last->line = event->line);
    if (fields & FIELD_THREAD)
        out = varint_put(out, last->thread = event->thread);
    return out;
}

/* The number from which the block's references to messages are counted. */
static MessageId base_message(const Event *events, uint32_t count) {
    MessageId base = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (events[i].kind == EVENT_SEND)
            return events[i].id;
        if (refers_to_message(events[i].kind) && events[i].id != MESSAGE_NONE)
            base = events[i].id;
    }
    return base;
}

uint8_t *sct_encode_events(const Event *events, uint32_t count, uint8_t *restrict out,
                           SctEntry *entry) {
    MessageId base = base_message(events, count);
    Context context = {.next_send = base};
    Nanos time = events[0].time;
    unsigned marks = 0;
    out = varint_put(out, base);
    for (const Event *event = events; event < events + count; event++) {
        unsigned fields = fields_of(event, &context.last[event->kind]);
        *out++ = (uint8_t)(event->kind | event->activity << HEAD_ACTIVITY_SHIFT |
                           (fields ? HEAD_HAS_FIELDS : 0));
        out = varint_put_short(out, (uint64_t)(event->time - time));
        out = varint_put_short(out, sct_rank_code(event->rank));
        if (fields)
            out = put_fields(out, fields, event, &context);
        time = event->time;
        context.next_send += event->kind == EVENT_SEND;
        marks += event->kind == EVENT_MARK;
    }
    *entry = (SctEntry){.from = events[0].time,
                        .to = time,
                        .count = count,
                        .sends = (uint16_t)(context.next_send - base),
                        .marks = (uint16_t)marks};
    return out;
}

static inline uint64_t get_below(VarintReader *in, uint64_t limit) {
    uint64_t value = varint_get(in);
    in->overrun |= value >= limit;
    return value;
}

static inline Rank get_rank(VarintReader *in, const TraceInfo *info) {
    Rank rank = sct_rank_of(varint_get_short(in), info);
    in->overrun |= rank == RANK_NONE;
    return rank;
}

static inline void get_changes(VarintReader *in, uint64_t fields, uint32_t names, Event *last) {
    const uint64_t word = UINT64_C(1) << 32;
    if (fields & FIELD_BYTES)
        last->bytes = varint_get(in);
    if (fields & FIELD_TAG)
        last->tag = (int32_t)(uint32_t)get_below(in, word);
    if (fields & FIELD_NAME)
        last->name = (NameId)get_below(in, names);
    if (fields & FIELD_COMM)
        last->comm = (uint32_t)get_below(in, word);
    if (fields & FIELD_FILE)
        last->file = (NameId)get_below(in, names);
    if (fields & FIELD_LINE)
        last->line = (uint32_t)get_below(in, word);
    if (fields & FIELD_THREAD)
        last->thread = (uint16_t)get_below(in, UINT16_MAX + 1);
}

/* Reads all that follows an event's rank. */
static inline void get_fields(VarintReader *in, unsigned head, const TraceInfo *info,
                              uint32_t names, Context *context, Event *event) {
    unsigned kind = head & 15;
    Event *last = &context->last[kind];
    uint64_t fields = head & HEAD_HAS_FIELDS ? get_below(in, FIELD_END) : 0;
    Rank peer = fields & FIELD_PEER ? get_rank(in, info) : RANK_NONE;
    MessageId id = last->id;
    unsigned flags = 0;
    if (fields & FIELD_MESSAGE) {
        id = context->next_send + (uint64_t)varint_unfold(varint_get_short(in));
        in->overrun |= id >= info->message_count || !refers_to_message(kind);
        flags = EVENT_HAS_ID;
    } else if (kind == EVENT_SEND) {
        id = context->next_send++;
        in->overrun |= peer == RANK_NONE;
        flags = EVENT_HAS_ID;
    }
    if (fields & FIELD_REQUEST) {
        last->request += (uint64_t)varint_get_signed(in);
        flags |= EVENT_HAS_REQUEST;
    }
    if (fields >= FIELD_BYTES)
        get_changes(in, fields, names, last);
    *event = *last;
    event->peer = peer;
    event->id = id;
    event->request = fields & FIELD_REQUEST ? last->request : 0;
    event->kind = kind & 15;
    event->activity = head >> HEAD_ACTIVITY_SHIFT & 7;
    event->flags = flags & 255;
}

static bool head_is_valid(unsigned head) {
    unsigned kind = head & 15, activity = head >> HEAD_ACTIVITY_SHIFT & 7;
    return kind < EVENT_KIND_COUNT && activity < ACTIVITY_COUNT &&
           (kind == EVENT_STATE) == (activity != ACTIVITY_NONE);
}

bool sct_decode_events(VarintReader content, const SctEntry *entry, const TraceInfo *info,
                       Event *events) {
    uint32_t names = names_count(info->names);
    MessageId base = varint_get(&content);
    Context context = {.next_send = base};
    for (unsigned kind = 0; kind <= EVENT_CANCEL; kind++)
        context.last[kind].id = MESSAGE_NONE;
    Nanos time = entry->from;
    for (Event *event = events; event < events + entry->count; event++) {
        if (content.at == content.end || !head_is_valid(*content.at))
            return false;
        unsigned head = *content.at++;
        uint64_t elapsed = varint_get_short(&content);
        if (elapsed > (uint64_t)(entry->to - time))
            return false;
        time += (Nanos)elapsed;
        Rank rank = get_rank(&content, info);
        get_fields(&content, head, info, names, &context, event);
        event->time = time;
        event->rank = rank;
    }
    return !content.overrun && content.at == content.end && events[0].time == entry->from &&
           time == entry->to && context.next_send - base == entry->sends &&
           (entry->sends == 0 || base == entry->sends_before);
}
