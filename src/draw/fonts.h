/* The font files behind a typeface: which glyph shows a character, and its shape. It is the only
 * user of fontconfig and FreeType. Lengths are in ems unless they are said to be pixels. */
#ifndef SEECUBE_DRAW_FONTS_H
#define SEECUBE_DRAW_FONTS_H

#include "draw/canvas.h"

typedef struct Fonts Fonts;

typedef struct {
    uint16_t font;  /* its index among the open fonts */
    uint16_t index; /* in that font; 0 draws nothing */
    float advance;
    float inset; /* to the right, to centre a narrow digit in the width that all digits have */
    bool kerns;
    bool missing; /* no font has the character */
} Glyph;

/* A glyph's coverage, row by row. The box is in pixels from the pen's position on the baseline. A
 * coloured glyph, such as an emoji, has four bytes a pixel: blue, green, red and coverage. */
typedef struct {
    Box box;
    const uint8_t *coverage; /* valid until the next call on the fonts */
    size_t stride;           /* in bytes */
    bool colored;
} GlyphImage;

Fonts *fonts_open(Error *error);
void fonts_close(Fonts *fonts);

/* Looks in the main font, and then in any other. This is slow, so the caller caches the result. */
Glyph fonts_find(Fonts *fonts, uint32_t character, bool bold);

/* What to add to the advance between two glyphs. */
double fonts_kerning(Fonts *fonts, Glyph left, Glyph right);

double fonts_cap_height(const Fonts *fonts);

/* Renders at `size` pixels per em, and `shift` (0 to 1) of a pixel to the right. The image is empty
 * on failure. */
GlyphImage fonts_render(Fonts *fonts, Glyph glyph, double size, double shift);

#endif
