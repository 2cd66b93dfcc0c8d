/* The things that a Paje file defines: types, values and containers, and the ranks found among
 * them. They refer to each other by their positions in the arrays of a PajeModel, which owns them.
 */
#ifndef SEECUBE_FORMATS_PAJE_ENTITIES_H
#define SEECUBE_FORMATS_PAJE_ENTITIES_H

#include "formats/mpi/threads.h"

typedef struct {
    bool is_skipped;    /* of a state or event type */
    bool is_message;    /* of a link type */
    bool is_simgrid;    /* of a link type: keys hold the actors and the tag */
    bool is_collective; /* of a link type: EZTrace draws a collective with such links */
    bool is_link_end;   /* this and the rest are of a container type */
    bool is_process, is_host, is_platform;
    bool is_numbered; /* its containers are ranks in the order of their making */
    char name[42];
} PajeType;

typedef struct {
    CallInfo call;
    uint8_t simgrid_call; /* SimgridCall */
    bool is_task;         /* of StarPU */
} PajeValue;

typedef struct {
    Thread *thread;      /* for links, marks and states of `state_type`; NULL until needed */
    uint32_t state_type; /* 0 until it has a state */
    uint32_t type, parent;
    uint32_t process; /* the container, this or an outer one, that is or may become its rank */
    Rank rank;        /* RANK_NONE unless it is a rank itself */
    char *name;       /* owned; NULL unless it is a host */
    bool was_set;     /* the outermost state of `thread` was set, and so needs no end */
    bool is_destroyed;
    Nanos created, destroyed;

    /* For StarPU. */
    uint32_t last_child;
    bool runs_task, has_other_states;
    Nanos last_set;
} PajeContainer;

typedef struct {
    uint32_t thread_count;
    size_t collective_count;
    uint32_t running_count; /* these two are for StarPU: containers that run a task */
    Nanos last_change;
} PajeRank;

#endif
