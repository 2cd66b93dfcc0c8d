/* Classifies a traced function by its name: what a process does while it is in that call. */
#ifndef SEECUBE_FORMATS_MPI_CALLS_H
#define SEECUBE_FORMATS_MPI_CALLS_H

#include "formats/context/reader_context.h"

/* The communicator of a collective when the trace does not name one. It has no list of members, so
 * such collectives are used neither to repair clocks nor to model traffic. */
#define COMM_UNKNOWN UINT32_MAX

enum {
    CALL_MPI = 1 << 0,
    CALL_ONE_SENDER = 1 << 1, /* a wait that ends with a single message, as MPI_Recv */
    CALL_EXCHANGE = 1 << 2,   /* MPI_Sendrecv */
    CALL_SUBGROUP = 1 << 3,   /* it may make a communicator of only some ranks */
    CALL_PLAIN = 1 << 4, /* a state such as "computing", which names an activity and no region */
    CALL_IRREGULAR = 1 << 5,         /* the v or w form of a collective */
    CALL_STARTS_COLLECTIVE = 1 << 6, /* a non-blocking one */
    CALL_ONE_SIDED = 1 << 7,         /* MPI_Put, MPI_Get or an atomic */
};

typedef struct {
    NameId name;      /* of the region */
    NameId operation; /* of a collective, as "allreduce" or "iallreduce" */
    NameId file;      /* of the program's source */
    uint32_t line;
    uint8_t activity;      /* Activity */
    uint8_t traits;        /* CALL_ flags */
    uint8_t kind;          /* CollectiveKind; unknown for a non-blocking form */
    uint8_t blocking_kind; /* the same, but for a non-blocking form that of the blocking one */
} CallInfo;

/* Recognizes MPI's calls as C, Fortran and the profiling interface spell them. Any other function
 * counts as computing. */
bool call_of_function(ReaderContext *reader, Span name, CallInfo *call, Error *error);

/* The same for the name of a state, which may also be a plain word such as "Receiving". */
bool call_of_state(ReaderContext *reader, Span name, CallInfo *call, Error *error);

#endif
