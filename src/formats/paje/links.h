/* Pairs the two ends of Paje links by their key. It keeps only the links that are open. Either end
 * may come first, and a key may be used again: ends then pair first come, first served. */
#ifndef SEECUBE_FORMATS_PAJE_LINKS_H
#define SEECUBE_FORMATS_PAJE_LINKS_H

#include "base/map.h"
#include "network/placement.h"

typedef struct {
    uint64_t id; /* of the message */
    uint64_t bytes;
    Rank rank;
    bool is_start;
    int32_t tag;
    size_t next; /* in the ring of ends with its key, or in the free list */
} LinkEnd;

/* Zeroed, it is empty and ready. */
typedef struct {
    Map newest;    /* key to a position in `ends` */
    LinkEnd *ends; /* position 0 is not used */
    size_t count, capacity, first_free;
    uint64_t next_id;
} PajeLinks;

/* Gives `end` its id. `*other` becomes the opposite end, with RANK_NONE if that is still to come.
 */
bool paje_links_pair(PajeLinks *links, uint64_t key, LinkEnd *end, LinkEnd *other, Error *error);
void paje_links_free(PajeLinks *links);

#endif
