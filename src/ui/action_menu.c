#include "ui/action_menu.h"

#include <Xm/PushB.h>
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

/* Entries are kept and labelled anew, so the list may be another each time. */
static void fill_list(void *context) {
    const MenuItem *list = context;
    size_t count = list->action->list->count();
    WidgetList items = NULL;
    Cardinal made = 0;
    XtVaGetValues(list->widget, XmNnumChildren, &made, NULL);
    for (; made < count; made++)
        add_item(list->widget, list->action, "", made);
    XtVaGetValues(list->widget, XmNchildren, &items, NULL);
    for (size_t i = 0; i < made; i++) {
        if (i < count)
            widget_set_string(items[i], XmNlabelString, list->action->list->label(i).text);
        widget_show(items[i], i < count);
    }
}

Widget action_menu_add(Widget menu, const Action *action) {
    if (!action->list) {
        /* The key is only displayed. As a Motif accelerator it would be taken from text fields. */
        Widget item = add_item(menu, action, action->label, 0);
        if (action->key)
            widget_set_string(item, XmNacceleratorText, action_key_name(action).text);
        return item;
    }
    if (action->list->count() == 0)
        return NULL;
    MenuItem *list = widget_state(menu, sizeof *list, NULL);
    *list = (MenuItem){menu_add_submenu(menu, action->label), action};
    fill_list(list);
    widget_on(menu, XmNmapCallback, fill_list, list);
    Widget *children = NULL;
    Cardinal count = 0;
    XtVaGetValues(menu, XmNchildren, &children, XmNnumChildren, &count, NULL);
    return children[count - 1];
}
