/* The window on unusual keyboards, locales and servers. */
#include "ui/desktop.h"
#include "ui/sample.h"

#define RAMP(low) "[count]\nrange = 0 to 2.5\nstop = 12.5%: " low "\nstop = 100%: blue\n"

static void keys_and_menus_work_with_num_lock_and_caps_lock(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace()));
    PRESS("Num_Lock", "Caps_Lock", "Home", "m");
    desktop_await("time", "7000000");
    desktop_open_menu("p");
    PRESS("l");
    desktop_await("loop", "1");
    desktop_open_menu("f");
    PRESS("h");
    desktop_await("dialog", "Health report");
    PRESS("Escape");
    desktop_await("dialog", "");
    PRESS("space");
    desktop_await("playing", "1");
    PRESS("Num_Lock", "Caps_Lock");
    desktop_quit();
}

static void it_takes_a_missing_locale_and_an_emoji(void **state) {
    (void)state;
    setenv("LC_ALL", "de_DE.UTF-8", 1);
    desktop_launch(WORDS(sample_trace(), "--node", "region", "--at", "2.5ms", "--filter",
                         "region == \"Löser 🚀\""));
    unsetenv("LC_ALL");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--node", "region", "--at", "2.5ms", "--filter",
                               "region == \"Löser 🚀\""));
    PRESS("e", "n", "ctrl+f", "End"); /* the log, the inspector and the field all show the name */
    desktop_enter(" && tag == 7");
    desktop_await("filter", "region == \"Löser 🚀\" && tag == 7");
    desktop_quit();
}

/* The locale is built here, since few machines have it. On a German keypad the mark is a comma. */
static void a_real_german_locale_changes_no_number(void **state) {
    (void)state;
    if (RUN("localedef", "-i", "de_DE", "-f", "UTF-8", test_path("locales/de_DE.UTF-8")).status)
        skip();
    setenv("LOCPATH", test_path("locales"), 1);
    setenv("LC_ALL", "de_DE.UTF-8", 1);
    const char *mark = RUN("locale", "decimal_point").out;
    desktop_start("2000x900x24", NULL);
    desktop_launch(WORDS(sample_trace(), "--colors", test_write("start.colors", RAMP("red"))));
    unsetenv("LC_ALL");
    unsetenv("LOCPATH");
    assert_string_equal(mark, ",\n");

    PRESS("Num_Lock");
    desktop_open_dialog("t", "Go to time");
    PRESS("KP_2", "comma", "KP_5", "m", "s", "KP_Enter");
    desktop_await("time", "2500000");
    PRESS("ctrl+k");
    desktop_point(desktop_box("Colours", "remark"), 0.5, 0.5);
    PRESS("Return");
    desktop_enter("gold");
    desktop_open_dialog("ctrl+s", "Save colours");
    desktop_do(WORDS("mousemove", "1000", "8"));
    desktop_enter(test_path("saved.colors"));
    desktop_await_done();
    assert_contains(test_read(test_path("saved.colors"), NULL), "stop = 12.5%");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--at", "2.5ms", "--colors",
                               test_write("expected.colors", RAMP("gold"))));
    PRESS("Num_Lock");
    desktop_quit();
}

static void every_dialog_opens_and_closes_and_text_grows(void **state) {
    (void)state;
    static const char *const dialogs[][2] = {{"F1", "Keys and pointer"},
                                             {"F2", "Views, parameters and filters"},
                                             {"ctrl+shift+r", "Reading options"},
                                             {"s", "Speed"},
                                             {"w", "Averaging window"}};
    desktop_launch(WORDS(sample_trace()));
    Box before = desktop_box(NULL, "strip");
    PRESS("e", "F9", "ctrl+plus", "F9");
    for (size_t i = 0; i < COUNT_OF(dialogs); i++) {
        desktop_open_dialog(dialogs[i][0], dialogs[i][1]);
        PRESS("Escape");
    }
    assert_true(desktop_box(NULL, "strip").height > before.height);
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(sample_trace(), "--text-scale", "1.25"));
    desktop_quit();
}

static void the_controls_double_at_192_dpi(void **state) {
    (void)state;
    desktop_start("1920x1080x24", NULL);
    desktop_launch(WORDS(sample_trace(), "-xrm", "Xft.dpi: 192"));
    Box play = desktop_box(NULL, "play");
    assert_int_equal(play.width, 72);
    desktop_point(play, 0.5, 0.5);
    CLICK();
    desktop_await("playing", "1");
    desktop_quit();
}

static void it_draws_without_shared_memory(void **state) {
    (void)state;
    desktop_start("1280x800x24", WORDS("-extension", "MIT-SHM"));
    desktop_launch(WORDS(sample_trace()));
    assert_string_equal(desktop_state("shared"), "0");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(sample_trace()));
    desktop_quit();
}

static void it_draws_in_sixteen_bits(void **state) {
    (void)state;
    desktop_start("1280x800x16", NULL);
    desktop_launch(WORDS(sample_trace()));
    desktop_await_render(desktop_box(NULL, "picture"), 5, WORDS(sample_trace()));
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(it_takes_a_missing_locale_and_an_emoji),
        DESKTOP_TEST(every_dialog_opens_and_closes_and_text_grows),
        DESKTOP_TEST(keys_and_menus_work_with_num_lock_and_caps_lock),
        DESKTOP_TEST(a_real_german_locale_changes_no_number),
        DESKTOP_TEST(the_controls_double_at_192_dpi),
        DESKTOP_TEST(it_draws_without_shared_memory),
        DESKTOP_TEST(it_draws_in_sixteen_bits),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
