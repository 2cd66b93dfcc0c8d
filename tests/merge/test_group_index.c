/* A group writes the index that one process does. Here its processes are threads. */
#include "support/support.h"

#include "export/merged_trace.h"
#include "index/format/storage.h"
#include "merge/faulty_run.h"
#include "merge/thread_group.h"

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

static void the_assistant_has_the_leaders_model(void **state) {
    (void)state;
    const char *run = write_run(3, 40);
    check_same_file(run, NULL, NULL, 2);
    check_same_file(run, "topology", "torus:4x4", 3);
    check_same_file(run, "filter", "tag == 1", 8);
    check_same_file("traces/recorded-fft-4", "collectives", "model", 2);
    check_same_file("traces/recorded-fft-4", "flight", "model", 2);
}

static void a_long_run_takes_several_batches(void **state) {
    (void)state;
    check_same_file(write_run(7, 9000), NULL, NULL, 3);
    Error error;
    Storage storage;
    size_t size;
    Trace *trace = trace_open(test_path("together.sct"), &error);
    assert_ok(trace, error);
    const void *index = trace_stored_index(trace, &size);
    assert_ok(storage_open(&storage, index, size, "index", &error), error);
    assert_true(storage_count(&storage, SERIES_BLOCKS) > 512);
    trace_close(trace);
}

static void a_leader_with_threads_needs_no_assistant(void **state) {
    (void)state;
    setenv("SEECUBE_THREADS", "2", 1);
    check_same_file(write_run(4, 40), NULL, NULL, 3);
    setenv("SEECUBE_THREADS", "1", 1);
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

static void parts_move_whole_between_writers_in_files(void **state) {
    (void)state;
    static const size_t sizes[] = {100, 5000, 1, 300 << 10, 70};
    const size_t count = sizeof sizes / sizeof *sizes;
    Error error;
    StorageWriter from = {.bytes.heap_limit = 4096}, to = from;
    for (size_t i = 0; i < count; i++) {
        uint8_t *out = storage_begin_part(&from, sizes[i], &error);
        assert_ok(out, error);
        memset(out, (int)i + 1, sizes[i]);
        assert_true(storage_end_part(&from, out + sizes[i], (PartSeries)(i % 2),
                                     (StreamPlace){(Nanos)i}, &error));
    }
    Scratch exported = {0}, bytes = {0};
    FlightBasis basis = {.speed = {.bandwidth = 1e9, .host_bandwidth = 1e9}};
    Storage storage;
    assert_ok(storage_export_parts(&from, &exported, &error) &&
                  storage_import_parts(&to, (Parcel){exported.bytes, exported.size}, &error) &&
                  storage_finish(&to, (StorageSource){0}, &basis, 0, &bytes, &error) &&
                  storage_open(&storage, bytes.bytes, bytes.size, "index", &error),
              error);
    assert_true(bytes.mapped && to.digest == from.digest);
    for (size_t i = 0; i < count; i++) {
        StorageEntry entry;
        VarintReader part;
        assert_ok(storage_entry(&storage, (PartSeries)(i % 2), i / 2, &entry, &error) &&
                      storage_part(&storage, &entry, &part, &error),
                  error);
        assert_true(entry.size == sizes[i] && entry.place.time == (Nanos)i);
        assert_true(part.at[0] == i + 1 && part.end[-1] == i + 1);
    }
    scratch_free(&exported);
    scratch_free(&bytes);
    storage_writer_free(&from);
    storage_writer_free(&to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_assistant_has_the_leaders_model),
        cmocka_unit_test(a_long_run_takes_several_batches),
        cmocka_unit_test(a_leader_with_threads_needs_no_assistant),
        cmocka_unit_test(a_stop_in_any_process_ends_all_and_writes_nothing),
        cmocka_unit_test(parts_move_whole_between_writers_in_files),
    };
    setenv("SEECUBE_THREADS", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
