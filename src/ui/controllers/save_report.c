/* Saves the HTML report in the background. */
#include "ui/controllers/answers.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "report/report.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/file_chooser.h"

#include <stdlib.h>

typedef struct {
    App *app;
    Settings settings; /* a copy for the worker */
    char *path;
    ReportRequest request;
} ReportJob;

static bool work(void *context, const Progress *progress, Error *error) {
    const ReportJob *job = context;
    return report_save(&job->request, job->path, progress, error);
}

static void report_job_free(ReportJob *job) {
    settings_free(&job->settings);
    free(job->path);
    free(job);
}

static void finish(void *context, const Error *error) {
    ReportJob *job = context;
    if (error)
        app_show_error(job->app, "Cannot save the report", error);
    else
        app_notice(job->app, "Saved %s", filename_base(job->path));
    report_job_free(job);
}

static bool start(App *app, size_t position, InputPaths paths, Error *error) {
    if (position >= side_count(app))
        return FAIL(error, "The comparison has been closed.");
    AppSide side = side_get(app, position);
    ReportJob *job = memory_new(1, sizeof *job, error);
    if (!job)
        return false;
    job->app = app;
    job->request = (ReportRequest){side.index, side.title, &job->settings, REPORT_USUAL_LIMIT};
    if (!memory_replace_text(&job->path, paths.paths[0], error) ||
        !settings_copy(&job->settings, app->settings, error)) {
        report_job_free(job);
        return false;
    }
    worker_start(app->worker, (Job){"Writing the report", false, work, finish, job, .saves = true});
    return true;
}

static bool start_left(void *context, InputPaths paths, Error *error) {
    return start(context, 0, paths, error);
}

static bool start_right(void *context, InputPaths paths, Error *error) {
    return start(context, 1, paths, error);
}

static void ask_path(App *app, size_t side) {
    file_chooser_show(app->shell,
                      (FileRequest){"Save report", "Save", CHOOSE_NEW_FILE, "report.html",
                                    &app->folder, side ? start_right : start_left, app});
}

static bool choose_left(void *context, Error *error) {
    (void)error;
    ask_path(context, 0);
    return true;
}

static bool choose_right(void *context, Error *error) {
    (void)error;
    ask_path(context, 1);
    return true;
}

void answers_ask_save_report(App *app) {
    if (side_count(app) < 2) {
        ask_path(app, 0);
        return;
    }
    Dialog *dialog = dialog_new(app->shell, "Report on which side?", 420);
    for (size_t i = 0; i < 2; i++) {
        char text[VERSUS_TITLE_SIZE + 16] = "";
        text_append(text, sizeof text, "%s: %s", sheet_side_names[i], side_get(app, i).title);
        dialog_add_text(dialog, ROW_PLAIN, text);
    }
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "Left", choose_left, app);
    dialog_add_button(dialog, "Right", choose_right, app);
    dialog_show(dialog, NULL);
}
