/* The interface of a chart, which is a view that reads the state and draws itself. The frame around
 * it adds its caption and its legends. */
#ifndef SEECUBE_VIEWS_CHARTS_CHART_H
#define SEECUBE_VIEWS_CHARTS_CHART_H

#include "analysis/waits/path.h"
#include "color/palette.h"
#include "draw/typeface.h"
#include "query/sampler.h"
#include "views/view.h"

/* All borrowed for the call. */
typedef struct {
    const ViewSpec *spec;
    Sampler *sampler; /* at the frame's time; do not move it */
    const Scheme *scheme;
    PaletteSet *palettes;
    Typeface *typeface;
    double scale;             /* of text and lines: 1 gives text of 13 pixels */
    TimeRange range;          /* for a time axis */
    const Target *selection;  /* or NULL */
    const CriticalPath *path; /* of the sampler's index, or NULL */
    uint64_t source;          /* a hash of what else the palettes depend on, for caches */
    bool no_cursor;           /* a time axis does not mark the frame's time */
} ChartContext;

static inline const Theme *chart_theme(const ChartContext *context) {
    return scheme_theme(context->scheme);
}

static inline const Placement *chart_placement(const ChartContext *context) {
    return &index_model(sampler_index(context->sampler))->placement;
}

/* What is under the pointer. */
typedef struct {
    Target target;
    bool has_time; /* the pointer is over a time axis, at `time` */
    Nanos time;
    char text[160]; /* what the chart says of this spot, if there is no target to describe */
} Pick;

enum { CHART_MOST_LEGENDS = 2 };

typedef struct Chart {
    /* Each open chart gets `memory_size` bytes of zeroed memory for its caches and its last layout.
     * `release` frees what that memory points to, and may be NULL. */
    size_t memory_size;
    void (*release)(void *memory);

    /* Paints every pixel. The result depends on the context and the size, never on the caches. */
    bool (*paint)(void *memory, const ChartContext *context, Canvas *canvas, Error *error);

    /* Fills in a zeroed pick for a pixel of the last canvas painted. */
    void (*pick)(void *memory, const ChartContext *context, int x, int y, Pick *pick);

    /* Lists the parameters whose colours it uses, and returns how many. It may be NULL. */
    size_t (*legends)(const ViewSpec *spec, ParameterId parameters[CHART_MOST_LEGENDS]);
} Chart;

#endif
