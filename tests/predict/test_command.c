/* seecube predict, and the predicted run that it writes. */
#include "support/support.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <string.h>

#define HALO "traces/recorded-halo.csv.gz"

static double number_in(Outcome outcome, const char *key) {
    assert_int_equal(outcome.status, 0);
    cJSON *json = cJSON_Parse(outcome.out);
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, key);
    assert_true(cJSON_IsNumber(item));
    double number = item->valuedouble;
    cJSON_Delete(json);
    return number;
}

static double duration_of(const char *trace) {
    return number_in(SEECUBE("info", trace, "--json"), "duration");
}

static void assert_near(double value, double wanted, double share) {
    if (fabs(value / wanted - 1) > share)
        fail_msg("%g is not within %g%% of %g", value, 100 * share, wanted);
}

static const char *tree(void) {
    return test_write("topology.conf", "SwitchName=a Nodes=h[1-2]\nSwitchName=b Nodes=h[3-4]\n"
                                       "SwitchName=top Switches=a,b\n");
}

/* Both ran on the hosts of tools/real/cluster.sh. */
static void a_real_run_predicts_its_rerun(void **state) {
    (void)state;
    Outcome outcome =
        SEECUBE("predict", HALO, "--topology", tree(), "--versus-placement", "cyclic", "--json");
    assert_near(number_in(outcome, "recorded"), duration_of(HALO), 1e-9);
    assert_near(number_in(outcome, "replayed"), duration_of(HALO), 0.15);
    assert_near(number_in(outcome, "predicted"), duration_of("traces/recorded-halo-placed.csv.gz"),
                0.15);
}

/* The generator simulates an iPSC/1, which stores and forwards, in a way of its own. */
static void a_ring_in_order_takes_what_the_generator_finds(void **state) {
    (void)state;
    const char *ring = "traces/ring-shuffled-4.csv.gz", *path = test_path("ring.csv");
    assert_int_equal(SEECUBE("place", ring, "-o", path).status, 0);
    Outcome outcome = SEECUBE("predict", ring, "--versus-placement", path, "--json");
    assert_near(number_in(outcome, "replayed"), duration_of(ring), 0.15);
    assert_near(number_in(outcome, "predicted"), duration_of("traces/ring-gray-4"), 0.05);
}

static void the_predicted_run_is_marked_and_remembers_its_network(void **state) {
    (void)state;
    const char *path = test_path("faster.sct"), *report = test_path("faster.html");
    Outcome outcome = SEECUBE("predict", HALO, "--topology", tree(), "--versus-placement", "cyclic",
                              "--versus-bandwidth", "50MB/s", "-o", path, "--json");
    assert_near(duration_of(path), number_in(outcome, "predicted"), 1e-9);
    assert_near(number_in(SEECUBE("info", path, "--json"), "bandwidth"), 50e6, 1e-9);
    assert_contains(SEECUBE("info", path).out, "predicted, not a real run");
    assert_contains(SEECUBE("info", path).out, "3 switches");
    assert_contains(SEECUBE("dump", path).out, "# predicted:");
    assert_contains(SEECUBE("dump", path).out, "# host 4: h1");
    assert_near(number_in(SEECUBE("predict", path, "--json"), "replayed"), duration_of(path), 0.02);
    assert_int_equal(SEECUBE("report", path, "--size", "400x300", "-o", report).status, 0);
    assert_contains(test_read(report, NULL), "Predicted, not a real run");
}

static void the_report_says_what_the_network_costs(void **state) {
    (void)state;
    const char *path = test_path("halo.html");
    assert_int_equal(
        SEECUBE("report", HALO, "--topology", tree(), "--size", "400x300", "-o", path).status, 0);
    assert_contains(test_read(path, NULL), "On a network of unlimited speed the run would take");
    assert_contains(test_read(path, NULL), "With a better placement");
}

static void what_cannot_be_done_is_refused(void **state) {
    (void)state;
    Outcome deadlock = SEECUBE("predict", "traces/deadlock-4.csv.gz");
    assert_int_equal(deadlock.status, 1);
    assert_contains(deadlock.err, "rank 0 in a wait for rank 12");
    assert_contains(SEECUBE("predict", HALO, "--json").out, "network is assumed");
    assert_int_equal(SEECUBE("predict", HALO, "--filter", "tag == 1").status, 2);
    assert_int_equal(SEECUBE("predict", HALO, "--versus-bandwidth", "fast").status, 2);
    const char *notes = test_write("notes.txt", "mine\n"), *merged = test_path("run.sct");
    assert_int_equal(SEECUBE("predict", HALO, "-o", notes).status, 1);
    assert_string_equal(test_read(notes, NULL), "mine\n");
    assert_int_equal(SEECUBE("merge", HALO, "-o", merged).status, 0);
    assert_int_equal(SEECUBE("predict", merged, "-o", merged).status, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_run_predicts_its_rerun),
        cmocka_unit_test(a_ring_in_order_takes_what_the_generator_finds),
        cmocka_unit_test(the_predicted_run_is_marked_and_remembers_its_network),
        cmocka_unit_test(the_report_says_what_the_network_costs),
        cmocka_unit_test(what_cannot_be_done_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
