/* A line of a PICL trace, in any of its three dialects. See doc/tracers.md.
 * This is a send of 64 bytes, of type 7, from node 0 to node 1 at 200 us:
 *
 *   old, compact   4 0 200 0 1 7 64
 *   old, verbose   send  clock 0 200 node 0 to 1 type 7 lth 64
 *   new            -3 -21 0.000200 0 0 3 2 64 7 1
 *
 * The record types that are read are the cases in old.c and new.c. */
#ifndef SEECUBE_FORMATS_PICL_RECORD_H
#define SEECUBE_FORMATS_PICL_RECORD_H

#include "base/error.h"
#include "base/nanos.h"
#include "base/span.h"

typedef enum { PICL_COMPACT, PICL_VERBOSE, PICL_NEW } PiclDialect;

/* Record types of the old format. */
enum {
    PICL_SEND = 4,
    PICL_RECV = 6,
    PICL_RECV_BLOCKING = 7,
    PICL_RECV_WAKING = 8,
    PICL_SYNC = 10,
    PICL_COMPSTATS = 11,
    PICL_COMMSTATS = 12,
    PICL_MARK = 15,
    PICL_MESSAGE = 16,
    PICL_STOP = 17,
    PICL_BLOCK_BEGIN = 20,
    PICL_BLOCK_END = 21,
    PICL_MARK_ARRAY = 22,
    PICL_LAST_OLD_TYPE = 24,
};

/* Record types of the new format. */
enum { PICL_INSTANT = -2, PICL_ENTRY = -3, PICL_EXIT = -4, PICL_LABEL = -5, PICL_REMARK = -7 };

enum { PICL_FRONT_END = -32768, PICL_EVERY_NODE = -1, PICL_MOST_VALUES = 6 };

typedef struct {
    uint64_t line;
    int64_t type;  /* 0 for a verbose name that we do not know */
    int64_t event; /* in the new format */
    Nanos time;
    int64_t node;
    Span data; /* the text after the fixed fields; it points into the line */

    /* The whole numbers that the data starts with. The labels of a verbose line are left out. */
    int64_t values[PICL_MOST_VALUES];
    size_t value_count;
} PiclRecord;

PiclDialect picl_dialect_of(Span line);

/* On failure `error` holds the cause alone. */
bool picl_record_parse(Span line, PiclDialect dialect, PiclRecord *record, Error *error);

#endif
