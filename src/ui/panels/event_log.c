/* The event log, which follows the clock. */
#include "ui/parts.h"

#include "inspect/inspect.h"
#include "ui/widgets/list.h"

enum { HEIGHT = 168, MARGIN = 16 };

typedef struct {
    App *app;
    Listing *listing;
} EventLog;

static void update(void *context) {
    const EventLog *log = context;
    App *app = log->app;
    Sheet *sheet = listing_begin(log->listing);
    size_t past = 0;
    Error error;
    if (app->replay && !inspect_events(app_index(app), app->events, app->messages,
                                       app->sequencer.time, sheet, &past, &error))
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    listing_scroll_to(log->listing, past > 0 ? past - 1 : 0, 0.66);
    listing_show(log->listing);
}

Widget event_log_new(Widget parent) {
    Widget form = form_new(parent, "log");
    EventLog *log = widget_state(form, sizeof *log, NULL);
    log->app = app_of(parent);
    Widget rule = rule_new(form);
    form_pin(rule, "lrt", 0);

    Listing *heads = listing_new(
        form, (ListingOptions){
                  .name = "heads", .width = 100, .height = 32, .margin = MARGIN, .passive = true});
    inspect_event_heads(listing_begin(heads));
    form_pin(listing_widget(heads), "lr", 0);
    form_join(listing_widget(heads), 't', rule, 0);

    log->listing = listing_new(form, (ListingOptions){.name = "events",
                                                      .width = 100,
                                                      .height = HEIGHT,
                                                      .margin = MARGIN,
                                                      .chosen = app_follow_row,
                                                      .context = log->app});
    Widget events = listing_widget(log->listing);
    form_pin(events, "lrb", 0);
    form_join(events, 't', listing_widget(heads), 0);
    watch_at_reading_pace(events, CHANGED_TRACE | CHANGED_TIME, update, log);
    return form;
}
