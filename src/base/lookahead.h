/* Reads lines on a second thread, ahead of their use. That thread also does the part of parsing
 * that does not depend on what earlier lines meant, and hands it over as each line's digest. */
#ifndef SEECUBE_BASE_LOOKAHEAD_H
#define SEECUBE_BASE_LOOKAHEAD_H

#include "base/lines.h"

typedef struct {
    void (*make)(void *context, const Line *line, void *digest); /* for every line, in order */
    void *context;
    size_t size; /* of a digest */
} Digester;

typedef struct Lookahead Lookahead;

/* `lines` and the digester's context are borrowed. They are in use until lookahead_next has come to
 * the end or has failed, or else until closing. */
Lookahead *lookahead_open(LineReader *lines, const Digester *digester, Error *error);
void lookahead_close(Lookahead *ahead);

/* As lines_next and lines_consumed. */
Next lookahead_next(Lookahead *ahead, Line *line, Error *error);
uint64_t lookahead_consumed(const Lookahead *ahead);

#endif
