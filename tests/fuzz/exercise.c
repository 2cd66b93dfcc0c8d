#include "fuzz/exercise.h"

#include "analysis/rounds.h"
#include "analysis/waits/graph.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/scratch.h"
#include "compose/composer.h"
#include "merge/merge.h"
#include "query/summary.h"

#include <unistd.h>

typedef struct {
    const ReadRequest *request;
    bool read;
} Reading;

static bool read_small(void *context, const EventSink *sink, TraceInfo *info,
                       const Progress *progress, Error *error) {
    Reading *reading = context;
    reading->read = formats_read(reading->request, sink, info, progress, error) &&
                    (info->rank_count <= FUZZ_MOST_NODES || FAIL(error, "too large to fuzz"));
    return reading->read;
}

static Trace *open_written(int descriptor, bool written, Error *error) {
    Trace *trace = written ? trace_open_descriptor(descriptor, "merged", error) : NULL;
    if (descriptor >= 0)
        close(descriptor);
    return trace;
}

Trace *fuzz_merge(const ReadRequest *request, bool keep_clocks, bool *read, Error *error) {
    Reading reading = {request, false};
    MergeInput input = {read_small, &reading, keep_clocks};
    int descriptor = scratch_open_file(error);
    bool written = descriptor >= 0 && merge_write(&input, descriptor, "merged", NULL, error);
    *read = reading.read;
    return open_written(descriptor, written, error);
}

bool fuzz_cut(const Trace *trace, const Model *model, Error *error) {
    int descriptor = scratch_open_file(error);
    bool written = descriptor >= 0 && merge_write_cut(trace, model, descriptor, "cut", NULL, error);
    Trace *cut = open_written(descriptor, written, error);
    bool ok = cut && fuzz_check_order(cut, true, error);
    trace_close(cut);
    return ok;
}

static bool check_events(const Trace *trace, Error *error) {
    EventReader *reader = event_reader_new(trace, error);
    Next next = reader ? NEXT_ITEM : NEXT_FAILED;
    const Event *event = NULL;
    Nanos last = 0;
    while (next == NEXT_ITEM && (next = event_reader_next(reader, &event, error)) == NEXT_ITEM &&
           event->time >= last)
        last = event->time;
    event_reader_free(reader);
    if (next == NEXT_FAILED)
        return false;
    return (next == NEXT_END && last == trace_info(trace)->duration) ||
           FAIL(error, "events are out of order, or do not end with the trace");
}

bool fuzz_check_order(const Trace *trace, bool kept_clocks, Error *error) {
    MessageReader *reader = check_events(trace, error) ? message_reader_new(trace, error) : NULL;
    bool ok = reader != NULL;
    for (MessageId id = 0; ok && id < trace_info(trace)->message_count; id++) {
        const Message *message = message_reader_get(reader, id, error);
        ok =
            message && (kept_clocks || LESSER(message->arrive, message->receive) >= message->send ||
                        FAIL(error, "a message runs backwards after repair"));
    }
    message_reader_free(reader);
    return ok;
}

static bool sample_all(Sampler *sampler, Error *error) {
    const Pair *pairs = NULL;
    const Flight *flights = NULL;
    const NameId *regions = NULL;
    size_t count = 0;
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        Values values;
        if (parameter_get(id)->object != OBJECT_PAIR &&
            !sampler_values(sampler, id, &values, error))
            return false;
    }
    return sampler_pairs(sampler, &pairs, &count, error) &&
           sampler_flights(sampler, &flights, &count, error) &&
           sampler_messages(sampler, &flights, &count, error) &&
           sampler_rank_regions(sampler, 0, &regions, &count, error);
}

static bool seek_about(const Index *index, Error *error) {
    static const int64_t eighths[] = {4, 5, 1, 8};
    Sampler *sampler = sampler_new(index, error);
    bool ok = sampler != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(eighths); i++) {
        Nanos time = nanos_scale(trace_info(index_trace(index))->duration, eighths[i], 8);
        ok = sampler_seek(sampler, time, index_default_window(index), error) &&
             sample_all(sampler, error);
    }
    sampler_free(sampler);
    return ok;
}

static bool visit_all(void *context, const Flight *flight) {
    (void)context, (void)flight;
    return true;
}

static bool summarize(const Index *index, Error *error) {
    enum { COLUMNS = 5 };
    const Model *model = index_model(index);
    TimelineRequest request = {model->range, COLUMNS, 0, model->placement.rank_count, 1};
    Slice slices[COLUMNS];
    TimelineCell cells[COLUMNS];
    Distribution distribution;
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        if (!index_distribution(index, id, &distribution, error))
            return false;
    return summary_slices(index, model->range, COLUMNS, slices, error) &&
           summary_timeline(index, &request, cells, error) &&
           flights_visit(index, model->range, visit_all, NULL, error);
}

bool fuzz_play(const Trace *trace, const Model *model, Error *error) {
    Index *index = index_open(trace, model, NULL, error);
    bool ok = index && seek_about(index, error) && summarize(index, error) &&
              rounds_of(index, NULL, error) && wait_graph_of(index, NULL, error);
    index_close(index);
    return ok;
}

bool fuzz_paint(const Trace *trace, const Model *model, const Settings *settings, Error *error) {
    Index *index = index_open(trace, model, NULL, error);
    Sampler *sampler = index ? sampler_new(index, error) : NULL;
    Composer *composer = sampler ? composer_new(error) : NULL;
    Canvas canvas = {0};
    bool ok = composer &&
              canvas_create(&canvas, LESSER(settings->width, 400), LESSER(settings->height, 300),
                            error) &&
              sampler_seek(sampler, settings_time(settings, index),
                           settings_window(settings, index), error);
    if (ok) {
        Frame frame = {.sampler = sampler,
                       .title = "fuzz",
                       .views = settings->views,
                       .view_count = settings->view_count,
                       .scheme = settings->scheme,
                       .text_scale = settings->text_scale,
                       .range = settings_range(settings, index)};
        ok = composer_paint(composer, &frame, &canvas, error);
    }
    canvas_destroy(&canvas);
    composer_free(composer);
    sampler_free(sampler);
    index_close(index);
    return ok;
}
