/* The tree view: hosts under their switches. In a true tree nothing crosses, and a link is a pair
 * of arrows. A fat tree is drawn twice, once with the channels up and once with those down. */
#include "views/network/network_view.h"
#include "views/network/switch_rows.h"

static bool draw_half(Scene *scene, const FabricMap *map, Bounds area, RowsDirection direction) {
    double size = 12.5 * scene->request.scale, line = fmin(2 * size, (area.bottom - area.top) / 4);
    scene_name(scene,
               scene_place(scene, (Point){(area.left + area.right) / 2, area.top + line / 2}), size,
               direction == ROWS_UP ? "↑ up, from the hosts" : "↓ down, to the hosts");
    area.top += line;
    return switch_rows_draw(scene, map, area, direction);
}

static bool draw_tree(Scene *scene, const FabricMap *map) {
    Bounds up = layout_inner_area(scene), down = up;
    if (map->several_links)
        text_append(scene->note, sizeof scene->note, "a host is drawn once for each of its links");
    if (!map->several_parents)
        return switch_rows_draw(scene, map, up, ROWS_BOTH_WAYS);
    double width = up.right - up.left, height = up.bottom - up.top;
    if (width > 1.2 * height) {
        up.right -= 0.515 * width;
        down.left += 0.515 * width;
    } else {
        up.bottom -= 0.51 * height;
        down.top += 0.51 * height;
    }
    return draw_half(scene, map, up, ROWS_UP) && draw_half(scene, map, down, ROWS_DOWN);
}

static bool lay_out(Scene *scene) {
    if (!network_is_fabric(scene->request.network))
        return layout_refuse(scene, "tree", "needs a network with switches");
    FabricMap map;
    bool ok = fabric_map_build(scene->request.network, &scene->request.part, &map, scene->error);
    if (ok && fabric_map_is_small_tree(&map))
        ok = draw_tree(scene, &map);
    else if (ok)
        layout_refuse(scene, "tree",
                      map.layered && !map.links_across ? "has no room for so many switches"
                                                       : "needs every link to join two levels");
    fabric_map_free(&map);
    return ok;
}

const ViewKind tree_view = {
    .name = "tree",
    .title = "Tree",
    .question = "Which link of a tree of switches is busy, and in which direction?",
    .uses = VIEW_USES_NETWORK,
    .shape = SHAPE_WIDE,
    .network = &(const NetworkView){lay_out},
};
