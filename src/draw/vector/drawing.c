#include "draw/vector/drawing.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* More rectangles than this in a row make a viewer slow, and most are then about a pixel wide. */
enum { MOST_RECTANGLES = 12000 };

void drawing_free(Drawing *drawing) {
    free(drawing->items);
    free(drawing->points);
    free(drawing->text);
    free(drawing->pixels);
    *drawing = (Drawing){0};
}

void drawing_empty(Drawing *drawing) {
    drawing->count = drawing->point_count = drawing->text_size = drawing->pixel_count = 0;
    drawing->failed = false;
}

static Bounds bounds_of(Box box) {
    return (Bounds){box.x, box.y, box.x + box.width, box.y + box.height};
}

static Bounds moved(Bounds bounds, double right, double down) {
    return (Bounds){bounds.left + right, bounds.top + down, bounds.right + right,
                    bounds.bottom + down};
}

static Bounds cut_to(Bounds bounds, Bounds limit, double margin) {
    return (Bounds){fmax(bounds.left, limit.left - margin), fmax(bounds.top, limit.top - margin),
                    fmin(bounds.right, limit.right + margin),
                    fmin(bounds.bottom, limit.bottom + margin)};
}

static Box common_box(Box one, Box other) {
    Bounds both = cut_to(bounds_of(one), bounds_of(other), 0);
    return (Box){(int)both.left, (int)both.top, (int)fmax(both.right - both.left, 0),
                 (int)fmax(both.bottom - both.top, 0)};
}

/* Takes an item in the drawing's own coordinates. False if nothing of it would show. */
static bool append(Drawing *drawing, Box clip, DrawingItem item) {
    Bounds limit = bounds_of(clip), ink = item.bounds;
    if (item.kind == ITEM_TEXT)
        ink = (Bounds){ink.left + 0.01, ink.bottom - 0.8 * item.size, ink.right - 0.01,
                       ink.bottom + 0.2 * item.size};
    if (!(item.opacity > 0 && ink.left < ink.right && ink.top < ink.bottom) || clip.width <= 0 ||
        clip.height <= 0 || !bounds_overlap(ink, limit))
        return false;
    if (item.kind == ITEM_RECTANGLE)
        ink = item.bounds = cut_to(item.bounds, limit, 2 * item.size);
    item.opacity = fmin(item.opacity, 1);
    item.clip = clip;
    item.clipped = ink.left < limit.left || ink.top < limit.top || ink.right > limit.right ||
                   ink.bottom > limit.bottom;
    Error ignored;
    if (!ARRAY_RESERVE(drawing->items, drawing->capacity, drawing->count + 1, &ignored)) {
        drawing->failed = true;
        return false;
    }
    drawing->items[drawing->count++] = item;
    return true;
}

void drawing_add(DrawingArea area, DrawingItem item) {
    item.bounds = moved(item.bounds, area.box.x, area.box.y);
    append(area.drawing, area.box, item);
}

/* One step of Sutherland and Hodgman's clipping: keeps the part where `normal` times a point is at
 * least `least`. The result has at most twice as many corners. */
static size_t cut_polygon(const Point *corners, size_t count, Point normal, double least,
                          Point *kept) {
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        Point from = corners[i], to = corners[(i + 1) % count];
        double start = from.x * normal.x + from.y * normal.y - least;
        double end = to.x * normal.x + to.y * normal.y - least;
        if (start >= 0)
            kept[used++] = from;
        if ((start > 0 && end < 0) || (start < 0 && end > 0))
            kept[used++] = point_between(from, to, start / (start - end));
    }
    return used;
}

static bool reserve_points(Drawing *drawing, size_t more) {
    Error ignored;
    drawing->failed |= !ARRAY_RESERVE(drawing->points, drawing->point_capacity,
                                      drawing->point_count + more, &ignored);
    return !drawing->failed;
}

/* A polygon is cut here, because the ends of a zoomed line can be further off than a viewer's
 * numbers reach. */
static void append_polygon(Drawing *drawing, Box clip, Point shift, const Point *corners,
                           DrawingItem item) {
    static const Point normals[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    Bounds limit = bounds_of(clip);
    const double edges[] = {limit.left, limit.top, -limit.right, -limit.bottom};
    item.first = drawing->point_count;
    if (item.count < 3 || !reserve_points(drawing, item.count))
        return;
    for (size_t i = 0; i < item.count; i++) {
        if (!isfinite(corners[i].x) || !isfinite(corners[i].y))
            return;
        drawing->points[item.first + i] = (Point){corners[i].x + shift.x, corners[i].y + shift.y};
    }
    for (size_t side = 0; side < COUNT_OF(normals); side++) {
        if (!reserve_points(drawing, 3 * item.count))
            return;
        Point *own = drawing->points + item.first, *cut = own + item.count;
        item.count = cut_polygon(own, item.count, normals[side], edges[side], cut);
        memmove(own, cut, item.count * sizeof *own);
    }
    item.bounds = limit;
    if (item.count >= 3 && append(drawing, clip, item))
        drawing->point_count += item.count;
}

void drawing_add_polygon(DrawingArea area, const Point *corners, size_t count, Rgb color,
                         double opacity) {
    append_polygon(area.drawing, area.box, (Point){area.box.x, area.box.y}, corners,
                   (DrawingItem){ITEM_POLYGON, color, opacity, .count = count});
}

static void append_text(Drawing *drawing, Box clip, DrawingItem item, Span text) {
    size_t room = UTF8_CLEAN_GROWTH * text.length + 1;
    Error ignored;
    if (!ARRAY_RESERVE(drawing->text, drawing->text_capacity, drawing->text_size + room,
                       &ignored)) {
        drawing->failed = true;
        return;
    }
    item.first = drawing->text_size;
    item.count = utf8_clean(text, drawing->text + item.first, room);
    if (append(drawing, clip, item))
        drawing->text_size += item.count + 1;
}

void drawing_add_text(DrawingArea area, DrawingItem item, Span text) {
    item.bounds = moved(item.bounds, area.box.x, area.box.y);
    append_text(area.drawing, area.box, item, text);
}

void drawing_copy(DrawingArea area, PixelPoint corner, DrawingArea source) {
    const Drawing *from = source.drawing;
    int right = area.box.x + corner.x - source.box.x, down = area.box.y + corner.y - source.box.y;
    area.drawing->failed |= from->failed;
    for (size_t i = 0; i < from->count; i++) {
        DrawingItem item = from->items[i];
        Box clip = common_box(item.clip, source.box);
        clip = common_box((Box){clip.x + right, clip.y + down, clip.width, clip.height}, area.box);
        item.bounds = moved(item.bounds, right, down);
        if (item.kind == ITEM_POLYGON)
            append_polygon(area.drawing, clip, (Point){right, down}, from->points + item.first,
                           item);
        else if (item.kind == ITEM_TEXT)
            append_text(area.drawing, clip, item, (Span){from->text + item.first, item.count});
        else
            append(area.drawing, clip, item);
    }
}

static bool is_plain_rectangle(const DrawingItem *item) {
    return item->kind == ITEM_RECTANGLE && item->size == 0;
}

static void paint_rectangle(const DrawingItem *item, Bounds image, uint32_t *pixels) {
    Bounds box = moved(item->bounds, -image.left, -image.top);
    size_t width = (size_t)(image.right - image.left);
    for (int y = (int)box.top; y < box.bottom; y++)
        for (int x = (int)box.left; x < box.right; x++) {
            double share = item->opacity * (fmin(x + 1, box.right) - fmax(x, box.left)) *
                           (fmin(y + 1, box.bottom) - fmax(y, box.top));
            uint32_t coverage = (uint32_t)lround(255 * share);
            uint32_t *pixel = &pixels[(size_t)y * width + (size_t)x];
            *pixel = rgb_blend(*pixel >> 24, 255, coverage) << 24 |
                     rgb_blend(*pixel, item->color, coverage);
        }
}

static bool make_image(Drawing *drawing, size_t first, size_t end, DrawingItem *image,
                       Error *error) {
    Bounds whole = drawing->items[first].bounds;
    for (size_t i = first; i < end; i++) {
        Bounds box = drawing->items[i].bounds;
        whole = (Bounds){fmin(whole.left, floor(box.left)), fmin(whole.top, floor(box.top)),
                         fmax(whole.right, ceil(box.right)), fmax(whole.bottom, ceil(box.bottom))};
    }
    size_t count = (size_t)((whole.right - whole.left) * (whole.bottom - whole.top));
    if (!ARRAY_RESERVE(drawing->pixels, drawing->pixel_capacity, drawing->pixel_count + count,
                       error))
        return false;
    uint32_t *pixels = drawing->pixels + drawing->pixel_count;
    memset(pixels, 0, count * sizeof *pixels);
    for (size_t i = first; i < end; i++)
        paint_rectangle(&drawing->items[i], whole, pixels);
    *image = (DrawingItem){ITEM_IMAGE, 0, 1, whole, 0, drawing->pixel_count, count};
    drawing->pixel_count += count;
    return true;
}

bool drawing_finish(Drawing *drawing, Error *error) {
    if (drawing->failed)
        return FAIL(error, "out of memory");
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < drawing->count; first = end) {
        while (end < drawing->count && is_plain_rectangle(&drawing->items[end]))
            end++;
        end = GREATER(end, first + 1);
        if (end - first <= MOST_RECTANGLES) {
            memmove(drawing->items + kept, drawing->items + first,
                    (end - first) * sizeof *drawing->items);
            kept += end - first;
        } else if (!make_image(drawing, first, end, &drawing->items[kept++], error)) {
            return false;
        }
    }
    drawing->count = kept;
    return true;
}
