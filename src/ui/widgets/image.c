#include "ui/widgets/image.h"

#include <X11/Xutil.h>
#include <stdlib.h>
#include <sys/shm.h>

/* Below this many pixels, a segment costs more than it saves. */
enum { LEAST_SHARED = 100000 };

/* Xlib gives an error handler no context. */
static bool attach_refused;

static int note_refusal(Display *display, XErrorEvent *event) {
    (void)display, (void)event;
    attach_refused = true;
    return 0;
}

/* A server on another machine may offer shared memory and then refuse the segment. */
static bool attach(Display *display, XShmSegmentInfo *segment) {
    XSync(display, False);
    attach_refused = false;
    XErrorHandler usual = XSetErrorHandler(note_refusal);
    XShmAttach(display, segment);
    XSync(display, False);
    XSetErrorHandler(usual);
    return !attach_refused;
}

/* Through a tunnel, our segment's id could name someone else's segment on the server's machine. */
static bool server_is_local(Display *display) {
    char first = DisplayString(display)[0];
    return first == ':' || first == '/' ||
           span_starts_with(span_of(DisplayString(display)), "unix:");
}

static bool share_pixels(Image *image, Display *display, size_t size) {
    if (!server_is_local(display) || !XShmQueryExtension(display))
        return false;
    XShmSegmentInfo *segment = &image->segment;
    segment->shmid = shmget(IPC_PRIVATE, size, IPC_CREAT | 0600);
    if (segment->shmid < 0)
        return false;
    segment->shmaddr = shmat(segment->shmid, NULL, 0);
    segment->readOnly = True;
    bool mapped = (intptr_t)segment->shmaddr != -1;
    bool attached = mapped && attach(display, segment);
    shmctl(segment->shmid, IPC_RMID, NULL);
    if (attached) {
        image->x->data = segment->shmaddr;
        image->x->obdata = (XPointer)segment; /* as XShmCreateImage leaves it */
    } else if (mapped) {
        shmdt(segment->shmaddr);
    }
    return attached;
}

static bool pixels_are_ours(const XImage *x) {
    int our_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? LSBFirst : MSBFirst;
    return x->depth == 24 && x->bits_per_pixel == 32 && x->byte_order == our_order &&
           x->red_mask == 0xff0000 && x->green_mask == 0xff00 && x->blue_mask == 0xff;
}

bool image_create(Image *image, const Skin *skin, int width, int height) {
    Display *display = skin->display;
    int screen = DefaultScreen(display);
    XImage *x = XCreateImage(display, DefaultVisual(display, screen),
                             (unsigned)DefaultDepth(display, screen), ZPixmap, 0, NULL,
                             (unsigned)width, (unsigned)height, BitmapPad(display), 0);
    *image = (Image){.x = x};
    if (!x)
        return false;
    size_t size = (size_t)x->bytes_per_line * (size_t)height;
    image->shared = width * height >= LEAST_SHARED && share_pixels(image, display, size);
    if (!image->shared)
        x->data = calloc(size, 1);
    image->converted = !pixels_are_ours(x);
    if (!image->converted)
        image->canvas = (Canvas){(Rgb *)(void *)x->data, width, height,
                                 (size_t)x->bytes_per_line / sizeof(Rgb)};
    Error error;
    if (x->data && (!image->converted || canvas_create(&image->canvas, width, height, &error)))
        return true;
    image_destroy(image, skin);
    return false;
}

void image_destroy(Image *image, const Skin *skin) {
    if (image->shared) {
        XShmDetach(skin->display, &image->segment);
        shmdt(image->segment.shmaddr);
        image->x->data = image->x->obdata = NULL;
    }
    if (image->x)
        XDestroyImage(image->x);
    if (image->converted)
        canvas_destroy(&image->canvas);
    *image = (Image){0};
}

static void convert(Image *image, const Skin *skin) {
    const Visual *visual = DefaultVisual(skin->display, DefaultScreen(skin->display));
    unsigned long opaque = ~(visual->red_mask | visual->green_mask | visual->blue_mask);
    unsigned long red[256], green[256], blue[256];
    for (Rgb level = 0; level < 256; level++) {
        red[level] = skin_pixel(skin, level << 16) | opaque;
        green[level] = skin_pixel(skin, level << 8);
        blue[level] = skin_pixel(skin, level);
    }
    const Canvas *canvas = &image->canvas;
    for (int y = 0; y < canvas->height; y++) {
        const Rgb *row = canvas->pixels + (size_t)y * canvas->stride;
        for (int x = 0; x < canvas->width; x++)
            XPutPixel(image->x, x, y,
                      red[row[x] >> 16 & 0xff] | green[row[x] >> 8 & 0xff] | blue[row[x] & 0xff]);
    }
}

void image_put(Image *image, const Skin *skin, Drawable drawable) {
    Display *display = skin->display;
    GC gc = DefaultGC(display, DefaultScreen(display));
    unsigned width = (unsigned)image->x->width, height = (unsigned)image->x->height;
    if (image->converted)
        convert(image, skin);
    if (image->shared) {
        XShmPutImage(display, drawable, gc, image->x, 0, 0, 0, 0, width, height, False);
        XSync(display, False); /* the server reads our memory until it has answered */
    } else {
        XPutImage(display, drawable, gc, image->x, 0, 0, 0, 0, width, height);
    }
}
