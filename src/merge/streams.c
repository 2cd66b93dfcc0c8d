#include "merge/streams.h"

#include "text/number.h"

#include <stdlib.h>

#define MOST_RECORDS UINT64_C(4000000000)

uint32_t streams_starting_from(const Streams *streams, uint64_t record) {
    uint32_t low = 0, high = streams->count;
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
    return count <= MOST_RECORDS || FAIL(error, "the trace has more events than the limit of %s",
                                         number_grouped(MOST_RECORDS).text);
}

bool streams_resize(Streams *streams, uint32_t record_count, Error *error) {
    size_t size = ((size_t)record_count + 1) * sizeof(EventRecord);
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

void streams_free(Streams *streams) {
    scratch_free(&streams->record_store);
    scratch_free(&streams->envelope_store);
    scratch_free(&streams->link_store);
    scratch_free(&streams->extra_store);
    free(streams->first_record);
    free(streams->unordered);
}
