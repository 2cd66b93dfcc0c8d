/* Predictions of small programs, against durations that are worked out by hand. They are recorded
 * on links of 1 MB/s with no latency, so 1,000 bytes take a millisecond. */
#include "support/support.h"

#include "base/random.h"
#include "predict/predict.h"
#include "support/traces.h"

#include <math.h>
#include <string.h>

#define HEAD "time_ms,node,event,peer,bytes,name,request,op,thread\n"

enum { MS = 1000000 };

static const Scenario half = {.bandwidth = 0.5e6}, twice = {.bandwidth = 2e6},
                      unlimited = {.unlimited = true};

typedef struct {
    Replay *replay;
    Predictor *predictor;
} Subject;

static Subject subject_of(Replay *replay) {
    Error error;
    Subject subject = {replay, predictor_new(replay->trace, &replay->indexed->model, NULL, &error)};
    assert_ok(subject.predictor, error);
    return subject;
}

static Replay *recorded_on(const char *topology, const char *rows) {
    return test_replay(test_format(HEAD "%s", rows),
                       OPTIONS("topology", topology, "bandwidth", "1MB/s", "latency", "0", "clock",
                               "none", "collectives", "model"));
}

static void close_subject(Subject subject) {
    predictor_free(subject.predictor);
    replay_close(subject.replay);
}

/* The written run must last as long, and have the same events. */
static Nanos predicted(Subject subject, Scenario scenario) {
    Error error;
    Nanos duration;
    assert_ok(predictor_run(subject.predictor, &scenario, NULL, &duration, &error), error);
    Trace *trace = predictor_trace(subject.predictor, &scenario, NULL, &error);
    assert_ok(trace, error);
    const TraceInfo *info = trace_info(trace), *recorded = trace_info(subject.replay->trace);
    assert_int_equal(info->duration + info->origin, duration);
    assert_int_equal(info->event_count, recorded->event_count);
    assert_int_equal(info->health.matched, recorded->health.matched);
    assert_int_equal(info->health.reversed_after, 0);
    assert_true(info->flags & TRACE_PREDICTED);
    trace_close(trace);
    return duration;
}

/* Milliseconds at half the speed, at twice the speed, and with no limit. */
static void expect(const char *topology, const char *rows, int slow, int fast, int best) {
    Subject subject = subject_of(recorded_on(topology, rows));
    const Baseline *baseline = predictor_baseline(subject.predictor);
    assert_int_equal(baseline->replayed, baseline->recorded);
    assert_false(baseline->fitted);
    assert_int_equal(predicted(subject, half), (Nanos)slow * MS);
    assert_int_equal(predicted(subject, twice), (Nanos)fast * MS);
    assert_int_equal(predicted(subject, unlimited), (Nanos)best * MS);
    close_subject(subject);
}

static Trust trust_of(const char *rows) {
    Subject subject = subject_of(recorded_on("hypercube", rows));
    Trust trust = predictor_trust(subject.predictor, &half);
    close_subject(subject);
    return trust;
}

static const char *failure_of(const char *rows) {
    Replay *replay = recorded_on("hypercube", rows);
    Error error;
    assert_null(predictor_new(replay->trace, &replay->indexed->model, NULL, &error));
    replay_close(replay);
    return test_format("%s", error.text);
}

static const char one_message[] = "0,0,state,,,compute\n5,0,send,1,20000\n6,0,state,,,idle\n"
                                  "0,1,state,,,wait\n25,1,recv,0,20000\n25,1,state,,,compute\n"
                                  "28,1,state,,,idle\n";

static void computing_stays_and_waiting_changes(void **state) {
    (void)state;
    expect("hypercube", one_message, 5 + 40 + 3, 5 + 10 + 3, 5 + 3);
}

static void a_large_send_waits_for_its_post(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,enter,,,MPI_Send\n0,0,send,1,100000\n400,0,leave\n410,0,mark,,,end\n"
           "0,1,state,,,compute\n300,1,enter,,,MPI_Recv\n400,1,recv,0,100000\n400,1,leave\n",
           300 + 200 + 10, 300 + 50 + 10, 300 + 10);
}

static void a_transfer_hides_behind_computing(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,send,1,100000,,1\n80,0,state,,,wait\n100,0,sent,,,,1\n100,0,state,,,idle\n"
           "0,1,post,0,,,1\n80,1,state,,,wait\n100,1,recv,0,100000,,1\n100,1,state,,,idle\n",
           200, 80, 80);
}

/* As Paje and TAU have it: no requests, and a second Waitall for the send. */
static void calls_alone_tell_posts_and_completions(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,enter,,,MPI_Irecv\n0,0,leave\n0,0,enter,,,MPI_Isend\n0,0,send,1,200000\n0,0,leave\n"
           "0,0,enter,,,MPI_Waitall\n100,0,recv,1,100000\n100,0,leave\n"
           "130,0,enter,,,MPI_Waitall\n200,0,leave\n205,0,mark,,,end\n"
           "0,1,enter,,,MPI_Sendrecv\n0,1,send,0,100000\n200,1,recv,0,200000\n200,1,leave\n",
           400 + 5, 100 + 5, 30 + 5);
}

/* Rank 1's message has two thirds of the last link until it is through, at 30 ms. */
static void a_longer_route_gets_less_of_a_shared_link(void **state) {
    (void)state;
    expect("mesh:3",
           "0,0,send,2,20000\n0,1,send,2,20000\n0,2,state,,,wait\n30,2,recv,1,20000\n"
           "30,2,state,,,compute\n50,2,recv,0,20000\n",
           80, 35, 20);
}

static void a_probe_waits_for_its_message(void **state) {
    (void)state;
    expect("hypercube",
           "5,0,send,1,20000\n0,1,enter,,,MPI_Probe\n25,1,leave\n"
           "29,1,enter,,,MPI_Recv\n29,1,recv,0,20000\n29,1,leave\n",
           5 + 40 + 4, 5 + 10 + 4, 5 + 4);
}

static void a_loop_of_tests_is_one_wait(void **state) {
    (void)state;
    const char *rows = "0,0,send,1,20000\n0,1,post,0,,,1\n";
    for (int time = 0; time < 19; time++)
        rows = test_format("%s%d,1,enter,,,MPI_Test\n%d.99,1,leave\n", rows, time, time);
    expect(
        "hypercube",
        test_format("%s19,1,enter,,,MPI_Test\n20,1,recv,0,20000,,1\n20,1,leave\n23,1,mark,,,end\n",
                    rows),
        43, 13, 3);
}

/* A binomial tree: 0 to 2, and then 0 to 1 and 2 to 3. Rank 2 enters late. */
static void a_collective_is_its_messages(void **state) {
    (void)state;
    const char *rows = "";
    for (int rank = 0; rank < 4; rank++)
        rows = test_format("%s0,%d,state,,,compute\n%d,%d,state,0,100000,collective,,bcast\n"
                           "230,%d,state,,,idle\n",
                           rows, rank, rank == 2 ? 30 : 0, rank, rank);
    expect("hypercube", rows, 30 + 400, 30 + 100, 30);
}

/* The root does not wait for the other rank, though no message of the trace shows the limit. */
static void a_small_broadcast_needs_no_post(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,state,0,20000,collective,,bcast\n0,0,state,,,compute\n30,0,state,,,idle\n"
           "0,1,state,0,20000,collective,,bcast\n20,1,state,,,idle\n",
           40, 30, 30);
}

static void a_nonblocking_collective_overlaps_computing(void **state) {
    (void)state;
    const char *rows = "";
    for (int rank = 0; rank < 2; rank++)
        rows = test_format("%s0,%d,state,0,100000,collective,,MPI_Ibcast\n0,%d,post,,,,1\n"
                           "0,%d,state,,,compute\n70,%d,state,,,wait\n100,%d,sent,,,,1\n"
                           "100,%d,state,,,idle\n",
                           rows, rank, rank, rank, rank, rank, rank);
    expect("hypercube", rows, 200, 70, 70);
}

/* Two threads of rank 1 wait at once, and its main thread then goes on. */
static void threads_wait_apart_and_are_joined(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,send,1,20000\n0,3,send,1,40000\n0,1,mark,,,start,,,0\n"
           "0,1,enter,,,MPI_Recv,,,1\n20,1,recv,0,20000,,,,1\n20,1,leave,,,,,,1\n"
           "0,1,enter,,,MPI_Recv,,,2\n40,1,recv,3,40000,,,,2\n40,1,leave,,,,,,2\n"
           "41,1,mark,,,joined,,,0\n50,1,mark,,,end,,,0\n",
           80 + 10, 20 + 10, 10);
}

/* The origin records both ends of each, as thread 65535 of the target. */
static void one_sided_transfers_hold_up_their_origin(void **state) {
    (void)state;
    expect("hypercube",
           "0,0,send,1,20000\n0,0,enter,,,MPI_Put\n0,0,leave\n4,0,enter,,,MPI_Win_flush\n"
           "20,1,recv,0,20000,,,,65535\n20,0,leave\n"
           "22,0,enter,,,MPI_Get\n22,0,leave\n22,1,send,0,100000,,,,65535\n"
           "22,0,enter,,,MPI_Win_unlock\n122,0,recv,1,100000\n122,0,leave\n",
           40 + 2 + 200, 10 + 2 + 50, 4 + 2);
}

/* After each pause, the first 4,000 bytes of 10,000 pass at once. */
static void an_idle_link_passes_a_burst(void **state) {
    (void)state;
    const char *rows = "";
    for (int time = 0; time < 128; time += 16)
        rows = test_format(
            "%s%d,0,send,1,10000\n%d,0,state,,,wait\n%d,0,recv,1,0\n%d,0,state,,,compute\n"
            "%d,1,state,,,wait\n%d,1,recv,0,10000\n%d,1,state,,,compute\n%d,1,send,0,0\n",
            rows, time, time, time + 6, time + 6, time, time + 6, time + 6, time + 6);
    Subject subject = subject_of(recorded_on("hypercube", rows));
    assert_int_equal(predictor_baseline(subject.predictor)->unfitted, (8 * 10 + 7 * 10) * MS);
    assert_int_equal(predictor_baseline(subject.predictor)->replayed, (8 * 6 + 7 * 10) * MS);
    assert_int_equal(predicted(subject, half), (8 * 12 + 7 * 10) * MS);
    close_subject(subject);
}

static void a_deadlock_gets_its_cause(void **state) {
    (void)state;
    const char *text = failure_of("0,0,state,,,compute\n2,0,enter,,,MPI_Recv\n2,0,state,1,,wait\n"
                                  "0,1,state,,,compute\n3,1,state,,,send\n3,1,send,0,100000\n");
    assert_contains(text, "deadlock");
    assert_contains(text, "rank 0 in MPI_Recv for rank 1 since 2 ms");
    assert_contains(text, "rank 1 in a send to rank 0 since 3 ms");
}

static void receives_that_precede_each_others_sends_get_their_cause(void **state) {
    (void)state;
    const char *text =
        failure_of("0,0,state,,,wait\n1,0,recv,1,8\n1,0,state,,,compute\n2,0,send,1,8\n"
                   "0,1,state,,,wait\n1,1,recv,0,8\n1,1,state,,,compute\n2,1,send,0,8\n");
    assert_contains(text, "rank 0 waits for a message from rank 1");
    assert_contains(text, "rank 1 waits for a message from rank 0");
}

/* With coarse clocks, both sends seem to be posted in time, though each receive follows a send. */
static void a_wrong_guess_at_a_post_is_no_deadlock(void **state) {
    (void)state;
    const char *rows = "";
    for (int rank = 0; rank < 2; rank++)
        rows = test_format("%s0,%d,enter,,,MPI_Send\n0,%d,send,%d,100000\n0,%d,leave\n"
                           "0,%d,enter,,,MPI_Recv\n100,%d,recv,%d,100000\n100,%d,leave\n",
                           rows, rank, rank, !rank, rank, rank, rank, !rank, rank);
    expect("hypercube", rows, 200, 50, 0);
}

static void the_verdict_names_what_is_wrong(void **state) {
    (void)state;
    assert_int_equal(trust_of(one_message).level, TRUST_GOOD);
    Trust slow = trust_of("5,0,send,1,20000\n0,1,state,,,wait\n100,1,recv,0,20000\n");
    assert_int_equal(slow.level, TRUST_NONE);
    assert_contains(slow.text, "75.0% too short");
    Trust missing = trust_of(test_format("%s28,0,state,,,collective,,alltoall\n90,0,state,,,idle\n"
                                         "28,1,state,,,collective,,alltoall\n90,1,state,,,idle\n",
                                         one_message));
    assert_int_equal(missing.level, TRUST_NONE);
    assert_contains(missing.text, "traffic of 2 collective or one-sided calls is missing");
    Trust bare = trust_of("0,1,mark,,,start\n5,0,send,1,20000\n25,1,recv,0,20000\n");
    assert_int_equal(bare.level, TRUST_NONE);
    assert_contains(bare.text, "does not show when ranks wait");
}

/* Ping-pong at 2 ms a message and 1 MB/s, with no message small enough to show the latency alone.
 */
static void latency_and_link_speed_are_fitted_apart(void **state) {
    (void)state;
    const char *rows = HEAD "0,1,state,,,wait\n";
    int time = 0, wire = 0;
    for (int i = 0; i < 24; i++) {
        int from = i % 2, size = i % 3 == 0 ? 20 : 1;
        rows = test_format("%s%d,%d,send,%d,%d000\n%d,%d,state,,,%s\n%d,%d,recv,%d,%d000\n"
                           "%d,%d,state,,,compute\n",
                           rows, time, from, !from, size, time, from, i < 23 ? "wait" : "idle",
                           time + 2 + size, !from, from, size, time + 2 + size, !from);
        time += 2 + size;
        wire += size;
    }
    Subject subject = subject_of(test_replay(rows, NULL));
    const Baseline *baseline = predictor_baseline(subject.predictor);
    assert_true(baseline->fitted);
    assert_true(fabs(baseline->speed.bandwidth / 1e6 - 1) < 0.02);
    assert_true(fabs((double)predicted(subject, half) / MS / (time + wire) - 1) < 0.02);
    assert_contains(predictor_trust(subject.predictor, &half).text, "fitted");
    close_subject(subject);
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    return (*(int *)context)-- > 0;
}

static void any_stage_can_be_cancelled(void **state) {
    (void)state;
    Replay *replay =
        recorded_on("hypercube", "5,0,send,1,20000\n0,1,state,,,wait\n90,1,recv,0,20000\n");
    Predictor *predictor = NULL;
    int reports = 0;
    for (; !predictor; reports++) {
        Error error = {0};
        predictor = predictor_new(replay->trace, &replay->indexed->model,
                                  &(Progress){refuse, &(int){reports}}, &error);
        assert_true(predictor || error.kind == ERROR_CANCELLED);
    }
    assert_true(reports > 3);
    close_subject((Subject){replay, predictor});
}

static const char *random_row(Random *random, int time) {
    static const char *const calls[] = {"Send",     "Recv",     "Isend", "Irecv",    "Wait",
                                        "Waitall",  "Probe",    "Test",  "Sendrecv", "Put",
                                        "Finalize", "Win_wait", "Ibcast"};
    static const char *const kinds[] = {"send", "send", "recv", "recv", "post", "sent", "arrive"};
    static const char *const states[] = {"compute", "compute", "wait", "send", "collective"};
    static const char *const operations[] = {"bcast", "barrier", "MPI_Iallreduce"};
    int rank = (int)random_below(random, 3), thread = random_below(random, 8) == 0;
    const char *start = test_format("%d,%d", time, rank);
    switch (random_below(random, 6)) {
    case 0:
        return test_format("%s,enter,,,MPI_%s,,,%d\n", start,
                           calls[random_below(random, COUNT_OF(calls))], thread);
    case 1:
        return test_format("%s,leave,,,,,,%d\n", start, thread);
    case 2:
        return test_format("%s,state,,70000,%s,,%s,%d\n", start,
                           states[random_below(random, COUNT_OF(states))],
                           operations[random_below(random, COUNT_OF(operations))], thread);
    default:;
        size_t kind = random_below(random, COUNT_OF(kinds));
        return test_format("%s,%s,%d,%d,,%s,,%d\n", start, kinds[kind],
                           (int)random_below(random, 3), random_below(random, 2) ? 100000 : 100,
                           kind == 4 || kind == 5 || random_below(random, 2) ? "1" : "", thread);
    }
}

/* Events in any order get a prediction and its trace, or a cause. */
static void senseless_traces_never_hang(void **state) {
    (void)state;
    Random random = {19};
    int replayed = 0;
    for (int i = 0; i < 150; i++) {
        const char *rows = "";
        int time = 0;
        for (int row = 0; row < 40; row++)
            rows = test_format("%s%s", rows,
                               random_row(&random, time += (int)random_below(&random, 3)));
        for (int rank = 0; rank < 6; rank++)
            rows = test_format("%s200,%d,leave,,,,,,%d\n200,%d,state,,,idle,,,%d\n", rows, rank / 2,
                               rank % 2, rank / 2, rank % 2);
        Replay *replay = recorded_on("hypercube", rows);
        Error error;
        Predictor *predictor = predictor_new(replay->trace, &replay->indexed->model, NULL, &error);
        Trace *trace = predictor ? predictor_trace(predictor, &half, NULL, &error) : NULL;
        if (predictor)
            assert_ok(trace, error);
        else
            assert_contains(error.text, "deadlock");
        replayed += trace != NULL;
        trace_close(trace);
        close_subject((Subject){replay, predictor});
    }
    assert_true(replayed > 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computing_stays_and_waiting_changes),
        cmocka_unit_test(a_large_send_waits_for_its_post),
        cmocka_unit_test(a_transfer_hides_behind_computing),
        cmocka_unit_test(calls_alone_tell_posts_and_completions),
        cmocka_unit_test(a_longer_route_gets_less_of_a_shared_link),
        cmocka_unit_test(a_probe_waits_for_its_message),
        cmocka_unit_test(a_loop_of_tests_is_one_wait),
        cmocka_unit_test(a_collective_is_its_messages),
        cmocka_unit_test(a_small_broadcast_needs_no_post),
        cmocka_unit_test(a_nonblocking_collective_overlaps_computing),
        cmocka_unit_test(threads_wait_apart_and_are_joined),
        cmocka_unit_test(one_sided_transfers_hold_up_their_origin),
        cmocka_unit_test(an_idle_link_passes_a_burst),
        cmocka_unit_test(a_deadlock_gets_its_cause),
        cmocka_unit_test(receives_that_precede_each_others_sends_get_their_cause),
        cmocka_unit_test(a_wrong_guess_at_a_post_is_no_deadlock),
        cmocka_unit_test(the_verdict_names_what_is_wrong),
        cmocka_unit_test(latency_and_link_speed_are_fitted_apart),
        cmocka_unit_test(any_stage_can_be_cancelled),
        cmocka_unit_test(senseless_traces_never_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
