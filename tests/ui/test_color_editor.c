/* The colour editor, in the real window. What an edit should give is written as a colour file, and
 * the picture is compared with what `render` makes of that. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include "support/pictures.h"

#define EDITOR "Colours"
#define QUESTION "Unsaved colours"
#define STEPS "[count]\nscale = linear\nrange = 0 to 4\nblend = stepped\n"

/* At 3 ms one channel carries two messages, and another carries one. */
static const char *const red_and_blue = STEPS "stop = 0%: red\nstop = 100%: blue\n";

/* Wide enough for the editor to lie beside the main window. */
static int setup(void **state) {
    (void)state;
    desktop_start("2000x900x24", NULL);
    return 0;
}

static void expect(const char *colors) {
    desktop_await_render(
        desktop_box(NULL, "picture"), 0,
        WORDS(sample_trace(), "--at", "3ms", "--colors", test_write("expected.colors", colors)));
}

/* With no window manager, the keys go where the pointer is. */
static void to_editor(void) {
    desktop_point(desktop_box(EDITOR, "remark"), 0.5, 0.5);
}

static void to_main_window(void) {
    desktop_do(WORDS("mousemove", "1000", "8"));
}

static void launch(void) {
    desktop_launch(
        WORDS(sample_trace(), "--at", "3ms", "--colors", test_write("start.colors", red_and_blue)));
    PRESS("ctrl+k");
    to_editor();
}

static void type_color(const char *color) {
    PRESS("Return");
    desktop_enter(color);
}

static void an_edit_shows_at_once_and_survives_save_and_load(void **state) {
    (void)state;
    const char *gold = STEPS "stop = 0%: gold\nstop = 100%: blue\n", *path = test_path("my.colors");
    launch();
    type_color("gold");
    expect(gold);
    PRESS("ctrl+z");
    expect(red_and_blue);
    PRESS("ctrl+shift+z");
    expect(gold);
    desktop_open_dialog("ctrl+s", "Save colours");
    to_main_window();
    desktop_enter(path);
    desktop_await_done();
    desktop_quit(); /* with no question */

    launch();
    desktop_open_dialog("ctrl+o", "Load colours");
    to_main_window();
    desktop_enter(path);
    expect(gold);
    desktop_quit();
}

static void a_stop_is_added_and_dragged_in_one_step(void **state) {
    (void)state;
    launch();
    Box board = desktop_box(EDITOR, "board");
    Box ramp = {board.x + 102, board.y + board.height - 54, board.width - 166, 26};
    desktop_point(ramp, 0.8, 0.5);
    desktop_do(WORDS("mousedown", "1"));
    desktop_point(ramp, 0.6, 0.5);
    desktop_point(ramp, 0.497, 0.5);
    desktop_do(WORDS("mouseup", "1"));
    desktop_point(desktop_box(EDITOR, "Green"), 0.5, 0.5);
    CLICK();
    PRESS("End");
    expect(STEPS "stop = 0%: red\nstop = 50%: yellow\nstop = 100%: blue\n");
    PRESS("ctrl+z", "ctrl+z", "ctrl+z");
    expect(red_and_blue);
    desktop_quit();
}

static void the_keyboard_reaches_stops_overrides_and_the_theme(void **state) {
    (void)state;
    launch();
    PRESS("shift+Tab", "Right", "Tab", "Insert",
          "shift+Left"); /* an override, with a stop at 49% */
    type_color("#0f0");
    PRESS("ctrl+7");
    type_color("navy");
    expect(test_format("%s[channel.load]\nstop = 0%%: red\nstop = 49%%: #0f0\nstop = 100%%: blue\n"
                       "[theme]\nbackground = navy\n",
                       red_and_blue));
    desktop_open_dialog("ctrl+s", "Save colours");
    to_main_window();
    desktop_enter(test_path("keys.colors"));
    desktop_await_done();
    assert_contains(test_read(test_path("keys.colors"), NULL), "[channel.load]\nstop");
    desktop_quit();
}

static void unsaved_edits_are_not_lost_without_a_question(void **state) {
    (void)state;
    /* Another window's unsaved colours leave no room to keep these until the next start. */
    const char *folder = desktop_remember();
    RUN("mkdir", "-p", folder);
    RUN("cp", test_write("other.colors", STEPS), test_format("%s/unsaved.colors", folder));
    launch();
    type_color("white");
    PRESS("Escape");
    to_main_window();
    const char *const keys[] = {"ctrl+q", "ctrl+l"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        desktop_open_dialog(keys[i], QUESTION);
        PRESS("Escape");
    }
    desktop_await("dialog", "");
    expect(STEPS "stop = 0%: white\nstop = 100%: blue\n");

    desktop_open_menu("c");
    desktop_menu_key("s");
    PRESS("Return");
    desktop_await("dialog", QUESTION);
    PRESS("shift+Tab", "space"); /* Discard */
    expect("base = dark\n");
    desktop_quit();
}

static void the_question_can_save_first(void **state) {
    (void)state;
    launch();
    PRESS("Delete");
    desktop_open_dialog("ctrl+o", QUESTION);
    to_main_window();
    PRESS("Return");
    desktop_await("dialog", "Save colours");
    desktop_enter(test_path("kept.colors"));
    desktop_await("dialog", "Load colours");
    PRESS("Escape");
    expect(test_read(test_path("kept.colors"), NULL));
    expect(STEPS "stop = 100%: blue\n");
    desktop_quit();
}

static void the_fields_follow_one_another_by_tab(void **state) {
    (void)state;
    launch();
    PRESS("Right", "Tab", "2", "Tab");                  /* the blue stop goes to 2 */
    PRESS("Tab", "Tab", "Left", "Tab", "Right", "Tab"); /* smooth and logarithmic */
    PRESS("Tab", "1", "Tab", "3", "Tab");               /* from 1 to 3 */
    PRESS("Tab", "Tab");
    desktop_enter("no such colour");
    expect("[count]\nrange = 1 to 3\nstop = 0%: red\nstop = 50%: blue\n");
    PRESS("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "space"); /* Revert */
    expect(red_and_blue);
    desktop_quit();
}

static void edits_show_during_play_and_outlast_the_trace_and_the_window(void **state) {
    (void)state;
    Canvas green;
    Error error;
    assert_ok(canvas_create(&green, 2, 2, &error), error);
    canvas_clear(&green, 0x004000);
    const char *path = test_path("green.png");
    test_write_png(&green, path);
    canvas_destroy(&green);

    launch();
    Box corner = desktop_box(NULL, "picture");
    corner = (Box){corner.x + 2, corner.y + 2, 2, 2};
    to_main_window();
    PRESS("l");
    to_editor();
    PRESS("space", "ctrl+7");
    type_color("#004000");
    desktop_await_picture(corner, path, 0);
    desktop_await("playing", "1");

    PRESS("ctrl+1");
    to_main_window();
    desktop_open_dialog("ctrl+o", "Open a trace");
    desktop_enter(test_write("other.csv", "time,node,event,peer\n1,0,send,1\n2,1,recv,0\n"));
    desktop_await("trace", "other.csv");
    desktop_await_picture(corner, path, 0);
    desktop_close_window(EDITOR);
    desktop_open_dialog("ctrl+l", QUESTION);
    PRESS("Escape");
    desktop_await("dialog", "");
    PRESS("ctrl+k");
    to_editor();
    PRESS("ctrl+z");
    desktop_quit(); /* with nothing left to ask about */
}

static void max_ratio_and_hot_from_shape_an_automatic_range(void **state) {
    (void)state;
    launch();
    PRESS("Tab", "Tab", "Tab", "Tab", "Tab", "Right", "Tab", "Left"); /* logarithmic, automatic */
    PRESS("Tab", "Tab", "Tab", "5", "Tab");
    desktop_enter("9");
    expect("[count]\nblend = stepped\nspan = 5\nsevere = 9\nstop = 0%: red\nstop = 100%: blue\n");
    PRESS("ctrl+z", "ctrl+z", "ctrl+z", "ctrl+z");
    desktop_quit(); /* with nothing left to ask about */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(an_edit_shows_at_once_and_survives_save_and_load),
        DESKTOP_TEST(a_stop_is_added_and_dragged_in_one_step),
        DESKTOP_TEST(the_keyboard_reaches_stops_overrides_and_the_theme),
        DESKTOP_TEST(unsaved_edits_are_not_lost_without_a_question),
        DESKTOP_TEST(the_question_can_save_first),
        DESKTOP_TEST(the_fields_follow_one_another_by_tab),
        DESKTOP_TEST(edits_show_during_play_and_outlast_the_trace_and_the_window),
        DESKTOP_TEST(max_ratio_and_hot_from_shape_an_automatic_range),
    };
    return cmocka_run_group_tests(tests, setup, desktop_teardown);
}
