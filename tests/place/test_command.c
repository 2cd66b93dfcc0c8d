/* `seecube place` as users run it: its files, its commands and its figures. */
#include "support/support.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <unistd.h>

#define HALO "traces/recorded-halo.csv.gz"
#define TREE "doc/samples/four-hosts/topology.conf"
#define RING "traces/ring-shuffled-4.csv.gz"

static const char *output_of(Outcome outcome) {
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    return outcome.out;
}

/* `outer` may be NULL. */
static double figure(const char *json, const char *outer, const char *key) {
    cJSON *root = cJSON_Parse(json);
    const cJSON *item = cJSON_GetObjectItem(outer ? cJSON_GetObjectItem(root, outer) : root, key);
    if (!cJSON_IsNumber(item))
        fail_msg("no %s in %s", key, json);
    double value = cJSON_GetNumberValue(item);
    cJSON_Delete(root);
    return value;
}

/* Ranks 0 and 3 are on host a, 1 and 2 on b, and each talks only to the other on its host. */
static const char *settled_trace(void) {
    return test_write("settled.csv",
                      "# host 0: a\n# host 1: b\n# host 2: b\n# host 3: a\n"
                      "time,node,event,peer,bytes\n0,0,send,3,9000\n0,1,send,2,9000\n"
                      "0.001,3,recv,0,9000\n0.001,2,recv,1,9000\n");
}

static void each_format_is_what_its_launcher_reads(void **state) {
    (void)state;
    static const char *const formats[][3] = {
        {"csv", "rank,host\n0,a\n1,b\n2,b\n3,a\n", "--placement %s\n"},
        {"rankfile", "rank 0=a slot=0\nrank 1=b slot=0\nrank 2=b slot=1\nrank 3=a slot=1\n",
         "mpirun --rankfile %s -n 4 PROGRAM\n"},
        {"slurm", "a\nb\nb\na\n", "SLURM_HOSTFILE=%s srun --distribution=arbitrary -n 4 PROGRAM\n"},
        {"mpich", "a\nb:2\na\n", "mpiexec -f %s -n 4 PROGRAM\n"},
        {"cray", "0,3\n1,2\n",
         "MPICH_RANK_REORDER_FILE=%s srun --ntasks-per-node=2 -n 4 PROGRAM\n"},
    };
    const char *path = test_path("placed");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *out =
            output_of(SEECUBE("place", settled_trace(), "--format", formats[i][0], "-o", path));
        const char *mark = strstr(formats[i][2], "%s");
        assert_string_equal(test_read(path, NULL), formats[i][1]);
        assert_contains(out, "No placement was found that is better");
        assert_contains(out, test_format("%.*s%s%s", (int)(mark - formats[i][2]), formats[i][2],
                                         path, mark + 2));
    }
    Outcome piped = SEECUBE("place", settled_trace(), "--format", "rankfile", "--cores-per-rank",
                            "4", "--hosts", "n[08-09]", "-o", "-");
    assert_string_equal(piped.out, "rank 0=n08 slot=0-3\nrank 1=n09 slot=0-3\n"
                                   "rank 2=n09 slot=4-7\nrank 3=n08 slot=4-7\n");
}

/* `top` and `predict` read the file, and must find what `place` promised. */
static void a_written_file_reads_back_with_the_same_figures(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {HALO, TREE, "", "csv"},
        {HALO, TREE, "", "rankfile"},
        {HALO, "", "", "slurm"},
        {HALO, "fattree:2x4/1x1", "", "mpich"},
        {HALO, "mesh:4", "hosts", "rankfile"},
        {HALO, "hypercube:3", "", "csv"},
        {RING, "", "", "rankfile"},
        {RING, "dragonfly:2x2x2", "cyclic:7", "csv"},
    };
    const char *path = test_path("placed");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *trace = cases[i][0], *network = cases[i][1], *present = cases[i][2];
#define ON_NETWORK trace, "--json", "--topology", network, "--placement"
        const char *placed =
            output_of(SEECUBE("place", ON_NETWORK, present, "--format", cases[i][3], "-o", path));
        const char *before = output_of(SEECUBE("top", ON_NETWORK, present));
        const char *after = output_of(SEECUBE("top", ON_NETWORK, path));
        const char *predicted =
            output_of(SEECUBE("predict", ON_NETWORK, present, "--versus-placement", path));
        assert_true(figure(placed, "before", "hop_bytes") == figure(before, "totals", "hop_bytes"));
        assert_true(figure(placed, "after", "hop_bytes") == figure(after, "totals", "hop_bytes"));
        assert_true(figure(placed, "after", "predicted") == figure(predicted, NULL, "predicted"));
        assert_true(figure(placed, "after", "predicted") < figure(placed, "before", "predicted"));
    }
}

/* The second trace is the real run with the rankfile that `place` wrote. */
static void the_prediction_holds_for_the_recorded_example(void **state) {
    (void)state;
    const char *placed = output_of(SEECUBE("place", HALO, "--topology", TREE, "--json"));
    const char *again = output_of(
        SEECUBE("place", "traces/recorded-halo-placed.csv.gz", "--topology", TREE, "--json"));
    double ratio = figure(placed, "after", "predicted") / figure(again, NULL, "recorded");
    assert_true(ratio > 0.85 && ratio < 1.15);
    assert_true(figure(placed, "after", "hop_bytes") == figure(again, "before", "hop_bytes"));
    assert_true(figure(again, NULL, "moved") == 0);
}

/* Ranks 0 and 1 exchange the most bytes, but while rank 3 computes. Rank 3 then waits for a smaller
 * message from rank 1. Joining 0 and 1 would lower every figure of traffic, and slow the run. */
static void less_traffic_is_refused_if_it_is_predicted_to_be_slower(void **state) {
    (void)state;
    const char *trace =
        test_write("late.csv", "# host 0: a\n# host 1: b\n# host 2: a\n# host 3: b\n"
                               "time,node,event,peer,bytes\n"
                               "0,0,send,1,900000\n0,3,mark,,\n0.9,1,recv,0,900000\n"
                               "2,3,send,1,500000\n2.001,1,recv,3,500000\n");
    const char *placed = output_of(SEECUBE("place", trace, "--bandwidth", "1MB/s", "--json"));
    assert_true(figure(placed, NULL, "moved") == 0);
    const char *joined = test_write("joined.csv", "rank,host\n0,a\n1,a\n2,b\n3,b\n");
    assert_true(figure(output_of(SEECUBE("top", trace, "--placement", joined, "--json")), "totals",
                       "hop_bytes") < figure(placed, "before", "hop_bytes"));
}

static void a_run_that_cannot_be_replayed_is_placed_by_its_traffic(void **state) {
    (void)state;
    const char *out = output_of(SEECUBE("place", "tests/inputs/must-load/deadlock.csv"));
    assert_contains(out, "No time is predicted");
}

static void the_file_is_the_same_on_any_number_of_cores(void **state) {
    (void)state;
    const char *trace = test_path("mixed.csv"), *files[2];
    output_of(GENERATE("ring-shuffled", "transpose", "-d", "6", "-o", trace));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i] = output_of(RUN("env", i ? "SEECUBE_THREADS=7" : "SEECUBE_THREADS=1",
                                 i ? "SCOTCH_PTHREAD_NUMBER=3" : "SCOTCH_PTHREAD_NUMBER=1",
                                 test_program("seecube"), "place", trace, "--versus-topology",
                                 "torus:4x8", "--versus-placement", "block", "-o", "-"));
    assert_contains(files[0], "\n63,");
    assert_string_equal(files[0], files[1]);
}

static void the_shell_reads_any_file_name_as_one_word(void **state) {
    (void)state;
    const char *path = test_path("it's $HOME; `a` \"b\" *");
    cJSON *root = cJSON_Parse(
        output_of(SEECUBE("place", settled_trace(), "--format", "rankfile", "-o", path, "--json")));
    const char *script = test_format("mpirun() { printf '%%s|' \"$@\"; }; %s",
                                     cJSON_GetStringValue(cJSON_GetObjectItem(root, "command")));
    cJSON_Delete(root);
    assert_string_equal(RUN("sh", "-c", script).out,
                        test_format("--rankfile|%s|-n|4|PROGRAM|", path));
}

static void a_bad_request_is_refused_and_writes_nothing(void **state) {
    (void)state;
    static const char *const cases[][6] = {
        {RING, "--format", "slurm", "--topology", "", "--hosts 'n[1-16]'"},
        {RING, "--format", "mpich", "--hosts", "n[1-15]", "16 nodes"},
        {RING, "--format", "mpich", "--hosts", "n[1-15],n1", "different hosts"},
        {RING, "--format", "mpich", "--hosts", "n[1-15],a:2", "'a:2' is not the name of a host"},
        {RING, "--format", "pbs", "--topology", "", "choose from csv"},
        {RING, "--format", "cray", "--cores-per-rank", "2", "only for --format rankfile"},
        {HALO, "--format", "rankfile", "--topology", "hypercube:3", "--placement hosts"},
    };
    const char *path = test_path("refused");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *words = cases[i];
        Outcome outcome =
            SEECUBE("place", words[0], words[1], words[2], words[3], words[4], "-o", path);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, words[5]);
        assert_int_not_equal(access(path, F_OK), 0);
    }
    const char *network = test_write("topology.conf", test_read(TREE, NULL));
    assert_int_equal(SEECUBE("place", HALO, "--topology", network, "-o", network).status, 1);
    assert_string_equal(test_read(network, NULL), test_read(TREE, NULL));
}

static void the_report_tells_what_a_better_placement_gains(void **state) {
    (void)state;
    assert_contains(
        output_of(SEECUBE("report", HALO, "--topology", TREE, "--size", "320x240", "-o", "-")),
        "With a better placement the run is predicted to take");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_what_its_launcher_reads),
        cmocka_unit_test(a_written_file_reads_back_with_the_same_figures),
        cmocka_unit_test(the_prediction_holds_for_the_recorded_example),
        cmocka_unit_test(less_traffic_is_refused_if_it_is_predicted_to_be_slower),
        cmocka_unit_test(a_run_that_cannot_be_replayed_is_placed_by_its_traffic),
        cmocka_unit_test(the_file_is_the_same_on_any_number_of_cores),
        cmocka_unit_test(the_shell_reads_any_file_name_as_one_word),
        cmocka_unit_test(a_bad_request_is_refused_and_writes_nothing),
        cmocka_unit_test(the_report_tells_what_a_better_placement_gains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
