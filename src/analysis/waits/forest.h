/* Rooted trees that gain and lose edges, where each edge has a label. Finding a root and counting a
 * tree's edges by label take amortised logarithmic time, however deep the tree: it is Sleator and
 * Tarjan's link-cut tree, with subtree sums. Private to src/analysis. */
#ifndef SEECUBE_ANALYSIS_WAITS_FOREST_H
#define SEECUBE_ANALYSIS_WAITS_FOREST_H

#include <stdint.h>

enum { FOREST_LABELS = 4 };

typedef struct {
    int32_t of[FOREST_LABELS];
} LabelCounts;

/* A zeroed node is a tree by itself. Only forest.c uses the fields. Each path of a tree is kept as
 * a splay tree, with the end nearer the root to the left. */
typedef struct ForestNode {
    struct ForestNode *child[2];
    struct ForestNode *parent; /* in the splay tree or, for its top, above the path */
    LabelCounts edge;          /* of its own edge upwards */
    LabelCounts own;           /* `edge`, plus the subtrees that hang from it off its path */
    LabelCounts total;         /* `own`, summed over its splay subtree */
} ForestNode;

ForestNode *forest_root(ForestNode *node);

/* Hangs `root` from `parent`, which is in another tree, by an edge that counts as `edge`. */
void forest_link(ForestNode *root, ForestNode *parent, LabelCounts edge);

/* Takes away the edge above `node`, which is not a root. */
void forest_cut(ForestNode *node);

/* The sum over all edges of the tree that holds `node`. */
LabelCounts forest_count(ForestNode *node);

#endif
