#include "draw/typeface.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "draw/fonts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_STEPS = 4,   /* sizes are rounded to this many steps per pixel */
    PHASES = 4,       /* and so are positions along a line */
    MOST_SIZE = 2000, /* pixels per em */
    CACHE_BYTES = 4 << 20,
    MOST_GLYPHS = 1 << 14,
    ASCII_COUNT = 128,
    ELLIPSIS = 0x2026,
};

#define LINE_SPACING 1.4

/* A rendered glyph in the cache. Its coverage follows it, with no gap between rows. */
typedef struct {
    Box box;
    uint32_t row_bytes;
    bool colored;
} CachedGlyph;

/* Each cache is emptied when it is full. If memory runs out, text is drawn without it. */
struct Typeface {
    Fonts *fonts;
    double cap_height;
    Glyph ascii[2][ASCII_COUNT]; /* regular and bold; index 0 until first used */
    Map glyph_places;            /* other characters, to their place in `glyphs` */
    Glyph *glyphs;
    size_t glyph_capacity;
    Map cache_offsets; /* glyph, size and phase, to an offset in `cache` */
    uint8_t *cache;
    size_t cache_bytes, cache_capacity;
    uint8_t weights[2][256]; /* coverage as it is blended, for dark and for light ink */
};

Typeface *typeface_new(Error *error) {
    Typeface *typeface = memory_new(1, sizeof *typeface, error);
    if (!typeface)
        return NULL;
    typeface->fonts = fonts_open(error);
    if (!typeface->fonts) {
        free(typeface);
        return NULL;
    }
    typeface->cap_height = fonts_cap_height(typeface->fonts);
    /* Blending sRGB numbers thins light strokes on a dark background, so their coverage is
     * increased. */
    for (int i = 0; i < 256; i++) {
        typeface->weights[0][i] = (uint8_t)lround(255 * pow(i / 255.0, 0.92));
        typeface->weights[1][i] = (uint8_t)lround(255 * pow(i / 255.0, 0.72));
    }
    return typeface;
}

void typeface_free(Typeface *typeface) {
    if (!typeface)
        return;
    fonts_close(typeface->fonts);
    map_free(&typeface->glyph_places);
    map_free(&typeface->cache_offsets);
    free(typeface->glyphs);
    free(typeface->cache);
    free(typeface);
}

static Glyph find_other_glyph(Typeface *typeface, uint32_t character, bool bold) {
    uint64_t key = (uint64_t)character << 1 | bold;
    const uint64_t *known = map_find(&typeface->glyph_places, key);
    if (known)
        return typeface->glyphs[*known];
    if (typeface->glyph_places.count == MOST_GLYPHS)
        map_clear(&typeface->glyph_places);
    Glyph glyph = fonts_find(typeface->fonts, character, bold);
    size_t place = typeface->glyph_places.count;
    Error ignored;
    if (ARRAY_RESERVE(typeface->glyphs, typeface->glyph_capacity, place + 1, &ignored) &&
        map_put(&typeface->glyph_places, key, place, &ignored))
        typeface->glyphs[place] = glyph;
    return glyph;
}

static Glyph find_glyph(Typeface *typeface, uint32_t character, bool bold) {
    if (character >= ASCII_COUNT)
        return find_other_glyph(typeface, character, bold);
    Glyph *glyph = &typeface->ascii[bold][character];
    if (glyph->index == 0)
        *glyph = fonts_find(typeface->fonts, character, bold);
    return *glyph;
}

static void cache_image(Typeface *typeface, uint64_t key, const GlyphImage *image) {
    size_t width = (size_t)image->box.width * (image->colored ? 4 : 1);
    size_t height = (size_t)image->box.height;
    size_t bytes = sizeof(CachedGlyph) + width * height;
    if (typeface->cache_bytes + bytes > CACHE_BYTES) {
        map_clear(&typeface->cache_offsets);
        typeface->cache_bytes = 0;
    }
    size_t place = typeface->cache_bytes;
    Error ignored;
    if (!ARRAY_RESERVE(typeface->cache, typeface->cache_capacity, place + bytes, &ignored) ||
        !map_put(&typeface->cache_offsets, key, place, &ignored))
        return;
    memcpy(typeface->cache + place, &(CachedGlyph){image->box, (uint32_t)width, image->colored},
           sizeof(CachedGlyph));
    for (size_t y = 0; y < height; y++)
        memcpy(typeface->cache + place + sizeof(CachedGlyph) + y * width,
               image->coverage + y * image->stride, width);
    typeface->cache_bytes += bytes;
}

static GlyphImage find_image(Typeface *typeface, Glyph glyph, double size, int phase) {
    uint64_t key = (uint64_t)glyph.font << 48 | (uint64_t)glyph.index << 32 |
                   (uint64_t)(size * SIZE_STEPS) << 8 | (uint64_t)phase;
    const uint64_t *place = map_find(&typeface->cache_offsets, key);
    if (place) {
        CachedGlyph cached;
        memcpy(&cached, typeface->cache + *place, sizeof cached);
        return (GlyphImage){cached.box, typeface->cache + *place + sizeof cached, cached.row_bytes,
                            cached.colored};
    }
    GlyphImage image = fonts_render(typeface->fonts, glyph, size, (double)phase / PHASES);
    cache_image(typeface, key, &image);
    return image;
}

/* Walks along a line of text, and draws it if it has a canvas. */
typedef struct {
    Typeface *typeface;
    const TextStyle *style;
    double size;
    Canvas *canvas;
    const uint8_t *weights;
    int baseline;
    double x;
    Glyph previous;
} TextPen;

static TextPen pen_new(Typeface *typeface, const TextStyle *style) {
    double size = style->size > 1 ? LESSER(style->size, MOST_SIZE) : 1;
    return (TextPen){typeface, style, (double)(int)(size * SIZE_STEPS + 0.5) / SIZE_STEPS};
}

static Rgb blend_colored(Rgb under, const uint8_t *pixel) {
    return rgb_blend(under, (Rgb)pixel[2] << 16 | (Rgb)pixel[1] << 8 | pixel[0], pixel[3]);
}

static void draw_glyph(const TextPen *pen, Glyph glyph, double at) {
    const Canvas stored = canvas_stored(pen->canvas), *canvas = &stored;
    int times = canvas_magnification(pen->canvas);
    double size = fmin(pen->size * times, MOST_SIZE);
    at *= times;
    if (glyph.index == 0 || at < -3 * size || at > canvas->width + size)
        return;
    /* The offset keeps the number positive, so that the cast rounds down. */
    int steps = (int)((at + 4 * MOST_SIZE) * PHASES + 0.5);
    GlyphImage image = find_image(pen->typeface, glyph, size, steps % PHASES);
    int left = steps / PHASES - 4 * MOST_SIZE + image.box.x,
        top = pen->baseline * times + image.box.y;
    int first = GREATER(0, -left), end = LESSER(image.box.width, canvas->width - left);
    int rows = LESSER(image.box.height, canvas->height - top);
    Rgb color = pen->style->color;
    const uint8_t *weights = pen->weights;
    for (int y = GREATER(0, -top); y < rows; y++) {
        const uint8_t *coverage = image.coverage + (size_t)y * image.stride;
        Rgb *row = canvas_row(canvas, top + y);
        for (int x = first; x < end; x++)
            if (image.colored)
                row[left + x] = blend_colored(row[left + x], coverage + 4 * (size_t)x);
            else if (coverage[x] != 0)
                row[left + x] = rgb_blend(row[left + x], color, weights[coverage[x]]);
    }
}

static uint32_t next_character(Span *text) {
    if ((unsigned char)text->start[0] >= ASCII_COUNT)
        return utf8_next(text);
    text->length--;
    return (unsigned char)*text->start++;
}

static void pen_put_glyph(TextPen *pen, Glyph glyph) {
    if (pen->previous.kerns && glyph.kerns)
        pen->x += fonts_kerning(pen->typeface->fonts, pen->previous, glyph) * pen->size;
    if (pen->canvas)
        draw_glyph(pen, glyph, pen->x + glyph.inset * pen->size);
    pen->x += glyph.advance * pen->size;
    pen->previous = glyph;
}

/* A character that no font has is shown by its code, as [6C42], so that names stay distinct. */
static void pen_put(TextPen *pen, uint32_t character) {
    Glyph glyph = find_glyph(pen->typeface, character, pen->style->bold);
    if (!glyph.missing) {
        pen_put_glyph(pen, glyph);
        return;
    }
    char code[16];
    snprintf(code, sizeof code, "[%04" PRIX32 "]", character);
    for (const char *at = code; *at; at++)
        pen_put_glyph(pen, find_glyph(pen->typeface, (unsigned char)*at, pen->style->bold));
}

/* As much of a text as fits a width. */
typedef struct {
    Span text;
    bool ellipsis;
    double width;
} Fit;

static void pen_write(TextPen *pen, Span text, bool ellipsis) {
    while (text.length > 0)
        pen_put(pen, next_character(&text));
    if (ellipsis) {
        pen->previous = (Glyph){0};
        pen_put(pen, ELLIPSIS);
    }
}

/* The longest start of the text that is no wider than `room`. */
static Fit fit_start(TextPen pen, Span text, double room) {
    Fit fit = {{text.start, 0}};
    for (Span rest = text; rest.length > 0;) {
        pen_put(&pen, next_character(&rest));
        if (pen.x > room + 1e-6)
            break;
        fit = (Fit){{text.start, text.length - rest.length}, false, pen.x};
    }
    return fit;
}

static Fit fit_line(TextPen pen, Span text) {
    double room = pen.style->most_width > 0 ? pen.style->most_width : INFINITY;
    Fit fit = fit_start(pen, text, room);
    if (fit.text.length == text.length)
        return fit;
    double dots = find_glyph(pen.typeface, ELLIPSIS, pen.style->bold).advance * pen.size;
    fit = fit_start(pen, text, room - dots);
    return dots > room ? fit : (Fit){fit.text, true, fit.width + dots};
}

static void record_line(const TextPen *pen, Canvas *canvas, Fit fit) {
    const TextStyle *style = pen->style;
    Bounds bounds = {pen->x, pen->baseline - pen->size, pen->x + fit.width, pen->baseline};
    DrawingItem item = {
        ITEM_TEXT,          style->color, 1, bounds, pen->size, .anchor = (int)style->align / 2.0,
        .bold = style->bold};
    char dots[4];
    size_t extra = fit.ellipsis ? utf8_encode(ELLIPSIS, dots) : 0;
    Error ignored;
    char *text = memory_new(fit.text.length + sizeof dots, 1, &ignored);
    canvas->drawing->failed |= !text;
    if (!text)
        return;
    memcpy(text, fit.text.start, fit.text.length);
    memcpy(text + fit.text.length, dots, extra);
    drawing_add_text(canvas_area(canvas), item, (Span){text, fit.text.length + extra});
    free(text);
}

static double draw_line(TextPen pen, Canvas *canvas, Point at, Span text) {
    Fit fit = fit_line(pen, text);
    if (!(at.y > -2 * pen.size && at.y < canvas->height + 2 * pen.size && isfinite(at.x)))
        return fit.width;
    Align align = pen.style->align;
    pen.x = at.x - (align == ALIGN_LEFT ? 0 : align == ALIGN_RIGHT ? fit.width : fit.width / 2);
    pen.baseline = (int)floor(at.y + pen.typeface->cap_height * pen.size / 2 + 0.5);
    if (canvas->drawing) {
        record_line(&pen, canvas, fit);
        return fit.width;
    }
    pen.canvas = canvas;
    pen.weights = pen.typeface->weights[(pen.style->color >> 8 & 0xff) > 0x78];
    pen_write(&pen, fit.text, fit.ellipsis);
    return fit.width;
}

double typeface_width(Typeface *typeface, const TextStyle *style, const char *text) {
    return fit_line(pen_new(typeface, style), span_of(text)).width;
}

double typeface_draw(Typeface *typeface, Canvas *canvas, Point at, const TextStyle *style,
                     const char *text) {
    return draw_line(pen_new(typeface, style), canvas, at, span_of(text));
}

/* The bytes of a paragraph's first line: whole words, or as much of one long word as fits. */
static size_t first_line_length(TextPen pen, Span paragraph) {
    double room = pen.style->most_width > 0 ? pen.style->most_width : INFINITY;
    size_t fitting = fit_start(pen, paragraph, room).text.length;
    if (fitting == paragraph.length)
        return fitting;
    for (size_t length = fitting; length > 0; length--)
        if (paragraph.start[length] == ' ')
            return length;
    Span rest = paragraph;
    utf8_next(&rest);
    return GREATER(fitting, paragraph.length - rest.length);
}

double typeface_draw_wrapped(Typeface *typeface, Canvas *canvas, Point at, const TextStyle *style,
                             const char *text) {
    TextPen pen = pen_new(typeface, style);
    double spacing = round(pen.size * LINE_SPACING), height = 0;
    for (Span rest = span_of(text), paragraph; span_next_field(&rest, '\n', &paragraph);) {
        do {
            size_t length = first_line_length(pen, paragraph);
            draw_line(pen, canvas, (Point){at.x, at.y + height}, (Span){paragraph.start, length});
            paragraph = span_trim((Span){paragraph.start + length, paragraph.length - length});
            height += spacing;
        } while (paragraph.length > 0);
    }
    return height;
}
