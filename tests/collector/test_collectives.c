/* A recording has what is needed to put each collective's bytes between the right ranks. */
#include "support/support.h"

#include "collector/job.h"

#include <string.h>

/* The sums are worked by hand from programs/collective_forms.c. */
static void expect_pairs(const char *mpi, const char *library) {
    assert_int_equal(job_record(mpi, mpi, "4", "collective_forms", NULL).status, 0);
    const char *trace = test_path(mpi);
    assert_contains(SEECUBE("info", trace).out, library);
    Outcome pairs = SEECUBE("state", trace, "--at", "end", "--param", "pair.total_bytes");
    assert_string_equal(strchr(pairs.out, '\n'),
                        "\n0,1,1202\n0,3,1000\n1,0,10201\n1,2,2\n2,0,20000\n"
                        "2,1,1\n2,3,202\n3,0,30000\n3,2,201\n");
    assert_null(strstr(SEECUBE("top", trace).out, "missing from the channels"));
}

static void open_mpi_records_each_peers_share(void **state) {
    (void)state;
    expect_pairs("openmpi", "Open MPI v");
}

static void mpich_records_each_peers_share(void **state) {
    (void)state;
    expect_pairs("mpich", "MPICH ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_mpi_records_each_peers_share),
        cmocka_unit_test(mpich_records_each_peers_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
