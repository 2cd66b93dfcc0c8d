/* The start and the end of recording, and the program's own phases. */
#include "call.h"

#include "intercept.h"
#include "lock.h"
#include "seecube.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 1000 };

static void note_state(const char *activity) {
    call_write_row(&(TableRow){.event = ROW_STATE, .name = activity, .peer = NO_PEER});
}

/* A program may use MPI_Init, sessions, or both. The recording lasts from the first to the last. */
static struct {
    pthread_mutex_t lock;
    int users; /* MPI_Init and each session count as one */
    bool has_begun;
} recording = {PTHREAD_MUTEX_INITIALIZER};

/* Takes over the group of the whole job. */
static void begin_recording(MPI_Group everyone) {
    int rank = 0, rank_count = 0;
    PMPI_Group_rank(everyone, &rank);
    PMPI_Group_size(everyone, &rank_count);
    if (!recording.has_begun) {
        lock_bias();
        journal_open(getenv("SEECUBE_RECORD"), rank, rank_count);
    }
    recording.has_begun = true;
    comms_begin(everyone);
    note_state("compute");
}

/* Returns whether it was the last. */
static bool remove_user(void) {
    if (recording.users == 0 || --recording.users > 0)
        return false;
    note_state("idle");
    return true;
}

static int start_recording(int result) {
    MPI_Comm parent = MPI_COMM_NULL;
    if (result != MPI_SUCCESS || !getenv("SEECUBE_RECORD"))
        return result;
    /* A spawned job has ranks of its own, which would clash with its parent's. */
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        return result;
    pthread_mutex_lock(&recording.lock);
    MPI_Group everyone;
    if (recording.users++ == 0 && PMPI_Comm_group(MPI_COMM_WORLD, &everyone) == MPI_SUCCESS)
        begin_recording(everyone);
    comms_add_world();
    pthread_mutex_unlock(&recording.lock);
    return result;
}

#if HAS_MPI_4_CALLS
/* The program may end its sessions in any order, so the group of the whole job comes from this. */
static MPI_Session own_session;
static bool has_own_session;

static void end_own_session(void) {
    if (!has_own_session)
        return;
    comms_end();
    PMPI_Session_finalize(&own_session);
    has_own_session = false;
}

/* Until the process ends, another session may begin. */
static void close_if_unused(void) {
    if (recording.users == 0)
        journal_close();
}

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session) {
    int result = PMPI_Session_init(info, handler, session);
    if (result != MPI_SUCCESS || !getenv("SEECUBE_RECORD"))
        return result;
    pthread_mutex_lock(&recording.lock);
    recording.users++;
    if (!has_own_session && PMPI_Session_init(info, handler, &own_session) == MPI_SUCCESS) {
        has_own_session = true;
        MPI_Group everyone;
        if (PMPI_Group_from_session_pset(own_session, "mpi://WORLD", &everyone) == MPI_SUCCESS)
            begin_recording(everyone);
        atexit(close_if_unused);
    }
    pthread_mutex_unlock(&recording.lock);
    return result;
}

int MPI_Session_finalize(MPI_Session *session) {
    pthread_mutex_lock(&recording.lock);
    if (remove_user())
        end_own_session();
    pthread_mutex_unlock(&recording.lock);
    return PMPI_Session_finalize(session);
}
#else
static void end_own_session(void) {
}
#endif

int MPI_Init(int *argc, char ***argv) {
    return start_recording(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    return start_recording(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void) {
    pthread_mutex_lock(&recording.lock);
    bool last = remove_user();
    if (last)
        end_own_session();
    pthread_mutex_unlock(&recording.lock);
    int result = PMPI_Finalize();
    if (last)
        journal_close();
    return result;
}

int MPI_Abort(MPI_Comm comm, int code) {
    call_write_row(&(TableRow){.event = ROW_MARK, .name = "MPI_Abort", .peer = NO_PEER});
    journal_close();
    return PMPI_Abort(comm, code);
}

void seecube_collect_phase(const char *name) {
    if (!journal_is_open())
        return;
    call_stop_polling();
    TableRow row = {.event = name ? ROW_ENTER : ROW_LEAVE, .peer = NO_PEER};
    row.name = name ? strndup(name[0] ? name : "unnamed", LONGEST_NAME) : NULL;
    if (name && !row.name)
        journal_give_up("cannot copy a name");
    else
        call_write_row(&row);
}
