/* Bitonic sort, in NCUBE's Vertex. Each node keeps a sorted block. In stage s it meets its
 * neighbours across dimensions s down to 0, and keeps the lower or the upper half of the two
 * blocks. The keys are 0, 1, 2... shuffled, so it checks that each ends at its own position. */
#include <seecube.h>
#include <seecube_vertex.h>

#include <string.h>

enum { BLOCK = 512 };

static int compare(const void *left, const void *right) {
    int a = *(const int *)left;
    int b = *(const int *)right;
    return (a > b) - (a < b);
}

/* `keys` has room for two blocks. */
static void compare_and_split(int *keys, int partner, int type, int keep_upper) {
    nwrite(keys, BLOCK * sizeof *keys, partner, type, NULL);
    nread(keys + BLOCK, BLOCK * sizeof *keys, &partner, &type, NULL);
    qsort(keys, 2 * BLOCK, sizeof *keys, compare);
    if (keep_upper)
        memcpy(keys, keys + BLOCK, BLOCK * sizeof *keys);
}

/* A tree of empty messages tells node 0 that all nodes have come this far. */
static void report_to_node_0(int node, int type) {
    for (int bit = 1; bit < cube_node_count() && node % bit == 0; bit *= 2) {
        int partner = node ^ bit;
        if (node & bit)
            nwrite(NULL, 0, partner, type, NULL);
        else
            nread(NULL, 0, &partner, &type, NULL);
    }
}

int main(void) {
    int node, pid, host, dimensions;
    whoami(&node, &pid, &host, &dimensions);
    if (cube_node_count() != 1 << dimensions)
        cube_fail("bitonic needs a power of two of nodes");
    long total = (long)BLOCK << dimensions;
    int keys[2 * BLOCK];
    for (int i = 0; i < BLOCK; i++) /* an odd multiplier shuffles a power of two */
        keys[i] = (int)(((long)node * BLOCK + i) * 40503 % total);
    qsort(keys, BLOCK, sizeof *keys, compare);

    for (int stage = 0; stage < dimensions; stage++) {
        char name[32];
        snprintf(name, sizeof name, "stage %d", stage);
        seecube_enter(name);
        int descending = node >> (stage + 1) & 1;
        for (int dimension = stage; dimension >= 0; dimension--)
            compare_and_split(keys, node ^ 1 << dimension, stage,
                              (node >> dimension & 1) != descending);
        seecube_leave();
    }

    for (int i = 0; i < BLOCK; i++)
        if (keys[i] != node * BLOCK + i)
            cube_fail("bitonic: a key is out of place");
    report_to_node_0(node, dimensions);
    if (node == 0)
        printf("bitonic: %ld keys on %d nodes, correct\n", total, 1 << dimensions);
    return 0;
}
