#include "formats/formats.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/described/description.h"
#include "formats/filename.h"
#include "formats/inputs/duplicates.h"
#include "formats/inputs/gather.h"
#include "formats/inputs/share.h"
#include "formats/registry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ReadState shared;
    Group *group;
    Inputs inputs;
    Description *description; /* NULL unless the user gave one */
    void **surveys;           /* by a format's position */
} ReadJob;

/* Counts a file that gives no events. */
static bool count_file(const ReadJob *job, uint32_t source, Severity severity, const char *what,
                       const char *meaning, Error *error) {
    const Input *input = &job->inputs.items[source];
    FindingTally tally = tally_of(severity, what, meaning, (Origin){source}, input_label(input));
    if (input->kind == INPUT_COPY)
        text_append(tally.cause, sizeof tally.cause, "the same as %s",
                    input_label(input->original));
    return metadata_add_tally(job->shared.metadata, &tally, error);
}

/* A node that wrote nothing still took part in the run. A stray file, such as an empty
 * slurm-81234.out, must not add nodes, so the number counts only in a series of like names. */
static bool count_empty_file(const ReadJob *job, uint32_t source, Error *error) {
    const Input *input = &job->inputs.items[source];
    int64_t node = filename_node(input->path);
    if (job->description && node >= 0)
        node -= job->description->first_node;
    if (node >= 0 && node < NETWORK_MOST_NODES && inputs_in_series(&job->inputs, input))
        metadata_add_totals(job->shared.metadata, (uint32_t)node + 1, 0, 0);
    return count_file(job, source, FINDING_WARNING,
                      input->cut_off
                          ? "Compressed files cut off (truncated) before their first event"
                          : "Empty files, with no events",
                      "Their nodes are drawn, but do nothing.", error);
}

static bool count_unpacking_losses(const ReadJob *job, Error *error) {
    const Workspace *workspace = &job->inputs.workspace;
    for (uint32_t i = 0; i < workspace->count; i++) {
        const Unpacked *unpacked = &workspace->items[i];
        FindingTally links = tally_of(
            FINDING_WARNING, "Links and special files in archives, passed over",
            "If they stand for files of the trace, those events are missing from the pictures.",
            (Origin){i}, unpacked->skipped ? unpacked->first_skipped : "");
        links.count = unpacked->skipped;
        if (links.count > 0 && !metadata_add_tally(job->shared.metadata, &links, error))
            return false;
        if (!unpacked->cut_off)
            continue;
        char text[ERROR_TEXT_SIZE] = "";
        text_append(
            text, sizeof text,
            "The archive %.*s is cut off (truncated). It is used as far as it goes, so nodes "
            "may be missing or seem to stop early.",
            (int)strlen(unpacked->shown) - 1, unpacked->shown);
        if (!metadata_add_finding(job->shared.metadata, (Origin){0}, FINDING_WARNING, text, error))
            return false;
    }
    return true;
}

static bool run_reader(const ReadJob *job, ReadState *state, uint32_t source, size_t worker,
                       uint64_t *event_count, Error *error) {
    const Input *input = &job->inputs.items[source];
    ReadSource file = {source, input->path, input_label(input), input->size,
                       .group = input->reader == READ_BY_ALL ? job->group : NULL};
    for (size_t i = 0; i < format_count(); i++)
        file.survey = format_at(i) == input->format ? job->surveys[i] : file.survey;
    ReaderContext *reader = reader_open(state, file, worker, error);
    bool ok = reader &&
              (job->description ? described_read(job->description, reader, input->path, error)
                                : input->format->read(reader, input->path, error)) &&
              reader_finish(reader, event_count, error);
    reader_free(reader);
    metadata_source_done(state->metadata, source);
    return ok;
}

static bool read_trace(ReadJob *job, uint32_t source, size_t worker, Error *error) {
    uint64_t event_count = 0;
    bool counts = job->inputs.items[source].reader != READ_BY_ALL || group_leads(job->group);
    return run_reader(job, &job->shared, source, worker, &event_count, error) &&
           (event_count > 0 || !counts || count_empty_file(job, source, error));
}

static bool read_input(void *context, size_t position, size_t worker, Error *error) {
    ReadJob *job = context;
    uint32_t source = (uint32_t)position;
    if (job->inputs.items[source].reader != job->group->self)
        return true;
    switch (job->inputs.items[source].kind) {
    case INPUT_TRACE:
        return read_trace(job, source, worker, error);
    case INPUT_EMPTY:
        return count_empty_file(job, source, error);
    case INPUT_COMPANION:
        return true;
    case INPUT_ARCHIVE:
        return count_file(
            job, source, FINDING_WARNING, "Archives inside the trace's folder, passed over",
            "If they hold a further part of the trace, its events are missing from the pictures.",
            error);
    case INPUT_COPY:
        return count_file(job, source, FINDING_NOTE, "Copies of other files, passed over",
                          "Their events count once.", error);
    default:
        return count_file(
            job, source, FINDING_WARNING, "Files in no known format, passed over",
            "If they are part of the trace, their events are missing from the pictures.", error);
    }
}

static bool name_format(const ReadJob *job, TraceInfo *info, Error *error) {
    char names[256] = "";
    if (job->description)
        utf8_clean(span_of(job->description->name ? job->description->name : "described"), names,
                   sizeof names);
    size_t used = 0;
    for (size_t i = 0; i < format_count(); i++)
        if (inputs_have_trace(&job->inputs, format_at(i)))
            text_append(names, sizeof names, "%s%s", used++ ? ", " : "", format_at(i)->name);
    if (used > 1 &&
        !health_add(&info->health, FINDING_WARNING, error,
                    "Files in several formats (%s) were merged as one run. If they are copies or "
                    "different runs, the pictures mix them: name only one.",
                    names))
        return false;
    return memory_replace_text(&info->format, names, error);
}

static bool survey_inputs(ReadJob *job, Error *error) {
    const char **paths = memory_new(job->inputs.count, sizeof *paths, error);
    bool ok = paths && (job->surveys = memory_new(format_count(), sizeof(void *), error));
    for (size_t position = 0; ok && position < format_count(); position++) {
        const TraceFormat *format = format_at(position);
        SurveyRequest request = {paths, .group = job->group, .progress = job->shared.progress};
        for (size_t i = 0; format->survey && i < job->inputs.count; i++) {
            const Input *input = &job->inputs.items[i];
            if (input->kind != INPUT_TRACE || input->format != format)
                continue;
            paths[request.count++] = input->path;
            request.first += input->reader < job->group->self;
            request.end += input->reader <= job->group->self;
        }
        ok = request.count == 0 || (job->surveys[position] = format->survey(&request, error));
    }
    free((void *)paths);
    return ok;
}

static void free_surveys(ReadJob *job) {
    for (size_t i = 0; job->surveys && i < format_count(); i++)
        if (job->surveys[i])
            format_at(i)->free_survey(job->surveys[i]);
    free((void *)job->surveys);
}

static bool is_own_trace(const ReadJob *job, size_t source) {
    const Input *input = &job->inputs.items[source];
    return input->kind == INPUT_TRACE && input->reader == job->group->self;
}

static bool stop_reading(void *context, size_t worker, uint32_t source, const Event *events,
                         size_t count, Error *error) {
    (void)context, (void)worker, (void)source, (void)events, (void)count;
    return FAIL(error, "enough has been read");
}

/* Reads the own files up to their first events. A fault in them is left for the real reading. */
static bool peek_at_time_of_day(const ReadJob *job, Nanos *time, Error *error) {
    TraceInfo info;
    ReadState state = {&(EventSink){stop_reading}, .lenient = job->shared.lenient};
    bool ok =
        trace_info_init(&info, error) && (state.metadata = metadata_new(&info, SOURCE_NONE, error));
    Error ignored;
    uint64_t count;
    for (uint32_t source = 0; ok && source < job->inputs.count; source++)
        if (is_own_trace(job, source) && !run_reader(job, &state, source, 0, &count, &ignored))
            break;
    *time = ok ? metadata_known_time_of_day(state.metadata) : NANOS_NEVER;
    metadata_free(state.metadata);
    trace_info_free(&info);
    return ok;
}

static void keep_first_time(void *result, const void *item) {
    if (*(Nanos *)result == NANOS_NEVER)
        *(Nanos *)result = *(const Nanos *)item;
}

/* Times that have no date are placed near the trace's first, which all processes must know. */
static bool share_time_of_day(const ReadJob *job, uint32_t first, Error *error) {
    Nanos time;
    if (!peek_at_time_of_day(job, &time, error) ||
        !group_reduce(job->group, &time, 1, sizeof time, keep_first_time, error))
        return false;
    if (time != NANOS_NEVER)
        metadata_first_time_of_day(job->shared.metadata, first, time);
    return true;
}

/* First the files that this process reads alone, and then one by one those that all read. */
static bool read_share(ReadJob *job, uint32_t own_traces, Error *error) {
    job->shared.workers_per_file = own_traces == 1 ? parallel_workers() : 1;
    bool ok = parallel_run(job->inputs.count, parallel_workers(), read_input, job, error);
    job->shared.workers_per_file = parallel_workers();
    for (uint32_t source = 0; ok && source < job->inputs.count; source++)
        ok = job->inputs.items[source].reader != READ_BY_ALL || read_trace(job, source, 0, error);
    return ok;
}

static bool read_inputs(ReadJob *job, TraceInfo *info, Error *error) {
    Group *group = job->group;
    inputs_protect(&job->inputs);
    uint32_t traces = 0, own_traces = 0, first = SOURCE_NONE;
    for (uint32_t i = 0; i < job->inputs.count; i++) {
        const Input *input = &job->inputs.items[i];
        traces += input->kind == INPUT_TRACE;
        if (is_own_trace(job, i) || input->reader == READ_BY_ALL)
            job->shared.bytes_total += input->size;
        if (is_own_trace(job, i) && own_traces++ == 0)
            first = i;
    }
    ReadMetadata *metadata = job->shared.metadata = metadata_new(info, first, error);
    Duplicates *duplicates = NULL;
    bool ok = metadata &&
              (traces == 1 ||
               (duplicates = duplicates_new(&job->inputs, job->shared.sink, metadata, error)));
    if (duplicates)
        job->shared.sink = duplicates_sink(duplicates);
    ok = ok &&
         (!group_leads(group) ||
          (name_format(job, info, error) && count_unpacking_losses(job, error))) &&
         survey_inputs(job, error) &&
         (traces == 1 || group->size == 1 || share_time_of_day(job, first, error)) &&
         read_share(job, own_traces, error) && metadata_gather(metadata, group, error) &&
         (!duplicates || duplicates_check(duplicates, group, error)) &&
         metadata_finish(metadata, error);
    metadata_free(metadata);
    duplicates_free(duplicates);
    free_surveys(job);
    return ok;
}

/* Replaces the paths of working folders in findings by the names that the user knows. */
static bool rename_in_findings(const Workspace *workspace, Health *health, Error *error) {
    for (size_t i = 0; workspace->count > 0 && i < health->finding_count; i++) {
        char text[4 * ERROR_TEXT_SIZE] = "";
        text_append(text, sizeof text, "%s", health->findings[i].text);
        workspace_rename(workspace, text, sizeof text);
        if (!memory_replace_text(&health->findings[i].text, text, error))
            return false;
    }
    return true;
}

bool formats_read(const ReadRequest *request, const EventSink *sink, TraceInfo *info,
                  const Progress *progress, Error *error) {
    Group alone = GROUP_OF_ONE;
    ReadJob job = {{.sink = sink, .progress = progress, .lenient = request->lenient},
                   request->group ? request->group : &alone};
    if (request->description && !(job.description = description_load(request->description, error)))
        return false;
    InputRequest wanted = {request->paths, request->path_count, request->description,
                           job.description ? job.description->files : NULL, progress};
    bool ok = inputs_gather(&wanted, &job.inputs, error);
    job.shared.start_only = request->partial && job.inputs.workspace.count == 0;
    ok = ok && inputs_share(&job.inputs, job.group, error) && read_inputs(&job, info, error) &&
         rename_in_findings(&job.inputs.workspace, &info->health, error);
    if (request->partial)
        *request->partial = job.shared.stopped;
    if (!ok)
        workspace_rename(&job.inputs.workspace, error->text, sizeof error->text);
    inputs_free(&job.inputs);
    description_free(job.description);
    return ok;
}
