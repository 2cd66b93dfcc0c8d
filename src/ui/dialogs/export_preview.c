#include "ui/dialogs/export_preview.h"

#include "draw/shrink.h"

enum { MARGIN = 8, CAPTION_HEIGHT = 24 }; /* units */

struct ExportPreview {
    Surface *surface;
    Canvas picture;             /* zeroed if there is none */
    char text[ERROR_TEXT_SIZE]; /* its caption, or why there is none */
};

static void paint(void *context, Canvas *canvas) {
    const ExportPreview *preview = context;
    const Skin *skin = skin_of(surface_widget(preview->surface));
    const Canvas *picture = &preview->picture;
    int margin = skin_pixels(skin, MARGIN), caption = skin_pixels(skin, CAPTION_HEIGHT);
    Box room = {margin, margin, canvas->width - 2 * margin, canvas->height - margin - caption};
    TextStyle style = skin_text(skin, picture->pixels ? skin->theme.text : skin->warning);
    style.align = ALIGN_CENTRE;
    style.most_width = room.width;
    canvas_clear(canvas, skin->control);
    if (!picture->pixels) {
        typeface_draw_wrapped(skin->typeface, canvas,
                              (Point){canvas->width / 2.0, 0.45 * canvas->height}, &style,
                              preview->text);
        return;
    }
    double fit =
        fmin(1, fmin((double)room.width / picture->width, (double)room.height / picture->height));
    Box box = {.width = (int)lround(fit * picture->width),
               .height = (int)lround(fit * picture->height)};
    box.x = room.x + (room.width - box.width) / 2;
    box.y = room.y + (room.height - box.height) / 2;
    Canvas small = canvas_part(canvas, box);
    canvas_shrink(&small, picture);
    typeface_draw(skin->typeface, canvas,
                  (Point){canvas->width / 2.0, canvas->height - caption / 2.0}, &style,
                  preview->text);
}

static void release(void *state) {
    canvas_destroy(&((ExportPreview *)state)->picture);
}

ExportPreview *export_preview_new(Widget parent, int width, int height) {
    ExportPreview *preview = widget_state(parent, sizeof *preview, release);
    preview->surface =
        surface_new(parent, "preview", width, height, (SurfaceClient){paint, NULL, preview});
    return preview;
}

void export_preview_explain(ExportPreview *preview, const char *text) {
    canvas_destroy(&preview->picture);
    utf8_clean(span_of(text), preview->text, sizeof preview->text);
    surface_redraw(preview->surface);
}

static size_t nearest_frame(const ExportRequest *request, Nanos time) {
    TimeRange times = request->times;
    double share = (double)(time - times.from) / (double)GREATER(times.to - times.from, 1);
    return (size_t)lround(CLAMPED(share, 0, 1) * (request->frame_count - 1));
}

static void write_caption(ExportPreview *preview, const ExportRequest *request,
                          const PictureLayout *layout, size_t number) {
    const FigureOptions *figure = &request->settings->figure;
    bool has_pixels = picture_format_of(request->path) == PICTURE_PNG;
    double millimetres = layout->points * 25.4 / 72;
    char *text = preview->text;
    text[0] = '\0';
    if (has_pixels)
        text_append(text, sizeof preview->text, "%d × %d pixels", layout->width, layout->height);
    if (!has_pixels || figure->width > 0 || figure->height > 0)
        text_append(text, sizeof preview->text, "%s%.0f × %.0f mm", has_pixels ? "  ·  " : "",
                    layout->width * millimetres, layout->height * millimetres);
    if (request->frame_count > 1)
        text_append(text, sizeof preview->text, "  ·  frame %s of %s",
                    number_grouped(number + 1).text, number_grouped(request->frame_count).text);
}

void export_preview_show(ExportPreview *preview, const App *app, ExportPlan *plan) {
    const ExportRequest *request = &plan->request;
    size_t number = nearest_frame(request, app->sequencer.time);
    /* The window must not wait for what its background jobs have yet to find. */
    plan->settings.critical_path &= request->critical_paths[0] != NULL;
    if (app->pairs != PAIRS_IDLE &&
        views_need_pairs(plan->settings.views, plan->settings.view_count)) {
        export_preview_explain(preview, "There is no preview until the pairs are indexed.");
        return;
    }
    PictureLayout layout;
    Error error;
    canvas_destroy(&preview->picture);
    if (!export_preview(request, number, &preview->picture, &layout, &error)) {
        export_preview_explain(preview, error.text);
        return;
    }
    write_caption(preview, request, &layout, number);
    surface_redraw(preview->surface);
}
