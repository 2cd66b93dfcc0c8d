/* For the composer: what surrounds the views. Above them are the title, the network and the clock;
 * below them the legends, and a line that says what is inferred or assumed. */
#ifndef SEECUBE_COMPOSE_BORDER_H
#define SEECUBE_COMPOSE_BORDER_H

#include "compose/context.h"

typedef struct {
    double scale; /* of text and lines, for the whole frame */
    Box header, views, legends, notes;
    int title_height; /* of a long title's own lines, at the top of the header; or 0 */
    /* The parameters that need a legend, each once. PARAMETER_COUNT stands for the critical
     * path. */
    ParameterId parameters[PARAMETER_COUNT + 1];
    bool passed[PARAMETER_COUNT + 1]; /* by legend: a value of this frame is past its end */
    size_t parameter_count, legends_across;
    char title[1024], note[1024];
    Nanos duration, end; /* of the longer trace, and of its range */
} Border;

/* Divides a picture of this size. It ignores the context's scale, and chooses `scale` itself. */
void border_plan(Border *border, const FrameContext *context, int width, int height);

/* A hash that changes when border_draw_static would draw something else. */
uint64_t border_key(const Border *border, const FrameContext *context);

/* Paints every pixel above and below the views. */
bool border_draw_static(const Border *border, const FrameContext *context, Canvas *canvas,
                        Error *error);

/* Whether a legend is at a pixel. `*palette` gets its palette, or NULL for the critical path. */
bool border_legend_at(const Border *border, const FrameContext *context, int x, int y,
                      const Palette **palette);

void border_draw_clock(const Border *border, const FrameContext *context, Canvas *canvas);

#endif
