/* A node's open regions, with the source line where each was entered. The sampler knows only their
 * names, so the lines are found by replaying a bounded number of events through trace/nesting.h. */
#include "inspect/inspect.h"

#include "base/minmax.h"
#include "formats/filename.h"
#include "trace/nesting.h"

#include <inttypes.h>

enum { MOST_READ = 1 << 16, MOST_SHOWN = 24, MOST_RANKS = 4 };

static const SheetColumns columns = {{0.52, 0.48}, {false, true}};
static const SheetColumns name_alone = {{1}};

/* The regions that a rank enters in a stretch of events and does not leave. */
typedef struct {
    Nesting nesting;
    const OpenRegion *regions; /* of the thread that the state shows, outermost first */
    size_t count;
} OpenRegions;

/* Replays up to MOST_READ events, ending just before event `end`. `open` must be zeroed. */
static bool read_open(EventReader *events, Rank rank, uint64_t end, OpenRegions *open,
                      Error *error) {
    if (!event_reader_seek(events, end - LESSER(end, MOST_READ), error))
        return false;
    const Event *event;
    Next next = NEXT_END;
    uint32_t first = 0;
    while (event_reader_position(events) < end &&
           (next = event_reader_next(events, &event, error)) == NEXT_ITEM)
        if (event->rank == rank && (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) &&
            !nesting_apply(&open->nesting, &first, event, NULL, error))
            return false;
    const RegionStack *shown = nesting_shown(&open->nesting, first);
    open->regions = shown ? shown->regions : NULL;
    open->count = shown ? shown->depth : 0;
    return next != NEXT_FAILED;
}

/* NULL unless a region of this name is open at this depth. */
static const Event *enter_at(const OpenRegions *open, size_t depth, NameId name) {
    return depth < open->count && open->regions[depth].enter.name == name
               ? &open->regions[depth].enter
               : NULL;
}

static void add_region(const Names *names, NameId name, const Event *enter, bool sure,
                       Sheet *sheet) {
    char place[256] = "";
    /* With no line, a call site's region has its own name in the place of a file. */
    if (enter && enter->file != name)
        text_append(place, sizeof place, "%s", filename_base(names_text(names, enter->file)));
    if (enter && enter->line > 0)
        text_append(place, sizeof place, "%s%" PRIu32, place[0] ? ":" : "line ", enter->line);
    SheetRow *row = sheet_add(sheet, ROW_PLAIN, place[0] ? &columns : &name_alone, "%s%s%s%s",
                              names_text(names, name), place[0] ? "\t" : "", place,
                              place[0] && !sure ? " (inferred)" : "");
    row->time = sure ? enter->time : NANOS_NEVER;
}

/* A region entered before the recent events is assumed to be the one that was open at the same
 * depth early in the trace, and is marked as inferred. */
static void add_regions(const Names *names, const NameId *regions, size_t count,
                        const OpenRegions *recent, const OpenRegions *early, Sheet *sheet) {
    for (size_t up = 1; up <= LESSER(count, sheet_limit(sheet, MOST_SHOWN)); up++) {
        NameId name = regions[count - up];
        const Event *sure = up <= recent->count ? enter_at(recent, recent->count - up, name) : NULL;
        add_region(names, name, sure ? sure : enter_at(early, count - up, name), sure != NULL,
                   sheet);
    }
    sheet_add_more(sheet, count, sheet_limit(sheet, MOST_SHOWN));
}

static bool add_stack(Sampler *sampler, EventReader *events, Rank rank, Sheet *sheet,
                      Error *error) {
    const Index *index = sampler_index(sampler);
    const NameId *regions;
    size_t count;
    if (!sampler_rank_regions(sampler, rank, &regions, &count, error))
        return false;
    if (count == 0)
        return true;
    if (!event_reader_seek_time(events, sampler_time(sampler) + 1, error))
        return false;
    if (index_model(index)->placement.identity)
        sheet_add(sheet, ROW_HEADING, NULL, "Regions, innermost first");
    else
        sheet_add(sheet, ROW_HEADING, NULL, "Regions of rank %s", inspect_rank_text(rank).text);
    uint64_t end = event_reader_position(events);
    OpenRegions recent = {0}, early = {0};
    bool ok =
        read_open(events, rank, end, &recent, error) &&
        (recent.count >= count || read_open(events, rank, LESSER(end, MOST_READ), &early, error));
    if (ok)
        add_regions(trace_info(index_trace(index))->names, regions, count, &recent, &early, sheet);
    nesting_free(&recent.nesting);
    nesting_free(&early.nesting);
    return ok;
}

bool inspect_stacks(Sampler *sampler, NodeId node, Sheet *sheet, Error *error) {
    const Placement *placement = &index_model(sampler_index(sampler))->placement;
    EventReader *events = event_reader_new(index_trace(sampler_index(sampler)), error);
    if (!events)
        return false;
    bool ok = true;
    if (node == placement->network->node_count) {
        ok = add_stack(sampler, events, RANK_FRONT_END, sheet, error);
    } else {
        uint32_t first = placement->first_rank[node];
        uint32_t end = LESSER(placement->first_rank[node + 1], first + MOST_RANKS);
        for (uint32_t i = first; ok && i < end; i++)
            ok = add_stack(sampler, events, placement->ranks[i], sheet, error);
    }
    event_reader_free(events);
    return ok;
}
