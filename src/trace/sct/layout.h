/* The layout of a .sct file and the coding of its blocks, as doc/formats.md gives them. It is
 * shared by the writer and the readers; everything else goes through trace.h and writer.h. */
#ifndef SEECUBE_TRACE_SCT_LAYOUT_H
#define SEECUBE_TRACE_SCT_LAYOUT_H

#include "base/storage/scratch.h"
#include "base/varint.h"
#include "trace/event_record.h"
#include "trace/info.h"

#include <string.h>

#define SCT_MAGIC "\x89SCT\r\n\x1a\n"

enum {
    SCT_VERSION = 1,
    SCT_MAGIC_SIZE = 8,
    SCT_HEADER_SIZE = 16,
    SCT_BLOCK_HEADER_SIZE = 24,
    SCT_CONTENTS_ROW_SIZE = 16,
    SCT_MOST_CONTENTS = 1024,
    SCT_BLOCK_ITEMS = 2048, /* the most events or messages in a block */
    SCT_MOST_BLOCK_SIZE = SCT_BLOCK_HEADER_SIZE + 128 + SCT_BLOCK_ITEMS * 96,
};

#define SCT_TYPE(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum {
    SCT_EVENTS = SCT_TYPE('E', 'V', 'T', 'S'),
    SCT_MESSAGES = SCT_TYPE('M', 'S', 'G', 'S'),
    SCT_EVENT_DIRECTORY = SCT_TYPE('E', 'D', 'I', 'R'),
    SCT_MESSAGE_DIRECTORY = SCT_TYPE('M', 'D', 'I', 'R'),
    SCT_INFO = SCT_TYPE('I', 'N', 'F', 'O'),
    SCT_INDEX = SCT_TYPE('i', 'n', 'd', 'x'),
    SCT_CHOICES = SCT_TYPE('n', 'e', 't', 'w'),
    SCT_CONTENTS = SCT_TYPE('T', 'O', 'C', ' '),
    SCT_OPTIONAL_BIT = 0x20, /* a type that starts in lower case may be skipped */
};

static inline uint64_t sct_little_endian(uint64_t value) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(value);
#else
    return value;
#endif
}

static inline uint64_t sct_load(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return sct_little_endian(value);
}

static inline void sct_store(uint8_t *at, uint64_t value) {
    value = sct_little_endian(value);
    memcpy(at, &value, sizeof value);
}

static inline uint64_t sct_padded(uint64_t size) {
    return (size + 7) & ~UINT64_C(7);
}

/* Ranks are stored plus 2: the front end is 0, and RANK_NONE is 1. */
static inline uint64_t sct_rank_code(Rank rank) {
    return (uint64_t)(rank - RANK_FRONT_END);
}

/* RANK_NONE for a rank that the trace does not have. */
static inline Rank sct_rank_of(uint64_t code, const TraceInfo *info) {
    if (code >= (uint64_t)info->rank_count + 2 ||
        (code == 0 && !(info->flags & TRACE_HAS_FRONT_END)))
        return RANK_NONE;
    return (Rank)code + RANK_FRONT_END;
}

/* Fills in the header of a block that has `size` bytes of content. */
void sct_write_block_header(uint8_t header[SCT_BLOCK_HEADER_SIZE], uint32_t type,
                            const void *content, uint64_t size);

/* The same from the checksum, which is the content's XXH3 with the type as its seed. */
void sct_store_block_header(uint8_t header[SCT_BLOCK_HEADER_SIZE], uint32_t type, uint64_t size,
                            uint64_t checksum);

/* Completes a block whose content follows its header and stops at `end`, and pads it. Returns its
 * size in bytes. 8 bytes after `end` must be writable. */
size_t sct_finish_block(uint8_t *header, uint32_t type, uint8_t *end);

/* What a directory records about one block of events or messages. */
typedef struct {
    uint64_t offset;
    uint64_t first;        /* the number of its first item */
    uint64_t sends_before; /* in earlier blocks of events */
    Nanos from, to;        /* the times of its first and last item */
    uint32_t count;
    uint16_t sends, marks;
} SctEntry;

/* The encoders take 1 to SCT_BLOCK_ITEMS items, describe them in `entry` except for its place in
 * the file, and return the end of what they wrote. The decoders are false if anything is invalid.
 */

uint8_t *sct_encode_events(const Event *events, uint32_t count, uint8_t *out, SctEntry *entry);

/* The same from records, whose streams are as rank_number gives them. */
uint8_t *sct_encode_records(const RecordRun *run, const TraceInfo *info, uint8_t *out,
                            SctEntry *entry);
bool sct_decode_events(VarintReader content, const SctEntry *entry, const TraceInfo *info,
                       Event *events);

uint8_t *sct_encode_messages(const Message *messages, uint32_t count, uint8_t *out,
                             SctEntry *entry);
bool sct_check_messages(VarintReader content, const SctEntry *entry, const TraceInfo *info);

enum { SCT_MESSAGE_COLUMNS = 9 };

/* Where the cells of a block of messages are. It borrows the content. */
typedef struct {
    const uint8_t *rows;
    size_t row_size;
    uint64_t least[SCT_MESSAGE_COLUMNS], masks[SCT_MESSAGE_COLUMNS];
    uint8_t offsets[SCT_MESSAGE_COLUMNS];
} SctMessageRows;

/* For content that has passed sct_check_messages. */
void sct_find_message_rows(const uint8_t *content, SctMessageRows *rows);

/* Decodes one message, except for its id. */
void sct_decode_message(const SctMessageRows *rows, uint32_t row, Message *message);

bool sct_encode_info(const TraceInfo *info, Scratch *out, Error *error);

/* `info` has been set up by trace_info_init. Invalid content sets `content->overrun`. */
bool sct_decode_info(VarintReader *content, TraceInfo *info, Error *error);

#endif
