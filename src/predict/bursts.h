/* Traffic shapers, as in clouds and emulated networks: a link that has been idle has saved up
 * credit, and passes that many bytes at once. Private to src/predict. */
#ifndef SEECUBE_PREDICT_BURSTS_H
#define SEECUBE_PREDICT_BURSTS_H

#include "flight/sharing.h"

typedef struct {
    double spent; /* bytes of credit that it has yet to earn back */
    Nanos idle_since;
    uint32_t flows;
} ChannelCredit;

/* The caller sets all fields, and frees `channels`. */
typedef struct {
    const Network *network;
    double bandwidth, burst; /* in bytes a second, and the most credit in bytes */
    ChannelCredit *channels; /* by ChannelId, zeroed at first */
} Shapers;

/* Flows start and end in the order of time. A start takes the bytes that need no time out of it. */
void shapers_start(Shapers *shapers, Flow *flow);
void shapers_end(Shapers *shapers, const FlowResult *result);

#endif
