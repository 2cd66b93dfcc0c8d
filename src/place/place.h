/* Finds a better placement of a run's ranks: on the same nodes, with as many ranks on each. */
#ifndef SEECUBE_PLACE_PLACE_H
#define SEECUBE_PLACE_PLACE_H

#include "predict/predict.h"

/* All is borrowed. */
typedef struct {
    const Trace *trace;
    const Model *model; /* of the recorded run; it selects the traffic that guides the search */

    /* NULL if the run cannot be replayed. Placements are then judged by their traffic alone. */
    const Predictor *predictor;

    /* Where the program is to run. Its placement, or else the model's, is the one to improve. */
    Scenario scenario;
    bool quick; /* do about a tenth of the work */
} PlaceRequest;

typedef struct {
    int64_t hop_bytes;
    double mean_hops;  /* of a byte between ranks, or of a message if the trace has no sizes */
    ChannelId hottest; /* the one with the most bytes for its speed; CHANNEL_NONE if all are idle */
    int64_t hottest_bytes;
    Nanos predicted; /* NANOS_NEVER with no predictor */
} PlacementFigures;

typedef struct {
    Placement placement; /* it owns this; the present one again if none is better */
    PlacementFigures before, after;
    uint32_t moved; /* the ranks that are on another node */
} PlaceResult;

/* The result's predicted time is never longer than the present one's. Among times within half a
 * percent of the best, less traffic decides. With no predictor, neither its hop-bytes nor its
 * hottest channel is worse. The same request gives the same result. It is zeroed on failure. */
bool place_search(const PlaceRequest *request, const Progress *progress, PlaceResult *result,
                  Error *error);
void place_result_free(PlaceResult *result);

typedef struct {
    char text[320];
} PlaceVerdict;

/* A sentence or two on what the result gains. */
PlaceVerdict place_verdict(const PlaceResult *result);

#endif
