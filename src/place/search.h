/* Searches for good mappings by their traffic alone: it starts from several, shortens their routes,
 * and then cools the hottest channels of the best. The work is counted, not timed, so the result is
 * the same on any number of cores. */
#ifndef SEECUBE_PLACE_SEARCH_H
#define SEECUBE_PLACE_SEARCH_H

#include "place/problem.h"

enum { SEARCH_MOST_CANDIDATES = 5 };

/* They differ from each other and from the present mapping. The most promising come first. */
typedef struct {
    uint32_t *mappings[SEARCH_MOST_CANDIDATES];
    size_t count;
} Candidates;

/* A quick search does about a tenth of the work. Free the candidates also after a failure. */
bool search_mappings(MappingProblem problem, bool quick, const Progress *progress,
                     Candidates *candidates, Error *error);
void candidates_free(Candidates *candidates);

#endif
