/* A condition: a text in the filter's language that picks out moments. The names that it uses say
 * whether it is about messages, about regions or marks, or about parameters. */
#ifndef SEECUBE_ANALYSIS_SEARCH_CONDITION_H
#define SEECUBE_ANALYSIS_SEARCH_CONDITION_H

#include "query/target.h"

typedef enum {
    CONDITION_MESSAGE,   /* one is sent */
    CONDITION_EVENT,     /* a rank enters or leaves a region, or passes a mark */
    CONDITION_PARAMETER, /* it becomes true for a node, a channel or a pair */
} ConditionKind;

/* The fields of a condition on events. */
enum { EVENT_FIELD_NAME, EVENT_FIELD_NODE, EVENT_FIELD_RANK, EVENT_FIELD_TIME, EVENT_FIELD_COUNT };

/* The first fields of a condition on parameters. A node has one, a pair two, a channel three. */
enum { OBJECT_FIELD_FROM, OBJECT_FIELD_TO, OBJECT_FIELD_DIMENSION };

typedef struct {
    const Parameter *parameter;
    size_t field;
} WatchedParameter;

typedef struct {
    ConditionKind kind;
    Filter *filter; /* owned */
    EventKind event;
    ObjectKind object;
    WatchedParameter watched[FILTER_MOST_FIELDS]; /* [0] is the first that the text names */
    size_t watched_count;
} Condition;

/* A mistake is a usage error that gives its column. `info` must outlive the condition. With a
 * `placement`, the text may name its hosts and switches. */
bool condition_compile(const char *text, const TraceInfo *info, const Placement *placement,
                       Condition *condition, Error *error);
void condition_free(Condition *condition);

/* A moment at which a condition is met. */
typedef struct {
    Nanos time;
    Target target;
    const Event *event;         /* for CONDITION_EVENT; valid only during a visit */
    const Parameter *parameter; /* for CONDITION_PARAMETER: the first that it names, */
    double value;               /* and its value then, as a sampler gives it */
} Hit;

/* Return false to stop early, which is no failure. */
typedef bool (*HitVisitor)(void *context, const Hit *hit);

/* Returns the filter_warning of a condition or a filter. Text that does not compile has none. */
FilterWarning condition_warning(const char *text, const TraceInfo *info);

#endif
