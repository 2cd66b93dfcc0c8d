/* How a call reaches its wrapper. A wrapper is a C function with MPI's own name and parameters that
 * calls the PMPI_ form. Nothing else need list it: the chooser has a stand-in for each function
 * that a collector exports, and sends Fortran's calls to the same wrapper, after MPI has converted
 * their arguments. */
#ifndef SEECUBE_COLLECTOR_INTERCEPT_H
#define SEECUBE_COLLECTOR_INTERCEPT_H

#include "base/hints.h"

/* The chooser defines these. During a wrapper, the first is the address in the program's C or
 * Fortran code to which the call returns. The second is NULL outside a Fortran call. */
extern _Thread_local const void *seecube_call_site, *seecube_fortran_site;

#define CALL_SITE()                                                                                \
    (UNLIKELY(seecube_fortran_site) ? seecube_fortran_site : __builtin_return_address(0))

/* After the first of each of these calls, the program goes straight to the wrapper, and not through
 * the stand-in. So their wrappers must begin with NOTE_CALL_SITE(). That is right also after a
 * stand-in, on the processors where that ends in a jump. */
#if defined __x86_64__ || defined __aarch64__
#define DIRECT_CALLS "MPI_Send", "MPI_Isend", "MPI_Recv", "MPI_Irecv", "MPI_Wait", "MPI_Waitall"
#define NOTE_CALL_SITE() (seecube_call_site = CALL_SITE())
#else
#define DIRECT_CALLS ""
#define NOTE_CALL_SITE() ((void)0)
#endif

/* The rest needs mpi.h to be included first. Open MPI 5 has the rest of MPI 4, but not the _c
 * forms. */
#define HAS_LARGE_COUNTS (MPI_VERSION >= 4)
#define HAS_MPI_4_CALLS (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)

/* Expands WRAP(ending, type of a count) for the plain calls, and for their large-count forms. */
#define WRAP_PLAIN_AND_LARGE(WRAP) WRAP(, int) WRAP_LARGE(WRAP)
#if defined MPI_VERSION && HAS_LARGE_COUNTS
#define WRAP_LARGE(WRAP) WRAP(_c, MPI_Count)
#else
#define WRAP_LARGE(WRAP)
#endif

#endif
