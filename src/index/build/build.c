/* Cuts the trace into segments, gives each process its share of them, and starts the threads. */
#include "index/build/build.h"

#include "base/group/threads.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "trace/deal.h"

/* What the leader tells the other processes. */
typedef struct {
    TraceSegments segments;
    uint64_t model_key;
    bool model_collectives;
} BuildOutline;

/* The same in all processes, and no more than have a segment to work on. */
static bool count_threads(Group *group, const TraceSegments *segments, uint32_t *threads,
                          Error *error) {
    int64_t negated = -(int64_t)parallel_workers();
    bool ok = group_greatest(group, &negated, 1, error);
    *threads = LESSER((uint32_t)-negated, (segments->count + group->size - 1) / group->size);
    return ok;
}

/* Leaves the others' traces in `*own`. */
static bool divide_work(const IndexRequest *request, const TraceSegments *segments,
                        const char *name, uint32_t *threads, Trace **own, Error *error) {
    Group *group = request->group;
    TraceShare share = {request->trace, segments, group, request->progress};
    if (!count_threads(group, segments, threads, error))
        return false;
    trace_share_divide(&share, group->size * *threads, 0);
    return trace_deal(group, &share, *threads, name, own, error);
}

bool index_build(const IndexRequest *request, Scratch *storage, Error *error) {
    const Model *model = request->model;
    BuildOutline outline = {.model_key = model->key, .model_collectives = model->model_collectives};
    ShareJob job = {request, &outline.segments, storage};
    uint64_t events = request->segment_events
                          ? request->segment_events
                          : planner_segment_events(model, trace_info(request->trace));
    uint32_t threads;
    if (!segments_find(request->trace, events, &outline.segments, error) ||
        !group_broadcast(request->group, 0, &outline, sizeof outline, error))
        return false;
    if (outline.segments.count > 1 &&
        !(divide_work(request, &outline.segments, trace_name(request->trace), &threads, NULL,
                      error) &&
          group_run_threads(request->group, threads, share_build, &job, error)))
        return false;
    if (job.gave_up)
        segments_join_all(request->trace, &outline.segments);
    bool ok = outline.segments.count > 1 || share_build(&job, &GROUP_OF_ONE, error);
    return group_agree(request->group, ok, error);
}

static bool adopt_model(const BuildOutline *outline, const Group *group, Model *model,
                        Error *error) {
    model->model_collectives = outline->model_collectives;
    model->key = model_key(model);
    return model->key == outline->model_key ||
           FAIL(error,
                "process %u has another model than process 0; all must run the same Seecube with "
                "the same options",
                group->self);
}

static bool build_own_shares(IndexRequest request, const BuildOutline *outline,
                             const ModelOptions *options, const char *name, Error *error) {
    Model model;
    Trace *trace = NULL;
    uint32_t threads;
    bool ok = divide_work(&request, &outline->segments, name, &threads, &trace, error) &&
              model_build(options, trace_info(trace), &model, error);
    if (ok) {
        request.trace = trace;
        request.model = &model;
        ok = adopt_model(outline, request.group, &model, error) &&
             group_run_threads(request.group, threads, share_build,
                               &(ShareJob){&request, &outline->segments}, error);
        model_free(&model);
    }
    trace_close(trace);
    return ok;
}

bool index_assist(Group *group, const ModelOptions *options, const char *name,
                  const Progress *progress, Error *error) {
    BuildOutline outline;
    IndexRequest request = {.group = group, .progress = progress};
    return group_broadcast(group, 0, &outline, sizeof outline, error) &&
           progress_step(progress, "Indexing", 0, 1, error) &&
           (outline.segments.count == 1 ||
            build_own_shares(request, &outline, options, name, error)) &&
           group_agree(group, true, error);
}
