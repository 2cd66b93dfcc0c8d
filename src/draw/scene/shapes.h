/* For the painter: paints one shape of a scene in the colour of a value. It caches each shape's
 * masks, and the colours of recent values. */
#ifndef SEECUBE_DRAW_SCENE_SHAPES_H
#define SEECUBE_DRAW_SCENE_SHAPES_H

#include "draw/scene/context.h"
#include "draw/scene/mask.h"

enum { HEAT_LEVELS = 256, SHADE_BITS = 6, CACHED_SHADES = 1 << SHADE_BITS };

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15) /* the multiplier of Fibonacci hashing */

/* A shape's masks, each made when it is first needed. */
typedef struct {
    PixelPoint origin;
    MaskId masks[WEIGHT_COUNT]; /* a node has only the first */
} Sprite;

/* How a value is drawn. */
typedef struct {
    uint64_t bits;  /* the value, as the key of the cache */
    Rgb color, ink; /* of the shape, and of its label */
    uint8_t heat;   /* the value's position on the colour ramp, below HEAT_LEVELS */
    uint8_t weight;
    bool known; /* false for an empty slot of the cache */
} Shade;

/* It starts zeroed. */
typedef struct {
    MaskCache masks;
    Sprite *sprites[LAYER_COUNT]; /* by shape */
    size_t sprite_capacity[LAYER_COUNT];
    Shade shades[LAYER_COUNT][CACHED_SHADES]; /* most frames have few distinct values */
} ShapeCache;

/* Empties the cache for a new scene, to be painted on canvases of this size. */
bool shape_cache_reset(ShapeCache *cache, const Scene *scene, const Canvas *canvas, Error *error);
void shape_cache_free(ShapeCache *cache);

/* The arguments of one painter_paint, all borrowed. */
typedef struct {
    ShapeCache *cache;
    const PaintContext *context;
    const PaintValues *frame;
    Canvas *canvas;
    Error *error;
} PaintCall;

static inline bool is_category(const Palette *palette) {
    return palette_parameter(palette)->type == TYPE_CATEGORY;
}

/* The shade's `ink` is set only if `with_ink` is true. */
Shade shade_compute(const Palette *palette, double value, bool with_ink);

static inline const Shade *shade_of(const PaintCall *call, LayerId layer, double value) {
    union {
        double real;
        uint64_t bits;
    } key = {value};
    Shade *shade = &call->cache->shades[layer][key.bits * GOLDEN_RATIO >> (64 - SHADE_BITS)];
    if (!shade->known || shade->bits != key.bits) {
        *shade = shade_compute(call->context->palettes[layer], value, layer == LAYER_NODES);
        shade->bits = key.bits;
    }
    return shade;
}

/* The slow half of paint_shape, for a shape that has no mask at this weight. */
bool paint_new_shape(const PaintCall *call, LayerId layer, size_t shape, unsigned weight,
                     Rgb color);

static inline bool paint_shape(const PaintCall *call, LayerId layer, size_t shape, unsigned weight,
                               Rgb color) {
    const Sprite *sprite = &call->cache->sprites[layer][shape];
    if (!sprite->masks[weight])
        return paint_new_shape(call, layer, shape, weight, color);
    mask_cache_paint(&call->cache->masks, call->canvas, sprite->masks[weight], sprite->origin,
                     color);
    return true;
}

#endif
