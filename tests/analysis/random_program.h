/* Seeded traces that mix the ways in which tracers record waiting, with as many ties of time as
 * clocks of little resolution give. */
#ifndef SEECUBE_TESTS_ANALYSIS_RANDOM_PROGRAM_H
#define SEECUBE_TESTS_ANALYSIS_RANDOM_PROGRAM_H

#include <stdint.h>

/* Writes a table of at least so many events. The seed also chooses which kinds of call it has. */
void random_program_write(const char *path, uint64_t seed, uint64_t events);

#endif
