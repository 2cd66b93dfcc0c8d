/* The inspector: details of the selection, or a summary of the trace if nothing is selected. */
#include "ui/panels/panels.h"

#include "analysis/compare/compare.h"
#include "inspect/inspect.h"
#include "ui/picture/select.h"
#include "ui/widgets/list_box.h"

typedef struct {
    App *app;
    ListBox *list_box;
    Target shown;
} Inspector;

/* Choosing a row selects on the first side, so a row keeps its link only if its object exists on
 * both sides. */
static void add_second_side(const App *app, Sheet *sheet) {
    const SecondSide *second = &app->second;
    Error error;
    size_t first = sheet->count;
    sheet_add(sheet, ROW_HEADING, NULL, "Right: %s", second->versus->titles[1]);
    if (!inspect_target(second->sampler, &second->selection, sheet, &error))
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    bool same = compare_same_network(app_index(app), versus_index(second->versus));
    for (size_t i = first; i < sheet->count; i++)
        if (!same || sheet->rows[i].target.kind == TARGET_MESSAGE)
            sheet->rows[i].target = (Target){0};
}

static void update(void *context) {
    Inspector *inspector = context;
    App *app = inspector->app;
    Sheet *sheet = list_box_begin(inspector->list_box);
    Error error;
    if (app->selection.kind != inspector->shown.kind)
        list_box_scroll_to(inspector->list_box, 0, 0);
    inspector->shown = app->selection;
    bool on_second = app->second.versus && app->second.selection.kind != TARGET_NONE;
    if (app->second.versus && app->selection.kind != TARGET_NONE)
        sheet_add(sheet, ROW_HEADING, NULL, "Left: %s", app->second.versus->titles[0]);
    if (app->replay && app->selection.kind == TARGET_NONE && !on_second) {
        sheet_add(sheet, ROW_TITLE, NULL, "%s", app->replay->title);
        inspect_summary(app_index(app), sheet);
        sheet_add(sheet, ROW_HEADING, NULL, "Nothing is selected");
        sheet_add(sheet, ROW_FAINT, NULL,
                  "Click a node or a channel to see its values and messages. H selects the "
                  "hottest channel now, 2 ranks them over the run, and 1 tells the findings.");
    } else if (app->replay && !inspect_target(app->sampler, &app->selection, sheet, &error)) {
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    }
    if (on_second)
        add_second_side(app, sheet);
    list_box_show(inspector->list_box);
}

Widget inspector_new(Widget parent) {
    Inspector *inspector = widget_state(parent, sizeof *inspector, NULL);
    inspector->app = app_of(parent);
    inspector->list_box = list_box_new(parent, (ListBoxOptions){.name = "inspector",
                                                                .width = 100,
                                                                .height = 100,
                                                                .margin = 16,
                                                                .chosen = select_row,
                                                                .context = inspector->app});
    Widget widget = list_box_widget(inspector->list_box);
    watch_throttled(widget, CHANGED_TRACE | CHANGED_TIME | CHANGED_SELECTION, update, inspector);
    return widget;
}
