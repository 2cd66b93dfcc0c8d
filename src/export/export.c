#include "export/export.h"

#include "analysis/waits/waits.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "compose/composer.h"
#include "draw/png.h"
#include "export/film.h"
#include "export/frame_files.h"

#include <stdlib.h>
#include <string.h>

/* What one thread draws with. */
typedef struct {
    Sampler *sampler, *versus;
    Composer *composer;
    Canvas canvas;
} ExportWorker;

typedef struct {
    const ExportRequest *request;
    const Progress *progress;
    Nanos chosen_window, window; /* the second is widened to the step between frames */
    TimeRange range;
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
    const char *dot = strrchr(path, '.');
    if (dot && !strchr(dot, '/') && !span_is(span_of(dot), ".png"))
        return FAIL_USAGE(error, "cannot write '%s': the name must end in .png, .mp4 or .gif",
                          path);
    if (frame_count > 1 && !frame_files_is_pattern(path))
        return FAIL_USAGE(
            error, "'%s' has no place for the frame's number; write as frame%%04d.png", path);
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

/* Never shorter than the step between frames, so that no burst falls between two. */
static Nanos frame_window(const ExportRequest *request, Nanos window) {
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
            (worker->versus = sampler_new(versus_index(request->versus), error))) &&
           canvas_create(&worker->canvas, request->settings->width, request->settings->height,
                         error);
}

static bool paint(ExportRun *export, ExportWorker *worker, size_t number, Error *error) {
    const ExportRequest *request = export->request;
    if (!worker->sampler && !set_up_worker(worker, request, error))
        return false;
    Frame frame = {
        .sampler = worker->sampler,
        .title = request->versus ? request->versus->titles[0] : request->title,
        .views = request->settings->views,
        .view_count = request->settings->view_count,
        .scheme = request->settings->scheme,
        .text_scale = request->settings->text_scale,
        .range = export->range,
        .window = export->chosen_window,
        .path = export->paths[0],
    };
    if (request->versus)
        frame.versus =
            (FrameSide){worker->versus, request->versus->titles[1], .path = export->paths[1]};
    Nanos time = frame_time(request, number);
    return sampler_seek(worker->sampler, time, export->window, error) &&
           (!worker->versus || sampler_seek(worker->versus, time, export->window, error)) &&
           composer_paint(worker->composer, &frame, &worker->canvas, error);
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
        return add_in_turn(export, number, painted ? &worker->canvas : NULL, error);
    if (export->sequence)
        return painted && frame_files_write(export->sequence, number, &worker->canvas, error);
    return painted && canvas_save_png(&worker->canvas, export->request->path, error);
}

static bool find_paths(ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    const Index *const indexes[] = {request->index, versus_index(request->versus)};
    export->paths[0] = request->critical_path;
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
static bool prepare_pairs(const ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    return !views_need_pairs(request->settings->views, request->settings->view_count) ||
           versus_prepare_pairs(request->index, request->versus, export->progress, error);
}

static bool open_destination(ExportRun *export, Error *error) {
    const ExportRequest *request = export->request;
    if (export_is_sequence(request->path))
        return (export->sequence = frame_files_open(request->path, request->frame_count, error));
    FilmRequest film = {request->path, request->settings->width, request->settings->height,
                        request->frame_rate ? request->frame_rate : EXPORT_FRAME_RATE,
                        request->frame_count};
    return !film_is_named(request->path) || (export->film = film_open(&film, error));
}

bool export_frames(const ExportRequest *request, const Progress *progress, Error *error) {
    if (!export_check_path(request->path, request->frame_count, error))
        return false;
    Timing timing = timing_of(request->settings, request->index, versus_index(request->versus));
    ExportRun export = {.request = request,
                        .progress = progress,
                        .chosen_window = timing.window,
                        .window = frame_window(request, timing.window),
                        .range = timing.range,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .turn_passed = PTHREAD_COND_INITIALIZER};
    bool ok = find_paths(&export, error) && prepare_pairs(&export, error) &&
              open_destination(&export, error) &&
              parallel_run(request->frame_count, parallel_workers(), export_frame, &export, error);
    for (size_t i = 0; i < PARALLEL_MOST_WORKERS; i++) {
        canvas_destroy(&export.workers[i].canvas);
        composer_free(export.workers[i].composer);
        sampler_free(export.workers[i].sampler);
        sampler_free(export.workers[i].versus);
    }
    waits_free(&export.waits[0]);
    waits_free(&export.waits[1]);
    pthread_cond_destroy(&export.turn_passed);
    pthread_mutex_destroy(&export.lock);
    if (ok && export.film)
        return film_commit(export.film, error);
    if (ok && export.sequence)
        return frame_files_commit(export.sequence, error);
    film_discard(export.film);
    frame_files_discard(export.sequence);
    return ok;
}
