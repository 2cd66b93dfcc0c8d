/* The menus, made from the table of actions. */
#include "ui/panels/panels.h"

#include "ui/action.h"

#include <Xm/PushB.h>
#include <Xm/RowColumn.h>
#include <Xm/Separator.h>
#include <Xm/ToggleB.h>

typedef struct {
    Widget widget;
    const Action *action;
    size_t position; /* in the action's list */
} MenuItem;

static void activate(void *context) {
    const MenuItem *item = context;
    action_run(item->action, app_of(item->widget), item->position);
}

static void update(void *context) {
    const MenuItem *item = context;
    const App *app = app_of(item->widget);
    const Skin *skin = &app->skin;
    /* Motif's insensitive text cannot be read on a dark menu; the action refuses to run anyway. */
    Rgb ink = action_is_enabled(item->action, app)
                  ? skin->theme.text
                  : rgb_blend(skin->control, skin->theme.faint_text, 170);
    XtVaSetValues(item->widget, XmNforeground, skin_pixel(skin, ink), NULL);
    if (item->action->checked)
        XmToggleButtonSetState(item->widget, item->action->checked(app), False);
}

static Widget add_item(Widget menu, const Action *action, const char *label, size_t position) {
    Widget widget = menu_add(
        menu, action->checked ? xmToggleButtonWidgetClass : xmPushButtonWidgetClass, label);
    MenuItem *item = widget_state(widget, sizeof *item, NULL);
    *item = (MenuItem){widget, action, position};
    widget_on(widget, action->checked ? XmNvalueChangedCallback : XmNactivateCallback, activate,
              item);
    widget_on(menu, XmNmapCallback, update, item);
    return widget;
}

static void add_action(Widget menu, const Action *action) {
    if (action->flags & ACTION_STARTS_GROUP)
        XtVaCreateManagedWidget("line", xmSeparatorWidgetClass, menu, NULL);
    if (!action->list) {
        /* The key is only displayed. As a Motif accelerator it would be taken from text fields. */
        Widget item = add_item(menu, action, action->label, 0);
        if (action->key)
            widget_set_string(item, XmNacceleratorText, action_key_name(action).text);
    } else if (action->list->count() > 0) {
        Widget submenu = menu_add_submenu(menu, action->label);
        for (size_t i = 0, count = action->list->count(); i < count; i++)
            add_item(submenu, action, action->list->label(i).text, i);
    }
}

Widget menu_bar_new(Widget parent) {
    const App *app = app_of(parent);
    Widget bar = XmCreateMenuBar(parent, (char *)"menuBar", NULL, 0);
    for (MenuId id = 0; id < MENU_COUNT; id++) {
        Widget menu = menu_add_submenu(bar, menu_labels[id]);
        for (size_t i = 0; i < app->action_count; i++)
            if (app->actions[i].menu == id && !(app->actions[i].flags & ACTION_KEY_ONLY))
                add_action(menu, &app->actions[i]);
    }
    XtManageChild(bar);
    return bar;
}
