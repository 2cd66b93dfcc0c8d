/* Light colours for print keep what the user chose. */
#include "support/support.h"

#include "color/light.h"

static Scheme *load(const char *name) {
    Error error;
    Scheme *scheme = scheme_load(name, &error);
    assert_ok(scheme, error);
    return scheme;
}

static Scheme *lightened(const char *name) {
    Error error;
    Scheme *own = load(name), *light = scheme_lightened(own, &error);
    assert_ok(light, error);
    scheme_free(own);
    return light;
}

static void the_default_becomes_the_light_scheme_and_a_light_one_stays(void **state) {
    (void)state;
    const char *const pairs[][2] = {{"dark", "light"}, {"light", "light"}, {"grey", "grey"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Scheme *made = lightened(pairs[i][0]), *wanted = load(pairs[i][1]);
        assert_int_equal(scheme_fingerprint(made), scheme_fingerprint(wanted));
        scheme_free(made);
        scheme_free(wanted);
    }
}

static void the_scale_the_range_and_the_stops_stay(void **state) {
    (void)state;
    Scheme *scheme = lightened(test_write("own.colors", "[channel.load]\n"
                                                        "scale = linear\n"
                                                        "range = 1 to 9\n"
                                                        "blend = stepped\n"
                                                        "stop = 0%: #00a000\n"
                                                        "stop = 30%: #ffffff\n"
                                                        "stop = 80%: #ff0000\n"
                                                        "above = #800080\n"
                                                        "[bytes]\n"
                                                        "range = 0 to 4096\n"
                                                        "scale = linear\n"
                                                        "[node.activity]\n"
                                                        "category = wait: #ff00ff\n"));
    Scheme *light = load("light");
    assert_int_equal(scheme_theme(scheme)->background, 0xffffff);
    const ColorMap *map = scheme_map(scheme, PARAM_CHANNEL_LOAD);
    assert_true(!map->logarithmic && map->stepped && map->range.fixed_high);
    assert_true(map->range.low == 1 && map->range.high == 9 && map->ramp.count == 3);
    assert_true(map->ramp.stops[1].position == 0.3 && map->ramp.stops[2].position == 0.8);
    assert_int_equal(map->ramp.stops[0].color, 0x00a000);
    assert_true(rgb_distance(map->ramp.stops[1].color, 0xffffff) > 0.1);
    assert_int_equal(map->ramp.stops[2].color, 0xff0000);
    assert_int_equal(map->above, 0x800080);
    assert_int_equal(map->zero, scheme_map(light, PARAM_CHANNEL_LOAD)->zero);

    const ColorMap *bytes = scheme_map(scheme, PARAM_PAIR_TOTAL_BYTES);
    assert_true(!bytes->logarithmic && bytes->range.high == 4096);
    assert_int_equal(colormap_color_at(bytes, 1),
                     colormap_color_at(scheme_map(light, PARAM_PAIR_TOTAL_BYTES), 1));

    Rgb own, wanted;
    assert_true(colormap_find_category(scheme_map(scheme, PARAM_NODE_ACTIVITY), "wait", &own));
    assert_int_equal(own, 0xff00ff);
    colormap_find_category(scheme_map(scheme, PARAM_NODE_ACTIVITY), "compute", &own);
    colormap_find_category(scheme_map(light, PARAM_NODE_ACTIVITY), "compute", &wanted);
    assert_int_equal(own, wanted);
    scheme_free(scheme);
    scheme_free(light);
}

static void the_highest_value_stands_out_most_in_every_built_in_scheme(void **state) {
    (void)state;
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        Scheme *scheme = lightened(scheme_builtin_name(i));
        const Ramp *ramp = &scheme_map(scheme, PARAM_CHANNEL_LOAD)->ramp;
        double contrast = 0.15;
        for (size_t stop = 0; stop < ramp->count; stop++) {
            assert_true(rgb_distance(ramp->stops[stop].color, 0xffffff) > contrast);
            contrast = rgb_distance(ramp->stops[stop].color, 0xffffff);
        }
        scheme_free(scheme);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_becomes_the_light_scheme_and_a_light_one_stays),
        cmocka_unit_test(the_scale_the_range_and_the_stops_stay),
        cmocka_unit_test(the_highest_value_stands_out_most_in_every_built_in_scheme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
