#include "analysis/walk.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "query/sampler.h"

#include <stdlib.h>

bool walk_begin(Walk *walk, Error *error) {
    const Trace *trace = index_trace(walk->index);
    const TraceInfo *info = walk->info = trace_info(trace);
    walk->walkers = memory_new((size_t)info->rank_count + 1, sizeof *walk->walkers, error);
    walk->traits = memory_new(names_count(info->names), sizeof *walk->traits, error);
    walk->call_kinds = call_kinds_new(info->names, error);
    walk->scan = (Scan){trace, walk->progress, walk->stage};
    if (!walk->walkers || !walk->traits || !walk->call_kinds)
        return false;
    for (NameId name = 1; name < names_count(info->names); name++)
        walk->traits[name] = call_traits(span_of(names_text(info->names, name)));
    return true;
}

void walk_end(Walk *walk) {
    nesting_free(&walk->nesting);
    free(walk->walkers);
    free(walk->traits);
    free(walk->call_kinds);
    scan_end(&walk->scan);
}

/* A region's note is the innermost of the program's own regions, itself included. */
static Place place_of(const Walk *walk, const RegionStack *stack) {
    if (!stack || stack->depth == 0)
        return (Place){0};
    const OpenRegion *region = &stack->regions[stack->depth - 1];
    return (Place){region->note,
                   walk_is_call(walk, region->enter.name) ? region->enter.name : NAME_NONE};
}

static void write_notes(const Walk *walk, const RegionStack *stack, size_t from) {
    for (size_t i = from; i < stack->depth; i++) {
        NameId name = stack->regions[i].enter.name;
        NameId around = i > 0 ? stack->regions[i - 1].note : NAME_NONE;
        stack->regions[i].note = walk_is_call(walk, name) ? around : name;
    }
}

static bool report(Walk *walk, const RegionStack *stack, Passage passage, Error *error) {
    if (!walk->pass || stack->rank < 0)
        return true;
    passage.rank = stack->rank;
    passage.strand = (uint32_t)(stack - walk->nesting.stacks);
    passage.before = place_of(walk, stack);
    passage.since = stack->changed;
    return walk->pass(walk->context, &passage, error);
}

static bool enter(Walk *walk, RegionStack *stack, const Event *event, Error *error) {
    if (!report(walk, stack, (Passage){.name = event->name, .time = event->time}, error) ||
        !region_stack_enter(stack, event, error))
        return false;
    write_notes(walk, stack, stack->depth - 1);
    return true;
}

static bool leave(Walk *walk, RegionStack *stack, NameId name, Nanos time, Error *error) {
    OpenRegion *region = region_stack_find(stack, name);
    if (!region)
        return true;
    Passage passage = {
        .name = region->enter.name, .leaves = true, .time = time, .entered = region->enter.time};
    if (!report(walk, stack, passage, error))
        return false;
    region_stack_leave(stack, region, time);
    write_notes(walk, stack, (size_t)(region - stack->regions));
    return true;
}

static bool change_region(Walk *walk, Walker *walker, const Event *event, Error *error) {
    RegionStack *stack = nesting_stack_of(&walk->nesting, &walker->stacks, event, error);
    if (!stack ||
        !(event->kind == EVENT_ENTER ? enter(walk, stack, event, error)
                                     : leave(walk, stack, event->name, event->time, error)))
        return false;
    walker->place = place_of(walk, nesting_shown(&walk->nesting, walker->stacks));
    return true;
}

static bool take_event(Walk *walk, const Event *event, Error *error) {
    if (!walk->visit(walk->context, event, error))
        return false;
    Walker *walker = walk_rank(walk, event->rank);
    walker->latest = event->time;
    walker->activity = activity_after(walker->activity, event);
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           change_region(walk, walker, event, error);
}

bool walk_until(Walk *walk, Nanos time, Error *error) {
    for (const Event *event; (event = scan_next(&walk->scan, time, error));)
        if (!take_event(walk, event, error))
            return false;
    return !walk->scan.failed;
}

/* Whether a rank has more to come is asked of the index, so that no later event need be read. */
bool walk_finish(Walk *walk, Nanos time, Error *error) {
    time = LESSER(time, walk->info->duration);
    Sampler *sampler = sampler_new(walk->index, error);
    bool ok = sampler && walk_until(walk, time, error) && sampler_seek(sampler, time, 1, error);
    for (uint32_t number = 0; ok && number <= walk->info->rank_count; number++) {
        Rank rank = rank_of_number(number, walk->info->rank_count);
        Walker *walker = &walk->walkers[number];
        walker->end = sampler_rank_activity(sampler, rank) != ACTIVITY_NONE ? time : walker->latest;
    }
    sampler_free(sampler);
    for (size_t i = 0; i < walk->nesting.count; i++) {
        RegionStack *stack = &walk->nesting.stacks[i];
        while (ok && stack->depth > 0)
            ok = leave(walk, stack, NAME_NONE, walk_rank(walk, stack->rank)->end, error);
    }
    return ok;
}
