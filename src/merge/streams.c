#include "merge/streams.h"

#include "base/memory.h"
#include "text/number.h"

#include <stdlib.h>

#define MOST_RECORDS UINT64_C(4000000000)
#define MOST_EVENTS (UINT64_C(1) << 40)

Event streams_event(const Streams *streams, const EventRecord *record) {
    const Details *details = streams_details(streams, record);
    const Envelope *envelope =
        record->has_envelope ? &streams->envelopes[record->data] : &(const Envelope){0};
    return (Event){.time = record->time,
                   .bytes = envelope_bytes(envelope, details),
                   .id = envelope_id(envelope, details),
                   .request = envelope_request(envelope, details),
                   .rank =
                       streams_rank(streams, LESSER((uint32_t)record->stream, streams->rank_count)),
                   .peer = streams_peer(streams, record),
                   .tag = envelope->tag,
                   .comm = details->comm,
                   .name = streams_name(streams, record),
                   .file = details->file,
                   .line = details->line,
                   .thread = details->thread,
                   .kind = record->kind,
                   .activity = record->activity,
                   .flags = (uint8_t)details->flags};
}

uint32_t streams_starting_from(const Streams *streams, uint64_t record) {
    uint32_t low = streams->own_first, high = streams->own_end;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (streams->first_record[middle] < record)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool records_check_count(uint64_t count, Error *error) {
    return count <= MOST_RECORDS ||
           FAIL(error,
                "the trace has more events than the limit of %s for each process that merges it; "
                "run `seecube merge` under mpirun, with more processes",
                number_grouped(MOST_RECORDS).text);
}

bool records_check_total(uint64_t count, Error *error) {
    return count <= MOST_EVENTS ||
           FAIL(error, "the trace has more events than the limit of %s (2^40)",
                number_grouped(MOST_EVENTS).text);
}

bool streams_resize(Streams *streams, uint32_t record_count, Error *error) {
    size_t size = GREATER((size_t)record_count, 1) * sizeof(EventRecord);
    bool ok = scratch_resize(&streams->record_store, size, error);
    streams->records = streams->record_store.bytes;
    streams->record_count = record_count;
    return ok;
}

/* Like records and matches, envelopes and links get a first item even if there are none, so that no
 * array is NULL. */
bool streams_make_links(Streams *streams, Error *error) {
    size_t count = GREATER(streams->envelope_store.size / sizeof(Envelope), 1);
    bool ok = scratch_resize(&streams->envelope_store, count * sizeof(Envelope), error) &&
              scratch_prepare(&streams->link_store, (count + 1) * sizeof(uint32_t), error);
    streams->envelopes = streams->envelope_store.bytes;
    streams->links = streams->link_store.bytes;
    return ok;
}

static bool measure_stream(Streams *streams, uint32_t stream, Error *error) {
    size_t start = streams->first_record[stream];
    uint32_t length = streams_length(streams, stream);
    EventRecord first = {0}, last = {0};
    bool ok =
        length == 0 ||
        (scratch_read(&streams->record_store, start * sizeof first, &first, sizeof first, error) &&
         scratch_read(&streams->record_store, (start + length - 1) * sizeof last, &last,
                      sizeof last, error));
    streams->extents[stream] = (StreamExtent){first.time, last.time, length, first.kind};
    return ok;
}

bool streams_share_extents(Streams *streams, Group *group, Error *error) {
    if (!streams->extents &&
        !(streams->extents = memory_new(streams->count, sizeof(StreamExtent), error)))
        return false;
    for (uint32_t stream = streams->own_first; stream < streams->own_end; stream++)
        if (!measure_stream(streams, stream, error))
            return false;
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) &&
              mailbox_share(&mailbox, streams->extents + streams->own_first,
                            (streams->own_end - streams->own_first) * sizeof(StreamExtent), error);
    for (uint32_t other = 0; ok && other < group->size; other++)
        if (other != group->self)
            parcel_take(&mailbox.in[other], streams->extents + streams->first_stream[other],
                        mailbox.in[other].size);
    mailbox_free(&mailbox);
    return ok;
}

void streams_free(Streams *streams) {
    scratch_free(&streams->record_store);
    scratch_free(&streams->envelope_store);
    scratch_free(&streams->link_store);
    scratch_free(&streams->detail_store);
    free(streams->first_stream);
    free(streams->owners);
    free(streams->extents);
    free(streams->first_record);
    free(streams->unordered);
}
