/* Which algorithm a collective call is taken to use: the one that the user names, or else the one
 * that the MPI library picks for that size and number of members. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_CHOICE_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_CHOICE_H

#include "base/error.h"
#include "model/collectives/collective_algorithm.h"

typedef enum { LIBRARY_GENERIC, LIBRARY_OPEN_MPI, LIBRARY_MPICH, LIBRARY_COUNT } MpiLibrary;

/* Zeroed, it is the generic rules. It has no padding, so it can be hashed. */
typedef struct {
    uint8_t library;                       /* MpiLibrary */
    uint8_t named[COLLECTIVE_KIND_COUNT];  /* Algorithm, by the user, for all forms */
    uint8_t forced[COLLECTIVE_KIND_COUNT]; /* by the run's environment, for blocking regular ones */
} AlgorithmChoice;

/* Starts from `recorded`, a TraceInfo's `mpi`, in which unknown words are ignored. Then applies
 * `given`, as "mpich,allreduce=ring", in which they are usage errors. Either may be NULL. */
bool algorithm_choice_parse(const char *recorded, const char *given, AlgorithmChoice *choice,
                            Error *error);

/* "Open MPI's algorithms", "generic and named algorithms" and the like. */
const char *algorithm_choice_title(const AlgorithmChoice *choice);

/* `bytes` is the buffer of a broadcast, reduction, scan or reduce-scatter, and else the mean block.
 * The result is never ALGORITHM_AUTO. */
Algorithm algorithm_choose(const AlgorithmChoice *choice, CollectiveForm form, uint32_t members,
                           uint64_t bytes);

#endif
