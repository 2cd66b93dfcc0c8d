/* seecube render: one picture, a sequence or a film, with no display. */
#include "analysis/run_span.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "export/export.h"
#include "export/film.h"
#include "export/frame_files.h"
#include "query/summary.h"
#include "replay/sequencer.h"
#include "settings/fit.h"
#include "settings/selection.h"

enum { OPTION_OUTPUT, OPTION_FRAMES, OPTION_FPS };
/* A picture leaves out start-up and shut-down if they take more than 1/NEGLIGIBLE_PARTS of the run.
 */
enum { NEGLIGIBLE_PARTS = 20, WINDOWS = 100 };
enum { MOST_FRAME_RATE = 240 };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE",
                       "F.png, F.svg or F.pdf; f%04d.png for a sequence; F.mp4 or F.gif"},
    [OPTION_FRAMES] = {"frames", 0, "N", "so many frames, evenly spaced, both ends included"},
    [OPTION_FPS] = {"fps", 0, "N", "frames a second in a film; 30 unless set"},
};

/* A film with no count of frames lasts as long as play in the window would. */
static uint32_t film_frames(const Settings *settings, TimeRange range, uint32_t rate) {
    Nanos speed = speed_resolve(settings->speed, sequencer_default_speed(range));
    return export_film_frames(range, speed, rate);
}

/* With no times chosen, start-up and shut-down are left out. A film of a run with little traffic
 * shows what the window would play. */
static bool fit_to_run(Settings *settings, const Index *index, bool is_film,
                       const Progress *progress, Error *error) {
    RunSpan span;
    TrafficSpan traffic;
    if (settings->speed.per_second > 0 || versus_is_wanted(settings) ||
        settings->at.kind != TIME_UNSET || settings->zoom_from.kind != TIME_UNSET ||
        settings->zoom_to.kind != TIME_UNSET)
        return true;
    if (!summary_traffic_span(index, &traffic, error) ||
        !run_span_find(index, progress, &span, error))
        return false;
    TimeRange whole = index_model(index)->range;
    char text[RUN_SPAN_TEXT_SIZE] = "";
    if (is_film && fit_to_traffic(settings, whole, traffic.range)) {
        text_append(text, sizeof text, "All messages lie within %s, and so does the film.",
                    nanos_brief(traffic.range.to - traffic.range.from).text);
    } else if (span.startup + span.shutdown > (whole.to - whole.from) / NEGLIGIBLE_PARTS) {
        run_span_describe(&span, text);
        settings->zoom_from = (TimeSpec){TIME_ABSOLUTE, span.range.from};
        settings->zoom_to = (TimeSpec){TIME_ABSOLUTE, span.range.to};
        if (settings->window.kind == TIME_UNSET)
            settings->window =
                (TimeSpec){TIME_ABSOLUTE, GREATER(run_span_length(&span) / WINDOWS, 1)};
        /* The index chose its busy moment with a window that was made for the whole trace. */
        if (!is_film && run_span_length(&span) < (whole.to - whole.from) / 2)
            settings->at =
                (TimeSpec){TIME_ABSOLUTE, CLAMPED(traffic.busiest, span.range.from, span.range.to)};
    }
    if (text[0])
        fprintf(stderr, "%s For the whole trace, give --zoom-from 0.\n", text);
    return true;
}

/* In a comparison it is enough that one side has the object. */
static bool find_selections(ExportRequest *request, Nanos now, Error *error) {
    const char *text = request->settings->select;
    Error other;
    bool first = selection_find(text, request->index, now, &request->selections[0], error);
    bool second = request->versus && selection_find(text, versus_index(request->versus), now,
                                                    &request->selections[1], &other);
    if (!first && !second)
        error_prefix(error, "select");
    return first || second;
}

static bool render(ExportRequest *request, const Progress *progress, Error *error) {
    Timing timing = timing_of(request->settings, request->index, versus_index(request->versus));
    if (request->frame_count == 0)
        request->frame_count =
            film_is_named(request->path)
                ? film_frames(request->settings, timing.range, request->frame_rate)
                : 1;
    request->times = request->frame_count == 1 ? (TimeRange){timing.at, timing.at} : timing.range;
    size_t earlier = 0;
    if (!find_selections(request, request->times.from, error) ||
        (export_is_sequence(request->path) &&
         !frame_files_check(request->path, request->frame_count, &earlier, error)) ||
        !export_frames(request, progress, error))
        return false;
    if (earlier > request->frame_count) {
        terminal_clear_progress();
        fprintf(stderr, "Replaced an earlier sequence of %s frames with one of %s.\n",
                number_grouped(earlier).text, number_grouped(request->frame_count).text);
    }
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    Settings *settings = &invocation->settings;
    const char *path = invocation->values[OPTION_OUTPUT];
    int64_t frames = 0;
    int64_t rate = EXPORT_FRAME_RATE;
    if (invocation->inputs.count == 0 || !path)
        return FAIL_USAGE(error, "name a trace and a picture: seecube render TRACE -o F.png");
    if (!command_integer(invocation, OPTION_FRAMES, 1, EXPORT_MOST_FRAMES, &frames, error) ||
        !command_integer(invocation, OPTION_FPS, 1, MOST_FRAME_RATE, &rate, error) ||
        !export_check_path(path, (uint32_t)frames, error))
        return false;
    Replay *replay = command_open_at_moment(invocation, error);
    if (!replay)
        return false;

    ExportRequest request = {
        replay->indexed->index,      replay->title, settings, path, .frame_count = (uint32_t)frames,
        .frame_rate = (uint32_t)rate};
    Versus *versus =
        versus_is_wanted(settings) ? command_open_versus(invocation, replay, error) : NULL;
    request.versus = versus;
    bool ok = (versus || !versus_is_wanted(settings)) &&
              (frames > 0 || fit_to_run(settings, request.index, film_is_named(path),
                                        invocation->progress, error)) &&
              render(&request, invocation->progress, error);
    versus_close(versus);
    replay_close(replay);
    return ok;
}

const Command render_command = {
    .name = "render",
    .arguments = "TRACE [--view V[,V]] [--at TIME | --frames N] -o FILE",
    .summary = "Draw a picture, a sequence or a film, with no display.",
    .details = "Without --at, one picture shows a busy moment. Films need ffmpeg.\n"
               "`--view list` names the views.\n",
    .inputs = INPUTS_OPTIONAL,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_ALL,
    .run = run,
};
