/* A recording has what is needed to find the rank that was late, however the others waited. */
#include "support/support.h"

#include "collector/job.h"

static void expect_cause(const char *mpi, const char *how, const char *kind) {
    const char *folder = test_format("%s-%s", mpi, how);
    assert_int_equal(job_record(mpi, folder, "3", "late_rank", how).status, 0);
    Outcome waits = SEECUBE("waits", test_path(folder), "--csv", "--limit", "1");
    assert_contains(waits.out, "\n2,");
    assert_contains(waits.out, "late_rank.c:");
    assert_contains(waits.out, test_format(",%s,", kind));
    assert_contains(
        SEECUBE("waits", test_path(folder), "--csv", "--limit", "1", "--table", "path_nodes").out,
        "\n2,");
}

static void probes_wait_for_a_late_sender(void **state) {
    (void)state;
    const char *const ways[] = {"probe", "mprobe", "iprobe", "improbe"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        expect_cause("openmpi", ways[i], "late sender");
}

static void large_sends_wait_for_a_late_receiver(void **state) {
    (void)state;
    expect_cause("openmpi", "send", "late receiver of a send");
    expect_cause("openmpi", "isend", "late receiver");
    expect_cause("openmpi", "sendrecv", "late receiver");
}

static void nonblocking_collectives_of_open_mpi_wait_for_a_late_member(void **state) {
    (void)state;
    expect_cause("openmpi", "collectives", "late to a collective");
}

static void nonblocking_collectives_of_mpich_wait_for_a_late_member(void **state) {
    (void)state;
    expect_cause("mpich", "collectives", "late to a collective");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_wait_for_a_late_sender),
        cmocka_unit_test(large_sends_wait_for_a_late_receiver),
        cmocka_unit_test(nonblocking_collectives_of_open_mpi_wait_for_a_late_member),
        cmocka_unit_test(nonblocking_collectives_of_mpich_wait_for_a_late_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
