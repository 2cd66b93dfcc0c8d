/* Finds the program's MPI among the loaded libraries, and loads the collector that fits it. */
#ifndef SEECUBE_COLLECTOR_CHOOSER_LIBRARIES_H
#define SEECUBE_COLLECTOR_CHOOSER_LIBRARIES_H

#include <stdbool.h>

/* The definition that the program would use without the chooser, or NULL. */
void *libraries_find(const char *symbol);

/* Warns if the program has an MPI that no collector fits. Call it once. */
void libraries_load_collector(void);

/* After that: whether the program has an MPI, and it has no such symbol. */
bool libraries_mpi_lacks(const char *symbol);

/* The collector's own definition. NULL if it has none, or none is loaded. */
void *libraries_find_wrapper(const char *symbol);

#endif
