/* The block that holds a TraceInfo. */
#include "trace/sct/layout.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Drifts are stored in whole millionths of a part per million. */
#define DRIFT_STEPS 1e6

/* After a failure, further writes do nothing. */
typedef struct {
    Scratch *out;
    Error *error;
    bool ok;
} Encoder;

static void put_bytes(Encoder *encoder, const void *bytes, size_t size) {
    if (encoder->ok && size > 0)
        encoder->ok = scratch_append(encoder->out, bytes, size, encoder->error);
}

static void put(Encoder *encoder, uint64_t value) {
    uint8_t bytes[VARINT_MOST_BYTES];
    put_bytes(encoder, bytes, (size_t)(varint_put(bytes, value) - bytes));
}

static void put_signed(Encoder *encoder, int64_t value) {
    uint8_t bytes[VARINT_MOST_BYTES];
    put_bytes(encoder, bytes, (size_t)(varint_put_signed(bytes, value) - bytes));
}

static void put_text(Encoder *encoder, const char *text) {
    Span span = span_of(text);
    put(encoder, span.length);
    put_bytes(encoder, span.start, span.length);
}

static void put_health(Encoder *encoder, const TraceInfo *info) {
    const Health *health = &info->health;
    const uint64_t counts[] = {
        health->matched,         health->unmatched_sends, health->unmatched_receives,
        health->size_mismatches, health->reversed_before, health->reversed_after,
        health->skipped_records};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        put(encoder, counts[i]);
    put(encoder, health->clocks != NULL);
    for (uint32_t rank = 0; health->clocks && rank < info->rank_count; rank++) {
        put_signed(encoder, health->clocks[rank].offset);
        put_signed(encoder, llround(health->clocks[rank].drift * DRIFT_STEPS));
        put(encoder, (uint64_t)health->clocks[rank].uncertainty);
    }
    put(encoder, health->finding_count);
    for (size_t i = 0; i < health->finding_count; i++) {
        put(encoder, health->findings[i].severity);
        put_text(encoder, health->findings[i].text);
    }
}

bool sct_encode_info(const TraceInfo *info, Scratch *out, Error *error) {
    Encoder encoder = {out, error, true};
    const uint64_t counts[] = {info->rank_count,
                               info->flags,
                               (uint64_t)info->duration,
                               info->event_count,
                               info->message_count,
                               info->byte_count,
                               info->arrival_count,
                               info->collective_count,
                               (uint64_t)info->collective_time};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        put(&encoder, counts[i]);
    put_signed(&encoder, info->origin);
    put_text(&encoder, info->format);
    put_text(&encoder, info->machine);
    put_text(&encoder, info->topology);
    put(&encoder, names_count(info->names) - 1);
    for (NameId id = 1; id < names_count(info->names); id++)
        put_text(&encoder, names_text(info->names, id));
    put(&encoder, info->comm_count);
    for (const Communicator *comm = info->comms;
         comm != NULL && comm < info->comms + info->comm_count; comm++) {
        put(&encoder, comm->id);
        put(&encoder, comm->size);
        for (uint32_t i = 0; i < comm->size; i++)
            put(&encoder, (uint64_t)comm->members[i]);
    }
    put(&encoder, info->host_count);
    for (size_t rank = 0; rank < info->host_count; rank++)
        put(&encoder, info->host_of[rank]);
    put_health(&encoder, info);
    if (info->mpi)
        put_text(&encoder, info->mpi);
    return encoder.ok;
}

/* A value past `most` is damage, and reads as 0. */
static uint64_t get(VarintReader *in, uint64_t most) {
    uint64_t value = varint_get(in);
    in->overrun |= value > most;
    return in->overrun ? 0 : value;
}

/* The length of a list, whose items take at least a byte each. */
static size_t get_length(VarintReader *in) {
    uint64_t length = varint_get(in);
    in->overrun |= length > (uint64_t)(in->end - in->at);
    return in->overrun ? 0 : (size_t)length;
}

static Span get_span(VarintReader *in) {
    size_t length = get_length(in);
    Span span = {(const char *)in->at, length};
    in->at += length;
    return span;
}

/* An empty text is NULL. */
static bool get_text(VarintReader *in, char **text, Error *error) {
    Span span = get_span(in);
    if (span.length == 0)
        return true;
    *text = memory_new(span.length + 1, UTF8_CLEAN_GROWTH, error);
    if (*text)
        utf8_clean(span, *text, UTF8_CLEAN_GROWTH * span.length + 1);
    return *text != NULL;
}

static bool get_names(VarintReader *in, Names *names, Error *error) {
    size_t count = get_length(in);
    for (size_t i = 1; i <= count && !in->overrun; i++) {
        NameId id;
        if (!names_intern(names, get_span(in), &id, error))
            return false;
        in->overrun |= id != i;
    }
    return true;
}

static bool get_comms(VarintReader *in, TraceInfo *info, Error *error) {
    bool ok = true;
    uint64_t least_id = 0;
    for (size_t left = get_length(in); left > 0 && ok && !in->overrun; left--) {
        uint32_t id = (uint32_t)get(in, UINT32_MAX);
        size_t size = get_length(in);
        Rank *members = memory_new(size, sizeof *members, error);
        if (!members)
            return false;
        for (size_t i = 0; i < size; i++)
            members[i] = (Rank)get(in, info->rank_count - 1);
        in->overrun |= id < least_id || size > NETWORK_MOST_NODES;
        least_id = (uint64_t)id + 1;
        ok = in->overrun || trace_info_set_comm(info, id, members, (uint32_t)size, error);
        free(members);
    }
    return ok;
}

static bool get_hosts(VarintReader *in, TraceInfo *info, Error *error) {
    Rank count = (Rank)get(in, info->rank_count);
    for (Rank rank = 0; rank < count && !in->overrun; rank++)
        if (!trace_info_set_host(info, rank, (NameId)get(in, names_count(info->names) - 1), error))
            return false;
    return true;
}

static bool get_health(VarintReader *in, TraceInfo *info, Error *error) {
    Health *health = &info->health;
    health->matched = get(in, info->message_count);
    health->unmatched_sends = get(in, info->message_count);
    health->unmatched_receives = get(in, info->event_count);
    health->size_mismatches = get(in, info->message_count);
    health->reversed_before = get(in, UINT64_MAX);
    health->reversed_after = get(in, info->message_count);
    health->skipped_records = get(in, UINT64_MAX);
    if (get(in, 1)) {
        health->clocks = memory_new(info->rank_count, sizeof *health->clocks, error);
        if (!health->clocks)
            return false;
        for (uint32_t rank = 0; rank < info->rank_count; rank++) {
            health->clocks[rank].offset = varint_get_signed(in);
            health->clocks[rank].drift = (double)varint_get_signed(in) / DRIFT_STEPS;
            health->clocks[rank].uncertainty = (Nanos)get(in, NANOS_NEVER);
        }
    }
    bool ok = true;
    for (size_t left = get_length(in); left > 0 && ok && !in->overrun; left--) {
        Severity severity = (Severity)get(in, FINDING_WARNING);
        char *text = NULL;
        ok = get_text(in, &text, error) &&
             (!text || health_add(health, severity, error, "%s", text));
        free(text);
    }
    return ok;
}

bool sct_decode_info(VarintReader *content, TraceInfo *info, Error *error) {
    info->rank_count = (uint32_t)get(content, NETWORK_MOST_NODES);
    info->flags = (unsigned)get(content, UINT32_MAX);
    info->duration = (Nanos)get(content, NANOS_LIMIT);
    info->event_count = get(content, UINT64_MAX);
    info->message_count = get(content, info->event_count);
    info->byte_count = get(content, UINT64_MAX);
    info->arrival_count = get(content, info->message_count);
    info->collective_count = get(content, info->event_count);
    info->collective_time = (Nanos)get(content, INT64_MAX);
    info->origin = varint_get_signed(content);
    content->overrun |=
        info->rank_count == 0 || info->origin < -NANOS_LIMIT || info->origin > NANOS_LIMIT;
    return get_text(content, &info->format, error) && get_text(content, &info->machine, error) &&
           get_text(content, &info->topology, error) && get_names(content, info->names, error) &&
           get_comms(content, info, error) && get_hosts(content, info, error) &&
           get_health(content, info, error) &&
           (content->at >= content->end || get_text(content, &info->mpi, error));
}
