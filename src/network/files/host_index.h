/* Finds a host in a list of names, whether each is short or fully qualified. */
#ifndef SEECUBE_NETWORK_FILES_HOST_INDEX_H
#define SEECUBE_NETWORK_FILES_HOST_INDEX_H

#include "base/error.h"
#include "base/span.h"

typedef struct {
    const char *name;
    uint32_t position;
} HostEntry;

typedef struct {
    HostEntry *entries; /* from the heap, and sorted without regard to letter case */
    size_t count;
} HostIndex;

/* The names are borrowed. Those that are NULL are left out. */
bool host_index_init(HostIndex *index, const char *const *names, size_t count, Error *error);

/* Returns how many of the names match equally well: 0, 1, or 2 for several. The same name is best,
 * then the same in another letter case, and then one with a domain less or more. */
size_t host_index_find(const HostIndex *index, Span name, uint32_t positions[2]);

#endif
