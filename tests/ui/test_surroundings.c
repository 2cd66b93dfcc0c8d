/* The window on unusual keyboards, locales and servers. */
#include "ui/desktop.h"
#include "ui/sample.h"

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

static void it_takes_a_german_locale_and_an_emoji(void **state) {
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
    desktop_do(WORDS("click", "1"));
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
        DESKTOP_TEST(it_takes_a_german_locale_and_an_emoji),
        DESKTOP_TEST(every_dialog_opens_and_closes_and_text_grows),
        DESKTOP_TEST(keys_and_menus_work_with_num_lock_and_caps_lock),
        DESKTOP_TEST(the_controls_double_at_192_dpi),
        DESKTOP_TEST(it_draws_without_shared_memory),
        DESKTOP_TEST(it_draws_in_sixteen_bits),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
