/* The kinds of thing that a ReadMetadata collects. */
#ifndef SEECUBE_FORMATS_CONTEXT_METADATA_TYPES_H
#define SEECUBE_FORMATS_CONTEXT_METADATA_TYPES_H

#include "trace/info.h"

#define SOURCE_NONE UINT32_MAX

/* Where something was found. When two files disagree, the one with the lower `source` wins. */
typedef struct {
    uint32_t source;
    uint64_t line;
} Origin;

typedef struct {
    Severity severity;
    const char *what, *meaning; /* string literals */
    uint64_t count;
    Origin first;
    char file[ERROR_TEXT_SIZE]; /* that of `first`, as findings show it */
    char cause[200];            /* of the first occurrence; may be empty */
} FindingTally;

typedef enum { DEFAULT_MACHINE, DEFAULT_TOPOLOGY, DEFAULT_MPI, DEFAULT_COUNT } DefaultKind;

#endif
