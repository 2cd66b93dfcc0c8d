/* Saves the HTML report in the background. */
#include "ui/answers.h"

#include "base/memory.h"
#include "formats/common/filename.h"
#include "report/report.h"
#include "ui/widgets/file_chooser.h"

#include <stdlib.h>

typedef struct {
    App *app;
    Settings settings; /* a copy for the worker */
    char *path;
    ReportRequest request;
} Saving;

static bool work(void *context, const Progress *progress, Error *error) {
    const Saving *saving = context;
    return report_save(&saving->request, saving->path, progress, error);
}

static void saving_free(Saving *saving) {
    settings_free(&saving->settings);
    free(saving->path);
    free(saving);
}

static void finish(void *context, const Error *error) {
    Saving *saving = context;
    if (error)
        app_complain(saving->app, "Cannot save the report", error);
    else
        app_notice(saving->app, "Saved %s", filename_base(saving->path));
    saving_free(saving);
}

static bool start(void *context, Inputs paths, Error *error) {
    App *app = context;
    Saving *saving = memory_new(1, sizeof *saving, error);
    if (!saving)
        return false;
    saving->app = app;
    saving->request =
        (ReportRequest){app_index(app), app->replay->title, &saving->settings, REPORT_USUAL_LIMIT};
    if (!memory_replace_text(&saving->path, paths.paths[0], error) ||
        !settings_copy(&saving->settings, app->settings, error)) {
        saving_free(saving);
        return false;
    }
    worker_start(app->worker,
                 (Job){"Writing the report", false, work, finish, saving, .saves = true});
    return true;
}

void answers_ask_save_report(App *app) {
    file_chooser_show(app->shell, (FileRequest){"Save report", "Save", CHOOSE_NEW_FILE,
                                                "report.html", &app->folder, start, app});
}
