/* `seecube merge` with the variables that Slurm 22.05 sets. tools/real/check-slurm.sh runs it under
 * Slurm itself. */
#include "support/support.h"

#include <unistd.h>

/* Of the first of four tasks. */
#define TASK "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 "
#define PMI2 "PMI_RANK=0 PMI_SIZE=4 PMI_JOBID=7.0 "
#define MERGE "\"$SEECUBE\" merge run.csv -o run.sct"

static Outcome shell(const char *command) {
    return RUN("sh", "-c", test_format("cd \"$0\" && %s", command), test_path(""));
}

/* A copy of the program with no libraries beside it names the one that it looks for. */
static int set_up(void **state) {
    (void)state;
    test_write("run.csv", "time,node,event,peer\n1,0,send,1\n2,1,recv,0\n");
    setenv("SEECUBE", test_path("bin/seecube"), 1);
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1); /* the MPI libraries leak */
    setenv("HWLOC_COMPONENTS", "-gl", 1);
    return RUN("cp", test_program("seecube"), test_path("bin/seecube")).status;
}

static void assert_launch(const char *variables, const char *processes, const char *library) {
    Outcome run = shell(test_format("env %s " MERGE, variables));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, test_format("the %s processes cannot merge together", processes));
    assert_contains(run.err, test_format("libseecube-merge-%s.so", library));
}

static void the_innermost_launcher_chooses_the_mpi(void **state) {
    (void)state;
    assert_launch(TASK, "4", "mpich");
    assert_launch(TASK PMI2, "4", "mpich");
    assert_launch(TASK "PMIX_RANK=0", "4", "openmpi");
    assert_launch(TASK "PMI_RANK=0 PMI_SIZE=1 PMI_JOBID=7.0 PMIX_RANK=0 SLURM_MPI_TYPE=pmix_v4",
                  "4", "openmpi");
    assert_launch(TASK PMI2 "PMIX_RANK=0 SLURM_MPI_TYPE=pmi2", "4", "mpich");
    assert_launch(TASK PMI2 "PMI_SIZE=9 MPI_LOCALRANKID=0 SLURM_MPI_TYPE=pmix", "9", "mpich");
    assert_launch(TASK PMI2 "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=9", "9", "openmpi");
}

static void a_refusal_says_what_srun_needs(void **state) {
    (void)state;
    assert_contains(shell(TASK MERGE).err, "Give srun --mpi=pmix for Open MPI");
    assert_contains(shell(TASK "SEECUBE_MPI=mpich " MERGE).err, "SEECUBE_MPI chose that MPI");
}

static void a_batch_script_merges_alone_whoever_submitted_it(void **state) {
    (void)state;
    const char *script = "export SLURM_TASK_PID=$$\n" MERGE "\nexit $?\n";
    test_write("job00007/slurm_script", script);
    test_write("task.sh", script);
    assert_int_equal(shell(TASK PMI2 "setsid -w sh job00007/slurm_script").status, 0);
    assert_int_equal(shell(TASK PMI2 "setsid -w sh task.sh").status, 1);
}

/* script(1) gives the shell a terminal, as --pty does. An interactive shell has job control. */
static void a_command_typed_into_a_task_merges_alone(void **state) {
    (void)state;
    test_write("typed.sh", "export SLURM_TASK_PID=$$\n" MERGE "\nexit $?\n");
    assert_int_equal(shell(TASK PMI2 "script -qec 'exec sh -m typed.sh' /dev/null").status, 0);
    assert_int_equal(shell(TASK PMI2 "script -qec 'exec sh typed.sh' /dev/null").status, 1);
}

/* MPICH's mpirun stands in for srun --mpi=pmi2. Process 1 has joined the others when it opens its
 * settings, which are a pipe. */
static void a_killed_task_cancels_its_step(void **state) {
    (void)state;
    if (access(test_program("libseecube-merge-mpich.so"), R_OK) != 0)
        skip();
    test_write("bin/scancel", "#!/bin/sh\necho \"$@\" >>cancelled\n");
    test_write("victim.sh",
               "unset MPI_LOCALRANKID; mkfifo pipe\n"
               "PATH=$PWD/bin:$PATH PMI_JOBID=7.3 SLURM_JOB_ID=7 SLURM_STEP_ID=3 SLURM_PROCID=1 "
               "SLURM_STEP_NUM_TASKS=2 \"$1\" merge run.csv -o run.sct --config pipe 2>said &\n"
               "exec 3>pipe; kill -9 $(cat /proc/$!/task/$!/children); wait $!; echo $? >>said\n"
               "kill -9 $$\n");
    const char *program = test_program("seecube");
    shell(test_format(
        "chmod +x bin/scancel; UCX_TLS=self,sm timeout 120 mpirun.mpich -hosts 127.0.0.1 "
        "-n 1 '%s' merge run.csv -o run.sct : -n 1 sh victim.sh '%s' </dev/null",
        program, program));
    assert_string_equal(shell("cat said cancelled").out,
                        "process 1 of the merge was ended by signal 9 (Killed)\n137\n7.3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_innermost_launcher_chooses_the_mpi),
        cmocka_unit_test(a_refusal_says_what_srun_needs),
        cmocka_unit_test(a_batch_script_merges_alone_whoever_submitted_it),
        cmocka_unit_test(a_command_typed_into_a_task_merges_alone),
        cmocka_unit_test(a_killed_task_cancels_its_step),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
