#include "analysis/waits/waits.h"

#include "analysis/waits/sweep.h"
#include "analysis/walk.h"

static const TableColumn kind_columns[] = {
    {"kind", "Kind", true}, {"time", "Time"}, {"share", "Share"}, {"waits", "Waits"}};
static const TableColumn cause_columns[] = {
    {"node", "Node"},   {"region", "Region", true}, {"kind", "Kind", true}, {"time", "Waiting"},
    {"share", "Share"}, {"worst_at", "Worst at"},   {"rank", "Rank"},       SOURCE_COLUMNS,
};
static const TableColumn part_columns[] = {
    {"part", "Part", true}, {"time", "Time"}, {"share", "Share"}};
static const TableColumn node_columns[] = {
    {"node", "Node"}, {"time", "Time"}, {"share", "Share"}, {"rank", "Rank"}};
static const TableColumn region_columns[] = {
    {"region", "Region", true}, {"time", "Time"}, {"share", "Share"}, SOURCE_COLUMNS};
static const TableColumn blocked_columns[] = {
    {"rank", "Rank"},           {"node", "Node"},   {"activity", "Activity", true},
    {"region", "Region", true}, {"since", "Since"}, {"waits_for", "Waits for"},
    {"which", "Which", true},   {"cycle", "Cycle"},
};
static const TableColumn cycle_columns[] = {
    {"cycle", "Cycle"},           {"order", "Each waits for the next", true},
    {"ranks", "Ranks"},           {"since", "Since"},
    {"behind", "Others held up"},
};
static const TableColumn segment_columns[] = {{"start", "Start"},
                                              {"time", "Time"},
                                              {"kind", "Kind", true},
                                              {"rank", "Rank"},
                                              {"peer", "To rank"}};

static const TableLayout layouts[WAITS_TABLE_COUNT] = {
    [WAITS_KINDS] = {"kinds", "Why ranks waited",
                     "Summed over ranks. The shares are of all blocked time: waiting, sending and "
                     "in collectives.",
                     TABLE_COLUMNS(kind_columns)},
    [WAITS_CAUSES] = {"causes", "Who made them wait",
                      "Waiting for a latecomer is charged to the rank at the head of the chain, in "
                      "the region where it was meanwhile. Time in transit is charged to the "
                      "sender, and the rest to the rank that waited.",
                      TABLE_COLUMNS(cause_columns)},
    [WAITS_PATH] = {"path", "The critical path",
                    "The chain of work and messages that ends with the run. Only time saved on it "
                    "can shorten the run.",
                    TABLE_COLUMNS(part_columns)},
    [WAITS_PATH_NODES] = {"path_nodes", "The critical path by rank", "",
                          TABLE_COLUMNS(node_columns)},
    [WAITS_PATH_REGIONS] = {"path_regions", "The critical path by region", "",
                            TABLE_COLUMNS(region_columns)},
    [WAITS_BLOCKED] =
        {"blocked", "Blocked at the end",
         "Ranks in a cycle wait for one another: a deadlock, unless the trace was cut short.",
         TABLE_COLUMNS(blocked_columns)},
    [WAITS_CYCLES] = {"cycles", "Cycles of waiting", "", TABLE_COLUMNS(cycle_columns)},
};

bool waits_analyse_as(const Index *index, const WaitsRequest *request, const Progress *progress,
                      Waits *waits, Error *error) {
    *waits = (Waits){0};
    for (size_t i = 0; i < WAITS_TABLE_COUNT; i++)
        waits->tables[i].layout = &layouts[i];
    bool ok = waits_sweep(index, request, progress, waits, error);
    if (!ok)
        waits_free(waits);
    return ok;
}

bool waits_analyse_contention(const Index *index, size_t limit, const Progress *progress,
                              Waits *waits, Contention *contention, Error *error) {
    return waits_analyse_as(index, &(WaitsRequest){limit, contention}, progress, waits, error);
}

bool waits_analyse(const Index *index, size_t limit, const Progress *progress, Waits *waits,
                   Error *error) {
    return waits_analyse_as(index, &(WaitsRequest){limit}, progress, waits, error);
}

void waits_free(Waits *waits) {
    tables_free(waits->tables, WAITS_TABLE_COUNT);
    scratch_free(&waits->path.segments);
}

bool waits_list_path(const Index *index, const Waits *waits, size_t limit, Table *table,
                     Error *error) {
    static const char *const kinds[] = {"work", "message", "release"};
    static const TableLayout layout = {"segments", "The critical path, step by step", "",
                                       TABLE_COLUMNS(segment_columns)};
    const Placement *placement = &index_model(index)->placement;
    *table = (Table){&layout};
    size_t count = table_limit(table, path_count(&waits->path), limit);
    for (size_t i = 0; i < count; i++) {
        const PathSegment *segment = &path_segments(&waits->path)[i];
        Datum cells[] = {
            TIME_DATUM(segment->time.from),
            TIME_DATUM(segment->time.to - segment->time.from),
            TEXT_DATUM(kinds[segment->kind]),
            datum_rank(segment->rank),
            segment->kind == SEGMENT_RANK ? NO_DATUM : datum_rank(segment->peer),
        };
        RowLink link = {{TARGET_NODE, placement_node(placement, segment->rank)},
                        segment->time.from};
        if (!table_add_row(table, cells, link, error))
            return false;
    }
    return true;
}
