/* The inspector: all about the selection, or else about the trace. */
#include "ui/parts.h"

#include "replay/inspect.h"
#include "ui/listing.h"

typedef struct {
    App *app;
    Listing *listing;
    Target shown;
} Inspector;

static void update(void *context) {
    Inspector *inspector = context;
    App *app = inspector->app;
    Sheet *sheet = listing_begin(inspector->listing);
    Error error;
    if (app->selection.kind != inspector->shown.kind)
        listing_scroll_to(inspector->listing, 0, 0);
    inspector->shown = app->selection;
    if (app->replay && app->selection.kind == TARGET_NONE) {
        sheet_add(sheet, ROW_TITLE, NULL, "%s", app->replay->title);
        inspect_summary(app_index(app), sheet);
        sheet_add(sheet, ROW_HEADING, NULL, "Nothing is selected");
        sheet_add(sheet, ROW_FAINT, NULL,
                  "Click a node or a channel to see its values and messages, or press H for the "
                  "hottest channel.");
    } else if (app->replay && !inspect_target(app->sampler, &app->selection, sheet, &error)) {
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    }
    listing_show(inspector->listing);
}

Widget inspector_new(Widget parent) {
    Inspector *inspector = widget_state(parent, sizeof *inspector, NULL);
    inspector->app = app_of(parent);
    inspector->listing = listing_new(parent, (ListingOptions){.name = "inspector",
                                                              .width = 100,
                                                              .height = 100,
                                                              .margin = 16,
                                                              .chosen = app_follow_row,
                                                              .context = inspector->app});
    Widget widget = listing_widget(inspector->listing);
    watch_at_reading_pace(widget, CHANGED_TRACE | CHANGED_TIME | CHANGED_SELECTION, update,
                          inspector);
    return widget;
}
