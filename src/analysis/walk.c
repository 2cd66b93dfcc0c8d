#include "analysis/walk.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "query/sampler.h"

#include <stdlib.h>

void walk_end(Walk *walk) {
    nesting_free(&walk->nesting);
    free(walk->ranks);
    free(walk->traits);
    free(walk->call_kinds);
    scan_end(&walk->scan);
}

/* A region's note is the innermost of the program's own regions, itself included. */
static CodeLocation location_of(const Walk *walk, const RegionStack *stack) {
    if (!stack || stack->depth == 0)
        return (CodeLocation){0};
    const OpenRegion *region = &stack->regions[stack->depth - 1];
    return (CodeLocation){region->note,
                          walk_is_call(walk, region->enter.name) ? region->enter.name : NAME_NONE};
}

static void write_notes(const Walk *walk, const RegionStack *stack, size_t from) {
    for (size_t i = from; i < stack->depth; i++) {
        NameId name = stack->regions[i].enter.name;
        NameId around = i > 0 ? stack->regions[i - 1].note : NAME_NONE;
        stack->regions[i].note = walk_is_call(walk, name) ? around : name;
    }
}

static bool restore(Walk *walk, Error *error) {
    size_t count = (size_t)walk->info->rank_count + 1;
    RankCheckpoint start = {.nesting = &walk->nesting};
    bool ok = event_part_load(walk->index, walk->part, &start, error);
    for (size_t i = 0; ok && i < walk->nesting.count; i++)
        write_notes(walk, &walk->nesting.stacks[i], 0);
    for (size_t i = 0; ok && i < count; i++) {
        const RankStatus *rank = &start.ranks[i];
        walk->ranks[i] = (WalkRank){(Activity)rank->activity,
                                    location_of(walk, nesting_shown(&walk->nesting, rank->stacks)),
                                    rank->source, rank->latest, .stacks = rank->stacks};
    }
    walk->scan.position = start.position;
    free(start.ranks);
    return ok;
}

bool walk_begin(Walk *walk, Error *error) {
    const Trace *trace = index_trace(walk->index);
    const TraceInfo *info = walk->info = trace_info(trace);
    walk->ranks = memory_new((size_t)info->rank_count + 1, sizeof *walk->ranks, error);
    walk->traits = memory_new(names_count(info->names), sizeof *walk->traits, error);
    walk->call_kinds = call_kinds_new(info->names, error);
    walk->scan = (Scan){trace, walk->progress, walk->stage};
    if (!walk->ranks || !walk->traits || !walk->call_kinds)
        return false;
    for (NameId name = 1; name < names_count(info->names); name++)
        walk->traits[name] = call_traits(span_of(names_text(info->names, name)));
    return walk->part.checkpoint == 0 || restore(walk, error);
}

bool walk_restart(Walk *walk, uint64_t checkpoint, Error *error) {
    nesting_free(&walk->nesting);
    scan_end(&walk->scan);
    walk->scan = (Scan){index_trace(walk->index), walk->progress, walk->stage};
    walk->part.checkpoint = checkpoint;
    return restore(walk, error);
}

static bool report_change(Walk *walk, const RegionStack *stack, RegionChange change, Error *error) {
    if (!walk->visit_change || stack->rank < 0)
        return true;
    change.rank = stack->rank;
    change.stack = (uint32_t)(stack - walk->nesting.stacks);
    change.before = location_of(walk, stack);
    change.since = stack->changed;
    return walk->visit_change(walk->context, &change, error);
}

static bool enter(Walk *walk, RegionStack *stack, const Event *event, Error *error) {
    if (!report_change(walk, stack, (RegionChange){.name = event->name, .time = event->time},
                       error) ||
        !region_stack_enter(stack, event, error))
        return false;
    write_notes(walk, stack, stack->depth - 1);
    return true;
}

static bool leave(Walk *walk, RegionStack *stack, NameId name, Nanos time, Error *error) {
    OpenRegion *region = region_stack_find(stack, name);
    if (!region)
        return true;
    RegionChange change = {.name = region->enter.name,
                           .leaves = true,
                           .time = time,
                           .entered = region->enter.time,
                           .source = {region->enter.file, region->enter.line}};
    if (!report_change(walk, stack, change, error))
        return false;
    region_stack_leave(stack, region, time);
    write_notes(walk, stack, (size_t)(region - stack->regions));
    return true;
}

static bool change_region(Walk *walk, WalkRank *state, const Event *event, Error *error) {
    RegionStack *stack = nesting_stack_of(&walk->nesting, &state->stacks, event, error);
    if (!stack ||
        !(event->kind == EVENT_ENTER ? enter(walk, stack, event, error)
                                     : leave(walk, stack, event->name, event->time, error)))
        return false;
    const RegionStack *shown = nesting_shown(&walk->nesting, state->stacks);
    state->location = location_of(walk, shown);
    if (shown)
        source_line_follow(&state->source, &shown->regions[shown->depth - 1].enter);
    return true;
}

static inline bool take_event(Walk *walk, const Event *event, Error *error) {
    if (!walk->visit(walk->context, event, error))
        return false;
    WalkRank *state = walk_rank(walk, event->rank);
    state->latest = event->time;
    state->activity = activity_after(state->activity, event);
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           change_region(walk, state, event, error);
}

bool walk_until(Walk *walk, Nanos time, Error *error) {
    for (const Event *event; (event = scan_next(&walk->scan, time, error));)
        if (!take_event(walk, event, error))
            return false;
    return !walk->scan.failed;
}

bool walk_some(Walk *walk, uint64_t count, Nanos until, Nanos *reached, Error *error) {
    for (const Event *event; (event = scan_next(&walk->scan, until, error));) {
        if (!take_event(walk, event, error))
            return false;
        until = --count == 0 ? event->time : until;
    }
    *reached = until;
    return !walk->scan.failed;
}

/* The index says whether a rank has more events, so that no later event need be read. */
bool walk_finish(Walk *walk, Nanos time, Error *error) {
    time = LESSER(time, walk->info->duration);
    Sampler *sampler = sampler_new(walk->index, error);
    bool ok = sampler && walk_until(walk, time, error) && sampler_seek(sampler, time, 1, error);
    for (uint32_t number = 0; ok && number <= walk->info->rank_count; number++) {
        Rank rank = rank_of_number(number, walk->info->rank_count);
        WalkRank *state = &walk->ranks[number];
        state->end = sampler_rank_activity(sampler, rank) != ACTIVITY_NONE ? time : state->latest;
    }
    sampler_free(sampler);
    for (size_t i = 0; i < walk->nesting.count; i++) {
        RegionStack *stack = &walk->nesting.stacks[i];
        while (ok && stack->depth > 0)
            ok = leave(walk, stack, NAME_NONE, walk_rank(walk, stack->rank)->end, error);
    }
    return ok;
}
