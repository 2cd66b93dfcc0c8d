/* The counts behind a histogram. The bins and the highest possible count follow from the whole
 * trace and not from the moment, so that the axes hold still in play. */
#ifndef SEECUBE_VIEWS_CHARTS_BINS_H
#define SEECUBE_VIEWS_CHARTS_BINS_H

#include "views/charts/chart.h"

enum { MOST_BINS = DISTRIBUTION_CATEGORIES + 4 };

typedef struct {
    double low, high; /* equal if it holds one value */
    const char *name; /* of a category, valid as long as the palette; else NULL */
    Rgb color;
    uint64_t count;
    uint64_t final_count; /* for messages: at the end of the trace */
} Bin;

typedef struct {
    Bin bins[MOST_BINS];
    size_t count;
    size_t singles; /* this many bins hold one value each; the rest divide `scale` evenly */
    Scale scale;
    ValueType type;
    bool whole;           /* values are integers; a bin then includes `low`, else `high` */
    const char *noun;     /* what is counted, in the singular */
    const char *quantity; /* what the values are */
    uint64_t ceiling;     /* no count is higher */
    size_t selected;      /* the bin that holds the selection, or MOST_BINS */
} Bins;

/* What is kept from frame to frame. It starts zeroed, and owns no memory. */
typedef struct {
    uint64_t index_key;
    bool has_tally, has_distribution, has_totals;
    uint64_t totals[OBJECT_PAIR + 1]; /* of each kind of object, in the part that the job uses */
    MessageTally final_tally;
    ParameterId parameter;
    Distribution distribution;
} BinCache;

bool bins_count(Bins *bins, BinCache *cache, const ChartContext *context, Error *error);

#endif
