#include "replay/breakpoints.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

/* Events in a slice. In reverse each slice starts with a seek, which costs more on a large network,
 * so slices are longer then. */
enum { SLICE_EVENTS = 1 << 12, MOST_SLICE_EVENTS = 1 << 17 };

void breakpoints_bind(Breakpoints *breakpoints, const Index *index, Nanos window) {
    if (index == breakpoints->index && window == breakpoints->window)
        return;
    for (size_t i = 0; i < breakpoints->count; i++) {
        search_free(breakpoints->items[i].search);
        breakpoints->items[i].search = NULL;
    }
    event_reader_free(breakpoints->events);
    breakpoints->events = NULL;
    breakpoints->index = index;
    breakpoints->window = window;
}

void breakpoints_remove(Breakpoints *breakpoints, size_t position) {
    Breakpoint *item = &breakpoints->items[position];
    search_free(item->search);
    free(item->text);
    memmove(item, item + 1, (--breakpoints->count - position) * sizeof *item);
}

void breakpoints_free(Breakpoints *breakpoints) {
    breakpoints_bind(breakpoints, NULL, 0);
    for (size_t i = 0; i < breakpoints->count; i++)
        free(breakpoints->items[i].text);
    free(breakpoints->items);
    *breakpoints = (Breakpoints){0};
}

/* Up to the first ; that is not in quotes. */
static size_t condition_length(const char *text) {
    const char *at = text;
    for (; *at && *at != ';'; at++) {
        const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        at = close ? close : at;
    }
    return (size_t)(at - text);
}

bool breakpoints_add(Breakpoints *breakpoints, const char *text, Error *error) {
    while (text && *text) {
        size_t length = condition_length(text);
        Span condition = span_trim((Span){text, length});
        text += length + (text[length] == ';');
        if (condition.length == 0)
            continue;
        if (!ARRAY_RESERVE(breakpoints->items, breakpoints->capacity, breakpoints->count + 1,
                           error))
            return false;
        char *copy = memory_copy_text(condition.start, condition.length, error);
        if (!copy)
            return false;
        breakpoints->items[breakpoints->count++] = (Breakpoint){copy, true};
    }
    return true;
}

bool breakpoints_check_in(const char *text, const Index *index, Error *error) {
    Breakpoints trial = {0};
    bool ok = breakpoints_add(&trial, text, error);
    for (size_t i = 0; ok && i < trial.count; i++) {
        Condition condition;
        ok = condition_compile(trial.items[i].text, trace_info(index_trace(index)),
                               &index_model(index)->placement, &condition, error);
        condition_free(&condition);
        if (!ok && trial.count > 1)
            error_prefix(error, "%.80s", trial.items[i].text);
    }
    breakpoints_free(&trial);
    return ok;
}

char *breakpoints_text(const Breakpoints *breakpoints, Error *error) {
    size_t size = 1;
    for (size_t i = 0; i < breakpoints->count; i++)
        size += strlen(breakpoints->items[i].text) + 2;
    char *text = memory_new(size, 1, error);
    for (size_t i = 0; text && i < breakpoints->count; i++)
        if (breakpoints->items[i].enabled)
            text_append(text, size, "%s%s", text[0] ? "; " : "", breakpoints->items[i].text);
    return text;
}

bool breakpoints_any_enabled(const Breakpoints *breakpoints) {
    for (size_t i = 0; i < breakpoints->count; i++)
        if (breakpoints->items[i].enabled)
            return true;
    return false;
}

typedef struct {
    int direction;
    size_t breakpoint;
    Stop *stop;
} Nearest;

static bool keep_nearest(void *context, const Hit *hit) {
    const Nearest *nearest = context;
    Stop *stop = nearest->stop;
    if (stop->time == NANOS_NEVER || COMPARED(stop->time, hit->time) == nearest->direction)
        *stop = (Stop){hit->time, hit->target, nearest->breakpoint};
    stop->hits += hit->time == stop->time;
    return nearest->direction < 0 || hit->time == stop->time;
}

static bool search_slice(Breakpoints *breakpoints, TimeRange slice, int direction, Stop *stop,
                         Error *error) {
    for (size_t i = 0; i < breakpoints->count; i++) {
        Breakpoint *item = &breakpoints->items[i];
        if (item->enabled && !item->search)
            item->search = search_new(breakpoints->index, item->text, breakpoints->window, error);
        if (item->enabled &&
            !(item->search && search_visit(item->search, slice, keep_nearest,
                                           &(Nearest){direction, i, stop}, NULL, error)))
            return false;
    }
    return true;
}

/* Shortens a range to its first slice in `direction`, which is at least 2 ns long. */
static bool cut_slice(Breakpoints *breakpoints, int direction, TimeRange *range, Error *error) {
    const Trace *trace = index_trace(breakpoints->index);
    if (!breakpoints->events && !(breakpoints->events = event_reader_new(trace, error)))
        return false;
    EventReader *events = breakpoints->events;
    if (!event_reader_seek_time(events, direction > 0 ? range->from : range->to, error))
        return false;
    uint64_t channels = index_model(breakpoints->index)->placement.network->channel_count;
    uint64_t step = direction > 0
                        ? SLICE_EVENTS
                        : CLAMPED(4 * channels, 4 * (uint64_t)SLICE_EVENTS, MOST_SLICE_EVENTS);
    uint64_t here = event_reader_position(events);
    if (direction > 0 ? here + step >= trace_info(trace)->event_count : here <= step)
        return true;
    const Event *event;
    if (!event_reader_seek(events, direction > 0 ? here + step : here - step, error) ||
        event_reader_next(events, &event, error) != NEXT_ITEM)
        return false;
    if (direction > 0)
        range->to = LESSER(range->to, GREATER(event->time, range->from + 1));
    else
        range->from = GREATER(range->from, LESSER(event->time, range->to - 1));
    return true;
}

/* Takes a slice off `*rest`, and searches it. */
static bool search_on(Breakpoints *breakpoints, TimeRange *rest, int direction, Stop *stop,
                      Error *error) {
    TimeRange slice = *rest;
    if (!cut_slice(breakpoints, direction, &slice, error))
        return false;
    *rest = direction > 0 ? (TimeRange){slice.to + 1, rest->to}
                          : (TimeRange){rest->from, slice.from - 1};
    return search_slice(breakpoints, slice, direction, stop, error);
}

bool breakpoints_find(Breakpoints *breakpoints, TimeRange range, int direction,
                      const Progress *progress, Stop *stop, Error *error) {
    *stop = (Stop){NANOS_NEVER};
    Nanos length = range.to - range.from;
    while (range.from <= range.to && stop->time == NANOS_NEVER)
        if (!progress_step(progress, "Searching", (uint64_t)(length - (range.to - range.from)),
                           (uint64_t)length + 1, error) ||
            !search_on(breakpoints, &range, direction, stop, error))
            return false;
    return true;
}

TimeRange breakpoints_ahead(const Breakpoints *breakpoints, const Sequencer *sequencer,
                            int direction) {
    TimeRange range = sequencer->range;
    Nanos now = sequencer->time;
    if (!breakpoints->start_seen && now == (direction > 0 ? range.from : range.to))
        return range;
    return direction > 0 ? (TimeRange){GREATER(now + 1, range.from), range.to}
                         : (TimeRange){range.from, LESSER(now - 1, range.to)};
}

void breakpoints_stop_at(Breakpoints *breakpoints, Sequencer *sequencer, Nanos time) {
    sequencer_pause(sequencer);
    sequencer_seek(sequencer, time);
    breakpoints->start_seen = time == sequencer->range.from || time == sequencer->range.to;
}

static Nanos wall_time(const Sequencer *sequencer) {
    return sequencer->clock.now(sequencer->clock.context);
}

bool breakpoints_tick(Breakpoints *breakpoints, Sequencer *sequencer, Nanos budget, Stop *stop,
                      Error *error) {
    int direction = sequencer->direction;
    Nanos before = sequencer->time;
    bool armed = sequencer->playing && breakpoints_any_enabled(breakpoints);
    bool wrapped =
        sequencer->loop && before == (direction > 0 ? sequencer->range.to : sequencer->range.from);
    TimeRange rest =
        wrapped ? sequencer->range : breakpoints_ahead(breakpoints, sequencer, direction);
    *stop = (Stop){NANOS_NEVER};
    sequencer_tick(sequencer);
    breakpoints->start_seen &= sequencer->time == before;
    if (!armed)
        return true;
    *(direction > 0 ? &rest.to : &rest.from) = sequencer->time;
    Nanos deadline = wall_time(sequencer) + budget;
    for (bool first = true; rest.from <= rest.to && stop->time == NANOS_NEVER; first = false) {
        if (!first && wall_time(sequencer) >= deadline) {
            sequencer_hold_back(sequencer, direction > 0 ? rest.from - 1 : rest.to + 1);
            return true;
        }
        if (!search_on(breakpoints, &rest, direction, stop, error))
            return false;
    }
    if (stop->time != NANOS_NEVER)
        breakpoints_stop_at(breakpoints, sequencer, stop->time);
    return true;
}
