#include "support/support.h"

#include "analysis/profile.h"
#include "analysis/rows.h"
#include "analysis/top.h"
#include "support/traces.h"

#include <string.h>

#define HEADER "time_us,node,event,name,peer,op,bytes\n"
#define CALL(rank, name, activity, from, to)                                                       \
#from "," #rank ",enter," #name "\n" #from "," #rank ",state," activity "\n" #to "," #rank     \
          ",leave\n" #to "," #rank ",state,compute\n"
#define BARRIER(rank, from, to) CALL(rank, MPI_Barrier, "collective,,barrier", from, to)
#define INIT CALL(0, MPI_Init, "idle", 5, 990) CALL(1, MPI_Init, "idle", 0, 1000)
#define FINALIZE CALL(0, MPI_Finalize, "idle", 1900, 2500) CALL(1, MPI_Finalize, "idle", 2000, 2400)

static void expect(const char *table, const char *const *options, size_t which, const char *keys,
                   const char *rows) {
    Error error;
    Top top;
    Replay *replay = test_replay(table, options);
    assert_ok(top_analyse(replay->indexed->index, (TopRequest){0}, NULL, &top, &error), error);
    assert_rows(&top.tables[which], keys, rows);
    top_free(&top);
    replay_close(replay);
}

static void expect_set_apart(const char *table, const char *const *options, const char *times) {
    expect(table, options, TOP_TOTALS, "startup shutdown", times);
}

/* From 1000 to 2000, rank 0 computes for 100 + 100 and rank 1 for 800. */
static const char uneven[] = HEADER INIT BARRIER(0, 1100, 1800) BARRIER(1, 1600, 1800) FINALIZE;

static void the_efficiencies_are_those_of_pop(void **state) {
    (void)state;
    const char *const *models[] = {NULL, OPTIONS("placement", "block:2")};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        expect(uneven, models[i], TOP_TOTALS,
               "duration startup shutdown compute_time wait_time load_balance "
               "communication_efficiency parallel_efficiency",
               "2500,1000,500,1000,900,0.625,0.8,0.5;");
    expect(uneven, models[1], TOP_NODES, "node wait_time waiting compute_time", "0,900,0.45,1000;");
    expect(HEADER "0,0,send,,1\n9,1,recv,,0\n9,0,mark,end\n", NULL, TOP_TOTALS, "load_balance",
           ";");
}

static void the_profile_leaves_out_start_up_and_shut_down(void **state) {
    (void)state;
    Error error;
    Profile profile;
    Replay *replay = test_replay(uneven, NULL);
    assert_ok(profile_analyse(replay->indexed->index, 0, NULL, &profile, &error), error);
    assert_rows(&profile.tables[PROFILE_CALLS], "region calls share",
                "MPI_Barrier,2,0.45;MPI_Finalize,1,0.05;");
    profile_free(&profile);
    replay_close(replay);
}

static void the_busiest_ranks_are_listed(void **state) {
    (void)state;
    char table[1024] = HEADER;
    for (int rank = 0; rank < 11; rank++)
        text_append(table, sizeof table, "0,%d,mark,start\n%d,%d,mark,end\n", rank,
                    1 + rank * 4 % 11, rank);
    Error error;
    Efficiency efficiency;
    Replay *replay = test_replay(table, NULL);
    assert_ok(efficiency_measure(replay->indexed->index, NULL, &efficiency, NULL, &error), error);
    const Rank expected[EFFICIENCY_BUSIEST] = {8, 5, 2, 10, 7, 4, 1, 9};
    assert_int_equal(efficiency.busiest_count, EFFICIENCY_BUSIEST);
    for (size_t i = 0; i < EFFICIENCY_BUSIEST; i++)
        assert_int_equal(efficiency.busiest[i].rank, expected[i]);
    assert_int_equal(efficiency.mean_compute, MICROSECONDS(6));
    replay_close(replay);
}

static void start_up_is_taken_from_evidence(void **state) {
    (void)state;
    expect_set_apart(HEADER INIT BARRIER(0, 991, 1050) BARRIER(1, 1001, 1060) FINALIZE, NULL,
                     "1060,500;");
    expect_set_apart(HEADER "0,0,state,wait\n70,1,state,compute\n80,1,send,,0\n90,0,recv,,1\n90,0,"
                            "state,idle\n99,0,mark,end\n",
                     NULL, "70,9;");
    /* No message is set apart. */
    expect_set_apart(HEADER INIT "995,0,send,,1\n1001,1,recv,,0\n" FINALIZE, NULL, "995,500;");
}

static void a_late_first_message_is_not_start_up(void **state) {
    (void)state;
    const char *const beginnings[] = {"", "0,1,state,compute\n",
                                      "0,1,state,idle\n70,1,state,compute\n", "80,1,enter,talk\n"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        expect_set_apart(
            test_format(HEADER "%s0,0,state,wait\n80,1,send,,0\n90,0,recv,,1\n90,0,state,compute\n",
                        beginnings[i]),
            NULL, "0,0;");
}

static void a_rank_that_ends_blocked_keeps_the_run_going(void **state) {
    (void)state;
    expect_set_apart(HEADER
                     "0,0,state,wait\n0,1,mark,start\n" CALL(1, MPI_Finalize, "idle", 10, 50),
                     NULL, "0,0;");
}

static void shut_down_is_found_however_many_events_it_has(void **state) {
    (void)state;
    static char table[200000] = HEADER INIT FINALIZE;
    for (int i = 0, length = (int)strlen(table); i < 9000; i++)
        length += snprintf(table + length, sizeof table - (size_t)length, "2500,0,mark,m\n");
    expect_set_apart(table, NULL, "1000,500;");
}

static void a_chosen_end_of_the_range_is_kept(void **state) {
    (void)state;
    expect_set_apart(uneven, OPTIONS("from", "1us"), "0,500;");
    expect_set_apart(uneven, OPTIONS("to", "2400us"), "1000,0;");
    expect_set_apart(uneven, OPTIONS("to", "500us"), "0,0;");
}

static void calls_with_no_messages_are_missing_traffic(void **state) {
    (void)state;
    static const char table[] = HEADER CALL(0, MPI_Bcast, "collective,0,bcast,64", 0, 10)
        CALL(0, MPI_Neighbor_alltoall, "collective,,neighbor_alltoall", 10, 20)
            CALL(0, MPI_Ialltoall, "send", 20, 21) CALL(0, MPI_Wait, "wait", 30, 34)
                CALL(0, MPI_Wait, "wait", 35, 39) CALL(0, MPI_Put, "send", 40, 42)
                    CALL(0, MPI_Get_count, "compute", 42, 43)
                        CALL(0, MPI_Win_fence, "wait", 50, 56) "95,0,send,,0\n" BARRIER(0, 90, 100);
    const char *keys = "kind calls time share bytes",
               *rest = "non-blocking collectives,1,5,0.05,;one-sided transfers,1,8,0.08,;";
    expect(table, OPTIONS("collectives", "trace"), TOP_MISSING, keys,
           test_format("collectives,2,20,0.2,64;%s", rest));
    expect(table, OPTIONS("collectives", "model"), TOP_MISSING, keys,
           test_format("collectives,1,10,0.1,;%s", rest));
}

/* The test from 30 to 33 completes it. The wait before is for something else, as are the calls
 * after. */
static void a_request_tells_which_calls_were_for_a_collective(void **state) {
    (void)state;
    static const char table[] =
        "time_us,node,event,name,op,bytes,request\n"
        "0,0,enter,MPI_Ialltoall\n0,0,state,collective,ialltoall,64\n0,0,post,,,,5\n"
        "1,0,leave\n1,0,state,compute\n" CALL(0, MPI_Wait, "wait", 10, 14)
            CALL(0, MPI_Test, "wait", 20,
                 22) "30,0,enter,MPI_Test\n30,0,state,wait\n33,0,sent,,,,5\n33,0,leave\n33,0,state,"
                     "compute\n" CALL(0, MPI_Test, "wait", 40, 50)
                         CALL(0, MPI_Wait, "wait", 60, 80);
    expect(table, OPTIONS("collectives", "trace"), TOP_MISSING, "kind calls time bytes",
           "non-blocking collectives,1,6,64;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_efficiencies_are_those_of_pop),
        cmocka_unit_test(the_profile_leaves_out_start_up_and_shut_down),
        cmocka_unit_test(the_busiest_ranks_are_listed),
        cmocka_unit_test(start_up_is_taken_from_evidence),
        cmocka_unit_test(a_late_first_message_is_not_start_up),
        cmocka_unit_test(a_rank_that_ends_blocked_keeps_the_run_going),
        cmocka_unit_test(shut_down_is_found_however_many_events_it_has),
        cmocka_unit_test(a_chosen_end_of_the_range_is_kept),
        cmocka_unit_test(calls_with_no_messages_are_missing_traffic),
        cmocka_unit_test(a_request_tells_which_calls_were_for_a_collective),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
