/* The menus, made from the table of actions. */
#include "ui/panels/panels.h"

#include "ui/action_menu.h"

#include <Xm/RowColumn.h>

static void add_action(Widget menu, const Action *action) {
    if (action->flags & ACTION_STARTS_GROUP)
        menu_add_line(menu);
    action_menu_add(menu, action);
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
