/* Unbalanced programs are simulated on one clock, and errors are then planted in their clocks.
 * Repair must move no time by much more than those errors, and must not change who is blamed. */
#include "support/support.h"

#include "base/minmax.h"
#include "merge/script.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define HOUR (3600 * NANOS_PER_SECOND)

enum { MOST_RANKS = 8, MOST_ROWS = 4096, THREADS = 2 };

typedef struct {
    Nanos time; /* the true one */
    Rank rank;
    unsigned thread;
    const char *fields; /* event, peer, bytes, comm, name and op */
} Row;

typedef struct {
    Random random;
    Rank ranks, slow;
    Rank host_size; /* 0 if hosts are not named */
    Nanos stagger;  /* the most by which a rank is late in leaving a collective */
    Nanos now[MOST_RANKS];
    Nanos offsets[MOST_RANKS];
    double drifts[MOST_RANKS];
    Row rows[MOST_ROWS];
    size_t count;
} Program;

static Nanos draw(Program *program, Nanos limit) {
    return (Nanos)random_below(&program->random, (uint64_t)limit);
}

static void add_row(Program *program, Row row) {
    assert_true(program->count < MOST_ROWS);
    program->rows[program->count++] = row;
}

static void record(Program *program, Rank rank, const char *fields) {
    add_row(program, (Row){program->now[rank], rank, 0, fields});
}

/* The slow rank takes 100 ms, and the others from 5 to 50. */
static Nanos work_of(Program *program, Rank rank) {
    return rank == program->slow ? 100 * MS : 5 * MS * (rank + 1) + draw(program, 10 * MS);
}

static void compute(Program *program) {
    for (Rank rank = 0; rank < program->ranks; rank++)
        program->now[rank] += work_of(program, rank);
}

static Nanos latest(const Nanos *times, Rank count) {
    Nanos most = 0;
    for (Rank rank = 0; rank < count; rank++)
        most = GREATER(most, times[rank]);
    return most;
}

/* With no root it is an allreduce, and else a broadcast. */
static void collective(Program *program, Rank root) {
    Nanos ready = root == RANK_NONE ? latest(program->now, program->ranks) : program->now[root];
    for (Rank rank = 0; rank < program->ranks; rank++) {
        record(program, rank,
               root == RANK_NONE ? "state,,8,,collective,allreduce"
                                 : test_format("state,%d,8,,collective,bcast", root));
        program->now[rank] = GREATER(program->now[rank], ready) + 10 * US + draw(program, 5 * US) +
                             program->stagger * rank / MOST_RANKS;
        record(program, rank, "state,,,,compute,");
    }
}

/* Each rank sends to the one that is `step` further on. */
static void shift(Program *program, Rank step, bool wraps) {
    Nanos arrivals[MOST_RANKS] = {0};
    for (Rank rank = 0; rank < program->ranks; rank++) {
        Rank peer = (rank + step + program->ranks) % program->ranks;
        if (!wraps && peer != rank + step)
            continue;
        record(program, rank, test_format("send,%d,8,,,", peer));
        arrivals[peer] = program->now[rank] + 10 * US + draw(program, 5 * US);
    }
    for (Rank rank = 0; rank < program->ranks; rank++) {
        Rank peer = (rank - step + program->ranks) % program->ranks;
        if (arrivals[rank] == 0)
            continue;
        record(program, rank, test_format("state,%d,,,wait,", peer));
        program->now[rank] = GREATER(program->now[rank] + US, arrivals[rank]);
        record(program, rank, test_format("recv,%d,8,,,", peer));
        record(program, rank, "state,,,,compute,");
    }
}

static void allreduce_round(Program *program) {
    compute(program);
    collective(program, RANK_NONE);
}

static void broadcast_round(Program *program) {
    compute(program);
    collective(program, program->slow);
}

static void pipeline_round(Program *program) {
    compute(program);
    shift(program, 1, false);
}

static void ring_round(Program *program) {
    compute(program);
    shift(program, 1, true);
}

static void halo_round(Program *program) {
    compute(program);
    shift(program, 1, false);
    shift(program, -1, false);
}

static void mixed_round(Program *program) {
    pipeline_round(program);
    allreduce_round(program);
}

/* Each thread has a barrier on a communicator of its own, and ranks enter them in either order. As
 * in a recording, only the last thread to leave sets the rank's state. */
static void threads_round(Program *program) {
    Nanos entries[THREADS][MOST_RANKS];
    compute(program);
    for (unsigned thread = 0; thread < THREADS; thread++)
        for (Rank rank = 0; rank < program->ranks; rank++)
            entries[thread][rank] = program->now[rank] + draw(program, 2 * MS);
    for (Rank rank = 0; rank < program->ranks; rank++) {
        Nanos exits[THREADS];
        for (unsigned thread = 0; thread < THREADS; thread++)
            exits[thread] =
                latest(entries[thread], program->ranks) + 10 * US + draw(program, 5 * US);
        program->now[rank] = latest(exits, THREADS);
        for (unsigned thread = 0; thread < THREADS; thread++) {
            Nanos entry = entries[thread][rank], exit = exits[thread];
            add_row(program, (Row){entry, rank, thread + 1, "enter,,,,MPI_Barrier,"});
            add_row(program, (Row){entry, rank, thread + 1,
                                   test_format("state,,,%u,collective,barrier", thread + 1)});
            if (exit == program->now[rank] || exit < entries[!thread][rank])
                add_row(program, (Row){exit, rank, thread + 1, "state,,,,compute,"});
            add_row(program, (Row){exit, rank, thread + 1, "leave,,,,MPI_Barrier,"});
        }
    }
}

static const struct {
    const char *name;
    void (*round)(Program *program);
    bool synchronises; /* so that even a large error can be told from imbalance */
} patterns[] = {
    {"allreduce", allreduce_round, true},
    {"broadcast", broadcast_round},
    {"pipeline", pipeline_round},
    {"ring", ring_round},
    {"halo", halo_round},
    {"mixed", mixed_round, true},
    {"threads", threads_round, true},
};

static Nanos reading_of(const Program *program, const Row *row) {
    return row->time + program->offsets[row->rank] +
           (Nanos)(program->drifts[row->rank] * (double)row->time);
}

/* A row's number is in its `line`. */
static Merged merge_program(const Program *program) {
    char *text;
    size_t size;
    FILE *table = open_memstream(&text, &size);
    fprintf(table, "# comm 1: 0-%d\n# comm 2: 0-%d\n", program->ranks - 1, program->ranks - 1);
    for (Rank rank = 0; program->host_size > 0 && rank < program->ranks; rank++)
        fprintf(table, "# host %d: h%d\n", rank, rank / program->host_size);
    fputs("time_ns,node,thread,line,event,peer,bytes,comm,name,op\n", table);
    for (const Row *row = program->rows; row < program->rows + program->count; row++)
        fprintf(table, "%" PRId64 ",%d,%u,%td,%s\n", reading_of(program, row), row->rank,
                row->thread, row - program->rows, row->fields);
    assert_int_equal(fclose(table), 0);
    Merged merged = merged_table(text, false);
    free(text);
    return merged;
}

/* The node of the first cause that `waits` gives for the last merge. */
static long most_blamed(void) {
    Outcome outcome = SEECUBE("waits", test_path("table.sct"), "--csv");
    assert_int_equal(outcome.status, 0);
    assert_int_equal(strncmp(outcome.out, "node,", 5), 0);
    return strtol(strchr(outcome.out, '\n') + 1, NULL, 10);
}

/* Returns the greatest difference that two clocks then have. Node 0's stays true. */
static Nanos plant_errors(Program *program, Nanos limit, bool drifts, bool by_host) {
    Nanos end = latest(program->now, program->ranks), low = 0, high = 0;
    for (Rank rank = 1; rank < program->ranks; rank++) {
        if (by_host && rank % program->host_size != 0) {
            program->offsets[rank] = program->offsets[rank - 1];
            program->drifts[rank] = program->drifts[rank - 1];
            continue;
        }
        double most_drift = drifts ? LESSER((double)limit / (double)end, 50e-6) : 0;
        Nanos offset = program->offsets[rank] = draw(program, 2 * limit) - limit;
        program->drifts[rank] = most_drift * (2 * random_unit(&program->random) - 1);
        Nanos last = offset + (Nanos)(program->drifts[rank] * (double)end);
        low = LESSER(low, LESSER(offset, last));
        high = GREATER(high, GREATER(offset, last));
    }
    return high - low;
}

static Nanos largest_move(const Program *program, const Merged *merged) {
    Nanos most = 0;
    for (const Event *event = merged->events; event < merged->events + merged->info->event_count;
         event++) {
        Nanos reading = reading_of(program, &program->rows[event->line]);
        most = GREATER(most, llabs(event->time + merged->info->origin - reading));
    }
    return most;
}

static void simulate(Program *program, uint64_t seed) {
    *program = (Program){.random = {seed}};
    program->ranks = 3 + (Rank)draw(program, MOST_RANKS - 2);
    program->slow = (Rank)draw(program, program->ranks - 1);
    program->host_size = (Rank)draw(program, 4);
    program->stagger = draw(program, 3) == 0 ? 2 * MS : 0;
    for (Rank rank = 0; rank < program->ranks; rank++)
        record(program, rank, "state,,,,compute,");
    for (int round = draw(program, 3) == 0 ? 2 : 24; round > 0; round--)
        patterns[seed % COUNT_OF(patterns)].round(program);
}

static void repair_stays_near_the_planted_error_and_keeps_the_blame(void **state) {
    (void)state;
    static const Nanos limits[] = {30 * US, 100 * US, MS, 60 * MS, HOUR};
    static Program program;
    unsigned repaired = 0;
    for (uint64_t seed = 0; seed < 6 * COUNT_OF(patterns) * COUNT_OF(limits); seed++) {
        simulate(&program, seed);
        Merged merged = merge_program(&program);
        assert_false(merged.info->flags & TRACE_CLOCKS_REPAIRED);
        merged_free(&merged);
        long blamed = most_blamed();

        Nanos limit = limits[seed % COUNT_OF(limits)];
        bool drifts = draw(&program, 2), by_host = program.host_size > 0 && draw(&program, 2);
        Nanos planted = plant_errors(&program, limit, drifts, by_host);
        merged = merge_program(&program);
        repaired += merged.info->health.clocks != NULL;
        Nanos move = largest_move(&program, &merged);
        const char *findings = merged_findings(&merged);
        size_t pattern = seed % COUNT_OF(patterns);
        bool keeps_blame = limit <= MS || (limit == HOUR && patterns[pattern].synchronises);
        if (move > 2 * planted + 10 * US || merged.info->health.reversed_after > 0 ||
            strstr(findings, "cycle") || (keeps_blame && most_blamed() != blamed))
            fail_msg("seed %" PRIu64
                     " (%s): planted %s, moved by %s; node %ld is blamed for %ld\n%s",
                     seed, patterns[pattern].name, nanos_brief(planted).text,
                     nanos_brief(move).text, most_blamed(), blamed, findings);
        merged_free(&merged);
    }
    assert_true(repaired > 100);
}

/* Only the slow rank ever enters last, so the bounds on all other clocks are wide. */
static void large_errors_come_back_from_unbalanced_collectives(void **state) {
    (void)state;
    static Program program = {.random = {1}, .ranks = MOST_RANKS, .slow = 5};
    for (int round = 0; round < 100; round++)
        allreduce_round(&program);
    plant_errors(&program, HOUR, true, false);
    Merged merged = merge_program(&program);
    for (const Event *event = merged.events; event < merged.events + merged.info->event_count;
         event++)
        assert_true(llabs(event->time + merged.info->origin - program.rows[event->line].time) <
                    30 * US);
    merged_free(&merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repair_stays_near_the_planted_error_and_keeps_the_blame),
        cmocka_unit_test(large_errors_come_back_from_unbalanced_collectives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
