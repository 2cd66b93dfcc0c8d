/* The panel of answers: a choice of question over a list whose rows select and seek. */
#include "ui/panels/panels.h"

#include "base/minmax.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/playback.h"
#include "ui/picture/select.h"
#include "ui/sides.h"
#include "ui/widgets/hover_help.h"
#include "ui/widgets/list_box.h"

enum { WIDTH = 480, MARGIN = 16, QUESTION_WIDTH = 200, ORDER_WIDTH = 150 };
enum { GAP = 8, CLOSE_WIDTH = 28 };

typedef struct {
    App *app;
    Widget form;
    Choice *question, *order, *sides;
    ListBox *list_box;
    uint64_t revision; /* of what it shows */
    Question shown;
    bool growing; /* the list stays as it is until its longer form is ready */
} AnswersPanel;

static void choose(void *context, int value) {
    (void)value;
    const AnswersPanel *panel = context;
    answers_ask(panel->app, (Question){(AnswerId)choice_get(panel->question),
                                       (ChannelOrder)choice_get(panel->order),
                                       (AskedSides)choice_get(panel->sides)});
}

/* A moment outside the zoomed range would not show on a time axis. */
static void follow_row(void *context, const SheetRow *row) {
    App *app = ((AnswersPanel *)context)->app;
    TimeRange range = app->sequencer.range;
    if (row->time != NANOS_NEVER && (row->time < range.from || row->time > range.to))
        playback_whole_range(app);
    select_row(app, row);
}

static void show_more(void *context, const Sheet *sheet) {
    AnswersPanel *panel = context;
    answers_lengthen(panel->app, sheet_limit(sheet, ANALYSIS_USUAL_ROWS));
    panel->growing = true;
}

static void add_scope(const App *app, Sheet *sheet) {
    const Model *model = app_model(app);
    if (model->filter_text)
        sheet_add(sheet, ROW_WARNING, NULL, "Only messages with %s", model->filter_text);
    for (size_t i = 0; i < side_count(app); i++) {
        model = side_get(app, i).model;
        if (model->cut)
            sheet_add(sheet, ROW_WARNING, NULL, "Only from %s to %s%s",
                      nanos_brief(model->range.from).text, nanos_brief(model->range.to).text,
                      side_phrase(app, i));
    }
}

static void on_change(void *context, unsigned changes) {
    AnswersPanel *panel = context;
    const App *app = panel->app;
    Question question = answers_question(app);
    bool same = question.id == panel->shown.id && question.order == panel->shown.order &&
                question.sides == panel->shown.sides && !(changes & CHANGED_OPENED);
    panel->growing &= same && answers_are_pending(app);
    if (panel->revision == answers_revision(app) || panel->growing)
        return;
    panel->revision = answers_revision(app);
    if (!same)
        list_box_rewind(panel->list_box);
    panel->shown = question;
    choice_set(panel->question, (int)question.id);
    choice_set(panel->order, (int)question.order);
    widget_show(choice_widget(panel->order), question.id == ANSWER_CHANNELS);
    choice_set(panel->sides, (int)question.sides);
    widget_show(XtParent(choice_widget(panel->sides)), side_count(app) > 1);
    Sheet *sheet = list_box_begin(panel->list_box);
    if (app->replay)
        add_scope(app, sheet);
    answers_fill(app, sheet);
    list_box_show(panel->list_box);
}

static void explain_question(int value, Sheet *sheet) {
    sheet_add(sheet, ROW_PLAIN, NULL, "%s", answer_help((AnswerId)value));
}

static void explain_order(int value, Sheet *sheet) {
    static const char *const measures[CHANNEL_ORDER_COUNT] = {
        [BY_FLIGHT_TIME] = "the time that messages spent on them, added up",
        [BY_BYTES] = "the bytes that they carried",
        [BY_BUSY_TIME] = "the time for which they had at least one message",
        [BY_PEAK] = "the most messages that were on them at once",
        [BY_MESSAGES] = "the number of messages that they carried"};
    sheet_add(sheet, ROW_PLAIN, NULL, "Ranks the channels by %s.", measures[value]);
}

static void explain_sides(int value, Sheet *sheet) {
    sheet_add(sheet, ROW_PLAIN, NULL, "%s",
              value == ASK_BOTH ? "The start of each side's answer, with bars on one scale."
                                : "The whole answer for that side.");
}

static Widget head_new(AnswersPanel *panel, Widget parent) {
    static const IconButton close = {"answers", icon_cross, 1};
    static const char *const orders[CHANNEL_ORDER_COUNT] = {[BY_FLIGHT_TIME] = "by flight time",
                                                            [BY_BYTES] = "by bytes",
                                                            [BY_BUSY_TIME] = "by busy time",
                                                            [BY_PEAK] = "by peak",
                                                            [BY_MESSAGES] = "by messages"};
    Widget column = column_new(parent, 0, 6), head = form_new(column, "head");
    panel->question = choice_new(head, QUESTION_WIDTH, choose, panel);
    for (AnswerId id = 0; id < ANSWER_COUNT; id++)
        choice_add(panel->question, answer_title(id), (int)id);
    form_pin(choice_widget(panel->question), "ltb", 0);
    panel->order = choice_new(head, ORDER_WIDTH, choose, panel);
    for (int order = 0; order < CHANNEL_ORDER_COUNT; order++)
        choice_add(panel->order, orders[order], order);
    form_pin(choice_widget(panel->order), "tb", 0);
    form_join(choice_widget(panel->order), 'l', choice_widget(panel->question), GAP);
    form_pin(icon_button_new(head, &close, CLOSE_WIDTH), "rtb", 0);
    panel->sides = choice_new(row_new(column, 0), QUESTION_WIDTH, choose, panel);
    choice_add(panel->sides, "Both sides", ASK_BOTH);
    choice_add(panel->sides, "Left side", ASK_LEFT);
    choice_add(panel->sides, "Right side", ASK_RIGHT);
    choice_explain(panel->question, panel->app->tip, explain_question);
    choice_explain(panel->order, panel->app->tip, explain_order);
    choice_explain(panel->sides, panel->app->tip, explain_sides);
    return column;
}

static void fit_choices(void *context) {
    const AnswersPanel *panel = context;
    int room = widget_width(panel->form) - 2 * MARGIN - CLOSE_WIDTH - 2 * GAP;
    int question = LESSER(QUESTION_WIDTH, room * QUESTION_WIDTH / (QUESTION_WIDTH + ORDER_WIDTH));
    choice_set_width(panel->question, question);
    choice_set_width(panel->order, LESSER(ORDER_WIDTH, room - question));
}

Widget answers_panel_new(Widget parent) {
    Widget form = form_new(parent, "answers");
    XtVaSetValues(form, XmNresizePolicy, XmRESIZE_NONE, XmNwidth, skin_pixels(skin_of(form), WIDTH),
                  XmNheight, 1, NULL);
    AnswersPanel *panel = widget_state(form, sizeof *panel, NULL);
    panel->app = app_of(parent);
    panel->revision = UINT64_MAX;
    panel->form = form;
    widget_on_resize(form, fit_choices, panel);
    Widget edge = divider_new(form, "answers-divider", 'r', &panel->app->sizes.answers);

    panel->list_box = list_box_new(form, (ListBoxOptions){.name = "answer",
                                                          .width = 100,
                                                          .height = 100,
                                                          .margin = MARGIN,
                                                          .chosen = follow_row,
                                                          .more = show_more,
                                                          .context = panel});
    Widget head = head_new(panel, form);
    form_pin(head, "t", 10);
    form_pin(head, "lr", MARGIN);
    Widget rule = rule_new(form);
    form_pin(rule, "l", 0);
    form_join(rule, 'r', edge, 0);
    form_join(rule, 't', head, 10);
    Widget list = list_box_widget(panel->list_box);
    form_pin(list, "lb", 0);
    form_join(list, 'r', edge, 0);
    form_join(list, 't', rule, 4);
    app_watch(form, CHANGED_TRACE | CHANGED_JOB, on_change, panel);
    return form;
}
