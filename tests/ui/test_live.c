/* Following a run, in the real window. */
#include "ui/desktop.h"

#include <stdio.h>

#define HEADER "# nodes: 2\ntime_ms,event,peer,tag,bytes,name\n"

static void append(const char *folder, int rank, const char *text) {
    FILE *file = fopen(test_path(test_format("%s/rank-%d.csv", folder, rank)), "a");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void launch(const char *folder) {
    append(folder, 0, HEADER "0,state,,,,compute\n1,send,1,7,4096,\n10,mark,,,,a\n");
    append(folder, 1, HEADER "0,state,,,,wait\n10,mark,,,,a\n");
    desktop_launch(WORDS("--follow", test_path(folder)));
    desktop_await("time", "10000000");
    desktop_await("live", "present");
}

static void it_keeps_up_can_look_back_and_ends_as_a_merge_in_the_same_place(void **state) {
    (void)state;
    launch("run");
    append("run", 0, "20,mark,,,,b\n");
    append("run", 1, "15,recv,0,7,,\n20,state,,,,compute\n");
    desktop_await("time", "20000000");

    PRESS("space");
    desktop_await("live", "past");
    append("run", 0, "30,mark,,,,c\n");
    append("run", 1, "30,mark,,,,c\n");
    desktop_await("to", "30000000");
    assert_string_equal(desktop_state("time"), "20000000");
    PRESS("End");
    desktop_await("live", "present");
    desktop_await("time", "30000000");

    PRESS("Home", "m");
    desktop_await("time", "10000000");
    append("run", 0, "40,state,,,,idle\n# end\n");
    append("run", 1, "40,state,,,,idle\n# end\n");
    desktop_await("live", "");
    desktop_await("to", "40000000");
    desktop_await_render(desktop_box(NULL, "picture"), 0, WORDS(test_path("run"), "--at", "10ms"));
    desktop_await_rest();
    desktop_quit();
}

static void a_filter_holds_as_the_run_goes_on_and_reading_again_stops_following(void **state) {
    (void)state;
    launch("filtered");
    PRESS("ctrl+f");
    desktop_enter("tag == 3");
    desktop_await("filter", "tag == 3");
    append("filtered", 0, "20,mark,,,,b\n");
    append("filtered", 1, "20,mark,,,,b\n");
    desktop_await("time", "20000000");
    assert_string_equal(desktop_state("filter"), "tag == 3");
    PRESS("ctrl+r");
    desktop_await("live", "");
    desktop_quit();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(it_keeps_up_can_look_back_and_ends_as_a_merge_in_the_same_place),
        DESKTOP_TEST(a_filter_holds_as_the_run_goes_on_and_reading_again_stops_following),
    };
    return cmocka_run_group_tests(tests, desktop_setup, desktop_teardown);
}
