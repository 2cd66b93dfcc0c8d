/* The composer paints a Frame: its views side by side, with captions, legends, the clock and a note
 * on what is inferred. The window and every export draw through it, so they cannot differ. */
#ifndef SEECUBE_COMPOSE_COMPOSER_H
#define SEECUBE_COMPOSE_COMPOSER_H

#include "compose/frame.h"
#include "network/part.h"

/* A composer caches layouts and rasterised scenes, and rebuilds them when their inputs change. A
 * picture depends only on the Frame and the size. Each composer belongs to one thread, and
 * to one kind of canvas. */
typedef struct Composer Composer;

Composer *composer_new(Error *error);
void composer_free(Composer *composer);

/* Paints every pixel. */
bool composer_paint(Composer *composer, const Frame *frame, Canvas *canvas, Error *error);

/* The pixels of height that all but the views take in a picture this wide, at the frame's `scale`,
 * which must be set. */
int composer_border_height(Composer *composer, const Frame *frame, int width);

/* The calls below refer to the last picture painted, and take the frame that it shows. Coordinates
 * are pixels of that picture. */

/* Which view is at a pixel. False if none is. */
bool composer_view_at(const Composer *composer, int x, int y, size_t *view);

/* Where a view's drawing is, without its caption. */
Box composer_view_box(const Composer *composer, size_t view);

/* Which side of a comparison (0 or 1) is at `x`, and where a view's drawing is on a side. */
size_t composer_side_at(const Composer *composer, int x);
Box composer_side_box(const Composer *composer, size_t side, size_t view);

/* For navigate.c: a view's tile, or NULL if there is none. */
struct Tile *composer_tile(const Composer *composer, size_t side, size_t view);

/* For navigate.c: the part of a side's network, or NULL if the picture is of another. */
const NetworkPart *composer_part(const Composer *composer, const Frame *frame, size_t side);

/* Whether a legend is at a pixel. `*palette` gets its palette, or NULL for the critical path. */
bool composer_legend_at(Composer *composer, const Frame *frame, int x, int y,
                        const Palette **palette);

/* What is at a pixel. The target belongs to the side at `x`. */
Pick composer_pick(Composer *composer, const Frame *frame, int x, int y);

/* A view's camera after zooming by `factor` about a pixel, after a drag by so many pixels, and with
 * a side's node in the middle and large enough to read. */
Camera composer_zoomed(const Composer *composer, const Frame *frame, size_t view, double factor,
                       int x, int y);
Camera composer_panned(const Composer *composer, const Frame *frame, size_t view, int dx, int dy);
Camera composer_centred(const Composer *composer, const Frame *frame, size_t side, size_t view,
                        NodeId node);

/* The camera after zooming by `factor` about the middle. Zooming in also centres the selected node
 * or channel, if it is visible. */
Camera composer_zoomed_to_selection(const Composer *composer, const Frame *frame, size_t view,
                                    double factor);

#endif
