#include "analysis/walk.h"

#include "base/memory.h"
#include "state/regions.h"

#include <stdlib.h>

enum { EVENTS_A_REPORT = 1 << 15 };

typedef struct {
    NameId name;
    Place place;
    Nanos entered;
} OpenRegion;

/* One thread's open regions. A rank's strands are a list, lowest thread first. */
typedef struct Strand {
    Rank rank;
    uint32_t thread, next;
    Nanos since;
    OpenRegion *regions;
    size_t depth, capacity;
} Strand;

static bool holds_word(Span name, const char *word) {
    for (; name.length > 0; name.start++, name.length--)
        if (span_starts_with(name, word))
            return true;
    return false;
}

/* SimGrid's replay calls its MPI calls actions. */
static RegionTraits traits_of(Span name) {
    bool is_call = span_starts_with(name, "mpi_") || span_starts_with(name, "pmpi_") ||
                   span_starts_with(name, "action_");
    return (RegionTraits){is_call, is_call && holds_word(name, "send"),
                          is_call && holds_word(name, "recv")};
}

bool walk_begin(Walk *walk, Error *error) {
    const Trace *trace = index_trace(walk->index);
    const TraceInfo *info = walk->info = trace_info(trace);
    walk->strand_count = 1;
    walk->walkers = memory_new((size_t)info->rank_count + 1, sizeof *walk->walkers, error);
    walk->traits = memory_new(names_count(info->names), sizeof *walk->traits, error);
    walk->reader = event_reader_new(trace, error);
    if (!walk->walkers || !walk->traits || !walk->reader)
        return false;
    for (NameId name = 1; name < names_count(info->names); name++)
        walk->traits[name] = traits_of(span_of(names_text(info->names, name)));
    return true;
}

void walk_end(Walk *walk) {
    for (size_t i = 1; i < walk->strand_count; i++)
        free(walk->strands[i].regions);
    free(walk->strands);
    free(walk->walkers);
    free(walk->traits);
    event_reader_free(walk->reader);
}

static Strand *find_strand(Walk *walk, Walker *walker, const Event *event, Error *error) {
    if (!ARRAY_RESERVE(walk->strands, walk->strand_capacity, walk->strand_count + 1, error))
        return NULL;
    uint32_t *link = &walker->strand;
    while (*link && walk->strands[*link].thread < event->thread)
        link = &walk->strands[*link].next;
    if (!*link || walk->strands[*link].thread != event->thread) {
        walk->strands[walk->strand_count] = (Strand){event->rank, event->thread, *link};
        *link = (uint32_t)walk->strand_count++;
    }
    return &walk->strands[*link];
}

static Place place_of(const Strand *strand) {
    return strand->depth > 0 ? strand->regions[strand->depth - 1].place : (Place){0};
}

static void push(const Walk *walk, Strand *strand, OpenRegion region) {
    region.place = walk->traits[region.name].is_call ? (Place){place_of(strand).own, region.name}
                                                     : (Place){region.name, NAME_NONE};
    strand->regions[strand->depth++] = region;
}

static bool report(Walk *walk, Strand *strand, Passage passage, Error *error) {
    passage.rank = strand->rank;
    passage.strand = (uint32_t)(strand - walk->strands);
    passage.before = place_of(strand);
    passage.since = strand->since;
    strand->since = passage.time;
    return !walk->pass || strand->rank < 0 || walk->pass(walk->context, &passage, error);
}

static bool enter(Walk *walk, Strand *strand, const Event *event, Error *error) {
    if (!report(walk, strand, (Passage){.name = event->name, .time = event->time}, error) ||
        !ARRAY_RESERVE(strand->regions, strand->capacity, strand->depth + 1, error))
        return false;
    push(walk, strand, (OpenRegion){event->name, .entered = event->time});
    return true;
}

static bool leave(Walk *walk, Strand *strand, NameId name, Nanos time, Error *error) {
    size_t depth = strand->depth, at = depth;
    while (at > 0 && name != NAME_NONE && strand->regions[at - 1].name != name)
        if (depth - --at > LEAVE_REACH)
            return true;
    if (at == 0)
        return true;
    const OpenRegion *region = &strand->regions[at - 1];
    Passage passage = {
        .name = region->name, .leaves = true, .time = time, .entered = region->entered};
    if (!report(walk, strand, passage, error))
        return false;
    for (strand->depth = at - 1; at < depth; at++)
        push(walk, strand, strand->regions[at]);
    return true;
}

static bool change_region(Walk *walk, Walker *walker, const Event *event, Error *error) {
    Strand *strand = find_strand(walk, walker, event, error);
    if (!strand ||
        !(event->kind == EVENT_ENTER ? enter(walk, strand, event, error)
                                     : leave(walk, strand, event->name, event->time, error)))
        return false;
    strand = &walk->strands[walker->strand];
    while (strand->depth == 0 && strand->next)
        strand = &walk->strands[strand->next];
    walker->place = place_of(strand);
    return true;
}

static bool take_event(Walk *walk, const Event *event, Error *error) {
    if (walk->done++ % EVENTS_A_REPORT == 0 &&
        !progress_step(walk->progress, walk->stage, walk->done, walk->info->event_count, error))
        return false;
    if (!walk->visit(walk->context, event, error))
        return false;
    Walker *walker = walk_rank(walk, event->rank);
    walker->latest = event->time;
    if (event->kind == EVENT_STATE)
        walker->activity = (Activity)event->activity;
    else if (walker->activity == ACTIVITY_NONE)
        walker->activity = ACTIVITY_COMPUTE;
    return (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE) ||
           change_region(walk, walker, event, error);
}

bool walk_until(Walk *walk, Nanos time, Error *error) {
    for (;;) {
        const Event *event = walk->ahead;
        Next next = event ? NEXT_ITEM : event_reader_next(walk->reader, &event, error);
        if (next != NEXT_ITEM)
            return next == NEXT_END;
        walk->ahead = event->time > time ? event : NULL;
        if (walk->ahead)
            return true;
        if (!take_event(walk, event, error))
            return false;
    }
}

bool walk_leave_all(Walk *walk, Error *error) {
    for (size_t i = 1; i < walk->strand_count; i++) {
        Strand *strand = &walk->strands[i];
        Nanos end = walk_rank_end(walk, walk_rank(walk, strand->rank));
        while (strand->depth > 0)
            if (!leave(walk, strand, NAME_NONE, end, error))
                return false;
    }
    return true;
}
