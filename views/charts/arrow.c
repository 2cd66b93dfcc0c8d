#include "views/charts/arrow.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "views/charts/plot.h"

#include <math.h>

Arrow arrow_of_flight(const ChartContext *context, int width, double source_y, double destination_y,
                      const Flight *flight) {
    const Message *message = &flight->message;
    Box area = {0, 0, width};
    Nanos received = message->receive == NANOS_NEVER ? flight->end : message->receive;
    return (Arrow){{plot_x_of(context, area, flight->start), source_y},
                   {plot_x_of(context, area, flight->end), destination_y},
                   plot_x_of(context, area, message->send),
                   plot_x_of(context, area, GREATER(received, flight->end))};
}

double arrow_length(Arrow arrow) {
    return hypot(arrow.to.x - arrow.from.x, arrow.to.y - arrow.from.y);
}

void arrow_draw(Canvas *inside, Arrow arrow, double width, double head, Rgb color, double opacity) {
    double length = arrow_length(arrow);
    if (length < 2 * width) {
        canvas_fill_disc(inside, arrow.from, 1.5 * width, color, opacity);
        return;
    }
    head = fmin(head, length * 0.6);
    Point back = {(arrow.from.x - arrow.to.x) / length * head,
                  (arrow.from.y - arrow.to.y) / length * head};
    Point neck = {arrow.to.x + back.x, arrow.to.y + back.y};
    canvas_line(inside, arrow.from, neck, width, color, opacity);
    const Point tip[] = {arrow.to,
                         {neck.x + back.y * 0.36, neck.y - back.x * 0.36},
                         {neck.x - back.y * 0.36, neck.y + back.x * 0.36}};
    canvas_fill_convex(inside, tip, COUNT_OF(tip), color, opacity);
}

double arrow_distance(Arrow arrow, Point point) {
    double held = segment_distance((Point){arrow.sent, arrow.from.y}, arrow.from, point);
    double queued = segment_distance(arrow.to, (Point){arrow.received, arrow.to.y}, point);
    return fmin(segment_distance(arrow.from, arrow.to, point), fmin(held, queued) + 1);
}

/* A broken line, in pixels at scale 1. */
typedef struct {
    double mark, period, thickness;
} Dashing;

/* The marks keep to one grid, so that the lines of many messages on a row still read as one. A tick
 * stands at `tick`, which is one of its ends. */
static bool draw_broken_line(Canvas *inside, Point from, double to, double tick, Dashing dashing,
                             double scale, const Theme *theme) {
    double period = dashing.period * scale, half = dashing.thickness * scale / 2;
    double left = fmax(from.x, 0), right = fmin(to, inside->width);
    if (right - left < 4 * scale)
        return false;
    for (int mark = (int)(left / period); mark * period < right; mark++) {
        double start = fmax(mark * period, left);
        double end = fmin(mark * period + dashing.mark * scale, right);
        if (end > start)
            canvas_fill_rounded(inside, (Point){start, from.y - half}, (Point){end, from.y + half},
                                0, theme->text, 1);
    }
    if (tick >= 0 && tick <= inside->width)
        canvas_fill_rounded(inside, (Point){tick - scale / 2, from.y - 2.5 * scale},
                            (Point){tick + scale / 2, from.y + 2.5 * scale}, 0, theme->text, 1);
    return true;
}

unsigned arrow_draw_waiting(Canvas *inside, Arrow arrow, double scale, const Theme *theme) {
    static const Dashing dots = {1.6, 4, 1.6}, dashes = {6, 10, 1};
    bool held = draw_broken_line(inside, (Point){arrow.sent, arrow.from.y}, arrow.from.x,
                                 arrow.sent, dots, scale, theme);
    bool queued =
        draw_broken_line(inside, arrow.to, arrow.received, arrow.received, dashes, scale, theme);
    return (held ? 1U << PHASE_HELD : 0) | (queued ? 1U << PHASE_QUEUED : 0);
}
