/* The analysis of waits works on stretches of time, each from a window of the events. It must give
 * what one pass over the whole trace does. */
#include "support/support.h"

#include "analysis/missing_traffic.h"
#include "analysis/random_program.h"
#include "analysis/waits/waits.h"
#include "base/random.h"
#include "support/traces.h"
#include "trace/scan.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SEED = 0, SEEDS = 6, EVENTS = 120000, RANGES = 2 };

static uint64_t seed;

static const char *collectives(void) {
    return seed % 3 ? "trace" : "model";
}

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

static void check_range(const Trace *trace, Random *random) {
    Nanos duration = trace_info(trace)->duration;
    Nanos from = (Nanos)random_below(random, (uint64_t)duration) / 1000 * 1000;
    Nanos to = from + 1000 + (Nanos)random_below(random, (uint64_t)duration / 4) / 1000 * 1000;
    ModelOptions options = {.from = {TIME_ABSOLUTE, from}, .to = {TIME_ABSOLUTE, to}};
    Error error;
    Model model;
    assert_ok(model_build(&options, trace_info(trace), &model, &error), error);
    Index *index = index_open_excerpt(trace, &model, NULL, &error);
    assert_ok(index, error);
    check_index(index, false);
    index_close(index);
    model_free(&model);
}

static void stretches_give_what_one_pass_does(void **state) {
    (void)state;
    const char *text = test_path("program.csv"), *merged = test_path("program.sct");
    for (seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        random_program_write(text, seed, EVENTS);
        assert_int_equal(
            SEECUBE("merge", text, "--clock", "none", "--collectives", collectives(), "-o", merged)
                .status,
            0);
        Replay *replay = test_replay_path(merged, OPTIONS("collectives", collectives()));
        check_index(replay->indexed->index, seed % 2);
        Random random = {seed};
        for (int i = 0; i < RANGES; i++)
            check_range(index_trace(replay->indexed->index), &random);
        replay_close(replay);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stretches_give_what_one_pass_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
