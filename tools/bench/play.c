/* Times the engine without a window, for play.sh:
 *
 *     seecube-bench-play [--cpu] MEASURE TRACE [KEY=VALUE...]
 *
 * The keys are those of the settings. It prints lines of a name and a figure, with times in
 * milliseconds on the wall clock or, with --cpu, of the processor. */
#include "base/memory.h"
#include "base/minmax.h"
#include "base/random.h"
#include "compose/composer.h"
#include "draw/scene/painter.h"
#include "replay/replay.h"
#include "views/network/network_view.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_TIMINGS = 300, SEEKS = 60, BUILDS = 3, DRAG_STEPS = 20, TORUS_SIDE = 1024 };
enum { PLAYED_FRAMES = 20, PLAY_ROUNDS = 4, PLAY_REPEATS = 7 };

typedef struct {
    clockid_t clock;
    Settings settings;
    Replay *replay;
    const Index *index;
    Sampler *sampler;
    Composer *composer;
    Canvas canvas;
    Random random;
} Bench;

typedef struct {
    double times[MOST_TIMINGS];
    size_t count;
} Timings;

static double now(const Bench *bench) {
    struct timespec time;
    clock_gettime(bench->clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void add_timing(const Bench *bench, Timings *timings, double start) {
    timings->times[timings->count++] = now(bench) - start;
}

static int compare_times(const void *a, const void *b) {
    return COMPARED(*(const double *)a, *(const double *)b);
}

static void report(const char *name, Timings *timings) {
    qsort(timings->times, timings->count, sizeof *timings->times, compare_times);
    printf("%s %.3f\n%s-worst %.3f\n", name, timings->times[timings->count / 2], name,
           timings->times[timings->count - 1]);
}

static bool measure_index(Bench *bench, Error *error) {
    Model model = *index_model(bench->index);
    model.key++; /* so that the stored index does not serve */
    Timings timings = {0};
    while (timings.count < BUILDS) {
        double start = now(bench);
        Index *index = index_open(bench->replay->trace, &model, NULL, error);
        if (!index)
            return false;
        add_timing(bench, &timings, start);
        index_close(index);
    }
    report("index", &timings);
    printf("events %llu\n", (unsigned long long)trace_info(bench->replay->trace)->event_count);
    return true;
}

/* As in play, the window is no shorter than the step. */
static bool sample(Bench *bench, Nanos time, Nanos step, Error *error) {
    const ViewSpec *view = &bench->settings.views[0];
    Nanos window = GREATER(settings_window(&bench->settings, bench->index), step);
    Values values;
    return sampler_seek(bench->sampler, time, window, error) &&
           sampler_values(bench->sampler, view->channel, &values, error) &&
           sampler_values(bench->sampler, view->node, &values, error);
}

static bool measure_seeks(Bench *bench, Error *error) {
    Nanos end = index_model(bench->index)->range.to;
    Timings timings = {0};
    while (timings.count < SEEKS) {
        double start = now(bench);
        if (!sample(bench, (Nanos)random_below(&bench->random, (uint64_t)end + 1), 0, error))
            return false;
        add_timing(bench, &timings, start);
    }
    report("seek", &timings);
    return true;
}

/* Some frames in the middle of the trace, each with the least time that it has taken. */
typedef struct {
    Nanos start, step; /* the step is below 0 in reverse */
    Nanos count;
    double played[PLAYED_FRAMES], sought[PLAYED_FRAMES];
} Stretch;

/* Goes through the frames one after another or, to seek, to each from a third of the trace away.
 * The sampler is new, so that it has nothing left from the round before. */
static bool time_stretch(Bench *bench, Stretch *stretch, bool seek, Error *error) {
    Nanos end = index_model(bench->index)->range.to, step = llabs(stretch->step);
    double *least = seek ? stretch->sought : stretch->played;
    sampler_free(bench->sampler);
    if (!(bench->sampler = sampler_new(bench->index, error)))
        return false;
    for (Nanos i = 0; i < stretch->count; i++) {
        Nanos before = stretch->start + i * stretch->step, time = before + stretch->step;
        if ((seek || i == 0) && !sample(bench, seek ? (time + end / 3) % end : before, step, error))
            return false;
        double start = now(bench);
        if (!sample(bench, time, step, error))
            return false;
        double taken = now(bench) - start;
        least[i] = least[i] > 0 ? LESSER(least[i], taken) : taken;
    }
    return true;
}

/* The mean frame of play, and the mean seek to the same moments with the same window. The trace
 * takes `frames` frames, which are below 0 in reverse. */
static bool time_speed(Bench *bench, Nanos frames, double *play, double *seek, Error *error) {
    Nanos end = index_model(bench->index)->range.to;
    Stretch stretch = {.step = end / frames, .count = LESSER(llabs(frames), PLAYED_FRAMES)};
    stretch.start = (end - stretch.count * stretch.step) / 2;
    for (int round = 0; round < 2 * PLAY_ROUNDS; round++)
        if (!time_stretch(bench, &stretch, round % 2, error))
            return false;
    *play = *seek = 0;
    for (Nanos i = 0; i < stretch.count; i++) {
        *play += stretch.played[i] / (double)stretch.count;
        *seek += stretch.sought[i] / (double)stretch.count;
    }
    return true;
}

static Nanos next_speed(Nanos frames) {
    return frames > 0 ? frames * 2 : frames == -4 ? 4 : frames / 2;
}

/* Of the speeds that cross the trace in 4 to 65,536 frames, either way, the one whose frames cost
 * the most against seeks. The worst of so many is partly chance, so it is then measured afresh. */
static bool measure_speeds(Bench *bench, Error *error) {
    Nanos worst = 0;
    double play, seek, most = 0;
    for (Nanos frames = -65536; frames <= 65536; frames = next_speed(frames)) {
        if (!time_speed(bench, frames, &play, &seek, error))
            return false;
        worst = play / seek > most ? frames : worst;
        most = GREATER(play / seek, most);
    }
    for (int repeat = 0; repeat < PLAY_REPEATS; repeat++) {
        if (!time_speed(bench, worst, &play, &seek, error))
            return false;
        printf("play %.4f\nplay-to-seek %.4f\n", play, play / seek);
    }
    return true;
}

static bool paint(Bench *bench, Nanos time, Timings *timings, Error *error) {
    const Settings *settings = &bench->settings;
    Frame frame = {.sampler = bench->sampler,
                   .title = bench->replay->title,
                   .views = settings->views,
                   .view_count = settings->view_count,
                   .scheme = settings->scheme,
                   .text_scale = settings->text_scale,
                   .range = settings_range(settings, bench->index)};
    double start = now(bench);
    if (!sampler_seek(bench->sampler, time, settings_window(settings, bench->index), error) ||
        !composer_paint(bench->composer, &frame, &bench->canvas, error))
        return false;
    add_timing(bench, timings, start);
    return true;
}

/* Whole pictures, a million events of the trace to every thirty. */
static bool measure_frames(Bench *bench, Error *error) {
    const TraceInfo *info = trace_info(bench->replay->trace);
    Nanos frames = (Nanos)GREATER(info->event_count * 30 / 1000000, MOST_TIMINGS);
    Timings first = {0}, timings = {0};
    for (Nanos frame = 0; frame < MOST_TIMINGS; frame++)
        if (!paint(bench, nanos_scale(info->duration, (frames - MOST_TIMINGS) / 2 + frame, frames),
                   frame ? &timings : &first, error))
            return false;
    printf("first %.3f\n", first.times[0]);
    report("frame", &timings);
    return true;
}

static bool measure_drag(Bench *bench, Error *error) {
    Timings timings = {0};
    for (int step = 0; step < DRAG_STEPS; step++) {
        bench->settings.views[0].camera = (Camera){1.5, 0.4 + 0.2 * step / DRAG_STEPS, 0.5};
        if (!paint(bench, index_busiest_time(bench->index), &timings, error))
            return false;
    }
    report("drag", &timings);
    return true;
}

/* Every frame has another tenth of the channels busy, each with a value of its own. */
static bool paint_tenths(Bench *bench, Painter *painter, const PaintContext *context,
                         const Canvas *idle, Error *error) {
    uint32_t slots = context->placement->network->channel_slots;
    Scale scale = palette_scale(context->palettes[LAYER_CHANNELS]);
    double *values = memory_new(slots, sizeof *values, error);
    ChannelId *busy = memory_new(slots, sizeof *busy, error);
    Values nodes;
    bool ok = values && busy && sample(bench, index_busiest_time(bench->index), 0, error) &&
              sampler_values(bench->sampler, bench->settings.views[0].node, &nodes, error);
    Timings copies = {0}, frames = {0};
    while (ok && frames.count < MOST_TIMINGS) {
        PaintValues frame_values = {{[LAYER_CHANNELS] = values, [LAYER_NODES] = nodes.values},
                                    busy};
        for (ChannelId channel = 0; channel < slots; channel++) {
            bool lit = random_below(&bench->random, 10) == 0;
            values[channel] = lit ? scale_value(&scale, random_unit(&bench->random)) : 0;
            if (lit)
                busy[frame_values.busy_count++] = channel;
        }
        double start = now(bench);
        memcpy(bench->canvas.pixels, idle->pixels, sizeof(Rgb) * TORUS_SIDE * TORUS_SIDE);
        add_timing(bench, &copies, start);
        Hottest hottest;
        ok = painter_paint(painter, context, &frame_values, &bench->canvas, &hottest, error);
        add_timing(bench, &frames, start);
    }
    if (ok) {
        report("memcpy", &copies);
        report("torus", &frames);
    }
    free(values);
    free(busy);
    return ok;
}

static bool measure_torus(Bench *bench, Error *error) {
    const ViewSpec *view = &bench->settings.views[0];
    const Placement *placement = &index_model(bench->index)->placement;
    SceneRequest request = {placement->network, false,        TORUS_SIDE, TORUS_SIDE, 1,
                            view->camera,       view->labels, view->order};
    Scene scene = {0};
    Canvas idle = {0};
    Painter *painter = painter_new(error);
    PaletteSet *palettes = palette_set_new(error);
    PaintContext context = {&scene, placement, scheme_theme(bench->settings.scheme),
                            .typeface = typeface_new(error)};
    if (palettes) {
        palette_set_bind(palettes, bench->settings.scheme, (const Index *[]){bench->index, NULL},
                         0);
        context.palettes[LAYER_CHANNELS] = palette_set_get(palettes, view->channel, error);
        context.palettes[LAYER_NODES] = palette_set_get(palettes, view->node, error);
    }
    canvas_destroy(&bench->canvas);
    bool ok = canvas_create(&bench->canvas, TORUS_SIDE, TORUS_SIDE, error) && painter &&
              context.typeface && context.palettes[LAYER_CHANNELS] &&
              context.palettes[LAYER_NODES] &&
              canvas_create(&idle, TORUS_SIDE, TORUS_SIDE, error) &&
              network_view_build(view->kind, &request, &scene, error) &&
              painter_prepare(painter, &context, &idle, error) &&
              paint_tenths(bench, painter, &context, &idle, error);
    canvas_destroy(&idle);
    typeface_free(context.typeface);
    palette_set_free(palettes);
    painter_free(painter);
    scene_free(&scene);
    return ok;
}

static const struct {
    const char *name;
    bool (*run)(Bench *bench, Error *error);
} measures[] = {
    {"index", measure_index},   {"seeks", measure_seeks}, {"speeds", measure_speeds},
    {"frames", measure_frames}, {"drag", measure_drag},   {"torus", measure_torus},
};

/* `words` are the trace and the settings, and end with NULL. */
static bool open_bench(Bench *bench, char **words, Error *error) {
    Settings *settings = &bench->settings;
    for (char **word = words + 1; *word; word++) {
        char *sign = strchr(*word, '=');
        if (sign)
            *sign = '\0';
        if (!settings_set(settings, *word, sign ? sign + 1 : "yes", error))
            return false;
    }
    bench->replay = replay_open((InputPaths){(const char *const *)words, 1}, settings, NULL, error);
    if (!bench->replay)
        return false;
    bench->index = bench->replay->indexed->index;
    bench->sampler = sampler_new(bench->index, error);
    bench->composer = composer_new(error);
    return bench->sampler && bench->composer &&
           canvas_create(&bench->canvas, settings->width, settings->height, error);
}

static bool run(Bench *bench, char **words, Error *error) {
    if (words[0] && strcmp(words[0], "--cpu") == 0) {
        bench->clock = CLOCK_PROCESS_CPUTIME_ID;
        words++;
    }
    for (size_t i = 0; i < COUNT_OF(measures) && words[0] && words[1]; i++)
        if (strcmp(words[0], measures[i].name) == 0)
            return open_bench(bench, words + 1, error) && measures[i].run(bench, error);
    return FAIL_USAGE(error, "name index, seeks, speeds, frames, drag or torus, and a trace");
}

int main(int count, char **words) {
    Bench bench = {.clock = CLOCK_MONOTONIC, .random = {1}};
    Error error = {ERROR_NONE, ""};
    bool ok = count > 0 && settings_init(&bench.settings, &error) && run(&bench, words + 1, &error);
    if (!ok)
        fprintf(stderr, "seecube-bench-play: %s\n", error.text);
    canvas_destroy(&bench.canvas);
    composer_free(bench.composer);
    sampler_free(bench.sampler);
    replay_close(bench.replay);
    settings_free(&bench.settings);
    return !ok;
}
