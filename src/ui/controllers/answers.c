#include "ui/controllers/answers.h"

#include "ui/sides.h"

#include <string.h>

/* If the job ends within this time, the panel shows the answer with no "Analysing…" first. */
enum { QUICK_MILLISECONDS = 50 };

typedef enum {
    STATE_IDLE,
    STATE_RUNNING,
    STATE_WITHDRAWN,   /* running, but cancelled as no longer wanted */
    STATE_INTERRUPTED, /* just cancelled, by the user or by another job */
    STATE_STOPPED,     /* failed or cancelled by the user, so it waits to be asked again */
} AnalysisState;

/* What one job computes. */
typedef struct {
    enum { NEED_NOTHING, NEED_ANALYSIS, NEED_DIFFERENCES } kind;
    size_t side;
    AnalysisId analysis;
} AnswerNeed;

typedef struct Answers {
    App *app;
    Question question;
    AnalysisCache caches[2]; /* of each side */
    bool has_differences;
    size_t most_rows; /* of each table; 0 until the user asks for more */
    uint64_t revision;
    AnalysisState state;
    Error failure; /* why it stopped */

    /* Only the worker thread uses these while the job runs. */
    CompareSide sides[2];
    SideNames names; /* the titles of `sides` */
    AnswerNeed need;
    AnalysisCache made;
    SideDifferences differences;
} Answers;

static bool is_running(const Answers *self) {
    return self->state == STATE_RUNNING || self->state == STATE_WITHDRAWN;
}

/* The first thing that the question still lacks. */
static AnswerNeed lack_of(const Answers *self, Question question) {
    bool compared = side_count(self->app) > 1;
    AnalysisId analysis = question_needs(question);
    for (size_t side = 0; side < side_count(self->app); side++)
        if ((!compared || question_asks_side(question, side)) && !self->caches[side].has[analysis])
            return (AnswerNeed){NEED_ANALYSIS, side, analysis};
    bool lacking = compared && question_needs_differences(question) && !self->has_differences;
    return (AnswerNeed){lacking ? NEED_DIFFERENCES : NEED_NOTHING};
}

static bool is_answered(const Answers *self) {
    return lack_of(self, self->question).kind == NEED_NOTHING;
}

static void revise(Answers *self) {
    self->revision++;
    app_changed(self->app, CHANGED_JOB);
}

static bool work(void *context, const Progress *progress, Error *error) {
    Answers *self = context;
    if (self->need.kind == NEED_DIFFERENCES)
        return side_differences_make(self->sides, progress, &self->differences, error);
    return analysis_cache_make(self->sides[self->need.side].index, self->need.analysis, progress,
                               &self->made, error);
}

static void finish(void *context, const Error *error) {
    Answers *self = context;
    bool was_answered = is_answered(self), had_path = answers_path(self->app);
    self->state = error && self->state == STATE_RUNNING ? STATE_INTERRUPTED : STATE_IDLE;
    if (error)
        self->failure = *error;
    else if (self->need.kind == NEED_DIFFERENCES)
        self->has_differences = true;
    else
        analysis_cache_take(&self->caches[self->need.side], &self->made);
    analysis_cache_free(&self->made);
    if (is_answered(self) != was_answered)
        revise(self);
    if (!had_path && answers_path(self->app))
        app_changed(self->app, CHANGED_VIEWS);
    app_changed(self->app, CHANGED_JOB);
}

static AnswerNeed first_wanted(const Answers *self) {
    const App *app = self->app;
    if (!app->replay || app_trace_grows(app))
        return (AnswerNeed){NEED_NOTHING};
    if (app->show_answers && !is_answered(self))
        return lack_of(self, self->question);
    return app->settings->critical_path ? lack_of(self, (Question){ANSWER_PATH})
                                        : (AnswerNeed){NEED_NOTHING};
}

static bool is_same_need(AnswerNeed a, AnswerNeed b) {
    return a.kind == b.kind && a.side == b.side && a.analysis == b.analysis;
}

static void stop(Answers *self) {
    App *app = self->app;
    self->state = STATE_STOPPED;
    if (!answers_path(app))
        app->settings->critical_path = false;
    if (!app->show_answers || is_answered(self))
        app_show_error(app, "Cannot find the critical path", &self->failure);
    revise(self);
}

/* The sentences on how the sides differ hold their names, so new names make them anew. */
static void follow_names(Answers *self) {
    if (!self->app->replay || is_running(self))
        return;
    SideNames names = sides_named(self->app);
    if (strcmp(names.sides[0], self->names.sides[0]) == 0 &&
        strcmp(names.sides[1], self->names.sides[1]) == 0)
        return;
    self->names = names;
    self->has_differences = false;
    revise(self);
}

static void on_change(void *context, unsigned changes) {
    (void)changes;
    Answers *self = context;
    Worker *worker = self->app->worker;
    follow_names(self);
    AnswerNeed wanted = first_wanted(self);
    bool busy = app_is_busy(self->app);
    if (self->state == STATE_INTERRUPTED && busy) {
        self->state = STATE_IDLE;
    } else if (self->state == STATE_INTERRUPTED) {
        stop(self);
    } else if (self->state == STATE_RUNNING && !is_same_need(wanted, self->need)) {
        self->state = STATE_WITHDRAWN;
        worker_cancel_running(worker);
    } else if (self->state == STATE_IDLE && wanted.kind != NEED_NOTHING && !busy) {
        self->state = STATE_RUNNING;
        for (size_t i = 0; i < side_count(self->app); i++)
            self->sides[i] = (CompareSide){side_index(self->app, i), self->names.sides[i]};
        self->need = wanted;
        self->made.most_rows = self->most_rows;
        worker_start(worker, (Job){"Analysing", true, work, finish, self, .yields = true});
        worker_wait(worker, QUICK_MILLISECONDS);
    }
}

static void drop_results(Answers *self) {
    analysis_cache_free(&self->caches[0]);
    analysis_cache_free(&self->caches[1]);
    self->has_differences = false;
}

static void release(void *state) {
    Answers *self = state;
    drop_results(self);
    self->app->answers = NULL;
}

void answers_watch(App *app) {
    app->answers = widget_state(app->shell, sizeof *app->answers, release);
    app->answers->app = app;
    app_watch(app->shell, CHANGED_TRACE | CHANGED_VIEWS | CHANGED_LAYOUT | CHANGED_JOB, on_change,
              app->answers);
}

void answers_forget(App *app) {
    Answers *self = app->answers;
    if (!self)
        return;
    while (is_running(self)) {
        worker_cancel_running(app->worker);
        worker_wait(app->worker, QUICK_MILLISECONDS);
    }
    drop_results(self);
    self->most_rows = 0;
    self->state = STATE_IDLE;
    revise(self);
}

void answers_lengthen(App *app, size_t rows) {
    Answers *self = app->answers;
    if (rows > self->most_rows && !app_is_busy(app)) { /* a job may be reading the critical path */
        answers_forget(app);
        self->most_rows = rows;
        app_changed(app, CHANGED_TRACE); /* the pictures must let go of that path */
    }
    revise(self);
}

bool answers_are_pending(const App *app) {
    return app->replay && !is_answered(app->answers) && app->answers->state != STATE_STOPPED;
}

Question answers_question(const App *app) {
    return app->answers->question;
}

static void try_again(Answers *self) {
    if (!is_running(self))
        self->state = STATE_IDLE;
    revise(self);
}

void answers_ask(App *app, Question question) {
    app->answers->question = question;
    if (!app->show_answers)
        app_changed(app, CHANGED_LAYOUT);
    app->show_answers = true;
    try_again(app->answers);
}

void answers_toggle(App *app, int id) {
    const Answers *self = app->answers;
    bool failed = self->state == STATE_STOPPED && !is_answered(self);
    if (app->show_answers && self->question.id == (AnswerId)id && !failed)
        answers_toggle_panel(app);
    else
        answers_ask(app, (Question){(AnswerId)id, self->question.order, self->question.sides});
}

void answers_toggle_panel(App *app) {
    app->show_answers = !app->show_answers;
    try_again(app->answers);
    app_changed(app, CHANGED_LAYOUT);
}

/* One word for scripts. */
static const char *state_name(const App *app) {
    const Answers *self = app->answers;
    if (!app->replay || app_trace_grows(app))
        return "waiting";
    return is_answered(self) ? "ready" : self->state == STATE_STOPPED ? "stopped" : "computing";
}

void answers_fill(const App *app, Sheet *sheet) {
    const Answers *self = app->answers;
    if (!app->replay)
        sheet_add(sheet, ROW_FAINT, NULL, "No trace is open.");
    else if (app_trace_grows(app))
        sheet_add(sheet, ROW_FAINT, NULL, "The answer will be computed when the run has ended.");
    else if (is_answered(self) && side_count(app) > 1)
        answer_fill_sides(self->caches,
                          (const char *[]){self->names.sides[0], self->names.sides[1]},
                          &self->differences, self->question, sheet);
    else if (is_answered(self))
        answer_fill(&self->caches[0], self->question, sheet);
    else if (self->state != STATE_STOPPED)
        sheet_add(sheet, ROW_FAINT, NULL, "Analysing…");
    else if (self->failure.kind == ERROR_CANCELLED)
        sheet_add(sheet, ROW_FAINT, NULL, "Cancelled. Choose the answer again to compute it.");
    else
        sheet_add(sheet, ROW_WARNING, NULL, "%s", self->failure.text);
}

uint64_t answers_revision(const App *app) {
    return app->answers->revision;
}

void answers_toggle_path(App *app) {
    app->settings->critical_path = !app->settings->critical_path;
    if (app->settings->critical_path && app_trace_grows(app))
        app_notice(app, "The critical path will be drawn when the run has ended");
    if (app->answers->state == STATE_STOPPED)
        try_again(app->answers);
    app_changed(app, CHANGED_VIEWS);
}

const CriticalPath *answers_side_path(const App *app, size_t side) {
    const Answers *self = app->answers;
    bool found =
        side < side_count(app) && lack_of(self, (Question){ANSWER_PATH}).kind == NEED_NOTHING;
    return app->settings->critical_path && found ? &self->caches[side].waits.path : NULL;
}

const CriticalPath *answers_path(const App *app) {
    return answers_side_path(app, 0);
}

/* The first row of a side that can be chosen, or "". */
static const char *first_link(const Sheet *sheet, size_t side) {
    for (size_t i = 0; i < sheet->count; i++)
        if (sheet->rows[i].side == side && sheet_row_leads_somewhere(&sheet->rows[i]))
            return sheet->rows[i].text;
    return "";
}

void answers_describe(const App *app, char *text, size_t size) {
    text_append(text, size, "path=%d\n", answers_path(app) != NULL);
    if (!app->show_answers)
        return;
    Sheet sheet = {0};
    answers_fill(app, &sheet);
    text_append(text, size, "answer=%s\nanswer_state=%s\nanswer_row=%s\nversus_answer_row=%s\n",
                answer_name(app->answers->question.id), state_name(app), first_link(&sheet, 0),
                first_link(&sheet, 1));
    sheet_free(&sheet);
}
