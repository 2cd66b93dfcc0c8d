/* A flat button that shows an icon and runs an action. */
#include "ui/panels/panels.h"

#include "ui/action.h"
#include "ui/widgets/surface.h"

typedef struct {
    App *app;
    const IconButton *design;
    const Action *action;
    Surface *surface;
    bool hovered, enabled, checked; /* as last painted */
} IconButtonState;

static void paint(void *context, Canvas *canvas) {
    const IconButtonState *button = context;
    const IconButton *design = button->design;
    const Skin *skin = &button->app->skin;
    const Theme *theme = &skin->theme;
    Point centre = {canvas->width / 2.0, canvas->height / 2.0};
    Rgb ink = button->enabled ? theme->text : skin->control_hot;
    canvas_clear(canvas, theme->panel);
    if (design->prominent && button->enabled) {
        ink = rgb_ink_on(theme->accent);
        canvas_fill_disc(canvas, centre, centre.y - 1,
                         rgb_blend(theme->accent, 0xffffff, button->hovered ? 60 : 0), 1);
    } else if (button->enabled && (button->hovered || button->checked)) {
        ink = button->checked ? theme->accent : ink;
        double inset = 2 * skin->scale;
        canvas_fill_rounded(canvas, (Point){inset, inset},
                            (Point){canvas->width - inset, canvas->height - inset}, 3 * inset,
                            button->hovered ? skin->control_hot : skin->control, 1);
    }
    IconPainter icon =
        button->checked && design->checked_icon ? design->checked_icon : design->icon;
    icon(&(IconPen){canvas, centre, skin->scale, ink, design->facing});
}

static void show_tip(const IconButtonState *button) {
    Tip *tip = button->app->tip;
    Sheet *sheet = tip_begin(tip);
    if (button->hovered)
        sheet_add(sheet, ROW_PLAIN, NULL, "%s (%s)", action_title(button->action).text,
                  action_key_name(button->action).text);
    Box box = surface_box(button->surface);
    tip_show(tip, surface_widget(button->surface), box.width / 2, box.height / 2);
}

static void point(void *context, const Pointer *pointer) {
    IconButtonState *button = context;
    bool inside = pointer->action != POINTER_LEAVE &&
                  box_holds(surface_box(button->surface), pointer->x, pointer->y);
    if (inside != button->hovered) {
        button->hovered = inside;
        surface_redraw(button->surface);
        show_tip(button);
    }
    if (inside && pointer->button == Button1 &&
        (pointer->action == POINTER_CLICK || pointer->action == POINTER_DROP)) {
        tip_hide(button->app->tip);
        action_run(button->action, button->app, 0);
    }
}

static void on_change(void *context, unsigned changes) {
    (void)changes;
    IconButtonState *button = context;
    bool enabled = action_is_enabled(button->action, button->app);
    bool checked = button->action->checked && button->action->checked(button->app);
    if (enabled == button->enabled && checked == button->checked)
        return;
    button->enabled = enabled;
    button->checked = checked;
    surface_redraw(button->surface);
}

Widget icon_button_new(Widget parent, const IconButton *design, int size) {
    IconButtonState *button = widget_state(parent, sizeof *button, NULL);
    *button =
        (IconButtonState){app_of(parent), design, action_find(app_of(parent), design->action)};
    button->surface =
        surface_new(parent, design->action, size, size, (SurfaceClient){paint, point, button});
    Widget widget = surface_widget(button->surface);
    app_watch(widget, CHANGED_TRACE | CHANGED_PLAY | CHANGED_VIEWS, on_change, button);
    return widget;
}
