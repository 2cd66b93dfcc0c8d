#include "compose/tiling.h"

#include "base/minmax.h"

#include <math.h>

enum { MOST_STRIPS = 3, MOST_BESIDE_STRIPS = 4 }; /* more would be cramped: all share one grid */

/* A view is either a strip or in the grid, which has one or more rows. */
typedef struct {
    const ViewSpec *views;
    size_t count;
    bool has_strips;
    size_t above;     /* how many strips are above the grid */
    size_t in_grid;   /* how many views are no strips */
    size_t across;    /* views in each row of the grid but the last */
    size_t grid_rows; /* 0 if there are only strips */
} Tiling;

static bool has_time_axis(const ViewSpec *view) {
    return view->kind->uses & VIEW_USES_TIME_AXIS;
}

static bool is_strip(const Tiling *tiling, size_t view) {
    return tiling->has_strips && has_time_axis(&tiling->views[view]);
}

/* The width that suits a view of the grid, as a multiple of its height. */
static double aspect_of(const ViewSpec *view) {
    ViewShape shape = view->kind->shape;
    return has_time_axis(view) ? 2.2 : shape == SHAPE_SQUARE ? 1 : shape == SHAPE_WIDE ? 1.7 : 1.25;
}

/* The height that suits a strip, as a multiple of the grid's. */
static double strip_height(const ViewSpec *view) {
    return view->kind->shape == SHAPE_WIDE ? 0.36 : 0.62;
}

static Tiling find_strips(const ViewSpec *views, size_t count) {
    size_t strips = 0;
    for (size_t i = 0; i < count; i++)
        strips += has_time_axis(&views[i]);
    Tiling tiling = {views, count, strips <= MOST_STRIPS && count - strips <= MOST_BESIDE_STRIPS};
    tiling.in_grid = tiling.has_strips ? count - strips : count;
    while (tiling.above < count && is_strip(&tiling, tiling.above))
        tiling.above++;
    return tiling;
}

/* A view's position in the order in which views are shown. */
static size_t shown_position(const Tiling *tiling, size_t view) {
    if (view < tiling->above)
        return view;
    size_t position = tiling->above + (is_strip(tiling, view) ? tiling->in_grid : 0);
    for (size_t i = tiling->above; i < view; i++)
        position += is_strip(tiling, i) == is_strip(tiling, view);
    return position;
}

static size_t row_of(const Tiling *tiling, size_t view) {
    size_t position = shown_position(tiling, view);
    if (view < tiling->above)
        return position;
    if (is_strip(tiling, view))
        return position - tiling->in_grid + tiling->grid_rows;
    return tiling->above + (position - tiling->above) / tiling->across;
}

/* The height at which every view of the grid would have the width that suits it. */
static double useful_height(const Tiling *tiling, double width, double height) {
    double widest = 0, sum = 0;
    for (size_t i = 0, seen = 0; i < tiling->count; i++) {
        if (is_strip(tiling, i))
            continue;
        sum = (seen++ % tiling->across ? sum : 0) + aspect_of(&tiling->views[i]);
        widest = fmax(widest, sum);
    }
    return fmin(width / widest, height / (double)tiling->grid_rows);
}

/* The rows do not depend on the sizes that the user gave, so they stay while a divider moves. */
static Tiling choose_rows(Tiling tiling, Box room) {
    double heights = 1, best = -1;
    for (size_t i = 0; i < tiling.count; i++)
        heights += is_strip(&tiling, i) ? strip_height(&tiling.views[i]) : 0;
    Tiling tried = tiling;
    for (tried.across = 1; tried.across <= tiling.in_grid; tried.across++) {
        tried.grid_rows = (tiling.in_grid + tried.across - 1) / tried.across;
        double size = useful_height(&tried, room.width, room.height / heights);
        if (size > best * (1 + 1e-9)) {
            best = size;
            tiling = tried;
        }
    }
    return tiling;
}

/* A part of a length: its weight, and the sums of those before it and of all. */
typedef struct {
    double own, before, all;
    size_t position, count;
} LengthShare;

static void share_add(LengthShare *share, double weight, int side) {
    share->own += side == 0 ? weight : 0;
    share->before += side < 0 ? weight : 0;
    share->all += weight;
    share->position += side < 0;
    share->count++;
}

static void narrow(int *start, int *length, LengthShare share, int space) {
    double free = GREATER(*length - space * (int)(share.count - 1), 0);
    int gaps = space * (int)share.position;
    int from = LESSER(gaps + (int)lround(free * share.before / share.all), *length);
    int to = LESSER(gaps + (int)lround(free * (share.before + share.own) / share.all), *length);
    *start += from;
    *length = to - from;
}

static LengthShare share_of_height(const Tiling *tiling, size_t own_row) {
    LengthShare share = {0};
    for (size_t row = 0; row < tiling->count - tiling->in_grid + tiling->grid_rows; row++) {
        double sum = 0, members = 0;
        for (size_t i = 0; i < tiling->count; i++) {
            if (row_of(tiling, i) != row)
                continue;
            const ViewSpec *view = &tiling->views[i];
            sum += view->tile_height *
                   (is_strip(tiling, i) ? strip_height(view) : 1 / (double)tiling->grid_rows);
            members++;
        }
        share_add(&share, sum / members, COMPARED(row, own_row));
    }
    return share;
}

/* A square view cannot use more width than the row's height, so the others get the rest. */
static LengthShare share_of_width(const Tiling *tiling, size_t own, Box row, int space) {
    size_t own_row = row_of(tiling, own);
    double squares = 0, others = 0, free = row.width + space;
    for (size_t i = 0; i < tiling->count; i++) {
        const ViewSpec *view = &tiling->views[i];
        if (row_of(tiling, i) == own_row) {
            *(view->kind->shape == SHAPE_SQUARE ? &squares : &others) += aspect_of(view);
            free -= space;
        }
    }
    double stretch = others > 0 && row.height > 0 ? (free / row.height - squares) / others : 1;
    LengthShare share = {0};
    for (size_t i = 0; i < tiling->count; i++) {
        const ViewSpec *view = &tiling->views[i];
        double width = view->kind->shape == SHAPE_SQUARE ? 1 : aspect_of(view) * fmax(stretch, 1);
        if (row_of(tiling, i) == own_row)
            share_add(&share, width * view->tile_width, COMPARED(i, own));
    }
    return share;
}

Box tiling_place(const ViewSpec *views, size_t count, size_t view, Box room, int space) {
    Tiling tiling = choose_rows(find_strips(views, count), room);
    narrow(&room.y, &room.height, share_of_height(&tiling, row_of(&tiling, view)), space / 2);
    narrow(&room.x, &room.width, share_of_width(&tiling, view, room, space), space);
    return room;
}

/* The nearest tile to the right of tile `from` in its row, or the nearest below; else `from`. */
static size_t next_tile(const Box *tiles, size_t count, size_t from, bool in_row) {
    size_t next = from;
    for (size_t i = 0; i < count; i++) {
        bool beyond = in_row ? tiles[i].y == tiles[from].y && tiles[i].x > tiles[from].x
                             : tiles[i].y > tiles[from].y;
        bool nearer = in_row ? tiles[i].x < tiles[next].x : tiles[i].y < tiles[next].y;
        if (beyond && (next == from || nearer))
            next = i;
    }
    return next;
}

static Box gap_between_rows(const Box *tiles, size_t count, Box upper, Box lower) {
    int left = upper.x, right = upper.x;
    for (size_t i = 0; i < count; i++) {
        left = LESSER(left, tiles[i].x);
        right = GREATER(right, tiles[i].x + tiles[i].width);
    }
    return (Box){left, upper.y + upper.height, right - left, lower.y - upper.y - upper.height};
}

bool tiling_divider_at(const Box *tiles, size_t count, int x, int y, int reach,
                       TileDivider *divider) {
    for (size_t i = 0; i < count; i++) {
        Box tile = tiles[i];
        size_t right = next_tile(tiles, count, i, true), below = next_tile(tiles, count, i, false);
        Box gap = {tile.x + tile.width, tile.y, tiles[right].x - tile.x - tile.width, tile.height};
        *divider = (TileDivider){true, i, right, gap};
        if (right != i &&
            box_holds((Box){gap.x - reach, gap.y, gap.width + 2 * reach, gap.height}, x, y))
            return true;
        gap = gap_between_rows(tiles, count, tile, tiles[below]);
        *divider = (TileDivider){false, i, below, gap};
        if (below != i &&
            box_holds((Box){gap.x, gap.y - reach, gap.width, gap.height + 2 * reach}, x, y))
            return true;
    }
    return false;
}

/* Three decimals are finer than a pixel, and read well in a settings file. */
static double resized(double size, int length, int growth) {
    size *= (double)(length + growth) / length;
    return round(CLAMPED(size, TILE_SIZE_LEAST, TILE_SIZE_MOST) * 1000) / 1000;
}

void tiling_move_divider(ViewSpec *views, const Box *tiles, size_t count, TileDivider divider,
                         int distance, int least) {
    Box before = tiles[divider.before], after = tiles[divider.after];
    int first = divider.vertical ? before.width : before.height;
    int second = divider.vertical ? after.width : after.height;
    if (first <= 0 || second <= 0)
        return;
    distance = CLAMPED(distance, LESSER(least - first, 0), GREATER(second - least, 0));
    for (size_t i = 0; i < count; i++) {
        double *size = divider.vertical ? &views[i].tile_width : &views[i].tile_height;
        if (divider.vertical ? i == divider.before : tiles[i].y == before.y)
            *size = resized(*size, first, distance);
        else if (divider.vertical ? i == divider.after : tiles[i].y == after.y)
            *size = resized(*size, second, -distance);
    }
}

/* Moves one view within the list, and keeps `*followed` on the view that it named. */
static void shift(ViewSpec *views, size_t from, size_t to, size_t *followed) {
    while (from != to) {
        size_t next = from < to ? from + 1 : from - 1;
        ViewSpec moved = views[from];
        views[from] = views[next];
        views[next] = moved;
        *followed = *followed == from ? next : *followed == next ? from : *followed;
        from = next;
    }
}

size_t tiling_move_view(ViewSpec *views, size_t count, size_t from, size_t to) {
    Tiling tiling = find_strips(views, count);
    to = shown_position(&tiling, to);
    for (size_t i = tiling.above, place = i; i < count; i++)
        if (!is_strip(&tiling, i))
            shift(views, i, place++, &from);

    /* A strip cannot stand inside the grid, so the two pass each other as wholes. */
    size_t first = tiling.above, last = first + tiling.in_grid - 1;
    if (is_strip(&tiling, from) && !is_strip(&tiling, to)) {
        shift(views, from, from < to ? last : first, &from);
    } else if (!is_strip(&tiling, from) && is_strip(&tiling, to)) {
        for (size_t strip = last + 1; strip <= to; strip++)
            shift(views, strip, first++, &from);
        for (size_t strip = first; to < tiling.above && strip-- > to;)
            shift(views, strip, last--, &from);
    } else {
        shift(views, from, to, &from);
    }
    return from;
}

size_t tiling_neighbor(const ViewSpec *views, size_t count, size_t view, int direction) {
    Tiling tiling = find_strips(views, count);
    size_t own = shown_position(&tiling, view);
    for (size_t i = 0; i < count; i++)
        if (direction > 0 ? shown_position(&tiling, i) == own + 1
                          : shown_position(&tiling, i) + 1 == own)
            return i;
    return view;
}
