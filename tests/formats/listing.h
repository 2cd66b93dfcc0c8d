/* Reads traces without merging them, and lists what came out as text. */
#ifndef SEECUBE_TESTS_FORMATS_LISTING_H
#define SEECUBE_TESTS_FORMATS_LISTING_H

#include "support/support.h"

#include "formats/formats.h"

/* The texts live until the program ends. */
typedef struct {
    bool ok;
    const char *error;
    /* A line each, by file and then as they were given: "time rank kind" and what else is not 0,
     * as "100 0 send peer=3 tag=7". */
    const char *events;
    const char *findings; /* a line each, after "warning: " or "note: " */
    const char *facts;    /* a line each: "format table", "comm 3: 0 2", "host 1: alpha" */
    uint32_t rank_count;
    unsigned flags;
    uint64_t skipped;
} Listing;

Listing listing_read(const ReadRequest *request);

/* `paths` ends with NULL. */
Listing listing_of_paths(const char *const *paths);
#define LISTING_OF(...) listing_of_paths((const char *const[]){__VA_ARGS__, NULL})

/* These read a file "t.csv" that holds `text`. The first fails the test unless it loads, and the
 * last unless it does not; that returns the error from the file's name on. */
Listing listing_of_text(const char *text);
Listing listing_of_text_leniently(const char *text);
const char *listing_refusal(const char *text);

#endif
