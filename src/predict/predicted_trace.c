/* The predicted run as a trace: the recorded events at their new times, merged like any input. */
#include "base/memory.h"
#include "merge/merge.h"
#include "model/choices.h"
#include "network/bandwidth.h"
#include "predict/compile.h"
#include "predict/execution.h"
#include "predict/predictor.h"
#include "trace/scan.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Predictor *predictor;
    const Scenario *scenario;
    Conditions conditions;
    Scratch anchors, times, arrivals;
} PredictedRun;

static Nanos time_of(const PredictedRun *self, const Event *event, EventAnchor anchor) {
    if (!anchor.step)
        return ((const Nanos *)self->arrivals.bytes)[event->id];
    const Nanos *times = self->times.bytes;
    StepId next = program_step(&self->predictor->program, anchor.step)->next;
    Nanos time = times[anchor.step - 1] + anchor.offset;
    return next ? LESSER(time, times[next - 1]) : time;
}

/* A node of a network from a file has the name of its host. */
static bool set_hosts(const PredictedRun *self, TraceInfo *info, Error *error) {
    const Placement *placement = &self->conditions.model.placement;
    const Network *network = placement->network;
    bool names_nodes = network->from_file || (network->names && network->switch_count > 0);
    for (size_t rank = 0; rank < info->host_count; rank++)
        info->host_of[rank] = NAME_NONE;
    info->host_count = 0;
    for (uint32_t rank = 0; rank < info->rank_count; rank++) {
        NameId host = self->conditions.host_of[rank];
        NodeId node = placement->node_of[rank];
        if (!host && names_nodes && network->names && network->names[node] &&
            !names_intern(info->names, span_of(network->names[node]), &host, error))
            return false;
        if (host && !trace_info_set_host(info, (Rank)rank, host, error))
            return false;
    }
    return true;
}

static bool describe_run(const PredictedRun *self, TraceInfo *info, Error *error) {
    const TraceInfo *recorded = trace_info(self->predictor->trace);
    Trust trust = predictor_trust(self->predictor, self->scenario);
    if (!merge_copy_tables(recorded, info, error) || !set_hosts(self, info, error))
        return false;
    info->flags |= TRACE_PREDICTED;
    info->flags &= ~(unsigned)(TRACE_PROGRAM_ORDER | TRACE_CLOCKS_REPAIRED);
    return memory_replace_text(&info->machine, NULL, error) &&
           health_add(&info->health, trust.level == TRUST_NONE ? FINDING_WARNING : FINDING_NOTE,
                      error, "Predicted from a run of %s. %s", nanos_brief(recorded->duration).text,
                      trust.text);
}

enum { BATCH_EVENTS = 512 };

static bool read_run(void *context, const EventSink *sink, TraceInfo *info,
                     const Progress *progress, Error *error) {
    const PredictedRun *self = context;
    const Trace *trace = self->predictor->trace;
    const EventAnchor *anchor = self->anchors.bytes;
    Event batch[BATCH_EVENTS];
    size_t count = 0;
    bool ok = describe_run(self, info, error);
    Scan scan = {trace, progress, "Writing the predicted run"};
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));) {
        batch[count] = merge_input_event(trace_info(trace), event);
        batch[count].time = time_of(self, event, *anchor++);
        if (++count == BATCH_EVENTS) {
            ok = sink->put(sink->context, 0, 0, batch, count, error);
            count = 0;
        }
    }
    return scan_end(&scan) && ok &&
           (count == 0 || sink->put(sink->context, 0, 0, batch, count, error));
}

static bool remember_choices(const PredictedRun *self, int descriptor, const char *name,
                             Error *error) {
    const Model *model = &self->conditions.model;
    const Network *network = model->placement.network;
    LinkSpeed speed = self->conditions.costs.speed;
    char machine[sizeof(ShortText)] = "";
    text_append(machine, sizeof machine, "%s", model->machine->name);
    bool is_generic = model->machine == machine_at(0);
    Choices choices = {.topology = network->from_file ? NULL : network->spec,
                       .network = network->from_file ? network : NULL,
                       .table = {model->placement.rank_count, model->placement.node_of},
                       .machine = is_generic ? NULL : machine,
                       .bandwidth = self->conditions.unlimited      ? BANDWIDTH_MOST
                                    : speed.source == SPEED_MACHINE ? 0
                                                                    : speed.bandwidth,
                       .latency = self->conditions.unlimited ? 0
                                  : is_generic               ? speed.latency
                                                             : model->latency};
    Scratch bytes = {0};
    bool ok = choices_pack(&choices, &bytes, error) &&
              trace_append_choices(descriptor, name, bytes.bytes, bytes.size, error);
    scratch_free(&bytes);
    return ok;
}

/* Anchors take much memory and only this needs them, so the trace is compiled again. */
static bool find_anchors(PredictedRun *self, const Progress *progress, Error *error) {
    Program program = {0};
    LinkSpeed speed;
    bool ok = program_compile(self->predictor->trace, self->predictor->recorded, progress, &program,
                              &speed, &self->anchors, error);
    program_free(&program);
    return ok;
}

bool predictor_write(const Predictor *predictor, const Scenario *scenario, int descriptor,
                     const char *name, const Progress *progress, Error *error) {
    PredictedRun self = {predictor, scenario};
    ExecutionRequest request = {progress, "Predicting", .times = &self.times,
                                .arrivals = &self.arrivals};
    ExecutionResult result;
    bool ok = conditions_make(trace_info(predictor->trace), predictor->recorded, predictor->costs,
                              scenario, &self.conditions, error) &&
              program_execute(&predictor->program, &self.conditions, request, &result, error) &&
              find_anchors(&self, progress, error) &&
              merge_write(&(MergeInput){read_run, &self, .keep_clocks = true}, descriptor, name,
                          progress, error) &&
              remember_choices(&self, descriptor, name, error);
    conditions_free(&self.conditions);
    scratch_free(&self.anchors);
    scratch_free(&self.times);
    scratch_free(&self.arrivals);
    return ok;
}

Trace *predictor_trace(const Predictor *predictor, const Scenario *scenario,
                       const Progress *progress, Error *error) {
    int descriptor = scratch_open_file(error);
    if (descriptor < 0)
        return NULL;
    Trace *trace = predictor_write(predictor, scenario, descriptor,
                                   "a working file (TMPDIR sets where)", progress, error)
                       ? trace_open_descriptor(descriptor, "the predicted run", error)
                       : NULL;
    close(descriptor);
    return trace;
}
