#include "draw/scene/painter_parts.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "draw/scene/background.h"
#include "draw/scene/hairline.h"

#include <math.h>
#include <stdlib.h>

/* Of 255: hundreds of labels at full strength outshine the channels. */
enum { INK_STRENGTH = 215 };

Painter *painter_new(Error *error) {
    Painter *painter = memory_new(1, sizeof *painter, error);
    if (!painter)
        return NULL;
    painter->stamps = mask_cache_new(error);
    if (painter->stamps)
        return painter;
    free(painter);
    return NULL;
}

void painter_free(Painter *painter) {
    if (!painter)
        return;
    mask_cache_free(painter->stamps);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        free(painter->sprites[layer]);
    poll_free(&painter->poll);
    free(painter->faces);
    free(painter->strokes);
    free(painter);
}

static bool prepare_sprites(Painter *painter, const Scene *scene, LayerId id, Error *error) {
    const Layer *layer = &scene->layers[id];
    if (!ARRAY_RESERVE(painter->sprites[id], painter->sprite_capacity[id], layer->count, error))
        return false;
    for (size_t i = 0; i < layer->count; i++)
        painter->sprites[id][i] = (Sprite){.origin = stamp_origin(&layer->figures[i])};
    for (size_t i = 0; i < REMEMBERED_SHADES; i++)
        painter->shades[id][i].known = false;
    return true;
}

static bool prepare_label(Painter *painter, const PaintContext *easel, size_t shape, Error *error) {
    Box box = scenery_label_box(easel->scene, shape);
    if (box.width <= 0)
        return true;
    NodeFace *face = &painter->faces[shape];
    Canvas mask;
    if (!canvas_create(&mask, box.width, box.height, error))
        return false;
    canvas_clear(&mask, 0);
    scenery_draw_label(easel, shape, &mask, (Pixel){box.x, box.y}, 0xffffff);
    face->origin = (Pixel){box.x, box.y};
    bool ok = mask_cache_keep_mask(painter->stamps, &mask, &face->stamp, error);
    canvas_destroy(&mask);
    return ok;
}

bool painter_prepare(Painter *painter, const PaintContext *easel, Canvas *idle, Error *error) {
    const Scene *scene = easel->scene;
    const Layer *channels = &scene->layers[LAYER_CHANNELS];
    size_t nodes = scene->layers[LAYER_NODES].count;
    mask_cache_reset(painter->stamps, idle->width, idle->height);
    if (!prepare_sprites(painter, scene, LAYER_CHANNELS, error) ||
        !prepare_sprites(painter, scene, LAYER_NODES, error) ||
        !ARRAY_RESERVE(painter->faces, painter->face_capacity, nodes, error) ||
        !ARRAY_RESERVE(painter->strokes, painter->stroke_capacity, 2 * channels->count + 1, error))
        return false;
    if (layer_has_crowds(channels) &&
        !poll_prepare(&painter->poll, channels, scene->request.network.channel_slots, error))
        return false;
    for (size_t shape = 0; shape < nodes; shape++) {
        painter->faces[shape] = (NodeFace){.empty = scenery_is_empty(easel, shape)};
        if (!painter->faces[shape].empty && !prepare_label(painter, easel, shape, error))
            return false;
    }
    return scenery_draw_idle(easel, painter->stamps, idle, error);
}

Shade shade_anew(const Palette *palette, double value, bool inked) {
    double position = palette_position(palette, value);
    Shade shade = {.color = palette_color(palette, value), .known = true};
    shade.heat = (uint8_t)(position * (HEAT_LEVELS - 1));
    shade.weight = (uint8_t)LESSER(1 + position * WEIGHT_HOTTEST, WEIGHT_HOTTEST);
    if (is_category(palette))
        shade.weight = isnan(value) ? WEIGHT_IDLE : WEIGHT_MIDDLING;
    else if (value == 0)
        shade.weight = WEIGHT_IDLE;
    if (inked)
        shade.ink = rgb_blend(shade.color, rgb_ink_on(shade.color), INK_STRENGTH);
    return shade;
}

bool painter_draw_shape(const PaintCall *sitting, LayerId layer, size_t shape, unsigned weight,
                        Rgb color) {
    const Figure *figure = &sitting->easel->scene->layers[layer].figures[shape];
    bool hairline = layer == LAYER_CHANNELS && weight == WEIGHT_IDLE;
    double opacity = !hairline ? 1 : figure->flags & FIGURE_DISTANT ? 0.1 : 0.2;
    Brush brush = {.weight = weight, .color = color, .opacity = opacity, .coarse = hairline};
    if (!hairline || !hairline_suits(figure))
        return mask_cache_draw(sitting->painter->stamps, sitting->canvas, figure, &brush,
                               &sitting->painter->sprites[layer][shape].stamps[weight],
                               sitting->error);
    hairline_draw(sitting->canvas, figure, &brush);
    return true;
}

static inline bool paint_node(const PaintCall *sitting, size_t shape, double value) {
    const NodeFace *face = &sitting->painter->faces[shape];
    if (face->empty)
        return true;
    const Shade *shade = shade_of(sitting, LAYER_NODES, value);
    if (!paint_shape(sitting, LAYER_NODES, shape, WEIGHT_IDLE, shade->color))
        return false;
    if (face->stamp)
        mask_cache_paint(sitting->painter->stamps, sitting->canvas, face->stamp, face->origin,
                         shade->ink);
    return true;
}

static bool paint_nodes(const PaintCall *sitting) {
    const Layer *layer = &sitting->easel->scene->layers[LAYER_NODES];
    const double *values = sitting->moment->values[LAYER_NODES];
    bool category = is_category(sitting->easel->palettes[LAYER_NODES]);
    for (size_t shape = 0; shape < layer->count; shape++)
        if (!paint_node(sitting, shape, values[layer_shown(layer, shape, category, values)]))
            return false;
    return true;
}

static int compare_objects(const void *one, const void *other) {
    return COMPARED(*(const uint32_t *)one, *(const uint32_t *)other);
}

Chosen chosen_from(uint32_t *objects, size_t count) {
    qsort(objects, count, sizeof *objects, compare_objects);
    return (Chosen){objects, count};
}

static bool is_chosen(const Layer *layer, size_t shape, Chosen chosen) {
    for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++) {
        uint32_t object = layer->members[i];
        if (object >= chosen.objects[0] && object <= chosen.objects[chosen.count - 1] &&
            bsearch(&object, chosen.objects, chosen.count, sizeof object, compare_objects))
            return true;
    }
    return false;
}

/* A rim, with the shape in its own colour inside it. */
static bool set_off(const PaintCall *sitting, LayerId id, size_t shape, Rgb color) {
    const PaintContext *easel = sitting->easel;
    const Layer *layer = &easel->scene->layers[id];
    const double *values = sitting->moment->values[id];
    double value = values[layer_shown(layer, shape, is_category(easel->palettes[id]), values)];
    Shade shade = *shade_of(sitting, id, value);
    double unit = fmax(1, round(easel->scene->request.scale));
    Brush rim = {GREATER(shade.weight, WEIGHT_MIDDLING), (id == LAYER_NODES ? 4 : 2.5) * unit,
                 color, 1};
    Brush gap = {rim.weight, (id == LAYER_NODES ? 1.5 : 0.75) * unit, easel->theme->background, 1};
    MaskCache *stamps = sitting->painter->stamps;
    if (!mask_cache_draw(stamps, sitting->canvas, &layer->figures[shape], &rim, NULL,
                         sitting->error) ||
        !mask_cache_draw(stamps, sitting->canvas, &layer->figures[shape], &gap, NULL,
                         sitting->error))
        return false;
    if (id == LAYER_CHANNELS)
        return paint_shape(sitting, id, shape, rim.weight, shade.color);
    if (sitting->painter->faces[shape].empty)
        return scenery_draw_empty(easel, stamps, shape, sitting->canvas, sitting->error);
    return paint_node(sitting, shape, value);
}

static bool set_off_all(const PaintCall *sitting, LayerId id, Chosen chosen, Rgb color) {
    const Layer *layer = &sitting->easel->scene->layers[id];
    for (size_t shape = 0; chosen.count && shape < layer->count; shape++)
        if (is_chosen(layer, shape, chosen) && !set_off(sitting, id, shape, color))
            return false;
    return true;
}

static bool paint_chosen(const PaintCall *sitting, LayerId id) {
    const Theme *theme = sitting->easel->theme;
    return set_off_all(sitting, id, sitting->moment->traced[id], theme->text) &&
           set_off_all(sitting, id, sitting->moment->chosen[id], theme->accent);
}

bool painter_paint(Painter *painter, const PaintContext *easel, const Moment *moment,
                   Canvas *canvas, Hottest *hottest, Error *error) {
    PaintCall sitting = {painter, easel, moment, canvas, error};
    HotSpot spot = {.hottest.channel = CHANNEL_NONE};
    if (!strokes_paint(&sitting, &spot) || !paint_chosen(&sitting, LAYER_CHANNELS) ||
        !paint_nodes(&sitting) || !paint_chosen(&sitting, LAYER_NODES))
        return false;
    strokes_mark_hot_spot(&sitting, &spot, true);
    scenery_draw_pinned(easel, canvas);
    *hottest = spot.hottest;
    return true;
}

bool painter_pick(const PaintContext *easel, const Moment *moment, Point point, double reach,
                  LayerId *layer, uint32_t *object) {
    double best = INFINITY;
    for (LayerId id = 0; id < LAYER_COUNT; id++) {
        const Layer *shapes = &easel->scene->layers[id];
        bool category = is_category(easel->palettes[id]);
        for (size_t shape = 0; shape < shapes->count; shape++) {
            const Figure *figure = &shapes->figures[shape];
            Bounds bounds = figure_bounds(figure);
            if (point.x < bounds.left - reach || point.x > bounds.right + reach ||
                point.y < bounds.top - reach || point.y > bounds.bottom + reach)
                continue;
            uint32_t shown = layer_shown(shapes, shape, category, moment->values[id]);
            Shade shade = shade_anew(easel->palettes[id], moment->values[id][shown], false);
            double distance = figure_distance(figure, shade.weight, point);
            if (distance > reach)
                continue;

            /* What is painted on top wins: a node, then the hotter of channels that cross. */
            if (id == LAYER_NODES && distance == 0)
                distance = point_distance(figure_middle(figure), point) / CANVAS_MOST_SIDE - 3;
            else if (distance < 0.5 && figure->flags & FIGURE_ARROW && shade.weight != WEIGHT_IDLE)
                distance -= 1 + (double)shade.heat / HEAT_LEVELS;
            if (distance < best) {
                best = distance;
                *layer = id;
                *object = shown;
            }
        }
    }
    return best < INFINITY;
}
