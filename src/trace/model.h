/* A model: the choices that turn the facts of a trace into traffic on a network. */
#ifndef SEECUBE_TRACE_MODEL_H
#define SEECUBE_TRACE_MODEL_H

#include "network/machine.h"
#include "trace/filter.h"

/* As the user gave them. Zeroed, they are the defaults; NULL texts defer to the trace. */
typedef struct {
    char *topology, *machine, *placement, *filter;
    TimeSpec from, to;
    bool model_flights;     /* a flight with no arrival ends after the machine's cost at most */
    bool model_collectives; /* expand collectives into their textbook messages */
} ModelOptions;

/* The same, resolved against one trace. It owns what it points to, but for `machine`. */
typedef struct {
    Placement placement; /* with the network */
    const Machine *machine;
    Filter *filter;    /* NULL selects all */
    char *filter_text; /* NULL likewise */
    TimeRange range;   /* what is shown; times keep their meaning in the whole trace */
    bool cut;          /* the range is less than the whole trace */
    bool model_flights, model_collectives;
    bool topology_assumed; /* neither the user nor the trace named a network or a machine */
    uint64_t key;          /* equal for models that give the same state on this trace */
} Model;

/* `info` must outlive the model. */
bool model_build(const ModelOptions *options, const TraceInfo *info, Model *model, Error *error);
void model_free(Model *model);

/* Works out `key` from the other fields. */
uint64_t model_key(const Model *model);

/* Whether the filter accepts the message and the range holds its send. */
bool model_selects(const Model *model, const Message *message);

/* "4-cube", or "4-cube (assumed)". */
ShortText model_network_title(const Model *model);

/* What results rest on that was not observed, as "routes, arrivals and clocks inferred". */
void model_describe_inferences(const Model *model, const TraceInfo *info, char *text, size_t size);

#endif
