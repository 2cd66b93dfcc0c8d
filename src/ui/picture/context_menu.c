/* The menu of the right button: what can be done with the selected object, then with the view. */
#include "ui/picture/area.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "ui/action_menu.h"
#include "ui/sides.h"

enum { MOST_TITLE_BYTES = 96 };

/* The ids of actions. Those that do not apply are left out. */
static const char *const object_actions[] = {"zoom-selection", "to-flight", "near-end",
                                             "far-end",        "opposite",  "follow",
                                             "only-its",       "only-sent", "only-received"};
static const char *const view_actions[] = {
    "show", "maximize", "earlier", "later", "duplicate", "detach", "close", "fit", "all-messages"};

typedef struct ContextMenu {
    PictureArea *picture;
    bool by_pointer; /* it is being opened by the pointer, and is ready */
    Widget widget, line;
    Widget object_title, object_entries[COUNT_OF(object_actions)];
    Widget view_title, view_entries[COUNT_OF(view_actions)];
} ContextMenu;

static void show_entries(const ContextMenu *menu, bool on_object) {
    const App *app = menu->picture->app;
    if (on_object) {
        AppSide side = side_get(app, side_selected(app));
        char name[MOST_TITLE_BYTES];
        utf8_clean(span_of(inspect_name(side.model, side.selection).text), name, sizeof name);
        widget_set_string(menu->object_title, XmNlabelString, name);
    }
    widget_set_string(menu->view_title, XmNlabelString, app_view(app)->kind->title);
    widget_show(menu->object_title, on_object);
    widget_show(menu->line, on_object);
    for (size_t i = 0; i < COUNT_OF(object_actions); i++)
        widget_show(menu->object_entries[i],
                    on_object && action_is_enabled(action_find(app, object_actions[i]), app));
    for (size_t i = 0; i < COUNT_OF(view_actions); i++)
        widget_show(menu->view_entries[i],
                    action_is_enabled(action_find(app, view_actions[i]), app));
}

/* From the keyboard it is about the selection and the current view. */
static void on_map(void *context) {
    ContextMenu *menu = context;
    const App *app = menu->picture->app;
    if (!menu->by_pointer)
        show_entries(menu, app->replay &&
                               side_get(app, side_selected(app)).selection->kind != TARGET_NONE);
    menu->by_pointer = false;
}

ContextMenu *context_menu_new(PictureArea *picture) {
    const App *app = picture->app;
    Widget widget = menu_popup_new(surface_widget(picture->surface));
    ContextMenu *menu = widget_state(widget, sizeof *menu, NULL);
    *menu = (ContextMenu){.picture = picture, .widget = widget};
    menu->object_title = label_new(widget, "heading", "");
    for (size_t i = 0; i < COUNT_OF(object_actions); i++)
        menu->object_entries[i] = action_menu_add(widget, action_find(app, object_actions[i]));
    menu->line = menu_add_line(widget);
    menu->view_title = label_new(widget, "heading", "");
    for (size_t i = 0; i < COUNT_OF(view_actions); i++)
        menu->view_entries[i] = action_menu_add(widget, action_find(app, view_actions[i]));
    widget_on(widget, XmNmapCallback, on_map, menu);
    return menu;
}

void context_menu_show(ContextMenu *menu, bool on_object, int screen_x, int screen_y) {
    show_entries(menu, on_object);
    menu->by_pointer = true;
    /* A little aside, so that the button's release chooses nothing. */
    XtVaSetValues(menu->widget, XmNx, screen_x + 2, XmNy, screen_y + 2, NULL);
    XtManageChild(menu->widget);
}
