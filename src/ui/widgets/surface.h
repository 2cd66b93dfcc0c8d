/* A surface: a widget that shows a canvas and reports the pointer. Large ones go to the server
 * through shared memory where it allows that. */
#ifndef SEECUBE_UI_WIDGETS_SURFACE_H
#define SEECUBE_UI_WIDGETS_SURFACE_H

#include "ui/widgets/skin.h"

typedef struct Surface Surface;

typedef enum {
    POINTER_MOVE, /* with no button down */
    POINTER_LEAVE,
    POINTER_PRESS,
    POINTER_DRAG,  /* a button is down, and the pointer has left the place of the press */
    POINTER_DROP,  /* the end of a drag */
    POINTER_CLICK, /* the end of a press that was no drag */
    POINTER_WHEEL,
} PointerAction;

typedef struct {
    PointerAction action;
    int x, y;
    int screen_x, screen_y;
    int press_x, press_y;
    bool twice;         /* the press is the second of a double click */
    int dx, dy;         /* since the last press or drag */
    unsigned button;    /* of the press: 1 is the left */
    unsigned modifiers; /* ShiftMask and ControlMask, at the press or at the turn of the wheel */
    int notches;        /* 1 for the wheel turned away from the user, or -1 */
} Pointer;

typedef struct {
    void (*paint)(void *context, Canvas *canvas);         /* must paint every pixel */
    void (*point)(void *context, const Pointer *pointer); /* may be NULL */
    void *context;
} SurfaceClient;

/* It lives as long as its widget, whose X window is given `name` so that scripts can find it.
 * The size is in units. It takes no part in keyboard traversal until XmNtraversalOn is set. */
Surface *surface_new(Widget parent, const char *name, int width, int height, SurfaceClient client);

Widget surface_widget(const Surface *surface);

/* Paints and shows it now, or when it is next exposed if it has never been. */
void surface_redraw(Surface *surface);

/* The size of the last canvas painted, at (0, 0). */
Box surface_box(const Surface *surface);

enum { CURSOR_USUAL = 0 };

/* `shape` is from X11/cursorfont.h, or CURSOR_USUAL. */
void surface_set_cursor(Surface *surface, unsigned shape);

bool surface_is_shared(const Surface *surface);

#endif
