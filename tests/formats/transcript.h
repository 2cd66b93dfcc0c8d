/* What a reader delivers, as text that a test can compare with one worked out by hand. */
#ifndef SEECUBE_FORMATS_TRANSCRIPT_H
#define SEECUBE_FORMATS_TRANSCRIPT_H

#include "support/support.h"

#include "trace/info.h"

/* The texts live until the program ends. */
typedef struct {
    const char *error;    /* "" if the trace was read */
    const char *findings; /* one a line */
    const char *hosts;    /* by rank, each followed by a blank */
    const char *comms;    /* as "1: 0 2; " */
    uint32_t rank_count;
    unsigned flags;

    /* For each of the first ranks, its events in the order of time, as "2 send 1 tag=7 bytes=64; ".
     * Times are microseconds. `regions` has the enters and leaves, and `events` the rest. */
    const char *events[4], *regions[4];
} Transcript;

Transcript transcript_of(const char *path);
Transcript transcript_of_lenient(const char *path);

/* Fails the test unless the trace can be read. */
Transcript transcript_read(const char *path);

#endif
