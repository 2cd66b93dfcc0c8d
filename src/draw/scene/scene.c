#include "draw/scene/scene.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRONT_END_STRIP = 58, FRONT_END_WIDTH = 41, FRONT_END_HEIGHT = 25 }; /* at scale 1 */

void scene_begin(Scene *scene, const SceneRequest *request, Error *error) {
    network_retain(request->network);
    network_release(scene->request.network);
    scene->request = *request;
    scene->request.camera = camera_clamped(request->camera);
    double strip =
        request->has_front_end ? fmin(FRONT_END_STRIP * request->scale, request->width / 4.0) : 0;
    scene->area = (Bounds){strip, 0, request->width, request->height};
    scene->pitch = LESSER(request->width, request->height);
    scene->left_edge = strip;
    scene->label_size = 0;
    scene->label_skip = 0;
    scene->idle_opacity = 1;
    scene->note[0] = scene->refusal[0] = '\0';
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        scene->layers[layer].count = scene->layers[layer].member_count = 0;
    scene->rank_count = scene->caption_count = scene->guide_count = 0;
    scene->failed = false;
    scene->error = error;
}

static void add_front_end(Scene *scene) {
    double strip = scene->area.left, size = strip / FRONT_END_STRIP;
    Point at = scene_snap(scene, (Point){fmax(strip / 2, scene->left_edge - 0.7 * strip),
                                         scene->request.height / 2.0});
    scene_node(scene, scene->request.network->node_count,
               figure_box(at, FRONT_END_WIDTH * size, FRONT_END_HEIGHT * size, 5 * size));
}

bool scene_end(Scene *scene) {
    if (scene->request.has_front_end && !scene->refusal[0])
        add_front_end(scene);
    scene->error = NULL;
    return !scene->failed;
}

void scene_free(Scene *scene) {
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        free(scene->layers[layer].figures);
        free(scene->layers[layer].first);
        free(scene->layers[layer].members);
    }
    network_release(scene->request.network);
    free(scene->ranks);
    free(scene->captions);
    free(scene->guides);
    *scene = (Scene){0};
}

Point scene_place(const Scene *scene, Point point) {
    const SceneRequest *request = &scene->request;
    Camera camera = request->camera;

    /* The camera moves by whole pixels, so that a drag does not make the shapes shimmer. */
    return (Point){point.x * camera.zoom - round((camera.x * camera.zoom - 0.5) * request->width),
                   point.y * camera.zoom - round((camera.y * camera.zoom - 0.5) * request->height)};
}

Point scene_snap(const Scene *scene, Point point) {
    point = scene_place(scene, point);
    return (Point){floor(point.x + 1e-6) + 0.5, floor(point.y + 1e-6) + 0.5};
}

Bounds scene_visible(const Scene *scene) {
    Point origin = scene_place(scene, (Point){0, 0});
    double zoom = scene->request.camera.zoom;
    return (Bounds){-origin.x / zoom, -origin.y / zoom, (scene->request.width - origin.x) / zoom,
                    (scene->request.height - origin.y) / zoom};
}

static Bounds viewport(const Scene *scene) {
    return (Bounds){0, 0, scene->request.width, scene->request.height};
}

void scene_add_member(Scene *scene, LayerId id, uint32_t object) {
    Layer *layer = &scene->layers[id];
    if (ARRAY_RESERVE(layer->members, layer->member_capacity, layer->member_count + 1,
                      scene->error))
        layer->members[layer->member_count++] = object;
    else
        scene->failed = true;
}

void scene_add_aggregate(Scene *scene, LayerId id, Figure figure) {
    Layer *layer = &scene->layers[id];
    uint32_t first = layer->count ? layer->first[layer->count] : 0;
    if (first == layer->member_count || !figure_may_touch(&figure, viewport(scene))) {
        layer->member_count = first;
        return;
    }
    if (!ARRAY_RESERVE(layer->figures, layer->figure_capacity, layer->count + 1, scene->error) ||
        !ARRAY_RESERVE(layer->first, layer->first_capacity, layer->count + 2, scene->error)) {
        scene->failed = true;
        return;
    }
    layer->figures[layer->count] = figure;
    layer->first[layer->count++] = first;
    layer->first[layer->count] = (uint32_t)layer->member_count;
}

void scene_node(Scene *scene, NodeId node, Figure figure) {
    scene_add_member(scene, LAYER_NODES, node);
    scene_add_aggregate(scene, LAYER_NODES, figure);
}

void scene_channel(Scene *scene, ChannelId channel, Figure figure) {
    scene_add_member(scene, LAYER_CHANNELS, channel);
    scene_add_aggregate(scene, LAYER_CHANNELS, figure);
}

const Figure *scene_find(const Scene *scene, LayerId id, uint32_t object) {
    const Layer *layer = &scene->layers[id];
    for (size_t shape = 0; shape < layer->count; shape++)
        for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++)
            if (layer->members[i] == object)
                return &layer->figures[shape];
    return NULL;
}

void scene_rank(Scene *scene, RankCell cell) {
    Box box = cell.box;
    if (!bounds_overlap(viewport(scene),
                        (Bounds){box.x, box.y, box.x + box.width, box.y + box.height}))
        return;
    if (ARRAY_RESERVE(scene->ranks, scene->rank_capacity, scene->rank_count + 1, scene->error))
        scene->ranks[scene->rank_count++] = cell;
    else
        scene->failed = true;
}

void scene_guide(Scene *scene, Figure figure) {
    if (!figure_may_touch(&figure, viewport(scene)))
        return;
    if (ARRAY_RESERVE(scene->guides, scene->guide_capacity, scene->guide_count + 1, scene->error))
        scene->guides[scene->guide_count++] = figure;
    else
        scene->failed = true;
}

PRINTF_LIKE(3, 0)
static void add_caption(Scene *scene, Caption caption, const char *format, va_list arguments) {
    Point at = caption.at;
    double size = caption.size, reach = size * sizeof caption.text;
    if (!bounds_overlap(viewport(scene),
                        (Bounds){at.x - reach, at.y - size, at.x + reach, at.y + size}))
        return;
    if (!ARRAY_RESERVE(scene->captions, scene->caption_capacity, scene->caption_count + 1,
                       scene->error)) {
        scene->failed = true;
        return;
    }
    char whole[2 * sizeof caption.text];
    vsnprintf(whole, sizeof whole, format, arguments);
    text_append(caption.text, sizeof caption.text, "%s", whole); /* which cuts between characters */
    scene->captions[scene->caption_count++] = caption;
}

void scene_caption(Scene *scene, Point at, double size, Align align, bool pinned,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_caption(scene, (Caption){at, size, align, .pinned = pinned, .bright = pinned}, format,
                arguments);
    va_end(arguments);
}

void scene_name(Scene *scene, Point at, double size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_caption(scene, (Caption){at, size, ALIGN_CENTRE, .bright = true}, format, arguments);
    va_end(arguments);
}

void scene_refuse(Scene *scene, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(scene->refusal, sizeof scene->refusal, format, arguments);
    va_end(arguments);
}
