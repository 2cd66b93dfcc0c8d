/* The special rules for Paje files that StarPU wrote. Each process is a container of the type
 * Program, which holds its workers. The rank computes while any worker runs a task, and is idle
 * otherwise. */
#ifndef SEECUBE_FORMATS_PAJE_STARPU_H
#define SEECUBE_FORMATS_PAJE_STARPU_H

#include "formats/paje/entities.h"
#include "formats/paje/syntax.h"

/* Whether only StarPU defines such a type. */
bool starpu_defines(const PajeRecord *definition);

/* These two replace what the general rules concluded from a name. */
void starpu_describe_type(const PajeRecord *definition, PajeType *type);
void starpu_describe_value(Span name, PajeValue *value);

/* The rank in a program's alias, or -1. */
int64_t starpu_rank(Span alias);

/* Call this before the container's thread changes state. `value` is the new state, or NULL if the
 * state ends. The first two arguments are the model's arrays. */
bool starpu_set_state(PajeContainer *containers, PajeRank *ranks, PajeContainer *container,
                      const PajeValue *value, Nanos time, Error *error);

#endif
