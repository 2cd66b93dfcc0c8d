/* Collects what the readers find apart from events: facts about the run, and findings. Findings are
 * held until the end, so that their order does not depend on threads. Readers reach it only through
 * their ReaderContext. All functions but metadata_new, metadata_gather, metadata_finish
 * and metadata_free may be called from several threads. */
#ifndef SEECUBE_FORMATS_CONTEXT_METADATA_H
#define SEECUBE_FORMATS_CONTEXT_METADATA_H

#include "base/group/group.h"
#include "formats/context/metadata_types.h"

typedef struct ReadMetadata ReadMetadata;

/* A tally of one occurrence. */
FindingTally tally_of(Severity severity, const char *what, const char *meaning, Origin origin,
                      const char *file);

/* `info` is borrowed, and filled in as things are found. For `leading_source`, which may be
 * SOURCE_NONE, see metadata_first_time_of_day. */
ReadMetadata *metadata_new(TraceInfo *info, uint32_t leading_source, Error *error);
void metadata_free(ReadMetadata *metadata);

/* `stored` is the name table's own copy of the text, which never moves. */
bool metadata_intern(ReadMetadata *metadata, Span text, NameId *id, Span *stored, Error *error);

/* The table's own text of a name. */
const char *metadata_name(ReadMetadata *metadata, NameId id);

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

/* Takes a source's first time of day, and returns the first that any source gave. To make the
 * result independent of threads, other sources wait until the leading source, if one is set, has
 * given its time or is done. The leading source must be the first to be read. */
Nanos metadata_first_time_of_day(ReadMetadata *metadata, uint32_t source, Nanos time);
void metadata_source_done(ReadMetadata *metadata, uint32_t source);

/* The first time of day so far, or NANOS_NEVER. It does not wait. */
Nanos metadata_known_time_of_day(ReadMetadata *metadata);

/* Once all have read their files, adds to the leader's what the other processes have found. */
bool metadata_gather(ReadMetadata *metadata, Group *group, Error *error);

/* Writes the findings to the health report. */
bool metadata_finish(ReadMetadata *metadata, Error *error);

#endif
