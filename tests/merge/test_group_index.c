/* A group writes the index that one process does. Here its processes are threads. */
#include "support/support.h"

#include "export/merged_trace.h"
#include "index/format/storage.h"
#include "merge/faulty_run.h"
#include "merge/thread_group.h"
#include "trace/sct/file.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *input, *output;
    Settings settings;
    uint32_t cancelled; /* 1 more than the process that is stopped while indexing, or 0 */
} IndexedMerge;

static bool refuse_indexing(void *context, const char *stage, double fraction) {
    (void)context;
    (void)fraction;
    return strcmp(stage, "Indexing") != 0;
}

static bool merge_share(void *context, Group *group, Error *error) {
    IndexedMerge *merge = context;
    MergeRequest request = {{&merge->input, 1}, &merge->settings, merge->output, group};
    Progress cancelling = {refuse_indexing};
    return export_merge(&request, merge->cancelled == group->self + 1 ? &cancelling : NULL, error);
}

/* `key` may be NULL. */
static void check_same_file(const char *input, const char *key, const char *value,
                            uint32_t processes) {
    Error error;
    IndexedMerge merge = {input, test_path("alone.sct")};
    assert_ok(settings_init(&merge.settings, &error), error);
    assert_ok(!key || settings_set(&merge.settings, key, value, &error), error);
    assert_ok(thread_group_run(1, merge_share, &merge, &error), error);
    merge.output = test_path("together.sct");
    assert_ok(thread_group_run(processes, merge_share, &merge, &error), error);
    assert_int_equal(RUN("cmp", test_path("alone.sct"), merge.output).status, 0);
    settings_free(&merge.settings);
}

static const char *write_run(uint64_t seed, unsigned steps) {
    const char *folder = test_path(test_format("run%u/", (unsigned)seed));
    faulty_run_write(folder, seed, steps);
    return folder;
}

static void a_short_run_is_indexed_by_the_leader(void **state) {
    (void)state;
    const char *run = write_run(3, 40);
    check_same_file(run, NULL, NULL, 2);
    check_same_file(run, "topology", "torus:4x4", 3);
    check_same_file(run, "filter", "tag == 1", 8);
    check_same_file("traces/recorded-fft-4", "collectives", "model", 2);
    check_same_file("traces/recorded-fft-4", "flight", "model", 2);
}

/* The file is large enough for each process to get only its own blocks. */
static void processes_and_their_threads_share_a_long_run(void **state) {
    (void)state;
    const char *run = test_path("long");
    assert_int_equal(RUN(test_program("seecube-generate"), "exchange", "-d", "6", "-r", "360",
                         "--jitter", "50us", "--no-arrive", "-o", run)
                         .status,
                     0);
    check_same_file(run, NULL, NULL, 3);
    setenv("SEECUBE_THREADS", "2", 1);
    check_same_file(run, "topology", "torus:8x8", 2);
    setenv("SEECUBE_THREADS", "1", 1);
    Error error;
    Storage storage;
    size_t size;
    Trace *trace = trace_open(test_path("together.sct"), &error);
    assert_ok(trace, error);
    const void *index = trace_stored_index(trace, &size);
    assert_ok(storage_open(&storage, index, size, "index", &error), error);
    assert_int_equal(storage_count(&storage, SERIES_BLOCK_BASES), 3);
    assert_true(trace->size - size > SCT_SMALL_FILE);
    trace_close(trace);
}

static void a_stop_in_any_process_ends_all_and_writes_nothing(void **state) {
    (void)state;
    Error error;
    IndexedMerge merge = {write_run(5, 40), test_path("stopped.sct")};
    assert_ok(settings_init(&merge.settings, &error), error);
    for (merge.cancelled = 1; merge.cancelled <= 3; merge.cancelled++) {
        assert_false(thread_group_run(3, merge_share, &merge, &error));
        assert_int_equal(error.kind, ERROR_CANCELLED);
        assert_int_not_equal(access(merge.output, F_OK), 0);
    }
    settings_free(&merge.settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_run_is_indexed_by_the_leader),
        cmocka_unit_test(processes_and_their_threads_share_a_long_run),
        cmocka_unit_test(a_stop_in_any_process_ends_all_and_writes_nothing),
    };
    setenv("SEECUBE_THREADS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
