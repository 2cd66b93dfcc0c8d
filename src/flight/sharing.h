/* Link sharing: flows of bytes on their routes, which share each channel with max-min fairness. No
 * flow could then go faster without slowing one that is no faster. It knows nothing of traces. */
#ifndef SEECUBE_FLIGHT_SHARING_H
#define SEECUBE_FLIGHT_SHARING_H

#include "base/group/group.h"
#include "base/nanos.h"
#include "network/network.h"
#include "text/lines.h"

typedef struct {
    uint64_t key; /* the caller's */
    uint64_t bytes;
    NodeId from, to;
    Nanos start;
    Nanos deadline;        /* it stops then, whatever is left of it; NANOS_NEVER for none */
    Nanos latency;         /* for the caller: the delay after its bytes are through */
    float weight;          /* flows share a channel in proportion to it; 0 stands for 1 */
    bool needs_no_changes; /* its result lists none, which saves time */
} Flow;

/* A moment at which a flow's rate changed. */
typedef struct {
    Nanos time;
    double bytes; /* that were through by then */
} RateChange;

enum { MOST_RATE_CHANGES = 3 };

typedef struct {
    Flow flow;
    Nanos end;
    double bytes_left; /* above 0 only at its deadline */
    /* If there are more changes than fit, it keeps those that affect its progress most. */
    uint32_t change_count;
    RateChange changes[MOST_RATE_CHANGES + 1]; /* one is spare */
} FlowResult;

typedef struct Sharing Sharing;

/* `bandwidth` is that of a channel of capacity 1, in bytes a second. The network must outlive it.
 *
 * Solving for the fair rates costs as much as there are flows under way, so it is rationed by the
 * number of flows that are expected. With thousands it is done whenever one starts or ends. With
 * millions, such changes are taken several at a time, and until then a new flow has an equal share
 * of its busiest channel. */
Sharing *sharing_new(const Network *network, double bandwidth, uint64_t expected_flows,
                     Error *error);
void sharing_free(Sharing *sharing);

/* From now on, `watcher` is told of every change of a flow's rate. */
typedef void RateWatcher(void *context, uint64_t key, RateChange change);
void sharing_watch(Sharing *sharing, RateWatcher *watcher, void *context);

/* A flow starts no earlier than the time that sharing_next has reached. */
bool sharing_add(Sharing *sharing, const Flow *flow, Error *error);

/* Goes on to the next flow that ends at or before `until`. With NEXT_END it has reached `until`.
 * `*result` is valid until the next call of any kind. */
Next sharing_next(Sharing *sharing, Nanos until, const FlowResult **result, Error *error);

/* Forgets what is left of its history apart from the flows under way and the ration of work. Two
 * that have come to the same state by different ways then go on alike, and save the same bytes. */
bool sharing_settle(Sharing *sharing, Error *error);

/* The first appends the state after sharing_settle, and the second gives it to a new one. */
bool sharing_save(const Sharing *sharing, Scratch *out, Error *error);
bool sharing_load(Sharing *sharing, Parcel state, Error *error);

/* Gives a new one the whole ration of work, as after a long time with little to solve. */
void sharing_start_rested(Sharing *sharing);

/* The flows that have been added and have not ended. */
uint64_t sharing_flow_count(const Sharing *sharing);

/* The hops that solving has visited: a measure of its cost that is the same on every machine. */
uint64_t sharing_work_done(const Sharing *sharing);

#endif
