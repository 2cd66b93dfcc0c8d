/* The font files behind a typeface: which glyph shows a character, and its shape. It is the only
 * user of fontconfig and FreeType. Lengths are in ems unless they are said to be pixels. */
#ifndef SEECUBE_DRAW_FONTS_H
#define SEECUBE_DRAW_FONTS_H

#include "draw/canvas.h"

typedef struct Fonts Fonts;

typedef struct {
    uint16_t font;  /* among those open */
    uint16_t index; /* in that font; 0 draws nothing */
    float advance;
    float inset; /* to the right, to centre a narrow digit in the width that all digits have */
    bool kerns;
    bool missing; /* no font has the character */
} Glyph;

/* Coverage, row by row. The box is in pixels from the pen, on the baseline. A coloured glyph, such
 * as an emoji, has four bytes a pixel: blue, green, red and coverage. */
typedef struct {
    Box box;
    const uint8_t *coverage; /* valid until the next call on the fonts */
    size_t stride;           /* in bytes */
    bool colored;
} GlyphImage;

Fonts *fonts_open(Error *error);
void fonts_close(Fonts *fonts);

/* From the main font, else from any that has it. Slow. */
Glyph fonts_find(Fonts *fonts, uint32_t character, bool bold);

/* What to add to the advance between two glyphs. */
double fonts_kerning(Fonts *fonts, Glyph left, Glyph right);

double fonts_cap_height(const Fonts *fonts);

/* At `size` pixels an em, and `shift` (0 to 1) of a pixel to the right. Empty on failure. */
GlyphImage fonts_render(Fonts *fonts, Glyph glyph, double size, double shift);

#endif
