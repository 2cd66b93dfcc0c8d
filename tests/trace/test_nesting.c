/* All that keep stacks of regions must agree on which region a misnested leave closes. */
#include "support/support.h"

#include "base/random.h"
#include "trace/nesting.h"

/* "outer" is left at 2 s from under `inner` other regions, and the rank goes on to 4 s. */
static const char *buried(int inner) {
    const char *rows = "time,node,event,name,peer\n0,0,enter,outer\n";
    for (int i = 0; i < inner; i++)
        rows = test_format("%s1,0,enter,inner\n", rows);
    rows = test_format("%s2,0,leave,outer\n", rows);
    for (int i = 0; i < inner; i++)
        rows = test_format("%s2,0,leave,inner\n", rows);
    return test_write("buried.csv", test_format("%s3,0,send,,1\n4,0,mark,end\n", rows));
}

static void expect_outer(int inner, int seconds, const char *region_at_3s) {
    const char *trace = buried(inner);
    assert_contains(SEECUBE("profile", trace, "--csv").out,
                    test_format("\nouter,1,%d.000000000,", seconds));
    assert_contains(SEECUBE("dump", trace, "--format", "chrome").out,
                    test_format("%d000000.000,\"cat\":\"region\",\"name\":\"outer\"", seconds));
    const char *row = test_format("\n0,%s\n", region_at_3s);
    assert_contains(SEECUBE("state", trace, "--at", "3", "--param", "node.region").out, row);
    const char *cut = test_write("cut.csv", SEECUBE("dump", trace, "--from", "2.5").out);
    assert_contains(SEECUBE("state", cut, "--at", "0.5", "--param", "node.region").out, row);
    assert_contains(SEECUBE("find", trace, "tag == 0", "--csv").out,
                    test_format(",%s\n", region_at_3s));
}

static void a_leave_reaches_equally_far_everywhere(void **state) {
    (void)state;
    expect_outer(NESTING_REACH, 2, "");
    expect_outer(NESTING_REACH + 1, 4, "outer");
}

/* Threads come in any order, and enter and leave at random. An array of depths is the reference. */
static void the_lowest_open_thread_is_shown(void **state) {
    (void)state;
    enum { THREADS = 300, RANKS = 2 };
    Random random = {7};
    Nesting nesting = {0};
    Error error;
    uint32_t first[RANKS] = {0}, depths[RANKS][THREADS] = {0};
    for (int step = 0; step < 20000; step++) {
        Rank rank = (Rank)random_below(&random, RANKS);
        uint32_t thread = (uint32_t)random_below(&random, THREADS), lowest = 0;
        bool enters = random_below(&random, 40) == 0;
        Event event = {.rank = rank,
                       .thread = (uint16_t)(thread * 200),
                       .kind = enters ? EVENT_ENTER : EVENT_LEAVE};
        assert_true(nesting_apply(&nesting, &first[rank], &event, NULL, &error));
        depths[rank][thread] += enters ? 1U : 0U - (depths[rank][thread] > 0);
        while (lowest < THREADS && depths[rank][lowest] == 0)
            lowest++;
        const RegionStack *shown = nesting_shown(&nesting, first[rank]);
        assert_int_equal(shown ? shown->thread / 200 : THREADS, lowest);
    }
    uint32_t listed = 0;
    for (const RegionStack *stack = nesting_stack(&nesting, first[1]); stack;
         stack = nesting_stack(&nesting, stack->next))
        assert_int_equal(stack->thread, 200 * listed++);
    assert_int_equal(listed, THREADS);
    nesting_free(&nesting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leave_reaches_equally_far_everywhere),
        cmocka_unit_test(the_lowest_open_thread_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
