/* Prediction: how long a recorded program would take on another network, placement or link speed.
 * The trace is compiled once into a program for each rank, which is then run any number of times.
 * Computing takes as long as it did, and messages share the links as flights do. */
#ifndef SEECUBE_PREDICT_PREDICT_H
#define SEECUBE_PREDICT_PREDICT_H

#include "flight/link_speed.h"
#include "trace/trace.h"

/* What differs from the recorded run. Zeroed, nothing does. The pointers are borrowed. */
typedef struct {
    const Placement *placement; /* with its network; it holds all of the trace's ranks */
    const Machine *machine;
    double bandwidth; /* in bytes a second. If 0, it is that of a new machine, or that in a new
                         network's file, or else the recorded run's. */
    TimeSpec latency;
    bool unlimited; /* a message between nodes takes no time at all */
} Scenario;

typedef enum { TRUST_GOOD, TRUST_ROUGH, TRUST_NONE, TRUST_LEVEL_COUNT } TrustLevel;

/* "good", "rough" and "untrustworthy". */
extern const char *const trust_level_names[TRUST_LEVEL_COUNT];

enum { TRUST_TEXT_SIZE = 1024 };

/* How far a prediction can be trusted. */
typedef struct {
    TrustLevel level;
    char text[TRUST_TEXT_SIZE]; /* whole sentences: the verdict, then its reasons */
} Trust;

/* The replay of the recorded run on its own network. Compare predictions with `replayed`. */
typedef struct {
    Nanos recorded, replayed;
    LinkSpeed speed;   /* that the replay used */
    bool fitted;       /* costs that nobody gave were fitted to the calls, but not to `recorded` */
    Nanos unfitted;    /* what `replayed` was before that */
    double call_error; /* of each call's length, summed, as a share of all the ranks' time */
} Baseline;

/* By what share the replay is too long, or if negative too short. */
double baseline_error(const Baseline *baseline);

/* "34% less time than", "2.1 times as long as" or "about as long as". */
ShortText prediction_change(Nanos predicted, Nanos replayed);

/* It does not change once it is made, so any number of threads may run it at once. */
typedef struct Predictor Predictor;

/* Compiles the trace, finds the link speed and replays the recorded run. `recorded` is the model
 * of that run; its filter and time range play no part. Both must outlive the result. A trace that
 * cannot be replayed, such as a deadlock, is an error that gives the cause. */
Predictor *predictor_new(const Trace *trace, const Model *recorded, const Progress *progress,
                         Error *error);
void predictor_free(Predictor *predictor);

const Baseline *predictor_baseline(const Predictor *predictor);

/* The messages of one run, those of collectives included. A run's cost is in step with them. */
uint64_t predictor_message_count(const Predictor *predictor);

/* The link speed that a scenario stands for. */
LinkSpeed predictor_speed(const Predictor *predictor, const Scenario *scenario);

Trust predictor_trust(const Predictor *predictor, const Scenario *scenario);

/* The same input always gives the same duration. */
bool predictor_run(const Predictor *predictor, const Scenario *scenario, const Progress *progress,
                   Nanos *duration, Error *error);

/* Writes the predicted run as a .sct file with no index to the empty file `descriptor`, which
 * errors call `name`. It has TRACE_PREDICTED and remembers its network, placement and link speed,
 * so open it with ModelOptions that name none of them. */
bool predictor_write(const Predictor *predictor, const Scenario *scenario, int descriptor,
                     const char *name, const Progress *progress, Error *error);

/* The same in a working file, opened. The caller closes it. It may outlive the predictor. */
Trace *predictor_trace(const Predictor *predictor, const Scenario *scenario,
                       const Progress *progress, Error *error);

#endif
