#include "ui/widgets/surface.h"

#include "base/minmax.h"
#include "ui/widgets/image.h"
#include "ui/widgets/widgets.h"

#include <Xm/DrawingA.h>
#include <stdlib.h>

enum { DRAG_UNITS = 4, DOUBLE_CLICK_MILLISECONDS = 400 };
enum { ANY_BUTTON = Button1Mask | Button2Mask | Button3Mask };

struct Surface {
    Widget widget;
    const Skin *skin;
    SurfaceClient client;
    Image image;
    bool exposed; /* ever */
    Pointer pointer;
    bool pressed, dragging;
    Time click_time; /* of the last press, if a second could make it a double click; else 0 */
    unsigned cursor;
};

Widget surface_widget(const Surface *surface) {
    return surface->widget;
}

Box surface_box(const Surface *surface) {
    return (Box){0, 0, surface->image.canvas.width, surface->image.canvas.height};
}

bool surface_is_shared(const Surface *surface) {
    return surface->image.shared;
}

void surface_set_cursor(Surface *surface, unsigned shape) {
    if (shape == surface->cursor || !XtIsRealized(surface->widget))
        return;
    surface->cursor = shape;
    Display *display = surface->skin->display;
    Cursor cursor = shape == CURSOR_USUAL ? None : XCreateFontCursor(display, shape);
    XDefineCursor(display, XtWindow(surface->widget), cursor);
    if (cursor)
        XFreeCursor(display, cursor); /* the server keeps it while the window uses it */
}

/* Returns whether the image was of another size, and so has nothing to show. */
static bool fit_image(Surface *surface) {
    Dimension given_width, given_height;
    XtVaGetValues(surface->widget, XmNwidth, &given_width, XmNheight, &given_height, NULL);
    int width = CLAMPED(given_width, 1, CANVAS_MOST_SIDE);
    int height = CLAMPED(given_height, 1, CANVAS_MOST_SIDE);
    if (surface->image.canvas.width == width && surface->image.canvas.height == height)
        return false;
    image_destroy(&surface->image, surface->skin);
    image_create(&surface->image, surface->skin, width, height);
    return true;
}

static void show(Surface *surface, bool repaint) {
    repaint |= fit_image(surface);
    if (!surface->image.x)
        return;
    if (repaint)
        surface->client.paint(surface->client.context, &surface->image.canvas);
    image_put(&surface->image, surface->skin, XtWindow(surface->widget));
}

void surface_redraw(Surface *surface) {
    if (surface->exposed)
        show(surface, true);
}

static void on_expose(Widget widget, XtPointer context, XtPointer call) {
    Surface *surface = context;
    const XEvent *event = ((XmDrawingAreaCallbackStruct *)call)->event;
    if (!surface->exposed) {
        /* With no background, the server does not flash one before each new size is painted. */
        XSetWindowBackgroundPixmap(XtDisplay(widget), XtWindow(widget), None);
        XChangeWindowAttributes(XtDisplay(widget), XtWindow(widget), CWBitGravity,
                                &(XSetWindowAttributes){.bit_gravity = ForgetGravity});
        XStoreName(XtDisplay(widget), XtWindow(widget), XtName(widget));
        surface->exposed = true;
    }
    if (!event || event->xexpose.count == 0)
        show(surface, false);
}

static void report(Surface *surface, PointerAction action, int x, int y) {
    Pointer *pointer = &surface->pointer;
    pointer->action = action;
    pointer->dx = x - pointer->x;
    pointer->dy = y - pointer->y;
    pointer->x = x;
    pointer->y = y;
    surface->client.point(surface->client.context, pointer);
}

static bool is_near_press(const Surface *surface, int x, int y) {
    return abs(x - surface->pointer.press_x) + abs(y - surface->pointer.press_y) <=
           skin_pixels(surface->skin, DRAG_UNITS);
}

static void press(Surface *surface, const XButtonEvent *event) {
    Pointer *pointer = &surface->pointer;
    /* A menu may have taken the release. */
    surface->pressed &= (event->state & ANY_BUTTON) != 0;
    if (surface->pressed || event->button > Button5)
        return;
    pointer->modifiers = event->state & (ShiftMask | ControlMask);
    if (event->button >= Button4) {
        pointer->notches = event->button == Button4 ? 1 : -1;
        report(surface, POINTER_WHEEL, event->x, event->y);
        return;
    }
    surface->pressed = true;
    pointer->twice = surface->click_time && !surface->dragging &&
                     event->time - surface->click_time <= DOUBLE_CLICK_MILLISECONDS &&
                     event->button == pointer->button && is_near_press(surface, event->x, event->y);
    surface->click_time = pointer->twice ? 0 : event->time;
    surface->dragging = false;
    pointer->button = event->button;
    pointer->press_x = event->x;
    pointer->press_y = event->y;
    report(surface, POINTER_PRESS, event->x, event->y);
}

static void move(Surface *surface, const XMotionEvent *event) {
    /* A menu or a dialog may have taken the release. */
    surface->pressed &= (event->state & ANY_BUTTON) != 0;
    if (!surface->pressed) {
        report(surface, POINTER_MOVE, event->x, event->y);
        return;
    }
    surface->dragging |= !is_near_press(surface, event->x, event->y);
    if (surface->dragging)
        report(surface, POINTER_DRAG, event->x, event->y);
}

static void on_pointer(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)widget, (void)proceed;
    Surface *surface = context;
    /* These fields are in the same place in every kind of pointer event. */
    surface->pointer.screen_x = event->xbutton.x_root;
    surface->pointer.screen_y = event->xbutton.y_root;
    if (event->type == ButtonPress) {
        press(surface, &event->xbutton);
    } else if (event->type == MotionNotify) {
        move(surface, &event->xmotion);
    } else if (event->type == LeaveNotify) {
        if (!surface->pressed)
            report(surface, POINTER_LEAVE, event->xcrossing.x, event->xcrossing.y);
    } else if (surface->pressed && event->xbutton.button == surface->pointer.button) {
        surface->pressed = false;
        report(surface, surface->dragging ? POINTER_DROP : POINTER_CLICK, event->xbutton.x,
               event->xbutton.y);
    }
}

static void release(void *state) {
    Surface *surface = state;
    image_destroy(&surface->image, surface->skin);
}

Surface *surface_new(Widget parent, const char *name, int width, int height, SurfaceClient client) {
    const Skin *skin = skin_of(parent);
    Widget widget = XtVaCreateManagedWidget(
        name, xmDrawingAreaWidgetClass, parent, XmNwidth, skin_pixels(skin, width), XmNheight,
        skin_pixels(skin, height), XmNresizePolicy, XmRESIZE_NONE, XmNtraversalOn, False, NULL);
    Surface *surface = widget_state(widget, sizeof *surface, release);
    *surface = (Surface){.widget = widget, .skin = skin, .client = client};
    XtAddCallback(widget, XmNexposeCallback, on_expose, surface);
    if (client.point)
        XtAddEventHandler(widget,
                          ButtonPressMask | ButtonReleaseMask | PointerMotionMask | LeaveWindowMask,
                          False, on_pointer, surface);
    return surface;
}
