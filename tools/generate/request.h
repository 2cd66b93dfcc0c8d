/* What the generator's command line asks for. */
#ifndef SEECUBE_GENERATE_REQUEST_H
#define SEECUBE_GENERATE_REQUEST_H

#include "tools/generate/clocks.h"
#include "tools/generate/simulation.h"
#include "tools/generate/spool.h"

#include <stdio.h>

/* It borrows from the arguments, and owns the run's network. */
typedef struct {
    SimulatedRun run;
    ClockLimits clocks;
    SpoolDestination destination;
    bool wants_help;    /* then nothing else is set */
    char command[2048]; /* the arguments that shape the run, as one line */
} GeneratorRequest;

/* `arguments` starts after the program's name and ends with NULL. Call request_free
 * afterwards, also if it fails. */
bool request_parse(char **arguments, GeneratorRequest *request, Error *error);
void request_free(GeneratorRequest *request);
void request_print_help(FILE *stream);

#endif
