/* The first pass: packs the events that the readers deliver, in whatever order they come. Each
 * process packs what it reads. */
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
    StreamSize front_end_size;
    bool interleaved; /* some batch holds several streams */
} RawRecords;

typedef struct Collector Collector;

/* It fills `raw`, and the envelopes and details of `streams`. */
Collector *collector_new(const PassRunner *runner, RawRecords *raw, Streams *streams, Error *error);
void collector_free(Collector *collector);

EventSink collector_sink(Collector *collector);

/* Waits until nothing that worker 0 gave the sink is being stored in the background. */
bool collector_wait(Collector *collector, Error *error);

/* Stores all that the sink has taken, and sets the `record_count` of the streams. The sink may then
 * take more. */
bool collector_flush(Collector *collector, Error *error);

/* Adds this process's events to `counts`, and the ranks that they name to `info`. */
void collector_count(const Collector *collector, RecordCounts *counts, TraceInfo *info);

/* What there is of a stream. The streams have their `rank_count`. */
StreamSize raw_records_size(const RawRecords *raw, const Streams *streams, uint32_t stream);

void raw_records_free(RawRecords *raw);

#endif
