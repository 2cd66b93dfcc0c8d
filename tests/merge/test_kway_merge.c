#include "support/support.h"

#include "base/minmax.h"
#include "base/random.h"
#include "merge/kway_merge.h"

#include <stdlib.h>

typedef struct {
    const SortItem *expected;
    uint32_t seen;
} SliceCheck;

static int by_time_then_place(const void *left, const void *right) {
    const SortItem *a = left, *b = right;
    return a->key != b->key ? COMPARED(a->key, b->key) : COMPARED(a->first, b->first);
}

static bool check_slice(void *context, KwaySlice slice, Error *error) {
    (void)error;
    SliceCheck *check = context;
    assert_int_equal(slice.first, check->seen);
    if (slice.count > 0)
        assert_memory_equal(slice.items, check->expected + slice.first,
                            slice.count * sizeof(SortItem));
    check->seen += slice.count;
    return true;
}

/* Times rise by less than `widest` ticks a step. A third of the streams are empty. */
static void check_merge(uint32_t stream_count, uint32_t longest, uint64_t widest, int64_t tick,
                        Random *random) {
    Error error;
    Scratch store = {0};
    uint32_t *starts = calloc(stream_count + 1, sizeof *starts), count = 0;
    for (uint32_t stream = 0; stream < stream_count; starts[++stream] = count) {
        uint64_t length = stream % 3 == 1 ? 0 : longest / 2 + random_below(random, longest / 2);
        for (SortItem item = {-1000}; length-- > 0;) {
            item.key += (int64_t)random_below(random, widest) * tick;
            item.first = count++;
            assert_ok(scratch_append(&store, &item, sizeof item, &error), error);
        }
    }
    SortItem *sorted = calloc(count, sizeof *sorted);
    assert_ok(scratch_read(&store, 0, sorted, store.size, &error), error);
    qsort(sorted, count, sizeof *sorted, by_time_then_place);

    KwayMerge *merge = kway_merge_new(&store, starts, stream_count, &error);
    SliceCheck check = {sorted};
    assert_true(kway_merge_part_count(merge) >= 3);
    for (size_t part = 0; part < kway_merge_part_count(merge); part++)
        assert_ok(kway_merge_visit(merge, part, part % 2, check_slice, &check, &error), error);
    assert_int_equal(check.seen, count);
    kway_merge_free(merge);
    scratch_free(&store);
    free(sorted);
    free(starts);
}

static void a_kway_merge_equals_a_stable_sort(void **state) {
    (void)state;
    Random random = {5};
    check_merge(3, 300000, 1000, 1, &random);
    check_merge(30, 30000, 9, 1000, &random);
    check_merge(300, 2500, UINT64_C(1) << 40, 1, &random);
    check_merge(20000, 40, 3, 1, &random);
}

static void any_number_of_ties_is_split(void **state) {
    (void)state;
    check_merge(7, 100000, 1, 1, &(Random){6});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kway_merge_equals_a_stable_sort),
        cmocka_unit_test(any_number_of_ties_is_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
