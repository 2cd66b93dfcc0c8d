/* What an MPI call does, judged by its name. */
#ifndef SEECUBE_TRACE_CALL_KIND_H
#define SEECUBE_TRACE_CALL_KIND_H

#include "base/error.h"
#include "trace/collective.h"
#include "trace/names.h"

typedef enum {
    CALL_IS_OTHER, /* any other call, or no call */
    CALL_IS_INIT,
    CALL_IS_FINALIZE,
    CALL_IS_PROBE,            /* returns once it has found a message */
    CALL_IS_POLL,             /* Iprobe and Improbe, which may find none */
    CALL_IS_WAIT,             /* completes one request */
    CALL_IS_WAIT_MANY,        /* may complete several */
    CALL_IS_TEST,             /* may complete none */
    CALL_IS_SENDRECV,         /* returns once its own send and receive are complete */
    CALL_IS_SEND_START,       /* starts a send that a later call completes */
    CALL_IS_COLLECTIVE_START, /* starts a non-blocking collective */
    CALL_IS_ONE_SIDED,        /* Put, Get and the like */
    CALL_IS_WINDOW_SYNC,      /* completes one-sided transfers, or waits until they may start */
} CallKind;

static inline bool call_probes(CallKind kind) {
    return kind == CALL_IS_PROBE || kind == CALL_IS_POLL;
}

static inline bool call_completes_requests(CallKind kind) {
    return kind == CALL_IS_WAIT || kind == CALL_IS_WAIT_MANY || kind == CALL_IS_TEST;
}

/* What a call does with messages, as bits. */
enum {
    CALL_TRAIT_NAMED = 1 << 0, /* set for every MPI call */
    CALL_TRAIT_SENDS = 1 << 1,
    CALL_TRAIT_RECEIVES = 1 << 2,       /* it posts a receive */
    CALL_TRAIT_STARTS = 1 << 3,         /* it returns without waiting for what it sends or posts */
    CALL_TRAIT_SYNCHRONOUS = 1 << 4,    /* its send completes only once the receive is posted */
    CALL_TRAIT_BUFFERS = 1 << 5,        /* its send completes once it is copied to a buffer */
    CALL_TRAIT_COMPLETES_MANY = 1 << 6, /* it waits for all of several requests */
    CALL_TRAIT_KINDS = CALL_TRAIT_SENDS | CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS,
};

/* The CALL_TRAIT_ bits of a call. 0 for a name that is not an MPI call's. */
unsigned call_traits(Span name);

/* The CallKind of each name, by NameId. The caller frees it. NULL on failure. */
uint8_t *call_kinds_new(const Names *names, Error *error);

/* For the operation of a `collective` state, which may lack the "MPI_". A non-blocking one has the
 * kind of its blocking form. */
CollectiveKind call_operation(Span name, bool *nonblocking);

#endif
