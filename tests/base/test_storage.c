#include "support/support.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/storage/output.h"
#include "base/storage/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

static void a_map_agrees_with_an_array(void **state) {
    (void)state;
    enum { KEYS = 300 };
    uint64_t expected[KEYS] = {0};
    Error error;
    Map map = {0};
    Random random = {2};
    for (uint64_t step = 1; step < 20000; step++) {
        uint64_t key = random_below(&random, KEYS);
        const uint64_t *found = map_find(&map, key);
        assert_int_equal(found ? *found : 0, expected[key]);
        bool keep = random_below(&random, 2);
        if (keep)
            assert_ok(map_put(&map, key, step, &error), error);
        else
            assert_int_equal(map_remove(&map, key, NULL), expected[key] != 0);
        expected[key] = keep ? step : 0;
    }
    size_t position = 0;
    for (MapEntry entry; map_next(&map, &position, &entry);)
        expected[entry.key] -= entry.value;
    assert_memory_equal(expected, (uint64_t[KEYS]){0}, sizeof expected);
    map_free(&map);
}

static void scratch_keeps_its_bytes_as_it_moves_to_disk(void **state) {
    (void)state;
    Error error;
    Scratch scratch = {.heap_limit = 30000};
    static uint32_t block[5000];
    uint32_t count = 0;
    for (size_t round = 0; round < 40; round++) {
        size_t size = round % 2 ? COUNT_OF(block) : 7;
        for (size_t i = 0; i < size; i++)
            block[i] = count++;
        assert_ok(scratch_append(&scratch, block, size * sizeof *block, &error), error);
    }
    assert_true(scratch.mapped);
    assert_ok(scratch_resize(&scratch, scratch.size * 3, &error), error);
    for (uint32_t i = 0; i < count * 3; i++)
        assert_int_equal(((uint32_t *)scratch.bytes)[i], i < count ? i : 0);
    scratch_free(&scratch);
}

static Output *output_with(const char *path, const char *text) {
    Error error;
    Output *output = output_open(path, &error);
    assert_ok(output, error);
    fputs(text, output_stream(output));
    fflush(output_stream(output));
    return output;
}

static void the_old_file_stands_until_the_new_is_committed(void **state) {
    (void)state;
    Error error;
    const char *path = test_write("out/file", "old");
    output_discard(output_with(path, "lost"));
    Output *output = output_with(path, "new");
    assert_string_equal(test_read(path, NULL), "old");
    assert_ok(output_commit(output, &error), error);
    assert_string_equal(test_read(path, NULL), "new");
    assert_string_equal(RUN("ls", "-A", test_path("out")).out, "file\n");
}

static void links_and_permissions_survive_a_rewrite(void **state) {
    (void)state;
    Error error;
    const char *path = test_write("private", "old");
    assert_int_equal(chmod(path, 0600) | symlink(path, test_path("link")), 0);
    assert_ok(output_commit(output_with(test_path("link"), "new"), &error), error);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_string_equal(test_read(path, NULL), "new");
}

static void a_full_disk_is_reported(void **state) {
    (void)state;
    Error error;
    assert_false(output_commit(output_with("/dev/full", "text"), &error));
    assert_contains(error.text, "/dev/full: cannot write: No space left");
}

static bool count_or_fail(void *context, size_t job, size_t worker, Error *error) {
    ((int *)context)[job] += worker < 4;
    return job < 90 || FAIL(error, "job %zu", job);
}

static void parallel_jobs_run_once_and_report_the_first_failure(void **state) {
    (void)state;
    Error error;
    int runs[100] = {0};
    assert_false(parallel_run(COUNT_OF(runs), 4, count_or_fail, runs, &error));
    assert_string_equal(error.text, "job 90");
    for (size_t i = 0; i <= 90; i++)
        assert_int_equal(runs[i], 1);
    assert_int_equal(runs[99], 0);
}

typedef struct {
    size_t current[PARALLEL_MOST_WORKERS];
    size_t order[100], count;
} Commits;

static bool take_or_fail(void *context, size_t job, size_t worker, Error *error) {
    ((Commits *)context)->current[worker] = job;
    return job != 90 || FAIL(error, "job %zu", job);
}

static bool note_order(void *context, size_t job, size_t worker, Error *error) {
    (void)job, (void)error;
    Commits *commits = context;
    commits->order[commits->count++] = commits->current[worker];
    return true;
}

static void commits_run_in_order_up_to_a_failure(void **state) {
    (void)state;
    Error error;
    Commits commits = {0};
    assert_false(parallel_run_ordered(100, 4, take_or_fail, note_order, &commits, &error));
    assert_string_equal(error.text, "job 90");
    assert_int_equal(commits.count, 90);
    for (size_t i = 0; i < commits.count; i++)
        assert_int_equal(commits.order[i], i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(scratch_keeps_its_bytes_as_it_moves_to_disk),
        cmocka_unit_test(the_old_file_stands_until_the_new_is_committed),
        cmocka_unit_test(links_and_permissions_survive_a_rewrite),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(parallel_jobs_run_once_and_report_the_first_failure),
        cmocka_unit_test(commits_run_in_order_up_to_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
