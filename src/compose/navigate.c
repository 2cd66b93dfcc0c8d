/* Turns zooming, dragging and centring in a painted frame into a view's new camera. */
#include "compose/navigate.h"

#include "compose/tile.h"
#include "views/network/network_view.h"

enum { READABLE_PITCH = 64, CLOSEST_PITCH = 320 }; /* pixels at scale 1 */
enum { CHART_MOST_ZOOM = 1024 };

static bool has_camera(const Tile *tile, const ViewSpec *spec) {
    return tile && tile->box.width > 0 && tile->box.height > 0 &&
           spec->kind->uses & VIEW_USES_CAMERA;
}

/* What the camera's picture fills. For a chart that is the square in the middle. */
static Box camera_box(const Tile *tile, const ViewSpec *spec) {
    Box box = tile->box;
    int side = LESSER(box.width, box.height);
    if (!spec->kind->chart)
        return box;
    return (Box){box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side};
}

static Camera zoomed(const Tile *tile, const ViewSpec *spec, double factor, int x, int y) {
    if (!has_camera(tile, spec))
        return spec->camera;
    const Scene *scene = &tile->scene;
    double most =
        tile->key ? fmax(4, CLOSEST_PITCH * scene->request.scale / scene->pitch) : CHART_MOST_ZOOM;
    Box box = camera_box(tile, spec);
    return camera_zoomed(spec->camera, factor, most, (x - box.x + 0.5) / box.width,
                         (y - box.y + 0.5) / box.height);
}

Camera composer_zoomed(const Composer *composer, const Frame *frame, size_t view, double factor,
                       int x, int y) {
    const Tile *tile = composer_tile(composer, composer_side_at(composer, x), view);
    return zoomed(tile, &frame->views[view], factor, x, y);
}

/* The camera, moved so that a pixel of the scene is in the middle. */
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

Camera composer_zoomed_to_selection(const Composer *composer, const Frame *frame, size_t view,
                                    double factor) {
    size_t side = frame->selection.kind == TARGET_NONE && frame->versus.sampler &&
                  frame->versus.selection.kind != TARGET_NONE;
    const Target *selection = side ? &frame->versus.selection : &frame->selection;
    const Tile *tile = composer_tile(composer, side, view);
    const ViewSpec *spec = &frame->views[view];
    Box box = composer_side_box(composer, side, view);
    Camera camera = zoomed(tile, spec, factor, box.x + box.width / 2, box.y + box.height / 2);
    Point place;
    if (factor <= 1 || !has_camera(tile, spec) || !find_selection(tile, selection, &place))
        return camera;
    return camera_clamped(centred_on(&tile->scene, place, camera));
}

Camera composer_panned(const Composer *composer, const Frame *frame, size_t view, int dx, int dy) {
    const Tile *tile = composer_tile(composer, 0, view);
    const ViewSpec *spec = &frame->views[view];
    if (!has_camera(tile, spec))
        return spec->camera;
    Box box = camera_box(tile, spec);
    return camera_panned(spec->camera, (double)dx / box.width, (double)dy / box.height);
}

Camera composer_centred(const Composer *composer, const Frame *frame, size_t side, size_t view,
                        NodeId node) {
    const Tile *tile = composer_tile(composer, side, view);
    const ViewSpec *spec = &frame->views[view];
    const NetworkPart *part = composer_part(composer, frame, side);
    if (!has_camera(tile, spec) || !tile->key || !tile_shows(tile, spec) ||
        tile->scene.refusal[0] || !part)
        return spec->camera;
    double readable = READABLE_PITCH * tile->scene.request.scale / tile->scene.pitch;
    Camera camera = {fmax(camera_clamped(spec->camera).zoom, readable), 0.5, 0.5};

    /* In the whole picture the node may be part of an aggregate, so zoom in on it by steps. */
    SceneRequest request = tile->scene.request;
    request.camera = (Camera){1, 0.5, 0.5};
    const Sampler *sampler = side ? frame->versus.sampler : frame->sampler;
    request.placement = &index_model(sampler_index(sampler))->placement;
    request.network = request.placement->network;
    request.part = *part;
    Scene scene = {0};
    Error ignored;
    while (network_view_build(tile->kind, &request, &scene, &ignored)) {
        const Figure *figure = scene_find(&scene, LAYER_NODES, node);
        if (figure)
            camera = centred_on(&scene, figure_middle(figure), camera);
        if (request.camera.zoom >= camera.zoom)
            break;
        request.camera = (Camera){fmin(8 * request.camera.zoom, camera.zoom), camera.x, camera.y};
    }
    scene_free(&scene);
    return camera_clamped(camera);
}

Box composer_tile_box(const Composer *composer, size_t side, size_t view) {
    const Tile *tile = composer_tile(composer, side, view);
    return tile ? tile_whole_box(tile) : (Box){0};
}
