/* Random MPI programs run on a brute-force simulator, which knows when each message was on the wire
 * and writes down only the calls. The flights inferred from those must be the true ones. */
#include "support/networks.h"
#include "support/support.h"

#include "base/random.h"
#include "flight/textbook.h"
#include "query/flights.h"
#include "support/traces.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 8, ROUNDS = 9, MOST_MESSAGES = 3 * RANKS * ROUNDS, MOST_STEPS = 200 };

typedef enum { COMPUTE, SEND, RECV, ISEND, IRECV, WAITALL } StepKind;
static const char *const call_names[] = {"",          "MPI_Send",  "MPI_Recv",
                                         "MPI_Isend", "MPI_Irecv", "MPI_Waitall"};

typedef struct {
    StepKind kind;
    int detail; /* nanoseconds of computing, a message, or the first step that a Waitall ends */
} Step;

typedef struct {
    Step steps[MOST_STEPS];
    int count, next;
    bool in_step;
    double wakes;
} Program;

/* What a tracer writes besides sends, receives and activities. */
typedef struct {
    bool regions, requests;
} Tracer;

typedef struct {
    Tracer tracer;
    Random random;
    int eager_limit;
    Program ranks[RANKS];
    int message_count, sizes[MOST_MESSAGES];
    bool sent[MOST_MESSAGES], posted[MOST_MESSAGES];
    double starts[MOST_MESSAGES], ends[MOST_MESSAGES]; /* below 0 until then */
    Transfer transfers[MOST_MESSAGES];
    double now;
    FILE *table;
} Run;

static int below(Run *run, int limit) {
    return (int)random_below(&run->random, (uint64_t)limit);
}

static void add_step(Run *run, int rank, StepKind kind, int detail) {
    Program *program = &run->ranks[rank];
    program->steps[program->count++] = (Step){kind, detail};
}

static int add_message(Run *run, int from, int to, int bytes) {
    int message = run->message_count++;
    run->sizes[message] = bytes;
    run->starts[message] = run->ends[message] = -1;
    run->transfers[message] = (Transfer){(NodeId)from, (NodeId)to, .bytes_left = bytes};
    return message;
}

static int any_size(Run *run) {
    return below(run, 3) ? run->eager_limit * (1 + below(run, 6))
                         : run->eager_limit / (2 + below(run, 30));
}

static void compute_unevenly(Run *run) {
    for (int rank = 0; rank < RANKS; rank++)
        add_step(run, rank, COMPUTE, 1 + below(run, 200 * run->eager_limit));
}

/* Blocking calls between pairs. Some of the sizes are just either side of the limit. */
static void add_pairs(Run *run) {
    int way = 1 + below(run, RANKS - 1);
    compute_unevenly(run);
    for (int rank = 0; rank < RANKS; rank++) {
        if ((rank ^ way) < rank)
            continue;
        int bytes = below(run, 2) ? run->eager_limit : run->eager_limit / 2;
        int message = add_message(run, rank, rank ^ way, bytes);
        add_step(run, rank, SEND, message);
        add_step(run, rank ^ way, RECV, message);
    }
}

/* Every rank posts three receives, sends three messages, and waits for all. */
static void add_shifts(Run *run, StepKind send) {
    int first_steps[RANKS], first = run->message_count;
    for (int shift = 0; shift < 3; shift++)
        for (int rank = 0, way = 1 + below(run, RANKS - 1); rank < RANKS; rank++)
            add_message(run, rank, (rank + way) % RANKS, any_size(run));
    compute_unevenly(run);
    for (int rank = 0; rank < RANKS; rank++)
        first_steps[rank] = run->ranks[rank].count;
    for (int message = first; message < run->message_count; message++)
        add_step(run, (int)run->transfers[message].to, IRECV, message);
    for (int message = first; message < run->message_count; message++)
        add_step(run, (int)run->transfers[message].from, send, message);
    compute_unevenly(run);
    for (int rank = 0; rank < RANKS; rank++)
        add_step(run, rank, WAITALL, first_steps[rank]);
}

static void write_row(const Run *run, int rank, const char *event, const char *name) {
    fprintf(run->table, "%lld,%d,%s,%s\n", llround(run->now), rank, event, name);
}

/* A message's tag is its number. */
static void write_end(const Run *run, int rank, const char *event, int message, bool request) {
    const Transfer *transfer = &run->transfers[message];
    fprintf(run->table, "%lld,%d,%s,,%u,%d,%d,", llround(run->now), rank, event,
            transfer->from == (NodeId)rank ? transfer->to : transfer->from, message,
            run->sizes[message]);
    fprintf(run->table, request ? "%d\n" : "\n", message);
}

static void enter_call(Run *run, int rank, Step step) {
    bool requests = run->tracer.requests;
    if (run->tracer.regions)
        write_row(run, rank, "enter", call_names[step.kind]);
    if (step.kind != ISEND && step.kind != IRECV)
        write_row(run, rank, "state", step.kind == SEND ? "send" : "wait");
    if (step.kind == SEND || step.kind == ISEND) {
        run->sent[step.detail] = true;
        write_end(run, rank, "send", step.detail, requests && step.kind == ISEND);
    } else if (step.kind != WAITALL) {
        run->posted[step.detail] = true;
        if (requests && (step.kind == IRECV || !run->tracer.regions))
            write_end(run, rank, "post", step.detail, true);
    }
}

static void leave_call(const Run *run, int rank, Step step) {
    const Program *program = &run->ranks[rank];
    bool requests = run->tracer.requests;
    if (step.kind == RECV)
        write_end(run, rank, "recv", step.detail, requests && !run->tracer.regions);
    for (int i = step.detail; step.kind == WAITALL && i < program->next; i++) {
        Step begun = program->steps[i];
        if (begun.kind == IRECV || (begun.kind == ISEND && requests))
            write_end(run, rank, begun.kind == IRECV ? "recv" : "sent", begun.detail, requests);
    }
    write_row(run, rank, "state", "compute");
    if (run->tracer.regions)
        write_row(run, rank, "leave", "");
}

static bool is_complete(const Run *run, Step step) {
    bool sends = step.kind == SEND || step.kind == ISEND;
    return step.kind == COMPUTE || run->ends[step.detail] >= 0 ||
           (sends && run->sizes[step.detail] < run->eager_limit);
}

static bool can_return(const Run *run, const Program *program) {
    Step step = program->steps[program->next];
    if (step.kind == COMPUTE)
        return run->now >= program->wakes - 1e-6;
    if (step.kind != WAITALL)
        return step.kind == ISEND || step.kind == IRECV || is_complete(run, step);
    for (int i = step.detail; i < program->next; i++)
        if (!is_complete(run, program->steps[i]))
            return false;
    return true;
}

/* Runs a rank until it blocks. Returns how long it then computes, or HUGE_VAL. */
static double run_rank(Run *run, int rank) {
    for (Program *program = &run->ranks[rank]; program->next < program->count; program->next++) {
        Step step = program->steps[program->next];
        if (!program->in_step && step.kind == COMPUTE)
            program->wakes = run->now + step.detail;
        else if (!program->in_step)
            enter_call(run, rank, step);
        program->in_step = !can_return(run, program);
        if (program->in_step)
            return step.kind == COMPUTE ? program->wakes - run->now : HUGE_VAL;
        if (step.kind != COMPUTE)
            leave_call(run, rank, step);
    }
    return HUGE_VAL;
}

/* On a 3-cube of 100 MB/s links with no latency. */
static void simulate(Run *run) {
    const Network *cube = test_network("hypercube:3");
    for (;;) {
        double step = HUGE_VAL;
        for (int rank = 0; rank < RANKS; rank++)
            step = fmin(step, run_rank(run, rank));
        for (int i = 0; i < run->message_count; i++) {
            if (run->starts[i] < 0 && run->sent[i] &&
                (run->posted[i] || run->sizes[i] < run->eager_limit)) {
                run->starts[i] = run->now;
                run->transfers[i].moves = true;
            }
        }
        step = fmin(step, textbook_share(cube, 0.1, run->transfers, (size_t)run->message_count));
        if (step == HUGE_VAL)
            return;
        textbook_advance(run->transfers, (size_t)run->message_count, step);
        run->now += step;
        for (int i = 0; i < run->message_count; i++)
            if (run->ends[i] < 0 && run->transfers[i].bytes_left == 0)
                run->ends[i] = run->now;
    }
}

static bool check_flight(void *context, const Flight *flight) {
    Run *run = context;
    int message = flight->message.tag;
    double leeway = 5 + 2e-3 * (run->ends[message] - run->starts[message]);
    if (fabs((double)flight->start - run->starts[message]) > 1 ||
        fabs((double)flight->end - run->ends[message]) > leeway)
        fail_msg("message %d of %d bytes flew from %.0f to %.0f, not from %.0f to %.0f", message,
                 run->sizes[message], run->starts[message], run->ends[message],
                 (double)flight->start, (double)flight->end);
    run->message_count--;
    return true;
}

static void check_run(Tracer tracer, uint64_t seed, int eager_limit) {
    Run *run = calloc(1, sizeof *run);
    assert_non_null(run);
    *run = (Run){tracer, {seed}, eager_limit, .table = fopen(test_path("run.csv"), "w")};
    assert_non_null(run->table);
    fputs("time_ns,node,event,name,peer,tag,bytes,request\n", run->table);
    write_row(run, 0, "state", "compute");
    for (int round = 0; round < ROUNDS; round++) {
        add_pairs(run);
        if (round % 3 > 0)
            add_shifts(run, round % 3 == 1 ? ISEND : SEND);
    }
    simulate(run);
    assert_int_equal(fclose(run->table), 0);

    Error error;
    Replay *replay = test_replay_path(test_path("run.csv"), OPTIONS("latency", "0"));
    const Index *index = replay->indexed->index;
    const FlightBasis *basis = index_flight_basis(index);
    assert_true(fabs(basis->speed.bandwidth / 1e8 - 1) < 1e-4);
    assert_in_range(basis->rendezvous_bytes, eager_limit / 2 + 1, eager_limit);
    assert_true(basis->held > 0 && basis->ends[END_RECEIVE] > 0 && basis->ends[END_SEND] > 0 &&
                basis->ends[END_INFERRED] > 0);
    assert_ok(flights_visit(index, index_model(index)->range, check_flight, run, &error), error);
    assert_int_equal(run->message_count, 0);
    replay_close(replay);
    free(run);
}

static void inferred_flights_are_the_true_ones(void **state) {
    for (uint64_t seed = 0; seed < 6; seed++)
        check_run(*(const Tracer *)*state, seed, 4096 << seed % 3 * 4);
}

#define BY(name, ...)                                                                              \
    {                                                                                              \
        name, inferred_flights_are_the_true_ones, .initial_state = &(Tracer) {                     \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        BY("true flights from calls and requests", .regions = true, .requests = true),
        BY("true flights from calls alone", .regions = true),
        BY("true flights from requests alone", .requests = true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
