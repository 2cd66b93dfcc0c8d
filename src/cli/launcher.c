#include "cli/launcher.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/resources.h"
#include "base/storage/output.h"
#include "cli/srun.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char *variable, uint32_t *number) {
    const char *text = getenv(variable);
    int64_t value;
    if (!text || !number_parse_integer(span_of(text), 0, INT32_MAX, &value))
        return false;
    *number = (uint32_t)value;
    return true;
}

static bool is_set(const char *text) {
    return text && text[0];
}

/* Reads the variables by which a launcher numbers its processes. */
static bool read_place(const char *self, const char *size, Launch *launch) {
    return read_number(self, &launch->self) && read_number(size, &launch->size) &&
           launch->self < launch->size;
}

/* srun --mpi=pmi2 sets the same variables as MPICH's mpirun, which may itself run in a job step. */
static bool pmi_is_from_srun(void) {
    return getenv("PMI_JOBID") && getenv("SLURM_STEP_NUM_TASKS") && !getenv("MPI_LOCALRANKID");
}

/* SLURM_MPI_TYPE comes first, because a step inherits the variables of the one that started it. */
static bool srun_uses_pmix(void) {
    const char *type = getenv("SLURM_MPI_TYPE");
    return is_set(type) ? strncmp(type, "pmix", strlen("pmix")) == 0 : getenv("PMIX_RANK") != NULL;
}

/* Returns the family of MPI that goes with the launcher, or NULL if there is no launcher. */
static const char *find_launcher(Launch *launch) {
    if (read_place("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", launch))
        return "openmpi";
    if (!pmi_is_from_srun() && read_place("PMI_RANK", "PMI_SIZE", launch))
        return "mpich";
    if (!read_place("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", launch) || srun_step_is_inherited())
        return NULL;
    launch->by_srun = true;
    return srun_uses_pmix() ? "openmpi" : "mpich";
}

Launch launch_find(void) {
    Launch launch = {.group = GROUP_OF_ONE};
    const char *family = is_set(getenv("SEECUBE_ALONE")) ? NULL : find_launcher(&launch);
    if (!family)
        return (Launch){.size = 1, .group = GROUP_OF_ONE};
    const char *chosen = getenv("SEECUBE_MPI");
    launch.family = is_set(chosen) ? chosen : family;
    return launch;
}

/* Open MPI's plug-ins need its symbols to be global. The library is never unloaded. */
static bool start_transport(Launch *launch, Error *error) {
    static const char *const folders[] = {".", "../lib/seecube"};
    char name[64] = "";
    text_append(name, sizeof name, "libseecube-merge-%s.so", launch->family);
    char *path = resource_find(name, folders, COUNT_OF(folders), error);
    if (!path)
        return FAIL(error, "this Seecube was built without %s, as it found no mpicc of that MPI",
                    name);
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = library ? dlsym(library, TRANSPORT_JOIN) : NULL;
    free(path);
    if (!symbol)
        return FAIL(error, "%s", dlerror());
    TransportJoin *join;
    memcpy((void *)&join, (const void *)&symbol, sizeof join);
    if (!join(&launch->transport))
        return FAIL(error, "%s does not start", launch->family);
    if (launch->transport.size == launch->size)
        return true;
    launch->transport.leave(launch->transport.context, false);
    return FAIL(error, "under this launcher, %s does not see the others", launch->family);
}

static const char *how_to_connect(const Launch *launch) {
    if (is_set(getenv("SEECUBE_MPI")))
        return "SEECUBE_MPI chose that MPI; unset it to take the one that suits the launcher";
    return launch->by_srun ? "Give srun --mpi=pmix for Open MPI, or --mpi=pmi2 for MPICH"
                           : "Use the mpirun of an MPI that Seecube was built with";
}

bool launch_join(Launch *launch, Error *error) {
    if (launch->size == 1)
        return true;
    if ((launch->by_srun && !srun_start_guard(launch->self, error)) ||
        !start_transport(launch, error)) {
        Error cause = *error;
        return FAIL(error,
                    "the %u processes cannot merge together: %s. %s. If each is to merge a trace "
                    "of its own, set SEECUBE_ALONE=1.",
                    launch->size, cause.text, how_to_connect(launch));
    }
    parallel_share_host(launch->transport.on_host);
    if (group_init(&launch->group, &launch->transport, error))
        return true;
    launch->group.state = GROUP_BROKEN;
    return launch_agree(launch, false, error);
}

bool launch_check_output(const Launch *launch, const Invocation *invocation, Error *error) {
    const Command *command = invocation->command;
    for (size_t i = 0; launch->size > 1 && !command->runs_in_group && i < command->option_count;
         i++) {
        const char *path = invocation->values[i];
        if (command->options[i].letter == 'o' && path && strcmp(path, "-") != 0 &&
            (!output_is_stream(path) || command->inputs == INPUTS_PROGRAM))
            return FAIL(error,
                        "%s: all %u processes would write it, as only `seecube merge` shares its "
                        "work among them. Run it without mpirun or srun, or set SEECUBE_ALONE=1 if "
                        "no other process has the same output.",
                        path, launch->size);
    }
    return true;
}

bool launch_agree(Launch *launch, bool ok, Error *error) {
    Group *group = &launch->group;
    if (!group->transport)
        return ok;
    if (!ok && group->state == GROUP_WORKING && error->kind == ERROR_CANCELLED)
        error_set(error, ERROR_FAILURE, "process %u of the merge was stopped by a signal",
                  group->self);
    if (group->state == GROUP_BROKEN) {
        fprintf(stderr, "%s\n", error->text);
        launch->transport.leave(launch->transport.context, true);
    }
    return group_agree(group, ok, error);
}

void launch_leave(Launch *launch) {
    if (launch->group.transport)
        launch->transport.leave(launch->transport.context, false);
    srun_release_guard();
    group_free(&launch->group);
}
