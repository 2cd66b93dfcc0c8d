/* What `messages` and `dump` share: a selection of a trace goes out as many short rows of text. */
#ifndef SEECUBE_CLI_LISTING_H
#define SEECUBE_CLI_LISTING_H

#include "cli/command.h"
#include "model/selection.h"

enum { LISTING_BUFFER = 1 << 16, LISTING_ROOM = 512 };

/* Writes a name in some format's notation. */
typedef void (*NameEncoder)(FILE *stream, const char *name);

typedef struct {
    const Trace *trace;
    const TraceInfo *info;
    Model model;
    const Progress *progress;

    FILE *stream; /* may be written to directly before the first listing_ call */
    const char *stream_name;
    char **encoded; /* by NameId, as needed */
    char *at;       /* in `buffer` */
    char buffer[LISTING_BUFFER + LISTING_ROOM];
} Listing;

/* Opens the inputs, and has `write` list them to `path` or, if that is NULL, to standard output. */
bool listing_run(const Invocation *invocation, const char *path,
                 bool (*write)(Listing *listing, Error *error), Error *error);

/* Call it after each row. Between two calls, or after a name, LISTING_ROOM bytes may be added. */
bool listing_make_room(Listing *listing, Error *error);

/* All of a listing's names must have the same encoder. */
bool listing_name(Listing *listing, NameId name, NameEncoder encode, Error *error);

static inline void listing_text(Listing *listing, const char *text) {
    char *at = listing->at;
    while (*text)
        *at++ = *text++;
    listing->at = at;
}

static inline void listing_number(Listing *listing, int64_t number) {
    listing->at = number_put(listing->at, number);
}

/* A number, "host", or nothing for RANK_NONE. */
static inline void listing_rank(Listing *listing, Rank rank) {
    if (rank >= 0)
        listing_number(listing, rank);
    else if (rank == RANK_HOST)
        listing_text(listing, "host");
}

static inline void listing_seconds(Listing *listing, Nanos time) {
    listing->at = nanos_put(listing->at, time);
}

/* The formats of `dump`. */
bool dump_table(Listing *listing, Error *error);
bool dump_chrome(Listing *listing, Error *error);

#endif
