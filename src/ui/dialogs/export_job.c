#include "ui/dialogs/export_job.h"

#include "base/memory.h"
#include "ui/widgets/clipboard.h"

#include <stdlib.h>

typedef struct {
    App *app;
    ExportDestination destination;
    ExportFailed failed;
    ExportPlan plan;
    PictureFormat format;                      /* for the clipboard */
    ClipboardForm forms[CLIPBOARD_MOST_FORMS]; /* the same */
} ExportJob;

static void job_free(ExportJob *job) {
    for (size_t i = 0; i < CLIPBOARD_MOST_FORMS; i++)
        free(job->forms[i].bytes);
    settings_free(&job->plan.settings);
    free(job);
}

static bool write_form(const ExportRequest *request, PictureFormat format, ClipboardForm *form,
                       const Progress *progress, Error *error) {
    form->media_type = picture_formats[format].media_type;
    FILE *stream = open_memstream(&form->bytes, &form->size);
    if (!stream)
        return FAIL(error, "out of memory");
    bool written = export_to_stream(request, format, stream, progress, error);
    bool closed = fclose(stream) == 0;
    return written && (closed || FAIL(error, "out of memory"));
}

static bool work(void *context, const Progress *progress, Error *error) {
    ExportJob *job = context;
    const ExportRequest *request = &job->plan.request;
    if (job->destination == EXPORT_TO_FILE)
        return export_frames(request, progress, error);
    return write_form(request, job->format, &job->forms[0], progress, error) &&
           (job->format == PICTURE_PNG ||
            write_form(request, PICTURE_PNG, &job->forms[1], progress, error));
}

static void finish(void *context, const Error *error) {
    ExportJob *job = context;
    Error refusal;
    if (!error && job->destination == EXPORT_TO_CLIPBOARD &&
        !clipboard_offer(job->app->shell, job->forms, &refusal))
        error = &refusal;
    if (error && (error->kind == ERROR_CANCELLED || job->app->quitting))
        app_show_error(job->app, "Cannot export", error);
    else if (error)
        job->failed(job->app, error);
    else if (job->destination == EXPORT_TO_FILE)
        app_notice(job->app, "Exported %s", job->plan.path.text);
    else
        app_notice(job->app, "Copied the picture");
    job_free(job);
}

/* A mistake in the size of the figure is found here, while the dialog is still open. */
static bool check(const ExportJob *job, Error *error) {
    JobProgress other = worker_progress(job->app->worker);
    if (other.title && !other.yields)
        return FAIL(error, "%s is still under way: wait for it, or cancel it", other.title);
    return export_check_layout(&job->plan.request, error) &&
           (job->destination == EXPORT_TO_CLIPBOARD ||
            export_try_destination(&job->plan.request, error));
}

bool export_job_start(App *app, const ExportChoices *choices, ExportDestination destination,
                      ExportFailed failed, Error *error) {
    ExportJob *job = memory_new(1, sizeof *job, error);
    if (!job)
        return false;
    *job = (ExportJob){app, destination, failed};
    if (choices->format < PICTURE_FORMAT_COUNT)
        job->format = (PictureFormat)choices->format;
    if (!export_plan_make(app, choices, &job->plan, error) || !check(job, error) ||
        !export_choices_store(app, choices, error)) {
        job_free(job);
        return false;
    }
    if (destination == EXPORT_TO_CLIPBOARD) {
        job->plan.request.times = (TimeRange){app->sequencer.time, app->sequencer.time};
        job->plan.request.frame_count = 1;
    }
    bool saves = destination == EXPORT_TO_FILE;
    worker_start(app->worker,
                 (Job){saves ? "Exporting" : "Copying", false, work, finish, job, .saves = saves});
    return true;
}
