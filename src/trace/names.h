/* The names of a trace (regions, marks, operations, source files, computers), each stored once. */
#ifndef SEECUBE_TRACE_NAMES_H
#define SEECUBE_TRACE_NAMES_H

#include "base/error.h"
#include "base/span.h"

/* Counted from 1 in the order of first use. */
typedef uint32_t NameId;

enum { NAME_NONE = 0 }; /* the empty name */

typedef struct Names Names;

Names *names_new(Error *error);
void names_free(Names *names);

/* Stores the text as utf8_clean gives it, if new. No other thread may use the table meanwhile. */
bool names_intern(Names *names, Span text, NameId *id, Error *error);

/* NAME_NONE if the table does not hold exactly this text. */
NameId names_find(const Names *names, Span text);

/* Owned by the table, and never moves. "" for NAME_NONE and for an id that is out of range. */
const char *names_text(const Names *names, NameId id);

/* One more than the highest id. */
uint32_t names_count(const Names *names);

#endif
