#include "support/support.h"

#include "color/palette.h"

#include <math.h>

static Palette *palette_of(const char *source, ParameterId parameter, Distribution distribution,
                           const Names *names) {
    Error error;
    Scheme *scheme = scheme_load(source, &error);
    assert_ok(scheme, error);
    Palette *palette = palette_new(scheme, parameter, &distribution, names, &error);
    assert_ok(palette, error);
    scheme_free(scheme);
    return palette;
}

static void values_take_the_colors_of_their_map(void **state) {
    (void)state;
    const char *file = test_write("a.colors", "[bytes]\nrange = 10 to 1000\nzero = blue\n"
                                              "below = green\nabove = red\n"
                                              "stop = 0%: black\nstop = 100%: white\n");
    Palette *palette = palette_of(file, PARAM_CHANNEL_BYTES, (Distribution){1, 1e9}, NULL);
    static const double values[] = {0, 9, 10, 100, 1000, 1001, INFINITY, NAN};
    static const Rgb colors[] = {0x0000ff, 0x00ff00, 0x000000, 0x636363,
                                 0xffffff, 0xff0000, 0xff0000, 0x0000ff};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(palette_color(palette, values[i]), colors[i]);
    assert_float_equal(palette_position(palette, 100), 0.5, 1e-6);
    palette_free(palette);
}

static void a_step_starts_exactly_at_its_value(void **state) {
    (void)state;
    const char *file = test_write("a.colors", "[count]\nscale = linear\nrange = 0 to 3\n"
                                              "blend = stepped\nstop = 0: red\nstop = 2: blue\n");
    Palette *palette = palette_of(file, PARAM_CHANNEL_LOAD, (Distribution){0}, NULL);
    assert_int_equal(palette_color(palette, 1.9999), 0xff0000);
    assert_int_equal(palette_color(palette, 2), 0x0000ff);
    palette_free(palette);
    palette = palette_of("contention", PARAM_CHANNEL_LOAD, (Distribution){0.1, 30}, NULL);
    assert_int_equal(palette_color(palette, 1e-9), palette_color(palette, 1));
    assert_int_not_equal(palette_color(palette, 1), palette_color(palette, 1.5));
    assert_int_not_equal(palette_color(palette, 1.5), palette_color(palette, 2));
    assert_int_equal(palette_color(palette, 2), palette_color(palette, 30));
    palette_free(palette);
}

static void only_real_contention_reaches_the_top(void **state) {
    (void)state;
    static const double peaks[] = {1e-4, 1, 2, 4, 32}, positions[] = {0.4, 0.4, 0.7, 1, 1};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        Palette *palette =
            palette_of(NULL, PARAM_CHANNEL_LOAD, (Distribution){1e-7, peaks[i]}, NULL);
        assert_float_equal(palette_position(palette, peaks[i]), positions[i], 1e-6);
        assert_float_equal(palette_position(palette, peaks[i] / 128), 0, 1e-6);
        assert_true(peaks[i] < 1 || palette_position(palette, 1) < 0.4001);
        palette_free(palette);
    }
}

static void any_trace_gives_a_sound_range(void **state) {
    (void)state;
    static const Distribution cases[] = {{0, 0}, {1, 1}, {4096, 4096}, {1e-18, 1e19}};
    const char *files[] = {NULL, test_write("a.colors", "[count]\nrange = 1e6 to auto\n"
                                                        "[bytes]\nrange = 0 to 1\n")};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(files); i++) {
        for (ParameterId id = PARAM_NODE_QUEUE; id <= PARAM_NODE_BUSY; id++) {
            Palette *palette = palette_of(files[i % 2], id, cases[i / 2], NULL);
            Scale scale = palette_scale(palette);
            assert_true(scale.low < scale.high && isfinite(scale.high));
            assert_true(scale.low > 0 || !scale.logarithmic);
            assert_int_not_equal(palette_color(palette, 1e-12), palette_idle_color(palette));
            palette_free(palette);
        }
    }
}

static void categories_go_by_name_then_in_turn(void **state) {
    (void)state;
    Error error;
    Names *names = names_new(&error);
    static const char *const regions[] = {"main", "MPI_Send", "MPI_Wait", "solve"};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        assert_ok(names_intern(names, span_of(regions[i]), &(NameId){0}, &error), error);
    const char *file = test_write("a.colors", "base = none\n[category]\ncycle = red, black, green\n"
                                              "category = MPI_Wait: white\ncategory = MPI_*: blue\n"
                                              "category = -7: gold\n");
    Distribution found = {.category_count = 3, .categories = {4, 3, 1}};
    Palette *palette = palette_of(file, PARAM_NODE_REGION, found, names);
    static const Rgb colors[] = {0x00ff00, 0x0000ff, 0xffffff, 0xff0000};
    for (size_t i = 0; i < COUNT_OF(colors); i++)
        assert_int_equal(palette_color(palette, (double)i + 1), colors[i]);
    assert_string_equal(palette_category(palette, 0).name, "solve");
    palette_free(palette);

    found = (Distribution){.category_count = 3, .categories = {2000, -7, 1000}};
    palette = palette_of(file, PARAM_CHANNEL_TAG, found, names);
    assert_int_equal(palette_color(palette, -7), 0xffd700);
    assert_int_equal(palette_color(palette, 1000), 0x000000);
    assert_int_equal(palette_color(palette, 2000), 0x00ff00);
    assert_int_equal(palette_color(palette, NAN), palette_idle_color(palette));
    assert_string_equal(palette_category(palette, 0).name, "-7");
    palette_free(palette);
    names_free(names);
}

/* Roughly as seen without green cones: red and green collapse into one yellow. */
static Rgb deuteranope(Rgb color) {
    double red = pow(color >> 16, 2.2), green = pow(color >> 8 & 0xff, 2.2);
    double blue = pow(color & 0xff, 2.2) + 0.022 * (green - red);
    Rgb yellow = (Rgb)pow(0.293 * red + 0.707 * green, 1 / 2.2);
    return yellow << 16 | yellow << 8 | (Rgb)fmin(255, pow(fmax(blue, 0), 1 / 2.2));
}

/* Black and white lie 1 apart on the axis of lightness, so the law of cosines gives it. */
static double lightness(Rgb color) {
    return (pow(rgb_distance(color, 0x000000), 2) - pow(rgb_distance(color, 0xffffff), 2) + 1) / 2;
}

static void shipped_ramps_rise_in_contrast_for_all_eyes(void **state) {
    (void)state;
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        Error error;
        Scheme *scheme = scheme_load(scheme_builtin_name(i), &error);
        double ground = lightness(scheme_theme(scheme)->background);
        for (ParameterId id = PARAM_NODE_QUEUE; id < PARAMETER_COUNT; id++) {
            const ColorMap *map = scheme_map(scheme, id);
            if (parameter_get(id)->type == TYPE_CATEGORY)
                continue;
            double contrast = fabs(lightness(map->zero) - ground);
            assert_true(contrast > 0.045);
            for (size_t stop = 0; stop < map->ramp.count; stop++) {
                double next = fabs(lightness(deuteranope(map->ramp.stops[stop].color)) - ground);
                if (next < contrast + (stop == 0 ? 0.1 : 0.03))
                    fail_msg("%s: stop %zu does not rise", scheme_builtin_name(i), stop);
                contrast = next;
            }
        }
        scheme_free(scheme);
    }
}

static void shipped_activities_differ_for_all_eyes(void **state) {
    (void)state;
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        const char *name = scheme_builtin_name(i);
        Palette *palette = palette_of(name, PARAM_NODE_ACTIVITY, (Distribution){0}, NULL);
        for (int one = ACTIVITY_COMPUTE; one < ACTIVITY_COUNT; one++) {
            for (int other = ACTIVITY_NONE; other < one; other++) {
                double distance = rgb_distance(deuteranope(palette_color(palette, one)),
                                               deuteranope(palette_color(palette, other)));
                if (distance < 0.065)
                    fail_msg("%s: activities %d and %d are %.3f apart", name, one, other, distance);
            }
        }
        palette_free(palette);
    }
}

/* Blocked ranks stand further from the background than any that compute, idle or have finished. */
static void shipped_schemes_set_work_rest_and_blocking_apart(void **state) {
    (void)state;
    static const Activity quiet[] = {ACTIVITY_COMPUTE, ACTIVITY_IDLE, ACTIVITY_NONE};
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        const char *name = scheme_builtin_name(i);
        Error error;
        Scheme *scheme = scheme_load(name, &error);
        assert_ok(scheme, error);
        Rgb ground = scheme_theme(scheme)->background;
        Palette *palette = palette_of(name, PARAM_NODE_ACTIVITY, (Distribution){0}, NULL);
        double blocked = fmin(rgb_distance(palette_color(palette, ACTIVITY_WAIT), ground),
                              rgb_distance(palette_color(palette, ACTIVITY_COLLECTIVE), ground));
        for (size_t k = 0; k < COUNT_OF(quiet); k++) {
            Rgb color = palette_color(palette, quiet[k]);
            double apart = rgb_distance(color, palette_color(palette, quiet[(k + 1) % 3]));
            if (apart < 0.11 || blocked < rgb_distance(color, ground) + 0.11)
                fail_msg("%s: %s is %.3f from the next, and blocking is too like it", name,
                         activity_names[quiet[k]], apart);
        }
        /* A timeline draws its arrows and the selection over the activities. */
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
            Rgb color = palette_color(palette, activity);
            if (fabs(lightness(color) - lightness(scheme_theme(scheme)->text)) < 0.29 ||
                rgb_distance(color, scheme_theme(scheme)->accent) < 0.12)
                fail_msg("%s: %s hides what is drawn over it", name, activity_names[activity]);
        }
        palette_free(palette);
        scheme_free(scheme);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_take_the_colors_of_their_map),
        cmocka_unit_test(a_step_starts_exactly_at_its_value),
        cmocka_unit_test(only_real_contention_reaches_the_top),
        cmocka_unit_test(any_trace_gives_a_sound_range),
        cmocka_unit_test(categories_go_by_name_then_in_turn),
        cmocka_unit_test(shipped_ramps_rise_in_contrast_for_all_eyes),
        cmocka_unit_test(shipped_activities_differ_for_all_eyes),
        cmocka_unit_test(shipped_schemes_set_work_rest_and_blocking_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
