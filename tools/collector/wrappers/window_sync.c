/* The calls that make windows, and that begin or complete one-sided transfers. Those that all
 * members make are time in a collective, and the others are waits. */
#include "call.h"

#include "intercept.h"
#include "windows.h"

#define LIST(...) __VA_ARGS__

static void begin_collective(const char *function, const Comm *among) {
    call_begin(function, BOUNDARY_COLLECTIVE, NO_PEER, &(TableRow){.comm = among ? among->id : 0});
}

#define WRAP_CREATION(name, parameters, arguments)                                                 \
    int MPI_##name(LIST parameters, MPI_Win *made) {                                               \
        begin_collective("MPI_" #name, comm_find(comm));                                           \
        int result = PMPI_##name(LIST arguments, made);                                            \
        if (result == MPI_SUCCESS)                                                                 \
            window_adopt(*made, comm);                                                             \
        return call_end(NULL, result);                                                             \
    }

#define WRAP_CREATIONS(ending, Unit)                                                               \
    WRAP_CREATION(Win_create##ending,                                                              \
                  (void *base, MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm),            \
                  (base, size, unit, info, comm))                                                  \
    WRAP_CREATION(Win_allocate##ending,                                                            \
                  (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base),            \
                  (size, unit, info, comm, base))                                                  \
    WRAP_CREATION(Win_allocate_shared##ending,                                                     \
                  (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base),            \
                  (size, unit, info, comm, base))

WRAP_CREATIONS(, int)
#if HAS_LARGE_COUNTS
WRAP_CREATIONS(_c, MPI_Aint)
#endif
WRAP_CREATION(Win_create_dynamic, (MPI_Info info, MPI_Comm comm), (info, comm))

/* The row that completes the transfers with `peer`, or all of them for NO_PEER. */
static TableRow completion(const TrackedWindow *window, int peer) {
    return (TableRow){
        .event = window ? ROW_DONE : ROW_NONE, .peer = peer, .comm = window ? window->comm->id : 0};
}

static TableRow begin_fence(const char *function, const TrackedWindow *window) {
    begin_collective(function, window ? window->comm : NULL);
    return completion(window, NO_PEER);
}

int MPI_Win_fence(int assertion, MPI_Win handle) {
    TableRow done = begin_fence("MPI_Win_fence", window_find(handle));
    return call_end(&done, PMPI_Win_fence(assertion, handle));
}

int MPI_Win_free(MPI_Win *handle) {
    TableRow done = begin_fence("MPI_Win_free", handle ? window_find(*handle) : NULL);
    return call_end(&done, PMPI_Win_free(handle));
}

static TableRow begin_wait_for(const char *function, MPI_Win handle, int target) {
    const TrackedWindow *window = window_find(handle);
    int peer = window ? comm_world_rank(window->comm, target) : NO_PEER;
    call_begin(function, BOUNDARY_WAIT, peer, NULL);
    return completion(peer == NO_PEER ? NULL : window, peer);
}

int MPI_Win_lock(int type, int target, int assertion, MPI_Win handle) {
    begin_wait_for("MPI_Win_lock", handle, target);
    return call_end(NULL, PMPI_Win_lock(type, target, assertion, handle));
}

int MPI_Win_lock_all(int assertion, MPI_Win handle) {
    call_begin("MPI_Win_lock_all", BOUNDARY_WAIT, NO_PEER, NULL);
    return call_end(NULL, PMPI_Win_lock_all(assertion, handle));
}

/* Defines the form for one target and that for all. */
#define WRAP_COMPLETION(name)                                                                      \
    int MPI_##name(int target, MPI_Win handle) {                                                   \
        TableRow done = begin_wait_for("MPI_" #name, handle, target);                              \
        return call_end(&done, PMPI_##name(target, handle));                                       \
    }                                                                                              \
    int MPI_##name##_all(MPI_Win handle) {                                                         \
        TableRow done = completion(window_find(handle), NO_PEER);                                  \
        call_begin("MPI_" #name "_all", BOUNDARY_WAIT, NO_PEER, NULL);                             \
        return call_end(&done, PMPI_##name##_all(handle));                                         \
    }

WRAP_COMPLETION(Win_unlock)
WRAP_COMPLETION(Win_flush)
WRAP_COMPLETION(Win_flush_local)

int MPI_Win_start(MPI_Group targets, int assertion, MPI_Win handle) {
    TrackedWindow *window = window_find(handle);
    if (window)
        window->only_target = comms_only_member(targets);
    call_begin("MPI_Win_start", BOUNDARY_WAIT, window ? window->only_target : NO_PEER, NULL);
    return call_end(NULL, PMPI_Win_start(targets, assertion, handle));
}

int MPI_Win_complete(MPI_Win handle) {
    const TrackedWindow *window = window_find(handle);
    TableRow done = completion(window, NO_PEER);
    call_begin("MPI_Win_complete", BOUNDARY_WAIT, window ? window->only_target : NO_PEER, NULL);
    return call_end(&done, PMPI_Win_complete(handle));
}

int MPI_Win_post(MPI_Group origins, int assertion, MPI_Win handle) {
    TrackedWindow *window = window_find(handle);
    if (window)
        window->only_origin = comms_only_member(origins);
    call_begin("MPI_Win_post", BOUNDARY_WAIT, NO_PEER, NULL);
    return call_end(NULL, PMPI_Win_post(origins, assertion, handle));
}

int MPI_Win_wait(MPI_Win handle) {
    const TrackedWindow *window = window_find(handle);
    call_begin("MPI_Win_wait", BOUNDARY_WAIT, window ? window->only_origin : NO_PEER, NULL);
    return call_end(NULL, PMPI_Win_wait(handle));
}

int MPI_Win_test(MPI_Win handle, int *flag) {
    int result = PMPI_Win_test(handle, flag);
    if (result == MPI_SUCCESS && !*flag) {
        call_polled("MPI_Win_test");
    } else {
        call_poll_succeeded();
        call_stop_polling();
    }
    return result;
}
