#include "ui/desktop.h"

#include "tools/wear/growth.h"
#include "tools/wear/moves.h"
#include "views/table.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MOST_VIEWS = 6, POLL_NANOS = 10000000, POLLS = 400, MOST_TRIES = 20 };

#define EDITOR "Colours"
#define ANY(random, ...) any(random, WORDS(__VA_ARGS__))

static unsigned below(Random *random, size_t bound) {
    return (unsigned)random_below(random, bound);
}

static const char *any(Random *random, const char *const *words) {
    size_t count = 1;
    while (words[count])
        count++;
    return words[below(random, count)];
}

static void press_some(Random *random, const char *const *keys) {
    for (unsigned left = 2 + below(random, 7); left > 0; left--)
        PRESS(any(random, keys));
}

/* Whether a value of the state comes to differ from `before` within a few seconds. */
static bool changes(const char *key, const char *before) {
    for (int poll = 0; poll < POLLS; poll++) {
        if (strcmp(desktop_state(key), before) != 0)
            return true;
        nanosleep(&(struct timespec){0, POLL_NANOS}, NULL);
    }
    return false;
}

static void to_menu_bar(void) {
    desktop_do(WORDS("mousemove", "1000", "8"));
}

/* A key that the window answers shows that it has dealt with all before it. */
static bool catches_up(void) {
    const char *loop = desktop_state("loop");
    if (desktop_state("dialog")[0] || desktop_number("menus") > 0)
        return false;
    PRESS("l");
    return changes("loop", loop) && !desktop_state("dialog")[0];
}

static void close_what_is_open(void) {
    to_menu_bar();
    for (int tries = 0; !catches_up(); tries++) {
        desktop_check(tries == MOST_TRIES ? "the window does not answer" : NULL);
        const char *key = desktop_number("menus") > 0 ? "menus" : "dialog";
        const char *open = desktop_state(key);
        PRESS("Escape");
        if (open[0])
            changes(key, open);
    }
}

void moves_settle(void) {
    close_what_is_open();
    if (strcmp(desktop_state("live"), "past") == 0 && desktop_number("playing") == 0)
        PRESS("End");
    if (desktop_number("playing") != 0 || desktop_state("live")[0])
        return;
    PRESS("space");
    if (catches_up() && desktop_number("menus") == 0)
        return;
    /* The keyboard was on a chooser, which Space opens. */
    close_what_is_open();
    PRESS("Escape", "space");
}

/* Types into the dialog that a key opens, unless a question comes first. */
static void answer(const char *key, const char *text) {
    PRESS(key);
    if (!changes("dialog", "") || strcmp(desktop_state("dialog"), "Unsaved colours") == 0)
        return;
    const char *title = desktop_state("dialog");
    to_menu_bar();
    desktop_enter(text);
    changes("dialog", title);
}

static void point_anywhere(Random *random, Box box) {
    desktop_point(box, 0.02 + below(random, 96) / 100.0, 0.02 + below(random, 96) / 100.0);
}

/* Clicks, drags and turns the wheel on a surface, if it is shown. */
static void handle(Random *random, const char *within, const char *surface) {
    Box box;
    for (unsigned left = 1 + below(random, 4); left > 0; left--) {
        if (desktop_state("dialog")[0] || !desktop_find_box(within, surface, &box))
            return;
        const char *button = ANY(random, "1", "1", "1", "3", "4", "5");
        point_anywhere(random, box);
        desktop_do(WORDS("mousedown", button));
        for (unsigned steps = below(random, 2) * 4; steps > 0; steps--)
            point_anywhere(random, box);
        desktop_do(WORDS("mouseup", button));
    }
}

/* Entry `position` of the list under a menu's entry. */
static void choose(const char *menu, const char *entry, unsigned position) {
    desktop_do(WORDS("keydown", "alt", "key", menu, "keyup", "alt"));
    if (!changes("menus", "0"))
        return;
    PRESS(entry);
    changes("menus", "1");
    for (; position > 0; position--)
        PRESS("Down");
    PRESS("Return");
    changes("menus", "2");
}

static void add_view(Random *random) {
    size_t views = 1;
    for (const char *at = desktop_state("views"); *at; at++)
        views += *at == ',';
    choose("v", views < MOST_VIEWS ? "a" : "s", below(random, view_kind_count()));
}

static void change_view(Random *random) {
    choose("v", "s", below(random, view_kind_count()));
}

static void close_views(Random *random) {
    press_some(random, WORDS("ctrl+w", "v", "v", "ctrl+n", "ctrl+w", "shift+v"));
}

static void arrange(Random *random) {
    press_some(random, WORDS("x", "v", "ctrl+Left", "ctrl+Right", "x", "ctrl+n", "ctrl+w"));
    Box box;
    if (desktop_find_box(NULL, ANY(random, "panel-divider", "answers-divider", "log-divider"),
                         &box))
        desktop_drag(box.x + box.width / 2, box.y + box.height / 2, (int)below(random, 600) - 300,
                     (int)below(random, 600) - 300);
    /* The first view's title, or the gap below that view. */
    char *rest = NULL;
    const char *height = strchr(desktop_state("tiles"), 'x');
    if (!height || !desktop_find_box(NULL, "picture", &box))
        return;
    long down = strtol(height + 1, &rest, 10) + 3, x = strtol(rest, &rest, 10) + 20;
    long y = strtol(rest, NULL, 10) + (below(random, 2) ? 8 : down);
    desktop_drag(box.x + (int)x, box.y + (int)y, (int)below(random, 600),
                 (int)below(random, 500) - 100);
}

static void use_context_menu(Random *random) {
    PRESS(ANY(random, "h", "n", "c", "Escape"), "shift+F10");
    if (!changes("menus", "0"))
        return;
    for (unsigned steps = below(random, 12); steps > 0; steps--)
        PRESS("Down");
    PRESS("Return");
}

static void step_rounds(Random *random) {
    press_some(random, WORDS("j", "j", "shift+j", "shift+d", "Next", "Prior"));
}

static void edit_scenes(Random *random) {
    answer("ctrl+t", test_format("Scene %u", below(random, 20)));
    moves_settle();
    PRESS(ANY(random, "ctrl+u", "Prior", "Next"), "F6");
    if (changes("dialog", "") && strcmp(desktop_state("dialog"), "Scenes") == 0)
        press_some(random, WORDS("Tab", "Tab", "Tab", "Down", "space"));
}

static void present(Random *random) {
    PRESS(ANY(random, "F5", "F11"));
    press_some(random, WORDS("Next", "Prior", "Prior", "j", "space", "h", "e", "2", "ctrl+plus"));
    close_what_is_open();
    handle(random, NULL, "picture");
    close_what_is_open();
    PRESS("ctrl+0", "F11");
}

static void predict(Random *random) {
    PRESS("ctrl+shift+p");
    if (changes("dialog", "") && strcmp(desktop_state("dialog"), "Predict") == 0)
        PRESS("Return");
    changes("dialog", "Predict");
    PRESS(ANY(random, "h", "Escape", "1"));
}

static void open_recent(Random *random) {
    choose("f", ANY(random, "t", "t", "x"), below(random, 10));
}

static void detach(Random *random) {
    PRESS("v", "ctrl+d", ANY(random, "v", "ctrl+w", "ctrl+d", "plus"));
}

static void drag_clock(Random *random) {
    handle(random, NULL, "strip");
}

static void steer_clock(Random *random) {
    press_some(random, WORDS("Up", "Down", "Left", "Right", "r", "space", "Home", "End", "comma",
                             "period", "m", "shift+m", "b", "i", "o", "a", "a"));
    answer(ANY(random, "t", "w"), ANY(random, "3%", "1ns", "end", "2ms", "0", "soon"));
}

static void point(Random *random) {
    handle(random, NULL, "picture");
    press_some(random, WORDS("h", "n", "c", "plus", "minus", "0", "shift+Left", "shift+Up"));
    handle(random, NULL, "inspector");
}

static const char *any_trace(Random *random) {
    return test_path(ANY(random, "traces/tour-8.csv.gz", "traces/alltoall-naive-6.csv.gz",
                         "traces/exchange-4", "traces/ring-gray-4", "traces/bad-clocks-4.csv.gz",
                         "traces/recorded-cannon-4", "traces/hotspot-7.csv.gz", "silent.csv",
                         "bad.csv"));
}

static void open_trace(Random *random) {
    answer("ctrl+o", any_trace(random));
    PRESS(ANY(random, "h", "ctrl+r", "2", "ctrl+w"));
}

static void change_network(Random *random) {
    answer("ctrl+m", ANY(random, "hypercube", "hypercube:8", "hypercube:11", "torus:4x8x8",
                         "mesh:16x16", "torus:256", "torus:4x4", "torus:3x3x3x3x2x2"));
}

static void filter(Random *random) {
    if (!desktop_find_box(NULL, "inspector", &(Box){0}))
        PRESS("F9");
    PRESS("ctrl+f", "ctrl+slash", "BackSpace");
    desktop_enter(ANY(random, "", "", "bytes > 2k", "source in 0..3", "tag == 99", "tag =="));
    changes("job", "Indexing");
    PRESS("Escape");
}

static bool to_editor(void) {
    Box remark;
    PRESS("ctrl+k");
    if (!catches_up() || !desktop_find_box(EDITOR, "remark", &remark))
        return false;
    desktop_point(remark, 0.5, 0.5);
    return true;
}

static void edit_colors(Random *random) {
    if (!to_editor())
        return;
    PRESS(test_format("ctrl+%u", 1 + below(random, 7)));
    handle(random, EDITOR, "board");
    press_some(random, WORDS("Insert", "Delete", "Right", "shift+Left", "ctrl+z", "ctrl+y"));
    handle(random, EDITOR, ANY(random, "Red", "Green", "Blue"));
    PRESS(ANY(random, "Escape", "End", "End"));
}

static void change_scheme(Random *random) {
    choose("c", "s", below(random, 5));
    if (!catches_up() && strcmp(desktop_state("dialog"), "Unsaved colours") == 0)
        PRESS("shift+Tab", "space"); /* Discard */
}

static void use_panels(Random *random) {
    press_some(random,
               WORDS("1", "2", "3", "4", "5", "6", "7", "8", "9", "d", "p", "z", "e", "F8"));
    handle(random, NULL, "answer");
    handle(random, NULL, "events");
}

/* The dialog stays open, so that play runs into the breakpoint behind it. */
static void set_breakpoints(Random *random) {
    PRESS("ctrl+b");
    if (!changes("dialog", "") || strcmp(desktop_state("dialog"), "Breakpoints") != 0)
        return;
    desktop_enter(ANY(random, "channel.messages >= 2", "node.queue > 1", "tag == 1", "tag == 99",
                      "enter == \"*\" && node == 3", "channel.load > 0.9", "node.queue >"));
    press_some(random, WORDS("shift+Tab", "shift+Tab", "Tab", "space"));
    moves_settle();
    press_some(random, WORDS("k", "shift+k", "space", "r", "Up", "ctrl+r"));
}

static void compare(Random *random) {
    if (below(random, 4) == 0)
        PRESS("ctrl+shift+w");
    else
        answer("ctrl+shift+o", any_trace(random));
}

static void change_furniture(Random *random) {
    press_some(random, WORDS("F9", "e", "F8", "ctrl+plus", "ctrl+minus"));
    PRESS("ctrl+0", ANY(random, "F1", "F2", "ctrl+i", "ctrl+shift+r", "g"));
    changes("dialog", "");
}

static const char *new_file(Random *random, const char *ending) {
    return test_path(test_format("saved-%u%s", below(random, 1000000), ending));
}

static void save_and_load(Random *random) {
    const char *path = new_file(random, ".conf");
    answer("ctrl+s", path);
    moves_settle();
    add_view(random);
    moves_settle();
    answer("ctrl+l", path);
}

static void export(Random *random) {
    if (below(random, 3) == 0)
        answer("ctrl+p", new_file(random, ".html"));
    else
        answer("ctrl+e", new_file(random, ANY(random, ".png", ".pdf", ".svg", ".gif")));
    PRESS("ctrl+w", ANY(random, "Escape", "ctrl+r", "Escape"));
}

void moves_quit(void) {
    close_what_is_open();
    PRESS("Escape");
    desktop_await("job", "");
    close_what_is_open();
    desktop_open_menu("c");
    PRESS("v");
    desktop_await("dialog", "Save colours");
    remove(test_path("last.colors"));
    desktop_enter(test_path("last.colors"));
    desktop_await_done();
    desktop_open_dialog("ctrl+s", "Save settings"); /* or quitting asks about the scenes */
    remove(test_path("last.conf"));
    desktop_enter(test_path("last.conf"));
    desktop_await_done();
    desktop_quit();
    growth_stop();
}

/* Only a new window can follow a run. */
static void follow(Random *random) {
    moves_quit();
    desktop_launch(WORDS("--follow", growth_start(random), "--size", "320x200"));
}

const Move move_follow = {"follow a growing run", follow};

static const Move moves[] = {
    {"add a view", add_view},
    {"change a view", change_view},
    {"close and copy views", close_views},
    {"arrange views and panels", arrange},
    {"use the context menu", use_context_menu},
    {"open a recent trace or an example", open_recent},
    {"step by rounds", step_rounds},
    {"edit scenes", edit_scenes},
    {"present", present},
    {"predict", predict},
    {"detach", detach},
    {"drag the clock", drag_clock},
    {"steer the clock", steer_clock},
    {"point", point},
    {"open a trace", open_trace},
    {"change the network", change_network},
    {"filter", filter},
    {"edit colours", edit_colors},
    {"change the scheme", change_scheme},
    {"use the panels", use_panels},
    {"set breakpoints", set_breakpoints},
    {"compare", compare},
    {"change the furniture", change_furniture},
    {"save and load", save_and_load},
    {"export", export},
};

size_t move_count(void) {
    return COUNT_OF(moves);
}

const Move *move_at(size_t position) {
    return &moves[position];
}
