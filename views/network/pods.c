/* The pods view: a matrix of links for each pod and level. The hosts lie in a band across the
 * middle, with the channels that go up above them and those that come down below. A column is a
 * switch, and a row is one of its hosts or one of its links upwards. */
#include "base/memory.h"
#include "views/network/cell_grid.h"
#include "views/network/fabric_map.h"
#include "views/network/glyphs.h"
#include "views/network/network_view.h"

#include <stdio.h>
#include <stdlib.h>

enum { MARGIN = 96, NAME_LINE = 15, BAND_SPACE = 6, POD_SPACE = 7, LEAST_BAND = 15 }; /* scale 1 */
enum { WIDEST_CELL = 320, TALLEST_CELL = 64, MOST_SHELVES = 8 };

/* The links upwards of the switches that one pod has at one level. */
typedef struct {
    uint32_t first, count; /* in PodLayout's `members` */
    uint32_t rows;
    bool by_peer; /* a row is one switch at the far end, and not just the nth link of each */
} PodBlock;

typedef struct {
    uint32_t rows;
    double up, down, height; /* the tops of its two halves within a shelf, and the height of each */
} PodBand;

/* Lengths are in layout coordinates. Pods stand side by side on shelves. */
typedef struct {
    Scene *scene;
    const FabricMap *map;
    VertexId *members; /* the switches, by pod and then by level */
    PodBlock *blocks;  /* by pod and then by level, from 0; that of level 0 is not used */
    PodBand *bands;    /* by level; that of level 0 has the hosts' links */
    ChannelId *channels;
    uint32_t *peer_rows; /* by place in the map: the first row of that peer in a block */
    uint32_t leaf_width; /* in columns */
    uint32_t across, shelves;
    Point cell;
    double hosts_top, shelf_height, margin, pod_space;
    CellGrid grid;
} PodLayout;

static PodBlock *block_at(const PodLayout *pods, uint32_t pod, uint32_t level) {
    return &pods->blocks[(size_t)pod * (pods->map->height + 1) + level];
}

/* A link within a level counts as going up from the earlier of its switches. */
static uint32_t list_uplinks(const PodLayout *pods, VertexId vertex) {
    const FabricMap *map = pods->map;
    uint32_t count, found = 0;
    const ChannelId *own = fabric_channels_of(map->network, vertex, &count);
    for (uint32_t i = 0; i < count; i++) {
        VertexId peer = network_channel_to(map->network, own[i]);
        if (part_has_channel(map->part, own[i]) && peer >= map->network->node_count &&
            map->places[peer] > map->places[vertex])
            pods->channels[found++] = own[i];
    }
    return found;
}

static uint32_t peer_place(const PodLayout *pods, uint32_t link) {
    return pods->map->places[network_channel_to(pods->map->network, pods->channels[link])];
}

/* Which of the parallel cables to its peer a listed link is, given the answer for the one before.
 */
static uint32_t parallel_number(const PodLayout *pods, uint32_t link, uint32_t before) {
    return link && peer_place(pods, link) == peer_place(pods, link - 1) ? before + 1 : 0;
}

/* Gives each peer rows of its own, unless that would leave most cells empty. */
static void plan_block(const PodLayout *pods, PodBlock *block) {
    uint32_t low = UINT32_MAX, high = 0, most = 0, rows = 0;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < block->count; i++) {
            uint32_t count = list_uplinks(pods, pods->members[block->first + i]);
            most = GREATER(most, count);
            for (uint32_t link = 0, parallel = 0; link < count; link++) {
                uint32_t place = peer_place(pods, link);
                parallel = parallel_number(pods, link, parallel);
                pods->peer_rows[place] = pass ? GREATER(pods->peer_rows[place], parallel + 1) : 0;
                low = LESSER(low, place);
                high = GREATER(high, place);
            }
        }
    for (uint32_t place = low; place <= high; place++) {
        uint32_t cables = pods->peer_rows[place];
        pods->peer_rows[place] = rows;
        rows += cables;
    }
    block->by_peer = rows <= 2 * most;
    block->rows = block->by_peer ? rows : most;
}

static void forget_peers(const PodLayout *pods) {
    for (uint32_t place = 0; place < pods->map->first[pods->map->height + 1]; place++)
        pods->peer_rows[place] = 0;
}

static void list_members(PodLayout *pods) {
    const FabricMap *map = pods->map;
    uint32_t switches = map->first[map->height + 1], first = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < switches; i++) {
            VertexId vertex = map->switches[i];
            PodBlock *block =
                block_at(pods, map->pods[vertex], fabric_vertex_level(map->network, vertex));
            if (pass)
                pods->members[block->first + block->count] = vertex;
            block->count++;
        }
        for (PodBlock *block = pods->blocks; !pass && block < block_at(pods, map->pod_count, 0);
             block++) {
            uint32_t count = block->count;
            *block = (PodBlock){first};
            first += count;
        }
    }
    for (uint32_t pod = 0; pod < map->pod_count; pod++)
        for (uint32_t level = 1; level <= map->height; level++) {
            forget_peers(pods);
            plan_block(pods, block_at(pods, pod, level));
            pods->bands[level].rows =
                GREATER(pods->bands[level].rows, block_at(pods, pod, level)->rows);
        }
}

static uint32_t pod_columns(const PodLayout *pods, uint32_t pod) {
    return GREATER(block_at(pods, pod, 1)->count, 1) * pods->leaf_width;
}

static double shelf_width(const PodLayout *pods, uint32_t shelf, double cell, double space) {
    double width = 0;
    for (uint32_t pod = shelf * pods->across;
         pod < LESSER((shelf + 1) * pods->across, pods->map->pod_count); pod++)
        width += cell * pod_columns(pods, pod) + space;
    return width;
}

/* Stacks the bands of a shelf, for cells of the present height. `unit` scales the spaces. */
static void stack_bands(PodLayout *pods, double unit) {
    double y = NAME_LINE * unit * (pods->map->pod_count > 1);
    uint32_t height = pods->map->height;
    for (uint32_t level = height + 1; level-- > 0;) {
        PodBand *band = &pods->bands[level];
        if (!band->rows)
            continue;
        band->height = fmax(band->rows * pods->cell.y, LEAST_BAND * unit);
        band->up = y + (level > 0 || !pods->bands[1].rows ? NAME_LINE : BAND_SPACE) * unit;
        y = band->up + band->height;
    }
    pods->hosts_top = y + 2 * BAND_SPACE * unit;
    y = pods->hosts_top + pods->bands[0].height + BAND_SPACE * unit;
    for (PodBand *band = pods->bands; band <= pods->bands + height; band++) {
        band->down = y + BAND_SPACE * unit;
        y = band->rows ? band->down + band->height : y;
    }
    pods->shelf_height = y + BAND_SPACE * unit;
}

/* Fits the cells to the area for one number of shelves and of columns a leaf. */
static void fit_cells(PodLayout *pods, Bounds area, uint32_t shelves, uint32_t leaf_width) {
    const FabricMap *map = pods->map;
    double scale = pods->scene->request.scale, width = area.right - area.left - pods->margin;
    pods->across = GREATER((map->pod_count + shelves - 1) / shelves, 1);
    pods->shelves = (map->pod_count + pods->across - 1) / pods->across;
    pods->leaf_width = leaf_width;
    pods->bands[0].rows = (map->most_hosts + leaf_width - 1) / leaf_width;
    pods->pod_space = fmin(POD_SPACE * scale, 0.2 * width / pods->across);
    double columns = 1, rows = pods->bands[0].rows;
    for (uint32_t shelf = 0; shelf < pods->shelves; shelf++)
        columns = fmax(columns, shelf_width(pods, shelf, 1, 0));
    for (uint32_t level = 0; level <= map->height; level++)
        rows += 2 * pods->bands[level].rows;
    double height = (area.bottom - area.top) / pods->shelves;
    pods->cell =
        (Point){fmin((width - pods->across * pods->pod_space) / columns, WIDEST_CELL * scale), 0};
    stack_bands(pods, 1);
    double unit = fmin(scale, 0.68 * height / pods->shelf_height);
    pods->cell.y = fmin(height / rows, TALLEST_CELL * scale);
    for (stack_bands(pods, unit); pods->shelf_height > height; stack_bands(pods, unit))
        pods->cell.y *= 0.98;
}

static void plan_shelves(PodLayout *pods, Bounds area) {
    uint32_t best_shelves = 1, best_width = 1;
    double best = 0;
    for (uint32_t shelves = 1; shelves <= LESSER(pods->map->pod_count, MOST_SHELVES); shelves++)
        for (uint32_t width = 1; width <= pods->map->most_hosts; width += 1 + width / 8) {
            fit_cells(pods, area, shelves, width);
            double worth =
                fmin(pods->cell.x, (width > 1 ? 1 : 1.8) * pods->cell.y) / (width > 1 ? 1.3 : 1);
            if (worth > (shelves > best_shelves ? 1.2 : 1) * best) {
                best = worth;
                best_shelves = shelves;
                best_width = width;
            }
        }
    fit_cells(pods, area, best_shelves, best_width);
}

/* Names as many of a block's switches as fit, above it. */
static void name_columns(const PodLayout *pods, const PodBlock *block, Bounds bounds) {
    Scene *scene = pods->scene;
    double size = 9.5 * scene->request.scale, ems = 0;
    bounds = glyph_place(scene, bounds);
    if (scene->request.labels == LABELS_NONE || bounds.bottom < 2 * size)
        return;
    for (uint32_t i = 0; i < block->count; i++)
        ems = fmax(
            ems,
            glyph_text_ems(network_name(pods->map->network, pods->members[block->first + i]).text));
    double pitch = (bounds.right - bounds.left) / block->count;
    uint32_t step = (uint32_t)ceil((ems + 0.5) * size / fmax(pitch, 0.01));
    bool pinned = bounds.top < 1.2 * size;
    for (uint32_t i = 0; (block->count - i) * pitch >= 0.85 * ems * size; i += step) {
        Point at = {bounds.left + (i + (step == 1) / 2.0) * pitch,
                    fmax(bounds.top - 0.7 * size, 0.8 * size)};
        scene_caption(scene, at, size, step == 1 ? ALIGN_CENTRE : ALIGN_LEFT, pinned, "%s",
                      network_name(pods->map->network, pods->members[block->first + i]).text);
        if (i + step >= block->count)
            break;
    }
}

static void draw_block(PodLayout *pods, PodBlock *block, Bounds bounds, bool up) {
    if (!block->rows || !cell_grid_begin(&pods->grid, pods->scene, block->count, block->rows))
        return;
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t count = list_uplinks(pods, pods->members[block->first + i]);
        for (uint32_t link = 0, parallel = 0; link < count; link++) {
            parallel = parallel_number(pods, link, parallel);
            uint32_t row =
                block->by_peer ? pods->peer_rows[peer_place(pods, link)] + parallel : link;
            cell_grid_set(&pods->grid, i, row,
                          up ? pods->channels[link] : fabric_reverse(pods->channels[link]));
        }
    }
    cell_grid_draw(&pods->grid, pods->scene, LAYER_CHANNELS, bounds);
    if (up)
        name_columns(pods, block, bounds);
}

/* `bounds` has the pod's sides and the shelf's top. */
static void draw_hosts(PodLayout *pods, const PodBlock *leaves, Bounds bounds) {
    const PodBand *band = &pods->bands[0];
    const double tops[] = {band->up, band->down, pods->hosts_top};
    uint32_t width = pods->leaf_width;
    for (size_t part = 0; part < COUNT_OF(tops); part++) {
        if (!cell_grid_begin(&pods->grid, pods->scene, leaves->count * width, band->rows))
            return;
        for (uint32_t leaf = 0; leaf < leaves->count; leaf++) {
            uint32_t count =
                fabric_map_hosts(pods->map, pods->members[leaves->first + leaf], pods->channels);
            for (uint32_t i = 0; i < count; i++) {
                ChannelId down = pods->channels[i];
                const uint32_t objects[] = {fabric_reverse(down), down,
                                            network_channel_to(pods->map->network, down)};
                cell_grid_set(&pods->grid, leaf * width + i % width, i / width, objects[part]);
            }
        }
        Bounds block = {bounds.left, bounds.top + tops[part], bounds.right,
                        bounds.top + tops[part] + band->height};
        cell_grid_draw(&pods->grid, pods->scene, part < 2 ? LAYER_CHANNELS : LAYER_NODES, block);
        if (part == 0 && !pods->bands[1].rows && leaves->count)
            name_columns(pods, leaves, block);
    }
}

/* A pod under a single switch needs no number, because that switch is named. */
static void name_pod(const PodLayout *pods, uint32_t pod, Bounds bounds) {
    Scene *scene = pods->scene;
    const PodBlock *spines = block_at(pods, pod, LESSER(pods->map->height, 2));
    VertexName name = {""};
    if (spines->count == 1 && !spines->rows && pods->map->height > 1)
        name = network_name(pods->map->network, pods->members[spines->first]);
    else if (spines->count > 1 && part_is_whole(pods->map->part))
        text_append(name.text, sizeof name.text, "pod %u", pod);
    double size = 10.5 * scene->request.scale;
    bounds = glyph_place(scene, bounds);
    if (pods->map->pod_count > 1 &&
        glyph_text_ems(name.text) * size <= 1.1 * (bounds.right - bounds.left))
        scene_name(scene, (Point){(bounds.left + bounds.right) / 2, bounds.top + 0.7 * size}, size,
                   "%s", name.text);
}

static void draw_pod(PodLayout *pods, uint32_t pod, Bounds bounds) {
    if (!bounds_overlap(bounds, scene_visible(pods->scene)))
        return;
    name_pod(pods, pod, bounds);
    draw_hosts(pods, block_at(pods, pod, 1), bounds);
    for (uint32_t level = 1; level <= pods->map->height; level++) {
        const PodBand *band = &pods->bands[level];
        PodBlock *block = block_at(pods, pod, level);
        forget_peers(pods);
        plan_block(pods, block);
        for (int up = 0; up < 2; up++) {
            double top = bounds.top + (up ? band->up : band->down);
            draw_block(pods, block,
                       (Bounds){bounds.left, top, bounds.right,
                                top + band->height * block->rows / GREATER(band->rows, 1)},
                       up);
        }
    }
}

/* The name goes in the margin, or stays at the edge of the picture if that is out of sight. */
static void name_band(const PodLayout *pods, Point corner, double height, const char *arrow,
                      const char *name) {
    Scene *scene = pods->scene;
    double size = layout_margin_text(scene);
    Bounds band = glyph_place(scene, (Bounds){corner.x, corner.y, corner.x, corner.y + height});
    double top = fmax(band.top, 0), bottom = fmin(band.bottom, scene->request.height);
    bool pinned = band.left < 0.9 * pods->margin;
    if (bottom - top >= 0.8 * size && pods->margin >= MARGIN * scene->request.scale)
        scene_caption(scene,
                      (Point){pinned ? 0.5 * size : band.left - 0.7 * size, (top + bottom) / 2},
                      size, pinned ? ALIGN_LEFT : ALIGN_RIGHT, pinned, "%s%s", name, arrow);
}

static void name_bands(const PodLayout *pods, Point corner) {
    name_band(pods, (Point){corner.x, corner.y + pods->hosts_top}, pods->bands[0].height, "",
              "hosts");
    for (uint32_t level = 0; level <= pods->map->height; level++) {
        const PodBand *band = &pods->bands[level];
        ShortText name = {"host links"};
        if (level)
            snprintf(name.text, sizeof name.text, "level %u links", level);
        if (!band->rows)
            continue;
        name_band(pods, (Point){corner.x, corner.y + band->up}, band->height, " ↑", name.text);
        name_band(pods, (Point){corner.x, corner.y + band->down}, band->height, " ↓", name.text);
    }
}

static void draw_pods(PodLayout *pods) {
    Scene *scene = pods->scene;
    Bounds area = layout_inner_area(scene);
    pods->margin = fmin(MARGIN * scene->request.scale, (area.right - area.left) / 3);
    list_members(pods);
    plan_shelves(pods, area);
    double zoom = scene->request.camera.zoom, width = 0;
    scene->pitch = fmin(pods->cell.x, pods->cell.y);
    glyph_fit_names(scene, pods->cell.x * zoom - 2, pods->cell.y * zoom - 2);
    for (uint32_t shelf = 0; shelf < pods->shelves; shelf++)
        width = fmax(width, shelf_width(pods, shelf, pods->cell.x, pods->pod_space));
    Point corner = {(area.left + pods->margin + area.right - width) / 2,
                    (area.top + area.bottom - pods->shelves * pods->shelf_height) / 2};
    Point at = corner;
    for (uint32_t pod = 0; pod < pods->map->pod_count; pod++) {
        if (pod > 0 && pod % pods->across == 0)
            at = (Point){corner.x, at.y + pods->shelf_height};
        double right = at.x + pods->cell.x * pod_columns(pods, pod);
        draw_pod(pods, pod, (Bounds){at.x, at.y, right, at.y + pods->shelf_height});
        at.x = right + pods->pod_space;
    }
    for (uint32_t shelf = 0; shelf < pods->shelves; shelf++)
        name_bands(pods, (Point){corner.x, corner.y + shelf * pods->shelf_height});
    cell_grid_explain(&pods->grid, scene,
                      pods->map->links_across ? "; within a level, up is from left to right"
                      : pods->leaf_width == 1
                          ? ", and a column a switch; up above the hosts, down below"
                          : "; up above the hosts, down below");
}

static bool draw_fabric(Scene *scene, const FabricMap *map) {
    if (!map->layered)
        return layout_refuse(scene, "pods", "needs every host to be on a switch");
    size_t levels = (size_t)map->height + 1, switches = map->network->switch_count;
    PodLayout pods = {scene, map};
    pods.members = memory_new(switches, sizeof *pods.members, scene->error);
    pods.blocks = memory_new(map->pod_count * levels, sizeof *pods.blocks, scene->error);
    pods.bands = memory_new(levels, sizeof *pods.bands, scene->error);
    pods.channels = memory_new(map->network->most_degree, sizeof *pods.channels, scene->error);
    pods.peer_rows = memory_new(switches, sizeof *pods.peer_rows, scene->error);
    bool ok = pods.members && pods.blocks && pods.bands && pods.channels && pods.peer_rows;
    if (ok)
        draw_pods(&pods);
    free(pods.members);
    free(pods.blocks);
    free(pods.bands);
    free(pods.channels);
    free(pods.peer_rows);
    cell_grid_free(&pods.grid);
    return ok;
}

static bool lay_out(Scene *scene) {
    if (!network_is_fabric(scene->request.network))
        return layout_refuse(scene, "pods", "needs a network with switches");
    FabricMap map;
    bool ok = fabric_map_build(scene->request.network, &scene->request.part, &map, scene->error) &&
              draw_fabric(scene, &map);
    fabric_map_free(&map);
    return ok;
}

const ViewKind pods_view = {
    .name = "pods",
    .title = "Pods",
    .question = "In which pod, at which level and in which direction is a large tree busy?",
    .uses = VIEW_USES_NETWORK,
    .network = &(const NetworkView){lay_out},
};
