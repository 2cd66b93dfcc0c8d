/* The glyphs of hosts and switches, for the views of networks with switches. Lengths and bounds are
 * in pixels, after the zoom. */
#ifndef SEECUBE_VIEWS_NETWORK_GLYPHS_H
#define SEECUBE_VIEWS_NETWORK_GLYPHS_H

#include "draw/scene/scene.h"

/* The most ranks that a host has; 1 if the placement is not known. */
uint32_t glyph_most_ranks(const Scene *scene);

/* The width in which every host's name can be read. */
double glyph_name_width(const Scene *scene);

/* Chooses the size of the names on hosts of this size. If that makes them fit, it leaves out the
 * letters with which all begin. */
void glyph_fit_names(Scene *scene, double width, double height);

/* A plate with the host's name and, if it has several ranks and there is room, a cell for each. */
void glyph_host(Scene *scene, NodeId node, Bounds bounds);

/* A bar, with the switch's name if that fits. */
void glyph_switch(Scene *scene, VertexId vertex, Bounds bounds);

/* The point just outside a glyph of this size, on the line from its centre to `aim`. */
Point glyph_edge(Point centre, Point size, Point aim);

/* About how wide a text is, in ems. */
double glyph_text_ems(const char *text);

/* Converts layout coordinates to whole pixels. */
Bounds glyph_place(const Scene *scene, Bounds bounds);

static inline Bounds bounds_about(Point centre, double width, double height) {
    return (Bounds){centre.x - width / 2, centre.y - height / 2, centre.x + width / 2,
                    centre.y + height / 2};
}

static inline Figure figure_of_bounds(Bounds bounds, double corner_radius) {
    return figure_box((Point){(bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2},
                      bounds.right - bounds.left, bounds.bottom - bounds.top, corner_radius);
}

#endif
