/* Turns journal entries into the records of a recording, and queues them. All of it needs the
 * collector's lock. */
#ifndef SEECUBE_COLLECTOR_ENCODER_H
#define SEECUBE_COLLECTOR_ENCODER_H

#include "formats/recording/layout.h"
#include "row.h"

void encoder_add(const JournalEntry *entry);

/* A pause or a resumption, with the time, thread and site of an entry. */
void encoder_add_edge(RecordType type, const JournalEntry *entry);

void encoder_add_skipped(SkippedKind kind, int32_t peer, int32_t tag, uint32_t comm,
                         uint64_t count);

#endif
