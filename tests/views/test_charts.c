#include "support/support.h"

#include "support/traces.h"
#include "views/charts/chart.h"
#include "views/table.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 320, MICRO = 1000 };

/* Node 3 waits for the first half of 100 us, while a message from node 0 crosses 0-1 and 1-3. */
static const char small_trace[] = "time_us,node,event,peer,tag,bytes,name\n"
                                  "0,0,state,,,,compute\n10,0,send,3,1,4096,\n100,0,mark,,,,end\n"
                                  "0,1,state,,,,compute\n80,1,recv,2,1,16,\n100,1,mark,,,,end\n"
                                  "0,2,state,,,,compute\n70,2,send,1,1,16,\n100,2,mark,,,,end\n"
                                  "0,3,state,,,,wait\n50,3,recv,0,1,4096,\n"
                                  "50,3,state,,,,compute\n100,3,mark,,,,end\n";

typedef struct {
    Replay *replay;
    Scheme *scheme;
    ViewSpec spec;
    Target selection;
    ChartContext context;
    void *memory;
    Canvas canvas;
} Bench;

static void forget(Bench *bench) {
    if (bench->memory && bench->spec.kind->chart->release)
        bench->spec.kind->chart->release(bench->memory);
    free(bench->memory);
    bench->memory = NULL;
}

static void choose(Bench *bench, const char *view) {
    Error error;
    forget(bench);
    bench->spec = view_spec_default(view_kind_find(span_of(view), &error));
}

static Bench *bench_open(const char *table, const char *const *options, const char *view) {
    Error error;
    Bench *bench = memory_new(1, sizeof *bench, &error);
    bench->replay = test_replay(table, options);
    const Index *index = bench->replay->indexed->index;
    bench->scheme = scheme_load(NULL, &error);
    bench->context = (ChartContext){&bench->spec,
                                    sampler_new(index, &error),
                                    bench->scheme,
                                    palette_set_new(&error),
                                    typeface_new(&error),
                                    1,
                                    index_model(index)->range,
                                    &bench->selection};
    assert_ok(canvas_create(&bench->canvas, WIDTH, HEIGHT, &error), error);
    choose(bench, view);
    return bench;
}

static void bench_close(Bench *bench) {
    forget(bench);
    canvas_destroy(&bench->canvas);
    typeface_free(bench->context.typeface);
    palette_set_free(bench->context.palettes);
    sampler_free(bench->context.sampler);
    scheme_free(bench->scheme);
    replay_close(bench->replay);
    free(bench);
}

static void paint_on(Bench *bench, Canvas canvas, Nanos time) {
    Error error;
    const Chart *chart = bench->spec.kind->chart;
    if (!bench->memory)
        bench->memory = memory_new(1, chart->memory_size, &error);
    assert_ok(sampler_seek(bench->context.sampler, time, MICRO, &error), error);
    palette_set_bind(bench->context.palettes, bench->scheme,
                     (const Index *[]){sampler_index(bench->context.sampler), NULL}, 0);
    assert_ok(chart->paint(bench->memory, &bench->context, &canvas, &error), error);
}

static void paint(Bench *bench, Nanos time) {
    paint_on(bench, bench->canvas, time);
}

static Pick pick_at(Bench *bench, int x, int y) {
    Pick pick = {0};
    bench->spec.kind->chart->pick(bench->memory, &bench->context, x, y, &pick);
    return pick;
}

static Rgb color_of(Bench *bench, ParameterId parameter, double value) {
    Error error;
    return palette_color(palette_set_get(bench->context.palettes, parameter, &error), value);
}

/* How many pixels have a colour, and the pick at the middle one of them. */
static int find(Bench *bench, Rgb color, Pick *pick) {
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        count += bench->canvas.pixels[i] == color;
    for (int i = 0, seen = 0; pick && i < WIDTH * HEIGHT; i++)
        if (bench->canvas.pixels[i] == color && seen++ == count / 2)
            *pick = pick_at(bench, i % WIDTH, i / WIDTH);
    return count;
}

static int accent_pixels(Bench *bench) {
    return find(bench, scheme_theme(bench->scheme)->accent, NULL);
}

static void the_matrix_shows_each_pair_in_its_color(void **state) {
    (void)state;
    Bench *bench = bench_open(small_trace, NULL, "matrix");
    Pick pick = {0};
    for (NodeOrder order = ORDER_NATURAL; order <= ORDER_GRAY; order++) {
        bench->spec.order = order;
        paint(bench, 60 * MICRO);
        assert_true(find(bench, color_of(bench, PARAM_PAIR_TOTAL_BYTES, 4096), &pick) > 2000);
        assert_true(pick.target.kind == TARGET_PAIR && pick.target.node == 0);
        assert_int_equal(pick.target.peer, 3);
        assert_int_equal(find(bench, color_of(bench, PARAM_PAIR_TOTAL_BYTES, 16), NULL), 0);
    }
    const Network *network = bench->replay->indexed->model.placement.network;
    for (NodeId via = 1; via <= 2; via++) {
        bench->selection =
            (Target){TARGET_CHANNEL, .channel = network_channel_between(network, via, 3)};
        paint(bench, 60 * MICRO);
        assert_int_equal(accent_pixels(bench) > 0, via == 1);
    }
    bench_close(bench);
}

static void one_hot_pair_shows_on_a_large_cube(void **state) {
    (void)state;
    Bench *bench = bench_open("time_us,node,event,peer,bytes\n0,3000,send,77,8\n"
                              "1,3001,send,78,99999\n2,3002,send,79,8\n",
                              NULL, "matrix");
    for (int zoom = 1; zoom < 2000; zoom *= 12) {
        bench->spec.camera = (Camera){zoom, 78.5 / 4096, 3001.5 / 4096};
        paint(bench, 2 * MICRO);
        Pick pick = {0};
        assert_true(find(bench, color_of(bench, PARAM_PAIR_TOTAL_BYTES, 99999), &pick) >= 4);
        assert_true(pick.target.node == 3001 && pick.target.peer == 78);
    }
    bench_close(bench);
}

static int pixels_picking(Bench *bench, uint64_t bytes) {
    int count = 0;
    for (int y = 0; y < HEIGHT; y++) {
        Target target = pick_at(bench, WIDTH / 3, y).target;
        if (target.kind == TARGET_MESSAGE && target.flight.message.bytes == bytes) {
            bench->selection = target;
            count++;
        }
    }
    return count;
}

static void the_timeline_shows_waits_and_messages(void **state) {
    (void)state;
    Bench *bench = bench_open(small_trace, NULL, "timeline");
    paint(bench, 90 * MICRO);
    Pick pick = {0};
    int waiting = find(bench, color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_WAIT), &pick);
    int computing = find(bench, color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_COMPUTE), NULL);
    assert_in_range(1000 * waiting / (waiting + computing), 115, 135);
    assert_true(pick.has_time && pick.time < 50 * MICRO && pick.target.node == 3);
    assert_contains(pick.text, "waiting 100%");
    int cursor = accent_pixels(bench);
    assert_int_equal(pixels_picking(bench, 16), 0);
    assert_in_range(pixels_picking(bench, 4096), 4, 16);
    paint(bench, 90 * MICRO);
    assert_true(cursor > 0 && accent_pixels(bench) > cursor + 100);

    /* The message left before this range, and crosses all of it. */
    bench->context.range = (TimeRange){20 * MICRO, 30 * MICRO};
    paint(bench, 90 * MICRO);
    assert_in_range(pixels_picking(bench, 4096), 4, 16);
    bench_close(bench);
}

/* 8,000 messages around a ring, one each microsecond. */
static Bench *open_ring(int nodes) {
    char *table = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&table, &size);
    fputs("time_us,node,event,peer\n", stream);
    for (int i = 0; i < 8000; i++)
        fprintf(stream, "%d,%d,send,%d\n%d,%d,recv,%d\n", i, i % nodes, (i + 1) % nodes, i + 1,
                (i + 1) % nodes, i % nodes);
    fclose(stream);
    Bench *bench = bench_open(table, NULL, "timeline");
    free(table);
    return bench;
}

static void many_messages_leave_the_timeline_readable(void **state) {
    (void)state;
    Bench *bench = open_ring(2);
    paint(bench, 0);
    assert_int_equal(pixels_picking(bench, 0), 0);
    Rgb compute = color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_COMPUTE);
    assert_in_range(find(bench, compute, NULL), WIDTH * HEIGHT / 2, WIDTH * HEIGHT * 2 / 3);
    bench->context.range = (TimeRange){4000 * MICRO, 4010 * MICRO};
    paint(bench, 0);
    assert_true(pixels_picking(bench, 0) > 0);
    bench_close(bench);
}

static void a_crowded_timeline_gathers_ranks_in_bands(void **state) {
    (void)state;
    Bench *bench = open_ring(45);
    paint(bench, 0);
    Rgb compute = color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_COMPUTE);
    int bands = 0;
    for (int y = 1; y < HEIGHT; y++)
        bands += canvas_row(&bench->canvas, y)[WIDTH / 2] == compute &&
                 canvas_row(&bench->canvas, y - 1)[WIDTH / 2] != compute;
    assert_int_equal(bands, 12);
    assert_contains(pick_at(bench, WIDTH / 2, HEIGHT / 2).text, "computing 100%");
    bench_close(bench);
}

static void utilization_stacks_the_activities(void **state) {
    (void)state;
    Bench *bench = bench_open(small_trace, NULL, "utilization");
    paint(bench, 0);
    int waiting = find(bench, color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_WAIT), NULL);
    int computing = find(bench, color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_COMPUTE), NULL);
    assert_in_range(1000 * waiting / (waiting + computing), 115, 135);
    assert_contains(pick_at(bench, WIDTH / 4, 100).text, "computing 75%, waiting 25%");
    assert_contains(pick_at(bench, WIDTH * 3 / 4, 100).text, "computing 100%");
    assert_false(pick_at(bench, 0, 100).has_time);
    bench_close(bench);
}

/* What the histogram says of its bars that are not empty, from left to right. */
static const char *bars(Bench *bench) {
    char all[600] = "";
    for (int x = 0; x < WIDTH; x++) {
        Pick pick = pick_at(bench, x, HEIGHT / 2);
        if (pick.text[0] && pick.text[0] != '0' && !strstr(all, pick.text))
            text_append(all, sizeof all, "%s; ", pick.text);
    }
    return test_format("%s", all);
}

static void the_histogram_counts_on_axes_that_hold_still(void **state) {
    (void)state;
    Bench *bench = bench_open(small_trace, NULL, "histogram");
    bench->spec.counted = PARAM_CHANNEL_MESSAGES;
    paint(bench, 30 * MICRO);
    assert_string_equal(bars(bench), "6 channels: 0; 2 channels: 1; ");
    bench->spec.counted = PARAM_NODE_ACTIVITY;
    paint(bench, 30 * MICRO);
    assert_string_equal(bars(bench), "3 nodes: computing; 1 node: waiting; ");
    bench->spec.subject = SUBJECT_SIZES;
    paint(bench, 30 * MICRO);
    assert_string_equal(bars(bench), "1 message: 4 KiB to under 8 KiB; ");
    Rgb axis[WIDTH * 36];
    memcpy(axis, canvas_row(&bench->canvas, HEIGHT - 36), sizeof axis);
    paint(bench, 99 * MICRO);
    assert_contains(bars(bench), "1 message: 16 B to under 32 B; 1 message: 4 KiB");
    assert_memory_equal(axis, canvas_row(&bench->canvas, HEIGHT - 36), sizeof axis);
    bench_close(bench);
}

static const char *const chart_names[] = {"matrix", "timeline", "utilization", "histogram",
                                          "waits"};

static void picking_the_cursor_gives_its_time(void **state) {
    (void)state;
    Bench *bench = bench_open(small_trace, NULL, "utilization");
    Pick pick = {0};
    paint(bench, 75 * MICRO);
    assert_true(find(bench, scheme_theme(bench->scheme)->accent, &pick) > 0);
    assert_in_range(pick.time, 74 * MICRO, 76 * MICRO);
    bench_close(bench);
}

static void caches_change_no_pixel(void **state) {
    (void)state;
    Error error;
    Bench *bench = bench_open(small_trace, NULL, "matrix");
    Canvas fresh;
    assert_ok(canvas_create(&fresh, WIDTH, HEIGHT, &error), error);
    for (size_t i = 0; i < COUNT_OF(chart_names); i++) {
        choose(bench, chart_names[i]);
        for (int change = 0; change < 5; change++) {
            forget(bench);
            Box size = {0, 0, change == 4 ? WIDTH / 2 : WIDTH, HEIGHT};
            paint_on(bench, canvas_part(&bench->canvas, size), 75 * MICRO);
            Theme theme = *scheme_theme(bench->scheme);
            theme.background += change == 0;
            scheme_set_theme(bench->scheme, &theme);
            bench->context.range.to -= change == 1 ? MICRO : 0;
            bench->context.scale += change == 2 ? 0.1 : 0;
            bench->spec.labels = change >= 3 ? LABELS_BINARY : LABELS_DECIMAL;
            paint(bench, 30 * MICRO);
            forget(bench);
            canvas_clear(&fresh, 0xff00ff);
            paint_on(bench, fresh, 30 * MICRO);
            assert_memory_equal(fresh.pixels, bench->canvas.pixels, sizeof(Rgb) * WIDTH * HEIGHT);
        }
    }
    canvas_destroy(&fresh);
    bench_close(bench);
}

static void paint_and_pick_all_over(Bench *bench, Box box, Nanos time) {
    uint32_t nodes = bench->replay->indexed->model.placement.network->node_count;
    paint_on(bench, canvas_part(&bench->canvas, box), time);
    for (int i = 0; i < 400; i++) {
        Pick pick = pick_at(bench, i % 20 * box.width / 18 - 1, i / 20 * box.height / 18 - 1);
        assert_true(pick.target.node <= nodes && pick.target.peer <= nodes);
        if (pick.has_time)
            assert_in_range(pick.time, bench->context.range.from, bench->context.range.to);
        if (i == 210)
            bench->selection = pick.target;
    }
}

static void odd_traces_and_sizes_are_sound(void **state) {
    (void)state;
    static const char *const tables[] = {
        "time,node,event,name\n0,0,mark,alone\n",
        "time,node,event,peer,bytes\n0,host,send,4,0\n1e9,4,send,4,9e18\n2e9,4,recv,host,0\n",
        small_trace,
    };
    static const Box boxes[] = {{0}, {0, 0, 1, 1}, {0, 0, 60, 70}, {0, 0, 300, 200}};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        Bench *bench =
            bench_open(tables[t], OPTIONS("placement", t == 2 ? "block:2" : ""), "matrix");
        for (size_t i = 0; i < COUNT_OF(chart_names) * COUNT_OF(boxes); i++) {
            choose(bench, chart_names[i % COUNT_OF(chart_names)]);
            paint_and_pick_all_over(bench, boxes[i / COUNT_OF(chart_names)],
                                    bench->context.range.to);
        }
        choose(bench, "histogram");
        for (unsigned i = 0; i < PARAMETER_COUNT + 2; i++) {
            bench->spec.counted = i % PARAMETER_COUNT;
            bench->spec.subject = i < PARAMETER_COUNT ? SUBJECT_PARAMETER : i - PARAMETER_COUNT + 1;
            paint_and_pick_all_over(bench, boxes[3], bench->context.range.to / 2);
        }
        bench_close(bench);
    }
}

/* Ranks 0 and 2 share the first host, and 1 and 3 the second. */
static void charts_group_ranks_by_host(void **state) {
    (void)state;
    Bench *bench =
        bench_open(small_trace, OPTIONS("topology", "switch:2", "placement", "cyclic"), "matrix");
    Pick pick = {0};
    paint(bench, 60 * MICRO);
    assert_true(find(bench, color_of(bench, PARAM_PAIR_TOTAL_BYTES, 4096), &pick) > 2000);
    assert_true(pick.target.of_ranks && pick.target.source == 0 && pick.target.destination == 3);
    assert_true(pick.target.node == 0 && pick.target.peer == 1);
    char rows[8] = "";
    for (int y = 0, count = 0; y < HEIGHT && count < 7; y++) {
        Target target = pick_at(bench, WIDTH / 2, y).target;
        if (target.kind == TARGET_PAIR && (count == 0 || rows[count - 1] != '0' + target.source))
            rows[count++] = (char)('0' + target.source);
    }
    assert_string_equal(rows, "0213");
    bench->selection = (Target){TARGET_PAIR, 0, 1};
    paint(bench, 60 * MICRO);
    int around_hosts = accent_pixels(bench);
    bench->selection = pick.target;
    paint(bench, 60 * MICRO);
    assert_in_range(accent_pixels(bench), 1, around_hosts - 1);
    bench_close(bench);

    /* Only rank 1 waits. It is in the third row, which is the second host's first. */
    bench =
        bench_open("time_us,node,event,name\n0,0,state,compute\n0,1,state,wait\n0,2,state,compute\n"
                   "0,3,state,compute\n9,1,mark,end\n",
                   OPTIONS("topology", "switch:2", "placement", "cyclic"), "timeline");
    paint(bench, 0);
    assert_true(find(bench, color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_WAIT), &pick) > 2000);
    assert_int_equal(pick.target.node, 1);
    assert_int_equal(bench->canvas.pixels[HEIGHT * 5 / 8 * WIDTH + WIDTH / 2],
                     color_of(bench, PARAM_NODE_ACTIVITY, ACTIVITY_WAIT));
    bench_close(bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_matrix_shows_each_pair_in_its_color),
        cmocka_unit_test(charts_group_ranks_by_host),
        cmocka_unit_test(one_hot_pair_shows_on_a_large_cube),
        cmocka_unit_test(the_timeline_shows_waits_and_messages),
        cmocka_unit_test(many_messages_leave_the_timeline_readable),
        cmocka_unit_test(a_crowded_timeline_gathers_ranks_in_bands),
        cmocka_unit_test(utilization_stacks_the_activities),
        cmocka_unit_test(the_histogram_counts_on_axes_that_hold_still),
        cmocka_unit_test(picking_the_cursor_gives_its_time),
        cmocka_unit_test(caches_change_no_pixel),
        cmocka_unit_test(odd_traces_and_sizes_are_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
