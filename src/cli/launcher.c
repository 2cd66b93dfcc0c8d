#include "cli/launcher.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/resources.h"
#include "base/storage/output.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOW_TO_RUN_ALONE                                                                           \
    "Run it without mpirun or srun, or set SEECUBE_ALONE=1 if no other process has the same "      \
    "output"

/* The variables by which a launcher numbers its processes. */
typedef struct {
    const char *self, *size, *family;
} LauncherVariables;

/* srun gives the second pair with --mpi=pmi2. Batch scripts have no variables of a step. */
static const LauncherVariables launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "openmpi"},
    {"PMI_RANK", "PMI_SIZE", "mpich"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "openmpi"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "mpich"},
};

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

Launch launch_find(void) {
    const char *chosen = getenv("SEECUBE_MPI");
    for (size_t i = 0; !is_set(getenv("SEECUBE_ALONE")) && i < COUNT_OF(launchers); i++) {
        Launch launch = {.family = is_set(chosen) ? chosen : launchers[i].family,
                         .group = GROUP_OF_ONE};
        if (read_number(launchers[i].self, &launch.self) &&
            read_number(launchers[i].size, &launch.size) && launch.self < launch.size)
            return launch;
    }
    return (Launch){.size = 1, .group = GROUP_OF_ONE};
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
    return FAIL(error,
                "%s does not see the others, so it does not suit this launcher. "
                "SEECUBE_MPI chooses openmpi or mpich, and srun may need --mpi=pmix or --mpi=pmi2",
                launch->family);
}

bool launch_join(Launch *launch, Error *error) {
    if (launch->size == 1)
        return true;
    if (!start_transport(launch, error)) {
        Error cause = *error;
        return FAIL(error, "the %u processes cannot merge together: %s. " HOW_TO_RUN_ALONE ".",
                    launch->size, cause.text);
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
                        "work among them. " HOW_TO_RUN_ALONE ".",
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
    group_free(&launch->group);
}
