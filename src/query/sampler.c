#include "query/sampler.h"

#include "query/sampler_parts.h"

#include <stdlib.h>

Sampler *sampler_new(const Index *index, Error *error) {
    Sampler *sampler = memory_new(1, sizeof *sampler, error);
    if (!sampler)
        return NULL;
    sampler->index = index;
    sampler->window = 1;
    sampler->seek = 1;
    sampler->name_count = names_count(trace_info(index->trace)->names);
    sampler->votes =
        memory_new((size_t)sampler->name_count + ACTIVITY_COUNT, sizeof *sampler->votes, error);
    sampler->messages = message_reader_new(index->trace, error);
    if (sampler->votes && sampler->messages && index_cursor_init(&sampler->now, index, error) &&
        index_cursor_init(&sampler->before, index, error))
        return sampler;
    sampler_free(sampler);
    return NULL;
}

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    index_cursor_release(&sampler->now);
    index_cursor_release(&sampler->before);
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        free(sampler->columns[i].values);
        free(sampler->columns[i].active);
    }
    message_reader_free(sampler->messages);
    free(sampler->votes);
    free(sampler->pairs.pairs);
    scratch_free(&sampler->pairs.guesses);
    free(sampler->path.names);
    free(sampler->listed);
    free(sampler->flights);
    free(sampler);
}

bool sampler_seek(Sampler *sampler, Nanos time, Nanos window, Error *error) {
    IndexCursor *before = &sampler->before, *now = &sampler->now;
    time = CLAMPED(time, -NANOS_LIMIT, NANOS_LIMIT);
    sampler->window = CLAMPED(window, 1, NANOS_LIMIT);
    sampler->seek++;
    Nanos start = time - sampler->window;
    /* Channels that had fallen out of the window may now be in it again. */
    if (start < before->cursor.time)
        bitset_copy(&now->cursor.changed_channels, &now->cursor.used_channels);
    /* At high speed a window starts where the last one ended, or in reverse ends where that began.
     * The cursor that is there moves second, so that the other can start from it. */
    if (start < before->last_change && before->last_change <= time)
        return index_cursor_seek(now, time, before, error) &&
               index_cursor_seek(before, start, now, error);
    return index_cursor_seek(before, start, now, error) &&
           index_cursor_seek(now, time, before, error);
}

const Index *sampler_index(const Sampler *sampler) {
    return sampler->index;
}

Nanos sampler_time(const Sampler *sampler) {
    return sampler->now.cursor.time;
}

Nanos sampler_window(const Sampler *sampler) {
    return sampler->window;
}

static int compare_sends(const void *a, const void *b) {
    return COMPARED(((const ListedMessage *)a)->sequence, ((const ListedMessage *)b)->sequence);
}

bool sampler_follow_bytes(Sampler *sampler, Error *error) {
    return cursor_follow_bytes(&sampler->now.cursor, error) &&
           cursor_follow_bytes(&sampler->before.cursor, error);
}

bool sampler_list_messages(Sampler *sampler, bool all, Error *error) {
    const Cursor *cursor = &sampler->now.cursor;
    if (sampler->listed_seek == sampler->seek && sampler->listed_all == all)
        return true;
    sampler->listed_seek = sampler->flights_seek = 0;
    sampler->listed_all = all;
    sampler->listed_count = 0;
    uint32_t slot;
    for (BitsetIterator walk = {&cursor->active_slots}; bitset_next(&walk, &slot);) {
        if (!ARRAY_RESERVE(sampler->listed, sampler->listed_capacity, sampler->listed_count + 1,
                           error))
            return false;
        const ActiveMessage *flight = &cursor->flights[slot];
        if (all || flight->phase == PHASE_IN_FLIGHT)
            sampler->listed[sampler->listed_count++] = (ListedMessage){flight->sequence, flight};
    }
    if (sampler->listed_count > 1)
        qsort(sampler->listed, sampler->listed_count, sizeof *sampler->listed, compare_sends);
    sampler->listed_seek = sampler->seek;
    return true;
}

static bool list_flights(Sampler *sampler, bool all, const Flight **flights, size_t *count,
                         Error *error) {
    if (!sampler_list_messages(sampler, all, error) ||
        !ARRAY_RESERVE(sampler->flights, sampler->flight_capacity, sampler->listed_count, error))
        return false;
    for (size_t i = 0; i < sampler->listed_count && sampler->flights_seek != sampler->seek; i++) {
        const ActiveMessage *listed = sampler->listed[i].flight;
        if (!flight_restore(sampler->index, sampler->messages, &listed->departure, listed->send,
                            &sampler->flights[i], error))
            return false;
    }
    sampler->flights_seek = sampler->seek;
    *flights = sampler->flights;
    *count = sampler->listed_count;
    return true;
}

bool sampler_flights(Sampler *sampler, const Flight **flights, size_t *count, Error *error) {
    return list_flights(sampler, false, flights, count, error);
}

bool sampler_messages(Sampler *sampler, const Flight **flights, size_t *count, Error *error) {
    return list_flights(sampler, true, flights, count, error);
}

static bool find_rank(const Sampler *sampler, Rank rank, uint32_t *number) {
    uint32_t rank_count = sampler->index->model->placement.rank_count;
    *number = rank_number(rank, rank_count);
    return rank == RANK_FRONT_END || *number < rank_count;
}

Activity sampler_rank_activity(Sampler *sampler, Rank rank) {
    uint32_t number;
    return find_rank(sampler, rank, &number) ? (Activity)sampler->now.cursor.activities[number]
                                             : ACTIVITY_NONE;
}

bool sampler_rank_regions(Sampler *sampler, Rank rank, const NameId **regions, size_t *count,
                          Error *error) {
    uint32_t number, frame = 0;
    if (find_rank(sampler, rank, &number))
        frame = sampler->now.cursor.regions[number].frame;
    if (!frames_read_path(&sampler->index->trailer, frame, &sampler->path, error))
        return false;
    *regions = sampler->path.names;
    *count = sampler->path.count;
    return true;
}

const MessageTally *sampler_tally(Sampler *sampler) {
    return &sampler->now.cursor.tally;
}
