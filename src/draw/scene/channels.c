#include "draw/scene/channels.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    STROKES_AHEAD = 2,  /* how far ahead pixels are prefetched */
    ALWAYS_BROAD = 200, /* so few busy channels are never hairlines */

    /* Among thousands of small shapes, colour alone does not lead the eye to one. So the hottest
     * gets a glow or a ring, if it is no longer than this many pixels at scale 1. */
    LONGEST_GLOWING = 48,
    LONGEST_RINGED = 12,
};

/* Channels at full breadth cover at most MOST_INK of the picture. That share falls to LEAST_INK as
 * more channels are busy. */
#define MOST_INK 0.5
#define LEAST_INK 0.08

/* A busy channel that is to be painted in this frame. */
typedef struct Stroke {
    uint32_t shape;
    ChannelId channel;
    MaskId mask; /* at its weight, or 0 if there is none yet */
    PixelPoint origin;
    Rgb color;
    uint8_t heat, weight;
} Stroke;

bool channels_prepare(ChannelPainter *painter, const Scene *scene, Error *error) {
    const Layer *layer = &scene->layers[LAYER_CHANNELS];
    return ARRAY_RESERVE(painter->strokes, painter->stroke_capacity, 2 * layer->count + 1, error) &&
           (!layer_is_aggregated(layer) ||
            reduction_prepare(&painter->reduction, layer, scene->request.network->channel_slots,
                              error));
}

void channels_free(ChannelPainter *painter) {
    reduction_free(&painter->reduction);
    free(painter->strokes);
}

static void update_hot_spot(HotSpot *spot, uint32_t shape, ChannelId channel, double value) {
    if (value > spot->hottest.value)
        *spot = (HotSpot){.hottest = {channel, value, true}};
    if (channel != spot->hottest.channel) {
        spot->hottest.alone = false;
        spot->hottest.channel = LESSER(spot->hottest.channel, channel);
    }
    if (spot->count < MOST_MARKED)
        spot->shapes[spot->count] = shape;
    spot->count++;
}

/* Draws the rings if `on_top`, and otherwise the glows. */
static void mark_hot_spot(const PaintCall *call, const HotSpot *spot, bool on_top) {
    const PaintContext *context = call->context;
    double scale = context->scene->request.scale;
    if (!spot->count || spot->count > MOST_MARKED)
        return;
    Shade shade = *shade_of(call, LAYER_CHANNELS, spot->hottest.value);
    for (size_t i = 0; i < spot->count && shade.weight > WEIGHT_MEDIUM; i++) {
        const Figure *figure = &context->scene->layers[LAYER_CHANNELS].figures[spot->shapes[i]];
        double span = hypot(figure->to.x - figure->from.x, figure->to.y - figure->from.y);
        bool arrow = figure->flags & FIGURE_ARROW;
        if (on_top && (!arrow || span <= LONGEST_RINGED * scale))
            canvas_ring(call->canvas, figure_middle(figure), span / 2 + 10 * scale, 1.4 * scale,
                        context->theme->text, 0.9);
        if (!on_top && arrow && span <= LONGEST_GLOWING * scale)
            canvas_glow(call->canvas, figure_middle(figure), span + 26 * scale, shade.color, 0.33);
    }
}

void channels_ring_hot_spot(const PaintCall *call, const HotSpot *spot) {
    mark_hot_spot(call, spot, true);
}

/* About how many pixels a stroke covers at its full breadth. */
static double ink_of(const Scene *scene, const Stroke *stroke) {
    const Figure *figure = &scene->layers[LAYER_CHANNELS].figures[stroke->shape];
    double across = figure->to.x - figure->from.x, down = figure->to.y - figure->from.y;
    double side = GREATER(scene->request.width, scene->request.height);
    double length = sqrt(across * across + down * down);
    return LESSER(length, side) * figure_breadth(figure, stroke->weight);
}

/* How many of the coolest strokes to draw as hairlines, so that crossing channels do not merge into
 * one solid area. Strokes of equal heat are all drawn in the same way. */
static uint32_t hairline_count(const Scene *scene, const Stroke *sorted, uint32_t count) {
    if (scene->idle_opacity == 1 || count <= ALWAYS_BROAD)
        return 0;
    double ink = 0, budget = MOST_INK * scene->request.width * scene->request.height;
    for (uint32_t i = 0; i < count; i++)
        ink += ink_of(scene, &sorted[i]);
    double allowed = budget * fmax(budget / ink, LEAST_INK / MOST_INK);
    uint32_t thin = 0;
    while (thin + 1 < count && ink > allowed)
        ink -= ink_of(scene, &sorted[thin++]);
    while (thin > 0 && thin < count && sorted[thin].heat == sorted[thin - 1].heat)
        thin++;
    return thin;
}

/* Lists the busy shapes, and fills in only `shape` and `channel`. Whether a channel is busy cannot
 * be predicted, so the loop does not branch on it. */
static uint32_t find_busy(ChannelPainter *painter, const PaintCall *call, bool category,
                          Stroke *busy) {
    const Layer *layer = &call->context->scene->layers[LAYER_CHANNELS];
    const double *values = call->frame->values[LAYER_CHANNELS];
    const uint32_t *shown = layer_is_aggregated(layer) ? NULL : layer->members;
    if (!shown && !category && call->frame->busy_count < layer->member_count)
        shown = reduction_run(&painter->reduction, layer, values, call->frame->busy,
                              call->frame->busy_count);
    uint32_t count = 0;
    for (uint32_t shape = 0; shape < layer->count; shape++) {
        ChannelId channel = shown ? shown[shape] : aggregate_shown(layer, shape, category, values);
        busy[count].shape = shape;
        busy[count].channel = channel;
        count += (uint32_t)(category ? !isnan(values[channel]) : values[channel] != 0);
    }
    return count;
}

/* Lists the busy channels' strokes, coolest first, and returns how many. The order of the shapes
 * decides between equals, so the picture never depends on the past. */
static uint32_t list_strokes(ChannelPainter *painter, const PaintCall *call, HotSpot *spot) {
    Stroke *sorted = painter->strokes;
    const double *values = call->frame->values[LAYER_CHANNELS];
    const Sprite *sprites = call->cache->sprites[LAYER_CHANNELS];
    bool category = is_category(call->context->palettes[LAYER_CHANNELS]);
    Stroke *busy = sorted + call->context->scene->layers[LAYER_CHANNELS].count;
    uint32_t places[HEAT_LEVELS + 1] = {0}, count = find_busy(painter, call, category, busy);
    for (Stroke *stroke = busy; stroke < busy + count; stroke++) {
        double value = values[stroke->channel];
        const Shade *shade = shade_of(call, LAYER_CHANNELS, value);
        stroke->color = shade->color;
        stroke->heat = shade->heat;
        stroke->weight = shade->weight;
        places[shade->heat + 1]++;
        if (!category && value >= spot->hottest.value)
            update_hot_spot(spot, stroke->shape, stroke->channel, value);
    }
    for (size_t heat = 1; heat < HEAT_LEVELS; heat++)
        places[heat] += places[heat - 1];
    for (const Stroke *stroke = busy; stroke < busy + count; stroke++) {
        Stroke *placed = &sorted[places[stroke->heat]++];
        *placed = *stroke;
        placed->mask = sprites[stroke->shape].masks[stroke->weight];
        placed->origin = sprites[stroke->shape].origin;
    }
    return count;
}

bool channels_paint(ChannelPainter *painter, const PaintCall *call, HotSpot *spot) {
    const MaskCache *masks = &call->cache->masks;
    Stroke *stroke = painter->strokes;
    uint32_t count = list_strokes(painter, call, spot);
    const Stroke *broad = stroke + hairline_count(call->context->scene, stroke, count);
    mark_hot_spot(call, spot, false);
    for (const Stroke *end = stroke + count; stroke < end; stroke++) {
        /* Strokes fall all over the canvas, so without a prefetch each would miss the cache. */
        if (stroke >= broad && end - stroke > STROKES_AHEAD && stroke[STROKES_AHEAD].mask)
            mask_cache_prefetch(masks, call->canvas, stroke[STROKES_AHEAD].mask,
                                stroke[STROKES_AHEAD].origin);
        if (stroke >= broad && stroke->mask)
            mask_cache_paint(masks, call->canvas, stroke->mask, stroke->origin, stroke->color);
        else if (!paint_shape(call, LAYER_CHANNELS, stroke->shape,
                              stroke < broad ? WEIGHT_IDLE : stroke->weight, stroke->color))
            return false;
    }
    return true;
}
