/* The health report: what was wrong or unusual in the input, and what that means for the pictures.
 */
#ifndef SEECUBE_TRACE_HEALTH_H
#define SEECUBE_TRACE_HEALTH_H

#include "base/error.h"
#include "base/nanos.h"

typedef enum { FINDING_NOTE, FINDING_WARNING } Severity;

typedef struct {
    Severity severity;
    char *text; /* one line: what was found, then what it means for the pictures */
} Finding;

/* How one rank's clock differed from rank 0's. */
typedef struct {
    Nanos offset;      /* its reading minus rank 0's, at the start of the trace */
    double drift;      /* parts per million by which it ran fast */
    Nanos uncertainty; /* how far its repaired times may be off; NANOS_NEVER if unbounded */
} ClockFit;

/* Zeroed, it is empty and ready. */
typedef struct {
    uint64_t matched;
    uint64_t unmatched_sends;
    uint64_t unmatched_receives;
    uint64_t size_mismatches;
    uint64_t reversed_before, reversed_after; /* received before sent, before and after repair */
    uint64_t skipped_records;
    ClockFit *clocks; /* by rank, owned; NULL unless clocks were repaired */
    Finding *findings;
    size_t finding_count, finding_capacity;
} Health;

/* A text that is there already is not added again. */
bool health_add(Health *health, Severity severity, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);
size_t health_warning_count(const Health *health);
void health_free(Health *health);

#endif
