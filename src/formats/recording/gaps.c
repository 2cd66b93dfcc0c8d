#include "formats/recording/gaps.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

/* The key of a count is that of its envelope or communicator, with a SkippedKind in these bits. A
 * request's value has flags there. */
enum { LOW_BITS = 3, REQUEST_DROPPED = 1, REQUEST_SENDS = 2 };

static uint64_t key_of(Rank rank, SkippedKind kind, int64_t peer, int64_t tag, uint32_t comm) {
    uint64_t own = (uint32_t)rank, other = (uint32_t)peer;
    uint64_t ranks = kind == SKIPPED_SENDS      ? own << 32 | other
                     : kind == SKIPPED_RECEIVES ? other << 32 | own
                                                : UINT64_MAX;
    return map_mix(map_mix(ranks + 1) + ((uint64_t)comm << 32 | (uint32_t)tag)) << 2;
}

static int compare_gaps(const void *left, const void *right) {
    const Gap *a = left, *b = right;
    return a->key != b->key ? COMPARED(a->key, b->key) : COMPARED(a->first, b->first);
}

static bool is_in_gap(const Gaps *gaps, uint64_t key, uint64_t ordinal) {
    size_t low = 0, high = gaps->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_gaps(&gaps->items[middle], &(Gap){key, ordinal}) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && gaps->items[low - 1].key == key && ordinal < gaps->items[low - 1].end;
}

/* Counts one end of a message, or a collective call. `*key` gets the key of its envelope. */
static bool count_one(const Gaps *gaps, GapCounter *counter, SkippedKind kind,
                      const DecodedRecord *record, uint64_t *key, bool *dropped, Error *error) {
    int64_t peer = record->numbers[NUMBER_PEER];
    *key = key_of(counter->rank, kind, peer, record->numbers[NUMBER_TAG], record->comm);
    uint64_t *count = map_insert(&counter->counts, *key | kind, error);
    if (!count)
        return false;
    uint64_t ordinal = (*count)++;
    *dropped = is_in_gap(gaps, *key, ordinal);
    if (kind != SKIPPED_COLLECTIVES && map_find(&gaps->ended_paused, (uint64_t)peer)) {
        const uint64_t *final = map_find(&gaps->final_counts, *key | (kind == SKIPPED_SENDS));
        *dropped |= !final || ordinal >= *final;
    }
    return true;
}

static bool begin_request(const Gaps *gaps, GapCounter *counter, const DecodedRecord *record,
                          bool *dropped, Error *error) {
    bool sends = record->type == RECORD_SEND;
    uint64_t key = 0;
    if (sends || (record->type == RECORD_POST && record->request &&
                  record->numbers[NUMBER_PEER] >= 0 && record->numbers[NUMBER_TAG] >= 0)) {
        if (!count_one(gaps, counter, sends ? SKIPPED_SENDS : SKIPPED_RECEIVES, record, &key,
                       dropped, error))
            return false;
    } else {
        *dropped = record->type == RECORD_POST && counter->in_dropped_collective;
    }
    return !record->request ||
           map_put(&counter->requests, record->request,
                   key | (sends ? REQUEST_SENDS : 0U) | (*dropped ? REQUEST_DROPPED : 0U), error);
}

static bool end_request(const Gaps *gaps, GapCounter *counter, const DecodedRecord *record,
                        bool *dropped, Error *error) {
    uint64_t value = 0;
    bool known = record->request && map_remove(&counter->requests, record->request, &value);
    uint64_t key = value & ~(uint64_t)LOW_BITS;
    if (record->type == RECORD_RECV && !key)
        return count_one(gaps, counter, SKIPPED_RECEIVES, record, &key, dropped, error);
    *dropped = !known || value & REQUEST_DROPPED;
    SkippedKind kind = value & REQUEST_SENDS ? SKIPPED_SENDS : SKIPPED_RECEIVES;
    uint64_t *count = record->type == RECORD_CANCEL ? map_find(&counter->counts, key | kind) : NULL;
    if (count)
        --*count;
    return true;
}

/* `gap` gets the ordinals that a RECORD_SKIPPED stands for. */
static bool skip(GapCounter *counter, const DecodedRecord *record, Gap *gap, Error *error) {
    const int64_t *numbers = record->numbers;
    SkippedKind kind = numbers[1] & LOW_BITS;
    uint64_t key = key_of(counter->rank, kind, numbers[2], numbers[3], record->comm);
    uint64_t *count = map_insert(&counter->counts, key | kind, error);
    if (!count)
        return false;
    *gap = (Gap){key, *count, *count + (uint64_t)numbers[0]};
    *count = gap->end;
    return true;
}

bool gaps_filter(const Gaps *gaps, GapCounter *counter, const DecodedRecord *record, bool *dropped,
                 Error *error) {
    uint64_t key;
    *dropped = false;
    switch (record->type) {
    case RECORD_SEND:
    case RECORD_POST:
    case RECORD_PUT:
    case RECORD_GET:
        return begin_request(gaps, counter, record, dropped, error);
    case RECORD_RECV:
    case RECORD_SENT:
    case RECORD_CANCEL:
        return end_request(gaps, counter, record, dropped, error);
    case RECORD_CALL_COLLECTIVE:
        if (!count_one(gaps, counter, SKIPPED_COLLECTIVES, record, &key, dropped, error))
            return false;
        counter->in_dropped_collective = *dropped;
        return true;
    case RECORD_SHARE:
        *dropped = counter->in_dropped_collective;
        return true;
    case RECORD_RETURN:
        counter->in_dropped_collective = false;
        return true;
    case RECORD_SKIPPED:
        return skip(counter, record, &(Gap){0}, error);
    default:
        return true;
    }
}

void gap_counter_free(GapCounter *counter) {
    map_free(&counter->counts);
    map_free(&counter->requests);
}

typedef struct {
    Gaps *gaps;
    GapCounter counter;
    bool paused;
} GapSurvey;

static bool add_gap(Gaps *gaps, Gap gap, Error *error) {
    if (gap.end <= gap.first)
        return true;
    if (!ARRAY_RESERVE(gaps->items, gaps->capacity, gaps->count + 1, error))
        return false;
    gaps->items[gaps->count++] = gap;
    return true;
}

static LineVerdict survey_record(void *context, const DecodedRecord *record, Error *error) {
    GapSurvey *survey = context;
    if (record->type == RECORD_RANK)
        survey->counter.rank = (Rank)record->numbers[0];
    if (record->type == RECORD_PAUSE || record->type == RECORD_RESUME)
        survey->paused = record->type == RECORD_PAUSE;
    Gap gap;
    bool dropped;
    return line_fatal_unless(
        record->type == RECORD_SKIPPED
            ? skip(&survey->counter, record, &gap, error) && add_gap(survey->gaps, gap, error)
            : gaps_filter(&(Gaps){0}, &survey->counter, record, &dropped, error));
}

static bool leave_out_the_rest(Gaps *gaps, GapCounter *counter, Error *error) {
    uint64_t world = key_of(counter->rank, SKIPPED_COLLECTIVES, 0, 0, 0) | SKIPPED_COLLECTIVES;
    bool ok = map_insert(&counter->counts, world, error) &&
              map_put(&gaps->ended_paused, (uint64_t)counter->rank, 1, error);
    MapEntry count;
    for (size_t position = 0; ok && map_next(&counter->counts, &position, &count);)
        ok = (count.key & LOW_BITS) == SKIPPED_COLLECTIVES
                 ? add_gap(gaps, (Gap){count.key & ~(uint64_t)LOW_BITS, count.value, UINT64_MAX},
                           error)
                 : map_put(&gaps->final_counts, count.key, count.value, error);
    return ok;
}

bool gaps_add_file(Gaps *gaps, const char *path, Error *error) {
    RecordDecoder checker = {path};
    if (!records_read_file(&checker, NULL, error))
        return false;
    if (!checker.has_paused)
        return true;
    gaps->any_pause = true;
    GapSurvey survey = {gaps};
    RecordDecoder decoder = {path, survey_record, &survey};
    bool ok = records_read_file(&decoder, NULL, error) &&
              (!survey.paused || leave_out_the_rest(gaps, &survey.counter, error));
    records_free(&decoder);
    gap_counter_free(&survey.counter);
    return ok;
}

bool gaps_share(Gaps *gaps, Group *group, Error *error) {
    if (!group_any(group, &gaps->any_pause, error))
        return false;
    if (!gaps->any_pause)
        return true;
    Scratch own = {0};
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, group, error) &&
              parcel_put_map(&own, &gaps->ended_paused, error) &&
              parcel_put_map(&own, &gaps->final_counts, error) &&
              scratch_append(&own, gaps->items, gaps->count * sizeof(Gap), error) &&
              mailbox_share(&mailbox, own.bytes, own.size, error);
    for (uint32_t other = 0; ok && other < group->size; other++) {
        Parcel *parcel = &mailbox.in[other];
        if (other == group->self)
            continue;
        ok = parcel_take_map(parcel, &gaps->ended_paused, NULL, error) &&
             parcel_take_map(parcel, &gaps->final_counts, NULL, error);
        while (ok && parcel->size > 0)
            ok = add_gap(gaps, *(const Gap *)parcel_skip(parcel, sizeof(Gap)), error);
    }
    mailbox_free(&mailbox);
    scratch_free(&own);
    return ok;
}

/* Each gap's end becomes the furthest so far, so that a search need look at only one. */
void gaps_finish(Gaps *gaps) {
    if (gaps->count > 0)
        qsort(gaps->items, gaps->count, sizeof *gaps->items, compare_gaps);
    for (size_t i = 1; i < gaps->count; i++)
        if (gaps->items[i].key == gaps->items[i - 1].key)
            gaps->items[i].end = GREATER(gaps->items[i].end, gaps->items[i - 1].end);
}

void gaps_free(Gaps *gaps) {
    free(gaps->items);
    map_free(&gaps->ended_paused);
    map_free(&gaps->final_counts);
}
