/* Choosing a network in the window, and moving about one that has switches and names. */
#include "ui/desktop.h"

enum { SCREEN_HEIGHT = 768 };

/* Positions in the list of networks, counted from the first entry. */
enum { KIND_FAT_TREE = 5, KIND_DRAGONFLY, KIND_FILE };

/* Eight ranks on four hosts, which are called node0 to node3. */
static const char *hosted_trace(void) {
    const char *path = test_path("hosted.csv");
    Outcome outcome = GENERATE("shift", "--topology", "switch:4", "--ranks-per-node", "2", "-b",
                               "1M", "--compute", "0", "-o", path);
    assert_int_equal(outcome.status, 0);
    return path;
}

static const char *tree_file(void) {
    return test_write("topology.conf", "SwitchName=left Nodes=node[0-1]\n"
                                       "SwitchName=right Nodes=node[2-3]\n"
                                       "SwitchName=top Switches=left,right\n");
}

static void type(const char *text) {
    desktop_do(WORDS("type", "--delay", "0", text));
}

/* The dialog may still be moving when its state is published. */
static void await_on_screen(const char *title) {
    for (int tries = 0; tries < 5000; tries++) {
        Box box = desktop_box(NULL, title);
        if (box.y >= 0 && box.y + box.height <= SCREEN_HEIGHT - 30) /* with room for a title bar */
            return;
    }
    desktop_check("the dialog does not fit on the screen");
}

static void a_fat_tree_is_made_from_its_sizes(void **state) {
    (void)state;
    const char *trace = hosted_trace();
    desktop_launch(WORDS(trace, "--at", "50us"));
    desktop_open_dialog("ctrl+m", "Network and model");
    desktop_await_part("dialog_note", "4 hosts, 1 switch and 4 links, with 8 ranks on 4.");
    desktop_choose(KIND_FAT_TREE);
    PRESS("Tab", "3");
    desktop_await_part("dialog_note", "Leaves a pod");
    PRESS("Tab", "2", "Tab", "1");
    desktop_await_part("dialog_note", "6 hosts, 3 switches and 8 links");
    await_on_screen("Network and model");
    PRESS("Return");
    desktop_await("topology", "fattree:2;3,2;1,1;1,1");
    desktop_await_done();
    assert_string_equal(desktop_state("views"), "tree");
    desktop_await_render(desktop_box(NULL, "picture"), 0,
                         WORDS(trace, "--at", "50us", "--topology", "fattree:3x2/1x1"));
    desktop_quit();
}

static void a_network_that_the_fields_cannot_describe_is_kept(void **state) {
    (void)state;
    desktop_launch(WORDS(hosted_trace(), "--topology", "fattree:4x2/1x1/1x3"));
    desktop_open_dialog("ctrl+m", "Network and model");
    desktop_await_part("dialog_note", "8 hosts, 3 switches and 14 links");
    PRESS("Tab", "Tab", "Tab", "Tab", "Tab", "Tab");
    desktop_choose(2);
    desktop_await_part("dialog_note", "8 ranks on 8");
    PRESS("Return");
    desktop_await("placement", "identity");
    assert_string_equal(desktop_state("topology"), "fattree:2;4,2;1,1;1,3");
    desktop_quit();
}

static void a_file_is_chosen_by_browsing(void **state) {
    (void)state;
    const char *tree = tree_file();
    desktop_launch(WORDS(hosted_trace()));
    desktop_open_dialog("ctrl+m", "Network and model");
    desktop_choose(KIND_FILE);
    desktop_await_part("dialog_note", "Choose a network");
    PRESS("Tab", "Tab");
    PRESS("space");
    desktop_await("dialog", "Choose a network");
    desktop_enter(tree);
    desktop_await_part("dialog_note", "4 hosts, 3 switches and 6 links");
    await_on_screen("Network and model");
    PRESS("shift+Tab", "Return");
    desktop_await_part("topology", "topology.conf");
    desktop_quit();
}

static void the_second_side_has_the_same_choices(void **state) {
    (void)state;
    desktop_launch(WORDS(hosted_trace(), "--topology", tree_file()));
    desktop_open_dialog("ctrl+shift+o", "Compare");
    PRESS("Tab", "Tab");
    desktop_choose(KIND_DRAGONFLY);
    PRESS("Tab");
    type("2\t2\t1");
    desktop_await_part("dialog_note", "4 hosts, 4 switches and 7 links");
    PRESS("Return");
    desktop_await_part("versus", "dragonfly");
    desktop_quit();
}

static void go_to(const char *name) {
    desktop_open_dialog("g", "Go to node");
    desktop_enter(name);
    desktop_await("dialog", "");
}

static void the_keyboard_reaches_hosts_and_switches(void **state) {
    (void)state;
    static const char *const walk[][2] = {
        {"c", "Channel node1 → left"},  {"f", "Channel left → top"},
        {"f", "Channel top → right"},   {"f", "Channel right → node2"},
        {"c", "Channel right → node3"}, {"n", "Host node3"}};
    desktop_launch(WORDS(hosted_trace(), "--topology", tree_file()));
    go_to("NODE1");
    desktop_await("selection", "Host node1");
    for (size_t i = 0; i < COUNT_OF(walk); i++) {
        PRESS(walk[i][0]);
        desktop_await("selection", walk[i][1]);
    }
    go_to("top");
    desktop_await("selection", "Channel top → left");
    go_to("2");
    desktop_await("selection", "Host node2");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(a_fat_tree_is_made_from_its_sizes),
        DESKTOP_TEST(a_network_that_the_fields_cannot_describe_is_kept),
        DESKTOP_TEST(a_file_is_chosen_by_browsing),
        DESKTOP_TEST(the_second_side_has_the_same_choices),
        DESKTOP_TEST(the_keyboard_reaches_hosts_and_switches),
    };
    return cmocka_run_group_tests(tests, desktop_setup_laptop, desktop_teardown);
}
