#include "views/network/lattice.h"

#include "base/minmax.h"
#include "network/topologies/cartesian.h"

#include <math.h>
#include <stdio.h>

#define NODE_SHARE 0.56 /* of the pitch, at most */

enum { MOST_DOTS = 24 }; /* in one empty gap */

/* Along an axis, a lattice is a run of slots: the places of its first slice, then of the next. */
typedef struct {
    const LatticeAxis *axis;
    uint32_t count;
    double lead;   /* in pitches, from the edge to the first slot */
    double period; /* from a slice to the next */
    double start, pitch;
    uint32_t first, end; /* the visible slots */
} Slots;

typedef struct {
    Scene *scene;
    const Lattice *lattice;
    const Network *network;
    Slots slots[2];
    double pitch; /* in pixels; the lesser of the two axes */
    NodeSize node_size;
    double breadth;
    bool names_peers; /* there is room to say where each stub leads */
} LatticeDrawing;

/* From an end node to the edge of its slice, in pitches. */
static double edge_gap(const LatticeAxis *axis) {
    return axis->wraps || axis->padded ? 0.92 : axis->length <= 4 ? 0.3 : 0.5;
}

static Slots slots_of(const Lattice *lattice, unsigned side) {
    const LatticeAxis *axis = &lattice->axes[side];
    uint32_t across = lattice->slices_across;
    uint32_t slices = side == LATTICE_COLUMNS ? across : (lattice->slice_count - 1) / across + 1;
    double between = lattice->slice_count == 1 ? 0 : side == LATTICE_ROWS ? 0.65 : 0.25;
    return (Slots){
        .axis = axis,
        .count = slices * axis->length,
        .lead = edge_gap(axis) + (side == LATTICE_ROWS ? between : between / 2),
        .period = axis->length - 1 + 2 * edge_gap(axis) + between,
        .start = side == LATTICE_COLUMNS ? lattice->corner.x : lattice->corner.y,
        .pitch = side == LATTICE_COLUMNS ? lattice->pitch.x : lattice->pitch.y,
    };
}

static double slots_extent(const Slots *slots) {
    uint32_t slices = slots->count / slots->axis->length;
    return slices * slots->period;
}

Point lattice_extent(const Lattice *lattice) {
    Slots columns = slots_of(lattice, LATTICE_COLUMNS), rows = slots_of(lattice, LATTICE_ROWS);
    return (Point){slots_extent(&columns), slots_extent(&rows)};
}

Point lattice_margin(const Scene *scene, const Lattice *lattice) {
    double text = layout_margin_text(scene);
    bool numbered = lattice->axes[LATTICE_COLUMNS].grid;
    return (Point){numbered ? 2.4 * text : 0,
                   (numbered ? 1.7 * text : 0) + (lattice->title[0] ? 1.9 * text : 0)};
}

static double slot_place(const Slots *slots, uint32_t slot) {
    uint32_t slice = slot / slots->axis->length, position = slot % slots->axis->length;
    return slots->start + (slots->lead + slice * slots->period + position) * slots->pitch;
}

/* The first slot at or after a layout coordinate; `count` if there is none. */
static uint32_t slot_from(const Slots *slots, double place) {
    double along = fmax(0, (place - slots->start) / slots->pitch - slots->lead);
    double slice = floor(along / slots->period), length = slots->axis->length;
    double position = fmin(ceil(along - slice * slots->period), length);
    return (uint32_t)fmin(slice * length + position, slots->count);
}

static uint32_t grid_position(const LatticeAxis *axis, uint32_t position) {
    return (position + axis->length - axis->roll) % axis->length;
}

static NodeId axis_share(const LatticeAxis *axis, uint32_t position) {
    return axis->grid ? axis->grid->bits[grid_position(axis, position)] : position * axis->stride;
}

/* The dimension of the links in the gap after a position or before it. */
static int32_t axis_gap(const LatticeAxis *axis, uint32_t position, bool forward) {
    uint32_t gap = forward ? position : (position + axis->length - 1) % axis->length;
    if (gap == axis->length - 1 && !axis->wraps)
        return GAP_EMPTY;
    return axis->grid ? axis->grid->gap[grid_position(axis, gap)] : axis->dimension;
}

/* The channel that leaves a node through a gap, or CHANNEL_NONE. */
static ChannelId gap_channel(const Network *network, NodeId node, int32_t gap, bool forward) {
    return gap == GAP_EMPTY ? CHANNEL_NONE
                            : cartesian_channel(network, node, (uint32_t)gap, forward);
}

static NodeId slice_first_node(const LatticeDrawing *drawing, uint32_t slice) {
    const Network *network = drawing->network;
    NodeId node = 0;
    for (uint32_t left = drawing->lattice->slice_dimensions; left; left &= left - 1) {
        uint32_t dimension = (uint32_t)__builtin_ctz(left);
        node += slice % cartesian_size(network, dimension) * cartesian_stride(network, dimension);
        slice /= cartesian_size(network, dimension);
    }
    return node;
}

/* What is at one slot of each axis. */
typedef struct {
    NodeId node;
    uint32_t position[2];
} Site;

static bool site_at(const LatticeDrawing *drawing, uint32_t column, uint32_t row, Site *site) {
    const Lattice *lattice = drawing->lattice;
    const LatticeAxis *columns = &lattice->axes[LATTICE_COLUMNS];
    const LatticeAxis *rows = &lattice->axes[LATTICE_ROWS];
    uint32_t slice = row / rows->length * lattice->slices_across + column / columns->length;
    *site = (Site){.position = {column % columns->length, row % rows->length}};
    site->node = slice_first_node(drawing, slice) + axis_share(columns, site->position[0]) +
                 axis_share(rows, site->position[1]);
    return slice < lattice->slice_count && site->node < drawing->network->node_count;
}

static ChannelId site_channel(const LatticeDrawing *drawing, const Site *site, unsigned side,
                              bool forward) {
    int32_t gap = axis_gap(&drawing->lattice->axes[side], site->position[side], forward);
    return gap_channel(drawing->network, site->node, gap, forward);
}

static Point moved(Point point, unsigned side, double distance) {
    return side == LATTICE_COLUMNS ? (Point){point.x + distance, point.y}
                                   : (Point){point.x, point.y + distance};
}

/* The channel that leaves a node, and at the edge of a slice also the one that comes back. */
static void draw_exit(const LatticeDrawing *drawing, const Site *site, Point place, unsigned side,
                      bool forward) {
    Scene *scene = drawing->scene;
    ChannelId channel = site_channel(drawing, site, side, forward);
    if (channel == CHANNEL_NONE)
        return;
    const Slots *slots = &drawing->slots[side];
    double sign = forward ? 1 : -1;
    double half =
        (side == LATTICE_COLUMNS ? drawing->node_size.width : drawing->node_size.height) / 2;
    double clear = half + floor(fmin(0.035 * drawing->pitch + 0.6, 6 * scene->request.scale));
    Point next = scene_snap(scene, moved(place, side, sign * slots->pitch));
    Point from = moved(scene_snap(scene, place), side, sign * clear);
    Point to = moved(next, side, -sign * clear);
    NodeId peer = network_channel_to(drawing->network, channel);

    /* The last row of a folded ring may end short of the edge. */
    bool folded_end = drawing->network->dimensions == 1 && forward && peer < site->node;
    if (site->position[side] != (forward ? slots->axis->length - 1 : 0) && !folded_end) {
        scene_channel(scene, channel, figure_arrow(from, to, drawing->breadth, FIGURE_KEEP_RIGHT));
        return;
    }
    if (drawing->names_peers) {
        Point name = scene_snap(scene, moved(place, side, sign * 0.79 * slots->pitch));
        to = moved(scene_snap(scene, moved(place, side, sign * 0.66 * slots->pitch)), side,
                   sign / 2);
        scene_caption(scene, name, 0.85 * scene->label_size, ALIGN_CENTRE, false, "%s",
                      label_text(drawing->network, peer, scene->request.labels).text);
    }
    scene_channel(scene, channel, figure_arrow(from, to, drawing->breadth, FIGURE_KEEP_RIGHT));
    scene_channel(scene, network_channel_between(drawing->network, peer, site->node),
                  figure_arrow(to, from, drawing->breadth, FIGURE_KEEP_RIGHT));
}

/* Where a grid of a hypercube has no link, dots carry on its rows and columns. */
static void draw_empty_gap(const LatticeDrawing *drawing, const Site *site, Point place,
                           unsigned side) {
    Scene *scene = drawing->scene;
    const Slots *slots = &drawing->slots[side];
    const LatticeAxis *axis = slots->axis;
    if (!axis->padded || site->position[side] + 1 == axis->length ||
        axis_gap(axis, site->position[side], true) != GAP_EMPTY)
        return;
    double scale = scene->request.scale, dot = 2 * fmax(1, round(scale));
    int count = (int)CLAMPED(slots->pitch * scene->request.camera.zoom / (7 * scale), 2, MOST_DOTS);
    for (int i = 1; i < count; i++) {
        Point at = scene_snap(scene, moved(place, side, slots->pitch * i / count));
        Figure figure = figure_box((Point){at.x + 0.5, at.y + 0.5}, dot, dot, 0);
        figure.flags |= FIGURE_SOLID;
        scene_guide(scene, figure);
    }
}

/* The size of numbers beside nodes that are too small to hold them, or 0 if those do not fit
 * either. */
static double outer_label_size(const LatticeDrawing *drawing) {
    const Scene *scene = drawing->scene;
    Point ems = label_extent(drawing->network, scene->request.labels),
          pitch = drawing->lattice->pitch;
    double zoom = scene->request.camera.zoom, scale = scene->request.scale;
    double size =
        fmin(fmin(0.55 * pitch.x * zoom / ems.x, 0.42 * pitch.y * zoom / ems.y), 9.5 * scale);
    size = fmin(size, 0.3 * pitch.x * zoom); /* short numbers must not crowd the arrows either */
    bool wanted = scene->label_size == 0 && scene->request.labels != LABELS_NONE &&
                  label_lines(drawing->network, 0, scene->request.labels).count == 1;
    return wanted && size >= layout_least_label(scene) ? floor(2 * size) / 2 : 0;
}

/* Above the node and to its right, clear of all but the broadest arrows. */
static void draw_outer_label(const LatticeDrawing *drawing, NodeId node, Point centre,
                             double size) {
    double clear = fmax(drawing->node_size.width / 2, 0.55 * drawing->breadth) + 1;
    scene_caption(drawing->scene, (Point){centre.x + clear, centre.y - clear - 0.4 * size}, size,
                  ALIGN_LEFT, false, "%s",
                  label_text(drawing->network, node, drawing->scene->request.labels).text);
}

static void draw_sites(LatticeDrawing *drawing) {
    Scene *scene = drawing->scene;
    const Slots *columns = &drawing->slots[LATTICE_COLUMNS], *rows = &drawing->slots[LATTICE_ROWS];
    drawing->node_size = layout_node_size(scene, drawing->pitch, NODE_SHARE);
    drawing->breadth = layout_breadth(scene, drawing->pitch);
    drawing->names_peers = scene->label_size > 0 &&
                           drawing->node_size.width < 0.29 * drawing->pitch &&
                           label_lines(drawing->network, 0, scene->request.labels).count == 1;
    double outer_size = outer_label_size(drawing);
    for (uint32_t row = rows->first; row < rows->end; row++)
        for (uint32_t column = columns->first; column < columns->end; column++) {
            Site site;
            if (!site_at(drawing, column, row, &site))
                continue;
            Point place = {slot_place(columns, column), slot_place(rows, row)};
            layout_node(scene, site.node, scene_snap(scene, place), drawing->node_size);
            for (unsigned way = 0; way < 4; way++)
                draw_exit(drawing, &site, place, way / 2, way % 2);
            for (unsigned side = 0; side < 2; side++)
                draw_empty_gap(drawing, &site, place, side);
            if (outer_size > 0)
                draw_outer_label(drawing, site.node, scene_snap(scene, place), outer_size);
        }
}

static void add_members(const LatticeDrawing *drawing, uint32_t column, uint32_t row) {
    Site site;
    if (!site_at(drawing, column, row, &site))
        return;
    scene_add_member(drawing->scene, LAYER_NODES, site.node);
    for (unsigned way = 0; way < 4; way++) {
        ChannelId channel = site_channel(drawing, &site, way / 2, way % 2);
        if (channel != CHANNEL_NONE)
            scene_add_member(drawing->scene, LAYER_CHANNELS, channel);
    }
}

/* Slots that share a cell. */
typedef struct {
    uint32_t first, end;
    double from, to; /* in layout coordinates */
} Band;

/* The band that holds a slot. A band is part of one slice, or else whole slices. */
static Band band_at(const Slots *slots, uint32_t slot, uint32_t side) {
    uint32_t length = slots->axis->length;
    Band band;
    if (side <= length) {
        band.first = slot - slot % length % side;
        band.end = LESSER(band.first + side, slot - slot % length + length);
    } else {
        side = (uint32_t)ceil(side / slots->period) * length;
        band.first = slot - slot % side;
        band.end = LESSER(band.first + side, slots->count);
    }
    band.from = slot_place(slots, band.first) - slots->pitch / 2;
    band.to = slot_place(slots, band.end - 1) + slots->pitch / 2;
    return band;
}

static void draw_aggregates(const LatticeDrawing *drawing) {
    const Slots *columns = &drawing->slots[LATTICE_COLUMNS], *rows = &drawing->slots[LATTICE_ROWS];
    uint32_t side = layout_aggregate_side(drawing->scene, drawing->pitch);
    for (Band down = {.end = rows->first}; down.end < rows->end;) {
        down = band_at(rows, down.end, side);
        for (Band along = {.end = columns->first}; along.end < columns->end;) {
            along = band_at(columns, along.end, side);
            for (uint32_t row = down.first; row < down.end; row++)
                for (uint32_t column = along.first; column < along.end; column++)
                    add_members(drawing, column, row);
            layout_aggregate_cell(drawing->scene,
                                  (Bounds){along.from, down.from, along.to, down.to});
        }
    }
}

/* Each gap's dimension, in the margin, or at the edge of the picture if that is out of sight. */
static void draw_gap_numbers(const LatticeDrawing *drawing, unsigned side) {
    Scene *scene = drawing->scene;
    const Slots *slots = &drawing->slots[side];
    double size = fmin(layout_margin_text(scene), 0.66 * drawing->pitch);
    Point corner = scene_place(scene, drawing->lattice->corner),
          extent = lattice_extent(drawing->lattice);
    bool along_top = side == LATTICE_COLUMNS, roomy = drawing->pitch > 3 * size;
    double margin = along_top ? corner.y - 0.85 * size : corner.x - (roomy ? 1.2 : 0.9) * size;
    double depth =
        along_top ? extent.y * drawing->lattice->pitch.y : extent.x * drawing->lattice->pitch.x;
    double edge = (along_top ? 0.7 : 1.1) * size;
    if (size < 7.5 || margin + depth * scene->request.camera.zoom < 3 * edge)
        return;
    if (drawing->network->dimensions)
        snprintf(scene->note, sizeof scene->note, "margins give each link's dimension");
    for (uint32_t slot = slots->first; slot <= slots->end && slots->first < slots->end; slot++) {
        bool last = slot == slots->count;
        int32_t gap = axis_gap(slots->axis, last ? slot - 1 : slot, last);
        if (gap == GAP_EMPTY)
            continue;
        double place = slot_place(slots, slot - last) + (last ? 0.5 : -0.5) * slots->pitch;
        Point at = scene_snap(scene, (Point){place, place});
        *(along_top ? &at.y : &at.x) = fmax(margin, edge);
        scene_caption(scene, at, size, ALIGN_CENTRE, margin < edge, "%s%d", roomy ? "d" : "", gap);
    }
}

static void draw_slice_name(const LatticeDrawing *drawing, uint32_t slice, Point corner) {
    double size = fmin(layout_margin_text(drawing->scene), 0.42 * drawing->pitch);
    if (size < 7.5 || drawing->lattice->slice_count == 1)
        return;
    const Network *network = drawing->network;
    NodeId node = slice_first_node(drawing, slice);
    char name[64] = "";
    for (uint32_t dimension = 0; dimension < network->dimensions; dimension++) {
        text_append(name, sizeof name, dimension ? ", " : "(");
        if (drawing->lattice->slice_dimensions >> dimension & 1)
            text_append(name, sizeof name, "%u", cartesian_coordinate(network, node, dimension));
        else
            text_append(name, sizeof name, "∗");
    }
    scene_caption(drawing->scene, (Point){corner.x + 2, corner.y - 0.75 * size}, size, ALIGN_LEFT,
                  false, "%s)", name);
}

static void draw_panels(const LatticeDrawing *drawing) {
    const Slots *columns = &drawing->slots[LATTICE_COLUMNS], *rows = &drawing->slots[LATTICE_ROWS];
    uint32_t width = columns->axis->length, height = rows->axis->length;
    Point reach = {edge_gap(columns->axis) * columns->pitch, edge_gap(rows->axis) * rows->pitch};
    for (uint32_t y = rows->first / height; y * height < rows->end; y++)
        for (uint32_t x = columns->first / width; x * width < columns->end; x++) {
            uint32_t slice = y * drawing->lattice->slices_across + x;
            if (slice >= drawing->lattice->slice_count)
                return;
            Point from =
                scene_snap(drawing->scene, (Point){slot_place(columns, x * width) - reach.x,
                                                   slot_place(rows, y * height) - reach.y});
            Point to = scene_snap(drawing->scene,
                                  (Point){slot_place(columns, (x + 1) * width - 1) + reach.x,
                                          slot_place(rows, (y + 1) * height - 1) + reach.y});
            double corner = fmin(8 * drawing->scene->request.scale, 0.3 * drawing->pitch);
            scene_guide(drawing->scene, figure_box(point_between(from, to, 0.5), to.x - from.x + 1,
                                                   to.y - from.y + 1, corner));
            draw_slice_name(drawing, slice, from);
        }
}

void lattice_lay_out(Scene *scene, const Lattice *lattice) {
    LatticeDrawing drawing = {
        .scene = scene, .lattice = lattice, .network = scene->request.network};
    drawing.pitch = fmin(lattice->pitch.x, lattice->pitch.y) * scene->request.camera.zoom;
    Bounds visible = scene_visible(scene);
    const double from[] = {visible.left, visible.top}, to[] = {visible.right, visible.bottom};
    for (unsigned side = 0; side < 2; side++) {
        Slots slots = slots_of(lattice, side);
        slots.first = slot_from(&slots, from[side] - 2 * slots.pitch);
        slots.end = slot_from(&slots, to[side] + 2 * slots.pitch);
        drawing.slots[side] = slots;
    }
    bool aggregated = drawing.pitch < layout_least_pitch(scene);
    if (aggregated) {
        draw_aggregates(&drawing);
    } else {
        draw_panels(&drawing);
        draw_sites(&drawing);
        for (unsigned side = 0; side < 2 && lattice->axes[side].grid; side++)
            draw_gap_numbers(&drawing, side);
    }
    double text = layout_margin_text(scene);
    Point at = scene_place(scene, lattice->corner);
    at.y += aggregated ? -text : 0.9 * text - lattice_margin(scene, lattice).y;
    if (lattice->title[0])
        scene_caption(scene, at, text, ALIGN_LEFT, false, "%s", lattice->title);
}
