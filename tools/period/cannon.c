/* Cannon's matrix product, in Intel's NX. The nodes form a square torus whose rows and columns are
 * Gray-code rings, so each shift of the blocks crosses one link. Only the skew at the start takes
 * longer routes. It checks its block of the product against the definition. */
#include <seecube.h>
#include <seecube_nx.h>

#include <string.h>

enum { SIDE = 16, TYPE_A = 1000, TYPE_B = 2000 };

typedef struct {
    long at[SIDE][SIDE];
} MatrixBlock;

static long entry_of_a(long row, long column) {
    return (3 * row + column * column) % 11;
}

static long entry_of_b(long row, long column) {
    return (row * column + 5) % 13;
}

static long position_of(long gray) {
    return gray ? gray ^ position_of(gray >> 1) : 0;
}

/* The node at a place in a torus of `ring` by `ring`. */
static long node_at(long row, long column, long ring) {
    row = (row + ring) % ring;
    column = (column + ring) % ring;
    return (row ^ row >> 1) * ring + (column ^ column >> 1);
}

/* NX selects by type alone, so each step has types of its own. */
static void shift(MatrixBlock *a, long a_to, MatrixBlock *b, long b_to, long step) {
    MatrixBlock next_a;
    MatrixBlock next_b;
    long ids[] = {
        irecv(TYPE_A + step, &next_a, sizeof next_a), irecv(TYPE_B + step, &next_b, sizeof next_b),
        isend(TYPE_A + step, a, sizeof *a, a_to, 0), isend(TYPE_B + step, b, sizeof *b, b_to, 0)};
    for (int i = 0; i < 4; i++)
        msgwait(ids[i]);
    *a = next_a;
    *b = next_b;
}

static void multiply_and_add(MatrixBlock *sum, const MatrixBlock *a, const MatrixBlock *b) {
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                sum->at[i][j] += a->at[i][k] * b->at[k][j];
}

int main(void) {
    long ring = 1L << nodedim() / 2;
    if (ring * ring != numnodes())
        cube_fail("cannon needs 4, 16, 64... nodes");
    long row = position_of(mynode() / ring);
    long column = position_of(mynode() % ring);
    MatrixBlock a, b, product = {0}, expected = {0};
    for (long i = 0; i < SIDE; i++) {
        for (long j = 0; j < SIDE; j++) {
            a.at[i][j] = entry_of_a(row * SIDE + i, column * SIDE + j);
            b.at[i][j] = entry_of_b(row * SIDE + i, column * SIDE + j);
            for (long k = 0; k < ring * SIDE; k++)
                expected.at[i][j] +=
                    entry_of_a(row * SIDE + i, k) * entry_of_b(k, column * SIDE + j);
        }
    }
    gsync();

    seecube_enter("skew");
    shift(&a, node_at(row, column - row, ring), &b, node_at(row - column, column, ring), 0);
    seecube_leave();
    seecube_enter("multiply and shift");
    for (long step = 1; step <= ring; step++) {
        multiply_and_add(&product, &a, &b);
        if (step < ring)
            shift(&a, node_at(row, column - 1, ring), &b, node_at(row - 1, column, ring), step);
    }
    seecube_leave();

    if (memcmp(&product, &expected, sizeof product) != 0)
        cube_fail("cannon: the product is wrong");
    gsync();
    if (mynode() == 0)
        printf("cannon: %ld x %ld on %ld nodes, correct\n", ring * SIDE, ring * SIDE, numnodes());
    return 0;
}
