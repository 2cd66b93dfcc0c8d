/* Calls that a tracer saw, but whose traffic it could not record. */
#ifndef SEECUBE_FORMATS_MPI_UNRECORDED_H
#define SEECUBE_FORMATS_MPI_UNRECORDED_H

#include "formats/context/reader_context.h"

/* Counts one call of `function` towards a warning in the health report. */
bool unrecorded_count_call(ReaderContext *reader, Span function, uint64_t line, Error *error);

#endif
