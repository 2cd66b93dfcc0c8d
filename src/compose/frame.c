#include "compose/frame.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "compose/banner.h"
#include "compose/border.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CAPTION_HEIGHT = 24, TILE_SPACE = 24, SIDE_SPACE = 40 }; /* pixels at scale 1 */
enum { MOST_STRIPS = 3, MOST_OVER_STRIPS = 4 }; /* more would be cramped: all share one grid */

typedef struct {
    PaletteSet *palettes;
    Frame frame; /* as if this side were alone */
    Box banner;
    double peak; /* of channel.messages */
    uint64_t peak_source;
} Side;

struct Composer {
    Typeface *typeface;
    Side sides[2];
    size_t side_count, view_count;
    Border border;
    Tile *tiles; /* the first side's, then the second's */
    size_t tile_count, tile_capacity;

    /* All that time does not change. A frame starts as a copy of it. */
    Canvas still;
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
    canvas_destroy(&composer->still);
    palette_set_free(composer->sides[0].palettes);
    palette_set_free(composer->sides[1].palettes);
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

static FrameContext studio_of(Composer *composer, const Frame *frame, size_t side) {
    const Index *const indexes[] = {sampler_index(frame->sampler),
                                    frame->versus.sampler ? sampler_index(frame->versus.sampler)
                                                          : NULL};
    const uint64_t sources[] = {index_fingerprint(indexes[0]),
                                indexes[1] ? index_fingerprint(indexes[1]) : 0, side,
                                (uint64_t)frame->window};
    composer->sides[side].frame = side_frame(frame, side);
    palette_set_bind(composer->sides[side].palettes, frame->scheme, indexes, side);
    palette_set_suit_window(composer->sides[side].palettes, frame->window);
    return (FrameContext){
        .frame = &composer->sides[side].frame,
        .index = indexes[side],
        .source = key_with(0, sources, sizeof sources),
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

/* Part `part` of `count` equal parts of a length, with `space` between them. */
static void share_out(int *start, int *length, size_t part, size_t count, int space) {
    double step = (double)(*length + space) / (double)count;
    int from = (int)((double)part * step), to = (int)((double)(part + 1) * step + 1e-6) - space;
    *start += LESSER(from, *length);
    *length = GREATER(to - from, 0);
}

/* Place `place` of `count`, in the rows and columns that give each the most useful room. */
static Box grid_place(Box room, size_t place, size_t count, int space) {
    size_t across = 1, down = count;
    double best = 0;
    for (size_t tried = 1; tried <= count; tried++) {
        size_t rows = (count + tried - 1) / tried;
        double size = fmin(room.width / (1.15 * (double)tried), room.height / (double)rows);
        if (size > best) {
            best = size;
            across = tried;
            down = rows;
        }
    }
    size_t row = place / across;
    share_out(&room.y, &room.height, row, down, space / 2);
    share_out(&room.x, &room.width, place % across, LESSER(across, count - row * across), space);
    return room;
}

static bool has_time_axis(const ViewSpec *spec) {
    return spec->kind->uses & VIEW_USES_TIME_AXIS;
}

/* A few views of time are strips of the full width under the rest, so that their axes line up. */
static void place_tiles(Tile *tiles, const Frame *frame, Box upper, double scale) {
    int space = (int)lround(TILE_SPACE * scale), caption = (int)lround(CAPTION_HEIGHT * scale);
    size_t strips = 0;
    for (size_t i = 0; i < frame->view_count; i++)
        strips += has_time_axis(&frame->views[i]);
    if (strips > MOST_STRIPS || frame->view_count - strips > MOST_OVER_STRIPS)
        strips = 0;
    size_t others = frame->view_count - strips, strip = 0, other = 0;
    Box lower = upper;
    if (strips && others) {
        lower.height = (int)(upper.height * (0.2 + 0.13 * (double)strips));
        lower.y += upper.height - lower.height;
        upper.height = GREATER(upper.height - lower.height - space / 2, 0);
    }
    for (size_t i = 0; i < frame->view_count; i++) {
        Box box = lower;
        if (strips && has_time_axis(&frame->views[i]))
            share_out(&box.y, &box.height, strip++, strips, space / 2);
        else
            box = grid_place(upper, other++, others, space);
        int line = LESSER(caption, box.height / 2);
        tiles[i].caption = (Box){box.x, box.y, box.width, line};
        tiles[i].box = (Box){box.x, box.y + line, box.width, box.height - line};
    }
}

static Tile *tile_at(const Composer *composer, size_t side, size_t view) {
    return &composer->tiles[side * composer->view_count + view];
}

static void place_sides(Composer *composer, const Frame *frame) {
    double scale = composer->border.scale;
    for (size_t side = 0; side < composer->side_count; side++) {
        Box room = composer->border.views;
        share_out(&room.x, &room.width, side, composer->side_count,
                  (int)lround(SIDE_SPACE * scale));
        int banner = composer->side_count > 1 ? (int)lround(BANNER_HEIGHT * scale) : 0;
        banner = LESSER(banner, room.height / 2);
        composer->sides[side].banner = (Box){room.x, room.y, room.width, banner};
        room.y += banner;
        room.height -= banner;
        place_tiles(tile_at(composer, side, 0), frame, room, scale);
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

static bool renew_still(Composer *composer, const FrameContext studio[2], const Canvas *canvas,
                        Error *error) {
    Canvas *still = &composer->still;
    uint64_t key = layout_key(composer, studio->frame, canvas);
    if (key != composer->layout_key) {
        composer->layout_key = composer->border_key = 0;
        for (size_t i = 0; i < composer->tile_count; i++)
            composer->tiles[i].key = 0;
        if (still->width != canvas->width || still->height != canvas->height) {
            canvas_destroy(still);
            *still = (Canvas){0};
            if (!canvas_create(still, canvas->width, canvas->height, error))
                return false;
        }
        canvas_clear(still, studio->theme->background);
        composer->layout_key = key;
    }
    key = border_key(&composer->border, studio);
    if (key != composer->border_key) {
        composer->border_key = 0;
        if (!border_draw_still(&composer->border, studio, still, error))
            return false;
        composer->border_key = key;
    }
    for (size_t side = 0; side < composer->side_count; side++)
        for (size_t i = 0; i < composer->view_count; i++)
            if (!tile_prepare(tile_at(composer, side, i), &studio[side], &studio->frame->views[i],
                              still, error))
                return false;
    return true;
}

static Box whole_tile(const Tile *tile) {
    Box box = tile->caption;
    box.height += tile->box.height;
    return box;
}

static void mark_tile(const Tile *tile, const FrameContext *studio, Canvas *canvas) {
    int margin = (int)lround(5 * studio->scale), thickness = GREATER((int)studio->scale, 1);
    Box box = whole_tile(tile);
    box = (Box){box.x - margin, box.y - thickness, box.width + 2 * margin,
                box.height + 3 * thickness};
    canvas_outline_box(canvas, box, thickness, studio->theme->accent, 0.55);
}

static bool paint_banner(Side *side, const FrameContext *studio, Nanos longest, Canvas *canvas,
                         Error *error) {
    if (side->peak_source != studio->source) {
        Distribution messages;
        if (!index_distribution(studio->index, PARAM_CHANNEL_MESSAGES, &messages, error))
            return false;
        side->peak = messages.most;
        side->peak_source = studio->source;
    }
    banner_draw(studio, side->banner, longest, side->peak, canvas);
    return true;
}

static bool paint_side(Composer *composer, size_t side, const FrameContext *studio, Canvas *canvas,
                       Error *error) {
    const Frame *frame = studio->frame;
    for (size_t i = 0; i < composer->view_count; i++)
        if (!tile_paint(tile_at(composer, side, i), studio, &frame->views[i], canvas, error))
            return false;
    if (frame->mark_current && frame->current < composer->view_count)
        mark_tile(tile_at(composer, side, frame->current), studio, canvas);
    return composer->side_count == 1 ||
           paint_banner(&composer->sides[side], studio, composer->border.duration, canvas, error);
}

bool composer_paint(Composer *composer, const Frame *frame, Canvas *canvas, Error *error) {
    size_t sides = frame->versus.sampler ? 2 : 1;
    FrameContext studios[] = {studio_of(composer, frame, 0), studio_of(composer, frame, sides - 1)};
    border_plan(&composer->border, studios, canvas->width, canvas->height);
    studios[0].scale = studios[1].scale = composer->border.scale;
    if (!count_tiles(composer, sides * frame->view_count, error))
        return false;
    composer->side_count = sides;
    composer->view_count = frame->view_count;
    place_sides(composer, frame);
    if (!renew_still(composer, studios, canvas, error))
        return false;
    canvas_copy(canvas, 0, 0, &composer->still);
    border_draw_clock(&composer->border, studios, canvas);
    return paint_side(composer, 0, &studios[0], canvas, error) &&
           (sides == 1 || paint_side(composer, 1, &studios[1], canvas, error));
}

size_t composer_side_at(const Composer *composer, int x) {
    return composer->side_count > 1 && x >= composer->sides[1].banner.x;
}

bool composer_view_at(const Composer *composer, int x, int y, size_t *view) {
    for (size_t i = 0; i < composer->view_count; i++)
        if (box_holds(whole_tile(tile_at(composer, composer_side_at(composer, x), i)), x, y)) {
            *view = i;
            return true;
        }
    return false;
}

Box composer_side_box(const Composer *composer, size_t side, size_t view) {
    return side < composer->side_count && view < composer->view_count
               ? tile_at(composer, side, view)->box
               : (Box){0};
}

Box composer_view_box(const Composer *composer, size_t view) {
    return composer_side_box(composer, 0, view);
}

Pick composer_pick(Composer *composer, const Frame *frame, int x, int y) {
    size_t view = 0, side = composer_side_at(composer, x);
    if (!composer_view_at(composer, x, y, &view) || view >= frame->view_count ||
        (side > 0 && !frame->versus.sampler))
        return (Pick){0};
    FrameContext studio = studio_of(composer, frame, side);
    return tile_pick(tile_at(composer, side, view), &studio, &frame->views[view], x, y);
}

static bool has_camera(const Composer *composer, const Frame *frame, size_t view) {
    Box box = composer_view_box(composer, view);
    return box.width > 0 && box.height > 0 && frame->views[view].kind->uses & VIEW_USES_CAMERA;
}

Camera composer_zoomed(const Composer *composer, const Frame *frame, size_t view, double factor,
                       int x, int y) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    return tile_zoomed(tile_at(composer, composer_side_at(composer, x), view), &frame->views[view],
                       factor, x, y);
}

Camera composer_closed_in(const Composer *composer, const Frame *frame, size_t view,
                          double factor) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    return tile_closed_in(&composer->tiles[view], &frame->views[view], &frame->selection, factor);
}

Camera composer_panned(const Composer *composer, const Frame *frame, size_t view, int dx, int dy) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    return tile_panned(&composer->tiles[view], &frame->views[view], dx, dy);
}

Camera composer_centred(const Composer *composer, const Frame *frame, size_t view, NodeId node) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    FrameContext studio = {.scale = composer->border.scale};
    return tile_centred(&composer->tiles[view], &studio, &frame->views[view], node);
}
