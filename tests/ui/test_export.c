/* The export dialog, in the real window. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <sys/stat.h>
#include <unistd.h>

/* How many times Tab leads from the file's name to a control, with one trace open. */
enum {
    TO_KINDS = 2,
    TO_FORMAT = 5,
    TO_PIXELS,
    TO_TITLE,
    TO_TEXT_SIZE,
    TO_WIDTH,
    TO_NO_HEADER = 11
};
enum { TO_FRAMES = TO_PIXELS + 3, TO_LENGTH = TO_FRAMES };

static void tab(int times) {
    const char *keys[32] = {NULL};
    for (int i = 0; i < abs(times); i++)
        keys[i] = times > 0 ? "Tab" : "shift+Tab";
    desktop_press(keys);
}

/* In place of the field's text. */
static void type(const char *text) {
    PRESS("ctrl+a", "BackSpace");
    desktop_do(WORDS("type", "--delay", "0", text));
}

static void open_export(const char *path) {
    desktop_open_dialog("ctrl+e", "Export");
    type(path);
}

static void assert_same_bytes(const char *one, const char *other) {
    assert_int_equal(RUN("cmp", one, other).status, 0);
}

static void an_export_equals_render_with_the_saved_settings(void **state) {
    (void)state;
    const char *exported = test_path("exported.png"), *rendered = test_path("rendered.png");
    const char *settings = test_path("saved.conf");
    desktop_launch(WORDS(sample_trace(), "--view", "torus,timeline", "--colors", "light", "--size",
                         "640x400"));
    PRESS("plus", "Home", "period", "i", "Right", "ctrl+n");
    desktop_await("views", "torus,timeline,torus");
    desktop_open_dialog("ctrl+e", "Export");
    desktop_enter(exported);
    desktop_await_done();
    desktop_open_dialog("ctrl+s", "Save settings");
    desktop_enter(settings);
    desktop_await_done();
    const char *time = desktop_state("time");
    desktop_quit();

    assert_int_equal(SEECUBE("render", sample_trace(), "--config", settings, "-o", rendered).status,
                     0);
    size_t exported_size, rendered_size;
    const char *ours = test_read(exported, &exported_size);
    const char *theirs = test_read(rendered, &rendered_size);
    assert_int_equal(exported_size, rendered_size);
    assert_memory_equal(ours, theirs, exported_size);

    desktop_launch(WORDS(sample_trace()));
    desktop_open_dialog("ctrl+l", "Load settings");
    desktop_enter(settings);
    desktop_await("views", "torus,timeline,torus");
    assert_string_equal(desktop_state("time"), time);
    assert_string_equal(desktop_state("from"), "1000000");
    desktop_quit();
}

static void a_figure_for_print_leaves_the_window_dark_and_is_remembered(void **state) {
    (void)state;
    const char *exported = test_path("print.pdf"), *rendered = test_path("rendered.pdf");
    desktop_launch(WORDS(sample_trace(), "--select", "message:0,3"));
    desktop_await_part("selection", "Message");
    open_export(exported);
    tab(TO_TITLE);
    type("Three <messages>");
    tab(1);
    type("7");
    tab(1);
    type("8.5cm");
    tab(TO_NO_HEADER + 1 - TO_WIDTH);
    PRESS("space", "Tab", "space", "Return"); /* no clock, and light colours */
    desktop_await_done();
    desktop_await_render(
        desktop_box(NULL, "picture"), 0,
        WORDS(sample_trace(), "--select", "message:0,3", "--title", "Three <messages>"));
    SEECUBE("render", sample_trace(), "--select", "message:0,3", "--title", "Three <messages>",
            "--text-size", "7pt", "--width", "85mm", "--no-clock", "--light", "-o", rendered);
    assert_same_bytes(exported, rendered);

    assert_int_equal(unlink(exported), 0);
    desktop_open_dialog("ctrl+e", "Export");
    PRESS("Return");
    desktop_await_done();
    assert_same_bytes(exported, rendered);
    desktop_quit();
}

/* A picture that is smaller than the preview is shown as it is, 8 pixels from its top and 24 from
 * its bottom at the most. */
static void await_preview(const char *const *arguments) {
    Box box = desktop_box(NULL, "preview");
    desktop_await_render(
        (Box){box.x + (box.width - 320) / 2, box.y + 8 + (box.height - 32 - 200) / 2, 320, 200}, 0,
        arguments);
}

static void the_preview_follows_the_choices_and_the_clipboard_gets_the_picture(void **state) {
    (void)state;
    const char *rendered = test_path("copied.png"), *vector = test_path("copied.svg");
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    desktop_open_dialog("ctrl+e", "Export");
    await_preview(WORDS(sample_trace()));
    tab(TO_NO_HEADER);
    PRESS("space");
    await_preview(WORDS(sample_trace(), "--no-header"));
    tab(TO_PIXELS - TO_NO_HEADER);
    type("3200x1800"); /* too large for one X request */
    tab(-1);
    desktop_choose(1);
    tab(-TO_FORMAT - 3);
    PRESS("space");
    desktop_await_done();

    const char *script = "xclip -o -selection clipboard -t \"$0\" | cmp - \"$1\"";
    SEECUBE("render", sample_trace(), "--size", "3200x1800", "--no-header", "-o", rendered);
    SEECUBE("render", sample_trace(), "--size", "3200x1800", "--no-header", "-o", vector);
    assert_string_equal(RUN("xclip", "-o", "-selection", "clipboard", "-t", "TARGETS").out,
                        "TARGETS\nimage/svg+xml\nimage/png\n");
    assert_int_equal(RUN("sh", "-c", script, "image/png", rendered).status, 0);
    assert_int_equal(RUN("sh", "-c", script, "image/svg+xml", vector).status, 0);
    desktop_quit();
}

static void the_dialog_stays_open_after_an_error(void **state) {
    (void)state;
    const char *path = test_path("second.png");
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    open_export(test_format("%s/a.png", test_path("missing")));
    PRESS("Return");
    desktop_await_part("dialog_error", "No such file or directory");
    type("figure.jpg");
    PRESS("Return");
    desktop_await_part("dialog_error", "must end in");
    type(path);
    tab(TO_WIDTH);
    desktop_enter("wide");
    desktop_await_part("dialog_error", "Width: 'wide' is not a length");
    PRESS("ctrl+a", "BackSpace", "Return");
    desktop_await_done();
    assert_int_equal(access(path, F_OK), 0);
    desktop_quit();
}

static void the_dialog_returns_if_the_work_fails_later(void **state) {
    (void)state;
    const char *encoder = test_write("bin/ffmpeg", "#!/bin/sh\necho 'no such codec' >&2\nexit 1\n");
    const char *search = test_format("%s", getenv("PATH"));
    assert_int_equal(chmod(encoder, 0755), 0);
    setenv("PATH", test_format("%s:%s", test_path("bin"), search), 1);
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    setenv("PATH", search, 1);
    open_export(test_path("broken.mp4"));
    PRESS("Return");
    desktop_await_part("dialog_error", "no such codec");
    assert_string_equal(desktop_state("dialog"), "Export");
    PRESS("Escape");
    desktop_await_done();
    desktop_quit();
}

static void a_film_has_the_chosen_length_and_a_wider_window_is_announced(void **state) {
    (void)state;
    if (RUN("sh", "-c", "command -v ffprobe").status != 0)
        skip();
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    open_export(test_path("film.png"));
    tab(TO_KINDS + 2);
    PRESS("space");
    tab(TO_LENGTH - TO_KINDS - 2);
    type("0.7s");
    /* 21 frames are 20 steps over 10 ms, and the screen's window is a hundredth of that. */
    desktop_await_part("dialog_note", "will be 500 µs, not the screen's 100 µs");
    tab(1);
    type("1ms/s");
    desktop_await("dialog_note", "");
    type("50ms");
    PRESS("Return");
    desktop_await_done();
    desktop_quit();
    assert_string_equal(RUN("ffprobe", "-v", "error", "-show_entries", "stream=nb_frames", "-of",
                            "csv=p=0", test_path("film.mp4"))
                            .out,
                        "6\n");
}

static void export_sequence(const char *name, const char *count) {
    open_export(test_path(name));
    tab(TO_FRAMES);
    type(count);
    PRESS("Return");
}

static void a_long_export_leaves_the_window_alive_and_can_be_cancelled(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("frames/f%d.png", "300000");
    desktop_await("job", "Exporting");
    desktop_await("dialog", "");
    PRESS("End");
    desktop_await("time", "10000000");
    PRESS("Escape");
    desktop_await_done();
    assert_string_equal(RUN("ls", "-A", test_path("frames")).out, "");
    desktop_quit();
}

static void quitting_during_an_export_asks_first(void **state) {
    (void)state;
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("unfinished/f%d.png", "300000");
    desktop_await("job", "Exporting");
    desktop_open_dialog("ctrl+q", "Quit before it is written?");
    PRESS("Escape");
    desktop_await("dialog", "");
    assert_string_equal(desktop_state("job"), "Exporting");
    desktop_open_dialog("ctrl+q", "Quit before it is written?");
    desktop_quit_with("Return");
    assert_string_equal(RUN("ls", "-A", test_path("unfinished")).out, "");
}

static void frames_are_replaced_only_after_asking(void **state) {
    (void)state;
    SEECUBE("render", sample_trace(), "--size", "320x200", "--frames", "4", "-o",
            test_path("again/f%d.png"));
    desktop_launch(WORDS(sample_trace(), "--size", "320x200"));
    export_sequence("again/f%d.png", "2");
    desktop_await("dialog", "Replace these frames?");
    assert_int_equal(access(test_path("again/f3.png"), F_OK), 0);
    PRESS("Return");
    desktop_await_done();
    assert_string_equal(RUN("ls", "-A", test_path("again")).out, "f0.png\nf1.png\n");
    desktop_quit();
}

/* With every row, the note and an error showing, and room for a title bar. */
static void the_dialog_fits_a_small_screen_with_larger_text(void **state) {
    (void)state;
    desktop_start("1366x768x24", NULL);
    desktop_launch(WORDS(sample_trace(), "--versus-topology", "mesh:4", "--view", "torus,timeline",
                         "--select", "node:1", "--speed", "50ms", "--text-scale", "1.5"));
    open_export(test_format("%s/a.gif", test_path("missing")));
    desktop_await_part("dialog_note", "averaging window");
    PRESS("Return");
    desktop_await_part("dialog_error", "No such file");
    Box box = desktop_box(NULL, "Export");
    assert_true(box.x >= 0 && box.x + box.width <= 1366);
    assert_true(box.y >= 0 && box.y + box.height <= 768 && box.height <= 768 - 40);
    PRESS("Escape");
    desktop_await_done();
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(an_export_equals_render_with_the_saved_settings),
        DESKTOP_TEST(a_figure_for_print_leaves_the_window_dark_and_is_remembered),
        DESKTOP_TEST(the_preview_follows_the_choices_and_the_clipboard_gets_the_picture),
        DESKTOP_TEST(the_dialog_stays_open_after_an_error),
        DESKTOP_TEST(the_dialog_returns_if_the_work_fails_later),
        DESKTOP_TEST(a_film_has_the_chosen_length_and_a_wider_window_is_announced),
        DESKTOP_TEST(a_long_export_leaves_the_window_alive_and_can_be_cancelled),
        DESKTOP_TEST(quitting_during_an_export_asks_first),
        DESKTOP_TEST(frames_are_replaced_only_after_asking),
        DESKTOP_TEST(the_dialog_fits_a_small_screen_with_larger_text),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
