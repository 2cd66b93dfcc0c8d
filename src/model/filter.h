/* The filter language, which selects whole messages: tag == 3 && bytes > 4k && source in 0..15
 * With another vocabulary, the same language tests other things. */
#ifndef SEECUBE_MODEL_FILTER_H
#define SEECUBE_MODEL_FILTER_H

#include "trace/info.h"

typedef struct Filter Filter;

/* `info` gives region names and the duration, and must outlive the filter. A mistake is a usage
 * error that gives its column and what would be valid there. */
Filter *filter_compile(const char *text, const TraceInfo *info, Error *error);
void filter_free(Filter *filter);

/* Safe from any thread. `flight` is the message's time in flight, and `placement` gives `hops`. */
bool filter_accepts(const Filter *filter, const Message *message, Nanos flight,
                    const Placement *placement);

/* As "the trace has no region named 'sovle'"; empty if there is nothing to say. */
typedef struct {
    char text[256];
} FilterWarning;

/* Lists the names and patterns in the text that match nothing. They are no mistake, because a run
 * that is followed may yet reach them, and one filter serves many traces. `filter` may be NULL. */
FilterWarning filter_warning(const Filter *filter);

/* For a filter of messages, or NULL. */
bool filter_needs_flights(const Filter *filter);

typedef enum {
    FILTER_NODE, /* a number, or RANK_HOST */
    FILTER_INTEGER,
    FILTER_SIZE,
    FILTER_TIME,
    FILTER_LATENCY, /* a time, or NANOS_NEVER */
    FILTER_NAME,    /* a NameId */
    FILTER_ACTIVITY,

    /* These need not be whole. So that tests are exact all the same, a value is twice its whole
     * units, plus 1 if anything is left over. */
    FILTER_MEAN,     /* in units of 1 / FILTER_UNITS_IN_ONE */
    FILTER_FRACTION, /* the same */
    FILTER_RATE,     /* in bytes a second */
    FILTER_SPAN,     /* in nanoseconds */
} FilterType;

enum { FILTER_UNITS_IN_ONE = 1000000000, FILTER_MOST_FIELDS = 24 };

typedef struct {
    const char *name; /* static */
    FilterType type;
} FilterField;

/* The names that a text may use. Its texts are static. */
typedef struct {
    const char *subject; /* what errors call the text: "filter" */
    const char *advice;  /* follows the list of names in an error; may be NULL */
    FilterField fields[FILTER_MOST_FIELDS];
    size_t count;
} Vocabulary;

/* A filter of messages has these fields, in this order. */
extern const Vocabulary message_vocabulary;

Filter *filter_compile_in(const Vocabulary *vocabulary, const char *text, const TraceInfo *info,
                          Error *error);

bool filter_uses(const Filter *filter, size_t field);

/* `values` is by field; only those that it uses are read. */
bool filter_holds(const Filter *filter, const int64_t *values);

/* Both ends belong to it. */
typedef struct {
    int64_t low, high;
} Interval;

/* The values around `value` that no test of the field against a constant tells apart from it. */
Interval filter_alike(const Filter *filter, size_t field, int64_t value);

#endif
