/* Saves the HTML report in the background. */
#include "ui/controllers/answers.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "report/report.h"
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

static bool start(void *context, InputPaths paths, Error *error) {
    App *app = context;
    ReportJob *job = memory_new(1, sizeof *job, error);
    if (!job)
        return false;
    job->app = app;
    job->request =
        (ReportRequest){app_index(app), app->replay->title, &job->settings, REPORT_USUAL_LIMIT};
    if (!memory_replace_text(&job->path, paths.paths[0], error) ||
        !settings_copy(&job->settings, app->settings, error)) {
        report_job_free(job);
        return false;
    }
    worker_start(app->worker, (Job){"Writing the report", false, work, finish, job, .saves = true});
    return true;
}

void answers_ask_save_report(App *app) {
    file_chooser_show(app->shell, (FileRequest){"Save report", "Save", CHOOSE_NEW_FILE,
                                                "report.html", &app->folder, start, app});
}
