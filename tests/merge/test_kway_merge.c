#include "support/support.h"

#include "base/minmax.h"
#include "base/random.h"
#include "merge/kway_merge.h"
#include "merge/thread_group.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Places in the merged order are counted from here, so that they pass 2^32. */
#define FIRST_NUMBER ((UINT64_C(1) << 32) - 100000)

typedef struct {
    SortItem *items, *expected;
    const uint32_t *starts;
    uint32_t stream_count;
    atomic_uint seen, parts;
} SliceCheck;

static int by_time_then_place(const void *left, const void *right) {
    const SortItem *a = left, *b = right;
    return a->key != b->key ? COMPARED(a->key, b->key) : COMPARED(a->first, b->first);
}

static bool check_slice(void *context, KwaySlice slice, Error *error) {
    SliceCheck *check = context;
    check->seen += slice.count;
    return memcmp(slice.items, check->expected + (slice.first - FIRST_NUMBER),
                  slice.count * sizeof(SortItem)) == 0 ||
           FAIL(error, "a slice is wrong");
}

static bool merge_share(void *context, Group *group, Error *error) {
    SliceCheck *check = context;
    uint32_t first = check->stream_count * group->self / group->size;
    uint32_t count = check->stream_count * (group->self + 1) / group->size - first;
    uint32_t *starts = calloc(count + 1, sizeof *starts);
    for (uint32_t i = 0; i <= count; i++)
        starts[i] = check->starts[first + i] - check->starts[first];
    Scratch store = {check->items + check->starts[first]};
    KwayMerge *merge =
        kway_merge_new(&(KwaySource){group, 2, &store, starts, count, FIRST_NUMBER}, error);
    bool ok = merge != NULL;
    for (size_t round = 0, parts; ok && round < kway_merge_round_count(merge); round++) {
        ok = kway_merge_begin_round(merge, round, &parts, error);
        for (size_t part = 0; ok && part < parts; part++, check->parts++)
            ok = kway_merge_visit(merge, part, part % 2, check_slice, check, error);
    }
    kway_merge_free(merge);
    free(starts);
    return ok;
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

    for (uint32_t processes = 1; processes <= 4; processes += 3) {
        SliceCheck check = {store.bytes, sorted, starts, stream_count};
        assert_ok(thread_group_run(processes, merge_share, &check, &error), error);
        assert_true(check.parts >= 3);
        assert_int_equal(check.seen, count);
    }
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
