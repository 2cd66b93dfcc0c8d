#include "support/support.h"

#include "base/pipeline.h"

#include <stdlib.h>

enum { MOST_DEPTH = 16, BATCHES = 1000 };

typedef struct {
    size_t slots[MOST_DEPTH];
    size_t calls, failing_call;
} Doubler;

static bool double_or_fail(void *context, size_t slot, Error *error) {
    Doubler *doubler = context;
    if (doubler->calls++ == doubler->failing_call)
        return FAIL(error, "batch %zu", doubler->slots[slot]);
    doubler->slots[slot] *= 2;
    return true;
}

/* Submits the numbers from 0, and checks that each comes back doubled, up to the one that fails. */
static void check_stream(size_t depth, size_t failing_call) {
    Doubler doubler = {.failing_call = failing_call};
    Pipeline pipeline;
    Error error;
    size_t submitted = 0;
    pipeline_start(&pipeline, depth, double_or_fail, &doubler);
    for (bool ok = true; ok && submitted < BATCHES; ok = pipeline_submit(&pipeline, &error)) {
        size_t *batch = &doubler.slots[pipeline_slot(&pipeline)];
        assert_int_equal(*batch, submitted < depth ? 0 : 2 * (submitted - depth));
        *batch = submitted++;
    }
    assert_int_equal(submitted, failing_call + depth < BATCHES ? failing_call + depth : BATCHES);
    assert_int_equal(pipeline_finish(&pipeline, &error), failing_call == BATCHES);
    assert_int_equal(doubler.calls, failing_call < BATCHES ? failing_call + 1 : BATCHES);
    if (failing_call < BATCHES)
        assert_int_equal(strtoul(error.text + sizeof "batch", NULL, 10), failing_call);
}

static void batches_return_in_order_up_to_a_failure(void **state) {
    (void)state;
    static const size_t failing_calls[] = {0, 500, BATCHES - 1, BATCHES};
    for (int threaded = 0; threaded < 2; threaded++) {
        setenv("SEECUBE_THREADS", threaded ? "2" : "1", 1);
        for (size_t depth = 2; depth <= MOST_DEPTH; depth++)
            for (size_t i = 0; i < COUNT_OF(failing_calls); i++)
                check_stream(depth, failing_calls[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_return_in_order_up_to_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
