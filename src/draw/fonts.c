#include "draw/fonts.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FONTS = 64 };

typedef struct {
    FT_Face face;
    char *path;
    int position;    /* of the face in its file */
    FT_F26Dot6 size; /* that the face is set to */
} Font;

struct Fonts {
    FcConfig *config;
    FT_Library library;
    Font open[MOST_FONTS];
    uint16_t count;
    uint16_t main[2];        /* regular and bold */
    FcFontSet *fallbacks[2]; /* the same; sorted when first needed */
    double cap_height;
    uint8_t *resized; /* the last coloured glyph */
    size_t resized_capacity;
};

static FcPattern *make_request(Fonts *fonts, bool bold) {
    FcPattern *request = FcNameParse((const FcChar8 *)"Inter,DejaVu Sans,sans\\-serif");
    if (!request)
        return NULL;
    FcPatternAddInteger(request, FC_WEIGHT, bold ? FC_WEIGHT_SEMIBOLD : FC_WEIGHT_REGULAR);
    FcPatternAddBool(request, FC_OUTLINE, FcTrue);
    /* With the language fixed, the locale cannot change a picture. */
    FcPatternAddString(request, FC_LANG, (const FcChar8 *)"en");
    FcConfigSubstitute(fonts->config, request, FcMatchPattern);
    FcDefaultSubstitute(request);
    return request;
}

/* We draw outlines in one ink, or coloured bitmaps, of which the largest size is taken. */
static bool prepare(FT_Face face) {
    if (!FT_HAS_COLOR(face))
        return FT_IS_SCALABLE(face);
    int largest = 0;
    for (int i = 1; i < face->num_fixed_sizes; i++)
        if (face->available_sizes[i].y_ppem > face->available_sizes[largest].y_ppem)
            largest = i;
    return FT_Select_Size(face, largest) == 0 && face->size->metrics.y_ppem > 0;
}

static bool open_font(Fonts *fonts, const FcPattern *pattern, uint16_t *font) {
    FcChar8 *file = NULL;
    int position = 0;
    if (FcPatternGetString(pattern, FC_FILE, 0, &file) != FcResultMatch)
        return false;
    FcPatternGetInteger(pattern, FC_INDEX, 0, &position);
    const char *path = (const char *)file;
    for (*font = 0; *font < fonts->count; ++*font)
        if (fonts->open[*font].position == position && strcmp(fonts->open[*font].path, path) == 0)
            return true;
    FT_Face face = NULL;
    if (fonts->count == MOST_FONTS || FT_New_Face(fonts->library, path, position, &face) != 0)
        return false;
    char *copy = prepare(face) ? strdup(path) : NULL;
    if (!copy) {
        FT_Done_Face(face);
        return false;
    }
    fonts->open[fonts->count++] = (Font){face, copy, position, 0};
    return true;
}

static bool open_fallback(Fonts *fonts, uint32_t character, bool bold, uint16_t *font) {
    if (!fonts->fallbacks[bold]) {
        FcPattern *request = make_request(fonts, bold);
        if (!request)
            return false;
        FcResult result;
        fonts->fallbacks[bold] = FcFontSort(fonts->config, request, FcFalse, NULL, &result);
        FcPatternDestroy(request);
    }
    const FcFontSet *set = fonts->fallbacks[bold];
    for (int i = 0; set && i < set->nfont; i++) {
        FcCharSet *characters = NULL;
        if (FcPatternGetCharSet(set->fonts[i], FC_CHARSET, 0, &characters) == FcResultMatch &&
            FcCharSetHasChar(characters, character) && open_font(fonts, set->fonts[i], font))
            return true;
    }
    return false;
}

static bool open_main(Fonts *fonts, bool bold) {
    FcPattern *request = make_request(fonts, bold);
    if (!request)
        return false;
    FcResult result;
    FcPattern *match = FcFontMatch(fonts->config, request, &result);
    FcPatternDestroy(request);
    bool opened = match && open_font(fonts, match, &fonts->main[bold]);
    if (match)
        FcPatternDestroy(match);
    return (opened && !FT_HAS_COLOR(fonts->open[fonts->main[bold]].face)) ||
           open_fallback(fonts, 'H', bold, &fonts->main[bold]);
}

static double in_ems(FT_Face face, FT_Pos units) {
    return (double)units / face->units_per_EM;
}

Fonts *fonts_open(Error *error) {
    Fonts *fonts = memory_new(1, sizeof *fonts, error);
    if (!fonts)
        return NULL;
    fonts->config = FcInitLoadConfigAndFonts();
    if (!fonts->config || FT_Init_FreeType(&fonts->library) != 0 || !open_main(fonts, false) ||
        !open_main(fonts, true)) {
        error_set(error, ERROR_FAILURE,
                  "no font is installed; on Debian, install fonts-inter or fonts-dejavu-core");
        fonts_close(fonts);
        return NULL;
    }
    FT_Face face = fonts->open[fonts->main[0]].face;
    bool measured = FT_Load_Char(face, 'H', FT_LOAD_NO_SCALE) == 0;
    fonts->cap_height = measured ? in_ems(face, face->glyph->metrics.horiBearingY) : 0.72;
    return fonts;
}

void fonts_close(Fonts *fonts) {
    if (!fonts)
        return;
    for (uint16_t i = 0; i < fonts->count; i++)
        free(fonts->open[i].path);
    if (fonts->library)
        FT_Done_FreeType(fonts->library);
    for (size_t i = 0; i < COUNT_OF(fonts->fallbacks); i++)
        if (fonts->fallbacks[i])
            FcFontSetDestroy(fonts->fallbacks[i]);
    if (fonts->config)
        FcConfigDestroy(fonts->config);
    free(fonts->resized);
    free(fonts);
}

double fonts_cap_height(const Fonts *fonts) {
    return fonts->cap_height;
}

static Glyph measure(const Fonts *fonts, uint16_t font, FT_UInt index) {
    FT_Face face = fonts->open[font].face;
    bool colored = FT_HAS_COLOR(face);
    if (index == 0 || index > UINT16_MAX ||
        FT_Load_Glyph(face, index, colored ? FT_LOAD_COLOR : FT_LOAD_NO_SCALE) != 0)
        return (Glyph){0};
    FT_Pos units = face->glyph->metrics.horiAdvance;
    double advance =
        colored ? (double)units / 64 / face->size->metrics.y_ppem : in_ems(face, units);
    return (Glyph){font, (uint16_t)index, (float)advance, 0, !colored && FT_HAS_KERNING(face)};
}

static Glyph glyph_in(const Fonts *fonts, uint16_t font, uint32_t character) {
    return measure(fonts, font, FT_Get_Char_Index(fonts->open[font].face, character));
}

/* A font with proportional digits may also hold a tabular set, under these usual names. */
static Glyph tabular_digit(const Fonts *fonts, uint16_t font, uint32_t digit) {
    static const char *const names[] = {"zero", "one", "two",   "three", "four",
                                        "five", "six", "seven", "eight", "nine"};
    static const char *const endings[] = {"tf", "tnum"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char name[16];
        snprintf(name, sizeof name, "%s.%s", names[digit], endings[i]);
        FT_UInt index = FT_Get_Name_Index(fonts->open[font].face, name);
        if (index != 0)
            return measure(fonts, font, index);
    }
    return glyph_in(fonts, font, '0' + digit);
}

static Glyph find_digit(const Fonts *fonts, uint16_t font, uint32_t digit) {
    Glyph glyph = tabular_digit(fonts, font, digit);
    float cell = tabular_digit(fonts, font, 0).advance;
    return (Glyph){font, glyph.index, cell, (cell - glyph.advance) / 2, false};
}

/* Joiners, direction marks, variation selectors and skin tones: they come with emoji and pasting.
 */
static bool is_invisible(uint32_t character) {
    return (character >= 0x200b && character <= 0x200f) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2060 && character <= 0x2069) ||
           (character >= 0xfe00 && character <= 0xfe0f) || character == 0xfeff ||
           (character >= 0x1f3fb && character <= 0x1f3ff) ||
           (character >= 0xe0000 && character <= 0xe01ef);
}

Glyph fonts_find(Fonts *fonts, uint32_t character, bool bold) {
    uint16_t font = fonts->main[bold];
    if (is_invisible(character))
        return (Glyph){0};
    if (character >= '0' && character <= '9')
        return find_digit(fonts, font, character - '0');
    bool control = character < ' ' || (character >= 0x7f && character < 0xa0);
    uint32_t shown = control ? ' ' : character;
    Glyph glyph = glyph_in(fonts, font, shown);
    if (glyph.index == 0 && open_fallback(fonts, shown, bold, &font))
        glyph = glyph_in(fonts, font, shown);
    glyph.missing = glyph.index == 0;
    return glyph;
}

double fonts_kerning(Fonts *fonts, Glyph left, Glyph right) {
    FT_Face face = fonts->open[left.font].face;
    FT_Vector kerning;
    if (left.font != right.font ||
        FT_Get_Kerning(face, left.index, right.index, FT_KERNING_UNSCALED, &kerning) != 0)
        return 0;
    return in_ems(face, kerning.x);
}

/* The mean of the bitmap's pixels under pixel (x, y) of `box`. FreeType's colours come multiplied
 * by their coverage, and ours do not. */
static void resize_pixel(const FT_Bitmap *bitmap, Box box, int x, int y, uint8_t *pixel) {
    int width = (int)bitmap->width, height = (int)bitmap->rows;
    int left = x * width / box.width, right = GREATER((x + 1) * width / box.width, left + 1);
    int top = y * height / box.height, bottom = GREATER((y + 1) * height / box.height, top + 1);
    uint64_t sums[4] = {0};
    for (int row = top; row < bottom; row++)
        for (int byte = 4 * left; byte < 4 * right; byte++)
            sums[byte % 4] += bitmap->buffer[(ptrdiff_t)row * bitmap->pitch + byte];
    for (size_t i = 0; i < 3; i++)
        pixel[i] = (uint8_t)LESSER(255 * sums[i] / GREATER(sums[3], 1), 255);
    pixel[3] = (uint8_t)(sums[3] / (uint64_t)(right - left) / (uint64_t)(bottom - top));
}

static GlyphImage render_colored(Fonts *fonts, FT_Face face, Glyph glyph, double size) {
    FT_GlyphSlot slot = face->glyph;
    const FT_Bitmap *bitmap = &slot->bitmap;
    if (FT_Load_Glyph(face, glyph.index, FT_LOAD_COLOR) != 0 ||
        bitmap->pixel_mode != FT_PIXEL_MODE_BGRA || bitmap->pitch <= 0)
        return (GlyphImage){0};
    double scale = size / face->size->metrics.y_ppem;
    Box box = {(int)lround(slot->bitmap_left * scale), (int)-lround(slot->bitmap_top * scale),
               (int)lround(bitmap->width * scale), (int)lround(bitmap->rows * scale)};
    size_t stride = 4 * (size_t)box.width;
    Error ignored;
    if (!ARRAY_RESERVE(fonts->resized, fonts->resized_capacity, stride * (size_t)box.height,
                       &ignored))
        return (GlyphImage){0};
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++)
            resize_pixel(bitmap, box, x, y, fonts->resized + (size_t)y * stride + 4 * (size_t)x);
    return (GlyphImage){box, fonts->resized, stride, true};
}

GlyphImage fonts_render(Fonts *fonts, Glyph glyph, double size, double shift) {
    Font *font = &fonts->open[glyph.font];
    if (FT_HAS_COLOR(font->face))
        return render_colored(fonts, font->face, glyph, size);
    FT_F26Dot6 wanted = lround(size * 64);
    if (font->size != wanted)
        font->size = FT_Set_Char_Size(font->face, 0, wanted, 72, 72) == 0 ? wanted : 0;
    FT_GlyphSlot slot = font->face->glyph;
    if (font->size == 0 ||
        FT_Load_Glyph(font->face, glyph.index, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP) != 0 ||
        slot->format != FT_GLYPH_FORMAT_OUTLINE)
        return (GlyphImage){0};
    FT_Outline_Translate(&slot->outline, lround(shift * 64), 0);
    const FT_Bitmap *bitmap = &slot->bitmap;
    if (FT_Render_Glyph(slot, FT_RENDER_MODE_LIGHT) != 0 || bitmap->pitch <= 0)
        return (GlyphImage){0};
    Box box = {slot->bitmap_left, -slot->bitmap_top, (int)bitmap->width, (int)bitmap->rows};
    return (GlyphImage){box, bitmap->buffer, (size_t)bitmap->pitch};
}
