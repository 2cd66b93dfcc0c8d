/* Wears the window out: seeded moves during play, and then it must quit well, with nothing on
 * standard error. For the last third it follows runs as they grow. The seed fixes the moves but not
 * their timing. */
#include "ui/desktop.h"

#include "text/number.h"
#include "tools/wear/moves.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    int64_t seconds, seed;
} Plan;

/* The window starts in a folder of copies, so that whatever it is made to save lands there. */
static void move_to_own_folder(void) {
    test_write("bad.csv", "time,node,event\n1,0,mark\nsoon,0,mark\n");
    test_write("silent.csv", "time,node,event\n1,0,mark\n");
    assert_int_equal(RUN("cp", "-R", "traces", test_path(".")).status, 0);
    assert_int_equal(chdir(test_path(".")), 0);
}

static void the_window_lasts(void **state) {
    const Plan *plan = *state;
    Random random = {(uint64_t)plan->seed};
    desktop_start("2000x900x24", NULL);
    move_to_own_folder();
    desktop_launch(WORDS("traces/exchange-4", "--loop", "--size", "320x200"));
    size_t made = 0;
    for (time_t start = time(NULL); time(NULL) - start < plan->seconds; made++) {
        const char *live = desktop_state("live");
        bool late = time(NULL) - start > plan->seconds * 2 / 3;
        const Move *move = late && (!live[0] || strcmp(live, "silent") == 0)
                               ? &move_follow
                               : move_at(random_below(&random, move_count()));
        moves_settle();
        printf("%4zu  %-22s %s on %s: %s %s\n", made, move->name, desktop_state("trace"),
               desktop_state("topology"), desktop_state("views"), live);
        fflush(stdout);
        move->make(&random);
    }
    moves_quit();
    printf("%zu moves, with no crash, leak or warning\n", made);
}

int main(int count, char **words) {
    Plan plan;
    if (count != 3 || !number_parse_integer(span_of(words[1]), 1, INT32_MAX, &plan.seconds) ||
        !number_parse_integer(span_of(words[2]), 0, INT64_MAX, &plan.seed)) {
        fputs("usage: wear SECONDS SEED\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate_setup_teardown(the_window_lasts, NULL, desktop_teardown, &plan)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
