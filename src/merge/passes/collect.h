/* The first pass: packs the events that the readers deliver, in whatever order they come. */
#ifndef SEECUBE_MERGE_PASSES_COLLECT_H
#define SEECUBE_MERGE_PASSES_COLLECT_H

#include "merge/input.h"
#include "merge/runner.h"

/* Records that came together from one input file. They are sorted by stream. */
typedef struct {
    uint32_t source; /* the file */
    uint32_t first, count;
    uint32_t first_stream, last_stream;
} RecordBatch;

typedef struct {
    uint32_t records, envelopes;
} StreamSize;

/* The records as they were read. The number of ranks is not known while reading, so here the front
 * end's stream is NETWORK_MOST_NODES. */
typedef struct {
    Scratch records;
    Scratch batches;    /* RecordBatches, by file and then in the order of reading */
    Scratch rank_sizes; /* a StreamSize by rank; ranks past its end have no records */
    bool interleaved;   /* some batch holds several streams */
    bool has_front_end;
} RawRecords;

/* Fills `counts`, `raw`, the readers' part of `info`, and the counts, envelopes and extras of
 * `streams`. */
bool collect_events(const PassRunner *runner, const MergeInput *input, TraceInfo *info,
                    RecordCounts *counts, RawRecords *raw, Streams *streams, Error *error);

void raw_records_free(RawRecords *raw);

#endif
