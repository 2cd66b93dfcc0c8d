/* Gathering values into a Distribution, and keeping one in an index. */
#ifndef SEECUBE_INDEX_DISTRIBUTION_H
#define SEECUBE_INDEX_DISTRIBUTION_H

#include "base/map.h"
#include "base/minmax.h"
#include "index/image.h"
#include "index/index.h"

#include <string.h>

/* A bin is the exponent of a double and the first four bits of its fraction, from 2^-88 up. */
enum {
    GATHERING_SHIFT = 48,
    GATHERING_FIRST_BIN = (1023 - 88) * 16,
    GATHERING_BINS = 184 * 16,
};

/* Zeroed, it is empty and ready. */
typedef struct {
    uint64_t looks, hits; /* values looked at, and those above 0: they give the share of zeros */
    double least, most;
    uint64_t bins[GATHERING_BINS];
} Gathering;

/* Takes a value above 0. */
static inline void gathering_add(Gathering *gathering, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int64_t bin = (int64_t)(bits >> GATHERING_SHIFT) - GATHERING_FIRST_BIN;
    gathering->bins[CLAMPED(bin, 0, GATHERING_BINS - 1)]++;
    if (value < gathering->least || gathering->most == 0)
        gathering->least = value;
    gathering->most = GREATER(gathering->most, value);
}

void distribution_of_values(const Gathering *gathering, Distribution *distribution);

/* Appends the commonest codes that are not listed yet. `weights` is by code, as a signed 64-bit
 * number. */
void distribution_add_categories(const Map *weights, Distribution *distribution);

/* They are written in the order of the parameters. */
bool distribution_write(ImageWriter *writer, const Distribution *distribution, Error *error);
bool distribution_read(const Image *image, ParameterId parameter, Distribution *distribution,
                       Error *error);

#endif
