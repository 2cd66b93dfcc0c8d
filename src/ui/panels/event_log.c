/* The event log, which follows the clock. In a comparison each side has a list of its own. */
#include "ui/panels/panels.h"

#include "inspect/inspect.h"
#include "ui/picture/select.h"
#include "ui/sides.h"
#include "ui/widgets/list_box.h"

enum { HEIGHT = 168, MARGIN = 16, HALF = 50, WHOLE = 100, NARROW = 760 };

typedef struct {
    App *app;
    size_t side;
    Widget form;
    ListBox *heads, *list_box;
    size_t past; /* how many rows are not after the present */
} EventLog;

/* A narrow list has less for the details, and no less for the time. */
static void fit_columns(const EventLog *log, Sheet *sheet) {
    static const SheetColumns narrow = {{0.32, 0.13, 0.02, 0.17, 0.36}, {true, true}};
    for (size_t i = 0; widget_width(log->form) < NARROW && i < sheet->count; i++)
        if (sheet->rows[i].columns)
            sheet->rows[i].columns = &narrow;
}

static void fill(EventLog *log) {
    App *app = log->app;
    Sheet *sheet = list_box_begin(log->list_box);
    size_t past = 0;
    Error error;
    if (log->side < side_count(app)) {
        AppSide side = side_get(app, log->side);
        if (!inspect_events(side.index, side.events, side.messages, app->sequencer.time, sheet,
                            &past, &error))
            sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
        sheet_give_side(sheet, 0, log->side);
        fit_columns(log, sheet);
    }
    log->past = past;
}

static void update(void *context) {
    EventLog *log = context;
    list_box_begin(log->list_box)->growth = 0;
    fill(log);
    list_box_scroll_to(log->list_box, log->past > 0 ? log->past - 1 : 0, 0.66);
    list_box_show(log->list_box);
}

static void show_more(void *context, const Sheet *sheet) {
    (void)sheet;
    EventLog *log = context;
    size_t before = log->past;
    fill(log);
    list_box_keep_place(log->list_box, (long)log->past - (long)before);
    list_box_show(log->list_box);
}

static void choose(void *context, const SheetRow *row) {
    select_row(((EventLog *)context)->app, row);
}

static void share_width(void *context, unsigned changes) {
    (void)changes;
    const EventLog *log = context;
    bool compared = side_count(log->app) > 1;
    char title[2 * VERSUS_TITLE_SIZE] = "Details";
    if (compared)
        snprintf(title, sizeof title, "%s: %s", sheet_side_names[log->side],
                 sides_named(log->app).sides[log->side]);
    Sheet *heads = list_box_begin(log->heads);
    inspect_event_heads(heads, title);
    fit_columns(log, heads);
    list_box_show(log->heads);
    if (log->side == 0)
        XtVaSetValues(log->form, XmNrightPosition, compared ? HALF : WHOLE, NULL);
    else
        widget_show(log->form, compared);
}

static void on_resize(void *context) {
    share_width(context, 0);
    update(context);
}

static void add_side(Widget parent, Widget rule, size_t side) {
    Widget form = form_new(parent, "side");
    EventLog *log = widget_state(form, sizeof *log, NULL);
    *log = (EventLog){app_of(parent), side, form};
    form_pin(form, "b", 0);
    form_join(form, 't', rule, 0);
    XtVaSetValues(form, XmNleftAttachment, XmATTACH_POSITION, XmNleftPosition, side ? HALF : 0,
                  XmNrightAttachment, XmATTACH_POSITION, XmNrightPosition, WHOLE, NULL);

    log->heads = list_box_new(
        form, (ListBoxOptions){
                  .name = "heads", .width = 100, .height = 32, .margin = MARGIN, .passive = true});
    form_pin(list_box_widget(log->heads), "lrt", 0);

    log->list_box = list_box_new(form, (ListBoxOptions){.name = side ? "versus_events" : "events",
                                                        .width = 100,
                                                        .height = HEIGHT,
                                                        .margin = MARGIN,
                                                        .chosen = choose,
                                                        .more = show_more,
                                                        .context = log});
    Widget events = list_box_widget(log->list_box);
    form_pin(events, "lrb", 0);
    form_join(events, 't', list_box_widget(log->heads), 0);
    app_watch(form, CHANGED_OPENED, share_width, log);
    widget_on_resize(form, on_resize, log);
    watch_throttled(events, CHANGED_TRACE | CHANGED_TIME, update, log);
}

Widget event_log_new(Widget parent) {
    Widget form = form_new(parent, "log");
    XtVaSetValues(form, XmNresizePolicy, XmRESIZE_NONE, NULL);
    Widget rule = divider_new(form, "log-divider", 't', &app_of(parent)->sizes.log);
    add_side(form, rule, 0);
    add_side(form, rule, 1);
    return form;
}
