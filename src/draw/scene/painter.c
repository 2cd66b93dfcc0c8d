#include "draw/scene/painter.h"

#include "base/memory.h"
#include "draw/scene/background.h"
#include "draw/scene/channels.h"

#include <stdlib.h>

typedef struct {
    PixelPoint origin;
    MaskId mask; /* 0 for no label, and on a vector canvas */
    bool empty;  /* the node has no rank, so the idle picture already shows it */
} NodeLabel;

struct Painter {
    ShapeCache cache;
    ChannelPainter channels;
    NodeLabel *labels; /* by shape */
    size_t label_capacity;
};

Painter *painter_new(Error *error) {
    return memory_new(1, sizeof(Painter), error);
}

void painter_free(Painter *painter) {
    if (!painter)
        return;
    shape_cache_free(&painter->cache);
    channels_free(&painter->channels);
    free(painter->labels);
    free(painter);
}

static bool prepare_label(Painter *painter, const PaintContext *context, size_t shape,
                          int doublings, Error *error) {
    Box box = background_label_box(context->scene, shape);
    if (box.width <= 0)
        return true;
    NodeLabel *label = &painter->labels[shape];
    Canvas image;
    if (!canvas_create(&image, box.width << doublings, box.height << doublings, error))
        return false;
    canvas_clear(&image, 0);
    Canvas magnified = canvas_magnified(&image, doublings);
    background_draw_label(context, shape, &magnified, (PixelPoint){box.x, box.y}, 0xffffff);
    label->origin = (PixelPoint){box.x, box.y};
    bool ok = mask_cache_add_image(&painter->cache.masks, &image, &label->mask, error);
    canvas_destroy(&image);
    return ok;
}

bool painter_prepare(Painter *painter, const PaintContext *context, Canvas *idle, Error *error) {
    const Scene *scene = context->scene;
    size_t nodes = scene->layers[LAYER_NODES].count;
    if (!shape_cache_reset(&painter->cache, scene, idle, error) ||
        !channels_prepare(&painter->channels, scene, error) ||
        !ARRAY_RESERVE(painter->labels, painter->label_capacity, nodes, error))
        return false;
    for (size_t shape = 0; shape < nodes; shape++) {
        painter->labels[shape] = (NodeLabel){.empty = background_is_empty(context, shape)};
        if (!painter->labels[shape].empty && !idle->drawing &&
            !prepare_label(painter, context, shape, idle->doublings, error))
            return false;
    }
    return background_draw_idle(context, &painter->cache.masks, idle, error);
}

static inline bool paint_node(const Painter *painter, const PaintCall *call, size_t shape,
                              double value) {
    const NodeLabel *label = &painter->labels[shape];
    if (label->empty)
        return true;
    const Shade *shade = shade_of(call, LAYER_NODES, value);
    if (!paint_shape(call, LAYER_NODES, shape, WEIGHT_IDLE, shade->color))
        return false;
    if (label->mask)
        mask_cache_paint(&call->cache->masks, call->canvas, label->mask, label->origin, shade->ink);
    else if (call->canvas->drawing)
        background_draw_label(call->context, shape, call->canvas, (PixelPoint){0, 0}, shade->ink);
    return true;
}

#define VANISHING_DISTANCE 0.025

/* A rim keeps nodes at rest from vanishing if their colour is nearly that of their ground. */
static bool paint_rims(const Painter *painter, const PaintCall *call) {
    const PaintContext *context = call->context;
    Rgb at_rest = palette_idle_color(context->palettes[LAYER_NODES]);
    if (rgb_distance(at_rest, context->theme->panel) >= VANISHING_DISTANCE)
        return true;
    const Layer *layer = &context->scene->layers[LAYER_NODES];
    const double *values = call->frame->values[LAYER_NODES];
    bool category = is_category(context->palettes[LAYER_NODES]);
    Brush rim = {.margin = fmax(1, floor(context->scene->request.scale)),
                 .color = context->theme->rule,
                 .opacity = 1};
    for (size_t shape = 0; shape < layer->count; shape++) {
        const Figure *figure = &layer->figures[shape];
        double value = values[layer_shown(layer, shape, category, values)];
        if (!painter->labels[shape].empty && figure->to.x - figure->from.x > 4 * rim.margin &&
            shade_of(call, LAYER_NODES, value)->color == at_rest &&
            !mask_cache_draw(&call->cache->masks, call->canvas, figure, &rim, NULL, call->error))
            return false;
    }
    return true;
}

static bool paint_nodes(const Painter *painter, const PaintCall *call) {
    const Layer *layer = &call->context->scene->layers[LAYER_NODES];
    const double *values = call->frame->values[LAYER_NODES];
    bool category = is_category(call->context->palettes[LAYER_NODES]);
    if (!paint_rims(painter, call))
        return false;
    for (size_t shape = 0; shape < layer->count; shape++)
        if (!paint_node(painter, call, shape, values[layer_shown(layer, shape, category, values)]))
            return false;
    return true;
}

static void paint_ranks(const PaintCall *call) {
    const Scene *scene = call->context->scene;
    const PaintValues *frame = call->frame;
    for (size_t i = 0; i < scene->rank_count; i++) {
        const RankCell *cell = &scene->ranks[i];
        double value = frame->ranks ? frame->ranks[i] : frame->values[LAYER_NODES][cell->node];
        canvas_fill_box(call->canvas, cell->box, shade_of(call, LAYER_NODES, value)->color, 1);
    }
}

static int compare_objects(const void *one, const void *other) {
    return COMPARED(*(const uint32_t *)one, *(const uint32_t *)other);
}

ObjectSet object_set_sort(uint32_t *objects, size_t count) {
    qsort(objects, count, sizeof *objects, compare_objects);
    return (ObjectSet){objects, count};
}

static bool shape_in_set(const Layer *layer, size_t shape, ObjectSet set) {
    for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++) {
        uint32_t object = layer->members[i];
        if (object >= set.objects[0] && object <= set.objects[set.count - 1] &&
            bsearch(&object, set.objects, set.count, sizeof object, compare_objects))
            return true;
    }
    return false;
}

/* Draws an outline in `color`, and the shape in its own colour inside it. */
static bool outline_shape(const Painter *painter, const PaintCall *call, LayerId id, size_t shape,
                          Rgb color) {
    const PaintContext *context = call->context;
    const Layer *layer = &context->scene->layers[id];
    const double *values = call->frame->values[id];
    double value = values[layer_shown(layer, shape, is_category(context->palettes[id]), values)];
    Shade shade = *shade_of(call, id, value);
    double unit = fmax(1, round(context->scene->request.scale));
    Brush rim = {GREATER(shade.weight, WEIGHT_MEDIUM), (id == LAYER_NODES ? 4 : 2.5) * unit, color,
                 1};
    Brush gap = {rim.weight, (id == LAYER_NODES ? 1.5 : 0.75) * unit, context->theme->background,
                 1};
    MaskCache *masks = &call->cache->masks;
    if (!mask_cache_draw(masks, call->canvas, &layer->figures[shape], &rim, NULL, call->error) ||
        !mask_cache_draw(masks, call->canvas, &layer->figures[shape], &gap, NULL, call->error))
        return false;
    if (id == LAYER_CHANNELS)
        return paint_shape(call, id, shape, rim.weight, shade.color);
    if (painter->labels[shape].empty)
        return background_draw_empty(context, masks, shape, call->canvas, call->error);
    return paint_node(painter, call, shape, value);
}

static bool outline_all(const Painter *painter, const PaintCall *call, LayerId id, ObjectSet set,
                        Rgb color) {
    const Layer *layer = &call->context->scene->layers[id];
    for (size_t shape = 0; set.count && shape < layer->count; shape++)
        if (shape_in_set(layer, shape, set) && !outline_shape(painter, call, id, shape, color))
            return false;
    return true;
}

/* A host's shape is only the plate over its ranks, so they get an outline of their own. */
static void outline_ranks(const PaintCall *call, ObjectSet set, Rgb color) {
    const Scene *scene = call->context->scene;
    int unit = (int)fmax(1, round(scene->request.scale));
    for (size_t first = 0, end = 0; set.count && first < scene->rank_count; first = end) {
        const RankCell *cell = &scene->ranks[first];
        int right = cell->box.x, bottom = cell->box.y;
        for (; end < scene->rank_count && scene->ranks[end].node == cell->node &&
               (end == first || scene->ranks[end].rank > scene->ranks[end - 1].rank);
             end++) {
            right = GREATER(right, scene->ranks[end].box.x + scene->ranks[end].box.width);
            bottom = GREATER(bottom, scene->ranks[end].box.y + scene->ranks[end].box.height);
        }
        Box box = {cell->box.x - unit, cell->box.y - unit, right - cell->box.x + 2 * unit,
                   bottom - cell->box.y + 2 * unit};
        if (bsearch(&cell->node, set.objects, set.count, sizeof cell->node, compare_objects))
            canvas_outline_box(call->canvas, box, 2 * unit, color, 1);
    }
}

static bool paint_outlines(const Painter *painter, const PaintCall *call, LayerId id) {
    const Theme *theme = call->context->theme;
    return outline_all(painter, call, id, call->frame->critical[id], theme->text) &&
           outline_all(painter, call, id, call->frame->selected[id], theme->accent);
}

bool painter_paint(Painter *painter, const PaintContext *context, const PaintValues *frame,
                   Canvas *canvas, Hottest *hottest, Error *error) {
    PaintCall call = {&painter->cache, context, frame, canvas, error};
    HotSpot spot = {.hottest.channel = CHANNEL_NONE};
    if (!channels_paint(&painter->channels, &call, &spot) ||
        !paint_outlines(painter, &call, LAYER_CHANNELS) || !paint_nodes(painter, &call) ||
        !paint_outlines(painter, &call, LAYER_NODES))
        return false;
    paint_ranks(&call);
    outline_ranks(&call, frame->critical[LAYER_NODES], context->theme->text);
    outline_ranks(&call, frame->selected[LAYER_NODES], context->theme->accent);
    channels_ring_hot_spot(&call, &spot);
    background_draw_pinned(context, canvas);
    *hottest = spot.hottest;
    return true;
}

bool painter_pick(const PaintContext *context, const PaintValues *frame, Point point, double reach,
                  LayerId *layer, uint32_t *object) {
    for (size_t i = 0; i < context->scene->rank_count; i++)
        if (box_holds(context->scene->ranks[i].box, (int)point.x, (int)point.y)) {
            *layer = LAYER_NODES;
            *object = context->scene->ranks[i].node;
            return true;
        }
    double best = INFINITY;
    for (LayerId id = 0; id < LAYER_COUNT; id++) {
        const Layer *shapes = &context->scene->layers[id];
        bool category = is_category(context->palettes[id]);
        for (size_t shape = 0; shape < shapes->count; shape++) {
            const Figure *figure = &shapes->figures[shape];
            Bounds bounds = figure_bounds(figure);
            if (point.x < bounds.left - reach || point.x > bounds.right + reach ||
                point.y < bounds.top - reach || point.y > bounds.bottom + reach)
                continue;
            uint32_t shown = layer_shown(shapes, shape, category, frame->values[id]);
            Shade shade = shade_compute(context->palettes[id], frame->values[id][shown], false);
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
