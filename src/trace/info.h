/* What is known about a trace apart from its events. Readers begin it; the merger completes it. */
#ifndef SEECUBE_TRACE_INFO_H
#define SEECUBE_TRACE_INFO_H

#include "trace/event.h"
#include "trace/health.h"

/* Stored in .sct files: add only at the end. */
enum {
    TRACE_HAS_FRONT_END = 1 << 0,   /* the iPSC's front end has events or messages */
    TRACE_PROGRAM_ORDER = 1 << 1,   /* the input's order of a rank's events wins over their times */
    TRACE_NO_RECEIVES = 1 << 2,     /* the tracer recorded none, so nothing piles up in queues */
    TRACE_NO_SIZES = 1 << 3,        /* the input has no message sizes */
    TRACE_CLOCKS_REPAIRED = 1 << 4, /* times are inferred */
    TRACE_BUFFER_SIZES = 1 << 5,    /* a receive gives the size of its buffer, not of the message */
    TRACE_GENERATED = 1 << 6,       /* the input says that a generator made it, not a real run */
    TRACE_GUESSED_COMMS = 1 << 7,   /* which collective calls belong together is a reader's guess */
    TRACE_PREDICTED = 1 << 8,       /* it is a prediction, made by replaying a recorded run */
    TRACE_ENDS_BLOCKED = 1 << 9,    /* a rank's last call never returns */
};

typedef struct {
    uint32_t id;
    uint32_t size;
    Rank *members; /* world ranks, in the communicator's order */
} Communicator;

/* It owns all that it points to, except `choices`. */
typedef struct {
    Names *names;
    uint32_t rank_count; /* without the front end */
    unsigned flags;
    char *format;        /* of the input, as "PICL"; NULL if unknown */
    char *machine;       /* the default machine that the input names; NULL if none */
    char *topology;      /* the default topology that it names; NULL if none */
    char *mpi;           /* the MPI library, and any algorithms forced on it; NULL if unknown */
    Communicator *comms; /* sorted by id; if 0 is not listed, it holds all ranks */
    size_t comm_count, comm_capacity;
    NameId *host_of; /* by rank, up to host_count: the name of its computer */
    size_t host_count, host_capacity;

    /* From the merger. */
    Nanos origin;   /* the input's time (on rank 0's clock) of merged time 0 */
    Nanos duration; /* the time of the last event */
    uint64_t event_count, message_count, byte_count;
    uint64_t arrival_count;    /* messages whose arrival was observed */
    uint64_t collective_count; /* calls, summed over ranks */
    Nanos collective_time;     /* summed over ranks */
    Health health;
    const uint8_t *choices; /* what a .sct file remembers of its network (model/choices.h), or NULL;
                               the bytes are the file's */
    size_t choices_size;
    bool growing; /* a snapshot of a run that goes on: `duration` is how far it has come. Never
                     stored. */
} TraceInfo;

bool trace_info_init(TraceInfo *info, Error *error);
void trace_info_free(TraceInfo *info);

/* Copies the members. An id that is listed already is replaced. */
bool trace_info_set_comm(TraceInfo *info, uint32_t id, const Rank *members, uint32_t size,
                         Error *error);

/* NULL if it is not listed. */
const Communicator *trace_info_comm(const TraceInfo *info, uint32_t id);

bool trace_info_set_host(TraceInfo *info, Rank rank, NameId host, Error *error);

/* By rank, the name of its host or NULL. The caller frees the array, and the names stay the
 * trace's. */
const char **trace_info_hosts(const TraceInfo *info, Error *error);

/* A table with no column of sizes does not set TRACE_NO_SIZES, so the total is checked too. */
static inline bool trace_info_has_sizes(const TraceInfo *info) {
    return !(info->flags & TRACE_NO_SIZES) && info->byte_count > 0;
}

/* Whether the trace names one computer for both ranks. */
static inline bool trace_info_same_host(const TraceInfo *info, Rank one, Rank other) {
    return (size_t)one < info->host_count && (size_t)other < info->host_count &&
           info->host_of[one] != NAME_NONE && info->host_of[one] == info->host_of[other];
}

#endif
