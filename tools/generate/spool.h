/* Buffered output to one file, or to a file for each node. A file is open only while its buffer is
 * written out, so any number of files need bounded memory and one descriptor. */
#ifndef SEECUBE_GENERATE_SPOOL_H
#define SEECUBE_GENERATE_SPOOL_H

#include "base/error.h"

#include <stddef.h>

enum { SPOOL_LONGEST_ROW = 128 };

typedef struct {
    const char *path; /* a folder that is new or empty; or, if `single`, a file or "-" */
    bool single;
    bool gzip;
} SpoolDestination;

typedef struct Spool Spool;

/* Each file starts with `header`. The texts must outlive the spool. */
Spool *spool_open(const SpoolDestination *destination, uint32_t nodes, const char *header,
                  Error *error);

/* Room for one row of a node; NULL on failure. spool_end_row takes the end of what was written. */
char *spool_begin_row(Spool *spool, uint32_t node, Error *error);
void spool_end_row(Spool *spool, const char *end);

/* Each frees the spool. A failed commit, or a discard, leaves none of the files. */
bool spool_commit(Spool *spool, Error *error);
void spool_discard(Spool *spool);

#endif
