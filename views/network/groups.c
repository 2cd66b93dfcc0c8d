/* The groups view, for dragonflies. A small one is a ring of lines. A large one is a matrix of the
 * global links, and a panel for each group, in which a row is a router: its links to the others,
 * its hosts' links up and down, and the hosts. */
#include "base/memory.h"
#include "network/fabric.h"
#include "views/network/cell_grid.h"
#include "views/network/glyphs.h"
#include "views/network/group_ring.h"
#include "views/network/network_view.h"

#include <stdlib.h>

enum {
    HEADING = 30,
    PANEL_SPACE = 22,
    BLOCK_SPACE = 4,
    NAME_MARGIN = 46,
    LARGEST_CELL = 44
}; /* scale 1 */

typedef enum {
    BLOCK_LOCAL,
    BLOCK_CHASSIS,
    BLOCK_UP,
    BLOCK_DOWN,
    BLOCK_HOSTS,
    BLOCK_COUNT
} GroupBlock;

/* Lengths are in layout coordinates. */
typedef struct {
    Scene *scene;
    const Dragonfly *fly;
    uint32_t *groups; /* those in the part */
    uint32_t group_count, rows, columns[BLOCK_COUNT];
    PanelGrid panels;
    Point cell, panel;
    double unit, margin; /* the scale of the spaces, and the room for routers' names */
    CellGrid grid;
} GroupMatrices;

static VertexId router_at(const GroupMatrices *self, uint32_t group, uint32_t row) {
    return self->scene->request.network->node_count + group * self->rows + row;
}

static void list_groups(GroupMatrices *self) {
    for (uint32_t group = 0; group < self->fly->groups; group++) {
        bool used = false;
        for (uint32_t row = 0; row < self->rows; row++)
            used |= part_has_vertex(&self->scene->request.part, router_at(self, group, row));
        if (used)
            self->groups[self->group_count++] = group;
    }
}

static int compare_groups(const void *one, const void *other) {
    return COMPARED(*(const uint32_t *)one, *(const uint32_t *)other);
}

static void list_global_links(GroupMatrices *self, uint32_t row, VertexId router) {
    const Network *network = self->scene->request.network;
    uint32_t count;
    const ChannelId *own = fabric_channels_of(network, router, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (network_channel_dimension(network, own[i]) != DRAGONFLY_GLOBAL_LINK ||
            !part_has_channel(&self->scene->request.part, own[i]))
            continue;
        uint32_t group = (network_channel_to(network, own[i]) - network->node_count) / self->rows;
        const uint32_t *found =
            bsearch(&group, self->groups, self->group_count, sizeof group, compare_groups);
        if (found)
            cell_grid_set(&self->grid, (uint32_t)(found - self->groups), row, own[i]);
    }
}

static void draw_global_links(GroupMatrices *self, Bounds bounds) {
    Scene *scene = self->scene;
    uint32_t count = self->group_count;
    if (!cell_grid_begin(&self->grid, scene, count, count))
        return;
    for (uint32_t row = 0; row < count; row++)
        for (uint32_t router = 0; router < self->rows; router++)
            list_global_links(self, row, router_at(self, self->groups[row], router));
    cell_grid_draw(&self->grid, scene, LAYER_CHANNELS, bounds);
    bounds = glyph_place(scene, bounds);
    double size = layout_margin_text(scene), pitch = (bounds.right - bounds.left) / count;
    scene_name(scene, (Point){(bounds.left + bounds.right) / 2, bounds.top - 2.6 * size},
               1.1 * size, "global links, from row to column");
    uint32_t step = (uint32_t)ceil((count > 100 ? 2.3 : 1.6) * size / fmax(pitch, 0.01));
    for (uint32_t i = 0; i < count; i += step) {
        scene_caption(scene, (Point){bounds.left + (i + 0.5) * pitch, bounds.top - 0.9 * size},
                      size, ALIGN_CENTRE, false, "%u", self->groups[i]);
        scene_caption(scene, (Point){bounds.left - 0.5 * size, bounds.top + (i + 0.5) * pitch},
                      size, ALIGN_RIGHT, false, "%u", self->groups[i]);
    }
}

/* The channel or the host in a cell; CHANNEL_NONE if there is none in the part. */
static uint32_t cell_object(const GroupMatrices *self, GroupBlock block, uint32_t group,
                            uint32_t row, uint32_t column) {
    const SceneRequest *request = &self->scene->request;
    uint32_t routers = self->fly->routers;
    VertexId router = router_at(self, group, row);
    VertexId peer = (group * self->rows + row) * self->fly->nodes + column;
    if (block == BLOCK_HOSTS)
        return part_has_vertex(&request->part, peer) ? peer : CHANNEL_NONE;
    if (block == BLOCK_LOCAL)
        peer = router_at(self, group, row / routers * routers + column);
    if (block == BLOCK_CHASSIS)
        peer = router_at(self, group, column * routers + row % routers);
    ChannelId channel = network_channel_between(request->network, router, peer);
    if (channel == CHANNEL_NONE || !part_has_channel(&request->part, channel))
        return CHANNEL_NONE;
    return block == BLOCK_UP ? fabric_reverse(channel) : channel;
}

static void name_block(const GroupMatrices *self, GroupBlock block, Bounds bounds, bool top_row) {
    static const char *const names[BLOCK_COUNT][2] = {
        {"to router", "local"}, {"to chassis", "c"}, {"up", "↑"}, {"down", "↓"}, {"hosts", "h"}};
    Scene *scene = self->scene;
    double size = 9.5 * scene->request.scale;
    bounds = glyph_place(scene, bounds);
    bool brief = glyph_text_ems(names[block][0]) * size > 1.15 * (bounds.right - bounds.left);

    /* Where a heading has no room for these names, only the top row of panels has them, above it.
     */
    bool fits = self->unit * scene->request.camera.zoom > 0.8 * scene->request.scale;
    if (!fits)
        bounds.top -= 0.8 * HEADING * self->unit * scene->request.camera.zoom;
    if (fits || top_row)
        scene_caption(scene, (Point){(bounds.left + bounds.right) / 2, bounds.top - 0.75 * size},
                      size, ALIGN_CENTRE, false, "%s", names[block][brief]);
}

static void name_panel(const GroupMatrices *self, uint32_t group, Bounds bounds) {
    Scene *scene = self->scene;
    double zoom = scene->request.camera.zoom, size = 9.5 * scene->request.scale;
    double heading = fmin(self->unit * zoom, scene->request.scale) * HEADING;
    bounds = glyph_place(scene, bounds);
    if (heading > size && bounds.right - bounds.left > 4.5 * size)
        scene_name(
            scene,
            (Point){(bounds.left + bounds.right) / 2,
                    bounds.top -
                        (heading > 0.8 * HEADING * scene->request.scale ? 0.7 : 0.4) * heading},
            1.1 * size, "group %u", group);
    double room = (self->margin + PANEL_SPACE * self->unit) * zoom;
    for (uint32_t row = 0;
         scene->request.labels != LABELS_NONE && self->cell.y * zoom >= size && row < self->rows;
         row++) {
        VertexName name = network_name(scene->request.network, router_at(self, group, row));
        if ((glyph_text_ems(name.text) + 0.8) * size <= room)
            scene_caption(
                scene,
                (Point){bounds.left - 0.5 * size, bounds.top + (row + 0.5) * self->cell.y * zoom},
                size, ALIGN_RIGHT, false, "%s", name.text);
    }
}

static void draw_group(GroupMatrices *self, uint32_t group, Point centre) {
    Bounds whole = bounds_about(centre, self->panel.x, self->panel.y);
    if (!bounds_overlap(whole, scene_visible(self->scene)))
        return;
    Bounds bounds = {whole.left + self->margin + PANEL_SPACE * self->unit,
                     whole.top + HEADING * self->unit, whole.right};
    bounds.bottom = bounds.top + self->rows * self->cell.y;
    name_panel(self, group, bounds);
    for (GroupBlock block = 0; block < BLOCK_COUNT; block++) {
        uint32_t columns = self->columns[block];
        if (!columns || !cell_grid_begin(&self->grid, self->scene, columns, self->rows))
            continue;
        for (uint32_t row = 0; row < self->rows; row++)
            for (uint32_t column = 0; column < columns; column++) {
                uint32_t object = cell_object(self, block, group, row, column);
                if (object != CHANNEL_NONE)
                    cell_grid_set(&self->grid, column, row, object);
            }
        bounds.right = bounds.left + columns * self->cell.x;
        cell_grid_draw(&self->grid, self->scene,
                       block == BLOCK_HOSTS ? LAYER_NODES : LAYER_CHANNELS, bounds);
        name_block(self, block, bounds, group <= self->groups[self->panels.across - 1]);
        bounds.left = bounds.right + BLOCK_SPACE * self->unit;
    }
}

static void fit_panels(GroupMatrices *self, Bounds area, uint32_t across) {
    double scale = self->scene->request.scale, columns = 0;
    for (GroupBlock block = 0; block < BLOCK_COUNT; block++)
        columns += self->columns[block];
    self->panels = panel_grid(area, self->group_count, across);
    Point room = panel_size(&self->panels);
    self->unit = fmin(scale, fmin(room.x / 150, room.y / 125));
    self->margin = room.y / self->rows > 14 * scale && room.x > 220 * scale
                       ? (NAME_MARGIN - PANEL_SPACE) * scale
                       : 0;
    Point spaces = {self->margin + (PANEL_SPACE + (BLOCK_COUNT - 1) * BLOCK_SPACE) * self->unit,
                    (HEADING + PANEL_SPACE / 4.0) * self->unit};
    Point cell = {(room.x - spaces.x) / columns,
                  fmin((room.y - spaces.y) / self->rows, LARGEST_CELL * scale)};
    self->cell = (Point){fmin(cell.x, 2.5 * cell.y), fmin(cell.y, 1.6 * cell.x)};
    self->panel = (Point){spaces.x + columns * self->cell.x, spaces.y + self->rows * self->cell.y};
}

static void draw_matrices(GroupMatrices *self) {
    Scene *scene = self->scene;
    Bounds area = layout_inner_area(scene);
    double scale = scene->request.scale, zoom = scene->request.camera.zoom;
    list_groups(self);
    if (self->group_count > 1) {
        double width = area.right - area.left, margin = fmin(24 * scale, 0.05 * width);
        double side = fmin(fmin(0.27 * width, 0.8 * (area.bottom - area.top)),
                           fmax(self->group_count * 30, 180) * scale);
        draw_global_links(
            self, bounds_about((Point){area.left + margin + side / 2, layout_centre(scene).y}, side,
                               side));
        area.left += side + 1.5 * margin;
    }
    area.top += fmin(12 * scale, 0.05 * (area.bottom - area.top));
    uint32_t best_across = 1;
    double best = 0;
    for (uint32_t across = 1; across <= self->group_count; across++) {
        fit_panels(self, area, across);
        if (self->cell.x * self->cell.y > best) {
            best = self->cell.x * self->cell.y;
            best_across = across;
        }
    }
    fit_panels(self, area, best_across);
    scene->pitch = fmin(self->cell.x, self->cell.y);
    glyph_fit_names(scene, self->cell.x * zoom - 2, self->cell.y * zoom - 2);
    for (uint32_t i = 0; i < self->group_count; i++)
        draw_group(self, self->groups[i], panel_centre(&self->panels, i, self->panel));
    cell_grid_explain(&self->grid, scene,
                      "; a router's row has local links, host links up and down, and hosts");
}

static bool lay_out(Scene *scene) {
    const Dragonfly *fly = network_dragonfly(scene->request.network);
    if (!fly)
        return layout_refuse(scene, "groups", "needs a dragonfly");
    if (group_ring_draw(scene, fly))
        return true;
    GroupMatrices self = {
        scene,
        fly,
        memory_new(fly->groups, sizeof *self.groups, scene->error),
        .rows = fly->chassis * fly->routers,
        .columns = {fly->routers > 1 ? fly->routers : 0, fly->chassis > 1 ? fly->chassis : 0,
                    fly->nodes, fly->nodes, fly->nodes},
    };
    if (!self.groups)
        return false;
    draw_matrices(&self);
    free(self.groups);
    cell_grid_free(&self.grid);
    return true;
}

const ViewKind groups_view = {
    .name = "groups",
    .title = "Groups",
    .question = "Is a dragonfly busy between its groups, within them or at the hosts?",
    .uses = VIEW_USES_NETWORK,
    .shape = SHAPE_SQUARE,
    .network = &(const NetworkView){lay_out},
};
