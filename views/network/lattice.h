/* A lattice: a 2-D grid of nodes whose gaps hold links, repeated in one or more slices. It is how
 * the torus view draws a grid of a hypercube, and two dimensions of a torus or a mesh. A gap is the
 * space between two neighbouring rows or columns. A link that wraps around is drawn as two stubs,
 * one at each edge. */
#ifndef SEECUBE_VIEWS_NETWORK_LATTICE_H
#define SEECUBE_VIEWS_NETWORK_LATTICE_H

#include "network/grids.h"
#include "views/network/network_view.h"

typedef struct {
    uint32_t length;

    /* On a hypercube: the axis of the grid (borrowed), and by how many places it is rotated. */
    const GridAxis *grid;
    uint32_t roll;

    /* Elsewhere: the step in node number, and the dimension of all its gaps or GAP_EMPTY. */
    uint32_t stride;
    int32_t dimension;

    bool wraps;  /* its last gap holds links too, which are drawn as stubs at both ends */
    bool padded; /* it leaves room for stubs in any case, to line up with other lattices */
} LatticeAxis;

enum { LATTICE_COLUMNS, LATTICE_ROWS };

typedef struct {
    LatticeAxis axes[2];
    uint32_t slice_dimensions; /* a bit for each dimension whose coordinate tells slices apart */
    uint32_t slice_count;
    char title[64];

    /* Its place, in layout coordinates. */
    uint32_t slices_across;
    Point corner; /* top left */
    Point pitch;
} Lattice;

/* Its width and height, in pitches. */
Point lattice_extent(const Lattice *lattice);

/* The space that its title and dimension numbers need to its left and above it, in pixels. */
Point lattice_margin(const Scene *scene, const Lattice *lattice);

void lattice_lay_out(Scene *scene, const Lattice *lattice);

#endif
