#include "trace/sct/layout.h"

#include <xxhash.h>

void sct_store_block_header(uint8_t header[SCT_BLOCK_HEADER_SIZE], uint32_t type, uint64_t size,
                            uint64_t checksum) {
    sct_store(header, type);
    sct_store(header + 8, size);
    sct_store(header + 16, checksum);
}

void sct_write_block_header(uint8_t header[SCT_BLOCK_HEADER_SIZE], uint32_t type,
                            const void *content, uint64_t size) {
    sct_store_block_header(header, type, size, XXH3_64bits_withSeed(content, size, type));
}

size_t sct_finish_block(uint8_t *header, uint32_t type, uint8_t *end) {
    const uint8_t *content = header + SCT_BLOCK_HEADER_SIZE;
    sct_store(end, 0);
    sct_write_block_header(header, type, content, (uint64_t)(end - content));
    return sct_padded((uint64_t)(end - header));
}
