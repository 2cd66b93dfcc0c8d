/* A process's file is as long as the leader's, with holes in place of the others' blocks. */
#include "trace/deal.h"

#include "base/minmax.h"
#include "base/storage/output.h"
#include "trace/sct/file.h"

#include <unistd.h>

enum { BYTES_PER_RELEASE = 8 << 20 };

typedef struct {
    uint64_t from, to;
} ByteRange;

/* The start of the file, a process's events and its messages, and the end of the file. */
enum { RANGES = 4 };

/* Where the blocks are that hold the items from `first` until just before `end`. */
static ByteRange blocks_of(const Trace *trace, const SctDirectory *directory, uint64_t first,
                           uint64_t end) {
    if (first >= end)
        return (ByteRange){0};
    SctEntry from, to;
    sct_directory_find_item(directory, first, &from);
    sct_directory_find_item(directory, end - 1, &to);
    return (ByteRange){LESSER(from.offset, trace->size),
                       LESSER(to.offset + SCT_MOST_BLOCK_SIZE, trace->size)};
}

static ByteRange joined(ByteRange one, ByteRange other) {
    return other.to == 0 ? one
                         : (ByteRange){LESSER(one.from, other.from), GREATER(one.to, other.to)};
}

static void list_ranges(const Trace *trace, TraceCut from, TraceCut to, ByteRange ranges[RANGES]) {
    if (trace->size <= SCT_SMALL_FILE) {
        ranges[0] = (ByteRange){0, trace->size};
        return;
    }
    ByteRange all = joined(blocks_of(trace, &trace->events, 0, trace->info.event_count),
                           blocks_of(trace, &trace->messages, 0, trace->info.message_count));
    ByteRange events = blocks_of(trace, &trace->events, from.event, to.event);
    ByteRange messages = blocks_of(trace, &trace->messages, from.message, to.message);
    bool interleaved = messages.from < events.to && events.from < messages.to;
    ranges[0] = (ByteRange){0, all.from};
    ranges[1] = interleaved ? joined(events, messages) : events;
    ranges[2] = interleaved ? (ByteRange){0} : messages;
    ranges[3] =
        (ByteRange){GREATER(all.to, SCT_MOST_BLOCK_SIZE) - SCT_MOST_BLOCK_SIZE, trace->size};
}

static bool read_piece(void *source, uint64_t offset, void *bytes, size_t size, Error *error) {
    const TraceShare *share = source;
    memcpy(bytes, share->trace->bytes + offset, size);
    if (offset % BYTES_PER_RELEASE < size)
        trace_release(share->trace);
    return progress_step(share->progress, "Indexing", 0, 1, error);
}

static bool write_piece(void *destination, uint64_t offset, const void *bytes, size_t size,
                        Error *error) {
    return output_write_at(*(int *)destination, scratch_folder(), bytes, size, offset, error);
}

bool trace_deal(Group *processes, const TraceShare *share, uint32_t threads, const char *name,
                Trace **own, Error *error) {
    bool leads = group_leads(processes);
    int descriptor = leads ? -1 : scratch_open_file(error);
    bool ok = leads || descriptor >= 0;
    for (uint32_t process = 1; ok && process < processes->size; process++) {
        ByteRange ranges[RANGES] = {0};
        if (leads)
            list_ranges(share->trace, trace_share_start_of(share, process * threads),
                        trace_share_start_of(share, (process + 1) * threads), ranges);
        for (const ByteRange *range = ranges; ok && range < ranges + RANGES; range++)
            ok = group_copy(processes,
                            (GroupCopy){0, process, range->from, range->to - range->from,
                                        read_piece, (void *)share, write_piece, &descriptor},
                            error);
    }
    ok = ok && (leads || (*own = trace_open_descriptor(descriptor, name, error)));
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}
