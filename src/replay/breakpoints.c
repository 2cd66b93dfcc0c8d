#include "replay/breakpoints.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Events in a slice. In reverse each slice starts with a seek, which costs more on a large network,
 * so slices are longer then. */
enum { SLICE_EVENTS = 1 << 12, MOST_SLICE_EVENTS = 1 << 17 };

static void forget_searches(Breakpoint *item) {
    for (size_t side = 0; side < 2; side++) {
        search_free(item->searches[side]);
        item->searches[side] = NULL;
    }
    item->prepared = false;
}

void breakpoints_bind(Breakpoints *breakpoints, const Index *first, const Index *second,
                      Nanos window) {
    if (first == breakpoints->sides[0] && second == breakpoints->sides[1] &&
        window == breakpoints->window)
        return;
    for (size_t i = 0; i < breakpoints->count; i++)
        forget_searches(&breakpoints->items[i]);
    for (size_t side = 0; side < 2; side++) {
        event_reader_free(breakpoints->events[side]);
        breakpoints->events[side] = NULL;
    }
    breakpoints->sides[0] = first;
    breakpoints->sides[1] = second;
    breakpoints->window = window;
}

void breakpoints_remove(Breakpoints *breakpoints, size_t position) {
    Breakpoint *item = &breakpoints->items[position];
    forget_searches(item);
    free(item->text);
    memmove(item, item + 1, (--breakpoints->count - position) * sizeof *item);
}

void breakpoints_free(Breakpoints *breakpoints) {
    breakpoints_bind(breakpoints, NULL, NULL, 0);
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

/* A breakpoint's text, taken apart. */
typedef struct {
    const char *condition;
    const Index *sides[2]; /* NULL where it is not to be tested */
} SidedCondition;

static SidedCondition take_side(const char *text, const Index *first, const Index *second) {
    static const char *const words[] = {"left", "right"};
    SidedCondition sided = {text, {first, second}};
    for (size_t side = 0; side < 2; side++) {
        size_t length = strlen(words[side]);
        if (strncasecmp(text, words[side], length) != 0)
            continue;
        length += strspn(text + length, " \t");
        if (text[length] != ':')
            continue;
        sided.condition = text + length + 1 + strspn(text + length + 1, " \t");
        sided.sides[!side] = NULL;
    }
    return sided;
}

static bool compiles_in(const char *text, const Index *index, Error *error) {
    Condition condition;
    bool ok = condition_compile(text, trace_info(index_trace(index)),
                                &index_model(index)->placement, &condition, error);
    condition_free(&condition);
    return ok;
}

/* Drops a side on which the condition does not compile, and fails if that leaves none. */
static bool keep_valid_sides(SidedCondition *sided, Error *error) {
    bool any_tried = sided->sides[0] || sided->sides[1];
    Error failure;
    for (size_t side = 2; side-- > 0;)
        if (sided->sides[side] && !compiles_in(sided->condition, sided->sides[side], &failure))
            sided->sides[side] = NULL;
    if (!any_tried || sided->sides[0] || sided->sides[1])
        return true;
    *error = failure;
    return false;
}

bool breakpoints_check_in(const char *text, const Index *first, const Index *second, Error *error) {
    Breakpoints trial = {0};
    bool ok = breakpoints_add(&trial, text, error);
    for (size_t i = 0; ok && i < trial.count; i++) {
        SidedCondition sided = take_side(trial.items[i].text, first, second);
        if (!sided.sides[0] && !sided.sides[1]) /* it waits for a comparison */
            sided.sides[0] = first;
        ok = keep_valid_sides(&sided, error);
        if (!ok && trial.count > 1)
            error_prefix(error, "%.80s", trial.items[i].text);
    }
    breakpoints_free(&trial);
    return ok;
}

FilterWarning breakpoint_warning(const char *text, const Index *first, const Index *second) {
    SidedCondition sided = take_side(text, first, second);
    FilterWarning warning = {"there is no right side"};
    for (size_t side = 0; side < 2 && warning.text[0]; side++)
        if (sided.sides[side])
            warning =
                condition_warning(sided.condition, trace_info(index_trace(sided.sides[side])));
    return warning;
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
    size_t breakpoint, side;
    Stop *stop;
} Nearest;

static bool keep_nearest(void *context, const Hit *hit) {
    const Nearest *nearest = context;
    Stop *stop = nearest->stop;
    if (stop->time == NANOS_NEVER || COMPARED(stop->time, hit->time) == nearest->direction)
        *stop =
            (Stop){hit->time, hit->target, nearest->breakpoint, nearest->side, .value = hit->value};
    if (hit->time == stop->time && nearest->breakpoint == stop->breakpoint &&
        nearest->side == stop->side && hit->parameter && hit->value > stop->value) {
        stop->target = hit->target;
        stop->value = hit->value;
    }
    stop->hits[nearest->side] += hit->time == stop->time;
    return nearest->direction < 0 || hit->time == stop->time;
}

static bool prepare(const Breakpoints *breakpoints, Breakpoint *item, Error *error) {
    SidedCondition sided = take_side(item->text, breakpoints->sides[0], breakpoints->sides[1]);
    forget_searches(item);
    if (!keep_valid_sides(&sided, error))
        return false;
    for (size_t side = 0; side < 2; side++)
        if (sided.sides[side] &&
            !(item->searches[side] =
                  search_new(sided.sides[side], sided.condition, breakpoints->window, error)))
            return false;
    item->prepared = true;
    return true;
}

static bool search_slice(Breakpoints *breakpoints, TimeRange slice, int direction, Stop *stop,
                         Error *error) {
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < breakpoints->count; i++) {
            Breakpoint *item = &breakpoints->items[i];
            if (!item->enabled)
                continue;
            if (!item->prepared && !prepare(breakpoints, item, error))
                return false;
            if (item->searches[side] &&
                !search_visit(item->searches[side], slice, keep_nearest,
                              &(Nearest){direction, i, side, stop}, NULL, error))
                return false;
        }
    }
    return true;
}

/* Shortens a range to one side's first slice in `direction`, which is at least 2 ns long. */
static bool cut_slice(Breakpoints *breakpoints, size_t side, int direction, TimeRange *range,
                      Error *error) {
    const Index *index = breakpoints->sides[side];
    const Trace *trace = index_trace(index);
    if (!breakpoints->events[side] && !(breakpoints->events[side] = event_reader_new(trace, error)))
        return false;
    EventReader *events = breakpoints->events[side];
    if (!event_reader_seek_time(events, direction > 0 ? range->from : range->to, error))
        return false;
    uint64_t channels = index_model(index)->placement.network->channel_count;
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
    for (size_t side = 0; side < 2 && breakpoints->sides[side]; side++)
        if (!cut_slice(breakpoints, side, direction, &slice, error))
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
