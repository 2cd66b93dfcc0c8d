/* `seecube merge` under the launchers of both MPIs, on this machine only. */
#include "support/support.h"

#include "merge/faulty_run.h"

#include <string.h>
#include <unistd.h>

static const char openmpi[] = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca pml ob1 "
                              "--mca btl self,vader --mca oob_tcp_if_include lo "
                              "--mca odls_base_sigkill_timeout 0";
static const char mpich[] = "env UCX_TLS=self,sm mpirun.mpich -hosts 127.0.0.1";

/* Runs a launcher in the tests' folder. In `arguments`, $0 is the program. */
static Outcome launch(const char *launcher, const char *arguments) {
    const char *family = launcher == mpich ? "mpich" : "openmpi";
    if (access(test_program(test_format("libseecube-merge-%s.so", family)), R_OK) != 0)
        skip();
    return RUN("sh", "-c",
               test_format("cd \"$1\" && exec timeout 120 %s %s </dev/null", launcher, arguments),
               test_program("seecube"), test_path(""));
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_same_file(const char *one, const char *other) {
    assert_int_equal(RUN("cmp", test_path(one), test_path(other)).status, 0);
}

static int write_inputs(void **state) {
    (void)state;
    /* The MPI libraries leak; test_groups.c checks the merger for leaks. */
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    setenv("HWLOC_COMPONENTS", "-gl", 1);
    faulty_run_write(test_path("run/"), 3, 40);
    test_write("bad/node0.csv", "time,event,peer\n1,send,1\n");
    test_write("bad/node1.csv", "time,event,peer\n1,semd,1\n");
    return SEECUBE("merge", test_path("run"), "-o", test_path("one.sct")).status;
}

/* With one thread in the leader, process 1 writes the index. */
static void check_merge(const char *launcher) {
    unlink(test_path("three.sct"));
    Outcome run = launch(launcher, "-n 3 env SEECUBE_THREADS=1 \"$0\" merge run -o three.sct");
    assert_int_equal(run.status, 0);
    assert_int_equal(count_of(run.out, "Messages: "), 1);
    assert_same_file("one.sct", "three.sct");
}

static void check_bad_input(const char *launcher) {
    RUN("cp", test_path("one.sct"), test_path("old.sct"));
    Outcome run = launch(launcher, "-n 2 \"$0\" merge bad -o old.sct");
    assert_int_equal(run.status, 1);
    assert_int_equal(count_of(run.err, "node1.csv:2: "), 1);
    assert_same_file("one.sct", "old.sct");
}

/* Process 1 has joined the others when it opens its settings, which are a pipe. */
static void check_killed(const char *launcher) {
    RUN("cp", test_path("one.sct"), test_path("kept/old.sct"));
    test_write("victim.sh", "rm -f pipe; mkfifo pipe\n"
                            "\"$1\" merge run -o kept/old.sct --config pipe &\n"
                            "exec 3>pipe; kill -9 $!; kill -9 $$\n");
    Outcome run =
        launch(launcher, "-n 1 \"$0\" merge run -o kept/old.sct : -n 1 sh victim.sh \"$0\"");
    assert_true(run.status != 0 && run.status != 124);
    assert_same_file("one.sct", "kept/old.sct");
    assert_string_equal(RUN("ls", "-A", test_path("kept")).out, "old.sct\n");
}

static void open_mpi_merges_or_leaves_the_old_file(void **state) {
    (void)state;
    check_merge(openmpi);
    check_bad_input(openmpi);
    check_killed(openmpi);
}

static void mpich_merges_or_leaves_the_old_file(void **state) {
    (void)state;
    check_merge(mpich);
    check_bad_input(mpich);
    check_killed(mpich);
}

static void the_leader_cuts_what_all_have_merged(void **state) {
    (void)state;
    assert_int_equal(launch(mpich, "-n 2 \"$0\" merge run --filter 'tag == 1' -o cut2.sct").status,
                     0);
    SEECUBE("merge", test_path("run"), "--filter", "tag == 1", "-o", test_path("cut1.sct"));
    assert_same_file("cut1.sct", "cut2.sct");
}

static void an_index_can_be_added_later(void **state) {
    (void)state;
    const char *run = test_path("run"), *late = test_path("late.sct");
    assert_int_equal(
        SEECUBE("merge", run, "--topology", "torus:4x4", "-o", test_path("torus.sct")).status, 0);
    assert_int_equal(
        SEECUBE("merge", run, "--topology", "torus:4x4", "--no-index", "-o", late).status, 0);
    assert_int_equal(RUN("cmp", "-s", late, test_path("torus.sct")).status, 1);
    assert_string_equal(SEECUBE("top", late, "--csv").out,
                        SEECUBE("top", test_path("torus.sct"), "--csv").out);
    assert_int_equal(SEECUBE("merge", late, "-o", late).status, 0);
    assert_same_file("late.sct", "torus.sct");
}

/* As the first of four tasks that srun has started. */
#define AS_TASK(...) RUN("env", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=4", __VA_ARGS__)

static void several_processes_never_write_one_file(void **state) {
    (void)state;
    const char *program = test_program("seecube"), *input = test_path("one.sct"),
               *out = test_path("out");
    Outcome run = AS_TASK(program, "dump", input, "-o", out);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "all 4 processes would write it");
    run = AS_TASK("SEECUBE_MPI=other", program, "merge", input, "-o", out);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "the 4 processes cannot merge together");
    assert_int_not_equal(access(out, F_OK), 0);
    assert_int_equal(AS_TASK("SEECUBE_ALONE=1", program, "merge", input, "-o", out).status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_mpi_merges_or_leaves_the_old_file),
        cmocka_unit_test(mpich_merges_or_leaves_the_old_file),
        cmocka_unit_test(the_leader_cuts_what_all_have_merged),
        cmocka_unit_test(an_index_can_be_added_later),
        cmocka_unit_test(several_processes_never_write_one_file),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
