#include "compose/composer.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "compose/banner.h"
#include "compose/border.h"
#include "compose/tile.h"
#include "compose/tiling.h"
#include "views/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Pixels at scale 1. */
enum { CAPTION_HEIGHT = 24, TILE_SPACE = 24, SIDE_SPACE = 40, STACK_SPACE = 10 };

typedef struct {
    PaletteSet *palettes;
    Frame frame; /* as if this side were alone */
    Box banner;
    double peak; /* of channel.messages */
    uint64_t peak_source;
    NetworkPart part;
    const ViewKind *default_kind; /* NULL until the part is found */
    uint64_t part_source;
} ComposerSide;

struct Composer {
    Typeface *typeface;
    ComposerSide sides[2];
    size_t side_count, view_count;
    Border border;
    Tile *tiles; /* the first side's, then the second's */
    size_t tile_count, tile_capacity;

    /* Everything that does not change with time. Each frame starts as a copy of it. */
    Canvas static_layer;
    uint64_t layout_key, border_key;
};

Composer *composer_new(Error *error) {
    Composer *composer = memory_new(1, sizeof *composer, error);
    if (!composer)
        return NULL;
    composer->typeface = typeface_new(error);
    if (composer->typeface && (composer->sides[0].palettes = palette_set_new(error)) &&
        (composer->sides[1].palettes = palette_set_new(error)))
        return composer;
    composer_free(composer);
    return NULL;
}

void composer_free(Composer *composer) {
    if (!composer)
        return;
    for (size_t i = 0; i < composer->tile_count; i++)
        tile_release(&composer->tiles[i]);
    free(composer->tiles);
    canvas_destroy(&composer->static_layer);
    palette_set_free(composer->sides[0].palettes);
    palette_set_free(composer->sides[1].palettes);
    network_part_free(&composer->sides[0].part);
    network_part_free(&composer->sides[1].part);
    typeface_free(composer->typeface);
    free(composer);
}

static Frame side_frame(const Frame *frame, size_t side) {
    Frame alone = *frame;
    if (side > 0) {
        alone.sampler = frame->versus.sampler;
        alone.title = frame->versus.title;
        alone.selection = frame->versus.selection;
        alone.path = frame->versus.path;
    }
    return alone;
}

static FrameContext context_of(Composer *composer, const Frame *frame, size_t side) {
    const Index *const indexes[] = {sampler_index(frame->sampler),
                                    frame->versus.sampler ? sampler_index(frame->versus.sampler)
                                                          : NULL};
    const uint64_t sources[] = {index_fingerprint(indexes[0]),
                                indexes[1] ? index_fingerprint(indexes[1]) : 0, side,
                                (uint64_t)frame->window};
    composer->sides[side].frame = side_frame(frame, side);
    palette_set_bind(composer->sides[side].palettes, frame->scheme, indexes, side);
    palette_set_use_window(composer->sides[side].palettes, frame->window);
    return (FrameContext){
        .frame = &composer->sides[side].frame,
        .index = indexes[side],
        .source = key_with(0, sources, sizeof sources),
        .part = &composer->sides[side].part,
        .default_kind = composer->sides[side].default_kind,
        .theme = scheme_theme(frame->scheme),
        .palettes = composer->sides[side].palettes,
        .typeface = composer->typeface,
        .scale = composer->border.scale,
    };
}

static bool count_tiles(Composer *composer, size_t count, Error *error) {
    if (!ARRAY_RESERVE(composer->tiles, composer->tile_capacity, count, error))
        return false;
    while (composer->tile_count > count)
        tile_release(&composer->tiles[--composer->tile_count]);
    while (composer->tile_count < count)
        composer->tiles[composer->tile_count++] = (Tile){0};
    return true;
}

/* Narrows a span to one of `count` equal parts, which have `space` between them. */
static void split_length(int *start, int *length, size_t part, size_t count, int space) {
    double step = (double)(*length + space) / (double)count;
    int from = (int)((double)part * step), to = (int)((double)(part + 1) * step + 1e-6) - space;
    *start += LESSER(from, *length);
    *length = GREATER(to - from, 0);
}

static void place_tiles(Tile *tiles, const Frame *frame, Box room, double scale) {
    int space = (int)lround(TILE_SPACE * scale), caption = (int)lround(CAPTION_HEIGHT * scale);
    for (size_t i = 0; i < frame->view_count; i++) {
        Box box = tiling_place(frame->views, frame->view_count, i, room, space);
        int line = LESSER(caption, box.height / 2);
        tiles[i].caption = (Box){box.x, box.y, box.width, line};
        tiles[i].box = (Box){box.x, box.y + line, box.width, box.height - line};
    }
}

Tile *composer_tile(const Composer *composer, size_t side, size_t view) {
    if (side >= composer->side_count || view >= composer->view_count)
        return NULL;
    return &composer->tiles[side * composer->view_count + view];
}

static void place_sides(Composer *composer, const Frame *frame) {
    double scale = composer->border.scale;
    for (size_t side = 0; side < composer->side_count; side++) {
        Box room = composer->border.views;
        if (frame->stacked)
            split_length(&room.y, &room.height, side, composer->side_count,
                         (int)lround(STACK_SPACE * scale));
        else
            split_length(&room.x, &room.width, side, composer->side_count,
                         (int)lround(SIDE_SPACE * scale));
        int banner = composer->side_count > 1 ? (int)lround(BANNER_HEIGHT * scale) : 0;
        banner = LESSER(banner, room.height / 2);
        composer->sides[side].banner = (Box){room.x, room.y, room.width, banner};
        room.y += banner;
        room.height -= banner;
        place_tiles(composer_tile(composer, side, 0), frame, room, scale);
    }
}

static uint64_t layout_key(const Composer *composer, const Frame *frame, const Canvas *canvas) {
    const int size[] = {canvas->width, canvas->height};
    uint64_t key = key_with(scheme_fingerprint(frame->scheme), size, sizeof size);
    key = key_with(key, &composer->border.scale, sizeof composer->border.scale);
    key = key_with(key, &composer->border.views, sizeof composer->border.views);
    for (size_t i = 0; i < composer->tile_count; i++)
        key = key_with(key, &composer->tiles[i].box, sizeof(Box));
    return key;
}

static bool update_static_layer(Composer *composer, const FrameContext context[2],
                                const Canvas *canvas, Error *error) {
    Canvas *static_layer = &composer->static_layer;
    uint64_t key = layout_key(composer, context->frame, canvas);
    if (key != composer->layout_key) {
        composer->layout_key = composer->border_key = 0;
        for (size_t i = 0; i < composer->tile_count; i++)
            composer->tiles[i].key = 0;
        if (!canvas_match(static_layer, canvas, error))
            return false;
        canvas_clear(static_layer, context->theme->background);
        composer->layout_key = key;
    }
    key = border_key(&composer->border, context);
    if (key != composer->border_key) {
        composer->border_key = 0;
        if (!border_draw_static(&composer->border, context, static_layer, error))
            return false;
        composer->border_key = key;
    }
    for (size_t side = 0; side < composer->side_count; side++)
        for (size_t i = 0; i < composer->view_count; i++)
            if (!tile_prepare(composer_tile(composer, side, i), &context[side],
                              &context->frame->views[i], static_layer, error))
                return false;
    return true;
}

static void mark_tile(const Tile *tile, const FrameContext *context, Canvas *canvas) {
    int margin = (int)lround(5 * context->scale), thickness = GREATER((int)context->scale, 1);
    Box box = tile_whole_box(tile);
    box = (Box){box.x - margin, box.y - thickness, box.width + 2 * margin,
                box.height + 3 * thickness};
    canvas_outline_box(canvas, box, thickness, context->theme->accent, 0.55);
}

static bool paint_banner(ComposerSide *side, const FrameContext *context, Nanos longest,
                         Canvas *canvas, Error *error) {
    if (side->peak_source != context->source) {
        Distribution messages;
        if (!index_distribution(context->index, PARAM_CHANNEL_MESSAGES, &messages, error))
            return false;
        side->peak = messages.most;
        side->peak_source = context->source;
    }
    banner_draw(context, side->banner, longest, side->peak, canvas);
    return true;
}

static bool paint_side(Composer *composer, size_t side, const FrameContext *context, Canvas *canvas,
                       Error *error) {
    const Frame *frame = context->frame;
    for (size_t i = 0; i < composer->view_count; i++)
        if (!tile_paint(composer_tile(composer, side, i), context, &frame->views[i], canvas, error))
            return false;
    if (frame->mark_current && frame->current < composer->view_count)
        mark_tile(composer_tile(composer, side, frame->current), context, canvas);
    return composer->side_count == 1 ||
           paint_banner(&composer->sides[side], context, composer->border.duration, canvas, error);
}

static bool find_part(ComposerSide *side, const Index *index, Error *error) {
    const Placement *placement = &index_model(index)->placement;
    if (side->default_kind && side->part_source == index_fingerprint(index))
        return true;
    side->default_kind = NULL;
    network_part_free(&side->part);
    if (!network_part_find(placement, &side->part, error))
        return false;
    side->default_kind = view_kind_for_part(placement->network, &side->part);
    side->part_source = index_fingerprint(index);
    return true;
}

bool composer_paint(Composer *composer, const Frame *frame, Canvas *canvas, Error *error) {
    size_t sides = frame->versus.sampler ? 2 : 1;
    for (size_t side = 0; side < sides; side++)
        if (!find_part(&composer->sides[side], sampler_index(side_frame(frame, side).sampler),
                       error))
            return false;
    FrameContext contexts[] = {context_of(composer, frame, 0),
                               context_of(composer, frame, sides - 1)};
    border_plan(&composer->border, contexts, canvas->width, canvas->height);
    contexts[0].scale = contexts[1].scale = composer->border.scale;
    if (!count_tiles(composer, sides * frame->view_count, error))
        return false;
    composer->side_count = sides;
    composer->view_count = frame->view_count;
    place_sides(composer, frame);
    if (!update_static_layer(composer, contexts, canvas, error))
        return false;
    canvas_copy(canvas, 0, 0, &composer->static_layer);
    border_draw_clock(&composer->border, contexts, canvas);
    return paint_side(composer, 0, &contexts[0], canvas, error) &&
           (sides == 1 || paint_side(composer, 1, &contexts[1], canvas, error));
}

int composer_border_height(Composer *composer, const Frame *frame, int width) {
    FrameContext context = context_of(composer, frame, 0);
    Border border;
    border_plan(&border, &context, width, CANVAS_MOST_SIDE);
    return CANVAS_MOST_SIDE - border.views.height;
}

const NetworkPart *composer_part(const Composer *composer, const Frame *frame, size_t side) {
    const ComposerSide *kept = &composer->sides[side];
    const Sampler *sampler = side_frame(frame, side).sampler;
    bool current = sampler && kept->default_kind &&
                   kept->part_source == index_fingerprint(sampler_index(sampler));
    return current ? &kept->part : NULL;
}

size_t composer_side_at(const Composer *composer, int x) {
    return composer->side_count > 1 && x >= composer->sides[1].banner.x;
}

bool composer_view_at(const Composer *composer, int x, int y, size_t *view) {
    for (size_t i = 0; i < composer->view_count; i++)
        if (box_holds(tile_whole_box(composer_tile(composer, composer_side_at(composer, x), i)), x,
                      y)) {
            *view = i;
            return true;
        }
    return false;
}

Box composer_side_box(const Composer *composer, size_t side, size_t view) {
    const Tile *tile = composer_tile(composer, side, view);
    return tile ? tile->box : (Box){0};
}

Box composer_view_box(const Composer *composer, size_t view) {
    return composer_side_box(composer, 0, view);
}

Pick composer_pick(Composer *composer, const Frame *frame, int x, int y) {
    size_t view = 0, side = composer_side_at(composer, x);
    if (!composer_view_at(composer, x, y, &view) || view >= frame->view_count ||
        (side > 0 && !frame->versus.sampler))
        return (Pick){0};
    FrameContext context = context_of(composer, frame, side);
    return tile_pick(composer_tile(composer, side, view), &context, &frame->views[view], x, y);
}

bool composer_legend_at(Composer *composer, const Frame *frame, int x, int y,
                        const Palette **palette) {
    FrameContext context = context_of(composer, frame, 0);
    return border_legend_at(&composer->border, &context, x, y, palette);
}
