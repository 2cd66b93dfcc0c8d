/* Every window, menu and dialog fits a screen of 1366 x 768 with text two steps larger. The keys
 * and menus are read from the table of actions, so a new dialog is tested too. */
#include "ui/desktop.h"
#include "ui/sample.h"

#include <X11/Xlib.h>
#include <string.h>

enum { BAR = 12 };
enum { WIDTH = 1366, HEIGHT = 768, BARS = 60 }; /* room for a title bar and a task bar */

static Display *display;

static int setup(void **state) {
    (void)state;
    desktop_start("1366x768x24", NULL);
    display = XOpenDisplay(NULL);
    return !display;
}

static int teardown(void **state) {
    XCloseDisplay(display);
    return desktop_teardown(state);
}

/* A child may be taller than its parent only if it is alone there, as in a scrolled window. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree of windows is a few levels deep */
static const char *find_misfit(Window parent, int width, int height, bool top) {
    Window root, above, *children = NULL;
    unsigned count = 0;
    const char *misfit = NULL;
    XQueryTree(display, parent, &root, &above, &children, &count);
    for (unsigned i = 0; i < count && !misfit; i++) {
        XWindowAttributes at;
        if (!XGetWindowAttributes(display, children[i], &at) || at.map_state != IsViewable ||
            at.class == InputOnly)
            continue;
        /* Motif parks a scroll bar that it does not need just outside. */
        if ((at.x >= width && at.width <= BAR) || (at.y >= height && at.height <= BAR))
            continue;
        bool scrolls = !top && count == 1;
        if (at.x < 0 || at.x + at.width > width || (top && at.height > HEIGHT - BARS) ||
            (!scrolls && (at.y < 0 || at.y + at.height > height)))
            misfit =
                test_format("%dx%d%+d%+d in %dx%d", at.width, at.height, at.x, at.y, width, height);
        else
            misfit = find_misfit(children[i], at.width, at.height, false);
    }
    XFree(children);
    return misfit;
}

static void expect_fit(const char *what) {
    const char *misfit;
    for (int tries = 0; (misfit = find_misfit(DefaultRootWindow(display), WIDTH, HEIGHT, true));
         tries++)
        desktop_check(tries < 600 ? NULL : test_format("%s does not fit: %s", what, misfit));
}

static void launch(void) {
    desktop_launch(WORDS(sample_trace()));
    /* With no window manager, a key would be lost with the control that the pointer rests on. */
    for (int step = 0; step < 2; step++) {
        int before = desktop_box(NULL, "strip").height;
        PRESS("ctrl+plus");
        DESKTOP_UNTIL(desktop_box(NULL, "strip").height > before) {
        }
    }
}

static void open_and_close(const char *key) {
    PRESS(key);
    DESKTOP_UNTIL(desktop_state("dialog")[0]) {
    }
    expect_fit(desktop_state("dialog"));
    PRESS("Escape");
    desktop_await("dialog", "");
}

static void every_dialog_fits(void **state) {
    (void)state;
    launch();
    const char *table = test_read("src/ui/main_window/action_table.c", NULL), *start = "…\", \"";
    int count = 0;
    for (const char *at = table; (at = strstr(at, start)); count++) {
        at += strlen(start);
        const char *key = test_format("%.*s", (int)strcspn(at, "\""), at);
        if (strcmp(key, "Ctrl+k") != 0)
            open_and_close(key);
    }
    assert_true(count >= 15);
    for (const char *const *key = WORDS("F1", "F2", "ctrl+i"); *key; key++)
        open_and_close(*key);
    desktop_quit();
}

static void dialogs_fit_when_they_grow(void **state) {
    (void)state;
    launch();
    static const char *const dialogs[][2] = {
        {"ctrl+m", "Network and model"}, {"ctrl+shift+o", "Compare"}, {"ctrl+shift+p", "Predict"}};
    for (size_t i = 0; i < COUNT_OF(dialogs); i++) {
        desktop_open_dialog(dialogs[i][0], dialogs[i][1]);
        if (strcmp(dialogs[i][1], "Compare") == 0)
            PRESS("Tab", "Tab");
        for (int steps = 5; steps <= 7; steps++) { /* a fat tree, a dragonfly, and a file */
            desktop_choose(steps == 5 ? steps : 1);
            expect_fit(dialogs[i][1]);
        }
        PRESS("Return");
        desktop_await_part("dialog_error", " ");
        expect_fit(dialogs[i][1]);
        PRESS("Escape");
    }
    desktop_open_dialog("ctrl+b", "Breakpoints");
    for (int i = 0; i < 13; i++)
        desktop_enter(test_format("tag == %d", i));
    desktop_await_part("dialog_error", "remove one");
    expect_fit("Breakpoints");
    PRESS("Escape");
    desktop_quit();
}

static void every_menu_and_window_fits(void **state) {
    (void)state;
    launch();
    const char *labels = strstr(test_read("src/ui/action.c", NULL), "menu_labels[MENU_COUNT] = {");
    const char *end = strchr(labels, '}');
    for (const char *at = strchr(labels, '{'); (at = strchr(at + 1, '_')) < end;) {
        desktop_open_menu(test_format("%c", ascii_lower(at[1])));
        expect_fit(test_format("the menu %.5s", at + 1));
        PRESS("Escape", "Escape");
    }
    static const char *const lists[][2] = {
        {"f", "x"}, {"f", "t"}, {"v", "s"}, {"v", "a"}, {"c", "s"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        desktop_open_menu(lists[i][0]);
        desktop_menu_key(lists[i][1]);
        expect_fit("a list in a menu");
        desktop_menu_key("Escape");
        PRESS("Escape", "Escape");
    }
    desktop_await("menus", "0");
    PRESS("h", "e", "2");
    desktop_await("answer_state", "ready");
    desktop_menu_key("shift+F10");
    expect_fit("the panels or the context menu");
    desktop_menu_key("Escape");
    PRESS("ctrl+k");
    assert_true(desktop_box("Colours", "board").height > 150);
    expect_fit("the colour editor");
    desktop_close_window("Colours");
    desktop_do(WORDS("mousemove", "1200", "8"));
    PRESS("ctrl+d");
    desktop_box("Torus grids - Seecube", "picture");
    expect_fit("a view's window");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(every_dialog_fits),
        DESKTOP_TEST(dialogs_fit_when_they_grow),
        DESKTOP_TEST(every_menu_and_window_fits),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
