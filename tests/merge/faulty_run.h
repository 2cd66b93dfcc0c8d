/* Writes made-up runs with all the faults that a merge must deal with, as table files. */
#ifndef SEECUBE_TESTS_MERGE_FAULTY_RUN_H
#define SEECUBE_TESTS_MERGE_FAULTY_RUN_H

#include <stdint.h>

/* The folder exists and is empty. The seed chooses the ranks, the traffic, which faults there are,
 * and how events are dealt out to files. */
void faulty_run_write(const char *folder, uint64_t seed, unsigned steps);

#endif
