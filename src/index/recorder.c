#include "index/recorder.h"

#include "index/checkpoint.h"
#include "index/survey.h"

#include <stdlib.h>

/* Stored states are spaced by their size, so that they are a bounded share of the image and
 * replaying from one costs a few times as much as loading it, on any network. A change is one unit
 * of work, and so is each hop of a route. */
enum {
    WORK_AN_ITEM = 3,
    WORK_AN_UNCACHED_ITEM = 1, /* there a change waits for memory, and loading does not */
    LEAST_CHECKPOINT_WORK = 4096,
    CHANGES_A_CENSUS_GROUP = 12,
    LEAST_CENSUS_CHANGES = 1024,
    IMAGE_BYTES_AN_EVENT = 8, /* about */
    MOST_IMAGE_HEAP = 64 << 20,
};

typedef struct {
    Series series;
    unsigned shift;
    uint32_t count;
    RunningTotals *groups;
    uint64_t written_at; /* in changes */
} CensusSeries;

struct Recorder {
    const Trace *trace;
    const FlightBasis *basis;
    ImageWriter writer;
    StreamPlace place;
    uint64_t changes;
    Totals totals;
    Cursor cursor;
    Survey *survey;
    CensusSeries censuses[2];
    size_t running_totals_count;
    uint64_t checkpoint_changes, checkpoint_work; /* when the last was written */
    uint64_t checkpoint_items;                    /* when they were last counted */
};

static bool add_census(Recorder *recorder, Series series, unsigned shift, Error *error) {
    uint32_t count = (recorder->cursor.model->placement.rank_count + (1U << shift) - 1) >> shift;
    RunningTotals *groups = pages_new(count, sizeof *groups, recorder->cursor.expected_uses, error);
    recorder->censuses[recorder->running_totals_count++] =
        (CensusSeries){series, shift, count, groups};
    return groups != NULL;
}

static bool expect_image(Recorder *recorder, Error *error) {
    const TraceInfo *info = trace_info(recorder->trace);
    uint64_t size = info->event_count * IMAGE_BYTES_AN_EVENT;
    return info->growing || size == 0 || size > 2 * (uint64_t)MOST_IMAGE_HEAP ||
           scratch_expect(&recorder->writer.bytes, (size_t)LESSER(size, MOST_IMAGE_HEAP), error);
}

Recorder *recorder_new(const Trace *trace, const Model *model, const FlightBasis *basis,
                       Error *error) {
    Recorder *recorder = memory_new(1, sizeof *recorder, error);
    if (!recorder)
        return NULL;
    unsigned shift = running_totals_group_shift(model->placement.rank_count);
    recorder->trace = trace;
    recorder->basis = basis;
    if (expect_image(recorder, error) &&
        cursor_init(&recorder->cursor, trace_info(trace), model, error) &&
        cursor_follow_bytes(&recorder->cursor, error) &&
        add_census(recorder, SERIES_RANK_CENSUS, 0, error) &&
        (shift == 0 || add_census(recorder, SERIES_GROUP_CENSUS, shift, error)))
        recorder->survey = survey_new(&recorder->cursor, &basis->speed, error);
    if (recorder->survey)
        return recorder;
    recorder_free(recorder);
    return NULL;
}

void recorder_free(Recorder *recorder) {
    if (!recorder)
        return;
    for (size_t i = 0; i < recorder->running_totals_count; i++)
        free(recorder->censuses[i].groups);
    survey_free(recorder->survey);
    cursor_free(&recorder->cursor);
    image_writer_free(&recorder->writer);
    free(recorder);
}

static bool write_census_if_due(Recorder *recorder, CensusSeries *census, Error *error) {
    uint64_t spacing = (uint64_t)census->count * CHANGES_A_CENSUS_GROUP;
    if (recorder->changes - census->written_at < GREATER(spacing, LEAST_CENSUS_CHANGES))
        return true;
    census->written_at = recorder->changes;
    uint8_t *out =
        image_begin_part(&recorder->writer, (size_t)census->count * CENSUS_MOST_BYTES, error);
    if (!out)
        return false;
    for (uint32_t group = 0; group < census->count; group++)
        out = running_totals_put(out, &census->groups[group], recorder->place.time);
    return image_end_part(&recorder->writer, out, census->series, recorder->place, error);
}

static bool is_checkpoint_due(const Recorder *recorder) {
    uint64_t work = recorder->changes + recorder->cursor.hops_walked - recorder->checkpoint_work;
    uint64_t an_item = cursor_is_cached(&recorder->cursor) ? WORK_AN_ITEM : WORK_AN_UNCACHED_ITEM;
    return work >= LEAST_CHECKPOINT_WORK + recorder->checkpoint_items * an_item &&
           recorder->changes - recorder->checkpoint_changes >= recorder->checkpoint_items;
}

static bool write_checkpoint_if_due(Recorder *recorder, Error *error) {
    if (!is_checkpoint_due(recorder))
        return true;
    /* The state may have grown since it was last counted. */
    recorder->checkpoint_items = checkpoint_items(&recorder->cursor);
    if (!is_checkpoint_due(recorder))
        return true;
    recorder->checkpoint_changes = recorder->changes;
    recorder->checkpoint_work = recorder->changes + recorder->cursor.hops_walked;
    return checkpoint_write(&recorder->writer, recorder->place, &recorder->cursor, error);
}

/* For a change of activity or a send, of a rank that is not the front end. */
INLINED void count_for_rank(Recorder *recorder, uint32_t rank, const Change *change) {
    const CensusSeries *series = recorder->censuses;
    running_totals_apply(&series[0].groups[rank], change);
    if (recorder->running_totals_count > 1)
        running_totals_apply(&series[1].groups[rank >> series[1].shift], change);
}

/* No look falls between these changes. */
static bool apply(Recorder *recorder, const Change *changes, size_t count, Error *error) {
    Cursor *cursor = &recorder->cursor;
    uint32_t rank_count = cursor->model->placement.rank_count;
    ChangeList list;
    changes_select(changes, count, KINDS_ACTIVITY, &list);
    cursor_apply_activities(cursor, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Change *change = list.changes[i];
        if (change->subject < rank_count) {
            count_for_rank(recorder, change->subject, change);
            running_totals_apply(&recorder->totals.census, change);
        }
    }
    changes_select(changes, count, KINDS_REGION, &list);
    cursor_apply_regions(cursor, &list);
    if (!survey_note_regions(recorder->survey, &list, error))
        return false;
    changes_select(changes, count, KINDS_MESSAGE, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Change *change = list.changes[i];
        if (cursor_apply_message(cursor, change, error) != APPLIED)
            return false;
        totals_apply(&recorder->totals, change, rank_count);
        if (change->kind == CHANGE_SEND) {
            if (change->departure.source < rank_count)
                count_for_rank(recorder, change->departure.source, change);
            survey_note_send(recorder->survey, change);
        }
        if (change_starts_flight(change) && !survey_note_start(recorder->survey, change, error))
            return false;
    }
    return true;
}

static bool apply_and_look(Recorder *recorder, const Change *changes, size_t count, Error *error) {
    while (survey_next_time(recorder->survey) < changes[count - 1].time) {
        size_t before = 0;
        while (changes[before].time <= survey_next_time(recorder->survey))
            before++;
        if (!apply(recorder, changes, before, error) ||
            !survey_look_before(recorder->survey, changes[before].time, error))
            return false;
        changes += before;
        count -= before;
    }
    return apply(recorder, changes, count, error);
}

static void prefetch(const Recorder *recorder, const Change *changes, size_t count) {
    const CensusSeries *ranks = &recorder->censuses[0];
    for (size_t i = 0; i < count && recorder->running_totals_count > 1; i++)
        if (running_totals_rank(&changes[i]) < ranks->count)
            PREFETCH_ITEM(&ranks->groups[running_totals_rank(&changes[i])]);
    cursor_prefetch(&recorder->cursor, changes, count);
}

static bool add_block(Recorder *recorder, const Change *changes, size_t count, Error *error) {
    Nanos end = changes[count - 1].time;
    if (!stream_write_block(&recorder->writer, recorder->place, &recorder->totals, changes, count,
                            error))
        return false;
    prefetch(recorder, changes, count);
    if (!apply_and_look(recorder, changes, count, error))
        return false;
    recorder->changes += count;
    recorder->place = (StreamPlace){end, recorder->place.block + 1};
    for (size_t i = 0; i < recorder->running_totals_count; i++)
        if (!write_census_if_due(recorder, &recorder->censuses[i], error))
            return false;
    return write_checkpoint_if_due(recorder, error);
}

bool recorder_add(void *recorder, const Change *changes, size_t count, Error *error) {
    for (size_t done = 0; done < count; done += BLOCK_CHANGES)
        if (!add_block(recorder, changes + done, LESSER(count - done, BLOCK_CHANGES), error))
            return false;
    return true;
}

bool recorder_finish(Recorder *recorder, const Regions *regions, Scratch *image, Error *error) {
    ImageWriter *writer = &recorder->writer;
    return survey_look_before(recorder->survey, NANOS_NEVER, error) &&
           survey_write(recorder->survey, &recorder->totals, recorder->place.time, writer, error) &&
           regions_write(regions, writer, error) &&
           image_finish(writer, image_source(recorder->trace, recorder->cursor.model),
                        recorder->basis, survey_telling_time(recorder->survey), image, error);
}

void recorder_expect(Recorder *recorder, Nanos window) {
    image_writer_share(&recorder->writer);
    survey_set_window(recorder->survey, window);
}

bool recorder_snapshot(Recorder *recorder, const Regions *regions, Index *index, Error *error) {
    ImageSource source = image_source(index->trace, index->model);
    ImageWriter closing = {.digest = recorder->writer.digest};
    Nanos present = trace_info(index->trace)->duration;
    const char *name = index->image.name = trace_name(index->trace);
    bool ok = survey_look_before(recorder->survey, present, error);
    survey_look_at_totals(recorder->survey, present);
    ok = ok && survey_write(recorder->survey, &recorder->totals, present, &closing, error) &&
         regions_write(regions, &closing, error) &&
         image_finish(&closing, source, recorder->basis,
                      LESSER(survey_telling_time(recorder->survey), present), &index->built,
                      error) &&
         image_open(&index->closing, index->built.bytes, index->built.size, name, error) &&
         image_snapshot(&recorder->writer, source, &index->views, &index->image, error);
    image_writer_free(&closing);
    return ok;
}
