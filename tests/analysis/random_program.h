/* Seeded traces that mix the ways in which tracers record waiting, with as many ties of time as
 * clocks of little resolution give. */
#ifndef SEECUBE_TESTS_ANALYSIS_RANDOM_PROGRAM_H
#define SEECUBE_TESTS_ANALYSIS_RANDOM_PROGRAM_H

#include <stdint.h>

typedef enum {
    STEP_BLOCKING,
    STEP_SENDRECV,
    STEP_NONBLOCKING,
    STEP_COLLECTIVE,
    STEP_PROBE,
    STEP_POLL,
    STEP_LATE_MESSAGE,
    STEP_LONG_WAIT,
    STEP_WINDOW,
    STEP_NONSENSE,
    STEP_NONBLOCKING_COLLECTIVE,
    STEP_KIND_COUNT
} ProgramStep;

/* What the tracer records, and how. */
enum {
    TRACER_STATES = 1 << 0,
    TRACER_REGIONS = 1 << 1,
    TRACER_POSTS = 1 << 2,
    TRACER_COMPLETIONS = 1 << 3,
    TRACER_ARRIVALS = 1 << 4,
    TRACER_BAD_CLOCKS = 1 << 5,
    TRACER_NULL_PEERS = 1 << 6,
    TRACER_COLLECTIVE_REQUESTS = 1 << 7,
};

typedef struct {
    unsigned steps;  /* a bit for each ProgramStep */
    unsigned tracer; /* TRACER_ flags */
} ProgramStyle;

ProgramStyle random_program_style(uint64_t seed);

/* Writes a table of at least so many events. */
void random_program_write(const char *path, ProgramStyle style, uint64_t seed, uint64_t events);

#endif
