#include "draw/scene/background.h"

#include "draw/scene/hairline.h"

#include <math.h>

static NodeId node_of(const Scene *scene, size_t shape) {
    const Layer *layer = &scene->layers[LAYER_NODES];
    return layer->members[layer->first[shape]];
}

static double label_size(const Scene *scene, size_t shape) {
    const Figure *figure = &scene->layers[LAYER_NODES].figures[shape];
    bool front_end = node_of(scene, shape) == scene->request.network->node_count;
    return front_end ? (figure->to.y - figure->from.y) / 2 : scene->label_size;
}

Box background_label_box(const Scene *scene, size_t shape) {
    if (label_size(scene, shape) <= 0)
        return (Box){0};
    const Figure *figure = &scene->layers[LAYER_NODES].figures[shape];
    int left = (int)floorf(figure->from.x), top = (int)floorf(figure->from.y);
    return (Box){left, top, (int)figure->to.x + 1 - left, (int)figure->to.y + 1 - top};
}

void background_draw_label(const PaintContext *context, size_t shape, Canvas *canvas,
                           PixelPoint corner, Rgb color) {
    const Scene *scene = context->scene;
    TextStyle style = {.size = label_size(scene, shape), .color = color, .align = ALIGN_CENTRE};
    if (style.size <= 0)
        return;
    Label label = label_lines(scene->request.network, node_of(scene, shape), scene->request.labels);
    const Figure *figure = &scene->layers[LAYER_NODES].figures[shape];
    Point middle = figure_middle(figure);
    if (label_is_name(scene->request.network, node_of(scene, shape))) {
        style.most_width = figure->to.x - figure->from.x;
        typeface_draw(context->typeface, canvas, (Point){middle.x - corner.x, middle.y - corner.y},
                      &style,
                      scene->request.network->names[node_of(scene, shape)] + scene->label_skip);
        return;
    }
    for (unsigned line = 0; line < label.count; line++) {
        double down = (line - (label.count - 1) / 2.0) * LABEL_LINE_HEIGHT * style.size;
        Point at = {middle.x - corner.x, middle.y - corner.y + down};
        typeface_draw(context->typeface, canvas, at, &style, label.lines[line].text);
    }
}

bool background_is_empty(const PaintContext *context, size_t shape) {
    const Layer *layer = &context->scene->layers[LAYER_NODES];
    const Placement *placement = context->placement;
    for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++) {
        NodeId node = layer->members[i];
        if (node == placement->network->node_count ||
            placement->first_rank[node + 1] > placement->first_rank[node])
            return false;
    }
    return true;
}

bool background_draw_empty(const PaintContext *context, MaskCache *masks, size_t shape,
                           Canvas *canvas, Error *error) {
    const Figure *figure = &context->scene->layers[LAYER_NODES].figures[shape];
    const Theme *theme = context->theme;
    double line = fmax(1, floor(context->scene->request.scale));
    double least_side = fmin(figure->to.x - figure->from.x, figure->to.y - figure->from.y);
    if (least_side <= 2 * line)
        return true;
    Brush rim = {.color = theme->rule, .opacity = 1};
    Brush hollow = {.margin = -line, .color = theme->background, .opacity = 1};
    if (!mask_cache_draw(masks, canvas, figure, &rim, NULL, error) ||
        !mask_cache_draw(masks, canvas, figure, &hollow, NULL, error))
        return false;
    background_draw_label(context, shape, canvas, (PixelPoint){0, 0},
                          rgb_blend(theme->background, theme->faint_text, 150));
    return true;
}

static void draw_captions(const PaintContext *context, bool pinned, Canvas *canvas) {
    for (size_t i = 0; i < context->scene->caption_count; i++) {
        const Caption *caption = &context->scene->captions[i];
        if (caption->pinned != pinned)
            continue;
        TextStyle style = {caption->size,
                           caption->bright ? context->theme->text : context->theme->faint_text,
                           caption->align};
        if (pinned) {
            double width = typeface_width(context->typeface, &style, caption->text);
            double left = caption->at.x - width * (int)style.align / 2, pad = 0.3 * style.size;
            canvas_fill_rounded(canvas, (Point){left - pad, caption->at.y - 2.3 * pad},
                                (Point){left + width + pad, caption->at.y + 2.3 * pad}, pad,
                                context->theme->background, 0.9);
        }
        typeface_draw(context->typeface, canvas, caption->at, &style, caption->text);
    }
}

void background_draw_pinned(const PaintContext *context, Canvas *canvas) {
    draw_captions(context, true, canvas);
}

static void draw_refusal(const PaintContext *context, Canvas *canvas) {
    double scale = context->scene->request.scale;
    TextStyle style = {.size = 14 * scale, .color = context->theme->text, .align = ALIGN_CENTRE};
    style.most_width = fmin(0.9 * canvas->width, 460 * scale);
    Point at = {canvas->width / 2.0, fmax(style.size, canvas->height / 2.0 - 2 * style.size)};
    typeface_draw_wrapped(context->typeface, canvas, at, &style, context->scene->refusal);
}

static bool draw_guides(const PaintContext *context, MaskCache *masks, Canvas *canvas,
                        Error *error) {
    for (size_t i = 0; i < context->scene->guide_count; i++) {
        const Figure *guide = &context->scene->guides[i];
        Brush brush = {.weight = WEIGHT_HOTTEST, .opacity = 1};
        brush.color = guide->flags & (FIGURE_ARROW | FIGURE_SOLID) ? context->theme->rule
                                                                   : context->theme->panel;
        if (!mask_cache_draw(masks, canvas, guide, &brush, NULL, error))
            return false;
    }
    return true;
}

bool background_draw_idle(const PaintContext *context, MaskCache *masks, Canvas *canvas,
                          Error *error) {
    const Scene *scene = context->scene;
    canvas_clear(canvas, context->theme->background);
    if (scene->refusal[0])
        draw_refusal(context, canvas);
    if (!draw_guides(context, masks, canvas, error))
        return false;
    const Layer *channels = &scene->layers[LAYER_CHANNELS];
    Brush idle = {.color = palette_idle_color(context->palettes[LAYER_CHANNELS])};
    for (size_t shape = 0; shape < channels->count; shape++) {
        const Figure *figure = &channels->figures[shape];
        idle.opacity = scene->idle_opacity * (figure->flags & FIGURE_FAINT ? 0.4 : 1);
        if (scene->idle_opacity < 1 && hairline_can_draw(figure))
            hairline_draw(canvas, figure, &idle);
        else if (!mask_cache_draw(masks, canvas, figure, &idle, NULL, error))
            return false;
    }
    for (size_t shape = 0; shape < scene->layers[LAYER_NODES].count; shape++)
        if (background_is_empty(context, shape) &&
            !background_draw_empty(context, masks, shape, canvas, error))
            return false;
    draw_captions(context, false, canvas);
    return true;
}
