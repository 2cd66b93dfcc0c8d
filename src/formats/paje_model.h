/* The types, values and containers that a Paje file defines, and which containers are ranks.
 *
 * A container named rank-N, rankN or P#N is rank N. In a file with no such names the ranks are the
 * containers that messages can join, or else those that have states, in the order of their making.
 * Whatever a rank holds is a thread of it. */
#ifndef SEECUBE_FORMATS_PAJE_MODEL_H
#define SEECUBE_FORMATS_PAJE_MODEL_H

#include "formats/paje_syntax.h"
#include "formats/threads.h"

typedef struct {
    bool is_message;  /* of a link type */
    bool is_simgrid;  /* of a link type: keys hold the actors and the tag */
    bool is_link_end; /* this and the rest are of a container type */
    bool is_process, is_computer, is_platform;
    bool is_numbered; /* its containers are ranks in the order of their making */
} PajeType;

typedef struct {
    Thread *thread;      /* for links, marks and states of `state_type`; NULL until needed */
    uint32_t state_type; /* 0 until it has a state */
    uint32_t type, parent;
    uint32_t process; /* the container, this or an outer one, that is or may become its rank */
    Rank rank;        /* RANK_NONE unless it is a rank itself */
    char *name;       /* of a computer; NULL for others */
    Nanos created, destroyed;
} PajeContainer;

typedef struct {
    uint32_t thread_count;
    size_t collective_count;
} PajeRank;

/* Position 0 of types and of containers is the root. */
typedef struct {
    Threads threads;
    PajeType *types;
    size_t type_count, type_capacity;
    PajeContainer *containers;
    size_t container_count, container_capacity;
    Call *values;
    size_t value_count, value_capacity;
    PajeRank *ranks;
    size_t rank_count, rank_capacity;
    Map type_keys, container_keys, value_keys; /* aliases and names to positions */
    Map extra_threads;                         /* container and state type to a thread's number */
    bool has_named_ranks, has_message_type;
    bool by_eztrace;
} PajeModel;

bool paje_model_init(PajeModel *model, Intake *intake, Error *error);
void paje_model_free(PajeModel *model);

LineVerdict paje_define_type(PajeModel *model, const PajeRecord *record, Error *error);
LineVerdict paje_define_value(PajeModel *model, const PajeRecord *record, Error *error);
LineVerdict paje_create_container(PajeModel *model, const PajeRecord *record, Nanos time,
                                  Error *error);

/* These give positions. False is a bad line. */
bool paje_find_type(const PajeModel *model, Span token, uint32_t *type, Error *error);
bool paje_find_container(const PajeModel *model, Span token, uint32_t *container, Error *error);

/* A value that was not defined is its own name. Valid until the next call; NULL on failure. */
const Call *paje_value(PajeModel *model, uint32_t type, Span token, Error *error);

/* The thread that takes a container's states of that type, or with type 0 its links and marks.
 * `*thread` is NULL if the container belongs to no rank. */
bool paje_thread(PajeModel *model, uint32_t container, uint32_t state_type, Thread **thread,
                 Error *error);

/* For a file in which nothing has proved to be a rank: makes idle ranks of its computers. */
bool paje_adopt_computers(PajeModel *model, Error *error);

#endif
