/* What `seecube info` says, in text or in JSON. */
#ifndef SEECUBE_CLI_COMMANDS_INFO_H
#define SEECUBE_CLI_COMMANDS_INFO_H

#include "flight/plan.h"

/* It borrows what it points to. */
typedef struct {
    const TraceInfo *info;
    const Model *model;
    FlightBasis flights;
    uint64_t messages, bytes, matched; /* of those that the model selects */
    Nanos duration;                    /* of its range */
    double collective_share;           /* of all ranks' time, 0 to 1 */
    char inferred[256];
} TraceOverview;

bool info_print_json(const TraceOverview *overview, Error *error);

#endif
