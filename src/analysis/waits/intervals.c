#include "analysis/waits/intervals.h"

#include "base/memory.h"

#include <stdlib.h>

/* The array of messages has room for so many more than the stretch holds, or has been sent. */
enum { SPARE_MESSAGES = 1 << 12 };

bool wait_intervals_init(WaitIntervals *intervals, WaitFacts *facts, Error *error) {
    *intervals = (WaitIntervals){facts, facts->model, facts->info,
                                 message_reader_new(index_trace(facts->index), error)};
    intervals->ranks =
        memory_new((size_t)facts->info->rank_count + 1, sizeof *intervals->ranks, error);
    return intervals->reader && intervals->ranks;
}

/* Memory on the heap is kept, since fresh pages cost about as much as filling them. */
static void clear_arrays(WaitIntervals *intervals, bool keeps_memory) {
    Scratch *arrays[] = {&intervals->list, &intervals->instances, &intervals->starts,
                         &intervals->messages, &intervals->other_messages};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        if (!keeps_memory || arrays[i]->mapped)
            scratch_free(arrays[i]);
        arrays[i]->size = 0;
    }
    map_free(&intervals->other_positions);
    map_free(&intervals->ordinals);
    map_free(&intervals->open_instances);
    map_free(&intervals->requests);
}

void wait_intervals_free(WaitIntervals *intervals) {
    clear_arrays(intervals, false);
    message_reader_free(intervals->reader);
    map_free(&intervals->earlier_calls.since);
    free(intervals->ranks);
}

/* Makes room in the array up to the message `end`, and moves into it those that then belong. */
static bool grow_messages(WaitIntervals *intervals, MessageId end, Error *error) {
    MessageId first = intervals->first_message;
    size_t before = intervals->messages.size / sizeof(MessageWaits);
    size_t count = LESSER(end + SPARE_MESSAGES, intervals->info->message_count) - first;
    if (!scratch_resize(&intervals->messages, count * sizeof(MessageWaits), error))
        return false;
    MessageWaits *messages = intervals->messages.bytes, *others = intervals->other_messages.bytes;
    MapEntry other;
    for (size_t position = 0; map_next(&intervals->other_positions, &position, &other);)
        if (other.key >= first + before && other.key < first + count) {
            messages[other.key - first] = others[other.value];
            others[other.value] = (MessageWaits){0};
        }
    return true;
}

bool wait_intervals_clear(WaitIntervals *intervals, Nanos time, Error *error) {
    clear_arrays(intervals, true);
    intervals->is_partial = time >= 0;
    intervals->unsure_until = intervals->needed_until = time;
    intervals->starts_differ = false;
    intervals->has_waits = !intervals->facts->is_indivisible &&
                           index_shows_activity(intervals->facts->index, ACTIVITY_WAIT);
    for (uint32_t i = 0; i <= intervals->info->rank_count; i++)
        intervals->ranks[i] = (RankWaits){.awaited = RANK_NONE,
                                          .request_peer = RANK_NONE,
                                          .probes_unsure = time,
                                          .named_probes_unsure = time};
    MessageId end;
    return message_reader_find_time(intervals->reader, time + 1, &intervals->first_message,
                                    error) &&
           message_reader_find_time(intervals->reader,
                                    LESSER(intervals->stretch.to, intervals->info->duration) + 1,
                                    &end, error) &&
           grow_messages(intervals, end, error);
}

static MessageWaits *add_other_message(WaitIntervals *intervals, MessageId id, Error *error) {
    if (map_find(&intervals->other_positions, id))
        return wait_intervals_message(intervals, id);
    MessageWaits note = {.unsure = id < intervals->first_message};
    if (note.unsure) {
        const Message *message = message_reader_get(intervals->reader, id, error);
        if (!message)
            return NULL;
        note.source = message->source;
    }
    bool ok = map_put(&intervals->other_positions, id, intervals->other_messages.size / sizeof note,
                      error) &&
              scratch_append(&intervals->other_messages, &note, sizeof note, error);
    return ok ? wait_intervals_message(intervals, id) : NULL;
}

MessageWaits *wait_intervals_add_message(WaitIntervals *intervals, const Event *event,
                                         Error *error) {
    size_t count = intervals->messages.size / sizeof(MessageWaits);
    MessageId id = event->id;
    if (id - intervals->first_message >= count) {
        if (event->kind != EVENT_SEND || id < intervals->first_message)
            return add_other_message(intervals, id, error);
        if (!grow_messages(intervals, id + count / 4, error))
            return NULL;
    }
    return wait_intervals_message(intervals, id);
}
