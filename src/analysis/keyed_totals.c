#include "analysis/keyed_totals.h"

#include "base/minmax.h"

#include <stdlib.h>

void *keyed_totals_open(KeyedTotals *ledger, uint64_t key, Error *error) {
    uint64_t *position = map_insert(&ledger->positions, key, error);
    if (!position)
        return NULL;
    if (*position == 0) {
        if (!scratch_resize(&ledger->accounts, (ledger->count + 1) * ledger->account_size, error))
            return NULL;
        ((Account *)keyed_totals_at(ledger, ledger->count))->key = key;
        *position = ++ledger->count;
    }
    return keyed_totals_at(ledger, *position - 1);
}

static int compare_accounts(const void *a, const void *b) {
    const Account *first = a, *second = b;
    int order = COMPARED(second->amount, first->amount);
    return order ? order : COMPARED(first->key, second->key);
}

void accounts_rank(void *accounts, size_t count, size_t account_size) {
    if (count > 1)
        qsort(accounts, count, account_size, compare_accounts);
}

void keyed_totals_rank(KeyedTotals *ledger) {
    map_free(&ledger->positions);
    accounts_rank(ledger->accounts.bytes, ledger->count, ledger->account_size);
}

void keyed_totals_free(KeyedTotals *ledger) {
    scratch_free(&ledger->accounts);
    map_free(&ledger->positions);
}
