#include "support/support.h"

#include "settings/settings.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static int set_up(void **state) {
    static Settings settings;
    Error error;
    *state = &settings;
    return settings_init(&settings, &error) ? 0 : -1;
}

static int tear_down(void **state) {
    settings_free(*state);
    return 0;
}

static void set(Settings *settings, const char *key, const char *value) {
    Error error;
    assert_ok(settings_set(settings, key, value, &error), error);
}

static void save_and_load(Settings *settings) {
    Error error;
    assert_ok(settings_save(settings, test_path("saved.conf"), &error), error);
    settings_free(settings);
    assert_ok(settings_init(settings, &error), error);
    assert_ok(settings_load(settings, test_path("saved.conf"), &error), error);
}

static void every_choice_survives_the_file(void **state) {
    Settings *settings = *state;
    const char *filter = "region == \"a ; b\" && bytes > 4k";
    set(settings, "view", "torus:node=queue:zoom=2.5:detached=yes,histogram:histogram=sizes");
    set(settings, "filter", filter);
    set(settings, "window", "2.5%");
    set(settings, "speed", "1.5ms");
    set(settings, "size", "640x480");
    set(settings, "flight", "model");
    save_and_load(settings);
    assert_int_equal(settings->view_count, 2);
    assert_int_equal(settings->views[0].node, PARAM_NODE_QUEUE);
    assert_true(settings->views[0].camera.zoom == 2.5 && settings->views[0].detached);
    assert_string_equal(settings->views[1].kind->name, "histogram");
    assert_int_equal(settings->views[1].subject, SUBJECT_SIZES);
    assert_string_equal(settings->model.filter, filter);
    assert_int_equal(time_spec_resolve(settings->window, 1000, 0), 25);
    assert_int_equal(settings->speed.per_second, 1500000);
    assert_true(settings->width == 640 && settings->height == 480 && settings->model.model_flights);
}

static void edited_colours_travel_inside_the_file(void **state) {
    Settings *settings = *state;
    Error error;
    set(settings, "colors", "light");
    assert_ok(settings_load(settings, test_write("edit.conf", "[colors.theme]\naccent = #123456\n"),
                            &error),
              error);
    uint64_t edited = scheme_fingerprint(settings->scheme);
    save_and_load(settings);
    assert_int_equal(scheme_theme(settings->scheme)->accent, 0x123456);
    assert_int_equal(scheme_fingerprint(settings->scheme), edited);
}

static void a_mistake_names_its_line_and_changes_nothing(void **state) {
    Settings *settings = *state;
    const char *cases[][2] = {
        {"loop = yes\nspead = 1\n", "bad.conf:2: unknown setting 'spead'"},
        {"loop = yes\n[view]\nkind = donut\n", "bad.conf:3: unknown view 'donut'"},
        {"loop = yes\n[view]\nspeed = 1\n", "bad.conf:3: 'speed' is a setting of all views"},
        {"loop = yes\nsize = 5x5\n", "bad.conf:2: size: '5x5' is not a size"},
        {"loop = yes\n[veiw]\n", "bad.conf:2: unknown section"},
        {"version = 99\nloop = yes\n", "bad.conf:1: this settings file is of version 99"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(settings_load(settings, test_write("bad.conf", cases[i][0]), &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(error.kind, ERROR_FAILURE);
        assert_true(!settings->loop && settings->view_count == 1);
    }
}

static void named_files_are_found_beside_the_settings(void **state) {
    Settings *settings = *state;
    Error error;
    const char *placement = test_write("project/ranks.txt", "0 1\n");
    assert_ok(
        settings_load(settings, test_write("project/a.conf", "placement = ranks.txt\n"), &error),
        error);
    assert_string_equal(settings->model.placement, placement);
}

/* A folder that MPI jobs are run from often has a file called hosts. */
static void a_word_is_not_taken_for_a_file_of_its_name(void **state) {
    Settings *settings = *state;
    Error error;
    char home[PATH_MAX];
    test_write("job/hosts", "alpha slots=4\n");
    test_write("job/light", "no colours\n");
    assert_ok(settings_load(settings,
                            test_write("job/a.conf", "placement = hosts\ncolors = light\n"),
                            &error),
              error);
    assert_string_equal(settings->model.placement, "hosts");
    assert_true(getcwd(home, sizeof home) && chdir(test_path("job")) == 0);
    save_and_load(settings);
    assert_int_equal(chdir(home), 0);
    assert_string_equal(settings->model.placement, "hosts");
}

static void an_empty_kind_is_the_default_view(void **state) {
    Settings *settings = *state;
    Error error;
    assert_ok(settings_load(settings, test_write("a.conf", "[view]\nkind =\n"), &error), error);
    assert_string_equal(settings->views[0].kind->name, "torus");
}

static void the_written_file_shows_every_key(void **state) {
    Settings *settings = *state;
    set(settings, "view", "torus,circle,matrix,histogram");
    save_and_load(settings);
    const char *text = test_read(test_path("saved.conf"), NULL);
    for (size_t i = 0; i < settings_key_count(); i++) {
        const char *name = settings_key_at(i)->name;
        assert_contains(text, strcmp(name, "view") == 0 ? "\n[view]" : test_format("\n%s =", name));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_choice_survives_the_file, set_up, tear_down),
        cmocka_unit_test_setup_teardown(edited_colours_travel_inside_the_file, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_mistake_names_its_line_and_changes_nothing, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(named_files_are_found_beside_the_settings, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_word_is_not_taken_for_a_file_of_its_name, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_empty_kind_is_the_default_view, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_written_file_shows_every_key, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
