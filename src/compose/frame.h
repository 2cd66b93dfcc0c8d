/* A Frame says what one picture shows: which views, of which trace, at what time and in which
 * colours. composer.h paints it. */
#ifndef SEECUBE_COMPOSE_FRAME_H
#define SEECUBE_COMPOSE_FRAME_H

#include "views/charts/chart.h"

/* A comparison shows two runs, called sides. These are the second side's own fields; they mean the
 * same as in Frame. */
typedef struct {
    Sampler *sampler; /* NULL if there is no second side */
    const char *title;
    Target selection;
    const CriticalPath *path;
} FrameSide;

/* All borrowed for the call. */
typedef struct {
    Sampler *sampler; /* already at the frame's time and window; composers may share one */
    const char *title;
    const ViewSpec *views;
    size_t view_count;
    const Scheme *scheme;
    double text_scale; /* 1 is normal; text also grows with the size of the picture */
    TimeRange range;   /* shown on time axes */
    /* The averaging window that the user chose, or 0 for the default. The colours are fitted to it,
     * and not to the sampler's, which play may widen. */
    Nanos window;
    Target selection;
    bool mark_current; /* outline views[current], for a window with several */
    size_t current;
    const CriticalPath *path; /* of the sampler's index, to be drawn; or NULL */
    FrameSide versus;         /* shown in the same views and colours, to the right */

    const char *heading; /* in place of the title or of a comparison's result; or NULL */
    ShortText round;     /* "round 3 of 6", of the first side, to go before the clock; or empty */
    bool no_header, no_clock;
    double scale; /* of text and lines, as in FrameContext; 0 follows text_scale and the size */
    bool stacked; /* the second side is under the first; picking does not know of this */
} Frame;

#endif
