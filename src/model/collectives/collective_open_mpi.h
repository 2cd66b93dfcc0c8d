/* The algorithms that Open MPI 4.1 and 5.0 choose: the fixed rules of its `tuned` component for
 * commutative operations, and those of `libnbc`. */
#ifndef SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_OPEN_MPI_H
#define SEECUBE_MODEL_COLLECTIVES_COLLECTIVE_OPEN_MPI_H

#include "model/collectives/collective_algorithm.h"

/* The arguments are those of algorithm_choose. */
Algorithm open_mpi_algorithm(CollectiveForm form, uint32_t members, uint64_t bytes);

#endif
