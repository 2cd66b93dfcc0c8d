#include "fuzz/seal.h"

#include "index/format/storage.h"
#include "trace/sct/layout.h"

#include <xxhash.h>

static void seal_table(uint8_t *storage, size_t size, uint64_t offset, uint64_t count) {
    StorageEntry entry;
    for (uint64_t i = 0; offset <= size && i < count && i < (size - offset) / sizeof entry; i++) {
        uint8_t *place = storage + offset + i * sizeof entry;
        memcpy(&entry, place, sizeof entry);
        if (entry.offset <= size && entry.size <= size - entry.offset)
            entry.part_checksum = (uint32_t)XXH3_64bits(storage + entry.offset, entry.size);
        entry.entry_checksum =
            (uint32_t)XXH3_64bits_withSeed(&entry, offsetof(StorageEntry, entry_checksum), i);
        memcpy(place, &entry, sizeof entry);
    }
}

static void seal_index(uint8_t *storage, size_t size) {
    StorageHeader header;
    if (size < sizeof header || !storage_is_current(storage, size))
        return;
    memcpy(&header, storage + size - sizeof header, sizeof header);
    header.checksum = XXH3_64bits(&header, offsetof(StorageHeader, checksum));
    memcpy(storage + size - sizeof header, &header, sizeof header);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        seal_table(storage, size, header.tables[i].offset, header.tables[i].count);
}

void fuzz_seal(uint8_t *bytes, size_t size) {
    for (uint64_t offset = SCT_HEADER_SIZE; offset + SCT_BLOCK_HEADER_SIZE <= size;) {
        uint8_t *header = bytes + offset, *content = header + SCT_BLOCK_HEADER_SIZE;
        uint32_t type = (uint32_t)sct_load(header);
        uint64_t length = sct_load(header + 8);
        if (length > size - offset - SCT_BLOCK_HEADER_SIZE)
            return;
        if (type == SCT_INDEX)
            seal_index(content, length);
        sct_write_block_header(header, type, content, length);
        offset += SCT_BLOCK_HEADER_SIZE + sct_padded(length);
    }
}
