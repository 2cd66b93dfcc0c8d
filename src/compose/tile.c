#include "compose/tile.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "compose/highlight.h"
#include "views/charts/path_line.h"
#include "views/network/network_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Pixels at scale 1. */
enum { PICK_REACH = 6, READABLE_PITCH = 64, CLOSEST_PITCH = 320 };

enum { CHART_MOST_ZOOM = 1024 };

uint64_t key_with(uint64_t key, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, key) | 1;
}

void tile_release(Tile *tile) {
    if (tile->chart_memory && tile->kind->chart->release)
        tile->kind->chart->release(tile->chart_memory);
    free(tile->chart_memory);
    scene_free(&tile->scene);
    painter_free(tile->painter);
    *tile = (Tile){.caption = tile->caption, .box = tile->box};
}

static bool take_kind(Tile *tile, const ViewKind *kind, Error *error) {
    if (tile->kind == kind)
        return true;
    tile_release(tile);
    if (kind->chart)
        tile->chart_memory = memory_new(1, kind->chart->memory_size, error);
    else
        tile->painter = painter_new(error);
    if (tile->chart_memory || tile->painter)
        tile->kind = kind;
    return tile->kind;
}

static bool has_area(const Tile *tile) {
    return tile->box.width > 0 && tile->box.height > 0;
}

static bool set_easel(const Tile *tile, const FrameContext *studio, const ViewSpec *spec,
                      PaintContext *easel, Error *error) {
    *easel = (PaintContext){
        .scene = &tile->scene,
        .placement = &index_model(studio->index)->placement,
        .theme = studio->theme,
        .typeface = studio->typeface,
    };
    easel->palettes[LAYER_CHANNELS] = palette_set_get(studio->palettes, spec->channel, error);
    easel->palettes[LAYER_NODES] = palette_set_get(studio->palettes, spec->node, error);
    return easel->palettes[LAYER_CHANNELS] && easel->palettes[LAYER_NODES];
}

static uint64_t scene_key(const Tile *tile, const FrameContext *studio, const ViewSpec *spec) {
    const uint64_t choices[] = {studio->source, scheme_fingerprint(studio->frame->scheme),
                                spec->node,     spec->channel,
                                spec->labels,   spec->order};
    const double measures[] = {studio->scale, spec->camera.zoom, spec->camera.x, spec->camera.y};
    uint64_t key = key_with(key_with(0, choices, sizeof choices), measures, sizeof measures);
    return key_with(key, &tile->box, sizeof tile->box);
}

bool tile_prepare(Tile *tile, const FrameContext *studio, const ViewSpec *spec, Canvas *still,
                  Error *error) {
    if (!take_kind(tile, spec->kind, error))
        return false;
    uint64_t key = scene_key(tile, studio, spec);
    if (spec->kind->chart || !has_area(tile) || key == tile->key)
        return true;
    SceneRequest request = {
        .network = index_model(studio->index)->placement.network,
        .has_host = trace_info(index_trace(studio->index))->flags & TRACE_HAS_HOST,
        .width = tile->box.width,
        .height = tile->box.height,
        .scale = studio->scale,
        .camera = spec->camera,
        .labels = spec->labels,
        .order = spec->order,
    };
    Canvas idle = canvas_part(still, tile->box);
    PaintContext easel;
    tile->key = 0;
    if (!network_view_build(spec->kind, &request, &tile->scene, error) ||
        !set_easel(tile, studio, spec, &easel, error) ||
        !painter_prepare(tile->painter, &easel, &idle, error))
        return false;
    tile->key = key;
    return true;
}

static ChartContext chart_context(const FrameContext *studio, const ViewSpec *spec) {
    const Frame *frame = studio->frame;
    return (ChartContext){
        .spec = spec,
        .sampler = frame->sampler,
        .scheme = frame->scheme,
        .palettes = studio->palettes,
        .typeface = studio->typeface,
        .scale = studio->scale,
        .range = frame->range,
        .selection = &frame->selection,
        .path = frame->path,
        .source = studio->source,
    };
}

static bool sample(const FrameContext *studio, const ViewSpec *spec, Moment *moment, Error *error) {
    Values channels, nodes;
    if (!sampler_values(studio->frame->sampler, spec->channel, &channels, error) ||
        !sampler_values(studio->frame->sampler, spec->node, &nodes, error))
        return false;
    *moment = (Moment){.values = {[LAYER_CHANNELS] = channels.values, [LAYER_NODES] = nodes.values},
                       .busy = channels.active,
                       .busy_count = channels.active_count};
    return true;
}

static void describe_hottest(const Tile *tile, const ViewSpec *spec, Hottest hottest, char *text,
                             size_t size) {
    const Network *network = &tile->scene.request.network;
    if (hottest.channel == CHANNEL_NONE)
        return;
    const Parameter *parameter = parameter_get(spec->channel);
    NodeId from = network_channel_from(network, hottest.channel);
    NodeId to = network_channel_to(network, hottest.channel);
    text_append(text, size, "hottest%s: %s → %s%s, %s %s",
                tile->scene.request.camera.zoom > 1 ? " in sight" : "",
                label_text(network, from, spec->labels).text,
                label_text(network, to, spec->labels).text, hottest.alone ? "" : " and others",
                strchr(parameter->name, '.') + 1, value_brief(parameter->type, hottest.value).text);
}

/* The title, what else fits of `detail`, and at the right `reading`, which has the first claim. */
static void draw_caption(const Tile *tile, const FrameContext *studio, const char *detail,
                         const char *reading, Canvas *canvas) {
    Canvas line = canvas_part(canvas, tile->caption);
    double middle = line.height / 2.0, space = 12 * studio->scale;
    TextStyle title = {12.5 * studio->scale, studio->theme->text, ALIGN_LEFT, true, line.width};
    TextStyle right = {12 * studio->scale, studio->theme->text, ALIGN_RIGHT};
    TextStyle faint = {12 * studio->scale, studio->theme->faint_text};
    double from =
        typeface_draw(studio->typeface, &line, (Point){0, middle}, &title, tile->kind->title) +
        space;
    double to = line.width;
    if (studio->frame->view_count > 1)
        canvas_fill_box(&line, (Box){0, line.height - 2, line.width, 1}, studio->theme->rule, 0.6);
    if (reading[0] && from + typeface_width(studio->typeface, &right, reading) <= to)
        to -= typeface_draw(studio->typeface, &line, (Point){to, middle}, &right, reading) + space;
    /* Half a sentence is only clutter. */
    if (from + typeface_width(studio->typeface, &faint, detail) <= to)
        typeface_draw(studio->typeface, &line, (Point){from, middle}, &faint, detail);
}

/* Whether the legends alone would leave in doubt which parameters this view shows. */
static bool others_differ(const Frame *frame, const ViewSpec *spec) {
    for (size_t i = 0; i < frame->view_count; i++)
        if (frame->views[i].kind->network &&
            (frame->views[i].node != spec->node || frame->views[i].channel != spec->channel))
            return true;
    return false;
}

static bool paint_network(Tile *tile, const FrameContext *studio, const ViewSpec *spec,
                          Canvas *canvas, Error *error) {
    Canvas part = canvas_part(canvas, tile->box);
    PaintContext easel;
    Moment moment;
    Highlight highlight = {0}, on_path = {0};
    const PathSegment *segment =
        path_line_at(studio->frame->path, sampler_time(studio->frame->sampler));
    Hottest hottest;
    bool ok = set_easel(tile, studio, spec, &easel, error) &&
              sample(studio, spec, &moment, error) &&
              highlight_target(&studio->frame->selection, easel.placement, &highlight,
                               moment.chosen, error) &&
              highlight_segment(segment, easel.placement, &on_path, moment.traced, error) &&
              painter_paint(tile->painter, &easel, &moment, &part, &hottest, error);
    highlight_release(&highlight);
    highlight_release(&on_path);
    if (!ok)
        return false;
    char detail[256] = "", reading[160] = "";
    if (segment)
        text_append(detail, sizeof detail, "critical path: %s   ",
                    path_line_describe(segment, easel.placement).text);
    if (others_differ(studio->frame, spec))
        text_append(detail, sizeof detail, "%s, %s   ", parameter_get(spec->channel)->name,
                    parameter_get(spec->node)->name);
    if (tile->scene.request.camera.zoom > 1)
        text_append(detail, sizeof detail, "zoom ×%s   ",
                    number_brief(tile->scene.request.camera.zoom).text);
    text_append(detail, sizeof detail, "%s", tile->scene.note);
    describe_hottest(tile, spec, hottest, reading, sizeof reading);
    draw_caption(tile, studio, detail, reading, canvas);
    return true;
}

bool tile_paint(Tile *tile, const FrameContext *studio, const ViewSpec *spec, Canvas *canvas,
                Error *error) {
    if (!has_area(tile))
        return true;
    if (!spec->kind->chart)
        return paint_network(tile, studio, spec, canvas, error);
    Canvas part = canvas_part(canvas, tile->box);
    ChartContext context = chart_context(studio, spec);
    draw_caption(tile, studio, spec->kind->question, "", canvas);
    return spec->kind->chart->paint(tile->chart_memory, &context, &part, error);
}

Pick tile_pick(const Tile *tile, const FrameContext *studio, const ViewSpec *spec, int x, int y) {
    Pick pick = {0};
    if (tile->kind != spec->kind || !box_holds(tile->box, x, y))
        return pick;
    x -= tile->box.x;
    y -= tile->box.y;
    if (spec->kind->chart) {
        ChartContext context = chart_context(studio, spec);
        spec->kind->chart->pick(tile->chart_memory, &context, x, y, &pick);
        return pick;
    }
    Error ignored; /* the next picture will fail in the same way, and say why */
    PaintContext easel;
    Moment moment;
    LayerId layer = LAYER_NODES;
    uint32_t object = 0;
    if (tile->key != scene_key(tile, studio, spec) ||
        !set_easel(tile, studio, spec, &easel, &ignored) ||
        !sample(studio, spec, &moment, &ignored) ||
        !painter_pick(&easel, &moment, (Point){x + 0.5, y + 0.5}, PICK_REACH * studio->scale,
                      &layer, &object))
        return pick;
    pick.target = layer == LAYER_NODES ? (Target){.kind = TARGET_NODE, .node = object}
                                       : (Target){.kind = TARGET_CHANNEL, .channel = object};
    return pick;
}

/* What the camera's picture fills. For a chart that is the square in the middle. */
static Box camera_box(const Tile *tile, const ViewSpec *spec) {
    Box box = tile->box;
    int side = LESSER(box.width, box.height);
    if (!spec->kind->chart)
        return box;
    return (Box){box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side};
}

Camera tile_zoomed(const Tile *tile, const ViewSpec *spec, double factor, int x, int y) {
    const Scene *scene = &tile->scene;
    double most =
        tile->key ? fmax(4, CLOSEST_PITCH * scene->request.scale / scene->pitch) : CHART_MOST_ZOOM;
    Box box = camera_box(tile, spec);
    return camera_zoomed(spec->camera, factor, most, (x - box.x + 0.5) / box.width,
                         (y - box.y + 0.5) / box.height);
}

/* With a pixel of the scene in its middle. */
static Camera centred_on(const Scene *scene, Point at, Camera camera) {
    const SceneRequest *request = &scene->request;
    camera.x = request->camera.x + (at.x / request->width - 0.5) / request->camera.zoom;
    camera.y = request->camera.y + (at.y / request->height - 0.5) / request->camera.zoom;
    return camera;
}

/* Where the selection is in the scene, if that is a node or a channel in sight. */
static bool find_selection(const Tile *tile, const Target *selection, Point *place) {
    const Figure *figure = NULL;
    if (tile->key && selection->kind == TARGET_NODE)
        figure = scene_find(&tile->scene, LAYER_NODES, selection->node);
    if (tile->key && selection->kind == TARGET_CHANNEL)
        figure = scene_find(&tile->scene, LAYER_CHANNELS, selection->channel);
    if (!figure)
        return false;
    *place = figure_middle(figure);
    return place->x >= 0 && place->y >= 0 && place->x < tile->box.width &&
           place->y < tile->box.height;
}

Camera tile_closed_in(const Tile *tile, const ViewSpec *spec, const Target *selection,
                      double factor) {
    Box box = tile->box;
    Camera camera = tile_zoomed(tile, spec, factor, box.x + box.width / 2, box.y + box.height / 2);
    Point place;
    if (factor <= 1 || !find_selection(tile, selection, &place))
        return camera;
    return camera_settled(centred_on(&tile->scene, place, camera));
}

Camera tile_panned(const Tile *tile, const ViewSpec *spec, int dx, int dy) {
    Box box = camera_box(tile, spec);
    return camera_panned(spec->camera, (double)dx / box.width, (double)dy / box.height);
}

Camera tile_centred(const Tile *tile, const FrameContext *studio, const ViewSpec *spec,
                    NodeId node) {
    if (!tile->key || tile->kind != spec->kind || tile->scene.refusal[0])
        return spec->camera;
    double readable = READABLE_PITCH * studio->scale / tile->scene.pitch;
    Camera camera = {fmax(camera_settled(spec->camera).zoom, readable), 0.5, 0.5};

    /* In the whole picture the node may be one of a crowd, so close in on it by steps. */
    SceneRequest request = tile->scene.request;
    request.camera = (Camera){1, 0.5, 0.5};
    Scene scene = {0};
    Error ignored;
    while (network_view_build(spec->kind, &request, &scene, &ignored)) {
        const Figure *figure = scene_find(&scene, LAYER_NODES, node);
        if (figure)
            camera = centred_on(&scene, figure_middle(figure), camera);
        if (request.camera.zoom >= camera.zoom)
            break;
        request.camera = (Camera){fmin(8 * request.camera.zoom, camera.zoom), camera.x, camera.y};
    }
    scene_free(&scene);
    return camera_settled(camera);
}
