#include "draw/vector/svg.h"

#include "base/memory.h"
#include "text/base64.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

/* To a hundredth of a pixel, with no trailing zeros. */
static double shortened(double length) {
    return round(length * 100) / 100 + 0.0;
}

static void write_length(FILE *stream, const char *name, double length) {
    fprintf(stream, " %s=\"%.8g\"", name, shortened(length));
}

/* XML forbids most control characters and two others, even as references. */
static void write_escaped(FILE *stream, const char *text) {
    for (Span rest = span_of(text); rest.length > 0;) {
        uint32_t character = utf8_next(&rest);
        char bytes[4];
        if (character < ' ' || character == 0xfffe || character == 0xffff)
            character = ' ';
        if (character == '<' || character == '>' || character == '&')
            fputs(character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;", stream);
        else
            fwrite(bytes, 1, utf8_encode(character, bytes), stream);
    }
}

static void write_paint(FILE *stream, const char *name, const DrawingItem *item) {
    fprintf(stream, " %s=\"%s\"", name, rgb_text(item->color).text);
    if (item->opacity < 1)
        fprintf(stream, " %s-opacity=\"%.3g\"", name, item->opacity);
}

static void write_place(FILE *stream, Bounds bounds) {
    write_length(stream, "x", bounds.left);
    write_length(stream, "y", bounds.top);
    write_length(stream, "width", bounds.right - bounds.left);
    write_length(stream, "height", bounds.bottom - bounds.top);
}

static void write_rectangle(FILE *stream, const DrawingItem *item) {
    fputs("<rect", stream);
    write_place(stream, item->bounds);
    if (item->size > 0)
        write_length(stream, "rx", item->size);
    write_paint(stream, "fill", item);
    fputs("/>\n", stream);
}

static void write_polygon(FILE *stream, const DrawingItem *item, const Point *corners) {
    fputs("<polygon points=\"", stream);
    for (size_t i = 0; i < item->count; i++)
        fprintf(stream, "%s%.8g,%.8g", i ? " " : "", shortened(corners[i].x),
                shortened(corners[i].y));
    fputc('"', stream);
    write_paint(stream, "fill", item);
    fputs("/>\n", stream);
}

static void begin_circle(FILE *stream, Bounds bounds, double inset) {
    fputs("<circle", stream);
    write_length(stream, "cx", (bounds.left + bounds.right) / 2);
    write_length(stream, "cy", (bounds.top + bounds.bottom) / 2);
    write_length(stream, "r", (bounds.right - bounds.left) / 2 - inset);
}

static void write_ring(FILE *stream, const DrawingItem *item) {
    begin_circle(stream, item->bounds, item->size / 2);
    write_paint(stream, "stroke", item);
    write_length(stream, "stroke-width", item->size);
    fputs(" fill=\"none\"/>\n", stream);
}

static void write_glow(FILE *stream, const DrawingItem *item, size_t id) {
    fprintf(stream, "<radialGradient id=\"glow%zu\">", id);
    for (int stop = 0; stop <= GLOW_STOPS; stop++) {
        double share = (double)stop / GLOW_STOPS;
        fprintf(stream, "<stop offset=\"%g\" stop-color=\"%s\" stop-opacity=\"%.3f\"/>", share,
                rgb_text(item->color).text, item->opacity * glow_strength(share * share));
    }
    fputs("</radialGradient>\n", stream);
    begin_circle(stream, item->bounds, 0);
    fprintf(stream, " fill=\"url(#glow%zu)\"/>\n", id);
}

/* The length makes the text keep its place where the reader has another font. */
static void write_text(FILE *stream, const DrawingItem *item, const char *text) {
    double width = item->bounds.right - item->bounds.left;
    fputs("<text", stream);
    write_length(stream, "x", item->bounds.left + item->anchor * width);
    write_length(stream, "y", item->bounds.bottom);
    write_length(stream, "font-size", item->size);
    if (item->anchor > 0)
        fprintf(stream, " text-anchor=\"%s\"", item->anchor < 1 ? "middle" : "end");
    if (item->bold)
        fputs(" font-weight=\"600\"", stream);
    write_paint(stream, "fill", item);
    write_length(stream, "textLength", width);
    fputs(" lengthAdjust=\"spacingAndGlyphs\" xml:space=\"preserve\">", stream);
    write_escaped(stream, text);
    fputs("</text>\n", stream);
}

/* PNG's colours are not multiplied by their opacity. The caller frees the result. */
static uint8_t *straight_colors(const uint32_t *pixels, size_t count, Error *error) {
    uint8_t *bytes = memory_new(count, 4, error);
    for (size_t i = 0; bytes && i < count; i++) {
        uint32_t opacity = pixels[i] >> 24;
        for (size_t part = 0; part < 3 && opacity > 0; part++)
            bytes[4 * i + part] =
                (uint8_t)LESSER((pixels[i] >> (16 - 8 * part) & 0xff) * 255 / opacity, 255);
        bytes[4 * i + 3] = (uint8_t)opacity;
    }
    return bytes;
}

static bool write_image(FILE *stream, const DrawingItem *item, const uint32_t *pixels,
                        Error *error) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)(item->bounds.right - item->bounds.left),
                       .height = (png_uint_32)(item->bounds.bottom - item->bounds.top),
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *colors = straight_colors(pixels, item->count, error);
    unsigned char *png = colors ? memory_new(size, 1, error) : NULL;
    bool ok = png && (png_image_write_to_memory(&image, png, &size, 0, colors, 0, NULL) ||
                      FAIL(error, "cannot encode a dense chart: %s", image.message));
    if (ok) {
        fputs("<image", stream);
        write_place(stream, item->bounds);
        fputs(" image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\""
              " xlink:href=\"data:image/png;base64,",
              stream);
        base64_write(stream, png, size);
        fputs("\"/>\n", stream);
    }
    free(png);
    free(colors);
    return ok;
}

static bool write_item(FILE *stream, const Drawing *drawing, size_t position, Error *error) {
    const DrawingItem *item = &drawing->items[position];
    switch (item->kind) {
    case ITEM_RECTANGLE:
        write_rectangle(stream, item);
        break;
    case ITEM_POLYGON:
        write_polygon(stream, item, drawing->points + item->first);
        break;
    case ITEM_RING:
        write_ring(stream, item);
        break;
    case ITEM_GLOW:
        write_glow(stream, item, position);
        break;
    case ITEM_TEXT:
        write_text(stream, item, drawing->text + item->first);
        break;
    case ITEM_IMAGE:
        return write_image(stream, item, drawing->pixels + item->first, error);
    }
    return true;
}

static void begin_clip(FILE *stream, Box box, size_t id) {
    fprintf(stream,
            "<clipPath id=\"clip%zu\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>"
            "</clipPath>\n<g clip-path=\"url(#clip%zu)\">\n",
            id, box.x, box.y, box.width, box.height, id);
}

static void write_head(FILE *stream, const Page *page) {
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\""
            " width=\"%.8g%s\" height=\"%.8g%s\" viewBox=\"0 0 %d %d\""
            " font-family=\"Inter, 'DejaVu Sans', sans-serif\""
            " style=\"font-variant-ligatures:none\">\n<title>",
            shortened(page->width * page->points * (page->on_paper ? 25.4 : 96) / 72),
            page->on_paper ? "mm" : "",
            shortened(page->height * page->points * (page->on_paper ? 25.4 : 96) / 72),
            page->on_paper ? "mm" : "", page->width, page->height);
    write_escaped(stream, page->title);
    fputs("</title>\n", stream);
}

bool svg_write(const Drawing *drawing, const Page *page, FILE *stream, Error *error) {
    write_head(stream, page);
    const Box *clip = NULL; /* of the open group */
    for (size_t i = 0; i < drawing->count; i++) {
        const DrawingItem *item = &drawing->items[i];
        if (clip && memcmp(clip, &item->clip, sizeof *clip) != 0) {
            fputs("</g>\n", stream);
            clip = NULL;
        }
        if (!clip && item->clipped) {
            clip = &item->clip;
            begin_clip(stream, *clip, i);
        }
        if (!write_item(stream, drawing, i, error))
            return false;
    }
    fputs(clip ? "</g>\n</svg>\n" : "</svg>\n", stream);
    return true;
}
