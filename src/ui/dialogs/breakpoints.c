/* Lists the breakpoints: a switch and a button for each, and a field for another. */
#include "ui/dialogs/dialogs.h"

#include "ui/controllers/stops.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"

#include <Xm/ToggleB.h>

enum { WIDTH = 560, MOST_LISTED = 12 };

typedef struct BreakForm BreakForm;

typedef struct {
    BreakForm *form;
    size_t position;
    Widget line, toggle;
} BreakRow;

struct BreakForm {
    App *app;
    Widget entry, none;
    BreakRow rows[MOST_LISTED];
};

static void show_rows(const BreakForm *form) {
    const Breakpoints *breakpoints = &form->app->breakpoints;
    widget_show(form->none, breakpoints->count == 0);
    for (size_t i = 0; i < MOST_LISTED; i++) {
        if (i < breakpoints->count) {
            char text[512];
            utf8_clean(span_of(breakpoints->items[i].text), text, sizeof text / 2);
            FilterWarning warning = breakpoint_warning(
                breakpoints->items[i].text, side_index(form->app, 0), side_index(form->app, 1));
            if (warning.text[0])
                text_append(text, sizeof text, "  (%s)", warning.text);
            widget_set_string(form->rows[i].toggle, XmNlabelString, text);
            XmToggleButtonSetState(form->rows[i].toggle, breakpoints->items[i].enabled, False);
        }
        widget_show(form->rows[i].line, i < breakpoints->count);
    }
}

static void on_switch(void *context) {
    const BreakRow *row = context;
    App *app = row->form->app;
    if (row->position < app->breakpoints.count)
        app->breakpoints.items[row->position].enabled = XmToggleButtonGetState(row->toggle);
    stops_store(app);
}

static void on_remove(void *context) {
    const BreakRow *row = context;
    App *app = row->form->app;
    XmProcessTraversal(row->form->entry, XmTRAVERSE_CURRENT);
    if (row->position < app->breakpoints.count)
        breakpoints_remove(&app->breakpoints, row->position);
    stops_store(app);
    show_rows(row->form);
}

static bool take_entry(const BreakForm *form, Error *error) {
    App *app = form->app;
    EntryText text = entry_get(form->entry);
    if (text.text[0] && app->breakpoints.count >= MOST_LISTED)
        return FAIL(error, "The list holds %d breakpoints; remove one first.", MOST_LISTED);
    if (!breakpoints_check_in(text.text, side_index(app, 0), side_index(app, 1), error) ||
        !breakpoints_add(&app->breakpoints, text.text, error))
        return false;
    stops_store(app);
    entry_set(form->entry, "");
    show_rows(form);
    return true;
}

/* With nothing to add, Return closes the dialog. */
static bool add(void *context, Error *error) {
    const BreakForm *form = context;
    bool empty = !entry_get(form->entry).text[0];
    return take_entry(form, error) && empty;
}

static bool go(const BreakForm *form, int direction, Error *error) {
    if (!take_entry(form, error))
        return false;
    if (!stops_are_enabled(form->app))
        return FAIL(error, "No breakpoint is switched on.");
    stops_go_to_next(form->app, direction);
    return true;
}

static bool go_back(void *context, Error *error) {
    return go(context, -1, error);
}

static bool proceed(void *context, Error *error) {
    return go(context, 1, error);
}

static void add_row(Widget list, BreakRow *row) {
    row->line = form_new(list, "breakpoint");
    row->toggle = toggle_new(row->line, "", true);
    Widget button = button_new(row->line, "Remove", on_remove, row);
    form_pin(button, "rtb", 0);
    form_pin(row->toggle, "ltb", 0);
    form_join(row->toggle, 'r', button, 8);
    XtVaSetValues(row->toggle, XmNrecomputeSize, False, NULL);
    widget_on(row->toggle, XmNvalueChangedCallback, on_switch, row);
}

void breakpoints_dialog_show(App *app) {
    Dialog *dialog = dialog_new(app->shell, "Breakpoints", WIDTH);
    Widget body = dialog_body(dialog);
    BreakForm *form = widget_state(body, sizeof *form, NULL);
    form->app = app;
    form->entry =
        dialog_add_entry(dialog, "Stop when", NULL,
                         "A message: tag == 3 && bytes > 4k\n"
                         "A region: enter == \"solve*\" && node in 0..3, or leave == solve\n"
                         "A parameter: channel.messages >= 3, or node.queue > 10");
    if (side_count(app) > 1)
        label_new(body, "caption",
                  "Both sides are tested. For one side, begin with left: or right:");
    form->none = label_new(body, "caption", "There are no breakpoints yet.");
    for (size_t i = 0; i < MOST_LISTED; i++) {
        form->rows[i] = (BreakRow){form, i};
        add_row(body, &form->rows[i]);
    }
    show_rows(form);
    dialog_add_button(dialog, "Previous hit", go_back, form);
    dialog_add_button(dialog, "Next hit", proceed, form);
    dialog_add_button(dialog, "Close", NULL, NULL);
    dialog_add_button(dialog, "Add", add, form);
    dialog_show(dialog, form->entry);
}
