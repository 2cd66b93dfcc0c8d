/* What the intakes of one reading have in common: the trace's facts, and the findings, which are
 * held back until the end so that their order does not depend on threads. Readers do not see it.
 * All but metadata_new, metadata_finish and metadata_free may be called from several threads. */
#ifndef SEECUBE_FORMATS_CONTEXT_METADATA_H
#define SEECUBE_FORMATS_CONTEXT_METADATA_H

#include "trace/info.h"

typedef struct ReadMetadata ReadMetadata;

/* Where something was found. Of two that disagree, the lower source wins. */
typedef struct {
    uint32_t source;
    const char *file; /* as findings show it; it outlives the harvest */
    uint64_t line;
} Origin;

typedef struct {
    Severity severity;
    const char *what, *meaning; /* string literals */
    uint64_t count;
    Origin first;
    char cause[200]; /* of the first; may be empty */
} FindingTally;

typedef enum { DEFAULT_MACHINE, DEFAULT_TOPOLOGY, DEFAULT_COUNT } DefaultKind;

/* `info` is borrowed, and filled in as things are found. */
ReadMetadata *metadata_new(TraceInfo *info, Error *error);
void metadata_free(ReadMetadata *metadata);

/* `stored` is the table's own copy of the text, which never moves. */
bool metadata_intern(ReadMetadata *metadata, Span text, NameId *id, Span *stored, Error *error);

/* A copy of the text that lasts as long as the harvest, for an Origin. */
const char *metadata_copy_text(ReadMetadata *metadata, const char *text, Error *error);

void metadata_add_totals(ReadMetadata *metadata, uint32_t rank_count, unsigned flags,
                         uint64_t skipped);
bool metadata_add_comm(ReadMetadata *metadata, Origin origin, const Communicator *comm,
                       Error *error);
bool metadata_set_host(ReadMetadata *metadata, Origin origin, Rank rank, NameId host, Error *error);
bool metadata_set_default(ReadMetadata *metadata, Origin origin, DefaultKind kind,
                          const char *value, Error *error);
bool metadata_add_tally(ReadMetadata *metadata, const FindingTally *tally, Error *error);
bool metadata_add_finding(ReadMetadata *metadata, Origin origin, Severity severity,
                          const char *text, Error *error);

/* As thread_numbers_assign, over all files. */
bool metadata_thread_number(ReadMetadata *metadata, Rank rank, uint64_t id, uint16_t *number,
                            Error *error);

/* Offers a source's first time of day, and returns the first that any source offered. So that this
 * does not depend on threads, the others wait until the leading source, if one is set, has made its
 * offer or is done. That source must be the first to be read. */
Nanos metadata_first_time_of_day(ReadMetadata *metadata, uint32_t source, Nanos time);
void metadata_set_leading_source(ReadMetadata *metadata, uint32_t source);
void metadata_source_done(ReadMetadata *metadata, uint32_t source);

/* Writes the findings to the health report. */
bool metadata_finish(ReadMetadata *metadata, Error *error);

#endif
