/* Accounts of one size, opened as their keys turn up and then ranked. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_KEYED_TOTALS_H
#define SEECUBE_ANALYSIS_KEYED_TOTALS_H

#include "base/map.h"
#include "base/scratch.h"

/* Every account starts with this. */
typedef struct {
    uint64_t key;
    int64_t amount;
} Account;

/* With only `account_size` set, it is empty and ready. */
typedef struct {
    size_t account_size;
    size_t count;
    Scratch accounts;
    Map positions; /* by key, from 1 */
} KeyedTotals;

/* Zeroed but for its key if it is new, and valid until the next call. NULL on failure. */
void *keyed_totals_open(KeyedTotals *ledger, uint64_t key, Error *error);

/* The greatest amount first, and then the least key. No account can be opened afterwards. */
void keyed_totals_rank(KeyedTotals *ledger);

/* The same order for an array of anything that starts with an Account. */
void accounts_rank(void *accounts, size_t count, size_t account_size);

static inline void *keyed_totals_at(const KeyedTotals *ledger, size_t position) {
    return (char *)ledger->accounts.bytes + position * ledger->account_size;
}

void keyed_totals_free(KeyedTotals *ledger);

#endif
