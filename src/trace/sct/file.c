#include "trace/sct/file.h"

#include <inttypes.h>

bool sct_damaged(const Trace *trace, const char *what, uint64_t offset, Error *error) {
    if (trace->mapping && trace->mapping->lost)
        return mapping_fail(trace->mapping, error);
    return FAIL_AT(error, trace->name, 0,
                   "the merged trace is damaged (%s at byte %" PRIu64 "); merge it again", what,
                   offset);
}

bool sct_locate_block(const Trace *trace, uint64_t offset, uint32_t type, VarintReader *content) {
    if (offset % 8 != 0 || offset < SCT_HEADER_SIZE || offset > trace->size ||
        trace->size - offset < SCT_BLOCK_HEADER_SIZE)
        return false;
    const uint8_t *header = trace->bytes + offset;
    uint64_t size = sct_load(header + 8);
    if (sct_load(header) != type || size > trace->size - offset - SCT_BLOCK_HEADER_SIZE)
        return false;
    *content =
        (VarintReader){header + SCT_BLOCK_HEADER_SIZE, header + SCT_BLOCK_HEADER_SIZE + size};
    return true;
}

bool sct_open_block(const Trace *trace, uint64_t offset, uint32_t type, VarintReader *content,
                    Error *error) {
    if (!sct_locate_block(trace, offset, type, content))
        return sct_damaged(trace, "a bad block header", offset, error);
    uint8_t header[SCT_BLOCK_HEADER_SIZE];
    size_t size = (size_t)(content->end - content->at);
    sct_write_block_header(header, type, content->at, size);
    if (memcmp(header, trace->bytes + offset, sizeof header) != 0)
        return sct_damaged(trace, "a wrong checksum", offset, error);
    for (size_t i = size; i < sct_padded(size); i++)
        if (content->at[i] != 0)
            return sct_damaged(trace, "bad padding", offset, error);
    return true;
}
