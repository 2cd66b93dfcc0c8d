#include "draw/legend.h"

#include "draw/ticks.h"
#include "state/parameter_words.h"

#include <math.h>
#include <stdio.h>

/* In pixels at scale 1. */
#define HEIGHT 52.0
#define CAPTION_Y 9.0
#define CAPTION_SIZE 13.0
#define LABEL_SIZE 11.5
#define BAR_Y 22.0
#define BAR_HEIGHT 10.0
#define LABEL_Y 43.0
#define SWATCH 11.0
#define GAP 7.0
#define POINT_LENGTH 10.0
#define KEY_GAP 14.0
#define MOST_NAME_WIDTH 150.0
#define RAMP_WIDTH 300.0
#define MOST_WIDTH 600.0

enum { MOST_KEYS = DISTRIBUTION_CATEGORIES + COLORMAP_MOST_STOPS };

typedef struct {
    Rgb color;
    const char *name; /* if NULL, `range` is shown */
    char range[2 * sizeof(ShortText)];
} LegendKey;

/* Categories and the steps of a stepped map are shown as swatches with names. */
typedef struct {
    LegendKey keys[MOST_KEYS];
    size_t count;
} LegendKeys;

int legend_height(double scale) {
    return (int)ceil(HEIGHT * scale);
}

static TextStyle label_style(const Legend *legend) {
    return (TextStyle){.size = LABEL_SIZE * legend->scale, .color = legend->theme->faint_text};
}

static bool is_whole(const Parameter *parameter) {
    return !parameter->windowed && parameter->type != TYPE_FRACTION;
}

/* Draws the caption, or as much as fits, and returns the width of all of it. */
static double draw_caption(const Legend *legend, Canvas *canvas) {
    const Parameter *parameter = palette_parameter(legend->palette);
    const ParameterWords *words = parameter_words(parameter->id);
    TextStyle name = {CAPTION_SIZE * legend->scale, legend->theme->text, .bold = true};
    TextStyle meaning = {(CAPTION_SIZE - 1) * legend->scale, legend->theme->faint_text};
    char text[160] = "";
    text_append(text, sizeof text, "%s", words->detail);
    if (parameter->windowed && legend->window > 0)
        text_append(text, sizeof text, ", over %s", nanos_brief(legend->window).text);
    double x = typeface_width(legend->typeface, &name, words->title) + GAP * legend->scale;
    double width = x + typeface_width(legend->typeface, &meaning, text);
    if (canvas->width == 0)
        return width;
    name.most_width = canvas->width;
    Point at = {0, round(CAPTION_Y * legend->scale)};
    typeface_draw(legend->typeface, canvas, at, &name, words->title);
    /* On the name's baseline, in spite of the smaller size. */
    at = (Point){x, at.y + 0.36 * legend->scale};
    /* It is left out rather than cut short. */
    const char *shown = width <= canvas->width ? text : words->detail;
    if (x + typeface_width(legend->typeface, &meaning, shown) <= canvas->width)
        typeface_draw(legend->typeface, canvas, at, &meaning, shown);
    return width;
}

/* A step holds the values from `from` up to but not including `to`. */
static void add_step(LegendKeys *keys, const Parameter *parameter, Rgb color, double from,
                     double to) {
    ValueType type = parameter->type;
    bool counted = is_whole(parameter) && type == TYPE_COUNT;
    if (counted) {
        from = fmax(ceil(from * (1 - 1e-5)), 1);
        to = ceil(to * (1 - 1e-5));
    }
    if (to <= from)
        return;
    LegendKey *key = &keys->keys[keys->count++];
    *key = (LegendKey){color};
    ShortText low = value_brief(type, from);
    if (isinf(to))
        text_append(key->range, sizeof key->range, from > 0 ? "%s or more" : "over %s", low.text);
    else if (counted && to == from + 1)
        text_append(key->range, sizeof key->range, "%s", low.text);
    else if (from == 0)
        text_append(key->range, sizeof key->range, "up to %s", value_brief(type, to).text);
    else
        text_append(key->range, sizeof key->range, "%s to %s", low.text,
                    value_brief(type, counted ? to - 1 : to).text);
}

static void list_steps(const Palette *palette, LegendKeys *keys) {
    const Parameter *parameter = palette_parameter(palette);
    const ColorMap *map = palette_map(palette);
    Scale scale = palette_scale(palette);
    keys->keys[keys->count++] = (LegendKey){map->zero, "0"};
    double from = 0,
           end = map->above == RGB_UNSET ? INFINITY : palette_ceiling(palette) * (1 + 1e-4);
    if (map->below != RGB_UNSET) {
        add_step(keys, parameter, map->below, 0, scale.low);
        from = scale.low;
    }
    for (size_t i = 0; i < map->ramp.count; i++) {
        const ColorStop *stop = &map->ramp.stops[i];
        double to = i + 1 < map->ramp.count ? scale_value(&scale, stop[1].position) : end;
        to = to > palette_ceiling(palette) * (1 + 1e-5) ? end : to;
        add_step(keys, parameter, stop->color, from, to);
        from = to;
    }
    add_step(keys, parameter, map->above, end, INFINITY);
}

/* False for a smooth ramp. */
static bool list_keys(const Palette *palette, LegendKeys *keys) {
    keys->count = 0;
    if (palette_parameter(palette)->type != TYPE_CATEGORY) {
        if (palette_map(palette)->stepped)
            list_steps(palette, keys);
        return keys->count > 0;
    }
    bool activities = palette_parameter(palette)->id == PARAM_NODE_ACTIVITY;
    for (size_t i = 0; i < palette_category_count(palette); i++) {
        Category category = palette_category(palette, i);
        keys->keys[keys->count++] = (LegendKey){
            category.color, activities ? activity_label((unsigned)category.value) : category.name};
    }
    keys->keys[keys->count++] = (LegendKey){palette_idle_color(palette),
                                            activities ? activity_label(ACTIVITY_NONE) : "none"};
    return true;
}

static double key_width(const Legend *legend, const LegendKey *key) {
    TextStyle style = label_style(legend);
    style.most_width = MOST_NAME_WIDTH * legend->scale;
    return round((SWATCH + 5) * legend->scale +
                 typeface_width(legend->typeface, &style, key->name ? key->name : key->range));
}

static void draw_swatch(const Legend *legend, Canvas *canvas, Box box, Rgb color) {
    /* A rim keeps a colour that is near the background's from vanishing. */
    int rim = rgb_distance(color, legend->theme->background) < 0.08;
    double radius = 2 * legend->scale;
    Point corner = {box.x, box.y}, opposite = {box.x + box.width, box.y + box.height};
    if (rim)
        canvas_fill_rounded(canvas, corner, opposite, radius, legend->theme->rule, 1);
    canvas_fill_rounded(canvas, (Point){corner.x + rim, corner.y + rim},
                        (Point){opposite.x - rim, opposite.y - rim}, radius - rim, color, 1);
}

static void draw_keys(const Legend *legend, Canvas *canvas, const LegendKeys *keys) {
    double scale = legend->scale, x = 0, y = (BAR_Y + BAR_HEIGHT / 2) * scale;
    int side = (int)lround(SWATCH * scale);
    TextStyle style = label_style(legend);
    bool last_row = false;
    for (size_t i = 0; i < keys->count; i++) {
        const LegendKey *key = &keys->keys[i];
        double width = key_width(legend, key);
        if (!last_row && x > 0 && x + width > canvas->width) {
            last_row = true;
            x = 0;
            y = (LABEL_Y + 1) * scale;
        }
        double reserve = i + 1 < keys->count ? 4.5 * style.size + KEY_GAP * scale : 0;
        if (last_row && x + width + reserve > canvas->width) {
            char more[32];
            snprintf(more, sizeof more, "+%zu more", keys->count - i);
            style.most_width = 0;
            typeface_draw(legend->typeface, canvas, (Point){x, y}, &style, more);
            return;
        }
        Box swatch = {(int)lround(x), (int)lround(y - side / 2.0), side, side};
        draw_swatch(legend, canvas, swatch, key->color);
        Point at = {x + (SWATCH + 5) * scale, swatch.y + side / 2.0};
        style.most_width = fmax(1, fmin(MOST_NAME_WIDTH * scale, canvas->width - at.x + 1));
        typeface_draw(legend->typeface, canvas, at, &style, key->name ? key->name : key->range);
        x += width + KEY_GAP * scale;
    }
}

/* Labels a place on the bar, if the label fits within [left, *right], and lowers `*right`. */
static void draw_mark(const Legend *legend, Canvas *canvas, Box bar, double position,
                      const char *text, double left, double *right) {
    TextStyle style = label_style(legend);
    double width = typeface_width(legend->typeface, &style, text);
    int x = bar.x + (int)lround(position * (bar.width - 1));
    double start = fmin(x + 0.5 - width / 2, canvas->width - width);
    start = position < 0.05 ? fmax(start, left) : start;
    if (start < left || start + width > *right)
        return;
    Box tick = {x, bar.y + bar.height, 1, (int)lround(3 * legend->scale)};
    canvas_fill_box(canvas, tick, style.color, 0.8);
    typeface_draw(legend->typeface, canvas, (Point){start, LABEL_Y * legend->scale}, &style, text);
    *right = start - GAP * legend->scale;
}

/* The part of the ramp that values can reach. */
static Scale shown_scale(const Palette *palette) {
    Scale scale = palette_scale(palette);
    scale.high = palette_ceiling(palette);
    return scale;
}

static bool passes_top(const Legend *legend) {
    return legend->passed || palette_is_passed(legend->palette, palette_peak(legend->palette));
}

/* Values above 0 can lie below any logarithmic range, so only a start that the user fixed counts.
 */
static bool passes_bottom(const Legend *legend) {
    const ValueRange *range = &palette_map(legend->palette)->range;
    return range->fixed_low && palette_least(legend->palette) > 0 &&
           palette_least(legend->palette) < range->low;
}

/* A pointed end, as on any colour bar, says that values go past it. `direction` is 1 or -1. */
static void draw_pointed_end(Canvas *canvas, Box bar, int direction, int length, Rgb color) {
    double x = direction > 0 ? bar.x + bar.width : bar.x;
    const Point corners[] = {
        {x, bar.y}, {x + direction * length, bar.y + bar.height / 2.0}, {x, bar.y + bar.height}};
    canvas_fill_convex(canvas, corners, 3, color, 1);
}

static void draw_marks(const Legend *legend, Canvas *canvas, Box bar, double left) {
    const Parameter *parameter = palette_parameter(legend->palette);
    Scale scale = shown_scale(legend->palette);
    double right = canvas->width;
    char end[sizeof(ShortText) + 8] = "";
    text_append(end, sizeof end, "%s%s", passes_top(legend) ? "≥ " : "",
                value_brief(parameter->type, scale.high).text);
    if (passes_top(legend) || !is_whole(parameter) || scale.high == floor(scale.high))
        draw_mark(legend, canvas, bar, 1, end, left, &right);
    bool bare = parameter->type == TYPE_COUNT || parameter->type == TYPE_FRACTION;
    double spacing = (bare ? 36 : parameter->type == TYPE_RATE ? 72 : 56) * legend->scale;
    Ticks ticks = ticks_for(&scale, parameter->type, is_whole(parameter), bar.width / spacing);
    for (size_t i = ticks.count; i-- > 0 && ticks.values[i] > 0;)
        draw_mark(legend, canvas, bar, scale_position(&scale, ticks.values[i]),
                  value_brief(parameter->type, ticks.values[i]).text, left, &right);
}

static void draw_ramp(const Legend *legend, Canvas *canvas) {
    const ColorMap *map = palette_map(legend->palette);
    Scale scale = shown_scale(legend->palette);
    int height = (int)lround(BAR_HEIGHT * legend->scale), gap = (int)lround(3 * legend->scale);
    Box swatch = {0, (int)lround(BAR_Y * legend->scale), height + gap, height};
    draw_swatch(legend, canvas, swatch, map->zero);
    TextStyle style = label_style(legend);
    style.align = ALIGN_CENTRE;
    typeface_draw(legend->typeface, canvas, (Point){swatch.width / 2.0, LABEL_Y * legend->scale},
                  &style, "0");
    int step = swatch.width + gap;
    Box bar = {step + 2 * gap, swatch.y, canvas->width - step - 2 * gap, height};
    int point = (int)lround(POINT_LENGTH * legend->scale);
    if (passes_bottom(legend) && map->below == RGB_UNSET) {
        bar.x += point;
        bar.width -= point;
        draw_pointed_end(canvas, bar, -1, point, palette_color(legend->palette, scale.low));
    } else if (map->below != RGB_UNSET) {
        draw_swatch(legend, canvas, (Box){bar.x, bar.y, swatch.width, height}, map->below);
        bar.x += step;
        bar.width -= step;
    }
    if (map->above != RGB_UNSET) {
        swatch.x = canvas->width - swatch.width;
        draw_swatch(legend, canvas, swatch, map->above);
        bar.width -= step;
    } else {
        bar.width -= point; /* kept free in any case, so that the bar holds still during play */
        if (passes_top(legend))
            draw_pointed_end(canvas, bar, 1, point, palette_color(legend->palette, INFINITY));
    }
    Rgb colors[CANVAS_MOST_SIDE];
    for (int x = 0; x < bar.width; x++)
        colors[x] = palette_color(legend->palette, scale_value(&scale, (x + 0.5) / bar.width));
    canvas_fill_stripes(canvas, bar, colors);
    if (bar.width > 1)
        draw_marks(legend, canvas, bar, step + 2 * gap);
}

int legend_width(const Legend *legend) {
    LegendKeys keys;
    double width = list_keys(legend->palette, &keys) ? 0 : RAMP_WIDTH * legend->scale;
    for (size_t i = 0; i < keys.count; i++)
        width += key_width(legend, &keys.keys[i]) + (i ? KEY_GAP * legend->scale : 0);
    width = fmax(fmin(width, MOST_WIDTH * legend->scale), draw_caption(legend, &(Canvas){0}));
    return (int)ceil(width) + 1;
}

void legend_draw(const Legend *legend, Canvas *canvas, Box box) {
    Canvas part = canvas_part(canvas, box);
    LegendKeys keys;
    if (part.width == 0)
        return;
    draw_caption(legend, &part);
    if (list_keys(legend->palette, &keys))
        draw_keys(legend, &part, &keys);
    else
        draw_ramp(legend, &part);
}

int legend_draw_path(const Legend *legend, Canvas *canvas, Box box) {
    static const char meaning[] = "the chain that sets the run's length";
    double scale = legend->scale, y = (BAR_Y + BAR_HEIGHT / 2) * scale;
    TextStyle name = {CAPTION_SIZE * scale, legend->theme->text, ALIGN_LEFT, true, box.width};
    TextStyle label = label_style(legend);
    int preferred = (int)ceil(typeface_width(legend->typeface, &label, meaning)) + 1;
    Canvas part = canvas_part(canvas, box);
    if (part.width == 0)
        return preferred;
    label.most_width = part.width;
    typeface_draw(legend->typeface, &part, (Point){0, CAPTION_Y * scale}, &name, "Critical path");
    const Point line[] = {{2 * scale, y - 4 * scale},
                          {30 * scale, y - 4 * scale},
                          {44 * scale, y + 4 * scale},
                          {72 * scale, y + 4 * scale}};
    for (size_t i = 0; i < 3; i++)
        canvas_line(&part, line[i], line[i + 1], (i == 1 ? 2 : 3.4) * scale, name.color, 1);
    canvas_outline_box(
        &part, (Box){(int)(86 * scale), (int)(y - 7 * scale), (int)(14 * scale), (int)(14 * scale)},
        (int)lround(2 * scale), name.color, 1);
    typeface_draw(legend->typeface, &part, (Point){106 * scale, y}, &label, "where it is now");
    typeface_draw(legend->typeface, &part, (Point){0, LABEL_Y * scale}, &label, meaning);
    return preferred;
}
