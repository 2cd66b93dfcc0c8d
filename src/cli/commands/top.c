/* seecube top: the hottest channels, pairs and nodes, and the worst moments. */
#include "analysis/top.h"
#include "base/memory.h"
#include "cli/tables.h"
#include "network/fabric.h"
#include "text/choice.h"

enum { OPTION_BY = TABLE_OPTION_COUNT };

static const Option options[] = {
    TABLE_OPTIONS,
    [OPTION_BY] = {"by", 0, "FIGURE",
                   "rank channels by flight_time, bytes, busy_time, peak or messages"},
};

static bool run(Invocation *invocation, Error *error) {
    const char *by = invocation->values[OPTION_BY];
    TableChoice choice;
    size_t order = BY_FLIGHT_TIME;
    if (!tables_choose(invocation, &choice, error) ||
        (by && !span_choose(span_of(by), channel_order_names, CHANNEL_ORDER_COUNT, "figure", &order,
                            error)))
        return false;
    Replay *replay = command_open_excerpt(invocation, error);
    if (!replay)
        return false;
    const Index *index = replay->indexed->index;
    TopRequest request = {(ChannelOrder)order, choice.limit};
    size_t count =
        network_is_fabric(index_model(index)->placement.network) ? TOP_TABLE_COUNT : TOP_LEVELS;
    Top top;
    bool ok = top_analyse(index, request, invocation->progress, &top, error) &&
              tables_print(&choice, top.tables, count, TOP_CHANNELS,
                           (TableNotes){index, &top.totals.efficiency.span}, error);
    top_free(&top);
    replay_close(replay);
    return ok;
}

const Command top_command = {
    .name = "top",
    .arguments = "TRACE [--json | --csv] [--by FIGURE]",
    .summary = "Rank channels, pairs and nodes, and find the worst moments.",
    .details = "The tables are totals, channels, pairs, nodes, dimensions, moments, messages and\n"
               "missing_traffic. A network with switches also has levels, hosts and ranks.\n"
               "CSV holds the channels unless --table names another.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
