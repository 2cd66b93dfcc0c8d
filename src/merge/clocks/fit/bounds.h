/* The bounds that traffic puts on each pair of clocks: the hull of its messages and collectives in
 * each direction. All fitting of clocks works from these and the evidence, in the leader alone. */
#ifndef SEECUBE_MERGE_CLOCKS_FIT_BOUNDS_H
#define SEECUBE_MERGE_CLOCKS_FIT_BOUNDS_H

#include "merge/clocks/evidence.h"
#include "merge/clocks/fit/graph.h"
#include "merge/sort.h"

/* From this many messages on, the quickest of them are taken to show the least latency. */
enum { MANY_SAMPLES = 16 };

/* A longer round trip more likely shows a late receiver, or a large message, than latency. */
#define QUICK_ROUND_TRIP (NANOS_PER_SECOND / 1000)

/* What traffic in one direction says about two clocks. */
typedef struct {
    uint32_t first, count; /* the points of its hull */
    uint32_t samples;      /* messages; collectives do not count, as they have no least latency */
    uint32_t reverse;      /* the bound in the other direction, or NOWHERE */
    bool suspect;          /* some of its matches are suspect */
    Nanos awaited; /* the longest wait for one of its points alone; NANOS_LIMIT for an arrival */
    uint64_t least_arrived; /* bytes of the smallest arrival among its points, plus 1; or 0 */
} Bound;

typedef struct {
    /* The inputs, which are borrowed. The caller sets these and zeroes the rest. */
    const PassRunner *runner;
    const Streams *streams;
    const ClockEvidence *evidence;
    const Instances *instances;
    bool has_states; /* the trace records what ranks do, and so when they wait */

    /* By stream: the lowest stream with the same clock. Only those have arcs and are fitted. */
    uint32_t *clock_of;
    bool shares_clocks; /* some stream has the clock of another */

    Graph graph; /* of clocks. An arc's length is its least latency, as corrected so far. */
    uint32_t *component, *by_component; /* from graph_components; allocated with `clock_of` */
    Bound *items;                       /* by arc */
    const ClockPoint *points;
    Scratch store, point_store; /* hold those two arrays */

    /* The most by which a message or a collective runs backwards before the fit. Some clock is at
     * least that far off, so estimates that may be wrong by less do no harm. */
    Nanos proven_error;
} ClockBounds;

/* Builds the graph and the hulls, or builds them again, with a clock for each stream. The caller
 * may then make streams share clocks in `clock_of`, and must call bounds_finish. */
bool bounds_find_hulls(ClockBounds *bounds, Error *error);
bool bounds_finish(ClockBounds *bounds, Error *error);
void bounds_free(ClockBounds *bounds);

/* Whether the quickest messages on an arc and on its reverse can be taken to be equally quick.
 * `gap` is their round trip. */
bool bounds_are_symmetric(const ClockBounds *bounds, uint32_t arc, Nanos gap);

#endif
