/* The inside of a Planner and the steps of planning, for plan.c and plan_share.c only. */
#ifndef SEECUBE_FLIGHT_PLAN_PARTS_H
#define SEECUBE_FLIGHT_PLAN_PARTS_H

#include "flight/basis.h"
#include "flight/estimator.h"
#include "flight/pacing.h"
#include "flight/sharing.h"

typedef struct Planner {
    const Model *model;
    Evidence *evidence; /* NULL where flights need none */
    MessageId first;    /* the message of its first record */
    ProtocolTally tally;
    Protocol protocol;
    Estimator estimator;
    FlightBasis basis;
    Scratch curves;
    bool has_busy_cuts;
    Pacing *pacing; /* NULL in a trace with no arrivals, and while it grows */

    /* While the trace grows. */
    MessageId planned;  /* the messages before this one have been planned */
    Scratch unreceived; /* their ids */
} Planner;

/* The messages that are planned together, by position: the planner's unreceived ones, and then the
 * new ones in order. */
typedef struct {
    Planner *planner;
    const Trace *trace;
    const TraceInfo *info;
    const Progress *progress;
    MessageReader *messages;
    MessageRecord *records; /* NULL with no evidence */
    MessageId first_new;
    uint64_t old_count, count;
    bool warms_up; /* it is only guessing a state, which counts as no progress */
    Sharing *sharing;
    Scratch pending;      /* the ids of the messages that are still not received */
    Scratch foreign_ends; /* the FlowResult of each flow that an earlier share began */
} PlanPass;

/* Call it once the evidence has been read, and then set the messages. End it also after a failure.
 */
bool plan_pass_begin(PlanPass *pass, Planner *planner, const Trace *trace, const Progress *progress,
                     Error *error);
void plan_pass_end(PlanPass *pass);

/* Adds all the messages to the planner's tally. */
bool plan_tally_protocol(const PlanPass *pass, Error *error);

/* The next ones take the messages from position `first` until just before `end`. */
bool plan_estimate(const PlanPass *pass, Estimator *estimator, uint64_t first, uint64_t end,
                   Error *error);
bool plan_start_flights(PlanPass *pass, uint64_t first, uint64_t end, Error *error);

/* Empties the links, and forgets all curves. */
bool plan_renew_sharing(PlanPass *pass, Error *error);

/* The first ends the flights whose bytes are through by `until`, and the second ends one. */
bool plan_finish_flows(PlanPass *pass, Nanos until, Error *error);
bool plan_end_flight(PlanPass *pass, const FlowResult *result, Error *error);

#endif
