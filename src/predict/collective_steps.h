/* The steps inside each collective call: its modelled messages, round by round. Where there are
 * none to model, the members only wait for the last of them to enter. Private to src/predict. */
#ifndef SEECUBE_PREDICT_COLLECTIVE_STEPS_H
#define SEECUBE_PREDICT_COLLECTIVE_STEPS_H

#include "predict/recording.h"

typedef enum {
    PART_UNKNOWN,     /* some members never made the call */
    PART_IN_TRACE,    /* the trace holds the messages inside it */
    PART_MODELLED,    /* its steps are its messages */
    PART_SYNCHRONIZES /* its steps wait for the last member, and `own_time` follows */
} PartKind;

/* One rank's part in one collective. */
typedef struct {
    StepList steps;
    Nanos exit;     /* in the recorded run */
    Nanos own_time; /* what it took after the last member had entered */
    float bytes;    /* that it sends */
    uint32_t sends;
    uint8_t kind; /* PartKind */
    bool nonblocking;
    bool lacks_traffic; /* it moves data that is neither in the trace nor modelled */
    bool all_entered;
} CollectivePart;

/* Fills `parts` with a CollectivePart for each `collective` state of the trace, in order. */
bool collective_steps_make(const RecordedRun *run, Program *program, Scratch *parts, Error *error);

#endif
