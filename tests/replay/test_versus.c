#include "support/support.h"

#include "compose/composer.h"
#include "support/traces.h"
#include "views/table.h"

#include <string.h>

#define HEAD "time,node,event,peer,bytes,name\n"

/* The same two messages: one after the other, and then crowding 2 -> 0 and taking longer. */
static const char apart[] =
    HEAD "0,0,state,,,wait\n0,2,enter,,,pack\n0,2,send,0,100,\n1,0,recv,2,100,\n"
         "1,3,enter,,,solve\n1,3,send,0,200,\n2,0,recv,3,200,\n";
static const char crowded[] =
    HEAD "0,0,state,,,wait\n0,2,enter,,,solve\n0,2,send,0,100,\n"
         "0,3,enter,,,halo\n0,3,send,0,200,\n5,0,recv,2,100,\n6,0,recv,3,200,\n";

static const char *compare(const char *second, const char *option, const char *value) {
    Outcome outcome =
        SEECUBE("compare", test_write("apart", apart), test_write("other", second), option, value);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void planted_contention_is_named_as_the_cause(void **state) {
    (void)state;
    const char *words = compare(crowded, "--json", NULL);
    assert_contains(words, "other takes 3 times as long as apart: 6 s against 2 s.");
    assert_contains(words, "the same bytes between the same pairs of ranks: 300 B in 2 messages");
    assert_contains(words, "up to 2 messages are on one channel at once (2 → 0, at 0 s)");
    assert_contains(words, "The likely cause is contention");
    assert_contains(words, "\"cause\": \"contention\"");
    const char *figures = compare(crowded, "--csv", NULL);
    assert_contains(figures, "\nhop_bytes,500,500,1\n");
    assert_contains(figures, "\nflight_time,1.500001000,10.000001000,6.66666");
    assert_contains(figures, "\npeak_messages,1,2,2\n");
    assert_contains(figures, "\nwait_time,2.000000000,6.000000000,3\n");
    assert_string_equal(strchr(compare(crowded, "--csv", "--table=channels"), '\n'),
                        "\n2,0,1.500001000,10.000001000,300,300,1,2\n"
                        "3,2,1.000000000,6.000000000,200,200,1,1\n");
}

static void other_causes_are_not_called_contention(void **state) {
    (void)state;
    const char *words =
        compare(HEAD "0,2,send,0,100,\n1,0,recv,2,100,\n1,1,send,0,900,\n9,0,recv,1,900,\n",
                "--json", NULL);
    assert_contains(words, "The traffic differs for 2 pairs of ranks");
    assert_contains(words, "other sends more");
    assert_contains(words, "\"cause\": \"traffic\"");
    words =
        compare(HEAD "0,0,mark,,,a\n0,2,mark,,,a\n0,3,mark,,,a\n8,2,send,0,100,\n9,0,recv,2,100,\n"
                     "9,3,send,0,200,\n10,0,recv,3,200,\n",
                "--json", NULL);
    assert_contains(words, "Most of the difference is computing");
    assert_contains(words, "\"cause\": \"computing\"");
    words = compare(HEAD "0,3,send,0,100,\n4,0,recv,3,100,\n4,3,send,0,200,\n8,0,recv,3,200,\n",
                    "--json", "--topology=mesh:4");
    assert_contains(words, "hops is 3 in other, and 2.67 in apart");
    assert_contains(words, "\"cause\": \"unknown\"");
    words = compare(HEAD "0,7,send,0,300,\n8,0,recv,7,300,\n", "--json", NULL);
    assert_contains(words, "A likely cause is distance");
    assert_contains(words, "\"cause\": \"distance\"");
    assert_contains(compare(apart, "--json", NULL), "\"cause\": \"none\"");
}

/* The other ranks each send rank 1 a small message at once, which it picks up after computing. */
static const char *picked_up_at(const char *name, int time) {
    return test_write(name,
                      test_format("time_us,node,event,peer,bytes,name\n"
                                  "0,0,state,,,compute\n0,1,state,,,compute\n"
                                  "0,2,state,,,compute\n0,3,state,,,compute\n"
                                  "100,0,send,1,8\n100,2,send,1,8\n100,3,send,1,8\n"
                                  "101,0,state,,,idle\n101,2,state,,,idle\n101,3,state,,,idle\n"
                                  "%d,1,state,,,wait\n%d,1,recv,0,8\n%d,1,recv,2,8\n"
                                  "%d,1,recv,3,8\n%d,1,state,,,compute\n",
                                  time, time + 1, time + 2, time + 3, time + 3));
}

static void a_late_receiver_is_not_contention(void **state) {
    (void)state;
    const char *words =
        SEECUBE("compare", picked_up_at("prompt", 110), picked_up_at("late", 90000), "--json").out;
    assert_contains(words, "late takes 796 times as long as prompt");
    assert_contains(words, "\"cause\": \"imbalance\"");
    assert_contains(words, "rank 1 is late");
}

static void slower_links_are_not_contention(void **state) {
    (void)state;
    const char *slower = HEAD "0,0,state,,,wait\n0,2,send,0,100,\n0,3,send,0,200,\n"
                              "20,0,recv,2,100,\n24,0,recv,3,200,\n";
    const char *words =
        SEECUBE("compare", test_write("crowded", crowded), test_write("slow", slower), "--json")
            .out;
    assert_contains(words, "\"cause\": \"unknown\"");
    assert_contains(words, "the links of slow seem slower: 12.5 B/s against 50 B/s");
}

static void a_placement_changes_routes_but_not_the_traffic_matrix(void **state) {
    (void)state;
    const char *trace = test_write("apart", apart);
    /* Gray order swaps ranks 2 and 3: 100 bytes go two hops, and 200 one. */
    const char *figures = SEECUBE("compare", trace, "--versus-placement", "gray", "--csv").out;
    assert_contains(figures, "\npairs_that_differ,0,0,\nhop_bytes,500,400,0.8\n");
    assert_contains(SEECUBE("compare", trace, "--versus-topology", "mesh:4", "--csv").out,
                    "\nhop_bytes,500,800,1.6\n");
    assert_int_equal(SEECUBE("compare", trace).status, 2);
    assert_contains(SEECUBE("compare", trace, "--versus-topology", "ball").err, "second side: ");
}

static Rgb color_on(const Index *const sides[2], size_t side, const Scheme *scheme,
                    const char *region, double time) {
    Error error;
    PaletteSet *set = palette_set_new(&error);
    assert_ok(set, error);
    palette_set_bind(set, scheme, sides, side);
    const Palette *palette =
        palette_set_get(set, region ? PARAM_NODE_REGION : PARAM_CHANNEL_FLIGHT_TIME, &error);
    assert_ok(palette, error);
    const Names *names = trace_info(index_trace(sides[side]))->names;
    Rgb color = palette_color(palette, region ? names_find(names, span_of(region)) : time);
    palette_set_free(set);
    return color;
}

static Canvas painted(Composer *composer, const Frame *frame) {
    Error error;
    Canvas canvas;
    assert_ok(canvas_create(&canvas, 900, 500, &error) &&
                  composer_paint(composer, frame, &canvas, &error),
              error);
    return canvas;
}

static void both_sides_share_their_colors_and_pick_their_own_objects(void **state) {
    (void)state;
    Error error;
    Replay *replays[] = {test_replay(apart, NULL),
                         test_replay(crowded, OPTIONS("topology", "hypercube:3"))};
    const Index *const sides[] = {replays[0]->indexed->index, replays[1]->indexed->index};
    Scheme *scheme = scheme_load(NULL, &error);
    assert_int_equal(color_on(sides, 0, scheme, NULL, 2e9), color_on(sides, 1, scheme, NULL, 2e9));
    assert_int_not_equal(color_on(sides, 0, scheme, NULL, 2e9),
                         color_on(sides, 1, scheme, NULL, 11e9));
    assert_int_equal(color_on(sides, 0, scheme, "solve", 0),
                     color_on(sides, 1, scheme, "solve", 0));
    assert_int_not_equal(color_on(sides, 0, scheme, "pack", 0),
                         color_on(sides, 1, scheme, "halo", 0));

    ViewSpec view = view_spec_default(view_kind_at(0));
    Frame frame = {sampler_new(sides[0], &error), "a", &view, 1, scheme, 1,
                   {0, 6 * NANOS_PER_SECOND}};
    Sampler *second = sampler_new(sides[1], &error);
    Composer *used = composer_new(&error), *fresh = composer_new(&error);
    assert_ok(sampler_seek(frame.sampler, 1, 1, &error) && sampler_seek(second, 1, 1, &error),
              error);
    Canvas alone = painted(used, &frame);
    frame.versus = (FrameSide){second, "b"};
    Canvas one = painted(used, &frame), other = painted(fresh, &frame);
    assert_memory_equal(one.pixels, other.pixels, one.stride * 500 * sizeof(Rgb));
    for (size_t side = 0; side < 2; side++) {
        Box box = composer_side_box(used, side, 0);
        unsigned seen = 0;
        for (int y = box.y; y < box.y + box.height; y += 8)
            for (int x = box.x; x < box.x + box.width; x += 8) {
                Target target = composer_pick(used, &frame, x, y).target;
                seen |= target.kind == TARGET_NODE ? 1U << target.node : 0;
            }
        assert_int_equal(seen, side ? 0xff : 0xf);
    }
    canvas_destroy(&alone);
    canvas_destroy(&one);
    canvas_destroy(&other);
    composer_free(used);
    composer_free(fresh);
    sampler_free(frame.sampler);
    sampler_free(second);
    scheme_free(scheme);
    replay_close(replays[0]);
    replay_close(replays[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_contention_is_named_as_the_cause),
        cmocka_unit_test(other_causes_are_not_called_contention),
        cmocka_unit_test(a_late_receiver_is_not_contention),
        cmocka_unit_test(slower_links_are_not_contention),
        cmocka_unit_test(a_placement_changes_routes_but_not_the_traffic_matrix),
        cmocka_unit_test(both_sides_share_their_colors_and_pick_their_own_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
