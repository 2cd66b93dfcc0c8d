/* Blocks of events. Most fields are stored only where they differ from the last event of the same
 * kind in the block. */
#include "trace/sct/layout.h"

#include "base/hints.h"

enum { HEAD_ACTIVITY_SHIFT = 4, HEAD_HAS_FIELDS = 0x80 };

/* An event, even a damaged one, takes a head byte and at most 13 numbers. */
enum { MOST_EVENT_SIZE = 1 + 13 * VARINT_MOST_BYTES };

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

/* What the encoder and the decoder remember from one event to the next. */
typedef struct {
    Event last[EVENT_KIND_COUNT]; /* the fields from FIELD_BYTES on; else as if all were absent */
    uint64_t requests[EVENT_KIND_COUNT];
} CodingState;

static bool refers_to_message(unsigned kind) {
    return kind != EVENT_SEND && kind <= EVENT_CANCEL;
}

INLINED uint64_t two_words(uint32_t low, uint32_t high) {
    return low | (uint64_t)high << 32;
}

/* Most events differ from the last of their kind in no more than a peer, a message and a name. */
INLINED bool is_common(const Event *event, const Event *last) {
    return ((event->bytes ^ last->bytes) |
            (two_words((uint32_t)event->tag, event->comm) ^
             two_words((uint32_t)last->tag, last->comm)) |
            (two_words(event->file, event->line) ^ two_words(last->file, last->line)) |
            (uint32_t)(event->thread ^ last->thread) | (event->flags & EVENT_HAS_REQUEST)) == 0;
}

static unsigned rare_fields(const Event *event, const Event *last) {
    return (event->flags & EVENT_HAS_REQUEST ? FIELD_REQUEST : 0U) |
           (event->bytes != last->bytes ? FIELD_BYTES : 0U) |
           (event->tag != last->tag ? FIELD_TAG : 0U) |
           (event->comm != last->comm ? FIELD_COMM : 0U) |
           (event->file != last->file ? FIELD_FILE : 0U) |
           (event->line != last->line ? FIELD_LINE : 0U) |
           (event->thread != last->thread ? FIELD_THREAD : 0U);
}

/* Writes the fields from FIELD_REQUEST on. */
NOT_INLINED uint8_t *put_changes(uint8_t *restrict out, unsigned fields, const Event *event,
                                 CodingState *state) {
    Event *last = &state->last[event->kind];
    if (fields & FIELD_REQUEST) {
        out = varint_put_signed(out, (int64_t)(event->request - state->requests[event->kind]));
        state->requests[event->kind] = event->request;
    }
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

/* Writes all that follows an event's rank. */
INLINED uint8_t *put_fields(uint8_t *restrict out, const Event *event, unsigned kind,
                            MessageId next_send, CodingState *state) {
    Event *last = &state->last[kind];
    bool message = refers_to_message(kind) && event->id != MESSAGE_NONE;
    unsigned fields = (event->peer != RANK_NONE ? FIELD_PEER : 0U) |
                      (message ? FIELD_MESSAGE : 0U) |
                      (event->name != last->name ? FIELD_NAME : 0U);
    bool common = is_common(event, last);
    if (!common)
        fields |= rare_fields(event, last);
    if (fields == 0)
        return out;
    out = varint_put(out, fields);
    if (fields & FIELD_PEER)
        out = varint_put_short(out, sct_rank_code(event->peer));
    if (fields & FIELD_MESSAGE)
        out = varint_put_short(out, varint_fold((int64_t)(event->id - next_send)));
    if (!common)
        return put_changes(out, fields, event, state);
    return fields & FIELD_NAME ? varint_put(out, last->name = event->name) : out;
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

typedef struct {
    CodingState state;
    MessageId base, next_send;
    unsigned marks;
} EventEncoder;

static uint8_t *begin_events(const Event *events, uint32_t count, uint8_t *out,
                             EventEncoder *encoder) {
    MessageId base = base_message(events, count);
    *encoder = (EventEncoder){.base = base, .next_send = base};
    return varint_put(out, base);
}

static SctEntry describe_events(const EventEncoder *encoder, Nanos from, Nanos to, uint32_t count) {
    return (SctEntry){.from = from,
                      .to = to,
                      .count = count,
                      .sends = (uint16_t)(encoder->next_send - encoder->base),
                      .marks = (uint16_t)encoder->marks};
}

NOT_INLINED uint8_t *put_event(uint8_t *restrict out, const Event *event, Nanos elapsed,
                               EventEncoder *encoder) {
    unsigned kind = event->kind;
    uint8_t *head = out;
    out = varint_put_short(out + 1, (uint64_t)elapsed);
    uint8_t *fields = varint_put_short(out, sct_rank_code(event->rank));
    out = put_fields(fields, event, kind, encoder->next_send, &encoder->state);
    *head = (uint8_t)(kind | (unsigned)event->activity << HEAD_ACTIVITY_SHIFT |
                      (out != fields ? HEAD_HAS_FIELDS : 0));
    encoder->next_send += kind == EVENT_SEND;
    encoder->marks += kind == EVENT_MARK;
    return out;
}

uint8_t *sct_encode_events(const Event *events, uint32_t count, uint8_t *out, SctEntry *entry) {
    EventEncoder encoder;
    out = begin_events(events, count, out, &encoder);
    for (uint32_t i = 0; i < count; i++)
        out = put_event(out, &events[i], i > 0 ? events[i].time - events[i - 1].time : 0, &encoder);
    *entry = describe_events(&encoder, events[0].time, events[count - 1].time, count);
    return out;
}

/* For a bare event of a rank. The last of its kind was bare too, so it has one field at most. In
 * time order the kinds come in no pattern, so no branch here depends on the kind. */
INLINED uint8_t *put_bare(uint8_t *restrict out, const EventRecord *record, unsigned kind,
                          Nanos elapsed, Event *last) {
    uint32_t state = 0 - (uint32_t)(kind == EVENT_STATE), data = record->data;
    uint32_t has_field = 0 - (uint32_t)(data != (last->name | state));
    last->name = data & ~state;
    *out = (uint8_t)(kind | (unsigned)record->activity << HEAD_ACTIVITY_SHIFT |
                     (has_field & HEAD_HAS_FIELDS));
    out = varint_put_short(out + 1, (uint64_t)elapsed);
    out = varint_put_short(out, sct_rank_code(record->stream));
    *out = (uint8_t)(FIELD_NAME ^ (state & (FIELD_NAME ^ FIELD_PEER)));
    uint8_t *end = varint_put_short(out + 1, data + (state & (uint32_t)sct_rank_code(0)));
    return out + ((uint32_t)(end - out) & has_field);
}

uint8_t *sct_encode_records(const RecordRun *run, const TraceInfo *info, uint8_t *restrict out,
                            SctEntry *entry) {
    EventEncoder encoder;
    const Event *whole = run->events;
    out = begin_events(whole, run->event_count, out, &encoder);
    Nanos time = run->records[0].time;

    /* A bit for each kind that put_bare cannot take next. */
    const unsigned always = info->flags & TRACE_HAS_FRONT_END ? ~0U : 1U << EVENT_MARK;
    unsigned unfit = always;
    for (const EventRecord *record = run->records, *end = record + run->record_count; record < end;
         time = record++->time) {
        unsigned kind = record->kind;
        if (!record_is_bare(record)) {
            out = put_event(out, whole++, record->time - time, &encoder);
            unfit |= 1U << kind;
        } else if (UNLIKELY(unfit >> kind & 1)) {
            Event event = record_event(record, rank_of_number(record->stream, info->rank_count));
            out = put_event(out, &event, record->time - time, &encoder);
            unfit = (unfit & ~(1U << kind)) | always;
        } else {
            out = put_bare(out, record, kind, record->time - time, &encoder.state.last[kind]);
        }
    }
    *entry = describe_events(&encoder, run->records[0].time - info->origin, time - info->origin,
                             run->record_count);
    return out;
}

/* Decoding reads with no check of the end, as it starts an event only where MOST_EVENT_SIZE bytes
 * can be read. Invalid values are noted here, and checked once a block. */
typedef struct {
    CodingState state;
    const TraceInfo *info;
    uint32_t names;
    MessageId next_send;
    Nanos time, end_time;
    bool invalid;
} EventDecoder;

typedef struct {
    uint64_t value;
    const uint8_t *end;
} Number;

NOT_INLINED Number get_long(const uint8_t *at, EventDecoder *decoder) {
    VarintReader reader = {at, at + VARINT_MOST_BYTES};
    uint64_t value = varint_get(&reader);
    decoder->invalid |= reader.overrun;
    return (Number){value, reader.at};
}

/* Reads a varint, with no branch to mispredict between one byte and two. */
INLINED uint64_t get(const uint8_t **at, EventDecoder *decoder) {
    unsigned low = (*at)[0], high = (*at)[1], more = low >> 7;
    if (UNLIKELY(low & high & 0x80)) {
        Number number = get_long(*at, decoder);
        *at = number.end;
        return number.value;
    }
    *at += 1 + more;
    return (low & 0x7f) | (high << 7 & (0 - more));
}

INLINED uint64_t get_below(const uint8_t **at, EventDecoder *decoder, uint64_t limit) {
    uint64_t value = get(at, decoder);
    if (UNLIKELY(value >= limit))
        decoder->invalid = true;
    return value;
}

INLINED Rank get_rank(const uint8_t **at, EventDecoder *decoder, uint32_t rank_count) {
    uint64_t code = get(at, decoder);
    if (UNLIKELY(code - sct_rank_code(0) >= rank_count))
        decoder->invalid |= sct_rank_of(code, decoder->info) == RANK_NONE;
    return (Rank)(uint32_t)(code - sct_rank_code(0));
}

/* Reads the fields from FIELD_REQUEST on. */
NOT_INLINED const uint8_t *get_changes(const uint8_t *at, uint64_t fields, EventDecoder *decoder,
                                       Event *event) {
    const uint64_t word = UINT64_C(1) << 32;
    Event *last = &decoder->state.last[event->kind];
    decoder->invalid |= fields >= FIELD_END;
    if (fields & FIELD_REQUEST) {
        event->request = decoder->state.requests[event->kind] +=
            (uint64_t)varint_unfold(get(&at, decoder));
        event->flags |= EVENT_HAS_REQUEST;
    }
    if (fields & FIELD_BYTES)
        event->bytes = last->bytes = get(&at, decoder);
    if (fields & FIELD_TAG)
        event->tag = last->tag = (int32_t)(uint32_t)get_below(&at, decoder, word);
    if (fields & FIELD_NAME)
        event->name = last->name = (NameId)get_below(&at, decoder, decoder->names);
    if (fields & FIELD_COMM)
        event->comm = last->comm = (uint32_t)get_below(&at, decoder, word);
    if (fields & FIELD_FILE)
        event->file = last->file = (NameId)get_below(&at, decoder, decoder->names);
    if (fields & FIELD_LINE)
        event->line = last->line = (uint32_t)get_below(&at, decoder, word);
    if (fields & FIELD_THREAD)
        event->thread = last->thread = (uint16_t)get_below(&at, decoder, UINT16_MAX + 1);
    return at;
}

/* Reads all that follows an event's rank. */
INLINED const uint8_t *get_fields(const uint8_t *at, unsigned kind, EventDecoder *decoder,
                                  uint32_t rank_count, Event *event) {
    uint64_t fields = *at < 0x80 ? *at++ : get(&at, decoder);
    if (fields & FIELD_PEER)
        event->peer = get_rank(&at, decoder, rank_count);
    if (fields & FIELD_MESSAGE) {
        event->id = decoder->next_send + (uint64_t)varint_unfold(get(&at, decoder));
        event->flags = EVENT_HAS_ID;
        if (UNLIKELY(event->id >= decoder->info->message_count || !refers_to_message(kind)))
            decoder->invalid = true;
    } else if (kind == EVENT_SEND) {
        event->id = decoder->next_send++;
        event->flags = EVENT_HAS_ID;
        if (UNLIKELY(!(fields & FIELD_PEER)))
            decoder->invalid = true;
    }
    if (fields == FIELD_NAME)
        event->name = decoder->state.last[kind].name =
            (NameId)get_below(&at, decoder, decoder->names);
    else if (fields >= FIELD_REQUEST)
        at = get_changes(at, fields, decoder, event);
    return at;
}

static inline bool head_is_valid(unsigned head) {
    enum { PLAIN = ((1 << EVENT_KIND_COUNT) - 1) & ~(1 << EVENT_STATE), STATE = 1 << EVENT_STATE };
    enum { SEND = 1 << EVENT_SEND }; /* it needs a peer, and so fields */
    _Static_assert(ACTIVITY_COUNT == 7, "a row for each activity");
    static const uint16_t kinds[16] = {PLAIN & ~SEND, STATE, STATE, STATE, STATE, STATE, STATE, 0,
                                       PLAIN,         STATE, STATE, STATE, STATE, STATE, STATE, 0};
    return kinds[head >> HEAD_ACTIVITY_SHIFT] >> (head & 15) & 1;
}

/* Reads events that start before `limit`, until `end`. Returns the first that it did not read. */
static Event *get_events(const uint8_t **cursor, const uint8_t *limit,
                         EventDecoder *restrict decoder, Event *restrict event, const Event *end) {
    const uint8_t *at = *cursor;
    const uint32_t rank_count = decoder->info->rank_count;
    uint64_t left = (uint64_t)(decoder->end_time - decoder->time);
    for (; event < end && at < limit; event++) {
        unsigned head = *at++, kind = head & 15;
        uint64_t elapsed = get(&at, decoder);
        if (UNLIKELY(!head_is_valid(head) || elapsed > left)) {
            decoder->invalid = true;
            break;
        }
        left -= elapsed;
        *event = decoder->state.last[kind];
        event->time = decoder->end_time - (Nanos)left;
        event->rank = get_rank(&at, decoder, rank_count);
        event->kind = kind & 15;
        event->activity = head >> HEAD_ACTIVITY_SHIFT & 7;
        if (head & HEAD_HAS_FIELDS)
            at = get_fields(at, kind, decoder, rank_count, event);
    }
    decoder->time = decoder->end_time - (Nanos)left;
    *cursor = at;
    return event;
}

bool sct_decode_events(VarintReader content, const SctEntry *entry, const TraceInfo *info,
                       Event *events) {
    MessageId base = varint_get(&content);
    EventDecoder decoder = {.info = info,
                            .names = names_count(info->names),
                            .next_send = base,
                            .time = entry->from,
                            .end_time = entry->to};
    for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
        decoder.state.last[kind] =
            (Event){.id = kind <= EVENT_CANCEL ? MESSAGE_NONE : 0, .peer = RANK_NONE};
    Event *event = events, *end = events + entry->count;
    const uint8_t *at = content.at;
    if (content.end - at > MOST_EVENT_SIZE)
        event = get_events(&at, content.end - MOST_EVENT_SIZE, &decoder, event, end);

    /* The last few are read from a copy with room after it. */
    uint8_t tail[2 * MOST_EVENT_SIZE] = {0};
    size_t size = (size_t)(content.end - at);
    if (size > MOST_EVENT_SIZE)
        return false;
    memcpy(tail, at, size);
    at = tail;
    event = get_events(&at, tail + size, &decoder, event, end);
    return !content.overrun && !decoder.invalid && event == end && at == tail + size &&
           events[0].time == entry->from && decoder.time == entry->to &&
           decoder.next_send - base == entry->sends &&
           (entry->sends == 0 || base == entry->sends_before);
}
