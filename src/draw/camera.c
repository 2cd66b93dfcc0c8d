#include "draw/camera.h"

#include "base/minmax.h"

#include <math.h>

Camera camera_clamped(Camera camera) {
    double zoom = camera.zoom > 1 ? fmin(camera.zoom, CAMERA_MOST_ZOOM) : 1;
    double edge = 0.5 / zoom;
    return (Camera){
        .zoom = zoom,
        .x = isnan(camera.x) ? 0.5 : CLAMPED(camera.x, edge, 1 - edge),
        .y = isnan(camera.y) ? 0.5 : CLAMPED(camera.y, edge, 1 - edge),
    };
}

Camera camera_zoomed(Camera camera, double factor, double most_zoom, double x, double y) {
    camera = camera_clamped(camera);
    double zoom = fmax(1, fmin(camera.zoom * factor, fmax(most_zoom, camera.zoom)));
    double shrink = 1 / camera.zoom - 1 / zoom;
    return camera_clamped(
        (Camera){zoom, camera.x + (x - 0.5) * shrink, camera.y + (y - 0.5) * shrink});
}

Camera camera_panned(Camera camera, double dx, double dy) {
    camera = camera_clamped(camera);
    return camera_clamped(
        (Camera){camera.zoom, camera.x - dx / camera.zoom, camera.y - dy / camera.zoom});
}
