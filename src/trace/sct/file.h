/* An open .sct file, and checked access to its blocks. It is private to src/trace/. */
#ifndef SEECUBE_TRACE_SCT_FILE_H
#define SEECUBE_TRACE_SCT_FILE_H

#include "base/storage/mapping.h"
#include "trace/sct/directory.h"

#include <stdatomic.h>

/* A file up to this size is read and checked whole when it is opened, which nobody could notice. */
enum { SCT_SMALL_FILE = 4 << 20 };

/* It owns all that it points to. */
typedef struct Trace {
    char *name;
    const uint8_t *bytes; /* the file */
    size_t size;
    uint8_t *copy;    /* holds the bytes of a user's file that is small */
    Mapping *mapping; /* holds those of a large one; with neither, `bytes` is a plain map */
    TraceInfo info;
    SctDirectory events, messages;
    atomic_bool *checked; /* by block of messages: it has passed its checks */
    const uint8_t *index;
    size_t index_size;

    /* A snapshot has its directory of events here, and its messages as a plain array. */
    ScratchView live_entries, live_messages;
} Trace;

/* Finds a block's content without reading it. False if its header is bad. */
bool sct_locate_block(const Trace *trace, uint64_t offset, uint32_t type, VarintReader *content);

/* Gives the content of the block at `offset`, if it has this type and its checksum holds. */
bool sct_open_block(const Trace *trace, uint64_t offset, uint32_t type, VarintReader *content,
                    Error *error);

/* Sets the error for a damaged file and returns false. `what` names the damage, as "bad events". */
bool sct_damaged(const Trace *trace, const char *what, uint64_t offset, Error *error);

#endif
