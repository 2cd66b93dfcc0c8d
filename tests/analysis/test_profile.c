#include "support/support.h"

#include "analysis/profile.h"
#include "analysis/rows.h"
#include "support/traces.h"

#include <pthread.h>
#include <string.h>

#define HEADER "time_us,node,event,name,peer,bytes,thread,op\n"

static void expect(const char *table, const char *const *options, const char *regions,
                   const char *calls) {
    static const char keys[] = "region calls inclusive exclusive wait_time messages bytes";
    Error error;
    Profile profile;
    Replay *replay = test_replay(table, options);
    assert_ok(profile_analyse(replay->indexed->index, 0, NULL, &profile, &error), error);
    assert_rows(&profile.tables[PROFILE_REGIONS], keys, regions);
    assert_rows(&profile.tables[PROFILE_CALLS], keys, calls);
    profile_free(&profile);
    replay_close(replay);
}

static const char exchange[] =
    HEADER "0,0,enter,main\n10,0,enter,halo\n12,0,enter,MPI_Send\n12,0,send,,1,64\n15,0,leave\n"
           "30,0,leave\n100,0,leave\n"
           "0,1,mark,start\n5,1,enter,halo\n6,1,enter,MPI_Recv\n6,1,state,wait\n16,1,recv,,0,64\n"
           "16,1,state,compute\n16,1,leave\n20,1,leave\n";

static void mpi_calls_count_towards_the_region_around_them(void **state) {
    (void)state;
    expect(exchange, NULL, "main,1,100,80,0,0,0;halo,2,35,35,10,1,64;,,5,5,0,0,0;",
           "MPI_Recv,1,10,10,10,0,0;MPI_Send,1,3,3,0,1,64;");
}

static void heeds_the_range_and_the_filter(void **state) {
    (void)state;
    expect(exchange, OPTIONS("from", "15.5us", "to", "40us"),
           "halo,2,19,19,0.5,0,0;main,1,24.5,10,0,0,0;", "MPI_Recv,1,0.5,0.5,0.5,0,0;");
    expect(exchange, OPTIONS("filter", "bytes > 64"),
           "main,1,100,80,0,0,0;halo,2,35,35,10,0,0;,,5,5,0,0,0;",
           "MPI_Recv,1,10,10,10,0,0;MPI_Send,1,3,3,0,0,0;");
}

static void recursion_counts_once(void **state) {
    (void)state;
    expect(HEADER "0,0,enter,f\n1,0,enter,g\n3,0,enter,f\n7,0,leave\n8,0,leave\n10,0,leave\n", NULL,
           "f,2,10,7,0,0,0;g,1,7,3,0,0,0;", "");
}

static void threads_have_their_own_regions(void **state) {
    (void)state;
    expect(HEADER "0,0,enter,f\n2,0,enter,g,,,1\n6,0,leave,,,,1\n10,0,leave\n", NULL,
           "f,1,10,10,0,0,0;g,1,4,4,0,0,0;", "");
}

static void regions_that_overlap_or_stay_open_end_sensibly(void **state) {
    (void)state;
    expect(HEADER
           "0,0,enter,f\n2,0,enter,g\n5,0,leave,f\n6,0,leave,stray\n9,0,mark,last\n50,1,mark,end\n",
           NULL, "g,1,7,7,0,0,0;f,1,5,2,0,0,0;", "");
}

static void a_send_written_before_its_call_is_the_calls(void **state) {
    (void)state;
    expect(HEADER "0,0,send,,1,8\n0,0,enter,PMPI_Send\n4,0,leave\n4,1,recv,,0,8\n", NULL,
           ",,4,4,0,1,8;", "PMPI_Send,1,4,4,0,1,8;");
}

static void collectives_have_bytes_and_no_messages(void **state) {
    (void)state;
    expect(HEADER
           "0,0,enter,sum\n1,0,state,collective,,8,,allreduce\n5,0,state,compute\n6,0,leave\n"
           "0,1,enter,sum\n1,1,state,collective,,8,,allreduce\n5,1,state,compute\n6,1,leave\n",
           OPTIONS("collectives", "model"), "sum,2,12,12,8,0,0;", "");
    Error error;
    Profile profile;
    Replay *replay = test_replay(HEADER "1,0,state,collective,,8,,allreduce\n5,0,state,compute\n"
                                        "1,1,state,collective,,8,,allreduce\n5,1,state,compute\n",
                                 NULL);
    assert_ok(profile_analyse(replay->indexed->index, 0, NULL, &profile, &error), error);
    assert_rows(&profile.tables[PROFILE_REGIONS], "collective_bytes", "16;");
    profile_free(&profile);
    replay_close(replay);
}

static void at_the_end_of_the_range_ranks_have_finished_or_go_on(void **state) {
    (void)state;
    expect(HEADER "0,0,enter,finished\n3,0,mark\n0,1,enter,goes_on\n1,1,mark\n90,1,mark\n"
                  "0,2,enter,stuck\n2,2,state,wait\n50,3,enter,not_begun\n60,3,leave\n",
           OPTIONS("from", "1us", "to", "10us"),
           "goes_on,1,9,9,0,0,0;stuck,1,9,9,8,0,0;finished,1,2,2,0,0,0;", "");
}

/* Several threads report, in any order. An earlier stage looks at the end, for the shut-down. */
static bool note_furthest(void *furthest, const char *stage, double fraction) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (strcmp(stage, "Profiling") == 0 && fraction > *(double *)furthest)
        *(double *)furthest = fraction;
    pthread_mutex_unlock(&lock);
    return true;
}

static double share_read(const char *path, const char *to) {
    Error error;
    Profile profile;
    double furthest = 0;
    Replay *replay = test_replay_path(path, OPTIONS("to", to));
    assert_ok(profile_analyse(replay->indexed->index, 0, &(Progress){note_furthest, &furthest},
                              &profile, &error),
              error);
    profile_free(&profile);
    replay_close(replay);
    return furthest;
}

static void events_after_the_range_are_not_read(void **state) {
    (void)state;
    const char *path = test_path("long.csv");
    assert_int_equal(GENERATE("exchange", "-d", "4", "-r", "300", "-o", path).status, 0);
    assert_true(share_read(path, "end") > 0.6);
    assert_true(share_read(path, "10%") < 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mpi_calls_count_towards_the_region_around_them),
        cmocka_unit_test(heeds_the_range_and_the_filter),
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(threads_have_their_own_regions),
        cmocka_unit_test(regions_that_overlap_or_stay_open_end_sensibly),
        cmocka_unit_test(a_send_written_before_its_call_is_the_calls),
        cmocka_unit_test(collectives_have_bytes_and_no_messages),
        cmocka_unit_test(at_the_end_of_the_range_ranks_have_finished_or_go_on),
        cmocka_unit_test(events_after_the_range_are_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
