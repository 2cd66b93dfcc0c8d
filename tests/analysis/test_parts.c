/* Analyses start at the index's checkpoints, and run in parts on several threads. A periodic trace
 * that is long enough for that has totals which can be worked out by hand. */
#include "support/support.h"

#include <stdio.h>

enum { RANKS = 4, STEPS = 4000 };

/* A step lasts 1000 ns. Each rank solves for 300, sends to the next, waits until 500, and is in a
 * reduction from 700 until 100 of the next step. All of it is inside `main`. */
static const char *periodic_trace(void) {
    static const char *path;
    if (path)
        return path;
    FILE *file = fopen(path = test_path("periodic.csv"), "w");
    fputs("time_ns,node,event,peer,bytes,name,op,thread,file,line\n", file);
    for (int rank = 0; rank < RANKS; rank++) {
        fprintf(file, "0,%d,enter,,,main,,0,a.c,1\n", rank);
        for (int time = 0; time < 1000 * STEPS; time += 1000) {
            fprintf(file, "%d,%d,enter,,,solve,,1,a.c,2\n", time, rank);
            fprintf(file, "%d,%d,state,,,compute\n", time + 100, rank);
            fprintf(file, "%d,%d,leave,,,solve,,1\n", time + 300, rank);
            fprintf(file, "%d,%d,send,%d,64\n", time + 300 + rank, rank, (rank + 1) % RANKS);
            fprintf(file, "%d,%d,enter,,,MPI_Recv,,0,a.c,3\n", time + 300 + rank, rank);
            fprintf(file, "%d,%d,state,,,wait\n", time + 300 + rank, rank);
            fprintf(file, "%d,%d,recv,%d,64\n", time + 500, rank, (rank + RANKS - 1) % RANKS);
            fprintf(file, "%d,%d,leave,,,MPI_Recv\n", time + 500, rank);
            fprintf(file, "%d,%d,state,,,compute\n", time + 500, rank);
            fprintf(file, "%d,%d,state,,8,collective,allreduce\n", time + 700, rank);
        }
        fprintf(file, "%d,%d,state,,,compute\n", 1000 * STEPS, rank);
    }
    fclose(file);
    assert_int_equal(SEECUBE("merge", path, "-o", test_path("periodic.sct")).status, 0);
    return path;
}

static const char *collectives = "model";

static const char *analyse(const char *threads, const char *command, const char *trace,
                           const char *from, const char *to, const char *filter) {
    Outcome run = RUN("env", test_format("SEECUBE_THREADS=%s", threads), test_program("seecube"),
                      command, trace, "--json", "--from", from, "--to", to, "--filter", filter,
                      "--collectives", collectives);
    assert_int_equal(run.status, 0);
    return run.out;
}

static const char *const commands[] = {"top", "profile", "waits"};

static void results_do_not_depend_on_the_threads(void **state) {
    (void)state;
    periodic_trace();
    const char *merged = test_path("periodic.sct");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(analyse("5", commands[i], merged, "0", "100%", ""),
                            analyse("1", commands[i], merged, "0", "100%", ""));
}

/* The text is indexed for the range alone, and the merged file's index is excerpted. */
static void an_excerpt_gives_what_a_whole_index_does(void **state) {
    (void)state;
    const char *text = periodic_trace(), *merged = test_path("periodic.sct");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(
            analyse("3", commands[i], merged, "1500400ns", "3000400ns", "source < 3"),
            analyse("1", commands[i], text, "1500400ns", "3000400ns", "source < 3"));
}

static void a_range_has_its_own_steps(void **state) {
    (void)state;
    periodic_trace();
    const char *merged = test_path("periodic.sct");
    const char *top = analyse("4", "top", merged, "2000050ns", "3000050ns", "");
    assert_contains(top, "\"messages\": 12000, \"bytes\": 320000");
    assert_contains(top, "\"missing_traffic\": []");
    collectives = "trace";
    top = analyse("4", "top", merged, "2000050ns", "3000050ns", "");
    collectives = "model";
    assert_contains(top, "\"messages\": 4000, \"bytes\": 256000");
    assert_contains(top, "\"compute_time\": 0.001606000, \"wait_time\": 0.002394000");
    assert_contains(top, "\"kind\": \"collectives\", \"calls\": 4000, \"time\": 0.001600000");
    const char *profile = analyse("4", "profile", merged, "2000050ns", "3000050ns", "");
    assert_contains(profile, "\"region\": \"main\", \"calls\": 4, \"inclusive\": 0.004000000");
    assert_contains(profile, "\"region\": \"solve\", \"calls\": 4004, \"inclusive\": 0.001200000");
    assert_contains(profile,
                    "\"region\": \"MPI_Recv\", \"calls\": 4000, \"inclusive\": 0.000794000");
    assert_contains(analyse("4", "waits", merged, "2000050ns", "3000050ns", ""),
                    "\"kind\": \"in a collective\", \"time\": 0.001600000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_do_not_depend_on_the_threads),
        cmocka_unit_test(an_excerpt_gives_what_a_whole_index_does),
        cmocka_unit_test(a_range_has_its_own_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
