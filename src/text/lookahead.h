/* Reads lines in runs, and if it may, on a second thread ahead of their use. That thread also does
 * the part of parsing that does not depend on what earlier lines meant. Its result for a line is
 * the line's digest. */
#ifndef SEECUBE_TEXT_LOOKAHEAD_H
#define SEECUBE_TEXT_LOOKAHEAD_H

#include "text/lines.h"

/* Consecutive lines. */
typedef struct {
    size_t count;
    uint64_t first_number;
    const char *text;
    const LinePlace *places;
    const void *digests; /* one for each line */
    bool unfinished;     /* the last line has no line feed */
    uint64_t consumed;   /* what lines_consumed gave after the last line */
} LineRun;

static inline Line line_of_run(const LineRun *run, size_t at) {
    return (Line){{run->text + run->places[at].start, run->places[at].length},
                  run->first_number + at,
                  run->unfinished && at + 1 == run->count};
}

typedef struct {
    void (*make)(void *context, const LineRun *lines, void *digests); /* for all lines, in order */
    void *context;
    size_t size; /* of a digest, in bytes */
} Digester;

typedef struct Lookahead Lookahead;

/* `lines` and the digester's context are borrowed. They are in use until lookahead_next has come to
 * the end or has failed, or else until closing. */
Lookahead *lookahead_open(LineReader *lines, const Digester *digester, bool uses_thread,
                          Error *error);
void lookahead_close(Lookahead *ahead);

/* As lines_next. The run may be empty, and is valid until the next call. */
Next lookahead_next(Lookahead *ahead, LineRun *run, Error *error);

#endif
