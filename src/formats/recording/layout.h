/* The layout of a recording's files, which the collector writes and the reader reads. It needs no
 * library. doc/recording-format.md describes it, and files of every version must stay readable. */
#ifndef SEECUBE_FORMATS_RECORDING_LAYOUT_H
#define SEECUBE_FORMATS_RECORDING_LAYOUT_H

#include "base/varint.h"

#include <stddef.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A file starts with this text, and then a byte for the version. */
#define RECORDING_MAGIC "\x89SCREC\n"
#define RECORDING_ENDING ".scr"

enum { RECORDING_VERSION = 1, RECORDING_HEAD_SIZE = sizeof RECORDING_MAGIC };

/* Blocks follow. Each has a word with its size, a word with its checksum, and whole records. */
enum {
    BLOCK_HEAD_SIZE = 8,
    BLOCK_MOST_BYTES = 1 << 20,
    BLOCK_AFTER_PAUSE = 1 << 30, /* in the first word: the rank has paused by the block's end */
};

/* The numbers are stored: add only at the end. The comments list each type's numbers and text. */
typedef enum {
    RECORD_TEXT,    /* length, and so many bytes, which add to the text of the next record */
    RECORD_RANK,    /* rank, rank count; the host */
    RECORD_ALIVE,   /* a time up to which nothing more has happened */
    RECORD_END,     /* the rank has finished */
    RECORD_THREAD,  /* the thread of the records that follow */
    RECORD_COMM,    /* their communicator */
    RECORD_COMMENT, /* a comment line of the table format */
    RECORD_MODULE,  /* defines the next module; its identity, NUL, its path */
    RECORD_SITE,    /* defines the next site: module, address; the MPI function */
    RECORD_PLACE,   /* address, line; a module's identity, NUL, function, NUL, source file */
    RECORD_SKIPPED, /* count, SkippedKind, peer, tag */
    RECORD_PAUSE,
    RECORD_RESUME,
    RECORD_SEND, /* this and the next four: peer, bytes, tag */
    RECORD_RECV,
    RECORD_POST,
    RECORD_PUT,
    RECORD_GET,
    RECORD_SENT,
    RECORD_CANCEL,
    RECORD_DONE,  /* peer */
    RECORD_SHARE, /* peer, bytes */
    RECORD_STATE, /* the activity */
    RECORD_MARK,  /* the name */
    RECORD_ENTER, /* the name */
    RECORD_LEAVE,
    RECORD_CALL_SEND, /* this and the next two: peer */
    RECORD_CALL_WAIT,
    RECORD_CALL_IO,
    RECORD_CALL_COLLECTIVE, /* root, bytes */
    RECORD_RETURN,
    RECORD_TYPE_COUNT
} RecordType;

/* A record's first byte has its type, and says which of these come before its own numbers. */
enum {
    RECORD_TYPE_MASK = 31,
    RECORD_HAS_TIME = 32,     /* the change of the time, in nanoseconds */
    RECORD_HAS_SITE = 64,     /* a site's number, from 1 */
    RECORD_HAS_REQUEST = 128, /* the difference from the last request */
};

typedef enum { SKIPPED_SENDS, SKIPPED_RECEIVES, SKIPPED_COLLECTIVES } SkippedKind;

enum { RECORD_MOST_NUMBERS = 4, RECORD_MOST_BYTES = 1 + 7 * VARINT_MOST_BYTES };

static inline unsigned record_number_count(RecordType type) {
    static const uint8_t counts[RECORD_TYPE_MASK + 1] = {[RECORD_TEXT] = 1,
                                                         [RECORD_RANK] = 2,
                                                         [RECORD_ALIVE] = 1,
                                                         [RECORD_THREAD] = 1,
                                                         [RECORD_COMM] = 1,
                                                         [RECORD_SITE] = 2,
                                                         [RECORD_PLACE] = 2,
                                                         [RECORD_SKIPPED] = 4,
                                                         [RECORD_SEND] = 3,
                                                         [RECORD_RECV] = 3,
                                                         [RECORD_POST] = 3,
                                                         [RECORD_PUT] = 3,
                                                         [RECORD_GET] = 3,
                                                         [RECORD_DONE] = 1,
                                                         [RECORD_SHARE] = 2,
                                                         [RECORD_CALL_SEND] = 1,
                                                         [RECORD_CALL_IO] = 1,
                                                         [RECORD_CALL_WAIT] = 1,
                                                         [RECORD_CALL_COLLECTIVE] = 2};
    return counts[type];
}

/* Writes a record that has no time, site or request, and returns its end. */
static inline uint8_t *record_put(uint8_t *out, RecordType type, const int64_t *numbers) {
    *out++ = (uint8_t)type;
    for (unsigned i = 0; numbers && i < record_number_count(type); i++)
        out = varint_put_signed(out, numbers[i]);
    return out;
}

static inline uint8_t *record_put_text(uint8_t *out, const char *text, size_t length) {
    out = record_put(out, RECORD_TEXT, (int64_t[RECORD_MOST_NUMBERS]){(int64_t)length});
    memcpy(out, text, length);
    return out + length;
}

static inline void recording_put_head(uint8_t out[RECORDING_HEAD_SIZE]) {
    memcpy(out, RECORDING_MAGIC, RECORDING_HEAD_SIZE);
    out[RECORDING_HEAD_SIZE - 1] = RECORDING_VERSION;
}

static inline uint32_t block_word(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint32_t block_checksum(const uint8_t *block, uint32_t first_word) {
    return XXH32(block + BLOCK_HEAD_SIZE, first_word & ~(uint32_t)BLOCK_AFTER_PAUSE, first_word);
}

/* Fills in the head of a block whose records end at `end`, and returns its whole size. */
static inline size_t block_seal(uint8_t *block, const uint8_t *end, bool after_pause) {
    uint32_t word =
        (uint32_t)(end - block - BLOCK_HEAD_SIZE) | (after_pause ? BLOCK_AFTER_PAUSE : 0U);
    uint64_t head = word | (uint64_t)block_checksum(block, word) << 32;
    for (int i = 0; i < BLOCK_HEAD_SIZE; i++)
        block[i] = (uint8_t)(head >> 8 * i);
    return (size_t)(end - block);
}

/* A module's identity is its build id in hexadecimal or, if it has none, its file's size and time
 * of change in this form. */
#define MODULE_STAMP_FORMAT "%lld@%lld.%09ld"

enum { MODULE_IDENTITY_SIZE = 132 };

static inline void module_identity_of_build(const uint8_t *id, size_t size,
                                            char identity[MODULE_IDENTITY_SIZE]) {
    for (size_t i = 0; i < size && i < (MODULE_IDENTITY_SIZE - 1) / 2; i++) {
        *identity++ = "0123456789abcdef"[id[i] >> 4];
        *identity++ = "0123456789abcdef"[id[i] & 15];
    }
    *identity = '\0';
}

#endif
