/* A canvas that can be put into an X window of the default visual. */
#ifndef SEECUBE_UI_WIDGETS_IMAGE_H
#define SEECUBE_UI_WIDGETS_IMAGE_H

#include "ui/widgets/skin.h"

#include <X11/extensions/XShm.h>

/* A zeroed Image is empty. It must not move in memory once created. */
typedef struct {
    Canvas canvas;
    XImage *x;
    XShmSegmentInfo segment;
    bool shared;
    bool converted; /* the server's pixel format differs, so the canvas has its own buffer */
} Image;

/* Leaves it empty on failure. */
bool image_create(Image *image, const Skin *skin, int width, int height);
void image_destroy(Image *image, const Skin *skin);

/* On return the canvas may be painted again. */
void image_put(Image *image, const Skin *skin, Drawable drawable);

#endif
