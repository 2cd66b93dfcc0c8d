#include "formats/paje/links.h"

#include "base/memory.h"

#include <stdlib.h>

static bool add_end(PajeLinks *links, uint64_t *newest, const LinkEnd *end, Error *error) {
    size_t position = links->first_free;
    if (position > 0) {
        links->first_free = links->ends[position].next;
    } else {
        if (!ARRAY_RESERVE(links->ends, links->capacity, links->count + 2, error))
            return false;
        position = ++links->count;
    }
    size_t next = *newest > 0 ? links->ends[*newest].next : position;
    links->ends[position] =
        (LinkEnd){end->id, end->bytes, end->rank, end->is_start, end->tag, next};
    if (*newest > 0)
        links->ends[*newest].next = position;
    *newest = position;
    return true;
}

bool paje_links_pair(PajeLinks *links, uint64_t key, LinkEnd *end, LinkEnd *other, Error *error) {
    uint64_t *newest = map_insert(&links->newest, key, error);
    if (!newest)
        return false;
    if (*newest == 0 || links->ends[*newest].is_start == end->is_start) {
        end->id = links->next_id++;
        *other = (LinkEnd){.rank = RANK_NONE};
        return add_end(links, newest, end, error);
    }
    size_t oldest = links->ends[*newest].next;
    *other = links->ends[oldest];
    end->id = other->id;
    if (oldest == *newest)
        map_remove(&links->newest, key, NULL);
    else
        links->ends[*newest].next = other->next;
    links->ends[oldest].next = links->first_free;
    links->first_free = oldest;
    return true;
}

void paje_links_free(PajeLinks *links) {
    map_free(&links->newest);
    free(links->ends);
}
