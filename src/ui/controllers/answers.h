/* The results of `top`, `profile` and `waits` in the window. They are computed in the background
 * when the panel or the drawn critical path needs them, and cached until the index is freed. */
#ifndef SEECUBE_UI_CONTROLLERS_ANSWERS_H
#define SEECUBE_UI_CONTROLLERS_ANSWERS_H

#include "report/answer.h"
#include "ui/app.h"

/* Call it once, after pairs_job_watch and before the panel is made. */
void answers_watch(App *app);

/* Call it before either side's index is freed. It ends the job that reads it, and drops all
 * results. */
void answers_forget(App *app);

/* The panel's question, whether or not the panel is shown. answers_ask also shows the panel. */
Question answers_question(const App *app);
void answers_ask(App *app, Question question);

/* Computes the tables again with up to so many rows, unless they have them or a job is running. */
void answers_lengthen(App *app, size_t rows);
bool answers_are_pending(const App *app);

/* Shows the answer with this AnswerId, or hides the panel if it already shows that answer. */
void answers_toggle(App *app, int id);
void answers_toggle_panel(App *app);

/* Adds the answer's rows, or a row that says why there are none yet. They change only when the
 * revision number does, which CHANGED_JOB announces. */
void answers_fill(const App *app, Sheet *sheet);
uint64_t answers_revision(const App *app);

void answers_toggle_path(App *app);

/* The critical path if it is to be drawn and has been found on every side, else NULL. It is valid
 * until the trace changes. answers_path gives that of the first side. */
const CriticalPath *answers_side_path(const App *app, size_t side);
const CriticalPath *answers_path(const App *app);

/* Appends lines of key=value. */
void answers_describe(const App *app, char *text, size_t size);

/* Asks where to save the HTML report, and writes it in the background. */
void answers_ask_save_report(App *app);

#endif
