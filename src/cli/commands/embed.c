/* seecube embed: a hypercube's torus grids or Hamiltonian cycles, as JSON. */
#include "base/memory.h"
#include "cli/command.h"
#include "network/cycles.h"
#include "network/grids.h"
#include "text/json.h"

enum { OPTION_DIMENSION, OPTION_GRIDS, OPTION_CYCLES };

static const Option options[] = {
    [OPTION_DIMENSION] = {"dimension", 'd', "D", "the cube's dimension, 0 to 20"},
    [OPTION_GRIDS] = {"grids", 0, NULL, "a list of grids, each a list of rows of node numbers"},
    [OPTION_CYCLES] = {"cycles", 0, NULL, "a list of edge-disjoint Hamiltonian cycles"},
};

static void write_nodes(Json *json, const NodeId *bits, uint32_t count, NodeId other_bits) {
    json_begin_array(json, NULL, JSON_INLINE);
    for (uint32_t i = 0; i < count; i++)
        json_integer(json, NULL, bits[i] | other_bits);
    json_end(json);
}

static bool print_grids(uint32_t dimensions, Error *error) {
    CubeGrids grids;
    if (!grids_build(dimensions, &grids, error))
        return false;
    Json json = {stdout};
    json_begin_array(&json, NULL, JSON_LINES);
    for (uint32_t g = 0; g < grids.count; g++) {
        const Grid *grid = &grids.grid[g];
        json_begin_array(&json, NULL, JSON_LINES);
        for (uint32_t y = 0; y < grid->rows.length; y++)
            write_nodes(&json, grid->columns.bits, grid->columns.length, grid->rows.bits[y]);
        json_end(&json);
    }
    json_end(&json);
    grids_free(&grids);
    return true;
}

static bool print_cycles(uint32_t dimensions, Error *error) {
    CubeCycles cycles;
    if (!cycles_build(dimensions, &cycles, error))
        return false;
    Json json = {stdout};
    json_begin_array(&json, NULL, JSON_LINES);
    for (size_t c = 0; c < cycles.count; c++)
        write_nodes(&json, cycles.nodes + c * cycles.length, cycles.length, 0);
    json_end(&json);
    cycles_free(&cycles);
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    const char *const *values = invocation->values;
    int64_t dimensions;
    if (!values[OPTION_DIMENSION] || !number_parse_integer(span_of(values[OPTION_DIMENSION]), 0,
                                                           NETWORK_MOST_DIMENSIONS, &dimensions))
        return FAIL_USAGE(error, "embed needs --dimension, from 0 to %d (2^%d nodes)",
                          NETWORK_MOST_DIMENSIONS, NETWORK_MOST_DIMENSIONS);
    if (!values[OPTION_GRIDS] == !values[OPTION_CYCLES])
        return FAIL_USAGE(error, "embed needs one of --grids and --cycles");
    return (values[OPTION_GRIDS] ? print_grids : print_cycles)((uint32_t)dimensions, error);
}

const Command embed_command = {
    .name = "embed",
    .arguments = "--dimension D (--grids | --cycles)",
    .summary = "Print a hypercube's torus grids or Hamiltonian cycles as JSON.",
    .details = "Each grid holds every node once, and together the grids hold every link.\n"
               "An odd cube has a perfect matching left over beside its cycles.\n",
    .inputs = INPUTS_NONE,
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
