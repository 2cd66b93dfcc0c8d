/* A node's stacks of regions, with where in the source each was entered. The state has only their
 * names, so the rest is read from a bounded stretch of events. */
#include "replay/inspect.h"

#include "base/bounds.h"
#include "formats/filename.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_READ = 1 << 16, MOST_OPEN = 256, MOST_SHOWN = 24, MOST_RANKS = 4 };

static const SheetColumns columns = {{0.52, 0.48}, {false, true}};
static const SheetColumns name_alone = {{1}};

/* The regions that a rank enters in a stretch of events and does not leave, outermost first. */
typedef struct {
    Event enters[MOST_OPEN];
    size_t count;
} Open;

static void close_region(Open *open, size_t position) {
    memmove(open->enters + position, open->enters + position + 1,
            (--open->count - position) * sizeof *open->enters);
}

static void take_event(Open *open, const Event *event) {
    if (event->kind == EVENT_ENTER) {
        if (open->count == MOST_OPEN)
            close_region(open, 0);
        open->enters[open->count++] = *event;
    }
    for (size_t i = open->count; event->kind == EVENT_LEAVE && i-- > 0;)
        if (open->enters[i].thread == event->thread &&
            (event->name == NAME_NONE || event->name == open->enters[i].name)) {
            close_region(open, i);
            return;
        }
}

/* Of the stretch that ends just before event `end`. Like the state, it keeps to the lowest thread.
 */
static bool read_open(EventReader *events, Rank rank, uint64_t end, Open *open, Error *error) {
    open->count = 0;
    if (!event_reader_seek(events, end - LESSER(end, MOST_READ), error))
        return false;
    const Event *event;
    Next next = NEXT_END;
    while (event_reader_position(events) < end &&
           (next = event_reader_next(events, &event, error)) == NEXT_ITEM)
        if (event->rank == rank)
            take_event(open, event);
    uint16_t lowest = UINT16_MAX;
    for (size_t i = 0; i < open->count; i++)
        lowest = LESSER(lowest, open->enters[i].thread);
    for (size_t i = open->count; i-- > 0;)
        if (open->enters[i].thread != lowest)
            close_region(open, i);
    return next != NEXT_FAILED;
}

static void add_region(const Names *names, NameId name, const Event *enter, bool sure,
                       Sheet *sheet) {
    char place[256] = "";
    if (enter)
        text_append(place, sizeof place, "%s", filename_base(names_text(names, enter->file)));
    if (enter && enter->line > 0)
        text_append(place, sizeof place, "%s%" PRIu32, place[0] ? ":" : "line ", enter->line);
    SheetRow *row = sheet_add(sheet, ROW_PLAIN, place[0] ? &columns : &name_alone, "%s%s%s%s",
                              names_text(names, name), place[0] ? "\t" : "", place,
                              place[0] && !sure ? " (inferred)" : "");
    row->time = sure ? enter->time : NANOS_NEVER;
}

/* A region that was entered before the stretch is taken to be the one open early in the trace. */
static bool add_stack(Sampler *sampler, EventReader *events, Rank rank, Sheet *sheet,
                      Error *error) {
    const Index *index = sampler_index(sampler);
    const NameId *regions;
    size_t count;
    if (!sampler_rank_regions(sampler, rank, &regions, &count, error))
        return false;
    if (count == 0)
        return true;
    Open recent, early = {.count = 0};
    if (!event_reader_seek_time(events, sampler_time(sampler) + 1, error))
        return false;
    uint64_t end = event_reader_position(events);
    if (!read_open(events, rank, end, &recent, error) ||
        (recent.count < count && !read_open(events, rank, LESSER(end, MOST_READ), &early, error)))
        return false;
    if (index_model(index)->placement.identity)
        sheet_add(sheet, ROW_HEADING, NULL, "Regions, innermost first");
    else
        sheet_add(sheet, ROW_HEADING, NULL, "Regions of rank %s", inspect_rank_text(rank).text);
    for (size_t up = 1; up <= LESSER(count, MOST_SHOWN); up++) {
        size_t depth = count - up;
        bool sure = up <= recent.count && recent.enters[recent.count - up].name == regions[depth];
        bool likely = depth < early.count && early.enters[depth].name == regions[depth];
        add_region(trace_info(index_trace(index))->names, regions[depth],
                   sure     ? &recent.enters[recent.count - up]
                   : likely ? &early.enters[depth]
                            : NULL,
                   sure, sheet);
    }
    if (count > MOST_SHOWN)
        sheet_add(sheet, ROW_FAINT, NULL, "and %s more", number_grouped(count - MOST_SHOWN).text);
    return true;
}

bool inspect_stacks(Sampler *sampler, NodeId node, Sheet *sheet, Error *error) {
    const Placement *placement = &index_model(sampler_index(sampler))->placement;
    EventReader *events = event_reader_new(index_trace(sampler_index(sampler)), error);
    if (!events)
        return false;
    bool ok = true;
    if (node == placement->network.node_count) {
        ok = add_stack(sampler, events, RANK_HOST, sheet, error);
    } else {
        uint32_t first = placement->first_rank[node];
        uint32_t end = LESSER(placement->first_rank[node + 1], first + MOST_RANKS);
        for (uint32_t i = first; ok && i < end; i++)
            ok = add_stack(sampler, events, placement->ranks[i], sheet, error);
    }
    event_reader_free(events);
    return ok;
}
