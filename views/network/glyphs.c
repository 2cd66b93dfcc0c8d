#include "views/network/glyphs.h"

#include <ctype.h>
#include <string.h>

#define LEAST_TEXT 8.0   /* pixels per em */
#define LETTER_EMS 0.6   /* the mean width of a character */
#define PADDING_EMS 0.5  /* beside a name */
#define PLATE_EMS 1.6    /* the height of a name's plate over the ranks */
enum { LEAST_RANK = 3 }; /* pixels from one rank's cell to the next */
enum { MOST_NAME = 24 }; /* a longer name is cut short */

double glyph_text_ems(const char *text) {
    return LETTER_EMS * (double)strlen(text);
}

Bounds glyph_place(const Scene *scene, Bounds bounds) {
    Point from = scene_place(scene, (Point){bounds.left, bounds.top});
    Point to = scene_place(scene, (Point){bounds.right, bounds.bottom});
    return (Bounds){round(from.x), round(from.y), round(to.x), round(to.y)};
}

Point glyph_edge(Point centre, Point size, Point aim) {
    double share = fmin((size.x / 2 + 3) / fmax(fabs(aim.x - centre.x), 1e-6),
                        (size.y / 2 + 3) / fmax(fabs(aim.y - centre.y), 1e-6));
    return point_between(centre, aim, fmin(share, 0.7));
}

static uint32_t rank_count(const Scene *scene, NodeId node) {
    const Placement *placement = scene->request.placement;
    return placement ? placement->first_rank[node + 1] - placement->first_rank[node] : 1;
}

uint32_t glyph_most_ranks(const Scene *scene) {
    uint32_t most = 1;
    for (NodeId node = 0; node < scene->request.network->node_count; node++)
        most = GREATER(most, rank_count(scene, node));
    return most;
}

/* Lengths in bytes, over the hosts that are shown. */
typedef struct {
    size_t longest, shared;
} NameLengths;

static NameLengths measure_names(const Scene *scene) {
    const Network *network = scene->request.network;
    NameLengths lengths = {0};
    const char *first = NULL;
    if (!network->names)
        return (NameLengths){strlen(network_name(network, network->node_count - 1).text)};
    for (NodeId node = 0; node < network->node_count; node++) {
        if (!part_has_vertex(&scene->request.part, node))
            continue;
        const char *name = network->names[node] ? network->names[node] : "";
        size_t length = strlen(name), same = 0;
        for (uint32_t rest = node; !name[0] && (rest || !length); rest /= 10)
            length++;
        if (!first) {
            first = name;
            lengths.shared = length;
        }
        while (same < lengths.shared && name[same] && name[same] == first[same] && name[same + 1])
            same++;
        lengths = (NameLengths){GREATER(lengths.longest, length), same};
    }

    /* Neither a number nor a character of several bytes is split. */
    while (lengths.shared && (isdigit((unsigned char)first[lengths.shared - 1]) ||
                              (first[lengths.shared] & 0xc0) == 0x80))
        lengths.shared--;
    return lengths;
}

static double name_ems(size_t length) {
    return LETTER_EMS * (double)LESSER(length, MOST_NAME) + PADDING_EMS;
}

double glyph_name_width(const Scene *scene) {
    return 10.5 * scene->request.scale * name_ems(measure_names(scene).longest);
}

void glyph_fit_names(Scene *scene, double width, double height) {
    double most =
        fmin(13 * scene->request.scale, height / (glyph_most_ranks(scene) > 1 ? 2.6 : 1.2));
    scene->label_size = 0;
    if (scene->request.labels == LABELS_NONE || most < LEAST_TEXT)
        return;
    NameLengths lengths = measure_names(scene);
    scene->label_skip = width / name_ems(lengths.longest) < LEAST_TEXT ? lengths.shared : 0;
    double size = fmin(most, width / name_ems(lengths.longest - scene->label_skip));
    scene->label_size =
        size < fmax(LEAST_TEXT, scene->request.least_label) ? 0 : floor(2 * size) / 2;
}

/* The number of columns that makes the cells of so many ranks largest, with few left empty. It is 0
 * if they would be too small. */
static uint32_t rank_columns(uint32_t count, double width, double height) {
    uint32_t best = 0;
    double best_side = 0;
    for (uint32_t rows = 1; rows <= count && rows * LEAST_RANK <= height; rows++) {
        uint32_t columns = (count + rows - 1) / rows;
        double side = fmin(width / columns, height / rows);
        double worth = side * (rows * columns == count ? 1.25 : 1);
        if (side >= LEAST_RANK && worth > best_side) {
            best = columns;
            best_side = worth;
        }
    }
    return best;
}

static void add_ranks(Scene *scene, NodeId node, Bounds bounds, uint32_t columns) {
    const Placement *placement = scene->request.placement;
    uint32_t count = rank_count(scene, node), rows = (count + columns - 1) / columns;
    double across = (bounds.right - bounds.left + 1) / columns;
    double down = (bounds.bottom - bounds.top + 1) / rows;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / columns, column = i % columns;
        int x = (int)lround(bounds.left + column * across),
            y = (int)lround(bounds.top + row * down);
        Box box = {x, y, (int)lround(bounds.left + (column + 1) * across) - x - 1,
                   (int)lround(bounds.top + (row + 1) * down) - y - 1};
        scene_rank(scene, (RankCell){box, node, placement->ranks[placement->first_rank[node] + i]});
    }
}

void glyph_host(Scene *scene, NodeId node, Bounds bounds) {
    double width = round(bounds.right - bounds.left), height = round(bounds.bottom - bounds.top);
    bounds.left = round(bounds.left);
    bounds.top = round(bounds.top);
    bounds.right = bounds.left + fmax(width, 1);
    bounds.bottom = bounds.top + fmax(height, 1);
    double plate = scene->label_size > 0 ? round(PLATE_EMS * scene->label_size) : 2;
    uint32_t count = rank_count(scene, node);
    uint32_t columns = count > 1 ? rank_columns(count, width + 1, height - plate) : 0;
    if (columns) {
        add_ranks(scene, node,
                  (Bounds){bounds.left, bounds.top + plate + 1, bounds.right, bounds.bottom},
                  columns);
        bounds.bottom = bounds.top + plate;
    }
    double side = fmin(width, bounds.bottom - bounds.top);
    scene_node(scene, node,
               figure_of_bounds(bounds, side < 9 ? 0 : fmin(0.2 * side, columns ? 2 : 6)));
}

void glyph_switch(Scene *scene, VertexId vertex, Bounds bounds) {
    bounds =
        (Bounds){round(bounds.left), round(bounds.top), round(bounds.right), round(bounds.bottom)};
    bounds.right = fmax(bounds.right, bounds.left + 1);
    double height = bounds.bottom - bounds.top, scale = scene->request.scale;
    Figure bar = figure_of_bounds(bounds, fmin(height / 2, 4 * scale));
    bar.flags |= FIGURE_SOLID;
    scene_guide(scene, bar);

    /* The name stays in sight on a bar that is partly outside the picture. */
    double left = fmax(bounds.left, 0), right = fmin(bounds.right, scene->request.width);
    VertexName name = network_name(scene->request.network, vertex);
    double size = fmin(12 * scale, height / 1.2), ems = glyph_text_ems(name.text);
    const char *text = name.text;
    if ((right - left) / ems < 0.95 * LEAST_TEXT) {
        /* Names mostly differ at their ends. */
        size_t room = (size_t)fmax((right - left) / (LETTER_EMS * LEAST_TEXT) - 2, 0);
        text += strlen(text) - LESSER(room, strlen(text));
        while ((*text & 0xc0) == 0x80)
            text++;
    }
    bool cut = text != name.text;
    size =
        cut ? fmin(size, LEAST_TEXT) : fmin(size, fmax((right - left) / (ems + 0.2), LEAST_TEXT));
    if (scene->request.labels != LABELS_NONE && size >= LEAST_TEXT && strlen(text) > cut)
        scene_name(scene, (Point){(left + right) / 2, (bounds.top + bounds.bottom) / 2},
                   floor(2 * size) / 2, "%s%s", cut ? "…" : "", text);
}
