#include "analysis/search/search.h"

#include "analysis/search/crossings.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "network/fabric.h"
#include "trace/rank_state.h"
#include "trace/scan.h"

#include <math.h>
#include <stdlib.h>

enum { ITEMS_PER_REPORT = 1 << 14 };

typedef struct {
    uint64_t position;
    NameId name;
} NamedLeave;

/* Which region a leave with no name closes depends on all events before it. They are read only
 * once, and only as far as needed. */
typedef struct {
    Scan scan;
    RankStates ranks;
    Scratch found; /* a NamedLeave for each such leave so far */
} Leaves;

static int compare_positions(const void *one, const void *other) {
    return COMPARED(((const NamedLeave *)one)->position, ((const NamedLeave *)other)->position);
}

/* `position` is that of a leave with no name. `*name` is NAME_NONE if no region was open. */
static bool name_leave(Leaves *leaves, uint64_t position, const Progress *progress, NameId *name,
                       Error *error) {
    leaves->scan.progress = progress;
    if (!leaves->ranks.of &&
        !rank_states_init(&leaves->ranks, trace_info(leaves->scan.trace), error))
        return false;
    for (uint64_t at = leaves->scan.position; at <= position; at++) {
        const Event *event = scan_next(&leaves->scan, NANOS_NEVER, error);
        if (!event || !rank_states_update(&leaves->ranks, event, error))
            return false;
        NamedLeave leave = {at, leaves->ranks.left.name};
        if (event->kind == EVENT_LEAVE && event->name == NAME_NONE &&
            !scratch_append(&leaves->found, &leave, sizeof leave, error))
            return false;
    }
    const NamedLeave *found =
        bsearch(&(NamedLeave){position}, leaves->found.bytes, leaves->found.size / sizeof *found,
                sizeof *found, compare_positions);
    *name = found ? found->name : NAME_NONE;
    return true;
}

struct Search {
    const Index *index;
    Condition condition;
    EventReader *events;  /* for CONDITION_EVENT */
    Leaves leaves;        /* the same */
    Crossings *crossings; /* for CONDITION_PARAMETER */
};

Search *search_new(const Index *index, const char *condition, Nanos window, Error *error) {
    Search *search = memory_new(1, sizeof *search, error);
    if (!search)
        return NULL;
    search->index = index;
    const Trace *trace = index_trace(index);
    search->leaves.scan = (Scan){trace, .stage = "Searching"};
    bool ok = condition_compile(condition, trace_info(trace), &index_model(index)->placement,
                                &search->condition, error);
    if (ok && search->condition.kind == CONDITION_EVENT)
        ok = (search->events = event_reader_new(trace, error));
    if (ok && search->condition.kind == CONDITION_PARAMETER)
        ok = (search->crossings = crossings_new(index, &search->condition, window, error));
    if (ok)
        return search;
    search_free(search);
    return NULL;
}

void search_free(Search *search) {
    if (!search)
        return;
    event_reader_free(search->events);
    scan_end(&search->leaves.scan);
    rank_states_free(&search->leaves.ranks);
    scratch_free(&search->leaves.found);
    crossings_free(search->crossings);
    condition_free(&search->condition);
    free(search);
}

/* One visit of messages or events. */
typedef struct {
    Search *search;
    TimeRange range;
    HitVisitor visit;
    void *context;
    const Progress *progress;
    Error *error;
    uint64_t seen;
    bool cancelled;
} SearchPass;

static bool report_progress(SearchPass *pass, Nanos time) {
    TimeRange range = pass->range;
    pass->cancelled = ++pass->seen % ITEMS_PER_REPORT == 0 &&
                      !progress_step(pass->progress, "Searching", (uint64_t)(time - range.from),
                                     (uint64_t)(range.to - range.from), pass->error);
    return !pass->cancelled;
}

static bool test_flight(void *context, const Flight *flight) {
    SearchPass *pass = context;
    const Search *search = pass->search;
    if (!report_progress(pass, flight->message.send))
        return false;
    return !filter_accepts(search->condition.filter, &flight->message, flight_time(flight),
                           &index_model(search->index)->placement) ||
           pass->visit(pass->context,
                       &(Hit){flight->message.send, {TARGET_MESSAGE, .flight = *flight}});
}

static bool test_event(const SearchPass *pass, const Event *event) {
    const Search *search = pass->search;
    NodeId node = placement_node(&index_model(search->index)->placement, event->rank);
    const int64_t values[EVENT_FIELD_COUNT] = {
        [EVENT_FIELD_NAME] = event->name,
        [EVENT_FIELD_NODE] = event->rank < 0 ? RANK_FRONT_END : (int64_t)node,
        [EVENT_FIELD_RANK] = event->rank,
        [EVENT_FIELD_TIME] = event->time,
    };
    return !filter_holds(search->condition.filter, values) ||
           pass->visit(pass->context, &(Hit){event->time, {TARGET_NODE, node}, event});
}

static bool search_events(SearchPass *pass) {
    Search *search = pass->search;
    if (!event_reader_seek_time(search->events, pass->range.from, pass->error))
        return false;
    const Event *read;
    Next next;
    while ((next = event_reader_next(search->events, &read, pass->error)) == NEXT_ITEM &&
           read->time <= pass->range.to && report_progress(pass, read->time)) {
        if (read->kind != search->condition.event)
            continue;
        Event event = *read;
        if (event.kind == EVENT_LEAVE && event.name == NAME_NONE &&
            !name_leave(&search->leaves, event_reader_position(search->events) - 1, pass->progress,
                        &event.name, pass->error))
            return false;
        if (!test_event(pass, &event))
            break;
    }
    return next != NEXT_FAILED;
}

bool search_visit(Search *search, TimeRange range, HitVisitor visit, void *context,
                  const Progress *progress, Error *error) {
    TimeRange whole = index_model(search->index)->range;
    range = (TimeRange){GREATER(range.from, whole.from), LESSER(range.to, whole.to)};
    if (range.from > range.to)
        return true;
    if (search->crossings)
        return crossings_visit(search->crossings, range, visit, context, progress, error);
    SearchPass pass = {search, range, visit, context, progress, error};
    bool ok = search->events ? search_events(&pass)
                             : flights_visit(search->index, range, test_flight, &pass, error);
    return ok && !pass.cancelled;
}

static const TableColumn message_columns[] = {{"time", "Time"},
                                              {"source", "Source"},
                                              {"destination", "Destination"},
                                              {"tag", "Tag"},
                                              {"bytes", "Size"},
                                              {"hops", "Hops"},
                                              {"flight_time", "Flight time"},
                                              {"region", "Region", true},
                                              {"source_name", "From host"},
                                              {"destination_name", "To host"}};
static const TableColumn event_columns[] = {
    {"time", "Time"},       {"node", "Node"}, {"rank", "Rank"}, {"name", "Name", true},
    {"file", "File", true}, {"line", "Line"}, {"node_name"}};
static const TableColumn node_columns[] = {{"time", "Time"},
                                           {"node", "Node"},
                                           {"parameter", "Parameter", true},
                                           {"value", "Value"},
                                           {"node_name"}};
static const TableColumn link_columns[] = {
    {"time", "Time"},          {"from", "From"}, {"to", "To"}, {"parameter", "Parameter", true},
    {"value", "Value"},        {"from_name"},    {"to_name"},  {"source", "From rank"},
    {"destination", "To rank"}};

/* A network with switches adds the names of hosts and switches, and a pair's ranks. */
static const TableLayout *layout_of(const Condition *condition, const Network *network) {
    static const char sends[] = "Each is found at its send.";
    static const char events[] = "Each is a rank that enters or leaves a region, or passes a mark.";
    static const char turns[] = "Each is the first nanosecond at which the condition holds.";
    static const TableLayout layouts[][2] = {
        {{"hits", "Messages", sends, TABLE_COLUMNS_BUT(message_columns, 2)},
         {"hits", "Messages", sends, TABLE_COLUMNS(message_columns)}},
        {{"hits", "Events", events, TABLE_COLUMNS_BUT(event_columns, 1)},
         {"hits", "Events", events, TABLE_COLUMNS(event_columns)}},
        [CONDITION_PARAMETER +
            OBJECT_NODE] = {{"hits", "Crossings", turns, TABLE_COLUMNS_BUT(node_columns, 1)},
                            {"hits", "Crossings", turns, TABLE_COLUMNS(node_columns)}},
        [CONDITION_PARAMETER +
            OBJECT_CHANNEL] = {{"hits", "Crossings", turns, TABLE_COLUMNS_BUT(link_columns, 4)},
                               {"hits", "Crossings", turns, TABLE_COLUMNS_BUT(link_columns, 2)}},
        [CONDITION_PARAMETER +
            OBJECT_PAIR] = {{"hits", "Crossings", turns, TABLE_COLUMNS_BUT(link_columns, 4)},
                            {"hits", "Crossings", turns, TABLE_COLUMNS(link_columns)}},
    };
    size_t object = condition->kind == CONDITION_PARAMETER ? condition->object : 0;
    return &layouts[condition->kind + object][network_is_fabric(network)];
}

static Datum value_datum(const Hit *hit, const Names *names) {
    int64_t whole = (int64_t)fmin(round(hit->value), 0x1p62);
    switch (hit->parameter->type) {
    case TYPE_CATEGORY:
        return hit->parameter->id == PARAM_NODE_REGION ? datum_name(names, (NameId)whole)
                                                       : TEXT_DATUM(activity_names[whole]);
    case TYPE_BYTES:
        return BYTES_DATUM(whole);
    case TYPE_TIME:
        return TIME_DATUM(whole);
    case TYPE_FRACTION:
        return datum_share(hit->value, 1);
    default:
        return hit->parameter->windowed ? REAL_DATUM(hit->value) : COUNT_DATUM(whole);
    }
}

static Datum node_name(const Network *network, NodeId node) {
    return node == network->node_count ? datum_node(network, node)
                                       : datum_vertex_name(network, node);
}

/* Fills the last cells of a row, which only a network with switches shows. */
static void add_names(const Placement *placement, const Target *target, Datum *cells) {
    const Network *network = placement->network;
    if (target->kind == TARGET_MESSAGE) {
        cells[0] = node_name(network, placement_node(placement, target->flight.message.source));
        cells[1] =
            node_name(network, placement_node(placement, target->flight.message.destination));
    } else if (target->kind == TARGET_CHANNEL) {
        cells[0] = datum_vertex_name(network, network_channel_from(network, target->channel));
        cells[1] = datum_vertex_name(network, network_channel_to(network, target->channel));
    } else {
        cells[0] = node_name(network, target->node);
        cells[1] = node_name(network, target->peer);
        cells[2] = ID_DATUM(target->source);
        cells[3] = ID_DATUM(target->destination);
    }
}

static bool add_hit(const Index *index, const Hit *hit, Table *table, Error *error) {
    const Placement *placement = &index_model(index)->placement;
    const Network *network = placement->network;
    const Names *names = trace_info(index_trace(index))->names;
    const Target *target = &hit->target;
    const Message *message = &target->flight.message;
    Datum cells[TABLE_MOST_COLUMNS] = {TIME_DATUM(hit->time)}, *cell = cells + 1;
    if (target->kind == TARGET_MESSAGE) {
        *cell++ = datum_rank(message->source);
        *cell++ = datum_rank(message->destination);
        *cell++ = ID_DATUM(message->tag);
        *cell++ = BYTES_DATUM(message->bytes);
        *cell++ = COUNT_DATUM(placement_hops(placement, message->source, message->destination));
        *cell++ = TIME_DATUM(flight_time(&target->flight));
        *cell++ = datum_name(names, message->region);
    } else if (target->kind == TARGET_CHANNEL) {
        *cell++ = datum_vertex(network, network_channel_from(network, target->channel));
        *cell++ = datum_vertex(network, network_channel_to(network, target->channel));
    } else {
        *cell++ = datum_node(network, target->node);
        if (target->kind == TARGET_PAIR)
            *cell++ = datum_node(network, target->peer);
    }
    if (hit->event) {
        *cell++ = datum_rank(hit->event->rank);
        *cell++ = datum_name(names, hit->event->name);
        *cell++ = datum_name(names, hit->event->file);
        *cell++ = hit->event->line ? ID_DATUM(hit->event->line) : NO_DATUM;
    } else if (hit->parameter) {
        *cell++ = TEXT_DATUM(hit->parameter->name);
        *cell++ = value_datum(hit, names);
    }
    add_names(placement, target, cell);
    return table_add_row(table, cells, (RowLink){*target, hit->time}, error);
}

typedef struct {
    const Index *index;
    size_t limit;
    Table *table;
    Error *error;
    bool more, failed;
} HitList;

static bool list_hit(void *context, const Hit *hit) {
    HitList *list = context;
    list->more = list->limit > 0 && list->table->row_count == list->limit;
    if (list->more)
        return false;
    list->failed = !add_hit(list->index, hit, list->table, list->error);
    return !list->failed;
}

bool search_list(Search *search, size_t limit, const Progress *progress, Table *table, bool *more,
                 Error *error) {
    *table = (Table){
        .layout = layout_of(&search->condition, index_model(search->index)->placement.network)};
    HitList list = {search->index, limit, table, error};
    bool ok =
        search_visit(search, index_model(search->index)->range, list_hit, &list, progress, error) &&
        !list.failed;
    *more = list.more;
    if (!ok)
        tables_free(table, 1);
    return ok;
}
