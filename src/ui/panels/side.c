/* The side panel: the current view's choosers, the filter, and the inspector. */
#include "ui/panels/panels.h"

#include "base/memory.h"
#include "inspect/explain.h"
#include "state/parameter_words.h"
#include "ui/controllers/loader.h"
#include "ui/controllers/views.h"
#include "ui/picture/picture.h"
#include "ui/widgets/hover_help.h"
#include "views/table.h"

enum { WIDTH = 300, MARGIN = 16, INDENT = 76, CONTROL_WIDTH = WIDTH - 2 * MARGIN - INDENT };

typedef enum { KIND, NODES, CHANNELS, PAIRS, COUNTS, LABELS, ORDER, CHOOSER_COUNT } ChooserId;

/* A histogram's subjects follow the parameters in one list. */
enum { COUNT_SIZES = PARAMETER_COUNT, COUNT_LATENCIES };

static const struct {
    const char *label;
    unsigned use; /* the VIEW_USES_ flag that shows it; 0 for always */
} choosers[CHOOSER_COUNT] = {
    [KIND] = {"Show", 0},
    [NODES] = {"Nodes", VIEW_USES_NODE},
    [CHANNELS] = {"Channels", VIEW_USES_CHANNEL},
    [PAIRS] = {"Pairs", VIEW_USES_PAIR},
    [COUNTS] = {"Counts", VIEW_USES_SUBJECT},
    [LABELS] = {"Labels", VIEW_USES_LABELS},
    [ORDER] = {"Order", VIEW_USES_ORDER},
};

typedef struct {
    App *app;
    ChooserId id;
    Choice *choice;
} ViewChooser;

typedef struct {
    App *app;
    Widget form, heading, filter;
    size_t shown_view, shown_count; /* what the heading says */
    ViewChooser choosers[CHOOSER_COUNT];
} SidePanel;

static int value_of(const ViewSpec *view, ChooserId id) {
    int kind = 0;
    while (view_kind_at((size_t)kind) != view->kind)
        kind++;
    int counts = view->subject == SUBJECT_SIZES       ? COUNT_SIZES
                 : view->subject == SUBJECT_LATENCIES ? COUNT_LATENCIES
                                                      : (int)view->counted;
    const int values[CHOOSER_COUNT] = {[KIND] = kind,
                                       [NODES] = (int)view->node,
                                       [CHANNELS] = (int)view->channel,
                                       [PAIRS] = (int)view->pair,
                                       [COUNTS] = counts,
                                       [LABELS] = (int)view->labels,
                                       [ORDER] = (int)view->order};
    return values[id];
}

static void choose(void *context, int value) {
    const ViewChooser *chooser = context;
    ViewSpec *view = app_view(chooser->app);
    switch (chooser->id) {
    case NODES:
        view->node = (ParameterId)value;
        break;
    case CHANNELS:
        view->channel = (ParameterId)value;
        break;
    case PAIRS:
        view->pair = (ParameterId)value;
        break;
    case COUNTS:
        view->subject = value == COUNT_SIZES       ? SUBJECT_SIZES
                        : value == COUNT_LATENCIES ? SUBJECT_LATENCIES
                                                   : SUBJECT_PARAMETER;
        view->counted = value < PARAMETER_COUNT ? (ParameterId)value : view->counted;
        break;
    case LABELS:
        view->labels = (LabelStyle)value;
        break;
    case ORDER:
        view->order = (NodeOrder)value;
        break;
    default:
        views_set_kind(chooser->app, value);
    }
    app_changed(chooser->app, CHANGED_VIEWS);
}

static void explain_kind(int value, Sheet *sheet) {
    const ViewKind *kind = view_kind_at((size_t)value);
    sheet_add(sheet, ROW_STRONG, NULL, "%s", kind->title);
    sheet_add(sheet, ROW_PLAIN, NULL, "%s", kind->question);
    sheet_add(sheet, ROW_FAINT, NULL, "In options: --view %s", kind->name);
}

static void explain_quantity(int value, Sheet *sheet) {
    if (value < PARAMETER_COUNT)
        explain_parameter((ParameterId)value, sheet);
    else
        sheet_add(sheet, ROW_PLAIN, NULL, "Counts the messages so far by their %s.",
                  value == COUNT_SIZES ? "size in bytes" : "time in flight");
}

static void explain_labels(int value, Sheet *sheet) {
    sheet_add(sheet, ROW_PLAIN, NULL, "%s",
              value == LABELS_NONE     ? "Nodes are drawn without labels."
              : value == LABELS_BINARY ? "Each node of a hypercube shows its number in binary. "
                                         "Neighbours differ in one bit."
                                       : "Each node shows its number or name, if there is room.");
}

static void explain_order(int value, Sheet *sheet) {
    sheet_add(sheet, ROW_PLAIN, NULL, "%s",
              value == ORDER_GRAY ? "Nodes stand in the order 0, 1, 3, 2, 6…, in which each is "
                                    "linked to the next in a hypercube."
                                  : "Nodes stand in the order of their numbers.");
}

static void add_options(const SidePanel *panel) {
    const ViewChooser *all = panel->choosers;
    for (size_t i = 0; i < view_kind_count(); i++)
        choice_add(all[KIND].choice, view_kind_at(i)->title, (int)i);
    choice_add(all[COUNTS].choice, "Message sizes", COUNT_SIZES);
    choice_add(all[COUNTS].choice, "Message flight times", COUNT_LATENCIES);
    const ChooserId by_object[] = {
        [OBJECT_NODE] = NODES, [OBJECT_CHANNEL] = CHANNELS, [OBJECT_PAIR] = PAIRS};
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const Parameter *parameter = parameter_get(id);
        choice_add(all[by_object[parameter->object]].choice, parameter_words(id)->label, (int)id);
        choice_add(all[COUNTS].choice, parameter_words(id)->title, (int)id);
    }
    choice_add(all[LABELS].choice, "decimal", LABELS_DECIMAL);
    choice_add(all[LABELS].choice, "binary", LABELS_BINARY);
    choice_add(all[LABELS].choice, "none", LABELS_NONE);
    choice_add(all[ORDER].choice, "natural", ORDER_NATURAL);
    choice_add(all[ORDER].choice, "Gray code", ORDER_GRAY);
    for (ChooserId id = 0; id < CHOOSER_COUNT; id++)
        choice_explain(all[id].choice, panel->app->tip,
                       id == KIND     ? explain_kind
                       : id == LABELS ? explain_labels
                       : id == ORDER  ? explain_order
                                      : explain_quantity);
}

static void show_heading(SidePanel *panel) {
    size_t view = panel->app->current_view, count = panel->app->settings->view_count;
    if (view == panel->shown_view && count == panel->shown_count)
        return;
    char text[64] = "View";
    if (count > 1)
        text_append(text, sizeof text, " %zu of %zu", view + 1, count);
    widget_set_string(panel->heading, XmNlabelString, text);
    panel->shown_view = view;
    panel->shown_count = count;
}

static void on_change(void *context, unsigned changes) {
    SidePanel *panel = context;
    const ViewSpec *view = app_view(panel->app);
    show_heading(panel);
    for (ChooserId id = 0; id < CHOOSER_COUNT; id++) {
        Choice *choice = panel->choosers[id].choice;
        if (choice_get(choice) != value_of(view, id))
            choice_set(choice, value_of(view, id));
        widget_show(XtParent(choice_widget(choice)),
                    !choosers[id].use || view->kind->uses & choosers[id].use);
    }
    if (changes & CHANGED_OPENED)
        entry_set(panel->filter, panel->app->settings->model.filter);
}

static void apply_filter(void *context) {
    const SidePanel *panel = context;
    App *app = panel->app;
    if (!app->replay)
        return;
    EntryText text = entry_get(panel->filter);
    ModelOptions options = app->settings->model;
    options.filter = text.text[0] ? text.text : NULL;
    Error error;
    if (loader_change_model(app, &options, &error))
        pictures_take_focus(panel->filter);
    else
        app_show_error(app, "Cannot apply the filter", &error);
}

void panel_focus_filter(App *app) {
    Widget panel = XtNameToWidget(app->shell, "*panel");
    app->show_panel = true;
    XtManageChild(panel);
    app_changed(app, CHANGED_LAYOUT);
    XmProcessTraversal(XtNameToWidget(panel, "*entry"), XmTRAVERSE_CURRENT);
}

static void add_heading(SidePanel *panel, Widget column) {
    static const IconButton buttons[] = {{"duplicate", icon_plus, 1},
                                         {"maximize", icon_maximize, 1},
                                         {"detach", icon_window, 1},
                                         {"close", icon_cross, 1}};
    Widget form = form_new(column, "head"), row = row_new(form, 2);
    for (size_t i = 0; i < COUNT_OF(buttons); i++)
        icon_button_new(row, &buttons[i], 28);
    form_pin(row, "rtb", 0);
    panel->heading = label_new(form, "heading", "View");
    form_pin(panel->heading, "ltb", 0);
}

static Widget controls_new(SidePanel *panel, Widget parent) {
    Widget column = column_new(parent, 0, 6);
    add_heading(panel, column);
    for (ChooserId id = 0; id < CHOOSER_COUNT; id++) {
        ViewChooser *chooser = &panel->choosers[id];
        Widget field = field_new(column, choosers[id].label, INDENT);
        *chooser = (ViewChooser){panel->app, id, choice_new(field, CONTROL_WIDTH, choose, chooser)};
        field_fill(choice_widget(chooser->choice));
    }
    add_options(panel);
    panel->filter = entry_new(field_new(column, "Filter", INDENT), "", CONTROL_WIDTH);
    field_fill(panel->filter);
    widget_explain(panel->filter, panel->app->tip,
                   "Keeps only the messages that match, as in: tag == 3 && bytes > 4k. Return "
                   "applies it.");
    widget_on(panel->filter, XmNactivateCallback, apply_filter, panel);
    return column;
}

static void fit_choosers(void *context) {
    const SidePanel *panel = context;
    int width = widget_width(panel->form) - 2 * MARGIN - INDENT - 1;
    for (ChooserId id = 0; id < CHOOSER_COUNT; id++)
        choice_set_width(panel->choosers[id].choice, width);
}

Widget side_panel_new(Widget parent) {
    Widget form = form_new(parent, "panel");
    XtVaSetValues(form, XmNresizePolicy, XmRESIZE_NONE, XmNwidth,
                  skin_pixels(skin_of(form), WIDTH) + 1, XmNheight, 1, NULL);
    SidePanel *panel = widget_state(form, sizeof *panel, NULL);
    panel->app = app_of(parent);
    panel->form = form;
    widget_on_resize(form, fit_choosers, panel);
    Widget edge = divider_new(form, "panel-divider", 'l', &panel->app->sizes.panel);

    Widget controls = controls_new(panel, form);
    form_pin(controls, "t", 10);
    form_pin(controls, "lr", MARGIN);
    Widget rule = rule_new(form);
    form_pin(rule, "r", 0);
    form_join(rule, 'l', edge, 0);
    form_join(rule, 't', controls, MARGIN);
    Widget inspector = inspector_new(form);
    form_pin(inspector, "rb", 0);
    form_join(inspector, 'l', edge, 0);
    form_join(inspector, 't', rule, 4);
    app_watch(form, CHANGED_VIEWS | CHANGED_OPENED, on_change, panel);
    return form;
}
