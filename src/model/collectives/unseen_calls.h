/* Finds the calls that move data but have no messages, in the trace or modelled. */
#ifndef SEECUBE_MODEL_COLLECTIVES_UNSEEN_CALLS_H
#define SEECUBE_MODEL_COLLECTIVES_UNSEEN_CALLS_H

#include "trace/call_kind.h"
#include "trace/info.h"

typedef enum {
    MISSING_COLLECTIVES, /* blocking ones that are not modelled */
    MISSING_NONBLOCKING, /* collectives, with the waits that complete them */
    MISSING_ONE_SIDED,   /* transfers, with the calls that complete them */
    MISSING_KIND_COUNT
} MissingKind;

/* The call that a rank is in: a region or, for a collective, a state. */
typedef struct {
    bool is_open;
    bool has_messages; /* in the trace, or modelled */
    bool is_state;
    CallKind kind; /* CALL_IS_OTHER for a blocking collective */
    Nanos from;
    uint64_t bytes;
    bool has_request; /* it starts a non-blocking collective with one, or completes one */
    struct {
        uint64_t with_request, without_request;
    } pending; /* non-blocking collectives that no call has completed */
} OpenCall;

typedef struct {
    uint8_t kind;     /* CallKind */
    bool manages;     /* communicators or windows */
    bool nonblocking; /* as the operation of a state */
} CallName;

/* By NameId. The caller frees it. NULL on failure. */
CallName *call_names_new(const Names *names, Error *error);

/* Whether the trace may have such calls at all. */
bool unseen_calls_may_occur(const TraceInfo *info, const CallName *names);

/* Whether it may have any but blocking collectives. Those are states, and can be judged without the
 * events before or after them. */
bool unseen_calls_need_history(const TraceInfo *info, const CallName *names);

/* It borrows all that it points to. At the start of a trace, `calls` and the last two are zero. */
typedef struct {
    const TraceInfo *info;
    const CallName *names;
    const uint8_t *modelled; /* the bits of collectives_accounted_for; NULL if none is */
    void (*visit)(void *context, const OpenCall *call, MissingKind kind, Nanos end); /* or NULL */
    void *context;
    OpenCall *calls;      /* by rank */
    uint64_t states;      /* `collective` states so far */
    bool shows_transfers; /* a one-sided transfer has been seen as a message */
} UnseenCalls;

void unseen_calls_take(UnseenCalls *self, const Event *event);

/* Ends the calls that are still open, at the end of the trace. */
void unseen_calls_finish(UnseenCalls *self);

#endif
