#include "merge/clocks/fit/median.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

void median_offer(Median *median, double value) {
    if (median->offered++ & ((UINT64_C(1) << median->thinning) - 1))
        return;
    if (median->count == COUNT_OF(median->kept)) {
        median->count /= 2;
        median->thinning++;
        for (size_t i = 0; i < median->count; i++)
            median->kept[i] = median->kept[2 * i];
    }
    median->kept[median->count++] = value;
}

void median_clear(Median *median) {
    median->count = 0;
    median->offered = 0;
    median->thinning = 0;
}

static int compare_doubles(const void *a, const void *b) {
    return COMPARED(*(const double *)a, *(const double *)b);
}

double median_value(Median *median) {
    qsort(median->kept, median->count, sizeof(double), compare_doubles);
    return median->count > 0 ? median->kept[(median->count - 1) / 2] : 0;
}
