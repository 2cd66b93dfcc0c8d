/* The types that all parts of the filter language share: fields, and their kinds of value. */
#ifndef SEECUBE_MODEL_FILTER_TYPES_H
#define SEECUBE_MODEL_FILTER_TYPES_H

#include "network/placement.h"
#include "trace/info.h"

typedef struct Filter Filter;

typedef enum {
    FILTER_NODE, /* a number, or RANK_FRONT_END */
    FILTER_INTEGER,
    FILTER_SIZE,
    FILTER_TIME,
    FILTER_LATENCY, /* a time, or NANOS_NEVER */
    FILTER_NAME,    /* a NameId */
    FILTER_ACTIVITY,

    /* The values below need not be whole numbers. To keep tests exact, such a value is encoded as
       twice its whole units, plus 1 if there is a remainder. */
    FILTER_MEAN,     /* in units of 1 / FILTER_UNITS_IN_ONE */
    FILTER_FRACTION, /* the same */
    FILTER_RATE,     /* in bytes a second */
    FILTER_SPAN,     /* in nanoseconds */
} FilterType;

enum { FILTER_UNITS_IN_ONE = 1000000000, FILTER_MOST_FIELDS = 24 };

typedef struct {
    const char *name; /* static */
    FilterType type;
    bool is_vertex; /* its FILTER_NODE values are nodes and switches, and not ranks */
} FilterField;

/* The names that a text may use. Its texts are static. */
typedef struct {
    const char *subject; /* what errors call the text: "filter" */
    const char *advice;  /* follows the list of names in an error; may be NULL */
    FilterField fields[FILTER_MOST_FIELDS];
    size_t count;

    /* If set, the name of a host or a switch stands for it, or for the host's ranks. It is used
     * only while compiling. */
    const Placement *placement;
} Vocabulary;

/* Both ends are included. */
typedef struct {
    int64_t low, high;
} FilterInterval;

/* As "the trace has no region named 'sovle'"; empty if there is nothing to say. */
typedef struct {
    char text[256];
} FilterWarning;

#endif
