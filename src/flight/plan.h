/* Works out when each message is in flight: its earliest start and latest end, then the link speed,
 * and between those times a fair share of each channel. Messages that the model filters out compete
 * too. It reads the events once, and the messages three times: for the size from which they are
 * held, for the link speed, and to share the links. It keeps a MessageRecord of 32 bytes for each.
 * If every message has an arrival, it reads no events and shares no links. */
#ifndef SEECUBE_FLIGHT_PLAN_H
#define SEECUBE_FLIGHT_PLAN_H

#include "flight/bounds.h"
#include "flight/link_speed.h"
#include "flight/sharing.h"

/* The points at which a flight's rate changes, each with the bytes that are through by then. Times
 * and bytes both rise, and lie strictly within the flight. */
typedef struct {
    uint32_t count;
    struct {
        Nanos time;
        uint64_t bytes;
    } points[MOST_RATE_CHANGES];
} RateCurve;

/* A message is held from its send until `start`, in flight until just before `end`, and queued from
 * then until it is received. */
typedef struct {
    Nanos start, end; /* NANOS_NEVER while a live run has not yet shown its receive posted */
    EndBasis basis;
    const RateCurve *curve; /* NULL if its bytes move evenly; valid until the planner goes on */
} FlightPlan;

/* How the flights of a whole trace were found. It is stored in an index as it is. */
typedef struct {
    LinkSpeed speed;
    uint64_t rendezvous_bytes;      /* as in Protocol */
    uint64_t held;                  /* how many messages waited for their receive */
    uint64_t ends[END_BASIS_COUNT]; /* counts of messages, by how their ends were found */
} FlightBasis;

/* Whether flights rest on the calls around their messages. If not, a basis has no protocol. */
static inline bool flights_need_evidence(const Model *model, const TraceInfo *info) {
    return !model->model_flights && (info->arrival_count != info->message_count || info->growing);
}

typedef struct Planner Planner;

/* The model must outlive it. */
Planner *planner_new(const Model *model, Error *error);
void planner_free(Planner *planner);

/* Plans all messages of a trace. Given later snapshots of one that grows, it plans the new
 * messages, and again those that had not been received. */
bool planner_plan(Planner *planner, const Trace *trace, const Progress *progress, Error *error);

/* The same for a finished trace, but the links are shared on another thread while the caller goes
 * on. The link speed is known at once. Messages are then asked for in the order of their ids, each
 * after planner_await. The basis is whole after planner_finish. */
bool planner_begin(Planner *planner, const Trace *trace, const Progress *progress, Error *error);
bool planner_await(Planner *planner, MessageId id, Error *error);
bool planner_finish(Planner *planner, Error *error);

/* The message may also be a modelled collective's, which flies from its send to its receive. */
FlightPlan planner_flight(const Planner *planner, const TraceInfo *info, const Message *message);

/* Whether the planner's model selects the message, with its flight as planned. */
bool planner_selects(const Planner *planner, const TraceInfo *info, const Message *message);

const FlightBasis *planner_basis(const Planner *planner);

/* Lets go of resident pages, as scratch_release does. */
void planner_release(const Planner *planner);

#endif
