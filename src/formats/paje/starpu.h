/* What is particular to the Paje files of StarPU. Each process is a container of the type Program,
 * which holds its workers. The rank computes while any of them runs a task, and else is idle. */
#ifndef SEECUBE_FORMATS_PAJE_STARPU_H
#define SEECUBE_FORMATS_PAJE_STARPU_H

#include "formats/paje/entities.h"
#include "formats/paje/syntax.h"

/* Whether only StarPU defines such a type. */
bool starpu_defines(const PajeRecord *definition);

/* Corrects what a type's name seemed to say. */
void starpu_describe_type(const PajeRecord *definition, PajeType *type);
void starpu_describe_value(Span name, PajeValue *value);

/* The rank in a program's alias, or -1. */
int64_t starpu_rank(Span alias);

/* A container's state is set to `value`, or with NULL ends. Call it before the thread is told. */
bool starpu_set_state(PajeContainer *containers, PajeRank *ranks, PajeContainer *container,
                      const PajeValue *value, Nanos time, Error *error);

#endif
