/* What the window keeps between runs. */
#include "support/support.h"

#include "session/recent.h"
#include "session/session.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Settings settings;
static Error error;
static const char *folder;

static int setup(void **state) {
    (void)state;
    static int count;
    folder = test_format("xdg-%d", count++);
    setenv("XDG_STATE_HOME", test_path(folder), 1);
    return !settings_init(&settings, &error);
}

static int teardown(void **state) {
    (void)state;
    settings_free(&settings);
    return 0;
}

static const char *stored(const char *name) {
    return test_format("%s/seecube/%s", folder, name);
}

static void set(const char *key, const char *value) {
    assert_ok(settings_set(&settings, key, value, &error), error);
}

static bool add(const char *path) {
    return recent_add((InputPaths){&path, 1}, &settings, &error);
}

static const char *recent_names(void) {
    RecentTraces recent = {0};
    recent_load(&recent);
    const char *names = "";
    for (size_t i = 0; i < recent.count; i++)
        names = test_format("%s%s ", names, filename_base(recent.traces[i].inputs.paths[0]));
    recent_free(&recent);
    return names;
}

static void the_newest_trace_is_first_and_none_is_listed_twice(void **state) {
    (void)state;
    for (const char *name = "abcdefghijkd"; *name; name++)
        assert_ok(add(test_write(test_format("%c", *name), "")), error);
    assert_string_equal(recent_names(), "d k j i h g f e c ");
    assert_false(add("/dev/null"));
    assert_ok(recent_clear(&error), error);
    assert_string_equal(recent_names(), "");
    struct stat status;
    assert_int_equal(stat(test_path(stored(".")), &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
}

static void a_recent_trace_keeps_its_network_but_not_its_filter(void **state) {
    (void)state;
    set("topology", "torus:4x4");
    set("describe", "traces/described/monitor.desc");
    set("filter", "tag == 3");
    assert_ok(add("traces/described/monitor/"), error);
    RecentTraces recent = {0};
    recent_load(&recent);
    char path[PATH_MAX];
    assert_string_equal(recent.traces[0].inputs.paths[0],
                        realpath("traces/described/monitor", path));
    assert_string_equal(recent.traces[0].settings.description, test_format("%s.desc", path));
    assert_string_equal(recent.traces[0].settings.model.topology, "torus:4x4");
    assert_null(recent.traces[0].settings.model.filter);
    recent_free(&recent);
}

static void odd_names_come_back_as_they_were(void **state) {
    (void)state;
    static const char *const names[] = {"a ; b #1.csv", "\"Löser\" 🚀 ", "caf\xe9.csv", "[x]=y"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = test_write(names[i], "");
        assert_ok(add(path), error);
        assert_memory_equal(recent_names(), names[i], strlen(names[i]));
        assert_ok(session_save((InputPaths){&path, 1}, &settings, &(SessionDisplay){0}, &error),
                  error);
        LastSession session;
        assert_true(session_load(&session));
        assert_int_equal(access(session.settings.traces[0], F_OK), 0);
        assert_string_equal(filename_base(session.settings.traces[0]), names[i]);
        settings_free(&session.settings);
    }
}

static void damage_loses_only_what_it_touches(void **state) {
    (void)state;
    test_write(stored("recent"), "[trace]\npath = /a\n[trace]\npath = /b\nclock = 7\n[trace]\n"
                                 "[trace]\npath = c\n[trace]\npath = /d\n[trace]\npath = /e\n[tra");
    assert_string_equal(recent_names(), "a d ");
    test_write(stored("window"), "width = 900\nheight = -4\npanel = 1e99\nlog = 120\n\1\2");
    WindowSizes sizes = window_sizes_load();
    assert_true(sizes.width == 900 && sizes.height == 0 && sizes.panel == 0 && sizes.log == 120);
    LastSession session;
    test_write_bytes(stored("session.conf"), "\0\xff[view", 7);
    assert_false(session_load(&session));
    uint64_t known = 0;
    test_write(stored("unsaved.colors"), "[count]\nstop = ");
    assert_null(unsaved_colors_load(&known));
    assert_ok(unsaved_colors_store(settings.scheme, &known, &error), error);
}

static void a_session_resumes_without_a_file_that_is_gone(void **state) {
    (void)state;
    const char *trace = test_write("left.csv", ""), *other = test_write("right.csv", "");
    set("versus", other);
    set("at", "3ms");
    assert_ok(
        session_save((InputPaths){&trace, 1}, &settings, &(SessionDisplay){.log_shown = 1}, &error),
        error);
    assert_int_equal(unlink(other), 0);
    LastSession session;
    assert_true(session_load(&session));
    assert_null(session.settings.versus.trace);
    assert_string_equal(session.missing, "right.csv");
    assert_true(session.settings.at.value == 3000000 && session.display.log_shown);
    settings_free(&session.settings);
}

static void one_window_never_drops_the_unsaved_colours_of_another(void **state) {
    (void)state;
    uint64_t first = 0, second = 0, third = 0;
    Scheme *light = scheme_load("light", &error);
    assert_ok(unsaved_colors_store(light, &first, &error), error);
    assert_true(unsaved_colors_store(NULL, &second, &error));
    assert_false(unsaved_colors_store(settings.scheme, &second, &error));
    Scheme *kept = unsaved_colors_load(&third);
    assert_true(kept && scheme_equal(kept, light));
    assert_true(unsaved_colors_store(NULL, &third, &error));
    assert_null(unsaved_colors_load(&third));
    scheme_free(kept);
    scheme_free(light);
}

/* Each writer stores its own number in every part of the session. */
static bool write_and_read(int number, const char *path) {
    settings.at = (TimeSpec){TIME_ABSOLUTE, number};
    LastSession session;
    if (!add(path) ||
        !session_save((InputPaths){&path, 1}, &settings, &(SessionDisplay){.answer = number},
                      &error) ||
        !session_load(&session))
        return false;
    bool whole = session.settings.at.value == session.display.answer &&
                 filename_node(session.settings.traces[0]) == session.display.answer;
    settings_free(&session.settings);
    return whole;
}

static void windows_that_write_at_once_lose_and_mix_nothing(void **state) {
    (void)state;
    enum { WRITERS = 6, TURNS = 5 };
    for (int number = 1; number <= WRITERS; number++) {
        const char *path = test_write(test_format("run%d", number), "");
        pid_t child = fork();
        assert_true(child >= 0);
        if (child > 0)
            continue;
        int turn = 0;
        while (turn < TURNS && write_and_read(number, path))
            turn++;
        _exit(turn != TURNS);
    }
    for (int status, left = WRITERS; left > 0; left--)
        assert_true(wait(&status) > 0 && status == 0);
    for (int number = 1; number <= WRITERS; number++)
        assert_contains(recent_names(), test_format("run%d ", number));
}

static void the_folder_follows_the_xdg_rules(void **state) {
    (void)state;
    setenv("HOME", test_path("home"), 1);
    setenv("XDG_STATE_HOME", "relative", 1);
    assert_ok(window_sizes_save(&(WindowSizes){.width = 777}, &error), error);
    assert_contains(test_read(test_path("home/.local/state/seecube/window"), NULL), "width = 777");
    setenv("XDG_STATE_HOME", test_write("a-file", ""), 1);
    assert_false(window_sizes_save(&(WindowSizes){0}, &error));
    assert_int_equal(window_sizes_load().width, 0);
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(the_newest_trace_is_first_and_none_is_listed_twice),
        STORE_TEST(a_recent_trace_keeps_its_network_but_not_its_filter),
        STORE_TEST(odd_names_come_back_as_they_were),
        STORE_TEST(damage_loses_only_what_it_touches),
        STORE_TEST(a_session_resumes_without_a_file_that_is_gone),
        STORE_TEST(one_window_never_drops_the_unsaved_colours_of_another),
        STORE_TEST(windows_that_write_at_once_lose_and_mix_nothing),
        STORE_TEST(the_folder_follows_the_xdg_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
