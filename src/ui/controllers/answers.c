#include "ui/controllers/answers.h"

/* If the job ends within this time, the panel shows the answer with no "Analysing…" first. */
enum { QUICK_MILLISECONDS = 50 };

typedef enum {
    STATE_IDLE,
    STATE_RUNNING,
    STATE_WITHDRAWN,   /* running, but cancelled as no longer wanted */
    STATE_INTERRUPTED, /* just cancelled, by the user or by another job */
    STATE_STOPPED,     /* failed or cancelled by the user, so it waits to be asked again */
} AnalysisState;

typedef struct Answers {
    App *app;
    Question question;
    AnalysisCache cache;
    uint64_t revision;
    AnalysisState state;
    Error failure; /* why it stopped */

    /* Only the worker thread uses these while the job runs. */
    const Index *index;
    AnalysisId analysis;
    AnalysisCache made;
} Answers;

static bool is_running(const Answers *self) {
    return self->state == STATE_RUNNING || self->state == STATE_WITHDRAWN;
}

static bool is_answered(const Answers *self) {
    return self->cache.has[question_needs(self->question)];
}

static void revise(Answers *self) {
    self->revision++;
    app_changed(self->app, CHANGED_JOB);
}

static bool work(void *context, const Progress *progress, Error *error) {
    Answers *self = context;
    return analysis_cache_make(self->index, self->analysis, progress, &self->made, error);
}

static void finish(void *context, const Error *error) {
    Answers *self = context;
    bool was_answered = is_answered(self), had_path = answers_path(self->app);
    self->state = error && self->state == STATE_RUNNING ? STATE_INTERRUPTED : STATE_IDLE;
    if (error)
        self->failure = *error;
    else
        analysis_cache_take(&self->cache, &self->made);
    analysis_cache_free(&self->made);
    if (is_answered(self) != was_answered)
        revise(self);
    if (!had_path && answers_path(self->app))
        app_changed(self->app, CHANGED_VIEWS);
}

/* The analysis to run next, or ANALYSIS_COUNT if none is needed. */
static AnalysisId first_wanted(const Answers *self) {
    const App *app = self->app;
    if (!app->replay || app_trace_grows(app))
        return ANALYSIS_COUNT;
    if (app->show_answers && !is_answered(self))
        return question_needs(self->question);
    return app->settings->critical_path && !answers_path(app) ? ANALYSIS_WAITS : ANALYSIS_COUNT;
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

static void on_change(void *context, unsigned changes) {
    (void)changes;
    Answers *self = context;
    Worker *worker = self->app->worker;
    AnalysisId wanted = first_wanted(self);
    bool busy = app_is_busy(self->app);
    if (self->state == STATE_INTERRUPTED && busy) {
        self->state = STATE_IDLE;
    } else if (self->state == STATE_INTERRUPTED) {
        stop(self);
    } else if (self->state == STATE_RUNNING && wanted != self->analysis) {
        self->state = STATE_WITHDRAWN;
        worker_cancel_running(worker);
    } else if (self->state == STATE_IDLE && wanted != ANALYSIS_COUNT && !busy) {
        self->state = STATE_RUNNING;
        self->index = app_index(self->app);
        self->analysis = wanted;
        worker_start(worker, (Job){"Analysing", true, work, finish, self, .yields = true});
        worker_wait(worker, QUICK_MILLISECONDS);
    }
}

static void release(void *state) {
    Answers *self = state;
    analysis_cache_free(&self->cache);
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
    analysis_cache_free(&self->cache);
    self->state = STATE_IDLE;
    revise(self);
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
        answers_ask(app, (Question){(AnswerId)id, self->question.order});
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
    else if (is_answered(self))
        answer_fill(&self->cache, self->question, sheet);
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

const CriticalPath *answers_path(const App *app) {
    const AnalysisCache *cache = &app->answers->cache;
    return app->settings->critical_path && cache->has[ANALYSIS_WAITS] ? &cache->waits.path : NULL;
}

void answers_describe(const App *app, char *text, size_t size) {
    text_append(text, size, "path=%d\n", answers_path(app) != NULL);
    if (!app->show_answers)
        return;
    Sheet sheet = {0};
    answers_fill(app, &sheet);
    size_t first = 0;
    while (first < sheet.count && !sheet_row_leads_somewhere(&sheet.rows[first]))
        first++;
    text_append(text, size, "answer=%s\nanswer_state=%s\nanswer_row=%s\n",
                answer_name(app->answers->question.id), state_name(app),
                first < sheet.count ? sheet.rows[first].text : "");
    sheet_free(&sheet);
}
