#include "draw/scene/background.h"

#include "base/minmax.h"
#include "draw/scene/hairline.h"

#include <math.h>

static NodeId node_of(const Scene *scene, size_t shape) {
    const Layer *layer = &scene->layers[LAYER_NODES];
    return layer->members[layer->first[shape]];
}

static double label_size(const Scene *scene, size_t shape) {
    const Figure *figure = &scene->layers[LAYER_NODES].figures[shape];
    bool host = node_of(scene, shape) == scene->request.network.node_count;
    return host ? (figure->to.y - figure->from.y) / 2 : scene->label_size;
}

Box scenery_label_box(const Scene *scene, size_t shape) {
    if (label_size(scene, shape) <= 0)
        return (Box){0};
    const Figure *figure = &scene->layers[LAYER_NODES].figures[shape];
    int left = (int)floorf(figure->from.x), top = (int)floorf(figure->from.y);
    return (Box){left, top, (int)figure->to.x + 1 - left, (int)figure->to.y + 1 - top};
}

void scenery_draw_label(const PaintContext *easel, size_t shape, Canvas *canvas, Pixel corner,
                        Rgb color) {
    const Scene *scene = easel->scene;
    TextStyle style = {.size = label_size(scene, shape), .color = color, .align = ALIGN_CENTRE};
    if (style.size <= 0)
        return;
    Label label =
        label_lines(&scene->request.network, node_of(scene, shape), scene->request.labels);
    Point middle = figure_middle(&scene->layers[LAYER_NODES].figures[shape]);
    for (unsigned line = 0; line < label.count; line++) {
        double down = (line - (label.count - 1) / 2.0) * LABEL_LINE_HEIGHT * style.size;
        Point at = {middle.x - corner.x, middle.y - corner.y + down};
        typeface_draw(easel->typeface, canvas, at, &style, label.lines[line].text);
    }
}

bool scenery_is_empty(const PaintContext *easel, size_t shape) {
    const Layer *layer = &easel->scene->layers[LAYER_NODES];
    const Placement *placement = easel->placement;
    for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++) {
        NodeId node = layer->members[i];
        if (node == placement->network.node_count ||
            placement->first_rank[node + 1] > placement->first_rank[node])
            return false;
    }
    return true;
}

bool scenery_draw_empty(const PaintContext *easel, MaskCache *stamps, size_t shape, Canvas *canvas,
                        Error *error) {
    const Figure *figure = &easel->scene->layers[LAYER_NODES].figures[shape];
    const Theme *theme = easel->theme;
    double line = fmax(1, floor(easel->scene->request.scale));
    double least_side = fmin(figure->to.x - figure->from.x, figure->to.y - figure->from.y);
    if (least_side <= 2 * line)
        return true;
    Brush rim = {.color = theme->rule, .opacity = 1};
    Brush hollow = {.margin = -line, .color = theme->background, .opacity = 1};
    if (!mask_cache_draw(stamps, canvas, figure, &rim, NULL, error) ||
        !mask_cache_draw(stamps, canvas, figure, &hollow, NULL, error))
        return false;
    scenery_draw_label(easel, shape, canvas, (Pixel){0, 0},
                       rgb_blend(theme->background, theme->faint_text, 150));
    return true;
}

static void draw_captions(const PaintContext *easel, bool pinned, Canvas *canvas) {
    for (size_t i = 0; i < easel->scene->caption_count; i++) {
        const Caption *caption = &easel->scene->captions[i];
        if ((caption->kind == CAPTION_PINNED) != pinned)
            continue;
        TextStyle style = {.size = caption->size, .align = caption->align};
        style.color =
            caption->kind == CAPTION_FAINT ? easel->theme->faint_text : easel->theme->text;
        if (pinned) {
            double width = typeface_width(easel->typeface, &style, caption->text);
            double left = caption->at.x - width * (int)style.align / 2, pad = 0.3 * style.size;
            canvas_fill_rounded(canvas, (Point){left - pad, caption->at.y - 2.3 * pad},
                                (Point){left + width + pad, caption->at.y + 2.3 * pad}, pad,
                                easel->theme->background, 0.9);
        }
        typeface_draw(easel->typeface, canvas, caption->at, &style, caption->text);
    }
}

void scenery_draw_pinned(const PaintContext *easel, Canvas *canvas) {
    draw_captions(easel, true, canvas);
}

static void draw_refusal(const PaintContext *easel, Canvas *canvas) {
    double scale = easel->scene->request.scale;
    TextStyle style = {.size = 14 * scale, .color = easel->theme->text, .align = ALIGN_CENTRE};
    style.most_width = fmin(0.9 * canvas->width, 460 * scale);
    Point at = {canvas->width / 2.0, fmax(style.size, canvas->height / 2.0 - 2 * style.size)};
    typeface_draw_wrapped(easel->typeface, canvas, at, &style, easel->scene->refusal);
}

static bool draw_guides(const PaintContext *easel, MaskCache *stamps, Canvas *canvas,
                        Error *error) {
    for (size_t i = 0; i < easel->scene->guide_count; i++) {
        const Figure *guide = &easel->scene->guides[i];
        Brush brush = {.weight = WEIGHT_HOTTEST, .opacity = 1};
        brush.color = guide->flags & FIGURE_ARROW ? easel->theme->rule : easel->theme->panel;
        if (!mask_cache_draw(stamps, canvas, guide, &brush, NULL, error))
            return false;
    }
    return true;
}

bool scenery_draw_idle(const PaintContext *easel, MaskCache *stamps, Canvas *canvas, Error *error) {
    const Scene *scene = easel->scene;
    canvas_clear(canvas, easel->theme->background);
    if (scene->refusal[0])
        draw_refusal(easel, canvas);
    if (!draw_guides(easel, stamps, canvas, error))
        return false;
    const Layer *channels = &scene->layers[LAYER_CHANNELS];
    Brush idle = {.color = palette_idle_color(easel->palettes[LAYER_CHANNELS])};
    for (size_t shape = 0; shape < channels->count; shape++) {
        const Figure *figure = &channels->figures[shape];
        idle.opacity = scene->idle_opacity * (figure->flags & FIGURE_DISTANT ? 0.4 : 1);
        if (scene->idle_opacity < 1 && hairline_suits(figure))
            hairline_draw(canvas, figure, &idle);
        else if (!mask_cache_draw(stamps, canvas, figure, &idle, NULL, error))
            return false;
    }
    for (size_t shape = 0; shape < scene->layers[LAYER_NODES].count; shape++)
        if (scenery_is_empty(easel, shape) &&
            !scenery_draw_empty(easel, stamps, shape, canvas, error))
            return false;
    draw_captions(easel, false, canvas);
    return true;
}

/* Pixels within `reach` of a centre, cut to the canvas. */
static Box box_about(const Canvas *canvas, Point centre, double reach) {
    int left = GREATER((int)(centre.x - reach), 0), top = GREATER((int)(centre.y - reach), 0);
    return (Box){left, top, LESSER((int)(centre.x + reach) + 1, canvas->width) - left,
                 LESSER((int)(centre.y + reach) + 1, canvas->height) - top};
}

/* The columns of a row of a box whose middles are within `reach` of a centre. */
static Box row_about(Box box, int y, Point centre, double reach) {
    double down = y + 0.5 - centre.y, half = sqrt(GREATER(reach * reach - down * down, 0));
    int left = GREATER((int)(centre.x - half + 0.5), box.x);
    return (Box){left, y, LESSER((int)(centre.x + half + 0.5), box.x + box.width) - left, 1};
}

void scenery_draw_ring(Canvas *canvas, Point centre, double radius, double thickness, Rgb color) {
    Box box = box_about(canvas, centre, radius + thickness + 1);
    for (int y = box.y; y < box.y + box.height; y++) {
        Rgb *row = canvas_row(canvas, y);
        for (int x = box.x; x < box.x + box.width; x++) {
            double off = fabs(point_distance(centre, (Point){x + 0.5, y + 0.5}) - radius);
            double covered = thickness / 2 + 0.5 - off;
            if (covered > 0)
                row[x] = rgb_blend(row[x], color, (uint32_t)(230 * LESSER(covered, 1)));
        }
    }
}

/* Beyond nine tenths of its radius it is too faint to change a pixel. */
void scenery_draw_glow(Canvas *canvas, Point centre, double radius, Rgb color) {
    Box box = box_about(canvas, centre, radius);
    double fade = 1 / (radius * radius);
    for (int y = box.y; y < box.y + box.height; y++) {
        Rgb *row = canvas_row(canvas, y);
        Box lit = row_about(box, y, centre, 0.9 * radius);
        double dx = lit.x + 0.5 - centre.x, dy = y + 0.5 - centre.y, middle = 1 - dy * dy * fade;
        for (int x = lit.x; x < lit.x + lit.width; x++, dx++) {
            double near = middle - dx * dx * fade;
            row[x] = rgb_blend(row[x], color, (uint32_t)(int)(84 * near * near * near));
        }
    }
}
