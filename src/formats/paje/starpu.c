#include "formats/paje/starpu.h"

#include "base/memory.h"
#include "base/minmax.h"

static bool is_among(Span name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (span_is(name, names[i]))
            return true;
    return false;
}

bool starpu_defines(const PajeRecord *definition) {
    return definition->event == PAJE_DEFINE_CONTAINER_TYPE &&
           span_is(definition->fields[PAJE_ALIAS], "MPIP") &&
           span_is(definition->fields[PAJE_NAME], "MPI Program");
}

/* The states of scheduling contexts repeat the workers' tasks. The other states and events are
 * internal to the runtime, and the other links are copies within a process. */
void starpu_describe_type(const PajeRecord *definition, PajeType *type) {
    static const char *const kept[] = {
        "WS", "S", "prog_event", "user_event", "thread_event", "user_user_event"};
    Span alias = definition->fields[PAJE_ALIAS];
    type->is_process = definition->event == PAJE_DEFINE_CONTAINER_TYPE && span_is(alias, "P");
    type->is_message = definition->event == PAJE_DEFINE_LINK_TYPE && span_is(alias, "MPIL");
    type->is_skipped = !is_among(alias, kept, COUNT_OF(kept));
}

/* Any name that is not the runtime's is a task's, even one such as "send" or "barrier". */
void starpu_describe_value(Span name, PajeValue *value) {
    static const char *const idle[] = {"Idle", "Sleeping"};
    static const char *const runtime[] = {"Initializing",    "Deinitializing",
                                          "FetchingInput",   "PushingOutput",
                                          "Callback",        "Overhead",
                                          "Blocked",         "Scheduling",
                                          "Progressing",     "Unpartitioning",
                                          "Hypervisor",      "Building task",
                                          "Submitting task", "Throttling task submission"};
    if (is_among(name, idle, COUNT_OF(idle)))
        return;
    value->call = (CallInfo){.name = value->call.name, .activity = ACTIVITY_COMPUTE};
    value->is_task = !is_among(name, runtime, COUNT_OF(runtime));
}

/* Aliases are 3_p, in old versions mpi_3_p, and p for a single process. */
int64_t starpu_rank(Span alias) {
    int64_t rank;
    if (span_starts_with(alias, "mpi_"))
        alias = (Span){alias.start + 4, alias.length - 4};
    return span_take_ending(&alias, "_p") &&
                   number_parse_integer(alias, 0, NETWORK_MOST_NODES - 1, &rank)
               ? rank
               : -1;
}

static void set_running(PajeRank *rank, PajeContainer *container, bool runs_task) {
    rank->running_count = rank->running_count - container->runs_task + runs_task;
    container->runs_task = runs_task;
}

bool starpu_set_state(PajeContainer *containers, PajeRank *ranks, PajeContainer *container,
                      const PajeValue *value, Nanos time, Error *error) {
    const PajeContainer *process = &containers[container->process];
    PajeRank *rank = &ranks[process->rank];
    bool runs_task = value && value->is_task;

    /* Some traces give a worker only its tasks. Such a task ends when its thread stops executing.
     */
    PajeContainer *worker = &containers[container->last_child];
    if (container->runs_task && !runs_task && worker->runs_task && !worker->has_other_states) {
        set_running(rank, worker, false);
        while (thread_depth(worker->thread) > 0)
            if (!thread_leave(worker->thread, time, NAME_NONE, error))
                return false;
    }
    container->has_other_states |= !runs_task;
    set_running(rank, container, runs_task);

    /* The records of different workers are not quite in the order of time. */
    rank->last_change = GREATER(rank->last_change, time);
    return thread_set_activity(process->thread, rank->last_change,
                               rank->running_count > 0 ? ACTIVITY_COMPUTE : ACTIVITY_IDLE, error);
}
