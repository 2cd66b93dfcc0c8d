#include "color/rgb.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "text/lines.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define X_NAMES_PATH "/usr/share/X11/rgb.txt"

/* Oklab (Björn Ottosson, 2020): equal distances in it look about equally different. */
typedef struct {
    double lightness, a, b;
} Oklab;

static double decode(uint32_t byte) {
    double value = (byte & 0xff) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static uint32_t encode(double light) {
    double value = light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint32_t)(CLAMPED(value, 0, 1) * 255 + 0.5);
}

static Oklab oklab_of(Rgb color) {
    double red = decode(color >> 16), green = decode(color >> 8), blue = decode(color);
    double l = cbrt(0.4122214708 * red + 0.5363325363 * green + 0.0514459929 * blue);
    double m = cbrt(0.2119034982 * red + 0.6806995451 * green + 0.1073969566 * blue);
    double s = cbrt(0.0883024619 * red + 0.2817188376 * green + 0.6299787005 * blue);
    return (Oklab){0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
                   1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
                   0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

static double cubed(double value) {
    return value * value * value;
}

static Rgb rgb_of(Oklab color) {
    double l = cubed(color.lightness + 0.3963377774 * color.a + 0.2158037573 * color.b);
    double m = cubed(color.lightness - 0.1055613458 * color.a - 0.0638541728 * color.b);
    double s = cubed(color.lightness - 0.0894841775 * color.a - 1.2914855480 * color.b);
    return encode(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

Rgb rgb_mix(Rgb from, Rgb to, double share) {
    if (!(share > 0))
        return from;
    if (share >= 1)
        return to;
    Oklab start = oklab_of(from), end = oklab_of(to);
    return rgb_of((Oklab){start.lightness + (end.lightness - start.lightness) * share,
                          start.a + (end.a - start.a) * share,
                          start.b + (end.b - start.b) * share});
}

double rgb_distance(Rgb one, Rgb other) {
    Oklab p = oklab_of(one), q = oklab_of(other);
    return hypot(p.lightness - q.lightness, hypot(p.a - q.a, p.b - q.b));
}

Rgb rgb_ink_on(Rgb background) {
    /* Squares stand in for the sRGB curve, because this is asked for every label of a frame. */
    uint32_t red = background >> 16 & 0xff, green = background >> 8 & 0xff,
             blue = background & 0xff;
    uint32_t luminance = (54 * red * red + 183 * green * green + 19 * blue * blue) >> 8;
    return luminance > 138 * 138 ? 0x101318 : 0xf2f4f8;
}

/* These work on a machine with no X files. The values are X's, not those of the web. */
static const struct {
    const char *name;
    Rgb color;
} common_names[] = {
    {"black", 0x000000},     {"white", 0xffffff},       {"red", 0xff0000},
    {"green", 0x00ff00},     {"blue", 0x0000ff},        {"yellow", 0xffff00},
    {"cyan", 0x00ffff},      {"magenta", 0xff00ff},     {"gray", 0xbebebe},
    {"darkgray", 0xa9a9a9},  {"lightgray", 0xd3d3d3},   {"dimgray", 0x696969},
    {"slategray", 0x708090}, {"orange", 0xffa500},      {"darkorange", 0xff8c00},
    {"orangered", 0xff4500}, {"purple", 0xa020f0},      {"violet", 0xee82ee},
    {"pink", 0xffc0cb},      {"hotpink", 0xff69b4},     {"brown", 0xa52a2a},
    {"maroon", 0xb03060},    {"navy", 0x000080},        {"gold", 0xffd700},
    {"goldenrod", 0xdaa520}, {"tomato", 0xff6347},      {"coral", 0xff7f50},
    {"salmon", 0xfa8072},    {"firebrick", 0xb22222},   {"darkred", 0x8b0000},
    {"darkgreen", 0x006400}, {"forestgreen", 0x228b22}, {"seagreen", 0x2e8b57},
    {"limegreen", 0x32cd32}, {"darkblue", 0x00008b},    {"royalblue", 0x4169e1},
    {"steelblue", 0x4682b4}, {"skyblue", 0x87ceeb},     {"lightblue", 0xadd8e6},
    {"turquoise", 0x40e0d0}, {"orchid", 0xda70d6},      {"khaki", 0xf0e68c},
    {"tan", 0xd2b48c},       {"beige", 0xf5f5dc},       {"ivory", 0xfffff0},
};

/* In lower case, with no blanks, and with "gray" for "grey". Empty if it is too long. */
static ShortText plain_name(Span text) {
    ShortText name = {{0}};
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char letter = text.start[i];
        if (length + 1 == sizeof name.text)
            return (ShortText){{0}};
        if (letter != ' ' && letter != '\t')
            name.text[length++] = ascii_lower(letter);
    }
    char *grey = strstr(name.text, "grey");
    if (grey)
        grey[2] = 'a';
    return name;
}

/* A line of X's list is red, green, blue and a name. */
static bool line_names(Span line, const char *name, Rgb *color) {
    Rgb found = 0;
    for (int i = 0; i < 3; i++) {
        Span word;
        int64_t byte = 0;
        if (!span_next_word(&line, &word) || !number_parse_integer(word, 0, 255, &byte))
            return false;
        found = found << 8 | (Rgb)byte;
    }
    if (strcmp(plain_name(line).text, name) != 0)
        return false;
    *color = found;
    return true;
}

static bool find_name(const char *name, Rgb *color) {
    for (size_t i = 0; i < COUNT_OF(common_names); i++) {
        if (strcmp(common_names[i].name, name) == 0) {
            *color = common_names[i].color;
            return true;
        }
    }
    Error ignored;
    LineReader *lines = name[0] ? lines_open(X_NAMES_PATH, &ignored) : NULL;
    if (!lines)
        return false;
    bool found = false;
    for (Line line; !found && lines_next(lines, &line, &ignored) == NEXT_ITEM;)
        found = line_names(line.text, name, color);
    lines_close(lines);
    return found;
}

static bool parse_hex(const char *digits, Rgb *color) {
    static const char alphabet[] = "0123456789abcdef";
    size_t length = strlen(digits);
    if ((length != 3 && length != 6) || strspn(digits, alphabet) != length)
        return false;
    *color = 0;
    for (size_t i = 0; i < 6; i++)
        *color = *color << 4 | (Rgb)(strchr(alphabet, digits[i * length / 6]) - alphabet);
    return true;
}

bool rgb_parse(Span text, Rgb *color, Error *error) {
    text = span_trim(text);
    ShortText name = plain_name(text);
    if (name.text[0] == '#' ? parse_hex(name.text + 1, color) : find_name(name.text, color))
        return true;
    return FAIL_USAGE(error,
                      "'%.*s' is not a colour; write #rrggbb, #rgb or an X name such as gold",
                      SPAN_SHOWN(text));
}

ShortText rgb_text(Rgb color) {
    ShortText text;
    snprintf(text.text, sizeof text.text, "#%06x", (unsigned)(color & 0xffffff));
    return text;
}
