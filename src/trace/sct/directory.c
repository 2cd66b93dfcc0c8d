#include "trace/sct/directory.h"

#include "base/hints.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_KEPT_WHOLE = 1 << 15, SPARSE_SHIFT = 4, LEAST_ROW_SIZE = 6 };

/* Turns an entry into the next. They are stored as increments, so that they can only be in order.
 */
INLINED bool read_row(VarintReader *in, Nanos duration, SctEntry *entry) {
    uint64_t distance = varint_get(in), count = varint_get(in);
    uint64_t pause = varint_get(in), span = varint_get(in);
    uint64_t sends = varint_get(in), marks = varint_get(in);
    uint64_t time_left = (uint64_t)(duration - entry->to);
    if (in->overrun || count == 0 || count > SCT_BLOCK_ITEMS || sends > count || marks > count ||
        pause > time_left || span > time_left - pause || distance < SCT_HEADER_SIZE ||
        entry->offset + distance < distance) {
        *entry = (SctEntry){0};
        return false;
    }
    *entry = (SctEntry){.offset = entry->offset + distance,
                        .first = entry->first + entry->count,
                        .sends_before = entry->sends_before + entry->sends,
                        .from = entry->to + (Nanos)pause,
                        .to = entry->to + (Nanos)(pause + span),
                        .count = (uint32_t)count,
                        .sends = (uint16_t)sends,
                        .marks = (uint16_t)marks};
    return true;
}

static size_t kept_count(const SctDirectory *directory) {
    return (directory->count + ((size_t)1 << directory->shift) - 1) >> directory->shift;
}

bool sct_directory_read(SctDirectory *directory, VarintReader *content, Nanos duration,
                        SctEntry *last, Error *error) {
    uint64_t count = varint_get(content);
    content->overrun |= count > (uint64_t)(content->end - content->at) / LEAST_ROW_SIZE;
    count = content->overrun ? 0 : count;
    unsigned shift = count > MOST_KEPT_WHOLE ? SPARSE_SHIFT : 0;
    *directory = (SctDirectory){NULL, count, shift, NULL, content->end, duration};
    directory->entries = memory_new(kept_count(directory), sizeof(SctEntry), error);
    if (!directory->entries ||
        (shift > 0 && !(directory->rows = (const uint8_t **)memory_new(kept_count(directory),
                                                                       sizeof(uint8_t *), error))))
        return false;
    VarintReader rows = *content;
    SctEntry entry = {0};
    for (size_t block = 0; block < count && !content->overrun; block++) {
        content->overrun = !read_row(&rows, duration, &entry);
        if (block >> shift << shift != block)
            continue;
        directory->entries[block >> shift] = entry;
        if (shift > 0)
            directory->rows[block >> shift] = rows.at;
    }
    *last = entry;
    return true;
}

void sct_directory_free(SctDirectory *directory) {
    free(directory->entries);
    free((void *)directory->rows);
}

/* What a search looks for: the first block that ends after the item and not before the time. */
typedef struct {
    uint64_t item;
    Nanos time;
} BlockGoal;

static bool is_reached(const SctEntry *entry, BlockGoal goal) {
    return entry->first + entry->count > goal.item && entry->to >= goal.time;
}

/* Goes on from a kept entry to the goal, or else to block `last`. */
static size_t walk(const SctDirectory *directory, size_t kept, BlockGoal goal, size_t last,
                   SctEntry *entry) {
    size_t block = kept << directory->shift;
    *entry = directory->entries[kept];
    if (block == last)
        return block;
    VarintReader rows = {directory->rows[kept], directory->end};
    while (block < last && !is_reached(entry, goal) && read_row(&rows, directory->duration, entry))
        block++;
    return block;
}

SctEntry sct_directory_entry(const SctDirectory *directory, size_t block) {
    SctEntry entry;
    walk(directory, block >> directory->shift, (BlockGoal){UINT64_MAX}, block, &entry);
    return entry;
}

/* No kept entry before `low` reaches the goal. */
static size_t find(const SctDirectory *directory, size_t low, BlockGoal goal, SctEntry *entry) {
    for (size_t high = kept_count(directory); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (is_reached(&directory->entries[middle], goal))
            high = middle;
        else
            low = middle + 1;
    }
    if (directory->shift > 0 && low > 0) {
        size_t block = walk(directory, low - 1, goal, directory->count - 1, entry);
        return entry->count == 0 || is_reached(entry, goal) ? block : directory->count;
    }
    *entry = low < directory->count ? directory->entries[low] : (SctEntry){0};
    return low;
}

/* Where all blocks before it are full, it needs no search. */
size_t sct_directory_find_item(const SctDirectory *directory, uint64_t item, SctEntry *entry) {
    size_t least = (size_t)(item / SCT_BLOCK_ITEMS) >> directory->shift;
    *entry = directory->entries[least];
    return item - entry->first < entry->count
               ? least << directory->shift
               : find(directory, least, (BlockGoal){item, INT64_MIN}, entry);
}

size_t sct_directory_find_time(const SctDirectory *directory, Nanos time, SctEntry *entry) {
    return find(directory, 0, (BlockGoal){0, time}, entry);
}
