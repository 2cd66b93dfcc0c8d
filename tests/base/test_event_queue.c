#include "support/support.h"

#include "base/event_queue.h"
#include "base/random.h"

enum { COUNT = 3000 };

/* The earliest of those not yet taken, by looking at all. */
static Nanos earliest(const Nanos *times, size_t count) {
    Nanos least = NANOS_NEVER;
    for (size_t i = 0; i < count; i++)
        least = times[i] < least ? times[i] : least;
    return least;
}

static void entries_come_earliest_first_at_any_distance(void **state) {
    (void)state;
    EventQueue queue = {0};
    Random random = {3};
    Error error;
    Nanos times[COUNT], now = 0;
    for (uint32_t added = 0, taken = 0; taken < COUNT;) {
        if (added < COUNT && (added == taken || random_below(&random, 5) < 3)) {
            uint64_t reach = UINT64_C(1) << random_below(&random, 50);
            times[added] = now + (Nanos)random_below(&random, reach);
            assert_true(
                event_queue_add(&queue, (QueueEntry){times[added], .subject = added}, &error));
            added++;
        } else {
            QueueEntry due = event_queue_take(&queue);
            assert_int_equal(due.time, earliest(times, added));
            assert_int_equal(due.time, times[due.subject]);
            times[due.subject] = NANOS_NEVER;
            now = due.time;
            taken++;
        }
        assert_int_equal(event_queue_next_time(&queue), earliest(times, added));
    }
    scratch_free(&queue.items);
}

static void an_overdue_entry_is_due_at_once(void **state) {
    (void)state;
    EventQueue queue = {0};
    Error error;
    assert_true(event_queue_add(&queue, (QueueEntry){1000, .subject = 1}, &error));
    assert_true(event_queue_add(&queue, (QueueEntry){1001, .subject = 2}, &error));
    assert_int_equal(event_queue_take(&queue).subject, 1);
    assert_true(event_queue_add(&queue, (QueueEntry){5, .subject = 3}, &error));
    assert_int_equal(event_queue_next_time(&queue), 1000);
    assert_int_equal(event_queue_take(&queue).subject, 3);
    assert_int_equal(event_queue_take(&queue).subject, 2);
    scratch_free(&queue.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_earliest_first_at_any_distance),
        cmocka_unit_test(an_overdue_entry_is_due_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
