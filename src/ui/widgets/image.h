/* A canvas that can be put into an X window of the default visual. */
#ifndef SEECUBE_UI_WIDGETS_IMAGE_H
#define SEECUBE_UI_WIDGETS_IMAGE_H

#include "ui/widgets/skin.h"

#include <X11/extensions/XShm.h>

/* Zeroed, it is empty. It must stay where it is. */
typedef struct {
    Canvas canvas;
    XImage *x;
    XShmSegmentInfo segment;
    bool shared;
    bool converted; /* the server's pixels are unlike ours, so the canvas has its own */
} Image;

/* Leaves it empty on failure. */
bool image_create(Image *image, const Skin *skin, int width, int height);
void image_destroy(Image *image, const Skin *skin);

/* On return the canvas may be painted again. */
void image_put(Image *image, const Skin *skin, Drawable drawable);

#endif
