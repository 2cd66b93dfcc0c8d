#include "draw/vector/pdf.h"

#include "draw/vector/pangocairo.h"

#include <string.h>

typedef struct {
    const Pangocairo *call;
    cairo_t *cairo;
    PangoLayout *layout;
    PangoFontDescription *font;
} PdfWriter;

static double share_of(Rgb color, int shift) {
    return (color >> shift & 0xff) / 255.0;
}

static void fill_rectangle(const PdfWriter *writer, const DrawingItem *item) {
    const Pangocairo *call = writer->call;
    Bounds box = item->bounds;
    double radius = item->size;
    const Point centres[] = {{box.right - radius, box.bottom - radius},
                             {box.left + radius, box.bottom - radius},
                             {box.left + radius, box.top + radius},
                             {box.right - radius, box.top + radius}};
    if (radius == 0)
        call->cairo_rectangle(writer->cairo, box.left, box.top, box.right - box.left,
                              box.bottom - box.top);
    for (int quarter = 0; radius > 0 && quarter < 4; quarter++)
        call->cairo_arc(writer->cairo, centres[quarter].x, centres[quarter].y, radius,
                        quarter * M_PI_2, (quarter + 1) * M_PI_2);
    call->cairo_fill(writer->cairo);
}

static void fill_polygon(const PdfWriter *writer, const Point *corners, size_t count) {
    for (size_t i = 0; i < count; i++)
        writer->call->cairo_line_to(writer->cairo, corners[i].x, corners[i].y);
    writer->call->cairo_fill(writer->cairo);
}

static Point centre_of(Bounds bounds) {
    return (Point){(bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2};
}

static void draw_ring(const PdfWriter *writer, const DrawingItem *item) {
    Point centre = centre_of(item->bounds);
    writer->call->cairo_arc(writer->cairo, centre.x, centre.y,
                            item->bounds.right - centre.x - item->size / 2, 0, 2 * M_PI);
    writer->call->cairo_set_line_width(writer->cairo, item->size);
    writer->call->cairo_stroke(writer->cairo);
}

static void draw_glow(const PdfWriter *writer, const DrawingItem *item) {
    const Pangocairo *call = writer->call;
    Point centre = centre_of(item->bounds);
    double radius = item->bounds.right - centre.x;
    cairo_pattern_t *gradient =
        call->cairo_pattern_create_radial(centre.x, centre.y, 0, centre.x, centre.y, radius);
    for (int stop = 0; stop <= GLOW_STOPS; stop++) {
        double share = (double)stop / GLOW_STOPS;
        call->cairo_pattern_add_color_stop_rgba(gradient, share, share_of(item->color, 16),
                                                share_of(item->color, 8), share_of(item->color, 0),
                                                item->opacity * glow_strength(share * share));
    }
    call->cairo_set_source(writer->cairo, gradient);
    call->cairo_arc(writer->cairo, centre.x, centre.y, radius, 0, 2 * M_PI);
    call->cairo_fill(writer->cairo);
    call->cairo_pattern_destroy(gradient);
}

/* Digits have one width, as they have on a canvas of pixels. The font must not join characters of a
 * name such as "a->b" or "3x4" into other signs. */
static void set_features(const PdfWriter *writer, const char *text) {
    const Pangocairo *call = writer->call;
    PangoAttrList *list = call->pango_attr_list_new();
    call->pango_attr_list_insert(list, call->pango_attr_font_features_new("calt=0,liga=0"));
    for (size_t at = strcspn(text, "0123456789"); text[at];
         at += strcspn(text + at, "0123456789")) {
        PangoAttribute *tabular = call->pango_attr_font_features_new("tnum=1");
        tabular->start_index = (guint)at;
        at += strspn(text + at, "0123456789");
        tabular->end_index = (guint)at;
        call->pango_attr_list_insert(list, tabular);
    }
    call->pango_layout_set_attributes(writer->layout, list);
    call->pango_attr_list_unref(list);
}

/* Pango kerns and shapes, so its width differs a little from the one that the layout allowed for.
 * The text keeps its alignment, and is narrowed if it would need more room. */
static void draw_text(const PdfWriter *writer, const DrawingItem *item, const char *text) {
    const Pangocairo *call = writer->call;
    call->pango_font_description_set_weight(writer->font, item->bold ? PANGO_WEIGHT_SEMIBOLD
                                                                     : PANGO_WEIGHT_NORMAL);
    call->pango_font_description_set_absolute_size(writer->font, item->size * PANGO_SCALE);
    call->pango_layout_set_font_description(writer->layout, writer->font);
    call->pango_layout_set_text(writer->layout, text, -1);
    set_features(writer, text);
    int units = 0;
    call->pango_layout_get_size(writer->layout, &units, NULL);
    double room = item->bounds.right - item->bounds.left, width = (double)units / PANGO_SCALE;
    call->cairo_save(writer->cairo);
    call->cairo_translate(writer->cairo, item->bounds.left + item->anchor * fmax(room - width, 0),
                          item->bounds.bottom);
    if (width > 1.01 * room)
        call->cairo_scale(writer->cairo, room / width, 1);
    call->pango_cairo_show_layout_line(writer->cairo,
                                       call->pango_layout_get_line_readonly(writer->layout, 0));
    call->cairo_restore(writer->cairo);
}

static void draw_image(const PdfWriter *writer, const DrawingItem *item, uint32_t *pixels) {
    const Pangocairo *call = writer->call;
    Bounds box = item->bounds;
    int width = (int)(box.right - box.left), height = (int)(box.bottom - box.top);
    cairo_surface_t *image = call->cairo_image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_ARGB32, width, height, width * (int)sizeof *pixels);
    call->cairo_set_source_surface(writer->cairo, image, box.left, box.top);
    call->cairo_pattern_set_filter(call->cairo_get_source(writer->cairo), CAIRO_FILTER_NEAREST);
    call->cairo_rectangle(writer->cairo, box.left, box.top, width, height);
    call->cairo_fill(writer->cairo);
    call->cairo_surface_destroy(image);
}

static void draw_item(const PdfWriter *writer, const Drawing *drawing, const DrawingItem *item) {
    const Pangocairo *call = writer->call;
    call->cairo_new_path(writer->cairo);
    if (item->clipped) {
        call->cairo_rectangle(writer->cairo, item->clip.x, item->clip.y, item->clip.width,
                              item->clip.height);
        call->cairo_clip(writer->cairo);
    }
    call->cairo_set_source_rgba(writer->cairo, share_of(item->color, 16), share_of(item->color, 8),
                                share_of(item->color, 0), item->opacity);
    switch (item->kind) {
    case ITEM_RECTANGLE:
        fill_rectangle(writer, item);
        break;
    case ITEM_POLYGON:
        fill_polygon(writer, drawing->points + item->first, item->count);
        break;
    case ITEM_RING:
        draw_ring(writer, item);
        break;
    case ITEM_GLOW:
        draw_glow(writer, item);
        break;
    case ITEM_TEXT:
        draw_text(writer, item, drawing->text + item->first);
        break;
    case ITEM_IMAGE:
        draw_image(writer, item, drawing->pixels + item->first);
        break;
    }
    if (item->clipped)
        call->cairo_reset_clip(writer->cairo);
}

/* With no hinting and a fixed language, neither the screen's settings nor the locale show. */
static PangoLayout *make_layout(const Pangocairo *call, PangoFontMap *fonts) {
    PangoContext *context = call->pango_font_map_create_context(fonts);
    cairo_font_options_t *options = call->cairo_font_options_create();
    call->cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    call->cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    call->pango_cairo_context_set_font_options(context, options);
    call->cairo_font_options_destroy(options);
    call->pango_context_set_round_glyph_positions(context, FALSE);
    call->pango_context_set_language(context, call->pango_language_from_string("en"));
    PangoLayout *layout = call->pango_layout_new(context);
    call->pango_layout_set_single_paragraph_mode(layout, TRUE);
    call->g_object_unref(context);
    return layout;
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned size) {
    fwrite(bytes, 1, size, stream);
    return CAIRO_STATUS_SUCCESS;
}

static void describe(const Pangocairo *call, cairo_surface_t *surface, const Page *page) {
    char title[1024];
    utf8_clean(span_of(page->title), title, sizeof title);
    call->cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, title);
    call->cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Seecube");
    call->cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
}

bool pdf_write(const Drawing *drawing, const Page *page, FILE *stream, Error *error) {
    const Pangocairo *call = pangocairo_load(error);
    if (!call)
        return false;
    cairo_surface_t *surface = call->cairo_pdf_surface_create_for_stream(
        write_bytes, stream, page->width * page->points, page->height * page->points);
    describe(call, surface, page);
    PangoFontMap *fonts = call->pango_cairo_font_map_new();
    PdfWriter writer = {call, call->cairo_create(surface), make_layout(call, fonts),
                        call->pango_font_description_from_string("Inter,DejaVu Sans,sans-serif")};
    call->cairo_scale(writer.cairo, page->points, page->points);
    for (size_t i = 0; i < drawing->count; i++)
        draw_item(&writer, drawing, &drawing->items[i]);
    cairo_status_t status = call->cairo_status(writer.cairo);
    call->cairo_destroy(writer.cairo);
    call->cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = call->cairo_surface_status(surface);
    call->cairo_surface_destroy(surface);
    call->pango_font_description_free(writer.font);
    call->g_object_unref(writer.layout);
    call->g_object_unref(fonts);
    return status == CAIRO_STATUS_SUCCESS ||
           FAIL(error, "cannot make the PDF: %s", call->cairo_status_to_string(status));
}
