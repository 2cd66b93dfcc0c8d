/* A camera: which part of a view is shown. */
#ifndef SEECUBE_DRAW_CAMERA_H
#define SEECUBE_DRAW_CAMERA_H

#define CAMERA_MOST_ZOOM 4096.0

typedef struct {
    double zoom; /* 1 fits the whole */
    double x, y; /* the point in the middle of the view, as a share of the whole: 0.5 when fitted */
} Camera;

/* The nearest camera that shows nothing outside the whole. It accepts any numbers. */
Camera camera_settled(Camera camera);

/* Places are shares of the visible width and height, from the top left corner. */

/* Zoomed by `factor`, to at most `most_zoom`, so that what is at (x, y) stays there. */
Camera camera_zoomed(Camera camera, double factor, double most_zoom, double x, double y);

/* After the picture has been dragged by (dx, dy). */
Camera camera_panned(Camera camera, double dx, double dy);

#endif
