#include "support/networks.h"
#include "support/support.h"

#include "draw/scene/aggregate.h"
#include "views/network/network_view.h"
#include "views/table.h"

#include <math.h>

static const char *const shapes[] = {
    "torus:2",   "torus:5",         "mesh:7",           "torus:70",          "mesh:33",
    "torus:4x3", "mesh:2x2",        "torus:4x4x4",      "mesh:3x2x5",        "torus:2x3x2x4",
    "torus:1x4", "torus:3x2x4x3x2", "mesh:3x3x2x2x2x3", "torus:8x8x8x4x4x3", "torus:5000"};

static const ViewKind *kind_named(const char *name) {
    Error error;
    const ViewKind *kind = view_kind_find(span_of(name), &error);
    assert_ok(kind, error);
    return kind;
}

static bool draws_cubes(const ViewKind *kind) {
    return kind != kind_named("tree") && kind != kind_named("pods") &&
           kind != kind_named("groups") && kind != kind_named("levels");
}

static SceneRequest request_for(const char *topology) {
    SceneRequest request = {.width = 1200, .height = 700, .scale = 1, .camera = {1, 0.5, 0.5}};
    request.network = test_network(topology);
    return request;
}

static SceneRequest cube_request(uint32_t dimensions) {
    return request_for(test_format("hypercube:%u", dimensions));
}

static Scene built(const ViewKind *kind, SceneRequest request) {
    Error error;
    Scene scene = {0};
    assert_ok(network_view_build(kind, &request, &scene, &error), error);
    return scene;
}

/* By object: how many shapes stand for it. The caller frees it. */
static uint32_t *tally(const Layer *layer, size_t count) {
    uint32_t *times = calloc(count + 1, sizeof *times);
    assert_non_null(times);
    for (size_t i = 0; i < layer->member_count; i++) {
        assert_in_range(layer->members[i], 0, count - 1);
        times[layer->members[i]]++;
    }
    return times;
}

static void assert_complete(const Scene *scene) {
    const Network *network = scene->request.network;
    size_t node_count = network->node_count + scene->request.has_front_end;
    uint32_t *nodes = tally(&scene->layers[LAYER_NODES], node_count);
    uint32_t *channels = tally(&scene->layers[LAYER_CHANNELS], network->channel_slots);
    uint32_t most = layer_is_aggregated(&scene->layers[LAYER_CHANNELS]) ? 1 : 2;
    for (NodeId node = 0; node < node_count; node++)
        if (!nodes[node])
            fail_msg("%s: node %u has no shape", network->spec, node);
    for (ChannelId channel = 0; channel < network->channel_slots; channel++)
        if (network_has_channel(network, channel) != (channels[channel] > 0) ||
            channels[channel] > most)
            fail_msg("%s: channel %u has %u shapes", network->spec, channel, channels[channel]);
    free(nodes);
    free(channels);
    const Layer *layer = &scene->layers[LAYER_NODES];
    for (size_t i = 0; i < layer->count; i++) {
        Bounds bounds = figure_bounds(&layer->figures[i]);
        assert_true(bounds.left >= 0 && bounds.right <= scene->request.width);
        assert_true(bounds.top >= 0 && bounds.bottom <= scene->request.height);
    }
}

static void every_view_has_every_node_and_channel_of_a_cube(void **state) {
    (void)state;
    for (size_t i = 0; i < view_kind_count(); i++)
        for (uint32_t dimensions = 0; view_kind_at(i)->network && dimensions <= 10; dimensions++) {
            SceneRequest request = cube_request(dimensions);
            request.has_front_end = dimensions % 2;
            request.order = dimensions % 3 ? ORDER_NATURAL : ORDER_GRAY;
            request.labels = dimensions % 4 ? LABELS_DECIMAL : LABELS_BINARY;
            Scene scene = built(view_kind_at(i), request);
            if (draws_cubes(view_kind_at(i))) {
                assert_string_equal(scene.refusal, "");
                assert_complete(&scene);
            } else {
                assert_contains(scene.refusal, "The torus view can draw");
            }
            scene_free(&scene);
        }
}

static void assert_complete_or_refused(SceneRequest request) {
    for (size_t i = 0; i < view_kind_count(); i++) {
        if (!view_kind_at(i)->network)
            continue;
        Scene scene = built(view_kind_at(i), request);
        if (scene.refusal[0]) {
            assert_string_not_equal(view_kind_at(i)->name, "torus");
            assert_contains(scene.refusal, view_kind_at(i)->name);
            assert_contains(scene.refusal, request.network->title.text);
            assert_int_equal(scene.layers[LAYER_NODES].count, 0);
        } else {
            assert_complete(&scene);
        }
        scene_free(&scene);
    }
}

static void other_networks_are_drawn_whole_or_refused_by_name(void **state) {
    (void)state;
    for (uint32_t dimensions = 11; dimensions <= 16; dimensions++)
        assert_complete_or_refused(cube_request(dimensions));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_complete_or_refused(request_for(shapes[i]));
}

static void each_fabric_has_a_default_view_that_the_others_name(void **state) {
    (void)state;
    const char *const cases[][2] = {{"switch:1", "tree"},
                                    {"switch:4", "tree"},
                                    {"switch:3000", "pods"},
                                    {"fattree:6x4/1x3", "tree"},
                                    {"fattree:2x2x2x2", "tree"},
                                    {"fattree:4x3/2x2/2x3", "tree"},
                                    {"fattree:8x8x16", "pods"},
                                    {"fattree:4x4x4x4/1x2x3x2/1x2x1x2", "pods"},
                                    {"dragonfly:4x5x2", "groups"},
                                    {"dragonfly:1x1x1", "groups"},
                                    {"dragonfly:3x2x2x2", "groups"},
                                    {"dragonfly:9x3x4x2", "groups"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SceneRequest request = request_for(cases[i][0]);
        assert_string_equal(view_kind_for_part(request.network, &request.part)->name, cases[i][1]);
        for (size_t k = 0; k < view_kind_count() && view_kind_at(k)->network; k++) {
            Scene scene = built(view_kind_at(k), request);
            if (scene.refusal[0]) {
                assert_string_not_equal(view_kind_at(k)->name, cases[i][1]);
                assert_contains(scene.refusal, test_format("The %s view can draw", cases[i][1]));
            } else {
                assert_complete(&scene);
            }
            scene_free(&scene);
            SceneRequest tiny = request;
            tiny.width = 1 + (int)i;
            tiny.height = 3;
            scene = built(view_kind_at(k), tiny);
            scene_free(&scene);
        }
    }
}

static void a_job_is_drawn_as_the_links_on_its_routes_with_every_rank(void **state) {
    (void)state;
    const char *const sites[] = {"fattree:4x4x8", "fattree:4x4x8/1x2x1", "dragonfly:6x2x3x2"};
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        Error error;
        Placement placement;
        PlacementRequest job = {.topology = sites[i], .placement = "block:4", .rank_count = 72};
        assert_ok(placement_build(&job, &placement, &error), error);
        SceneRequest request = request_for(sites[i]);
        request.placement = &placement;
        assert_ok(network_part_find(&placement, &request.part, &error), error);
        assert_int_equal(request.part.node_count, 18);
        ViewSpec views[] = {view_spec_automatic(), view_spec_default(kind_named("cube"))};
        assert_true(views_follow_network(views, 2, &placement));
        assert_ptr_equal(views[1].kind, kind_named("cube"));
        Scene scene = built(views[0].kind, request);
        assert_true(scene.rank_count >= 72);
        uint32_t slots = request.network->channel_slots;
        uint32_t *drawn = tally(&scene.layers[LAYER_CHANNELS], slots);
        bool *used = calloc(slots, sizeof *used);
        assert_non_null(used);
        for (uint32_t pair = 0; pair < 18 * 18; pair++) {
            ChannelId hop;
            for (Route route = route_between(request.network, pair / 18, pair % 18);
                 route_next(&route, &hop);)
                used[hop] = used[hop ^ 1] = true;
        }
        for (ChannelId channel = 0; channel < slots; channel++)
            assert_int_equal(drawn[channel], used[channel]);
        free(used);
        free(drawn);
        scene_free(&scene);
        network_part_free(&request.part);
        placement_free(&placement);
    }
}

static NodeId nearest_node(const Scene *scene, FloatPoint spot, double *distance) {
    const Layer *layer = &scene->layers[LAYER_NODES];
    NodeId nearest = 0;
    *distance = INFINITY;
    for (size_t i = 0; i < layer->count; i++) {
        double off = figure_distance(&layer->figures[i], WEIGHT_IDLE, (Point){spot.x, spot.y});
        if (off < *distance) {
            *distance = off;
            nearest = layer->members[i];
        }
    }
    return nearest;
}

/* A stub or a spoke touches a node at one end only. */
static void assert_arrows_join_their_nodes(const char *view, SceneRequest request) {
    Scene scene = built(kind_named(view), request);
    const Layer *layer = &scene.layers[LAYER_CHANNELS];
    assert_true(layer->count >= request.network->channel_count);
    for (size_t i = 0; i < layer->count; i++) {
        double tail = 0, head = 0;
        NodeId from = nearest_node(&scene, layer->figures[i].from, &tail);
        NodeId to = nearest_node(&scene, layer->figures[i].to, &head);
        if (fmin(tail, head) >= 7)
            fail_msg("%s of %s: an arrow is %.1f from its nodes", view, request.network->spec,
                     fmin(tail, head));
        if (tail < 7)
            assert_int_equal(from, network_channel_from(request.network, layer->members[i]));
        if (head < 7)
            assert_int_equal(to, network_channel_to(request.network, layer->members[i]));
    }
    scene_free(&scene);
}

static void an_arrow_runs_from_its_sender_to_its_receiver(void **state) {
    (void)state;
    const char *const views[] = {"torus", "karnaugh", "cube", "circle", "butterfly", "cycles"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        for (uint32_t dimensions = 1; dimensions <= 5; dimensions++) {
            SceneRequest request = cube_request(dimensions);
            request.order = dimensions % 2 ? ORDER_GRAY : ORDER_NATURAL;
            assert_arrows_join_their_nodes(views[i], request);
        }
    for (uint32_t dimensions = 6; dimensions <= 7; dimensions++)
        assert_arrows_join_their_nodes("torus", cube_request(dimensions));
    for (size_t i = 0; i < 11; i++)
        assert_arrows_join_their_nodes("torus", request_for(shapes[i]));
}

static void labelled_nodes_do_not_overlap(void **state) {
    (void)state;
    for (size_t kind = 0; kind < view_kind_count(); kind++)
        for (uint32_t step = 0; view_kind_at(kind)->network && step < 16; step++) {
            SceneRequest request = cube_request(1 + step / 2);
            request.labels = step % 2 ? LABELS_BINARY : LABELS_DECIMAL;
            Scene scene = built(view_kind_at(kind), request);
            const Layer *layer = &scene.layers[LAYER_NODES];
            for (size_t i = 0; scene.label_size > 0 && i < layer->count; i++) {
                const Figure *one = &layer->figures[i];
                for (size_t k = 0; k < i; k++)
                    if (figure_distance(&layer->figures[k], WEIGHT_IDLE, figure_middle(one)) <
                        (one->to.y - one->from.y) / 2)
                        fail_msg("%s of a %u-cube: nodes %u and %u", view_kind_at(kind)->name,
                                 request.network->dimensions, layer->members[i], layer->members[k]);
            }
            scene_free(&scene);
        }
}

static void node_0_has_no_stubs_on_a_cube(void **state) {
    (void)state;
    for (uint32_t dimensions = 4; dimensions <= 10; dimensions++) {
        SceneRequest request = cube_request(dimensions);
        Scene scene = built(kind_named("torus"), request);
        uint32_t *times = tally(&scene.layers[LAYER_CHANNELS], request.network->channel_slots);
        for (uint32_t port = 0; port < dimensions; port++)
            assert_int_equal(times[port], 1);
        free(times);
        scene_free(&scene);
    }
}

static void zoom_turns_aggregates_into_labelled_nodes_and_lists_only_those_in_sight(void **state) {
    (void)state;
    SceneRequest request = cube_request(16);
    Scene scene = built(kind_named("torus"), request);
    assert_true(layer_is_aggregated(&scene.layers[LAYER_CHANNELS]));
    assert_contains(scene.note, "worst channel");
    Point first = figure_middle(&scene.layers[LAYER_NODES].figures[500]);
    request.camera = (Camera){80 / scene.pitch, first.x / request.width, first.y / request.height};
    scene_free(&scene);

    scene = built(kind_named("torus"), request);
    assert_false(layer_is_aggregated(&scene.layers[LAYER_CHANNELS]));
    assert_in_range(scene.layers[LAYER_NODES].count, 20, 16 * 10);
    assert_true(scene.label_size >= 8);
    scene_free(&scene);
}

static void reducing_the_busy_finds_what_searching_each_aggregate_does(void **state) {
    (void)state;
    enum { SLOTS = 13 << 13, BUSY = 9000 };
    static double values[SLOTS];
    static uint32_t busy[BUSY];
    for (uint32_t i = 0; i < BUSY; i++) {
        busy[i] = i * 7919 % SLOTS;
        values[busy[i]] = 1 + i % 3;
    }
    Error error;
    Scene scene = built(kind_named("torus"), cube_request(13));
    const Layer *layer = &scene.layers[LAYER_CHANNELS];
    Reduction reduction = {0};
    assert_true(layer_is_aggregated(layer));
    assert_ok(reduction_prepare(&reduction, layer, SLOTS, &error), error);
    const uint32_t *shown = reduction_run(&reduction, layer, values, busy, BUSY);
    for (size_t shape = 0; shape < layer->count; shape++) {
        double most = 0;
        for (uint32_t i = layer->first[shape]; i < layer->first[shape + 1]; i++)
            most = fmax(most, values[layer->members[i]]);
        assert_true(values[shown[shape]] == most);
        assert_true(most == 0 || shown[shape] == aggregate_shown(layer, shape, false, values));
    }
    reduction_free(&reduction);
    scene_free(&scene);
}

/* The share of the tile's width or height, whichever is more, that nodes and channels cover. */
static double share_filled(const Scene *scene) {
    Bounds all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (LayerId id = 0; id < LAYER_COUNT; id++)
        for (size_t i = 0; i < scene->layers[id].count; i++) {
            Bounds one = figure_bounds(&scene->layers[id].figures[i]);
            all = (Bounds){fmin(all.left, one.left), fmin(all.top, one.top),
                           fmax(all.right, one.right), fmax(all.bottom, one.bottom)};
        }
    return fmax((all.right - all.left) / scene->request.width,
                (all.bottom - all.top) / scene->request.height);
}

static void small_networks_fill_their_tile(void **state) {
    (void)state;
    for (size_t i = 0; i < view_kind_count(); i++)
        for (uint32_t dimensions = 1;
             view_kind_at(i)->network && draws_cubes(view_kind_at(i)) && dimensions <= 4;
             dimensions++) {
            Scene scene = built(view_kind_at(i), cube_request(dimensions));
            if (share_filled(&scene) < 0.55)
                fail_msg("%s of a %u-cube fills %.2f", view_kind_at(i)->name, dimensions,
                         share_filled(&scene));
            scene_free(&scene);
        }
}

/* The tiles of the window on screens of 1600 x 900 and 1366 x 768. */
static void an_8_cube_numbers_its_nodes_on_a_small_screen(void **state) {
    (void)state;
    static const int tiles[][2] = {{1190, 530}, {1036, 450}};
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        SceneRequest request = cube_request(8);
        request.width = tiles[i][0];
        request.height = tiles[i][1];
        request.scale = 0.9;
        Scene scene = built(kind_named("torus"), request);
        size_t found = 0;
        for (size_t k = 0; k < scene.caption_count; k++) {
            const Caption *caption = &scene.captions[k];
            double distance;
            if (caption->align != ALIGN_LEFT || caption->text[0] == 'g')
                continue;
            NodeId node = nearest_node(
                &scene, (FloatPoint){(float)caption->at.x, (float)caption->at.y}, &distance);
            assert_string_equal(caption->text, test_format("%u", node));
            found += caption->size >= 8;
        }
        assert_int_equal(found, 2 * 256);
        scene_free(&scene);
    }
}

static void the_grids_of_a_5_cube_line_up_and_the_second_has_no_stubs(void **state) {
    (void)state;
    Scene scene = built(kind_named("torus"), cube_request(5));
    const Figure *nodes = scene.layers[LAYER_NODES].figures;
    Point first = figure_middle(&nodes[0]), second = figure_middle(&nodes[32]);
    for (size_t i = 0; i < 32; i++) {
        Point one = figure_middle(&nodes[i]), other = figure_middle(&nodes[32 + i]);
        assert_true(fabs((one.x - first.x) - (other.x - second.x)) <= 1);
        assert_true(fabs((one.y - first.y) - (other.y - second.y)) <= 1);
    }
    /* The first grid has 8 + 4 links that wrap around, each drawn twice in both directions. */
    assert_int_equal(scene.layers[LAYER_CHANNELS].count, 5 * 32 + 2 * 12);
    assert_true(scene.guide_count > 2 + 3 * 8 + 3 * 4); /* two panels, and dots in each empty gap */
    scene_free(&scene);
}

static void the_butterfly_takes_its_bands_in_the_order_given(void **state) {
    (void)state;
    static const uint8_t order[] = {2, 0, 1};
    SceneRequest request = cube_request(3);
    request.dimension_order = order;
    Scene scene = built(kind_named("butterfly"), request);
    const Figure *bands[3];
    for (size_t i = 0; i < 3; i++)
        bands[i] = scene_find(&scene, LAYER_CHANNELS,
                              network_channel_between(request.network, 0, 1U << order[i]));
    assert_true(bands[0]->to.y < bands[1]->from.y && bands[1]->to.y < bands[2]->from.y);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_has_every_node_and_channel_of_a_cube),
        cmocka_unit_test(other_networks_are_drawn_whole_or_refused_by_name),
        cmocka_unit_test(each_fabric_has_a_default_view_that_the_others_name),
        cmocka_unit_test(a_job_is_drawn_as_the_links_on_its_routes_with_every_rank),
        cmocka_unit_test(an_arrow_runs_from_its_sender_to_its_receiver),
        cmocka_unit_test(labelled_nodes_do_not_overlap),
        cmocka_unit_test(reducing_the_busy_finds_what_searching_each_aggregate_does),
        cmocka_unit_test(node_0_has_no_stubs_on_a_cube),
        cmocka_unit_test(zoom_turns_aggregates_into_labelled_nodes_and_lists_only_those_in_sight),
        cmocka_unit_test(small_networks_fill_their_tile),
        cmocka_unit_test(an_8_cube_numbers_its_nodes_on_a_small_screen),
        cmocka_unit_test(the_grids_of_a_5_cube_line_up_and_the_second_has_no_stubs),
        cmocka_unit_test(the_butterfly_takes_its_bands_in_the_order_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
