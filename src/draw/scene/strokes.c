/* Paints a frame's busy channels, the hottest last, and marks the hot spot. */
#include "draw/scene/painter_parts.h"

#include "base/minmax.h"
#include "draw/scene/background.h"

#include <math.h>

enum {
    STROKES_AHEAD = 2,  /* whose pixels are fetched into the cache */
    ALWAYS_BROAD = 200, /* so few busy channels are never hairlines */

    /* Among thousands of small shapes, colour alone does not lead the eye to one. So the hottest
     * gets a glow or a ring, if it is no longer than this many pixels at scale 1. */
    LONGEST_GLOWING = 48,
    LONGEST_RINGED = 12,
};

/* Shares of a picture that broad channels cover: at most, and when there is far more to draw. */
#define MOST_INK 0.5
#define LEAST_INK 0.08

static void note_heat(HotSpot *spot, uint32_t shape, ChannelId channel, double value) {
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

void strokes_mark_hot_spot(const PaintCall *sitting, const HotSpot *spot, bool on_top) {
    const PaintContext *easel = sitting->easel;
    double scale = easel->scene->request.scale;
    if (!spot->count || spot->count > MOST_MARKED)
        return;
    Shade shade = *shade_of(sitting, LAYER_CHANNELS, spot->hottest.value);
    for (size_t i = 0; i < spot->count && shade.weight > WEIGHT_MIDDLING; i++) {
        const Figure *figure = &easel->scene->layers[LAYER_CHANNELS].figures[spot->shapes[i]];
        double span = hypot(figure->to.x - figure->from.x, figure->to.y - figure->from.y);
        bool arrow = figure->flags & FIGURE_ARROW;
        if (on_top && (!arrow || span <= LONGEST_RINGED * scale))
            scenery_draw_ring(sitting->canvas, figure_middle(figure), span / 2 + 10 * scale,
                              1.4 * scale, easel->theme->text);
        if (!on_top && arrow && span <= LONGEST_GLOWING * scale)
            scenery_draw_glow(sitting->canvas, figure_middle(figure), span + 26 * scale,
                              shade.color);
    }
}

/* About how many pixels a stroke covers at its full breadth. */
static double ink_of(const Scene *scene, const Stroke *stroke) {
    const Figure *figure = &scene->layers[LAYER_CHANNELS].figures[stroke->shape];
    double across = figure->to.x - figure->from.x, down = figure->to.y - figure->from.y;
    double side = GREATER(scene->request.width, scene->request.height);
    double length = sqrt(across * across + down * down);
    return LESSER(length, side) * figure_breadth(figure, stroke->weight);
}

/* How many of the coolest strokes are only hairlines, lest channels that cross merge into one blot.
 * The more there is to draw, the less is broad. Strokes of one heat all fare alike. */
static uint32_t hairline_count(const Scene *scene, const Stroke *sorted, uint32_t count) {
    if (scene->idle_opacity == 1 || count <= ALWAYS_BROAD)
        return 0;
    double ink = 0, room = MOST_INK * scene->request.width * scene->request.height;
    for (uint32_t i = 0; i < count; i++)
        ink += ink_of(scene, &sorted[i]);
    double allowed = room * fmax(room / ink, LEAST_INK / MOST_INK);
    uint32_t thin = 0;
    while (thin + 1 < count && ink > allowed)
        ink -= ink_of(scene, &sorted[thin++]);
    while (thin > 0 && thin < count && sorted[thin].heat == sorted[thin - 1].heat)
        thin++;
    return thin;
}

/* Fills in only the shapes and their channels. Busy ones come at random, so this has no branch. */
static uint32_t find_busy(const PaintCall *sitting, bool category, Stroke *busy) {
    const Layer *layer = &sitting->easel->scene->layers[LAYER_CHANNELS];
    const double *values = sitting->moment->values[LAYER_CHANNELS];
    const uint32_t *shown = layer_has_crowds(layer) ? NULL : layer->members;
    if (!shown && !category && sitting->moment->busy_count < layer->member_count)
        shown = poll_leaders(&sitting->painter->poll, layer, values, sitting->moment->busy,
                             sitting->moment->busy_count);
    uint32_t count = 0;
    for (uint32_t shape = 0; shape < layer->count; shape++) {
        ChannelId channel = shown ? shown[shape] : crowd_leader(layer, shape, category, values);
        busy[count].shape = shape;
        busy[count].channel = channel;
        count += (uint32_t)(category ? !isnan(values[channel]) : values[channel] != 0);
    }
    return count;
}

/* Lists the busy channels' strokes, coolest first, and returns how many. The order of the shapes
 * decides between equals, so the picture never depends on the past. */
static uint32_t list_strokes(const PaintCall *sitting, Stroke *sorted, HotSpot *spot) {
    const double *values = sitting->moment->values[LAYER_CHANNELS];
    const Sprite *sprites = sitting->painter->sprites[LAYER_CHANNELS];
    bool category = is_category(sitting->easel->palettes[LAYER_CHANNELS]);
    Stroke *busy = sorted + sitting->easel->scene->layers[LAYER_CHANNELS].count;
    uint32_t places[HEAT_LEVELS + 1] = {0}, count = find_busy(sitting, category, busy);
    for (Stroke *stroke = busy; stroke < busy + count; stroke++) {
        double value = values[stroke->channel];
        const Shade *shade = shade_of(sitting, LAYER_CHANNELS, value);
        stroke->color = shade->color;
        stroke->heat = shade->heat;
        stroke->weight = shade->weight;
        places[shade->heat + 1]++;
        if (!category && value >= spot->hottest.value)
            note_heat(spot, stroke->shape, stroke->channel, value);
    }
    for (size_t heat = 1; heat < HEAT_LEVELS; heat++)
        places[heat] += places[heat - 1];
    for (const Stroke *stroke = busy; stroke < busy + count; stroke++) {
        Stroke *placed = &sorted[places[stroke->heat]++];
        *placed = *stroke;
        placed->stamp = sprites[stroke->shape].stamps[stroke->weight];
        placed->origin = sprites[stroke->shape].origin;
    }
    return count;
}

bool strokes_paint(const PaintCall *sitting, HotSpot *spot) {
    const MaskCache *stamps = sitting->painter->stamps;
    Stroke *stroke = sitting->painter->strokes;
    uint32_t count = list_strokes(sitting, stroke, spot);
    const Stroke *broad = stroke + hairline_count(sitting->easel->scene, stroke, count);
    strokes_mark_hot_spot(sitting, spot, false);
    for (const Stroke *end = stroke + count; stroke < end; stroke++) {
        /* Strokes fall all over the canvas, and each would wait for its pixels. */
        if (stroke >= broad && end - stroke > STROKES_AHEAD && stroke[STROKES_AHEAD].stamp)
            mask_cache_prefetch(stamps, sitting->canvas, stroke[STROKES_AHEAD].stamp,
                                stroke[STROKES_AHEAD].origin);
        if (stroke >= broad && stroke->stamp)
            mask_cache_paint(stamps, sitting->canvas, stroke->stamp, stroke->origin, stroke->color);
        else if (!paint_shape(sitting, LAYER_CHANNELS, stroke->shape,
                              stroke < broad ? WEIGHT_IDLE : stroke->weight, stroke->color))
            return false;
    }
    return true;
}
