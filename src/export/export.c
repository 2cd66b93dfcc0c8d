#include "export/export.h"

#include "analysis/waits/graph.h"
#include "analysis/waits/waits.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "base/storage/output.h"
#include "color/light.h"
#include "compose/names.h"
#include "export/film.h"
#include "export/frame_files.h"

#include <stdlib.h>
#include <string.h>

/* What one thread draws with. */
typedef struct {
    Sampler *sampler, *versus;
    Composer *composer;
    PictureFile picture;
} ExportWorker;

typedef struct {
    const ExportRequest *request;
    const Progress *progress;
    Timing timing;
    Nanos window; /* the timing's, widened to the step between frames */
    SideNames names;
    Scheme *lightened; /* NULL unless light colours are asked for */
    PictureFormat format;
    PictureLayout layout;
    Waits waits[2]; /* by side */
    const CriticalPath *paths[2];
    ExportWorker workers[PARALLEL_MOST_WORKERS];
    FrameFiles *sequence; /* NULL for one picture or a film */

    /* Frames are drawn in parallel, and added to a film in order. */
    Film *film;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn;
    bool abandoned;
} ExportRun;

bool export_check_path(const char *path, uint32_t frame_count, Error *error) {
    if (film_is_named(path))
        return true;
    const char *dot = strrchr(path, '.'), *ending = picture_formats[picture_format_of(path)].ending;
    if (dot && !strchr(dot, '/') && !span_is(span_of(dot), ending))
        return FAIL_USAGE(
            error, "cannot write '%s': the name must end in .png, .svg, .pdf, .mp4 or .gif", path);
    if (frame_count > 1 && !frame_files_is_pattern(path))
        return FAIL_USAGE(error, "'%s' has no place for the frame's number; write as frame%%04d%s",
                          path, ending);
    return true;
}

bool export_is_sequence(const char *path) {
    return !film_is_named(path) && frame_files_is_pattern(path);
}

static Nanos frame_time(const ExportRequest *request, size_t number) {
    TimeRange times = request->times;
    if (request->frame_count < 2)
        return times.from;
    return times.from +
           nanos_scale(times.to - times.from, (int64_t)number, request->frame_count - 1);
}

uint32_t export_film_frames(TimeRange range, Nanos speed, uint32_t frame_rate) {
    int64_t frames = nanos_scale(range.to - range.from, frame_rate, speed);
    return (uint32_t)CLAMPED(frames, 1, EXPORT_MOST_FRAMES);
}

static Timing request_timing(const ExportRequest *request) {
    return timing_of(request->settings, request->index, versus_index(request->versus));
}

Nanos export_window(const ExportRequest *request) {
    Nanos window = request_timing(request).window;
    if (request->frame_count < 2)
        return window;
    Nanos gaps = request->frame_count - 1;
    Nanos step = (llabs(request->times.to - request->times.from) + gaps - 1) / gaps;
    return GREATER(window, step);
}

static bool set_up_worker(ExportWorker *worker, const ExportRequest *request, Error *error) {
    worker->sampler = sampler_new(request->index, error);
    worker->composer = worker->sampler ? composer_new(error) : NULL;
    return worker->composer &&
           (!request->versus ||
            (worker->versus = sampler_new(versus_index(request->versus), error)));
}

static Frame frame_of(const ExportRun *export, const ExportWorker *worker) {
    const ExportRequest *request = export->request;
    const Settings *settings = request->settings;
    return (Frame){
        .sampler = worker->sampler,
        .title = export->names.sides[0],
        .views = settings->views,
        .view_count = settings->view_count,
        .scheme = export->lightened ? export->lightened : settings->scheme,
        .text_scale = settings->text_scale,
        .range = export->timing.range,
        .window = export->timing.window,
        .selection = request->selections[0],
        .path = export->paths[0],
        .versus = {worker->versus, export->names.sides[1], request->selections[1],
                   export->paths[1]},
        .heading = settings->figure.title,
        .round = request->frame_count == 1 && request->times.from == settings->at.value
                     ? settings_round_text(settings)
                     : (ShortText){""},
        .no_header = settings->figure.no_header,
        .no_clock = settings->figure.no_clock,
    };
}

static bool paint(ExportRun *export, ExportWorker *worker, size_t number, Error *error) {
    if (!worker->sampler && !set_up_worker(worker, export->request, error))
        return false;
    Frame frame = frame_of(export, worker);
    worker->picture =
        (PictureFile){export->format, export->layout, frame.heading ? frame.heading : frame.title,
                      worker->picture.canvas};
    Nanos time = frame_time(export->request, number);
    return sampler_seek(worker->sampler, time, export->window, error) &&
           (!worker->versus || sampler_seek(worker->versus, time, export->window, error)) &&
           picture_file_paint(&worker->picture, worker->composer, &frame, error);
}

/* `frame` is NULL after a failure, which still takes its turn so that nobody waits for ever. */
static bool add_in_turn(ExportRun *export, size_t number, const Canvas *frame, Error *error) {
    pthread_mutex_lock(&export->lock);
    while (export->turn != number)
        pthread_cond_wait(&export->turn_passed, &export->lock);
    bool ok = frame && (export->abandoned || film_add(export->film, frame, error));
    export->abandoned |= !ok;
    export->turn++;
    pthread_cond_broadcast(&export->turn_passed);
    pthread_mutex_unlock(&export->lock);
    return ok;
}

static bool export_frame(void *context, size_t number, size_t thread, Error *error) {
    ExportRun *export = context;
    ExportWorker *worker = &export->workers[thread];
    bool painted = progress_step(export->progress, "Drawing frames", number,
                                 export->request->frame_count, error) &&
                   paint(export, worker, number, error);
    if (export->film)
        return add_in_turn(export, number, painted ? &worker->picture.canvas : NULL, error);
    if (export->sequence)
        return painted && frame_files_write(export->sequence, number, &worker->picture, error);
    return painted && picture_file_save(&worker->picture, export->request->path, error);
}

static bool find_paths(ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    const Index *const indexes[] = {request->index, versus_index(request->versus)};
    export->paths[0] = request->critical_paths[0];
    export->paths[1] = request->critical_paths[1];
    for (size_t side = 0; request->settings->critical_path && side < 2; side++) {
        if (!indexes[side] || export->paths[side])
            continue;
        if (!waits_analyse(indexes[side], 1, export->progress, &export->waits[side], error))
            return false;
        export->paths[side] = &export->waits[side].path;
    }
    return true;
}

/* The first frame would build them too, but with no progress report and no way to cancel. */
static bool prepare_views(const ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    const Index *const indexes[] = {request->index, versus_index(request->versus)};
    for (size_t side = 0; side < 2 && indexes[side]; side++)
        if (views_need_waits(request->settings->views, request->settings->view_count) &&
            !wait_graph_of(indexes[side], export->progress, error))
            return false;
    return !views_need_pairs(request->settings->views, request->settings->view_count) ||
           versus_prepare_pairs(request->index, request->versus, export->progress, error);
}

/* The first worker measures the border. */
static bool plan_layout(ExportRun *export, Error *error) {
    ExportWorker *worker = &export->workers[0];
    if (!set_up_worker(worker, export->request, error))
        return false;
    Frame frame = frame_of(export, worker);
    return picture_layout_plan(export->request->settings, export->format != PICTURE_PNG,
                               worker->composer, &frame, &export->layout, error);
}

/* The caller ends it with run_end. */
static ExportRun run_new(const ExportRequest *request, PictureFormat format,
                         const Progress *progress) {
    return (ExportRun){.request = request,
                       .progress = progress,
                       .timing = request_timing(request),
                       .window = export_window(request),
                       .names =
                           side_names(&request->settings->figure, request->title, request->versus),
                       .format = format,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turn_passed = PTHREAD_COND_INITIALIZER};
}

static bool run_prepare(ExportRun *export, Error *error) {
    const Settings *settings = export->request->settings;
    return (!settings->figure.light ||
            (export->lightened = scheme_lightened(settings->scheme, error))) &&
           find_paths(export, error) && plan_layout(export, error) && prepare_views(export, error);
}

static void run_end(ExportRun *export) {
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++) {
        canvas_destroy(&export->workers[i].picture.canvas);
        composer_free(export->workers[i].composer);
        sampler_free(export->workers[i].sampler);
        sampler_free(export->workers[i].versus);
    }
    scheme_free(export->lightened);
    waits_free(&export->waits[0]);
    waits_free(&export->waits[1]);
    pthread_cond_destroy(&export->turn_passed);
    pthread_mutex_destroy(&export->lock);
}

static Film *open_film(const ExportRequest *request, int width, int height, Error *error) {
    return film_open(&(FilmRequest){request->path, width, height,
                                    request->frame_rate ? request->frame_rate : EXPORT_FRAME_RATE,
                                    request->frame_count},
                     error);
}

static bool open_destination(ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    if (export_is_sequence(request->path))
        return (export->sequence = frame_files_open(request->path, request->frame_count, error));
    return !film_is_named(request->path) ||
           (export->film = open_film(request, export->layout.width, export->layout.height, error));
}

bool export_check_layout(const ExportRequest *request, Error *error) {
    ExportRun export = run_new(request, picture_format_of(request->path), NULL);
    bool ok = plan_layout(&export, error);
    run_end(&export);
    return ok;
}

bool export_try_destination(const ExportRequest *request, Error *error) {
    if (export_is_sequence(request->path))
        return frame_files_try(request->path, error);
    if (output_is_stream(request->path))
        return true;
    if (film_is_named(request->path)) {
        Film *film = open_film(request, request->settings->width, request->settings->height, error);
        film_discard(film);
        return film != NULL;
    }
    Output *output = output_open(request->path, error);
    output_discard(output);
    return output != NULL;
}

bool export_frames(const ExportRequest *request, const Progress *progress, Error *error) {
    if (!export_check_path(request->path, request->frame_count, error))
        return false;
    ExportRun export = run_new(request, picture_format_of(request->path), progress);
    bool ok = run_prepare(&export, error) && open_destination(&export, error) &&
              parallel_run(request->frame_count, parallel_workers(), export_frame, &export, error);
    run_end(&export);
    if (ok && export.film)
        return film_commit(export.film, error);
    if (ok && export.sequence)
        return frame_files_commit(export.sequence, error);
    film_discard(export.film);
    frame_files_discard(export.sequence);
    return ok;
}

bool export_to_stream(const ExportRequest *request, PictureFormat format, FILE *stream,
                      const Progress *progress, Error *error) {
    ExportRun export = run_new(request, format, progress);
    bool ok = run_prepare(&export, error) && paint(&export, &export.workers[0], 0, error) &&
              picture_file_write(&export.workers[0].picture, stream, "the picture", error);
    run_end(&export);
    return ok;
}

bool export_preview(const ExportRequest *request, size_t number, Canvas *canvas,
                    PictureLayout *layout, Error *error) {
    ExportRun export = run_new(request, picture_format_of(request->path), NULL);
    bool ok = run_prepare(&export, error);
    *layout = export.layout;
    export.format = PICTURE_PNG;
    export.layout.width >>= layout->doublings;
    export.layout.height >>= layout->doublings;
    export.layout.doublings = 0;
    *canvas = (Canvas){0};
    if (ok && paint(&export, &export.workers[0], number, error)) {
        *canvas = export.workers[0].picture.canvas;
        export.workers[0].picture.canvas = (Canvas){0};
    }
    run_end(&export);
    return canvas->pixels != NULL;
}
