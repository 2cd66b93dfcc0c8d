#include "analysis/waits/forest.h"

#include <stdbool.h>
#include <stddef.h>

static void add_counts(LabelCounts *sum, const LabelCounts *counts, int32_t sign) {
    for (size_t i = 0; i < FOREST_LABELS; i++)
        sum->of[i] += sign * counts->of[i];
}

static void update_total(ForestNode *node) {
    node->total = node->own;
    for (size_t side = 0; side < 2; side++)
        if (node->child[side])
            add_counts(&node->total, &node->child[side]->total, 1);
}

static bool is_splay_top(const ForestNode *node) {
    return !node->parent || (node->parent->child[0] != node && node->parent->child[1] != node);
}

static bool side_of(const ForestNode *node) {
    return node->parent->child[1] == node;
}

static void rotate_up(ForestNode *node) {
    ForestNode *parent = node->parent;
    bool side = side_of(node);
    if (!is_splay_top(parent))
        parent->parent->child[side_of(parent)] = node;
    node->parent = parent->parent;
    parent->child[side] = node->child[!side];
    if (parent->child[side])
        parent->child[side]->parent = parent;
    node->child[!side] = parent;
    parent->parent = node;
    update_total(parent);
    update_total(node);
}

static void splay(ForestNode *node) {
    while (!is_splay_top(node)) {
        if (!is_splay_top(node->parent))
            rotate_up(side_of(node) == side_of(node->parent) ? node->parent : node);
        rotate_up(node);
    }
}

/* Makes the way from the root to `node` one path, with `node` at the top of its splay tree. */
static void expose(ForestNode *node) {
    ForestNode *at = node, *below = NULL;
    do {
        splay(at);
        if (at->child[1])
            add_counts(&at->own, &at->child[1]->total, 1);
        if (below)
            add_counts(&at->own, &below->total, -1);
        at->child[1] = below;
        below = at;
    } while ((at = at->parent));
    splay(node);
}

ForestNode *forest_root(ForestNode *node) {
    expose(node);
    while (node->child[0])
        node = node->child[0];
    splay(node);
    return node;
}

void forest_link(ForestNode *root, ForestNode *parent, LabelCounts edge) {
    expose(root);
    expose(parent);
    root->edge = edge;
    add_counts(&root->own, &edge, 1);
    update_total(root);
    root->parent = parent;
    add_counts(&parent->own, &root->total, 1);
    update_total(parent);
}

void forest_cut(ForestNode *node) {
    expose(node);
    node->child[0]->parent = NULL;
    node->child[0] = NULL;
    add_counts(&node->own, &node->edge, -1);
    update_total(node);
}

LabelCounts forest_count(ForestNode *node) {
    expose(node);
    return node->total;
}
