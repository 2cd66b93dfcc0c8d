#include "support/support.h"

#include "base/random.h"
#include "compose/composer.h"
#include "support/traces.h"
#include "views/table.h"

#include <math.h>
#include <string.h>

/* Half way, 8 -> 0 carries three messages, 9 -> 8 one of them, and 3 -> 7 another. */
static const char table[] = "time,node,event,peer,tag,bytes,name\n"
                            "0,8,send,0,1,64,\n0,8,send,0,1,64,\n0,9,send,0,2,64,\n"
                            "0.2,3,send,7,3,64,\n0,0,state,,,,wait\n0.7,7,recv,3,3,64,\n"
                            "0.8,0,recv,8,1,64,\n0.9,0,recv,8,1,64,\n1,0,recv,9,2,64,\n"
                            "0,12,state,,,,io\n1,12,mark,,,,end\n"
                            "0,host,send,1,0,8,\n0.1,1,recv,host,0,8,\n";

enum { WIDTH = 640, HEIGHT = 480, MOST_VIEWS = 4 };

#define HALF_WAY (NANOS_PER_SECOND / 2)
#define WINDOW (NANOS_PER_SECOND / 100)

typedef struct {
    Replay *replay;
    const Network *network;
    Scheme *scheme;
    ViewSpec views[MOST_VIEWS];
    Frame frame;
    Composer *composer;
    Canvas canvas;
} Stage;

static Canvas painted(Composer *composer, const Frame *frame, int width, int height, Rgb before) {
    Error error;
    Canvas canvas;
    assert_ok(canvas_create(&canvas, width, height, &error), error);
    canvas_clear(&canvas, before);
    assert_ok(composer_paint(composer, frame, &canvas, &error), error);
    return canvas;
}

static void repaint(Stage *stage) {
    canvas_destroy(&stage->canvas);
    stage->canvas = painted(stage->composer, &stage->frame, WIDTH, HEIGHT, 0);
}

static void stage_open_text(Stage *stage, const char *text, const char *topology,
                            const char *view) {
    Error error;
    *stage = (Stage){.replay = test_replay(text, OPTIONS("topology", topology))};
    stage->network = stage->replay->indexed->model.placement.network;
    assert_ok(stage->scheme = scheme_load(NULL, &error), error);
    assert_ok(stage->composer = composer_new(&error), error);
    stage->views[0] = view_spec_default(view_kind_find(span_of(view), &error));
    stage->frame = (Frame){.title = "test",
                           .views = stage->views,
                           .view_count = 1,
                           .scheme = stage->scheme,
                           .text_scale = 1,
                           .range = {0, NANOS_PER_SECOND}};
    stage->frame.sampler = sampler_new(stage->replay->indexed->index, &error);
    assert_ok(stage->frame.sampler, error);
    assert_ok(sampler_seek(stage->frame.sampler, HALF_WAY, WINDOW, &error), error);
    repaint(stage);
}

static void stage_open(Stage *stage, const char *topology, const char *view) {
    stage_open_text(stage, table, topology, view);
}

static void stage_close(Stage *stage) {
    canvas_destroy(&stage->canvas);
    composer_free(stage->composer);
    sampler_free(stage->frame.sampler);
    scheme_free(stage->scheme);
    replay_close(stage->replay);
}

static Rgb mapped(const Stage *stage, ParameterId parameter, double value) {
    Error error;
    PaletteSet *set = palette_set_new(&error);
    assert_ok(set, error);
    palette_set_bind(set, stage->scheme, (const Index *[]){stage->replay->indexed->index, NULL}, 0);
    const Palette *palette = palette_set_get(set, parameter, &error);
    assert_ok(palette, error);
    Rgb color = palette_color(palette, value);
    palette_set_free(set);
    return color;
}

/* The pixels of one colour in the first view. */
typedef struct {
    int count;
    int x, y;           /* their centre */
    int last_x, last_y; /* the last of them */
} Patch;

static Patch patch_of(const Stage *stage, Rgb color) {
    Box box = composer_view_box(stage->composer, 0);
    Patch patch = {0};
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            if (canvas_row(&stage->canvas, y)[x] == color)
                patch = (Patch){patch.count + 1, patch.x + x, patch.y + y, x, y};
    if (patch.count) {
        patch.x /= patch.count;
        patch.y /= patch.count;
    }
    return patch;
}

static Target target_at(Stage *stage, int x, int y) {
    return composer_pick(stage->composer, &stage->frame, x, y).target;
}

static void assert_channel_at(Stage *stage, int x, int y, NodeId from, NodeId to) {
    Target target = target_at(stage, x, y);
    assert_int_equal(target.kind, TARGET_CHANNEL);
    assert_int_equal(target.channel, network_channel_between(stage->network, from, to));
}

static void assert_node_at(Stage *stage, int x, int y, NodeId node) {
    Target target = target_at(stage, x, y);
    assert_int_equal(target.kind, TARGET_NODE);
    assert_int_equal(target.node, node);
}

static void pixels_have_the_mapped_colours_and_pick_their_objects(void **state) {
    (void)state;
    const char *const views[] = {"torus", "karnaugh", "cube", "circle", "butterfly", "cycles"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        Stage stage;
        stage_open(&stage, "hypercube:4", views[i]);
        Patch hot = patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 3));
        assert_true(hot.count > 40);
        assert_channel_at(&stage, hot.x, hot.y, 8, 0);
        assert_true(patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 1)).count > 20);
        assert_int_equal(patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 2)).count, 0);
        Patch io = patch_of(&stage, mapped(&stage, PARAM_NODE_ACTIVITY, ACTIVITY_IO));
        assert_true(io.count > 20);
        assert_node_at(&stage, io.last_x, io.last_y, 12);
        stage_close(&stage);
    }
}

static void picking_forgives_a_near_miss_and_finds_the_host(void **state) {
    (void)state;
    Stage stage;
    stage_open(&stage, "hypercube:4", "torus");
    Patch hot = patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 3));
    assert_channel_at(&stage, hot.x - 8, hot.y, 8, 0);
    assert_channel_at(&stage, hot.x + 9, hot.y, 0, 8);
    assert_int_equal(target_at(&stage, hot.x - 28, hot.y).kind, TARGET_NONE);
    assert_int_equal(target_at(&stage, 3, 3).kind, TARGET_NONE);
    Box box = composer_view_box(stage.composer, 0);
    int x = box.x, y = box.y + box.height / 2;
    while (x < WIDTH && target_at(&stage, x, y).kind == TARGET_NONE)
        x++;
    assert_node_at(&stage, x, y, 16);
    stage_close(&stage);
}

/* In the grey scheme a node that is not running is as pale as its ground. */
static void a_node_at_rest_has_a_rim_where_it_would_vanish(void **state) {
    (void)state;
    Stage stage;
    Error error;
    stage_open_text(&stage,
                    "time,node,event,name\n0,0,state,compute\n0,1,state,compute\n"
                    "0.75,0,mark,end\n0.75,1,mark,end\n1,2,mark,end\n",
                    "hypercube:2", "torus");
    scheme_free(stage.scheme);
    assert_ok(stage.frame.scheme = stage.scheme = scheme_load("grey", &error), error);
    repaint(&stage);
    int while_running = patch_of(&stage, scheme_theme(stage.scheme)->rule).count;
    assert_ok(sampler_seek(stage.frame.sampler, NANOS_PER_SECOND / 10 * 9, WINDOW, &error), error);
    repaint(&stage);
    assert_true(patch_of(&stage, scheme_theme(stage.scheme)->rule).count > while_running + 40);
    stage_close(&stage);
}

static void one_hot_channel_of_a_large_cube_is_seen_and_reached(void **state) {
    (void)state;
    Stage stage;
    stage_open(&stage, "hypercube:14", "torus");
    Patch hot = patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 3));
    assert_in_range(hot.count, 20, 300);
    assert_channel_at(&stage, hot.x, hot.y, 8, 0);

    stage.frame.selection = target_at(&stage, hot.x, hot.y);
    for (int step = 0; step < 10; step++) {
        stage.views[0].camera = composer_zoomed_to_selection(stage.composer, &stage.frame, 0, 1.5);
        repaint(&stage);
    }
    hot = patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 3));
    assert_true(stage.views[0].camera.zoom > 50 && hot.count > 100);
    assert_channel_at(&stage, hot.x, hot.y, 8, 0);

    stage.views[0].camera = composer_centred(stage.composer, &stage.frame, 0, 0, 12345);
    repaint(&stage);
    Box box = composer_view_box(stage.composer, 0);
    assert_node_at(&stage, box.x + box.width / 2, box.y + box.height / 2, 12345);
    stage_close(&stage);
}

/* Every node of a 9-cube sends straight across the circle, and node 77 does so three times. Drawn
 * broad, those arrows would fill it. */
static void one_hot_channel_stands_out_of_hundreds_that_cross(void **state) {
    (void)state;
    static char text[1 << 15] = "time,node,event,peer,tag,bytes\n";
    for (int i = 0; i < 512 + 2; i++) {
        int node = i < 512 ? i : 77;
        text_append(text, sizeof text, "0,%d,send,%d,0,8\n1,%d,recv,%d,0,8\n", node, node ^ 256,
                    node ^ 256, node);
    }
    Stage stage;
    stage_open_text(&stage, text, "hypercube:9", "circle");
    Patch hot = patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 3));
    assert_true(hot.count > 300);
    assert_channel_at(&stage, hot.x, hot.y, 77, 77 ^ 256);
    assert_in_range(patch_of(&stage, mapped(&stage, PARAM_CHANNEL_LOAD, 1)).count, 0, hot.count);
    stage_close(&stage);
}

static void zoom_holds_what_is_under_the_pointer_and_a_drag_carries_it(void **state) {
    (void)state;
    Stage stage;
    stage_open(&stage, "hypercube:4", "torus");
    Rgb color = mapped(&stage, PARAM_NODE_ACTIVITY, ACTIVITY_WAIT);
    Patch before = patch_of(&stage, color);
    stage.views[0].camera = composer_zoomed(stage.composer, &stage.frame, 0, 2, before.x, before.y);
    repaint(&stage);
    Patch zoomed = patch_of(&stage, color);
    assert_true(zoomed.count > before.count);
    assert_true(abs(zoomed.x - before.x) <= 2 && abs(zoomed.y - before.y) <= 2);

    stage.views[0].camera = composer_panned(stage.composer, &stage.frame, 0, 31, -17);
    repaint(&stage);
    Patch dragged = patch_of(&stage, color);
    assert_int_equal(dragged.x, zoomed.x + 31);
    assert_int_equal(dragged.y, zoomed.y - 17);

    Camera out = composer_zoomed(stage.composer, &stage.frame, 0, 0.01, 100, 100);
    assert_true(out.zoom == 1 && out.x == 0.5 && out.y == 0.5);
    stage_close(&stage);
}

static int accent_for(Stage *stage, Target selection) {
    stage->frame.selection = selection;
    repaint(stage);
    return patch_of(stage, scheme_theme(stage->scheme)->accent).count;
}

static void a_selection_lights_up_wherever_it_is_drawn(void **state) {
    (void)state;
    Stage stage;
    stage_open(&stage, "hypercube:6", "torus");
    Box box = composer_view_box(stage.composer, 0);
    assert_int_equal(accent_for(&stage, (Target){0}), 0);

    /* Node 0 is in the middle of both grids, which lie side by side. */
    int node = accent_for(&stage, (Target){.kind = TARGET_NODE, .node = 0});
    Patch rims = patch_of(&stage, scheme_theme(stage.scheme)->accent);
    assert_true(node > 50 && abs(rims.x - (box.x + box.width / 2)) < box.width / 8);

    int channel = accent_for(&stage, (Target){.kind = TARGET_CHANNEL, .channel = 0});
    int pair = accent_for(&stage, (Target){.kind = TARGET_PAIR, .node = 0, .peer = 63});
    assert_true(channel > 10 && pair > 2 * node + 3 * channel);
    Target message = {.kind = TARGET_MESSAGE, .flight.message = {.source = 9, .destination = 0}};
    assert_int_equal(accent_for(&stage, message),
                     accent_for(&stage, (Target){.kind = TARGET_PAIR, .node = 9, .peer = 0}));

    /* What belongs to another network is passed over. */
    message.flight.message.source = 5000;
    assert_int_equal(accent_for(&stage, message), 0);
    assert_int_equal(accent_for(&stage, (Target){.kind = TARGET_PAIR, .peer = 5000}), 0);
    assert_int_equal(accent_for(&stage, (Target){.kind = TARGET_CHANNEL, .channel = 5000}), 0);
    stage_close(&stage);
}

static void views_are_tiled_without_overlap(void **state) {
    (void)state;
    Stage stage;
    stage_open(&stage, "hypercube:4", "torus");
    for (size_t i = 1; i < MOST_VIEWS; i++)
        stage.views[i] = view_spec_default(view_kind_at(3 * i % view_kind_count()));
    stage.frame.view_count = MOST_VIEWS;
    repaint(&stage);
    for (size_t i = 0; i < MOST_VIEWS; i++) {
        Box box = composer_view_box(stage.composer, i);
        assert_true(box.width > 150 && box.height > 80);
        for (int corner = 0; corner < 4; corner++) {
            size_t found = MOST_VIEWS;
            assert_true(composer_view_at(stage.composer, box.x + corner % 2 * (box.width - 1),
                                         box.y + corner / 2 * (box.height - 1), &found));
            assert_int_equal(found, i);
        }
    }
    stage_close(&stage);
}

static uint32_t any(Random *random, size_t count) {
    return (uint32_t)random_below(random, count);
}

static void change_a_view(ViewSpec *view, Random *random) {
    uint32_t what = any(random, 6);
    if (what == 0)
        view->kind = view_kind_at(any(random, view_kind_count()));
    else if (what == 1)
        view->node = any(random, PARAM_CHANNEL_TAG);
    else if (what == 2)
        view->channel = PARAM_CHANNEL_TAG + any(random, PARAM_CHANNEL_BUSY - PARAM_CHANNEL_TAG + 1);
    else if (what == 3)
        view->labels = any(random, 3);
    else if (what == 4)
        view->order = any(random, 2);
    else
        view->camera = (Camera){pow(3, any(random, 4)), any(random, 9) / 8.0, any(random, 9) / 8.0};
}

static void change_the_frame(Stage *stage, Random *random, Scheme *other_scheme) {
    Error error;
    Frame *frame = &stage->frame;
    uint32_t what = any(random, 12);
    if (what < 2)
        assert_ok(sampler_seek(frame->sampler, any(random, 101) * WINDOW, WINDOW << any(random, 3),
                               &error),
                  error);
    else if (what == 2)
        frame->view_count = any(random, MOST_VIEWS + 1);
    else if (what == 3)
        frame->scheme = frame->scheme == other_scheme ? stage->scheme : other_scheme;
    else if (what == 4)
        frame->text_scale = 0.5 * (1 + any(random, 4));
    else if (what == 5)
        frame->selection = (Target){any(random, 4), any(random, 9), any(random, 9), any(random, 9)};
    else if (what == 6)
        frame->title = any(random, 2) ? NULL : "another title";
    else
        change_a_view(&stage->views[any(random, 2)], random);
}

/* The canvases start different, so this also shows that every pixel is painted. */
static void a_used_composer_paints_what_a_fresh_one_does(void **state) {
    (void)state;
    Error error;
    Stage stages[3];
    const char *const topologies[] = {"hypercube:4", "torus:3x3x2", "hypercube:11"};
    const int sizes[][2] = {{480, 360}, {481, 360}, {300, 420}, {90, 60}, {1, 1}, {500, 9}};
    Scheme *light = scheme_load("light", &error);
    assert_ok(light, error);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        stage_open(&stages[i], topologies[i], "torus");
        for (size_t view = 1; view < MOST_VIEWS; view++)
            stages[i].views[view] = view_spec_default(view_kind_at(view + i));
    }
    Random random = {7};
    size_t shown = 0, size = 0;
    for (int step = 0; step < 100; step++) {
        if (step % 10 == 9)
            shown = any(&random, COUNT_OF(stages));
        else if (step % 10 == 4)
            size = size > 2 ? 0 : any(&random, COUNT_OF(sizes));
        else
            change_the_frame(&stages[shown], &random, light);
        const Frame *frame = &stages[shown].frame;
        int width = sizes[size][0], height = sizes[size][1];
        Composer *fresh = composer_new(&error);
        assert_ok(fresh, error);
        Canvas expected = painted(fresh, frame, width, height, 0x123456);
        Canvas actual = painted(stages[0].composer, frame, width, height, 0x654321);
        for (int y = 0; y < height; y++)
            if (memcmp(canvas_row(&expected, y), canvas_row(&actual, y),
                       (size_t)width * sizeof(Rgb)) != 0)
                fail_msg("step %d differs in row %d", step, y);
        canvas_destroy(&expected);
        canvas_destroy(&actual);
        composer_free(fresh);
    }
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        stage_close(&stages[i]);
    scheme_free(light);
}

/* The path is on node 3 for the first three quarters of the trace, and then on node 12. */
static void assert_path_is_drawn(Nanos segment_count) {
    Error error;
    CriticalPath path = {0};
    for (Nanos i = 0; i < segment_count; i++) {
        Rank rank = 4 * i < 3 * segment_count ? 3 : 12;
        PathSegment segment = {
            {2 * HALF_WAY * i / segment_count, 2 * HALF_WAY * (i + 1) / segment_count},
            MESSAGE_NONE,
            rank,
            rank,
            SEGMENT_RANK};
        assert_ok(scratch_append(&path.segments, &segment, sizeof segment, &error), error);
    }
    const char *const views[] = {"torus", "timeline"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        Stage stage;
        stage_open(&stage, "", views[i]);
        stage.frame.path = &path;
        repaint(&stage);
        Patch patch = patch_of(&stage, scheme_theme(stage.scheme)->text);
        Target under = i == 0 ? target_at(&stage, patch.x, patch.y)
                              : target_at(&stage, patch.last_x - 20, patch.last_y);
        assert_true(patch.count > 100);
        assert_int_equal(under.node, i == 0 ? 3 : 12);
        stage_close(&stage);
    }
    scratch_free(&path.segments);
}

static void critical_path_is_drawn_where_it_is_now(void **state) {
    (void)state;
    assert_path_is_drawn(4);
    assert_path_is_drawn(8000); /* so many that the timeline draws dots */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_path_is_drawn_where_it_is_now),
        cmocka_unit_test(pixels_have_the_mapped_colours_and_pick_their_objects),
        cmocka_unit_test(picking_forgives_a_near_miss_and_finds_the_host),
        cmocka_unit_test(a_node_at_rest_has_a_rim_where_it_would_vanish),
        cmocka_unit_test(one_hot_channel_of_a_large_cube_is_seen_and_reached),
        cmocka_unit_test(one_hot_channel_stands_out_of_hundreds_that_cross),
        cmocka_unit_test(zoom_holds_what_is_under_the_pointer_and_a_drag_carries_it),
        cmocka_unit_test(a_selection_lights_up_wherever_it_is_drawn),
        cmocka_unit_test(views_are_tiled_without_overlap),
        cmocka_unit_test(a_used_composer_paints_what_a_fresh_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
