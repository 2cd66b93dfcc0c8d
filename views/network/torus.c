/* The torus view: every link is a short segment of its own, and none crosses another. A hypercube
 * is drawn as its toroidal grids; a torus or a mesh as slices, two dimensions at a time. */
#include "base/minmax.h"
#include "network/topologies/cartesian.h"
#include "views/network/lattice.h"

#include <math.h>
#include <stdio.h>

#define MOST_STRETCH 1.3 /* of the pitch one way, to fill the area */

enum { LONGEST_UNFOLDED = 16 };

typedef struct {
    Lattice lattices[GRIDS_MOST];
    uint32_t count;
} TorusPlan;

/* Node 0 is often the hot spot, so it is rotated to the middle, where none of its links is a
 * stub. */
static LatticeAxis cube_axis(const GridAxis *grid, bool one_of_several) {
    LatticeAxis axis = {.length = grid->length, .grid = grid, .roll = (grid->length - 1) / 2};
    /* If only every other gap has links, the edge is put at an empty one, and no stubs are needed.
     */
    if (grid->length > 2 && grid->gap[grid->length - 1] == GAP_EMPTY)
        axis.roll += axis.roll % 2;
    axis.wraps = grid->gap[grid->length - 1 - axis.roll] != GAP_EMPTY;
    axis.padded = one_of_several;
    return axis;
}

/* The last gap is empty on any axis that has an empty one. */
static bool has_empty_gap(const Grid *grid) {
    return grid->columns.gap[grid->columns.length - 1] == GAP_EMPTY ||
           grid->rows.gap[grid->rows.length - 1] == GAP_EMPTY;
}

static TorusPlan plan_cube(const CubeGrids *grids) {
    TorusPlan plan = {.count = grids->count};
    for (uint32_t i = 0; i < plan.count; i++) {
        Lattice *lattice = &plan.lattices[i];
        *lattice = (Lattice){
            .axes = {cube_axis(&grids->grid[i].columns, plan.count > 1),
                     cube_axis(&grids->grid[i].rows, plan.count > 1)},
            .slice_count = 1,
        };
        if (plan.count > 1)
            snprintf(lattice->title, sizeof lattice->title, "grid %u of %u", i + 1, plan.count);
    }
    return plan;
}

static LatticeAxis ring_axis(const Network *network, uint32_t dimension, bool linked) {
    return (LatticeAxis){
        .length = cartesian_size(network, dimension),
        .stride = cartesian_stride(network, dimension),
        .dimension = linked ? (int32_t)dimension : GAP_EMPTY,
        .wraps = linked && cartesian_wraps(network, dimension),
    };
}

/* A long ring or line is folded like text: a stub at the end of a row leads to the next row. */
static TorusPlan plan_line(const Network *network) {
    LatticeAxis columns = ring_axis(network, 0, true);
    if (columns.length > LONGEST_UNFOLDED) {
        columns.length = LONGEST_UNFOLDED;
        while (columns.length * columns.length < network->node_count)
            columns.length *= 2;
        columns.wraps = true;
    }
    LatticeAxis rows = {.length = (network->node_count - 1) / columns.length + 1,
                        .stride = columns.length,
                        .dimension = GAP_EMPTY};
    return (TorusPlan){.lattices = {{.axes = {columns, rows}, .slice_count = 1}}, .count = 1};
}

/* Dimensions are drawn in pairs. If one is left over, it runs down, and dimension 0 runs across
 * without its links, which the first lattice shows. */
static TorusPlan plan_slices(const Network *network) {
    TorusPlan plan = {.count = (network->dimensions + 1) / 2};
    for (uint32_t i = 0; i < plan.count; i++) {
        bool pair = 2 * i + 1 < network->dimensions;
        uint32_t across = pair ? 2 * i : 0, down = pair ? 2 * i + 1 : 2 * i;
        Lattice *lattice = &plan.lattices[i];
        *lattice = (Lattice){
            .axes = {ring_axis(network, across, pair), ring_axis(network, down, true)},
            .slice_dimensions = ((1u << network->dimensions) - 1) & ~(1u << across | 1u << down),
            .slice_count = network->node_count / cartesian_size(network, across) /
                           cartesian_size(network, down),
        };
        if (pair)
            snprintf(lattice->title, sizeof lattice->title,
                     "links of dimensions %u (across) and %u", across, down);
        else
            snprintf(lattice->title, sizeof lattice->title, "links of dimension %u", down);
    }
    return plan;
}

/* The margins of a lattice, with the space that separates it from the next. */
static Point surround(const Scene *scene, const Lattice *lattice) {
    Point margin = lattice_margin(scene, lattice);
    double space = 8 * scene->request.scale;
    return (Point){margin.x + space, margin.y + space};
}

/* Wraps a lattice's slices to suit a panel, and gives the pitch that fills it. */
static Point fit_lattice(const Scene *scene, Lattice *lattice, Point part) {
    Point around = surround(scene, lattice), best = {0, 0};
    uint32_t best_across = 1;
    for (uint32_t across = 1; across <= lattice->slice_count; across += 1 + across / 64) {
        lattice->slices_across = across;
        Point extent = lattice_extent(lattice);
        Point pitch = {fmax(1, part.x - around.x) / extent.x,
                       fmax(1, part.y - around.y) / extent.y};

        /* Full rows are easier to count along, and worth a little size. */
        if (lattice->slice_count % across)
            pitch = (Point){0.88 * pitch.x, 0.88 * pitch.y};
        if (fmin(pitch.x, pitch.y) > fmin(best.x, best.y)) {
            best = pitch;
            best_across = across;
        }
    }
    lattice->slices_across = best_across;
    return best;
}

static Point fit_plan(const Scene *scene, TorusPlan *plan, const PanelGrid *panels) {
    Point pitch = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < plan->count; i++) {
        Point own = fit_lattice(scene, &plan->lattices[i], panel_size(panels));
        pitch = (Point){fmin(pitch.x, own.x), fmin(pitch.y, own.y)};
    }
    return pitch;
}

/* Whole pixels space the nodes evenly, where that wastes little. */
static double tidy_pitch(double pitch, double other) {
    pitch = fmin(pitch, MOST_STRETCH * other);
    return pitch >= 10 ? floor(pitch) : pitch;
}

static Point framed_size(const Scene *scene, const Lattice *lattice) {
    Point extent = lattice_extent(lattice), around = surround(scene, lattice);
    return (Point){extent.x * lattice->pitch.x + around.x, extent.y * lattice->pitch.y + around.y};
}

static void arrange(Scene *scene, TorusPlan *plan) {
    PanelGrid panels = panel_grid(scene->area, plan->count, 1);
    double best = 0;
    for (uint32_t across = 1; across <= plan->count; across++) {
        PanelGrid tried = panel_grid(scene->area, plan->count, across);
        Point pitch = fit_plan(scene, plan, &tried);
        if (fmin(pitch.x, pitch.y) > best) {
            best = fmin(pitch.x, pitch.y);
            panels = tried;
        }
    }
    Point pitch = fit_plan(scene, plan, &panels), part = panel_size(&panels), step = {0, 0};
    double tallest = 0;
    pitch = (Point){tidy_pitch(pitch.x, pitch.y), tidy_pitch(pitch.y, pitch.x)};
    scene->pitch = fmin(pitch.x, pitch.y);
    for (uint32_t i = 0; i < plan->count; i++) {
        plan->lattices[i].pitch = pitch;
        Point size = framed_size(scene, &plan->lattices[i]);
        tallest = fmax(tallest, size.y - surround(scene, &plan->lattices[i]).y);
        double padding = 24 * scene->request.scale;
        step = (Point){fmax(step.x, fmin(size.x + padding, part.x)),
                       fmax(step.y, fmin(size.y + padding, part.y))};
    }
    for (uint32_t i = 0; i < plan->count; i++) {
        Lattice *lattice = &plan->lattices[i];
        Point centre = panel_centre(&panels, i, step), extent = lattice_extent(lattice);
        Point margin = lattice_margin(scene, lattice);
        lattice->corner = (Point){centre.x + (margin.x - extent.x * pitch.x) / 2,
                                  centre.y + (margin.y - tallest) / 2};
        if (i == 0 || lattice->corner.x - margin.x < scene->left_edge)
            scene->left_edge = lattice->corner.x - margin.x;
    }
}

static bool lay_out(Scene *scene) {
    const Network *network = scene->request.network;
    bool cube = network->is_hypercube;
    if (!network_is_cartesian(network))
        return layout_refuse(scene, "torus", "draws hypercubes, tori and meshes");
    CubeGrids grids = {0};
    if (cube && !grids_build(network->dimensions, &grids, scene->error))
        return false;
    TorusPlan plan = cube                       ? plan_cube(&grids)
                     : network->dimensions == 1 ? plan_line(network)
                                                : plan_slices(network);
    arrange(scene, &plan);
    for (uint32_t i = 0; i < plan.count; i++)
        lattice_lay_out(scene, &plan.lattices[i]);
    if (grids.count > 1 && has_empty_gap(&grids.grid[grids.count - 1]) && scene->guide_count > 0)
        text_append(scene->note, sizeof scene->note, "%sdots are not links",
                    scene->note[0] ? "; " : "");
    grids_free(&grids);
    return true;
}

const ViewKind torus_view = {
    .name = "torus",
    .title = "Torus grids",
    .question =
        "Which channel is hot? Every link is a segment of its own, and none crosses another.",
    .uses = VIEW_USES_NETWORK,
    .network = &(const NetworkView){lay_out},
};
