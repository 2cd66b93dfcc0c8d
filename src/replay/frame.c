#include "replay/frame.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "replay/border.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CAPTION_HEIGHT = 24, TILE_SPACE = 24 }; /* pixels at scale 1 */
enum { MOST_STRIPS = 3 };

struct Composer {
    Typeface *typeface;
    PaletteSet *palettes;
    Border border;
    Tile *tiles;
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
    if (composer->typeface)
        composer->palettes = palette_set_new(error);
    if (composer->palettes)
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
    palette_set_free(composer->palettes);
    typeface_free(composer->typeface);
    free(composer);
}

static Studio studio_of(const Composer *composer, const Frame *frame) {
    return (Studio){
        .frame = frame,
        .index = sampler_index(frame->sampler),
        .theme = scheme_theme(frame->scheme),
        .palettes = composer->palettes,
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
static void place_tiles(Composer *composer, const Frame *frame) {
    double scale = composer->border.scale;
    int space = (int)lround(TILE_SPACE * scale), caption = (int)lround(CAPTION_HEIGHT * scale);
    size_t strips = 0;
    for (size_t i = 0; i < frame->view_count; i++)
        strips += has_time_axis(&frame->views[i]);
    if (strips > MOST_STRIPS)
        strips = 0;
    size_t others = frame->view_count - strips, strip = 0, other = 0;
    Box upper = composer->border.views, lower = upper;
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
        composer->tiles[i].caption = (Box){box.x, box.y, box.width, line};
        composer->tiles[i].box = (Box){box.x, box.y + line, box.width, box.height - line};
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

static bool renew_still(Composer *composer, const Studio *studio, const Canvas *canvas,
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
    for (size_t i = 0; i < composer->tile_count; i++)
        if (!tile_prepare(&composer->tiles[i], studio, &studio->frame->views[i], still, error))
            return false;
    return true;
}

static Box whole_tile(const Tile *tile) {
    Box box = tile->caption;
    box.height += tile->box.height;
    return box;
}

static void mark_tile(const Tile *tile, const Studio *studio, Canvas *canvas) {
    int margin = (int)lround(5 * studio->scale), thickness = GREATER((int)studio->scale, 1);
    Box box = whole_tile(tile);
    box = (Box){box.x - margin, box.y - thickness, box.width + 2 * margin,
                box.height + 3 * thickness};
    canvas_outline_box(canvas, box, thickness, studio->theme->accent, 0.55);
}

bool composer_paint(Composer *composer, const Frame *frame, Canvas *canvas, Error *error) {
    Studio studio = studio_of(composer, frame);
    palette_set_bind(composer->palettes, frame->scheme, studio.index);
    border_plan(&composer->border, &studio, canvas->width, canvas->height);
    studio.scale = composer->border.scale;
    if (!count_tiles(composer, frame->view_count, error))
        return false;
    place_tiles(composer, frame);
    if (!renew_still(composer, &studio, canvas, error))
        return false;
    canvas_copy(canvas, 0, 0, &composer->still);
    border_draw_clock(&composer->border, &studio, canvas);
    for (size_t i = 0; i < composer->tile_count; i++)
        if (!tile_paint(&composer->tiles[i], &studio, &frame->views[i], canvas, error))
            return false;
    if (frame->mark_current && frame->current < composer->tile_count)
        mark_tile(&composer->tiles[frame->current], &studio, canvas);
    return true;
}

bool composer_view_at(const Composer *composer, int x, int y, size_t *view) {
    for (size_t i = 0; i < composer->tile_count; i++)
        if (box_holds(whole_tile(&composer->tiles[i]), x, y)) {
            *view = i;
            return true;
        }
    return false;
}

Box composer_view_box(const Composer *composer, size_t view) {
    return view < composer->tile_count ? composer->tiles[view].box : (Box){0};
}

Pick composer_pick(Composer *composer, const Frame *frame, int x, int y) {
    size_t view = 0;
    if (!composer_view_at(composer, x, y, &view) || view >= frame->view_count)
        return (Pick){0};
    Studio studio = studio_of(composer, frame);
    palette_set_bind(composer->palettes, frame->scheme, studio.index);
    return tile_pick(&composer->tiles[view], &studio, &frame->views[view], x, y);
}

static bool has_camera(const Composer *composer, const Frame *frame, size_t view) {
    Box box = composer_view_box(composer, view);
    return box.width > 0 && box.height > 0 && frame->views[view].kind->uses & VIEW_USES_CAMERA;
}

Camera composer_zoomed(const Composer *composer, const Frame *frame, size_t view, double factor,
                       int x, int y) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    return tile_zoomed(&composer->tiles[view], &frame->views[view], factor, x, y);
}

Camera composer_panned(const Composer *composer, const Frame *frame, size_t view, int dx, int dy) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    return tile_panned(&composer->tiles[view], &frame->views[view], dx, dy);
}

Camera composer_centred(const Composer *composer, const Frame *frame, size_t view, NodeId node) {
    if (!has_camera(composer, frame, view))
        return frame->views[view].camera;
    Studio studio = studio_of(composer, frame);
    return tile_centred(&composer->tiles[view], &studio, &frame->views[view], node);
}
