#include "windows.h"

#include "journal.h"

#include <pthread.h>
#include <stdlib.h>

static atomic_int keyval = MPI_KEYVAL_INVALID;

static int on_free(MPI_Win handle, int key, void *value, void *extra) {
    (void)handle, (void)key, (void)extra;
    TrackedWindow *window = value;
    comm_release(window->comm);
    free(window);
    return MPI_SUCCESS;
}

static void create_keyval(void) {
    int created = MPI_KEYVAL_INVALID;
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_free, &created, NULL);
    keyval = created;
}

void window_adopt(MPI_Win handle, MPI_Comm parent) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Comm *comm = comm_new_copy(parent);
    if (!comm)
        return;
    TrackedWindow *window = malloc(sizeof *window);
    if (!window) {
        comm_release(comm);
        journal_give_up("cannot describe a window");
        return;
    }
    *window = (TrackedWindow){comm, NO_PEER, NO_PEER};
    pthread_once(&once, create_keyval);
    PMPI_Win_set_attr(handle, keyval, window);
}

TrackedWindow *window_find(MPI_Win handle) {
    TrackedWindow *window = NULL;
    int found = 0;
    if (journal_is_open() && handle != MPI_WIN_NULL && keyval != MPI_KEYVAL_INVALID)
        PMPI_Win_get_attr(handle, keyval, (void *)&window, &found);
    return found ? window : NULL;
}
