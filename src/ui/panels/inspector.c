/* The inspector: details of the selection, or a summary of the trace if nothing is selected. */
#include "ui/panels/panels.h"

#include "inspect/inspect.h"
#include "ui/picture/select.h"
#include "ui/sides.h"
#include "ui/widgets/list_box.h"

typedef struct {
    App *app;
    ListBox *list_box;
    Target shown;
} Inspector;

static void add_summary(const AppSide *side, Sheet *sheet) {
    inspect_summary(side->index, sheet);
}

static void add_details(const AppSide *side, Sheet *sheet) {
    Error error;
    if (!inspect_details(side->sampler, side->selection, sheet, &error))
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
}

/* An object that both sides have is named once, with its values side by side. */
static void add_selection(const App *app, const Target *selection, Sheet *sheet) {
    size_t side = side_selected(app);
    bool shared = side == 0 && app->second.selection.kind != TARGET_NONE;
    Error error;
    if (side_count(app) > 1 && !shared)
        sheet_add(sheet, ROW_HEADING, NULL, "%s: %s", sheet_side_names[side],
                  sides_named(app).sides[side]);
    if (shared ? !inspect_both_sides((Sampler *[]){app->sampler, app->second.sampler}, selection,
                                     sheet, &error)
               : !inspect_target(side_get(app, side).sampler, selection, sheet, &error))
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    sheet_give_side(sheet, 0, side);
    if (shared)
        sides_fill(app, sheet, add_details);
}

static void update(void *context) {
    Inspector *inspector = context;
    App *app = inspector->app;
    Sheet *sheet = list_box_begin(inspector->list_box);
    Target selection = side_selected(app) ? app->second.selection : app->selection;
    if (selection.kind != inspector->shown.kind)
        list_box_rewind(inspector->list_box);
    inspector->shown = selection;
    if (app->replay && selection.kind == TARGET_NONE) {
        if (side_count(app) == 1)
            sheet_add(sheet, ROW_TITLE, NULL, "%s", app->replay->title);
        sides_fill(app, sheet, add_summary);
        sheet_add(sheet, ROW_HEADING, NULL, "Nothing is selected");
        sheet_add(sheet, ROW_FAINT, NULL,
                  "Click a node or a channel to see its values and messages. H selects the "
                  "hottest channel now, 2 ranks them over the run, and 1 tells the findings.");
    } else if (app->replay) {
        add_selection(app, &selection, sheet);
    }
    list_box_show(inspector->list_box);
}

static void choose(void *context, const SheetRow *row) {
    select_row(((Inspector *)context)->app, row);
}

static void show_more(void *context, const Sheet *sheet) {
    (void)sheet;
    update(context);
}

Widget inspector_new(Widget parent) {
    Inspector *inspector = widget_state(parent, sizeof *inspector, NULL);
    inspector->app = app_of(parent);
    inspector->list_box = list_box_new(parent, (ListBoxOptions){.name = "inspector",
                                                                .width = 100,
                                                                .height = 100,
                                                                .margin = 10,
                                                                .gutter = 6,
                                                                .chosen = choose,
                                                                .more = show_more,
                                                                .context = inspector});
    Widget widget = list_box_widget(inspector->list_box);
    watch_throttled(widget, CHANGED_TRACE | CHANGED_TIME | CHANGED_SELECTION, update, inspector);
    return widget;
}
