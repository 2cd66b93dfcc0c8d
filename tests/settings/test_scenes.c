#include "support/support.h"

#include "settings/scenes.h"

#include <stdio.h>
#include <string.h>

static Settings loaded(const char *path) {
    Settings settings;
    Error error;
    assert_ok(settings_init(&settings, &error) && settings_load(&settings, path, &error), error);
    return settings;
}

static const char talk[] =
    "trace = a.csv\nfilter = tag == 1\nat = 5ms\ncolors = light\n"
    "[view]\nkind = cube\n"
    "[scene]\nname = Plain ; a comment\n"
    "[Scene]\nName = \"Two; of them\"\ntrace = runs/b.csv\ntrace = runs/c.csv\n"
    "filter =\nround = 2\nplacement = ./hosts\nselect = node:3\n"
    "[figure]\nname = Left\n[view]\nkind = waits\n[view]\nkind = torus\n"
    "labels = binary\n[colors.theme]\naccent = #123456\n"
    "[scene]\n";

static void check_talk(const Settings *settings, const char *folder) {
    assert_int_equal(settings->scene_count, 3);
    const Settings *plain = &settings->scenes[0].settings, *two = &settings->scenes[1].settings;
    assert_string_equal(settings->scenes[1].name, "Two; of them");
    assert_string_equal(settings->scenes[2].name, "Scene 3");
    assert_string_equal(plain->traces[0], test_path(test_format("%s/a.csv", folder)));
    assert_string_equal(plain->model.filter, "tag == 1");
    assert_string_equal(plain->views[0].kind->name, "cube");
    assert_int_equal(scheme_fingerprint(plain->scheme), scheme_fingerprint(settings->scheme));
    assert_true(two->trace_count == 2 && !two->model.filter && two->round == 2 && !plain->round);
    assert_string_equal(two->traces[1], test_path(test_format("%s/runs/c.csv", folder)));
    assert_string_equal(two->model.placement, test_path(test_format("%s/./hosts", folder)));
    assert_string_equal(two->figure.names[0], "Left");
    assert_string_equal(two->select, "node:3");
    assert_true(two->view_count == 2 && two->views[1].labels == LABELS_BINARY);
    assert_int_equal(scheme_theme(two->scheme)->accent, 0x123456);
    assert_int_equal(scheme_theme(two->scheme)->background,
                     scheme_theme(plain->scheme)->background);
}

static void scenes_start_from_the_top_and_survive_a_move(void **state) {
    (void)state;
    static const char *const files[] = {"a.csv", "runs/b.csv", "runs/c.csv", "hosts"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        test_write(test_format("talk/%s", files[i]), "");
    Settings settings = loaded(test_write("talk/talk.conf", talk));
    check_talk(&settings, "talk");
    Error error;
    assert_ok(settings_save(&settings, test_path("talk/talk.conf"), &error) &&
                  settings_save(&settings, test_path("elsewhere/talk.conf"), &error),
              error);
    settings_free(&settings);
    assert_null(strstr(test_read(test_path("talk/talk.conf"), NULL), "= /"));
    assert_contains(test_read(test_path("elsewhere/talk.conf"), NULL), "\ntrace = /");
    assert_int_equal(rename(test_path("talk"), test_path("moved")), 0);
    settings = loaded(test_path("moved/talk.conf"));
    check_talk(&settings, "moved");
    settings_free(&settings);
}

static void a_mistake_in_a_scene_names_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[scene]\nname = A\n[scene]\nname = a\n",
         "bad.conf:4: there is already a scene named 'A'"},
        {"[scene]\nname =\n", "bad.conf:2: a scene needs a name"},
        {"[scene]\nround = 0\n", "bad.conf:2: round: '0' is not the number of a round"},
        {"[scene]\ntext-scale = 2\n", "bad.conf:2: 'text-scale' is the same in all scenes"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Settings settings;
        Error error;
        assert_ok(settings_init(&settings, &error), error);
        assert_false(settings_load(&settings, test_write("bad.conf", cases[i][0]), &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(settings.scene_count, 0);
        settings_free(&settings);
    }
}

static const char *picture(Outcome outcome, size_t *size) {
    assert_int_equal(outcome.status, 0);
    return test_read(test_path("out.png"), size);
}

#define RENDER(size, ...)                                                                          \
    picture(SEECUBE("render", "--size", "400x300", "-o", test_path("out.png"), __VA_ARGS__), size)

static void assert_same(const char *one, const size_t *size, const char *other,
                        const size_t *other_size) {
    assert_int_equal(*size, *other_size);
    assert_memory_equal(one, other, *size);
}

static void render_draws_a_scene_and_options_win_over_it(void **state) {
    (void)state;
    const char *trace = test_write("s/x.csv", GENERATE("exchange", "-d", "3", "-o", "-").out);
    const char *file = test_write("s/s.conf", "[scene]\nname = First\ntrace = x.csv\nround = 2\n"
                                              "[view]\nkind = cube\n");
    size_t a, b;
    assert_same(RENDER(&a, "--config", file, "--scene", "first"), &a,
                RENDER(&b, trace, "--view", "cube", "--round", "2"), &b);
    assert_same(RENDER(&a, file, "--scene", "1", "--at", "1ms"), &a,
                RENDER(&b, trace, "--view", "cube", "--at", "1ms"), &b);
    Outcome refused = SEECUBE("render", file, "--scene", "Last", "-o", test_path("out.png"));
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "there is no scene 'Last'; the scenes are 'First'");
    assert_int_equal(SEECUBE("config", file, "-o", trace).status, 1);
}

static void a_saved_comparison_has_both_its_traces(void **state) {
    (void)state;
    const char *left = test_write("c/left.csv", GENERATE("exchange", "-d", "2", "-o", "-").out);
    const char *right = test_write("c/right.csv", GENERATE("hotspot", "-d", "2", "-o", "-").out);
    const char *file = test_path("c/both.conf");
    assert_int_equal(SEECUBE("config", left, "--versus", right, "-o", file).status, 0);
    size_t a, b;
    assert_same(RENDER(&a, "--config", file), &a, RENDER(&b, left, "--versus", right), &b);
}

static void the_example_talk_draws(void **state) {
    (void)state;
    Settings settings = loaded("traces/talk.conf");
    assert_true(settings.scene_count > 0);
    size_t size;
    for (size_t i = 0; i < settings.scene_count; i++)
        RENDER(&size, "traces/talk.conf", "--scene", settings.scenes[i].name);
    settings_free(&settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_start_from_the_top_and_survive_a_move),
        cmocka_unit_test(a_mistake_in_a_scene_names_its_line),
        cmocka_unit_test(render_draws_a_scene_and_options_win_over_it),
        cmocka_unit_test(a_saved_comparison_has_both_its_traces),
        cmocka_unit_test(the_example_talk_draws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
