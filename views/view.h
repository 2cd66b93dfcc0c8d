/* A kind of view, one view's settings, and the table of all kinds. A network view is geometry
 * only (views/network/network_view.h); a chart reads the state and draws itself
 * (views/charts/chart.h). */
#ifndef SEECUBE_VIEWS_VIEW_H
#define SEECUBE_VIEWS_VIEW_H

#include "draw/camera.h"
#include "draw/labels.h"
#include "query/target.h"

typedef struct ViewKind ViewKind;

typedef enum { SUBJECT_PARAMETER, SUBJECT_SIZES, SUBJECT_LATENCIES } HistogramSubject;

/* One open view. A plain value. */
typedef struct {
    const ViewKind *kind;
    ParameterId node, channel, pair;
    HistogramSubject subject;
    ParameterId counted; /* for SUBJECT_PARAMETER */
    LabelStyle labels;
    NodeOrder order;
    Camera camera;
    bool detached; /* in a window of its own */
} ViewSpec;

/* Which fields of a ViewSpec a kind of view heeds. */
enum {
    VIEW_USES_NODE = 1 << 0,
    VIEW_USES_CHANNEL = 1 << 1,
    VIEW_USES_PAIR = 1 << 2,
    VIEW_USES_SUBJECT = 1 << 3,
    VIEW_USES_LABELS = 1 << 4,
    VIEW_USES_ORDER = 1 << 5,
    VIEW_USES_CAMERA = 1 << 6,
    VIEW_USES_TIME_AXIS = 1 << 7, /* it shows the frame's range of time from left to right */
};

struct ViewKind {
    const char *name;     /* as --view takes it */
    const char *title;    /* for menus and captions */
    const char *question; /* what it answers, in a line */
    unsigned uses;
    const struct NetworkView *network; /* one of these two is set */
    const struct Chart *chart;
};

/* The first is the default. */
size_t view_kind_count(void);
const ViewKind *view_kind_at(size_t position);

/* A miss is a usage error that lists the names. */
const ViewKind *view_kind_find(Span name, Error *error);

/* Fitted, and showing node.activity, channel.load and pair.total_bytes. */
ViewSpec view_spec_default(const ViewKind *kind);

/* Whether any of them shows a parameter of pairs, and so needs index_prepare_pairs. */
bool views_need_pairs(const ViewSpec *views, size_t count);

#endif
