/* Buffered output for `messages` and `dump`, which write part of a trace as many short rows. */
#ifndef SEECUBE_CLI_LISTING_H
#define SEECUBE_CLI_LISTING_H

#include "cli/command.h"
#include "model/selection.h"

#include <string.h>

enum { LISTING_BUFFER = 1 << 16, LISTING_ROOM = 512 };

typedef struct {
    const Trace *trace;
    const TraceInfo *info;
    Model model;
    const Progress *progress;

    FILE *stream; /* may be written to directly before the first listing_ call */
    const char *stream_name;
    char **encoded; /* CSV cells by NameId, made on first use */
    char *at;       /* in `buffer` */
    char buffer[LISTING_BUFFER + LISTING_ROOM];
} TraceListing;

/* Opens the inputs, and has `write` list them to `path` or, if that is NULL, to standard output. */
bool listing_run(const Invocation *invocation, const char *path,
                 bool (*write)(TraceListing *listing, Error *error), Error *error);

/* Call it after each row. Between two calls, or after a name, LISTING_ROOM bytes may be added. */
bool listing_make_room(TraceListing *listing, Error *error);

/* Writes a name as a CSV cell. */
bool listing_name(TraceListing *listing, NameId name, Error *error);

static inline void listing_text(TraceListing *listing, const char *text) {
    char *at = listing->at;
    while (*text)
        *at++ = *text++;
    listing->at = at;
}

static inline void listing_number(TraceListing *listing, int64_t number) {
    listing->at = number_put(listing->at, number);
}

/* Writes a number, "host" for the front end, or nothing for RANK_NONE. Returns the end. */
static inline char *listing_put_rank(char *out, Rank rank) {
    return rank >= 0 ? number_put(out, rank) : stpcpy(out, rank == RANK_FRONT_END ? "host" : "");
}

static inline void listing_rank(TraceListing *listing, Rank rank) {
    listing->at = listing_put_rank(listing->at, rank);
}

static inline void listing_seconds(TraceListing *listing, Nanos time) {
    listing->at = nanos_put(listing->at, time);
}

#endif
