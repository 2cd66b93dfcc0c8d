#include "ui/picture/notice.h"

#include <math.h>

void picture_paint_notice(const App *app, Canvas *canvas) {
    JobProgress job = worker_progress(app->worker);
    char text[sizeof app->notice] = "";
    if (job.title)
        text_append(text, sizeof text, "%s…", job.title);
    else
        text_append(text, sizeof text, "%s", app->notice);
    if (!app->settings->full_screen || !text[0])
        return;
    const Theme *theme = scheme_theme(app->settings->scheme);
    TextStyle style = skin_text(&app->skin, theme->text);
    style.size = fmax(style.size, canvas->height / 56.0);
    style.align = ALIGN_RIGHT;
    style.most_width = canvas->width * 0.6;
    double size = style.size;
    double width = fmin(typeface_width(app->skin.typeface, &style, text), style.most_width);
    Point at = {canvas->width - 2 * size, canvas->height - 1.8 * size};
    canvas_fill_rounded(canvas, (Point){at.x - width - size, at.y - size},
                        (Point){at.x + size, at.y + size}, size, theme->rule, 0.95);
    typeface_draw(app->skin.typeface, canvas, at, &style, text);
}
