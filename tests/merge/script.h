/* Inputs for the merger, made in memory, and merged traces read back whole. */
#ifndef SEECUBE_TESTS_MERGE_SCRIPT_H
#define SEECUBE_TESTS_MERGE_SCRIPT_H

#include "base/random.h"
#include "merge/merge.h"

enum { SCRIPT_BARRIER = 1 }; /* the only name */

/* Zeroed, it is empty and ready. */
typedef struct {
    Event *events;
    size_t count, capacity;
    unsigned flags; /* TRACE_ */
    bool keep_clocks, saves_disk;
} Script;

/* The result is valid until the next is added. */
Event *script_add(Script *script, Nanos time, Rank rank, EventKind kind, Rank peer);

/* Rounds of a dimension exchange, in microseconds: a message takes 100 and a little more. Tags
 * count the steps. Each rank's events are in its order. */
void script_exchange(Script *script, unsigned dimensions, unsigned rounds, Random *random);

/* Gives a rank's clock an offset, and a drift in parts per million. */
void script_skew(Script *script, Rank rank, Nanos offset, double drift);

/* Merges into test_path(name), which is returned. */
const char *script_write(const Script *script, const char *name);

/* It owns all that it points to. */
typedef struct {
    Trace *trace;
    const TraceInfo *info;
    Event *events;
    Message *messages;
} Merged;

/* Both check that the events are in time order, and that they agree with the messages. */
Merged merged_read(const char *path);
Merged merged_table(const char *table, bool keep_clocks);
Merged merged_script(const Script *script);
void merged_free(Merged *merged);

/* All the findings, a line each. */
const char *merged_findings(const Merged *merged);

#endif
