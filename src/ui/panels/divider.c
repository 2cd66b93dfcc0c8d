/* The edge of a panel, which the user drags to change the panel's size. */
#include "ui/panels/panels.h"

#include "base/minmax.h"

#include <X11/cursorfont.h>
#include <math.h>

enum { THICKNESS = 6, GRIP_LENGTH = 28 };

typedef struct {
    App *app;
    Surface *surface;
    char side;
    int *size;
    int pressed_at, pressed_size; /* in pixels */
    bool hot;
} PanelDivider;

static void paint(void *context, Canvas *canvas) {
    const PanelDivider *divider = context;
    const Skin *skin = &divider->app->skin;
    bool lying = divider->side == 't';
    int length = skin_pixels(skin, GRIP_LENGTH), thin = skin_pixels(skin, 2);
    Box line = {divider->side == 'r' ? canvas->width - 1 : 0, 0, 1, canvas->height};
    Box grip = {(canvas->width - thin) / 2, (canvas->height - length) / 2, thin, length};
    if (lying) {
        line = (Box){0, 0, canvas->width, 1};
        grip = (Box){(canvas->width - length) / 2, (canvas->height - thin) / 2, length, thin};
    }
    canvas_clear(canvas, skin->theme.panel);
    canvas_fill_box(canvas, line, divider->hot ? skin->theme.accent : skin->theme.rule, 1);
    canvas_fill_box(canvas, grip, divider->hot ? skin->theme.accent : skin->control_hot, 1);
}

static void point(void *context, const Pointer *pointer) {
    PanelDivider *divider = context;
    App *app = divider->app;
    bool lying = divider->side == 't';
    int at = lying ? pointer->screen_y : pointer->screen_x;
    if (pointer->action == POINTER_PRESS) {
        Dimension size = 0;
        XtVaGetValues(XtParent(surface_widget(divider->surface)), lying ? XmNheight : XmNwidth,
                      &size, NULL);
        divider->pressed_at = at;
        divider->pressed_size = size;
    } else if (pointer->action == POINTER_DRAG || pointer->action == POINTER_DROP) {
        int size =
            divider->pressed_size + (at - divider->pressed_at) * (divider->side == 'r' ? 1 : -1);
        *divider->size = GREATER((int)lround(size / app->skin.scale), 1);
        app_changed(app, CHANGED_LAYOUT);
    } else if (pointer->action == POINTER_CLICK && pointer->twice) {
        *divider->size = 0;
        app_changed(app, CHANGED_LAYOUT);
    }
    if (divider->hot != (pointer->action != POINTER_LEAVE)) {
        divider->hot = !divider->hot;
        surface_redraw(divider->surface);
    }
    surface_set_cursor(divider->surface, lying ? XC_sb_v_double_arrow : XC_sb_h_double_arrow);
}

Widget divider_new(Widget panel, const char *name, char side, int *size) {
    PanelDivider *divider = widget_state(panel, sizeof *divider, NULL);
    *divider = (PanelDivider){.app = app_of(panel), .side = side};
    divider->size = size;
    divider->surface =
        surface_new(panel, name, THICKNESS, THICKNESS, (SurfaceClient){paint, point, divider});
    Widget widget = surface_widget(divider->surface);
    form_pin(widget, side == 't' ? "lrt" : side == 'l' ? "ltb" : "rtb", 0);
    return widget;
}
