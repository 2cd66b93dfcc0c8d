/* The answers of top, profile and waits in the window. They are computed in the background when the
 * panel or the drawn critical path needs them, and kept for as long as the index lives. */
#ifndef SEECUBE_UI_CONTROLLERS_ANSWERS_H
#define SEECUBE_UI_CONTROLLERS_ANSWERS_H

#include "report/answer.h"
#include "ui/app.h"

/* Call it once, after pairs_job_watch and before the panel is made. */
void answers_watch(App *app);

/* Call it before the app's index is freed. It ends the job that reads it, and drops all results. */
void answers_forget(App *app);

/* The panel's question, whether or not it is shown. Asking shows it. */
Question answers_question(const App *app);
void answers_ask(App *app, Question question);

/* Shows an AnswerId, or hides the panel if that is what it shows. */
void answers_toggle(App *app, int id);
void answers_toggle_panel(App *app);

/* The answer's rows, or why there are none yet. They change only when the revision does, which
 * comes with CHANGED_JOB. */
void answers_fill(const App *app, Sheet *sheet);
uint64_t answers_revision(const App *app);

void answers_toggle_path(App *app);

/* NULL unless it is to be drawn and has been found. It lasts until the trace changes. */
const CriticalPath *answers_path(const App *app);

/* Appends lines of key=value. */
void answers_describe(const App *app, char *text, size_t size);

/* Asks where to save the HTML report, and writes it in the background. */
void answers_ask_save_report(App *app);

#endif
