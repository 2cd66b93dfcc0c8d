#include "draw/scene/shapes.h"

#include "base/memory.h"
#include "draw/scene/hairline.h"

#include <stdlib.h>
#include <string.h>

/* A label's opacity, out of 255. Hundreds of labels at full strength would outshine the
 * channels. */
enum { INK_STRENGTH = 215 };

bool shape_cache_reset(ShapeCache *cache, const Scene *scene, const Canvas *canvas, Error *error) {
    Canvas stored = canvas_stored(canvas);
    mask_cache_reset(&cache->masks, stored.width, stored.height);
    memset(cache->shades, 0, sizeof cache->shades);
    for (LayerId id = 0; id < LAYER_COUNT; id++) {
        const Layer *layer = &scene->layers[id];
        if (!ARRAY_RESERVE(cache->sprites[id], cache->sprite_capacity[id], layer->count, error))
            return false;
        for (size_t i = 0; i < layer->count; i++)
            cache->sprites[id][i] = (Sprite){.origin = mask_origin(&layer->figures[i])};
    }
    return true;
}

void shape_cache_free(ShapeCache *cache) {
    mask_cache_free(&cache->masks);
    for (LayerId id = 0; id < LAYER_COUNT; id++)
        free(cache->sprites[id]);
}

Shade shade_compute(const Palette *palette, double value, bool with_ink) {
    double position = palette_position(palette, value);
    Shade shade = {.color = palette_color(palette, value), .known = true};
    shade.heat = (uint8_t)(position * (HEAT_LEVELS - 1));
    shade.weight = (uint8_t)LESSER(1 + position * WEIGHT_HOTTEST, WEIGHT_HOTTEST);
    if (is_category(palette))
        shade.weight = isnan(value) ? WEIGHT_IDLE : WEIGHT_MEDIUM;
    else if (value == 0)
        shade.weight = WEIGHT_IDLE;
    if (with_ink)
        shade.ink = rgb_blend(shade.color, rgb_ink_on(shade.color), INK_STRENGTH);
    return shade;
}

bool paint_new_shape(const PaintCall *call, LayerId layer, size_t shape, unsigned weight,
                     Rgb color) {
    const Figure *figure = &call->context->scene->layers[layer].figures[shape];
    bool hairline = layer == LAYER_CHANNELS && weight == WEIGHT_IDLE;
    double opacity = !hairline ? 1 : figure->flags & FIGURE_FAINT ? 0.1 : 0.2;
    Brush brush = {.weight = weight, .color = color, .opacity = opacity, .coarse = hairline};
    if (!hairline || !hairline_can_draw(figure))
        return mask_cache_draw(&call->cache->masks, call->canvas, figure, &brush,
                               &call->cache->sprites[layer][shape].masks[weight], call->error);
    hairline_draw(call->canvas, figure, &brush);
    return true;
}
