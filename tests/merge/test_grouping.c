/* Traces that are too long for one pack, one buffer or the heap. */
#include "support/support.h"

#include "merge/script.h"

#include <stdlib.h>

enum { EVENT_COUNT = 420000, HIGH_RANK = 5000 };

/* Rank 1 has more events than are gathered at once, and the others are spread thinly. */
static Rank draw_rank(Random *random) {
    static const Rank rare[] = {0, 2, 2049, HIGH_RANK, RANK_FRONT_END};
    return random_below(random, 10) < 7 ? 1 : rare[random_below(random, 5)];
}

/* Requests that fit in an envelope, larger ones, and ones with a line beside them. */
static void describe(Event *event, size_t number) {
    event->tag = (int32_t)number;
    event->flags = number % 5 < 3 ? EVENT_HAS_REQUEST : 0;
    event->request = number % 5 < 3 ? number << (number % 5 == 1 ? 32 : 0) : 0;
    event->line = number % 5 == 2 ? (uint32_t)number : 0;
}

static void interleaved_ranks_keep_all_their_fields(void **state) {
    (void)state;
    Random random = {3};
    Script script = {.saves_disk = true};
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        /* Neighbours swap times, so that streams need sorting. */
        Nanos time = (Nanos)(i ^ 1);
        describe(script_add(&script, time, draw_rank(&random), EVENT_POST, 0), i);
    }
    setenv("SEECUBE_THREADS", "3", 1);
    Merged merged = merged_script(&script);
    unsetenv("SEECUBE_THREADS");
    assert_int_equal(merged.info->event_count, EVENT_COUNT);
    assert_int_equal(merged.info->rank_count, HIGH_RANK + 1);
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        const Event *got = &merged.events[i], *given = &script.events[i ^ 1];
        assert_true(got->time == given->time && got->rank == given->rank &&
                    got->tag == given->tag && got->request == given->request &&
                    got->line == given->line && got->flags == given->flags);
    }
    merged_free(&merged);
    free(script.events);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_ranks_keep_all_their_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
