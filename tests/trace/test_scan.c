#include "support/support.h"

#include "support/traces.h"
#include "trace/scan.h"

#include <fcntl.h>
#include <unistd.h>

/* A merged trace with many blocks of events. */
static const char *long_trace(void) {
    const char *table = test_path("long.csv"), *path = test_path("long.sct");
    assert_int_equal(GENERATE("exchange", "-d", "4", "-r", "300", "-o", table).status, 0);
    assert_int_equal(SEECUBE("merge", table, "-o", path).status, 0);
    return path;
}

static bool refuse_every_other(void *refused, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    return !(*(bool *)refused ^= true);
}

static void a_scan_pauses_and_resumes_without_losing_events(void **state) {
    (void)state;
    Error error;
    Trace *trace = trace_open(long_trace(), &error);
    EventReader *reader = event_reader_new(trace, &error);
    assert_ok(event_reader_seek(reader, 5, &error), error);
    bool refused = false;
    Scan scan = {trace, &(Progress){refuse_every_other, &refused}, "Scanning", .position = 5};
    unsigned cancelled = 0;
    for (const Event *expected; event_reader_next(reader, &expected, &error) == NEXT_ITEM;) {
        assert_null(scan_next(&scan, expected->time - 1, &error));
        cancelled += scan.failed;
        const Event *event = scan_next(&scan, expected->time, &error);
        assert_non_null(event);
        assert_true(event->time == expected->time && event->rank == expected->rank);
        assert_int_equal(scan.position, event_reader_position(reader));
    }
    assert_true(cancelled > 1);
    scan.progress = NULL;
    assert_null(scan_next(&scan, NANOS_NEVER, &error));
    assert_true(scan_end(&scan));
    event_reader_free(reader);
    trace_close(trace);
}

static void damage_fails_a_scan(void **state) {
    (void)state;
    Error error;
    int file = open(long_trace(), O_RDWR);
    Trace *trace = trace_open_descriptor(file, "long.sct", &error);
    assert_non_null(trace);
    assert_int_equal(pwrite(file, "damage", 6, 4096), 6);
    close(file);
    Scan scan = {trace, NULL, "Scanning"};
    while (scan_next(&scan, NANOS_NEVER, &error))
        continue;
    assert_false(scan_end(&scan));
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_pauses_and_resumes_without_losing_events),
        cmocka_unit_test(damage_fails_a_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
