#include "compose/banner.h"

#include "base/minmax.h"

#include <math.h>

/* Pixels at scale 1. */
enum { NAME_Y = 12, BAR_Y = 26, BAR_HEIGHT = 6, FIGURES_Y = 44, SPACE = 12 };

/* Returns the width taken. */
static double draw_finished(const FrameContext *context, Canvas *banner) {
    double scale = context->scale;
    TextStyle style = {11.5 * scale, context->theme->background, ALIGN_CENTRE, true};
    double width = typeface_width(context->typeface, &style, "finished") + 18 * scale;
    canvas_fill_rounded(banner, (Point){banner->width - width, (NAME_Y - 9) * scale},
                        (Point){banner->width, (NAME_Y + 9) * scale}, 9 * scale,
                        context->theme->text, 1);
    typeface_draw(context->typeface, banner, (Point){banner->width - width / 2, NAME_Y * scale},
                  &style, "finished");
    return width + SPACE * scale;
}

static void draw_bar(const FrameContext *context, Nanos until, Nanos longest, Rgb color,
                     Canvas *banner) {
    double width = banner->width * (double)until / (double)GREATER(longest, 1);
    if (until > 0)
        canvas_fill_rounded(banner, (Point){0, BAR_Y * context->scale},
                            (Point){fmax(width, 1), (BAR_Y + BAR_HEIGHT) * context->scale},
                            BAR_HEIGHT * context->scale / 2, color, 1);
}

void banner_draw(const FrameContext *context, Box box, Nanos longest, double peak, Canvas *canvas) {
    Canvas banner = canvas_part(canvas, box);
    const Theme *theme = context->theme;
    double scale = context->scale, end = banner.width;
    Nanos now = sampler_time(context->frame->sampler);
    Nanos duration = trace_info(index_trace(context->index))->duration;
    if (banner.width == 0)
        return;
    if (now >= duration && duration < longest)
        end -= draw_finished(context, &banner);
    TextStyle name = {15 * scale, theme->text, ALIGN_LEFT, true, fmax(end, 1)};
    Point at = {0, NAME_Y * scale};
    at.x +=
        typeface_draw(context->typeface, &banner, at, &name, context->frame->title) + SPACE * scale;
    TextStyle faint = {12.5 * scale, theme->faint_text, .most_width = end - at.x};
    if (faint.most_width > 3 * SPACE * scale)
        typeface_draw(context->typeface, &banner, at, &faint,
                      index_model(context->index)->placement.network->title.text);

    draw_bar(context, duration, longest, theme->rule, &banner);
    draw_bar(context, LESSER(now, duration), longest, theme->accent, &banner);

    char figures[160] = "";
    text_append(figures, sizeof figures, "takes %s", nanos_brief(duration).text);
    if (peak > 1)
        text_append(figures, sizeof figures, "  ·  up to %s messages share one channel",
                    number_grouped((uint64_t)peak).text);
    else if (peak > 0)
        text_append(figures, sizeof figures, "  ·  no two messages ever share a channel");
    TextStyle plain = {12.5 * scale, theme->text, .most_width = banner.width};
    typeface_draw(context->typeface, &banner, (Point){0, FIGURES_Y * scale}, &plain, figures);
}
