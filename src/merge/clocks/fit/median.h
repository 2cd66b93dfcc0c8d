/* The median of up to about a thousand numbers, taken evenly from all that are offered. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_MEDIAN_H
#define SEECUBE_MERGE_CLOCKS_FIT_MEDIAN_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty and ready. */
typedef struct {
    double kept[1024];
    size_t count;
    uint64_t offered;
    unsigned thinning; /* one in two to this power is kept */
} Median;

void median_offer(Median *median, double value);

/* Empties it, more cheaply than zeroing does. */
void median_clear(Median *median);

/* 0 if none was offered. */
double median_value(Median *median);

#endif
