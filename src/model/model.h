/* A model: the choices that turn the facts of a trace into traffic on a network. */
#ifndef SEECUBE_MODEL_MODEL_H
#define SEECUBE_MODEL_MODEL_H

#include "base/storage/scratch.h"
#include "model/collectives/collective_choice.h"
#include "model/filter.h"
#include "network/machine.h"
#include "text/times.h"

/* The options as the user gave them. Zeroed, they are the defaults. For a NULL text, the value that
 * a merged file remembers is used, or else that in the trace. */
typedef struct {
    char *topology, *machine, *placement, *filter;
    TimeSpec from, to;
    double bandwidth;          /* of a link, in bytes a second; 0 if it is not given */
    TimeSpec latency;          /* of a message; never a percentage */
    bool model_flights;        /* cap a flight with no arrival at its time without contention */
    bool model_collectives;    /* expand collectives into their messages */
    char *algorithms;          /* of those, as algorithm_choice_parse takes them */
    char *routes, *host_names; /* files that go with a topology's file; see TopologyRequest */
} ModelOptions;

/* The options, resolved against one trace. It owns what it points to, except `machine`. */
typedef struct {
    Placement placement; /* with the network */
    const Machine *machine;
    Filter *filter;       /* NULL selects all */
    char *filter_text;    /* NULL likewise */
    Scratch flight_times; /* Nanos by message, where the filter tests them; see flight/times.h */
    TimeRange range;      /* what is shown; times keep their meaning in the whole trace */
    bool cut;             /* the range is less than the whole trace */
    bool from_given, to_given;
    double bandwidth; /* as given, or 0 */
    Nanos latency;    /* as given, or NANOS_NEVER */
    bool model_flights;
    bool model_collectives; /* once collectives_settle has run, only if there are some to model */
    bool wants_collectives; /* as the options asked */
    AlgorithmChoice algorithms;
    bool on_one_host; /* the trace names one computer for all ranks, so it used no network */
    bool network_remembered, placement_remembered; /* they are those of a merged file */
    bool topology_assumed; /* neither the user nor the trace named a network or a machine */
    uint64_t key;          /* equal for models that give the same state on this trace */
} Model;

/* Accepts a time that is not negative, or an empty text for none. Otherwise a usage error. */
bool model_parse_latency(Span text, TimeSpec *latency, Error *error);

/* `info` must outlive the model. */
bool model_build(const ModelOptions *options, const TraceInfo *info, Model *model, Error *error);
void model_free(Model *model);

/* Works out `key` from the other fields. */
uint64_t model_key(const Model *model);

/* Whether the filter accepts the message. */
bool model_accepts(const Model *model, const Message *message);

/* Whether the filter accepts the message and it is sent within the range. */
bool model_selects(const Model *model, const Message *message);

/* The same for a message whose time in flight the caller knows. */
bool model_selects_flight(const Model *model, const Message *message, Nanos flight);

/* "4-cube", or "4-cube (assumed)". */
ShortText model_network_title(const Model *model);

/* "routes are a guess", "routes from forwarding tables" or "routes by the network's rule". */
const char *model_routes_source(const Model *model);

/* What a merged file is to remember of a model that was built from these options; see
 * model/choices.h. `*bytes` stays empty if nothing was chosen. */
bool model_pack_choices(const Model *model, const ModelOptions *options, const TraceInfo *info,
                        Scratch *bytes, Error *error);

/* Says what was inferred rather than observed, as in "routes, arrivals and clocks inferred". */
void model_describe_inferences(const Model *model, const TraceInfo *info, char *text, size_t size);

#endif
