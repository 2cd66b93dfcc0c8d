/* A camera says which part of a view is shown: its zoom and its pan. */
#ifndef SEECUBE_DRAW_CAMERA_H
#define SEECUBE_DRAW_CAMERA_H

#define CAMERA_MOST_ZOOM 4096.0

typedef struct {
    double zoom; /* 1 shows the whole view */
    double x, y; /* the point at the centre, as shares of the whole view's width and height */
} Camera;

/* The nearest camera that shows nothing outside the view. It accepts any numbers. */
Camera camera_clamped(Camera camera);

/* Below, x, y, dx and dy are shares of the visible width and height, from the top left corner. */

/* Zoomed by `factor`, to at most `most_zoom`, so that what is at (x, y) stays there. */
Camera camera_zoomed(Camera camera, double factor, double most_zoom, double x, double y);

/* After the picture has been dragged by (dx, dy). */
Camera camera_panned(Camera camera, double dx, double dy);

#endif
