/* The types, values and containers that a Paje file defines, and which containers are ranks.
 *
 * A container named rank-N, rankN or P#N is rank N, and so is StarPU's program N. In a file with no
 * such names the ranks are the containers that messages can join, or else those that have states,
 * in the order of their making. Whatever a rank holds is a thread of it. */
#ifndef SEECUBE_FORMATS_PAJE_MODEL_H
#define SEECUBE_FORMATS_PAJE_MODEL_H

#include "formats/paje/entities.h"
#include "formats/paje/syntax.h"

/* Which tracer wrote the file, as far as its definitions have shown. */
typedef enum { PAJE_BY_UNKNOWN, PAJE_BY_SIMGRID, PAJE_BY_EZTRACE, PAJE_BY_STARPU } PajeWriter;

enum { PAJE_RECENT_BITS = 11 };

/* Maps the keys of aliases and names to positions. Every line looks up two or three, so recent ones
 * are cached. */
typedef struct {
    Map positions;
    MapEntry recent[1 << PAJE_RECENT_BITS]; /* a value is a position plus 1 */
} PajeKeys;

static inline MapEntry *paje_recent(PajeKeys *keys, uint64_t key) {
    return &keys->recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PAJE_RECENT_BITS)];
}

static inline bool paje_look_up(PajeKeys *keys, uint64_t key, uint32_t *position) {
    MapEntry *recent = paje_recent(keys, key);
    if (recent->key != key || recent->value == 0) {
        const uint64_t *found = map_find(&keys->positions, key);
        if (!found)
            return false;
        *recent = (MapEntry){key, *found + 1};
    }
    *position = (uint32_t)recent->value - 1;
    return true;
}

/* Position 0 of types and of containers is the root. */
typedef struct {
    Threads threads;
    PajeType *types;
    size_t type_count, type_capacity;
    PajeContainer *containers;
    size_t container_count, container_capacity;
    PajeValue *values;
    size_t value_count, value_capacity;
    PajeRank *ranks;
    size_t rank_count, rank_capacity;
    PajeKeys type_keys, container_keys, value_keys;
    Map extra_threads; /* container and state type to a thread's number */
    bool has_named_ranks, has_message_type;
    uint32_t rank_type; /* of the last container that became a rank */
    PajeWriter writer;
} PajeModel;

bool paje_model_init(PajeModel *model, ReaderContext *reader, Error *error);
void paje_model_free(PajeModel *model);

LineVerdict paje_define_type(PajeModel *model, const PajeRecord *record, Error *error);
LineVerdict paje_define_value(PajeModel *model, const PajeRecord *record, Error *error);
LineVerdict paje_create_container(PajeModel *model, const PajeRecord *record, Nanos time,
                                  Error *error);

/* These give positions. If they fail, the line is bad. */
static inline bool paje_find_type(PajeModel *model, Span token, uint32_t *type, Error *error) {
    return paje_look_up(&model->type_keys, paje_key(token), type) ||
           FAIL(error, "the type '%.*s' has not been defined", SPAN_SHOWN(token));
}

static inline bool paje_find_container(PajeModel *model, Span token, uint32_t *container,
                                       Error *error) {
    return paje_look_up(&model->container_keys, paje_key(token), container) ||
           FAIL(error, "the container '%.*s' has not been defined", SPAN_SHOWN(token));
}

/* Finds a value by its key. NULL if it has not been seen. */
static inline const PajeValue *paje_known_value(PajeModel *model, uint32_t type, uint64_t key) {
    uint32_t position;
    return paje_look_up(&model->value_keys, key ^ map_mix(type), &position)
               ? &model->values[position]
               : NULL;
}

/* A value that was not defined is its own name. Valid until the next call; NULL on failure. */
const PajeValue *paje_value(PajeModel *model, uint32_t type, Span token, Error *error);

/* The thread that takes a container's states of that type, or with type 0 its links and marks.
 * `*thread` is NULL if the container belongs to no rank. */
bool paje_thread(PajeModel *model, uint32_t container, uint32_t state_type, Thread **thread,
                 Error *error);

/* For a file in which no container turned out to be a rank: makes each host an idle rank. */
bool paje_make_hosts_ranks(PajeModel *model, Error *error);

#endif
