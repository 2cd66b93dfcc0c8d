/* What the painter's two halves share: strokes.c paints the busy channels, painter.c the rest. */
#ifndef SEECUBE_DRAW_SCENE_PAINTER_PARTS_H
#define SEECUBE_DRAW_SCENE_PAINTER_PARTS_H

#include "draw/scene/aggregate.h"
#include "draw/scene/mask.h"
#include "draw/scene/painter.h"

enum {
    HEAT_LEVELS = 256,
    SHADE_BITS = 6,
    REMEMBERED_SHADES = 1 << SHADE_BITS,
    MOST_MARKED = 4, /* shapes: more that are equally hot are a pattern, and not a hot spot */
};

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15) /* as a multiplier, it spreads any bits */

typedef struct {
    Pixel origin;
    MaskId stamps[WEIGHT_COUNT]; /* a node has only the first */
} Sprite;

typedef struct {
    Pixel origin;
    MaskId stamp; /* 0 for no label */
    bool empty;
} NodeFace;

/* What a value looks like. */
typedef struct {
    uint64_t bits; /* of the value */
    Rgb color, ink;
    uint8_t heat, weight;
    bool known;
} Shade;

typedef struct {
    uint32_t shape;
    ChannelId channel;
    MaskId stamp; /* at its weight, if there is one yet */
    Pixel origin;
    Rgb color;
    uint8_t heat, weight;
} Stroke;

struct Painter {
    MaskCache *stamps;
    Sprite *sprites[LAYER_COUNT];
    size_t sprite_capacity[LAYER_COUNT];
    NodeFace *faces; /* by shape */
    size_t face_capacity;
    Stroke *strokes; /* two lists, each with room for every channel shape */
    size_t stroke_capacity;
    Poll poll;                                    /* of the channels, if they are in crowds */
    Shade shades[LAYER_COUNT][REMEMBERED_SHADES]; /* a frame has few distinct values, as a rule */
};

/* One call's arguments. */
typedef struct {
    Painter *painter;
    const PaintContext *easel;
    const Moment *moment;
    Canvas *canvas;
    Error *error;
} PaintCall;

static inline bool is_category(const Palette *palette) {
    return palette_parameter(palette)->type == TYPE_CATEGORY;
}

/* Only an `inked` shade has the colour of a label. */
Shade shade_anew(const Palette *palette, double value, bool inked);

static inline const Shade *shade_of(const PaintCall *sitting, LayerId layer, double value) {
    union {
        double real;
        uint64_t bits;
    } key = {value};
    Shade *shade = &sitting->painter->shades[layer][key.bits * GOLDEN_RATIO >> (64 - SHADE_BITS)];
    if (!shade->known || shade->bits != key.bits) {
        *shade = shade_anew(sitting->easel->palettes[layer], value, layer == LAYER_NODES);
        shade->bits = key.bits;
    }
    return shade;
}

/* For a shape that has no stamp at this weight yet. */
bool painter_draw_shape(const PaintCall *sitting, LayerId layer, size_t shape, unsigned weight,
                        Rgb color);

static inline bool paint_shape(const PaintCall *sitting, LayerId layer, size_t shape,
                               unsigned weight, Rgb color) {
    const Sprite *sprite = &sitting->painter->sprites[layer][shape];
    if (!sprite->stamps[weight])
        return painter_draw_shape(sitting, layer, shape, weight, color);
    mask_cache_paint(sitting->painter->stamps, sitting->canvas, sprite->stamps[weight],
                     sprite->origin, color);
    return true;
}

typedef struct {
    Hottest hottest;
    uint32_t shapes[MOST_MARKED];
    size_t count; /* of the shapes that show its value, however many */
} HotSpot;

/* Also finds the hot spot, and lays its glow under the channels. */
bool strokes_paint(const PaintCall *sitting, HotSpot *spot);

/* The glow, or else the ring that goes `on_top` of all. */
void strokes_mark_hot_spot(const PaintCall *sitting, const HotSpot *spot, bool on_top);

#endif
