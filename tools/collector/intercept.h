/* How a call reaches its wrapper. A wrapper is a C function with MPI's own name and parameters that
 * calls the PMPI_ form. Nothing else need list it: the chooser has a stand-in for each function
 * that a collector exports, and sends Fortran's calls to the same wrapper, after MPI has converted
 * their arguments. */
#ifndef SEECUBE_COLLECTOR_INTERCEPT_H
#define SEECUBE_COLLECTOR_INTERCEPT_H

/* During a wrapper, the address in the program's C or Fortran code to which the call returns. NULL
 * if the collector was loaded without the chooser. */
extern _Thread_local const void *seecube_call_site;

/* For use after mpi.h. Open MPI 5 has the rest of MPI 4, but not the _c forms. */
#define HAS_LARGE_COUNTS (MPI_VERSION >= 4)
#define HAS_MPI_4_CALLS (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)

#endif
