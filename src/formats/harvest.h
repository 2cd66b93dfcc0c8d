/* What the intakes of one reading have in common: the trace's facts, and the findings, which are
 * held back until the end so that their order does not depend on threads. Readers do not see it.
 * All but harvest_new, harvest_finish and harvest_free may be called from several threads. */
#ifndef SEECUBE_FORMATS_HARVEST_H
#define SEECUBE_FORMATS_HARVEST_H

#include "trace/info.h"

typedef struct Harvest Harvest;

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
} Tally;

typedef enum { DEFAULT_MACHINE, DEFAULT_TOPOLOGY, DEFAULT_COUNT } DefaultKind;

/* `info` is borrowed, and filled in as things are found. */
Harvest *harvest_new(TraceInfo *info, Error *error);
void harvest_free(Harvest *harvest);

/* `stored` is the table's own copy of the text, which never moves. */
bool harvest_name(Harvest *harvest, Span text, NameId *id, Span *stored, Error *error);

/* A copy of the text that lasts as long as the harvest, for an Origin. */
const char *harvest_copy_text(Harvest *harvest, const char *text, Error *error);

void harvest_totals(Harvest *harvest, uint32_t rank_count, unsigned flags, uint64_t skipped);
bool harvest_comm(Harvest *harvest, Origin origin, const Communicator *comm, Error *error);
bool harvest_host(Harvest *harvest, Origin origin, Rank rank, NameId computer, Error *error);
bool harvest_default(Harvest *harvest, Origin origin, DefaultKind kind, const char *value,
                     Error *error);
bool harvest_tally(Harvest *harvest, const Tally *tally, Error *error);
bool harvest_finding(Harvest *harvest, Origin origin, Severity severity, const char *text,
                     Error *error);

/* As thread_numbers_assign, over all files. */
bool harvest_thread(Harvest *harvest, Rank rank, uint64_t id, uint16_t *number, Error *error);

/* Offers a source's first time of day, and returns the first that any source offered. So that this
 * does not depend on threads, the others wait until the leading source, if one is set, has made its
 * offer or is done. That source must be the first to be read. */
Nanos harvest_first_time_of_day(Harvest *harvest, uint32_t source, Nanos time);
void harvest_set_leading_source(Harvest *harvest, uint32_t source);
void harvest_source_done(Harvest *harvest, uint32_t source);

/* Writes the findings to the health report. */
bool harvest_finish(Harvest *harvest, Error *error);

#endif
