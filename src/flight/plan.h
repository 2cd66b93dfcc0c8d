/* Works out when each message is in flight: its earliest start and latest end, then the link speed,
 * and between those times a fair share of each channel. Messages that the model filters out compete
 * too. It reads the events once, and the messages three times: for the size from which they are
 * held, for the link speed, and to share the links. It keeps a MessageRecord of 32 bytes for each.
 * If every message has an arrival, it reads no events, and only times their bytes; see pacing.h. */
#ifndef SEECUBE_FLIGHT_PLAN_H
#define SEECUBE_FLIGHT_PLAN_H

#include "flight/basis.h"
#include "flight/rate_curve.h"
#include "flight/sharing.h"

/* A few RatePoints, in a fixed size. */
typedef struct {
    uint64_t count;
    RatePoint points[MOST_RATE_CHANGES];
} RateCurve;

/* A message is held from its send until `start`, in flight until just before `end`, and queued from
 * then until it is received. */
typedef struct {
    Nanos start, end; /* NANOS_NEVER while a live run has not yet shown its receive posted */
    EndBasis basis;
    RatePoints curve; /* valid until the planner goes on */
} FlightPlan;

/* Whether flights rest on the calls around their messages. If not, a basis has no protocol. */
static inline bool flights_need_evidence(const Model *model, const TraceInfo *info) {
    return !model->model_flights && (info->arrival_count != info->message_count || info->growing);
}

/* The least length of a segment, in events. It is long enough for the state of the network, which
 * is stored at each cut, to cost little beside them. */
uint64_t planner_segment_events(const Model *model, const TraceInfo *info);

typedef struct Planner Planner;

/* The model must outlive it. */
Planner *planner_new(const Model *model, Error *error);
void planner_free(Planner *planner);

/* NULL where flights need none. */
const struct Evidence *planner_evidence(const Planner *planner);

/* Plans all messages of a finished trace. */
bool planner_plan(Planner *planner, const Trace *trace, const Progress *progress, Error *error);

/* Collective. The same for the messages that are sent in a share, which are then the only ones to
 * ask for. Their flights, and the basis, do not depend on how the segments are divided. `visit`,
 * unless it is NULL, sees each event of the share once. */
bool planner_plan_share(Planner *planner, const TraceShare *share, EventRunVisitor visit,
                        void *context, Error *error);

/* Whether far more flights crossed the cuts than the messages alone had shown, as when messages
 * that are never received pile up on slow links. Indexing by segments would then cost too much. */
bool planner_has_busy_cuts(const Planner *planner);

/* For each snapshot of a trace that grows. It plans the new messages, and again those that had not
 * been received. */
bool planner_plan_snapshot(Planner *planner, const Trace *snapshot, const Progress *progress,
                           Error *error);

/* The message may also be a modelled collective's, which flies from its send to its receive. */
FlightPlan planner_flight(const Planner *planner, const TraceInfo *info, const Message *message);

/* Whether the planner's model selects the message, with its flight as planned. */
bool planner_selects(const Planner *planner, const TraceInfo *info, const Message *message);

const FlightBasis *planner_basis(const Planner *planner);

/* Lets go of resident pages, as scratch_release does. */
void planner_release(const Planner *planner);

#endif
