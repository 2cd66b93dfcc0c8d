/* Stores each set of Details once, for the threads that read events. */
#ifndef SEECUBE_MERGE_DETAILS_H
#define SEECUBE_MERGE_DETAILS_H

#include "base/map.h"
#include "merge/streams.h"

#include <pthread.h>

enum { DETAIL_CACHE_BITS = 12 };

typedef struct {
    pthread_mutex_t lock;
    Scratch *store; /* borrowed */
    Map numbers;    /* by hash. It forgets, so details may be stored twice. */
} DetailTable;

typedef struct {
    Details details;
    uint32_t number;
} CachedDetails;

/* One thread's recent details, which it finds without the lock. Zeroed, it is empty and ready. */
typedef struct {
    CachedDetails entries[1 << DETAIL_CACHE_BITS];
} DetailCache;

/* Gives the empty store its number 0. Free the table also after a failure. */
bool detail_table_init(DetailTable *table, Scratch *store, Error *error);
void detail_table_free(DetailTable *table);

bool details_intern(DetailTable *table, DetailCache *cache, const Details *details,
                    uint32_t *number, Error *error);

#endif
