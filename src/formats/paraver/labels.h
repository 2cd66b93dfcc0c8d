/* What the numbers in a Paraver trace stand for, from its .pcf and .row files or else from Extrae's
 * defaults. */
#ifndef SEECUBE_FORMATS_PARAVER_LABELS_H
#define SEECUBE_FORMATS_PARAVER_LABELS_H

#include "base/map.h"
#include "formats/mpi/calls.h"

/* Types of event. */
enum {
    PARAVER_FIRST_MPI = 50000001,
    PARAVER_COLLECTIVE = 50000002,
    PARAVER_LAST_MPI = 50000005,
    PARAVER_ONE_SIDED_BYTES = 50001000,
    PARAVER_BYTES_SENT = 50100001,
    PARAVER_BYTES_RECEIVED = 50100002,
    PARAVER_IS_ROOT = 50100003,
    PARAVER_COMM = 50100004,
    PARAVER_PARALLEL_FUNCTION = 60000018,
    PARAVER_USER_FUNCTION = 60000019,
    PARAVER_CALLER_LINE = 80000001,
};

/* Set `reader`, and zero the rest. */
typedef struct {
    ReaderContext *reader;
    Map states;      /* state -> Activity */
    Map positions;   /* by type and value */
    CallInfo *calls; /* for a caller's line, only the file and the line are set */
    size_t count, capacity;
    char **nodes;
    size_t node_count, node_capacity;
} ParaverLabels;

static inline bool paraver_is_mpi(int64_t type) {
    return type >= PARAVER_FIRST_MPI && type <= PARAVER_LAST_MPI;
}

/* Whether events of this type enter a call, and leave it with the value 0. */
static inline bool paraver_is_call(int64_t type) {
    return paraver_is_mpi(type) || type == PARAVER_PARALLEL_FUNCTION ||
           type == PARAVER_USER_FUNCTION;
}

/* Reads those of the files beside the trace at `path` that exist. */
bool paraver_labels_read(ParaverLabels *labels, const char *path, Error *error);
void paraver_labels_free(ParaverLabels *labels);

/* ACTIVITY_NONE for a thread that does not exist yet. */
Activity paraver_activity(const ParaverLabels *labels, int64_t state);

/* The position in `calls` of a call or a caller's line. */
bool paraver_find_call(ParaverLabels *labels, int64_t type, int64_t value, uint32_t *position,
                       Error *error);

#endif
