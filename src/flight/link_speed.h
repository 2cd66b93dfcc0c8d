/* The speed of the links under a model, where it came from, and what a lone message costs at it. */
#ifndef SEECUBE_FLIGHT_LINK_SPEED_H
#define SEECUBE_FLIGHT_LINK_SPEED_H

#include "model/model.h"

typedef enum {
    SPEED_GIVEN,     /* by --bandwidth */
    SPEED_NETWORK,   /* from the network's file */
    SPEED_MACHINE,   /* that the user or the trace names */
    SPEED_ESTIMATED, /* from the trace */
    SPEED_ASSUMED,   /* the generic machine's, as the trace shows too little */
    SPEED_SOURCE_COUNT
} SpeedSource;

/* "given", "network", "machine", "estimated" and "assumed". */
extern const char *const speed_source_names[SPEED_SOURCE_COUNT];

/* It is stored in an index as it is. Speeds are in bytes a second. */
typedef struct {
    double bandwidth;      /* of a channel of capacity 1 */
    double host_bandwidth; /* between ranks of one host or one node */
    Nanos latency;         /* of one hop; a machine may have a lesser one for short messages */
    uint64_t source;       /* SpeedSource, of `bandwidth` */
} LinkSpeed;

/* The speed that the model gives, without reading the trace. */
LinkSpeed link_speed_of_model(const Model *model);

/* Whether a message goes through the memory of one computer, and so shares no link. A run that is
 * all on one host is laid on the network as if it had used it. */
bool link_is_bypassed(const Model *model, const TraceInfo *info, const Message *message);

typedef struct {
    double least, most;
} CapacityRange;

/* Over all channels. Both are 1 if the links do not differ. */
CapacityRange link_capacities(const Network *network);

/* The speed of the slowest channel on a message's route. */
double link_route_bandwidth(const Model *model, const LinkSpeed *speed, const Message *message);

/* How long bytes take on a wire. Never more than NANOS_LIMIT. */
Nanos link_wire_time(double bandwidth, uint64_t bytes);

/* The rest of a lone message's cost: its start-up, and its further hops. */
Nanos link_latency(const Model *model, const LinkSpeed *speed, const Message *message);

/* How long a message takes if no other is in its way. */
Nanos link_lone_time(const Model *model, const TraceInfo *info, const LinkSpeed *speed,
                     const Message *message);

#endif
