/* The analysis of waits works on stretches of time, each from a window of the events. It must give
 * what one pass over the whole trace does. */
#include "support/support.h"

#include "analysis/missing_traffic.h"
#include "analysis/random_program.h"
#include "analysis/waits/path/ahead.h"
#include "analysis/waits/waits.h"
#include "base/memory.h"
#include "base/random.h"
#include "support/traces.h"
#include "trace/scan.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SEED = 0, SEEDS = 3, EVENTS = 120000, RANGES = 1 };

static uint64_t seed;

#define assert_same(a, b)                                                                          \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            fail_msg("seed %d: %s is %lld, not %lld", (int)seed, #a, (long long)(a),               \
                     (long long)(b));                                                              \
    } while (0)

static void compare_tables(const Table *table, const Table *whole) {
    assert_same(table->row_count, whole->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        assert_same(table->links[row].time, whole->links[row].time);
        for (size_t i = 0; i < table->layout->column_count; i++) {
            ShortText texts[2];
            const char *cell = datum_exact(table_row(table, row)[i], &texts[0]);
            const char *wanted = datum_exact(table_row(whole, row)[i], &texts[1]);
            if (strcmp(cell, wanted) != 0)
                fail_msg("seed %d: %s of %s, row %zu, is %s, not %s", (int)seed,
                         table->layout->columns[i].key, table->layout->name, row, cell, wanted);
        }
    }
}

static void compare_waits(const Waits *waits, const Waits *whole) {
    assert_same(path_count(&waits->path), path_count(&whole->path));
    for (size_t i = 0; i < path_count(&whole->path); i++) {
        const PathSegment *segment = path_segments(&waits->path) + i;
        const PathSegment *wanted = path_segments(&whole->path) + i;
        assert_same(segment->time.from, wanted->time.from);
        assert_same(segment->time.to, wanted->time.to);
        assert_same(segment->message, wanted->message);
        assert_same(segment->rank, wanted->rank);
        assert_same(segment->peer, wanted->peer);
    }
    for (size_t i = 0; i < WAITS_TABLE_COUNT; i++)
        compare_tables(&waits->tables[i], &whole->tables[i]);
    for (size_t kind = 0; kind < BLOCKED_KIND_COUNT; kind++)
        assert_same(waits->totals.passed_on[kind], whole->totals.passed_on[kind]);
}

typedef struct {
    TimeRange span;
    Nanos times[MISSING_KIND_COUNT];
} MissingTimes;

static void add_call(void *context, const OpenCall *call, MissingKind kind, Nanos end) {
    MissingTimes *sums = context;
    sums->times[kind] +=
        GREATER(LESSER(end, sums->span.to) - GREATER(call->from, sums->span.from), 0);
}

static void check_missing_traffic(const Index *index, const RunSpan *span) {
    const TraceInfo *info = trace_info(index_trace(index));
    Error error;
    MissingTraffic missing;
    MissingTimes wanted = {span->range};
    CallName *names = call_names_new(info->names, &error);
    UnseenCalls calls = {info,     names,   NULL,
                         add_call, &wanted, calloc(info->rank_count, sizeof(OpenCall))};
    assert_ok(names && index_accounted_collectives(index, &calls.modelled, &error) &&
                  missing_traffic_measure(index, span, NULL, &missing, &error),
              error);
    Scan scan = {index_trace(index)};
    for (const Event *event; (event = scan_next(&scan, NANOS_NEVER, &error));)
        unseen_calls_take(&calls, event);
    assert_ok(scan_end(&scan), error);
    unseen_calls_finish(&calls);
    wanted.times[MISSING_ONE_SIDED] *= !calls.shows_transfers;
    for (size_t kind = 0; kind < MISSING_KIND_COUNT; kind++)
        assert_same(missing.by_kind[kind].time, wanted.times[kind]);
    free(calls.calls);
    free(names);
}

static void check_index(const Index *index, bool with_contention) {
    static const struct {
        const char *threads;
        uint64_t stretch_size;
    } ways[] = {{"1", 2}, {"7", 1}};
    Error error;
    Waits whole, waits;
    Contention wanted = {0}, contention = {0};
    WaitsRequest request = {0, with_contention ? &wanted : NULL, STRETCH_WHOLE_TRACE};
    assert_ok(waits_analyse_as(index, &request, NULL, &whole, &error), error);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        setenv("SEECUBE_THREADS", ways[i].threads, 1);
        request = (WaitsRequest){0, with_contention ? &contention : NULL, ways[i].stretch_size};
        assert_ok(waits_analyse_as(index, &request, NULL, &waits, &error), error);
        compare_waits(&waits, &whole);
        assert_same(contention.waited, wanted.waited);
        waits_free(&waits);
    }
    check_missing_traffic(index, &whole.span);
    unsetenv("SEECUBE_THREADS");
    waits_free(&whole);
}

/* A stretch needs only the events around it, and so does the critical path at its end. */
static void check_reach(const Index *index) {
    Error error;
    WaitFacts facts;
    StretchPool pool;
    StretchPlan plan;
    PathPosition position;
    size_t count;
    bool found;
    assert_ok(wait_facts_find(index, NULL, &facts, &error), error);
    stretch_pool_init(&pool, &facts, 0, NULL);
    assert_ok(path_look_ahead(&pool, &position, &found, &error), error);
    assert_true(found && pool.workers->intervals.stretch.to < facts.info->duration);
    assert_ok(stretch_plan_begin(&pool, facts.span.range, STRETCHES_BACK, &plan, &error) &&
                  stretches_gather(&pool, &plan, NULL, NULL, &count, &error),
              error);
    assert_true(pool.workers->intervals.is_partial);
    assert_same(pool.workers->result.margin, 1);
    stretch_pool_free(&pool);
    wait_facts_free(&facts);
}

static void check_range(const Trace *trace, TimeRange range, bool is_local) {
    ModelOptions options = {.from = {TIME_ABSOLUTE, range.from}, .to = {TIME_ABSOLUTE, range.to}};
    Error error;
    Model model;
    assert_ok(model_build(&options, trace_info(trace), &model, &error), error);
    Index *index = index_open_excerpt(trace, &model, NULL, &error);
    assert_ok(index, error);
    check_index(index, false);
    if (is_local)
        check_reach(index);
    index_close(index);
    model_free(&model);
}

static Replay *open_program(ProgramStyle style) {
    const char *text = test_path("program.csv"), *merged = test_path("program.sct");
    const char *collectives = seed % 3 ? "trace" : "model";
    random_program_write(text, style, seed, EVENTS);
    assert_int_equal(
        SEECUBE("merge", text, "--clock", "none", "--collectives", collectives, "-o", merged)
            .status,
        0);
    return test_replay_path(merged, OPTIONS("collectives", collectives));
}

/* A range starts and ends on whole microseconds, as events do. */
static void any_program_gives_what_one_pass_does(void **state) {
    (void)state;
    for (seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        Replay *replay = open_program(random_program_style(seed));
        const Trace *trace = index_trace(replay->indexed->index);
        uint64_t length = (uint64_t)trace_info(trace)->duration / 1000;
        Random random = {seed};
        check_index(replay->indexed->index, seed % 2);
        for (int i = 0; i < RANGES; i++) {
            Nanos from = (Nanos)random_below(&random, length) * 1000;
            check_range(
                trace,
                (TimeRange){from, from + (Nanos)(random_below(&random, length / 4) + 1) * 1000},
                false);
        }
        replay_close(replay);
    }
}

static void what_real_tracers_write_is_read_only_near_the_range(void **state) {
    (void)state;
    enum {
        CALLS = TRACER_STATES | TRACER_REGIONS,
        USUAL = 1 << STEP_NONBLOCKING | 1 << STEP_SENDRECV | 1 << STEP_COLLECTIVE
    };
    static const ProgramStyle styles[] = {
        {USUAL | 1 << STEP_NONBLOCKING_COLLECTIVE | 1 << STEP_WINDOW,
         CALLS | TRACER_POSTS | TRACER_COMPLETIONS | TRACER_NULL_PEERS |
             TRACER_COLLECTIVE_REQUESTS},
        {USUAL | 1 << STEP_POLL, CALLS},
        {1 << STEP_BLOCKING | 1 << STEP_PROBE, CALLS | TRACER_ARRIVALS},
    };
    for (seed = 0; seed < COUNT_OF(styles); seed++) {
        Replay *replay = open_program(styles[seed]);
        const Trace *trace = index_trace(replay->indexed->index);
        Nanos duration = trace_info(trace)->duration;
        check_index(replay->indexed->index, true);
        check_range(trace, (TimeRange){duration / 100 * 45, duration / 2}, true);
        replay_close(replay);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_program_gives_what_one_pass_does),
        cmocka_unit_test(what_real_tracers_write_is_read_only_near_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
