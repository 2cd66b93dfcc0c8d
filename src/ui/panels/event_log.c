/* The event log, which follows the clock. */
#include "ui/panels/panels.h"

#include "inspect/inspect.h"
#include "ui/picture/select.h"
#include "ui/widgets/list_box.h"

enum { HEIGHT = 168, MARGIN = 16 };

typedef struct {
    App *app;
    ListBox *list_box;
} EventLog;

static void update(void *context) {
    const EventLog *log = context;
    App *app = log->app;
    Sheet *sheet = list_box_begin(log->list_box);
    size_t past = 0;
    Error error;
    if (app->replay && !inspect_events(app_index(app), app->events, app->messages,
                                       app->sequencer.time, sheet, &past, &error))
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    list_box_scroll_to(log->list_box, past > 0 ? past - 1 : 0, 0.66);
    list_box_show(log->list_box);
}

Widget event_log_new(Widget parent) {
    Widget form = form_new(parent, "log");
    EventLog *log = widget_state(form, sizeof *log, NULL);
    log->app = app_of(parent);
    Widget rule = rule_new(form);
    form_pin(rule, "lrt", 0);

    ListBox *heads = list_box_new(
        form, (ListBoxOptions){
                  .name = "heads", .width = 100, .height = 32, .margin = MARGIN, .passive = true});
    inspect_event_heads(list_box_begin(heads));
    form_pin(list_box_widget(heads), "lr", 0);
    form_join(list_box_widget(heads), 't', rule, 0);

    log->list_box = list_box_new(form, (ListBoxOptions){.name = "events",
                                                        .width = 100,
                                                        .height = HEIGHT,
                                                        .margin = MARGIN,
                                                        .chosen = select_row,
                                                        .context = log->app});
    Widget events = list_box_widget(log->list_box);
    form_pin(events, "lrb", 0);
    form_join(events, 't', list_box_widget(heads), 0);
    watch_throttled(events, CHANGED_TRACE | CHANGED_TIME, update, log);
    return form;
}
