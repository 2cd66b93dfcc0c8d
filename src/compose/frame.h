/* Composes a frame: views side by side, with captions, legends, the clock and what is inferred.
 * The window and every export draw through here, so they cannot differ. */
#ifndef SEECUBE_COMPOSE_FRAME_H
#define SEECUBE_COMPOSE_FRAME_H

#include "views/charts/chart.h"

/* What a second side has of its own. The fields mean what the frame's do. */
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
    Nanos window; /* as chosen, for the colours; play may widen the sampler's. 0 is the default */
    Target selection;
    bool mark_current; /* outline views[current], for a window with several */
    size_t current;
    const CriticalPath *path; /* of the sampler's index, to be drawn; or NULL */
    FrameSide versus;         /* shown in the same views and colours, to the right */
} Frame;

/* Keeps layouts and rasterised scenes between frames, and renews them when what they came from
 * changes, the index included. A picture depends only on the Frame and the size. One thread. */
typedef struct Composer Composer;

Composer *composer_new(Error *error);
void composer_free(Composer *composer);

/* Paints every pixel. */
bool composer_paint(Composer *composer, const Frame *frame, Canvas *canvas, Error *error);

/* The calls below speak of the last picture painted, and take the frame that it was painted of. */

/* Which view is at a pixel. False if none is. */
bool composer_view_at(const Composer *composer, int x, int y, size_t *view);

/* Where a view's drawing is, without its caption. */
Box composer_view_box(const Composer *composer, size_t view);

/* 1 for a column of the second side, and else 0; and where a view's drawing is on that side. */
size_t composer_side_at(const Composer *composer, int x);
Box composer_side_box(const Composer *composer, size_t side, size_t view);

/* Its target is of the side at `x`. */
Pick composer_pick(Composer *composer, const Frame *frame, int x, int y);

/* A view's camera after zooming by `factor` about a pixel, after a drag by so many pixels, and
 * with a node in the middle and large enough to read. */
Camera composer_zoomed(const Composer *composer, const Frame *frame, size_t view, double factor,
                       int x, int y);
Camera composer_panned(const Composer *composer, const Frame *frame, size_t view, int dx, int dy);
Camera composer_centred(const Composer *composer, const Frame *frame, size_t view, NodeId node);

/* After zooming by `factor` about the middle, or in on a selected node or channel that is in sight.
 */
Camera composer_closed_in(const Composer *composer, const Frame *frame, size_t view, double factor);

#endif
