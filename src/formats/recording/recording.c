#include "formats/recording/recording.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "formats/recording/parser.h"

#include <stdlib.h>

/* What the readers of all ranks share. */
typedef struct {
    Places *places;
    Gaps gaps;
} RecordingSurvey;

static Claim probe_recording(const Probe *probe) {
    if (!records_have_magic(probe->head))
        return CLAIM_NONE;
    return span_starts_with(filename_stem(probe->path), "call-sites") ? CLAIM_COMPANION
                                                                      : CLAIM_TRACE;
}

static void free_survey(void *context) {
    RecordingSurvey *survey = context;
    places_free(survey->places);
    gaps_free(&survey->gaps);
    free(survey);
}

static void *survey_files(const SurveyRequest *request, Error *error) {
    RecordingSurvey *survey = memory_new(1, sizeof *survey, error);
    if (!survey)
        return NULL;
    bool ok = (survey->places = places_new(error)) != NULL;
    for (size_t i = 0; ok && i < request->count; i++)
        ok = progress_step(request->progress, "Reading", 0, 1, error) &&
             places_load(survey->places, request->paths[i], error) &&
             (i < request->first || i >= request->end ||
              gaps_add_file(&survey->gaps, request->paths[i], error));
    ok = ok && gaps_share(&survey->gaps, request->group, error);
    gaps_finish(&survey->gaps);
    if (ok)
        return survey;
    free_survey(survey);
    return NULL;
}

static bool read_recording(ReaderContext *reader, const char *path, Error *error) {
    const RecordingSurvey *survey = reader_survey(reader);
    RecordingParser *parser =
        recording_parser_new(reader, path, survey->places, &survey->gaps, error);
    bool ok = parser && recording_parser_read_file(parser, error);
    recording_parser_free(parser);
    return ok;
}

const TraceFormat recording_format = {
    .name = "recording",
    .probe = probe_recording,
    .read = read_recording,
    .parts = {PLACES_FILE "*"},
    .survey = survey_files,
    .free_survey = free_survey,
};
