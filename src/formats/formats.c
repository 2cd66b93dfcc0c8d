#include "formats/formats.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/described/description.h"
#include "formats/filename.h"
#include "formats/inputs/duplicates.h"
#include "formats/inputs/gather.h"
#include "formats/registry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ReadState shared;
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

static bool read_trace(ReadJob *job, uint32_t source, size_t worker, Error *error) {
    const Input *input = &job->inputs.items[source];
    ReadSource file = {source, input->path, input_label(input), input->size};
    for (size_t i = 0; i < format_count(); i++)
        file.survey = format_at(i) == input->format ? job->surveys[i] : file.survey;
    ReaderContext *reader = reader_open(&job->shared, file, worker, error);
    uint64_t event_count = 0;
    bool ok = reader &&
              (job->description ? described_read(job->description, reader, input->path, error)
                                : input->format->read(reader, input->path, error)) &&
              reader_finish(reader, &event_count, error);
    reader_free(reader);
    metadata_source_done(job->shared.metadata, source);
    return ok && (event_count > 0 || count_empty_file(job, source, error));
}

static bool read_input(void *context, size_t position, size_t worker, Error *error) {
    ReadJob *job = context;
    uint32_t source = (uint32_t)position;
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
        size_t count = 0;
        for (size_t i = 0; format->survey && i < job->inputs.count; i++)
            if (job->inputs.items[i].kind == INPUT_TRACE && job->inputs.items[i].format == format)
                paths[count++] = job->inputs.items[i].path;
        ok = count == 0 ||
             (job->surveys[position] = format->survey(paths, count, job->shared.progress, error));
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

static bool read_inputs(ReadJob *job, TraceInfo *info, Error *error) {
    inputs_protect(&job->inputs);
    uint32_t traces = 0, first = SOURCE_NONE;
    for (size_t i = 0; i < job->inputs.count; i++) {
        if (job->inputs.items[i].kind == INPUT_TRACE) {
            job->shared.bytes_total += job->inputs.items[i].size;
            first = traces++ == 0 ? (uint32_t)i : first;
        }
    }
    job->shared.workers_per_file = traces == 1 ? parallel_workers() : 1;
    Duplicates *duplicates = NULL;
    if (traces > 1) {
        if (!(duplicates = duplicates_new(&job->inputs, job->shared.sink, error)))
            return false;
        job->shared.sink = duplicates_sink(duplicates);
    }
    ReadMetadata *metadata = job->shared.metadata = metadata_new(info, first, error);
    bool ok = metadata && name_format(job, info, error) && count_unpacking_losses(job, error) &&
              survey_inputs(job, error) &&
              parallel_run(job->inputs.count, parallel_workers(), read_input, job, error) &&
              (!duplicates || duplicates_check(duplicates, metadata, error)) &&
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
    ReadJob job = {.shared = {.sink = sink, .progress = progress, .lenient = request->lenient}};
    if (request->description && !(job.description = description_load(request->description, error)))
        return false;
    InputRequest wanted = {request->paths, request->path_count, request->description,
                           job.description ? job.description->files : NULL, progress};
    bool ok = inputs_gather(&wanted, &job.inputs, error) && read_inputs(&job, info, error) &&
              rename_in_findings(&job.inputs.workspace, &info->health, error);
    if (!ok)
        workspace_rename(&job.inputs.workspace, error->text, sizeof error->text);
    inputs_free(&job.inputs);
    description_free(job.description);
    return ok;
}
