#include "support/support.h"

#include "base/random.h"
#include "color/scheme.h"

#include <string.h>

static Scheme *load(const char *name_or_path) {
    Error error;
    Scheme *scheme = scheme_load(name_or_path, &error);
    assert_ok(scheme, error);
    return scheme;
}

static Scheme *load_text(const char *text) {
    return load(test_write("given.colors", text));
}

static void colors_are_hex_or_names(void **state) {
    (void)state;
    static const struct {
        const char *text;
        Rgb color;
    } good[] = {{"#1aF", 0x11aaff}, {" #0A1b2C ", 0x0a1b2c}, {"Dark Grey", 0xa9a9a9}};
    Error error;
    Rgb color = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_ok(rgb_parse(span_of(good[i].text), &color, &error), error);
        assert_int_equal(color, good[i].color);
    }
    static const char *const bad[] = {"", "#", "#12345", "#12345g", "reddish"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(rgb_parse(span_of(bad[i]), &color, &error));
    assert_contains(error.text, "'reddish' is not a colour");
    /* Half the lightness of white is an eighth of its light. */
    assert_int_equal(rgb_mix(0x000000, 0xffffff, 0.5), 0x636363);
}

static void built_in_schemes_are_the_shipped_files(void **state) {
    (void)state;
    assert_string_equal(scheme_builtin_name(0), "dark");
    assert_true(scheme_builtin_count() >= 5);
    Scheme *usual = load(NULL);
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        Scheme *named = load(scheme_builtin_name(i));
        Scheme *file = load(test_format("colormaps/%s.colors", scheme_builtin_name(i)));
        assert_true(scheme_equal(named, file));
        assert_int_equal(scheme_equal(named, usual), i == 0);
        scheme_free(named);
        scheme_free(file);
    }
    scheme_free(usual);
}

static void a_file_gives_only_what_differs(void **state) {
    (void)state;
    Scheme *scheme = load_text("base = light\n"
                               "[channel.rate]\nrange = 1 KiB/s to 1 MiB/s\nstop = 32k: red\n"
                               "[rate]\nzero = navy\n"
                               "[category]\ncategory = std::sort: gold\n");
    assert_int_equal(scheme_theme(scheme)->background, 0xffffff);
    const ColorMap *map = scheme_map(scheme, PARAM_CHANNEL_RATE);
    assert_true(map->range.low == 1024 && map->range.high == 1048576);
    assert_int_equal(map->ramp.count, 1);
    assert_true(map->ramp.stops[0].position == 0.5);
    assert_int_equal(map->zero, 0x000080);
    assert_false(scheme_map(scheme, PARAM_PAIR_RATE)->range.fixed_high);
    Rgb color = 0;
    assert_true(colormap_find_category(scheme_map(scheme, PARAM_NODE_REGION), "std::sort", &color));
    assert_int_equal(color, 0xffd700);
    assert_true(colormap_find_category(scheme_map(scheme, PARAM_NODE_ACTIVITY), "wait", &color));
    scheme_free(scheme);
}

static void damage_is_reported_with_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"# nothing\n", ": the file holds no colours"},
        {"version = 2\n", ":1: "},
        {"base = sepia\n", ":1: unknown base 'sepia'; the built-in schemes are dark"},
        {"[theme]\ntext = red\n[scheme]\nbase = light\n", ":4: 'base' must come before"},
        {"zero = red\n", ":1: unknown key 'zero'"},
        {"\n[counts]\n", ":2: unknown section [counts]"},
        {"[channel.lode]\n", ":1: "},
        {"[count]\ncycle = red\n", ":2: unknown key 'cycle'"},
        {"[count]\nstop = 50% red\n", ":2: '50% red' has no colon"},
        {"[count]\nstop = 150%: red\n", ":2: a stop at 150% lies outside"},
        {"[count]\nstop = 2: red\n", ":2: a stop at a value needs a fixed range"},
        {"[time]\nrange = 0 to 2\nstop = 1: red\nscale = log\n", ":4: 'scale' must come before"},
        {"[count]\nrange = 5 to 5\n", ":2: a range must end above"},
        {"[count]\nrange = 0 to 1e300\n", ":2: a value is 0, or from"},
        {"[bytes]\nrange = 0 to 4 ms\n", ":2: '4 ms' is not a bytes value"},
        {"[category]\ncycle =\n", ":2: a cycle has 1 to"},
        {"[category]\ncategory = : red\n", ":2: a category needs a name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(scheme_load(test_write("bad.colors", cases[i][0]), &error));
        assert_contains(error.text, test_format("bad.colors%s", cases[i][1]));
        assert_int_equal(error.kind, ERROR_FAILURE);
    }
    Error error;
    assert_null(scheme_load("sepia", &error));
    assert_int_equal(error.kind, ERROR_USAGE);
}

static void edit_at_random(ColorMap *map, Random *random) {
    static const char *const names[] = {"a; b", "\"q\"", "x: y",        "#1",
                                        "7",    "MPI_*", "größe 🙂"};
    Error error;
    size_t stop = 0;
    Rgb color = (Rgb)random_below(random, 1 << 24);
    colormap_add_stop(map, random_unit(random), color, &stop);
    colormap_delete_stop(map, random_below(random, 9));
    map->stepped = random_below(random, 2);
    map->logarithmic = random_below(random, 2);
    map->range = (ValueRange){random_below(random, 2), random_below(random, 2), random_unit(random),
                              (double)(1 + random_below(random, 9)) * 1024000};
    map->above = random_below(random, 2) ? color : RGB_UNSET;
    map->cycle.count = 1 + random_below(random, COLORMAP_MOST_CYCLE);
    colormap_drop_category(map, "wait");
    assert_ok(
        colormap_set_category(map, names[random_below(random, COUNT_OF(names))], color, &error),
        error);
}

static void edits_survive_save_and_load(void **state) {
    (void)state;
    Random random = {11};
    Error error;
    Scheme *scheme = load("contention");
    scheme_drop_override(scheme, PARAM_NODE_REGION);
    for (int round = 0; round < 40; round++) {
        Scheme *before = scheme_copy(scheme, &error);
        assert_true(scheme_equal(before, scheme));
        const Parameter *parameter =
            parameter_get((ParameterId)random_below(&random, PARAMETER_COUNT));
        ColorMap map = *scheme_map(scheme, parameter->id);
        edit_at_random(&map, &random);
        assert_ok(round % 2 ? scheme_set_override(scheme, parameter->id, &map, &error)
                            : scheme_set_type_map(scheme, parameter->type, &map, &error),
                  error);
        assert_false(scheme_equal(before, scheme));
        assert_ok(scheme_save(scheme, test_path("saved.colors"), &error), error);
        Scheme *loaded = load(test_path("saved.colors"));
        assert_true(scheme_equal(loaded, scheme));
        scheme_free(loaded);
        scheme_free(before);
    }
    scheme_free(scheme);
}

static void an_override_follows_its_type_in_all_else(void **state) {
    (void)state;
    Error error;
    Scheme *scheme = load(NULL);
    ColorMap map = *scheme_type_map(scheme, TYPE_COUNT);
    map.zero = 0x010203;
    assert_ok(scheme_set_override(scheme, PARAM_NODE_QUEUE, &map, &error), error);
    map.zero = 0x040506;
    map.stepped = true;
    assert_ok(scheme_set_type_map(scheme, TYPE_COUNT, &map, &error), error);
    assert_int_equal(scheme_map(scheme, PARAM_NODE_QUEUE)->zero, 0x010203);
    assert_true(scheme_map(scheme, PARAM_NODE_QUEUE)->stepped);
    scheme_drop_override(scheme, PARAM_NODE_QUEUE);
    assert_int_equal(scheme_map(scheme, PARAM_NODE_QUEUE)->zero, 0x040506);
    map.range = (ValueRange){true, true, 3, 2};
    assert_false(scheme_set_type_map(scheme, TYPE_COUNT, &map, &error));
    scheme_free(scheme);
}

static void stops_stay_in_order(void **state) {
    (void)state;
    ColorMap map = colormap_plain();
    size_t stop = 0;
    assert_true(colormap_add_stop(&map, 0.25, 0xff0000, &stop));
    assert_int_equal(stop, 1);
    assert_int_equal(colormap_move_stop(&map, 0, 0.75), 1);
    assert_int_equal(colormap_color_at(&map, 0), 0xff0000);
    assert_true(colormap_delete_stop(&map, 0) && colormap_delete_stop(&map, 0));
    assert_false(colormap_delete_stop(&map, 0));
    while (colormap_add_stop(&map, -3, 0, &stop))
        assert_true(map.ramp.stops[stop].position == 0);
    assert_int_equal(map.ramp.count, COLORMAP_MOST_STOPS);
}

static void a_long_name_still_finds_its_color(void **state) {
    (void)state;
    char name[400] = "";
    memset(name, 'x', sizeof name - 1);
    ColorMap map = colormap_plain();
    Error error;
    Rgb color = 0;
    assert_ok(colormap_set_category(&map, name, 7, &error), error);
    assert_true(colormap_find_category(&map, name, &color));
    assert_int_equal(color, 7);
    colormap_drop_category(&map, name);
    assert_false(colormap_find_category(&map, name, &color));

    /* The cut falls inside a character of two bytes. */
    name[CATEGORY_NAME_SIZE - 3] = "é"[0];
    name[CATEGORY_NAME_SIZE - 2] = "é"[1];
    assert_ok(colormap_set_category(&map, name, 7, &error), error);
    assert_true(colormap_find_category(&map, name, &color));
}

static void values_take_the_units_that_filters_do(void **state) {
    (void)state;
    static const struct {
        ValueType type;
        const char *text;
        double value;
    } good[] = {
        {TYPE_BYTES, "1.5 KiB", 1536}, {TYPE_BYTES, "2TB", 2e12}, {TYPE_BYTES, "1e3", 1000},
        {TYPE_RATE, "3 MB /s", 3e6},   {TYPE_TIME, "2", 2e9},     {TYPE_TIME, "20 µs", 2e4},
        {TYPE_TIME, "5 msec", 5e6},    {TYPE_COUNT, "2k", 2000},  {TYPE_FRACTION, "50 %", 0.5}};
    Error error;
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_ok(value_parse(good[i].type, span_of(good[i].text), &value, &error), error);
        assert_true(value == good[i].value);
    }
    assert_false(value_parse(TYPE_BYTES, span_of("4 ms"), &value, &error));
    assert_false(value_parse(TYPE_TIME, span_of("4 KiB"), &value, &error));
    assert_false(value_parse(TYPE_TIME, span_of("ms"), &value, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_take_the_units_that_filters_do),
        cmocka_unit_test(colors_are_hex_or_names),
        cmocka_unit_test(built_in_schemes_are_the_shipped_files),
        cmocka_unit_test(a_file_gives_only_what_differs),
        cmocka_unit_test(damage_is_reported_with_line_and_cause),
        cmocka_unit_test(edits_survive_save_and_load),
        cmocka_unit_test(an_override_follows_its_type_in_all_else),
        cmocka_unit_test(stops_stay_in_order),
        cmocka_unit_test(a_long_name_still_finds_its_color),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
