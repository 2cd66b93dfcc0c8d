#include "formats/formats.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/described.h"
#include "formats/filename.h"
#include "formats/parts.h"
#include "formats/reading.h"

#include <string.h>

typedef struct {
    Reading reading;
    Inputs inputs;
    Description *description; /* NULL if each file has a reader */
} Job;

/* A node that wrote nothing still took part in the run. A stray file, such as an empty
 * slurm-81234.out, must not add nodes, so the number counts only in a series of like names. */
static bool count_empty_file(const Job *job, const Input *input, uint32_t source, Error *error) {
    int64_t node = filename_node(input->path);
    if (job->description && node >= 0)
        node -= job->description->first_node;
    if (node >= 0 && node < NETWORK_MOST_NODES && inputs_in_series(&job->inputs, input))
        harvest_totals(job->reading.harvest, (uint32_t)node + 1, 0, 0);
    Tally tally = {FINDING_WARNING,
                   "Empty files, with no events",
                   "Their nodes are drawn, but do nothing.",
                   1,
                   {source, input->name, 0},
                   ""};
    return harvest_tally(job->reading.harvest, &tally, error);
}

static bool count_unknown_file(const Job *job, const Input *input, uint32_t source, Error *error) {
    Tally tally = {FINDING_WARNING,
                   "Files in no known format, passed over",
                   "If they are part of the trace, their events are missing from the pictures.",
                   1,
                   {source, input->name, 0},
                   ""};
    return harvest_tally(job->reading.harvest, &tally, error);
}

static bool read_trace(Job *job, const Input *input, uint32_t source, size_t worker, Error *error) {
    Intake *intake = intake_open(&job->reading, input, source, worker, error);
    uint64_t event_count = 0;
    bool ok = intake &&
              (job->description ? described_read(job->description, intake, input->path, error)
                                : input->reader->read(intake, input->path, error)) &&
              intake_finish(intake, &event_count, error);
    intake_free(intake);
    harvest_source_done(job->reading.harvest, source);
    return ok && (event_count > 0 || count_empty_file(job, input, source, error));
}

static bool read_input(void *context, size_t position, size_t worker, Error *error) {
    Job *job = context;
    const Input *input = &job->inputs.items[position];
    uint32_t source = (uint32_t)position;
    switch (input->kind) {
    case INPUT_TRACE:
        return read_trace(job, input, source, worker, error);
    case INPUT_EMPTY:
        return count_empty_file(job, input, source, error);
    case INPUT_COMPANION:
        return true;
    default:
        return count_unknown_file(job, input, source, error);
    }
}

static bool is_used(const Inputs *inputs, const Reader *reader) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_TRACE && inputs->items[i].reader == reader)
            return true;
    return false;
}

static bool name_format(const Job *job, TraceInfo *info, Error *error) {
    char names[256] = "";
    if (job->description)
        utf8_clean(span_of(job->description->name ? job->description->name : "described"), names,
                   sizeof names);
    size_t used = 0;
    for (size_t i = 0; i < reader_count(); i++)
        if (is_used(&job->inputs, reader_at(i)))
            text_append(names, sizeof names, "%s%s", used++ ? ", " : "", reader_at(i)->name);
    if (used > 1 &&
        !health_add(&info->health, FINDING_WARNING, error,
                    "Files in several formats (%s) were merged as one run. If they are copies or "
                    "different runs, the pictures mix them: name only one.",
                    names))
        return false;
    return memory_replace_text(&info->format, names, error);
}

static bool read_inputs(Job *job, TraceInfo *info, Error *error) {
    parts_protect(&job->inputs);
    size_t traces = 0;
    for (size_t i = 0; i < job->inputs.count; i++) {
        if (job->inputs.items[i].kind == INPUT_TRACE) {
            job->reading.bytes_total += job->inputs.items[i].size;
            traces++;
        }
    }
    job->reading.workers_a_file = traces == 1 ? parallel_workers() : 1;
    job->reading.harvest = harvest_new(info, error);
    for (size_t i = job->inputs.count; job->reading.harvest && i-- > 0;)
        if (job->inputs.items[i].kind == INPUT_TRACE)
            harvest_set_leading_source(job->reading.harvest, (uint32_t)i);
    bool ok = job->reading.harvest && name_format(job, info, error) &&
              parallel_run(job->inputs.count, parallel_workers(), read_input, job, error) &&
              harvest_finish(job->reading.harvest, error);
    harvest_free(job->reading.harvest);
    return ok;
}

bool formats_read(const ReadRequest *request, const EventSink *sink, TraceInfo *info,
                  const Progress *progress, Error *error) {
    Job job = {.reading = {.sink = sink, .progress = progress, .lenient = request->lenient}};
    if (request->description && !(job.description = description_load(request->description, error)))
        return false;
    const char *pattern = job.description ? job.description->files : NULL;
    bool ok = inputs_gather(request, pattern, progress, &job.inputs, error) &&
              read_inputs(&job, info, error);
    inputs_free(&job.inputs);
    description_free(job.description);
    return ok;
}
