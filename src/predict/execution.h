/* Runs a program under given conditions. Private to src/predict. */
#ifndef SEECUBE_PREDICT_EXECUTION_H
#define SEECUBE_PREDICT_EXECUTION_H

#include "predict/conditions.h"

/* Each pointer may be NULL. */
typedef struct {
    const Progress *progress;
    const char *stage;
    bool sample_only;  /* each thread stops at the program's `sample_end` */
    Scratch *times;    /* gets a Nanos for each step: when it was done */
    Scratch *arrivals; /* and for each message */
} ExecutionRequest;

typedef struct {
    Nanos duration;
    double call_error; /* nanoseconds by which the calls were too long or too short, summed */
    uint64_t work;     /* what the run cost, as sharing_work_done counts it */
} ExecutionResult;

/* It fails, and names the cycle, if threads wait for one another. */
bool program_execute(const Program *program, const Conditions *conditions, ExecutionRequest request,
                     ExecutionResult *result, Error *error);

/* For a program's first run. The compiler infers which messages wait for their posts, and where
 * that leads to a deadlock which the recorded run did not have, this frees them from it. */
bool program_execute_first(Program *program, const Conditions *conditions, ExecutionRequest request,
                           ExecutionResult *result, Error *error);

#endif
