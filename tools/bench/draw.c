/* Draws the same scenes with Seecube's painter and with cairo, which take turns, and prints the
 * median frame of each in milliseconds of the process's CPU time. It takes no arguments.
 *
 * Cairo is timed in two ways: drawing every shape, and drawing only the busy channels and the nodes
 * over a copy of the idle picture, as the painter does. It is handed a list that is already
 * coloured and sorted, while the painter's time includes that work. Neither draws labels. */
#include "base/memory.h"
#include "base/random.h"
#include "draw/scene/aggregate.h"
#include "draw/scene/painter.h"
#include "draw/scene/shapes.h"
#include "network/topology.h"
#include "views/network/network_view.h"
#include "views/table.h"

#include <cairo.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 1024, WARM_UP_FRAMES = 20, ROUNDS = 9 };

typedef struct {
    const char *topology, *view;
    /* Lets the painter draw the cooler of many crossing channels as hairlines, as it does for
     * users. That is a different picture, so cairo is not timed. */
    bool hairlines;
} Case;

static const Case cases[] = {
    {"hypercube:10", "torus"},
    {"hypercube:14", "torus"},
    {"hypercube:10", "circle"},
    {"hypercube:10", "circle", true},
};

typedef struct {
    const Figure *figure;
    Shade shade;
} ListedShape;

typedef struct {
    Scheme *scheme;
    Placement placement;
    Scene scene;
    Palette *palette; /* for both layers */
    Painter *painter;
    PaintContext context;
    Canvas idle, ours, theirs;
    Random random;
    double *values[LAYER_COUNT];
    ChannelId *busy;
    PaintValues frame;
    ListedShape *list; /* for cairo: the channels from idle to hottest, and then the nodes */
    size_t list_count, idle_count;
} DrawBench;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int compare_times(const void *one, const void *other) {
    return COMPARED(*(const double *)one, *(const double *)other);
}

static double median(double times[ROUNDS]) {
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

/* Makes about `percent` of the channels busy, each with a random value of its own. */
static void choose_values(DrawBench *bench, unsigned percent) {
    Scale scale = palette_scale(bench->palette);
    bench->frame =
        (PaintValues){{bench->values[LAYER_CHANNELS], bench->values[LAYER_NODES]}, bench->busy};
    for (ChannelId channel = 0; channel < bench->placement.network->channel_slots; channel++) {
        bool busy = random_below(&bench->random, 100) < percent;
        bench->values[LAYER_CHANNELS][channel] =
            busy ? scale_value(&scale, random_unit(&bench->random)) : 0;
        if (busy)
            bench->busy[bench->frame.busy_count++] = channel;
    }
}

static bool time_painter(DrawBench *bench, double *taken, Error *error) {
    double start = now();
    Hottest hottest;
    canvas_copy(&bench->ours, 0, 0, &bench->idle);
    bool ok = painter_paint(bench->painter, &bench->context, &bench->frame, &bench->ours, &hottest,
                            error);
    *taken = now() - start;
    return ok;
}

/* The painter's order. */
static int compare_shapes(const void *first, const void *second) {
    const ListedShape *one = first, *other = second;
    if (one->shade.weight != other->shade.weight)
        return COMPARED(one->shade.weight, other->shade.weight);
    return one->shade.heat != other->shade.heat ? COMPARED(one->shade.heat, other->shade.heat)
                                                : COMPARED(one->figure, other->figure);
}

static void list_shapes(DrawBench *bench) {
    bench->list_count = bench->idle_count = 0;
    for (LayerId id = 0; id < LAYER_COUNT; id++) {
        const Layer *layer = &bench->scene.layers[id];
        for (size_t shape = 0; shape < layer->count; shape++) {
            double value = bench->values[id][layer_shown(layer, shape, false, bench->values[id])];
            bench->list[bench->list_count++] =
                (ListedShape){&layer->figures[shape], shade_compute(bench->palette, value, false)};
            bench->idle_count += id == LAYER_CHANNELS && value == 0;
        }
        if (id == LAYER_CHANNELS)
            qsort(bench->list, bench->list_count, sizeof *bench->list, compare_shapes);
    }
}

static void fill_with_cairo(cairo_t *cairo, const ListedShape *shape) {
    const Figure *figure = shape->figure;
    Rgb color = shape->shade.color;
    cairo_set_source_rgb(cairo, (color >> 16) / 255.0, (color >> 8 & 255) / 255.0,
                         (color & 255) / 255.0);
    if (!(figure->flags & FIGURE_ARROW) && figure->size == 0) {
        cairo_rectangle(cairo, figure->from.x, figure->from.y, figure->to.x - figure->from.x,
                        figure->to.y - figure->from.y);
    } else {
        Point corners[FIGURE_MOST_CORNERS];
        size_t count = figure_outline(figure, shape->shade.weight, 0, corners);
        for (size_t i = 0; i < count; i++)
            cairo_line_to(cairo, corners[i].x, corners[i].y);
    }
    cairo_fill(cairo);
}

static double time_cairo(DrawBench *bench, bool every_shape) {
    double start = now();
    if (every_shape)
        canvas_clear(&bench->theirs, bench->context.theme->background);
    else
        canvas_copy(&bench->theirs, 0, 0, &bench->idle);
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)bench->theirs.pixels, CAIRO_FORMAT_RGB24, SIDE, SIDE, SIDE * sizeof(Rgb));
    cairo_t *cairo = cairo_create(surface);
    for (size_t i = every_shape ? 0 : bench->idle_count; i < bench->list_count; i++)
        fill_with_cairo(cairo, &bench->list[i]);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return now() - start;
}

/* How alike the last two pictures are, as the peak signal-to-noise ratio in decibels. */
static double likeness(const DrawBench *bench) {
    double squares = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        for (int shift = 0; shift < 24; shift += 8) {
            int difference = (int)(bench->ours.pixels[i] >> shift & 255) -
                             (int)(bench->theirs.pixels[i] >> shift & 255);
            squares += difference * difference;
        }
    return 10 * log10(255.0 * 255 * 3 * SIDE * SIDE / squares);
}

/* The painter's first frame also rasterises the masks that it needs. */
static bool measure(DrawBench *bench, const Case *test, unsigned percent, Error *error) {
    double start = now(), first, ours[ROUNDS], every[ROUNDS], busy[ROUNDS];
    bool ok = painter_prepare(bench->painter, &bench->context, &bench->idle, error);
    double prepared = now() - start;
    for (int frame = 0; ok && frame < WARM_UP_FRAMES; frame++) {
        choose_values(bench, percent);
        ok = time_painter(bench, frame ? ours : &first, error);
    }
    for (int round = 0; ok && round < ROUNDS; round++) {
        choose_values(bench, percent);
        ok = time_painter(bench, &ours[round], error);
        list_shapes(bench);
        every[round] = test->hairlines ? 0 : time_cairo(bench, true);
        busy[round] = test->hairlines ? 0 : time_cairo(bench, false);
    }
    if (!ok)
        return false;
    double frame = median(ours);
    printf("    %-12s %-6s %6zu %4u%% %7.1f %7.1f %7.2f", test->topology, test->view,
           bench->list_count, percent, prepared, first, frame);
    if (test->hairlines)
        printf("   with hairlines\n");
    else
        printf(" %8.1f %6.1f %8.1f %6.1f %4.0f\n", median(every), median(every) / frame,
               median(busy), median(busy) / frame, likeness(bench));
    return true;
}

static bool open_bench(DrawBench *bench, const Case *test, Error *error) {
    const ViewKind *kind = view_kind_find(span_of(test->view), error);
    const Network *network = kind ? topology_build(test->topology, 1, error) : NULL;
    if (!network)
        return false;
    PlacementRequest ranks = {.topology = test->topology, .rank_count = network->node_count};
    network_release(network);
    if (!placement_build(&ranks, &bench->placement, error))
        return false;
    network = bench->placement.network;
    SceneRequest request = {network, false, SIDE, SIDE, 1, {1, 0.5, 0.5}, LABELS_NONE};
    Distribution loads = {.least = 0.1, .most = 16};
    if (!network_view_build(kind, &request, &bench->scene, error) ||
        !(bench->scheme = scheme_load(NULL, error)) ||
        !(bench->palette = palette_new(bench->scheme, PARAM_CHANNEL_LOAD, &loads, NULL, error)))
        return false;
    if (!test->hairlines)
        bench->scene.idle_opacity = 1;
    bench->context = (PaintContext){&bench->scene,
                                    &bench->placement,
                                    scheme_theme(bench->scheme),
                                    {bench->palette, bench->palette},
                                    typeface_new(error)};
    const Layer *layers = bench->scene.layers;
    size_t shapes = layers[LAYER_CHANNELS].count + layers[LAYER_NODES].count;
    bench->painter = painter_new(error);
    bench->values[LAYER_CHANNELS] = memory_new(network->channel_slots, sizeof(double), error);
    bench->values[LAYER_NODES] = memory_new(network->node_count, sizeof(double), error);
    bench->busy = memory_new(network->channel_slots, sizeof(ChannelId), error);
    bench->list = memory_new(shapes, sizeof(ListedShape), error);
    return bench->context.typeface && bench->painter && bench->values[LAYER_CHANNELS] &&
           bench->values[LAYER_NODES] && bench->busy && bench->list &&
           canvas_create(&bench->idle, SIDE, SIDE, error) &&
           canvas_create(&bench->ours, SIDE, SIDE, error) &&
           canvas_create(&bench->theirs, SIDE, SIDE, error);
}

static void close_bench(DrawBench *bench) {
    canvas_destroy(&bench->idle);
    canvas_destroy(&bench->ours);
    canvas_destroy(&bench->theirs);
    free(bench->values[LAYER_CHANNELS]);
    free(bench->values[LAYER_NODES]);
    free(bench->busy);
    free(bench->list);
    painter_free(bench->painter);
    typeface_free(bench->context.typeface);
    palette_free(bench->palette);
    scheme_free(bench->scheme);
    scene_free(&bench->scene);
    placement_free(&bench->placement);
}

int main(void) {
    printf("    %d x %d pixels, ms of CPU, cairo %s\n", SIDE, SIDE, cairo_version_string());
    printf("%37s%-24s%-16s%s\n", "", " ------- painter -------", " cairo, all", " cairo, busy");
    printf("    %-12s %-6s %6s %5s %7s %7s %7s %8s %6s %8s %6s %4s\n", "network", "view", "shapes",
           "busy", "prepare", "first", "frame", "frame", "ratio", "frame", "ratio", "dB");
    Error error = {ERROR_NONE, ""};
    bool ok = true;
    for (const Case *test = cases; ok && test < cases + COUNT_OF(cases); test++) {
        DrawBench bench = {.random = {1}};
        ok = open_bench(&bench, test, &error) && measure(&bench, test, 10, &error) &&
             measure(&bench, test, 100, &error);
        close_bench(&bench);
    }
    if (!ok)
        fprintf(stderr, "seecube-bench-draw: %s\n", error.text);
    return !ok;
}
