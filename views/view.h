/* The interface that every kind of view fills in, and the settings of one open view. A network view
 * only lists shapes (views/network/network_view.h). A chart reads the state and draws itself
 * (views/charts/chart.h). All kinds are listed in views/table.c. */
#ifndef SEECUBE_VIEWS_VIEW_H
#define SEECUBE_VIEWS_VIEW_H

#include "draw/camera.h"
#include "draw/labels.h"
#include "query/target.h"

typedef struct ViewKind ViewKind;

typedef enum { SUBJECT_PARAMETER, SUBJECT_SIZES, SUBJECT_LATENCIES } HistogramSubject;

/* The settings of one open view. It owns no memory, and may be copied. */
typedef struct {
    const ViewKind *kind;
    ParameterId node, channel, pair; /* the parameters that colour each kind of object */
    HistogramSubject subject;
    ParameterId counted; /* what a histogram of SUBJECT_PARAMETER counts */
    LabelStyle labels;
    NodeOrder order;
    Camera camera;
    double tile_width, tile_height; /* its share of a frame, as multiples of the usual one */
    bool detached;                  /* in a window of its own */
    bool automatic; /* nobody chose the kind, so it follows the network: see views/table.h */
} ViewSpec;

#define TILE_SIZE_LEAST 0.02
#define TILE_SIZE_MOST 50.0

/* Which fields of a ViewSpec a kind of view uses. The window offers controls for these. */
enum {
    VIEW_USES_NODE = 1 << 0,
    VIEW_USES_CHANNEL = 1 << 1,
    VIEW_USES_PAIR = 1 << 2,
    VIEW_USES_SUBJECT = 1 << 3,
    VIEW_USES_LABELS = 1 << 4,
    VIEW_USES_ORDER = 1 << 5,
    VIEW_USES_CAMERA = 1 << 6,
    VIEW_USES_TIME_AXIS = 1 << 7, /* it shows the frame's range of time from left to right */
    VIEW_USES_WAITS = 1 << 8,     /* it shows the wait-for graph, which takes a pass to build */
};

/* What a kind of view needs when it shares a frame with others. */
typedef enum { SHAPE_ANY, SHAPE_SQUARE, SHAPE_WIDE } ViewShape;

struct ViewKind {
    const char *name;                  /* as --view takes it */
    const char *title;                 /* for menus and captions */
    const char *question;              /* what it answers, in a line */
    unsigned uses;                     /* VIEW_USES_ flags */
    const struct NetworkView *network; /* exactly one of these two is set */
    const struct Chart *chart;
    ViewShape shape;
};

/* Not zoomed, and showing node.activity, channel.load and pair.total_bytes. */
ViewSpec view_spec_default(const ViewKind *kind);

/* Whether any of them shows a parameter of pairs, and so needs index_prepare_pairs. */
bool views_need_pairs(const ViewSpec *views, size_t count);

/* The same for wait_graph_of. */
bool views_need_waits(const ViewSpec *views, size_t count);

#endif
