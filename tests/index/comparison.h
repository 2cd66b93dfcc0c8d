/* Builds indexes in short segments, and compares what two indexes say. */
#ifndef SEECUBE_TESTS_INDEX_COMPARISON_H
#define SEECUBE_TESTS_INDEX_COMPARISON_H

#include "index/index.h"

/* The same trace and model, in segments of so many events, on so many threads. */
Index *index_in_segments(const Index *index, uint64_t segment_events, unsigned threads);

uint64_t count_segments(const Index *index);
void assert_same_bytes(const Index *one, const Index *other);

/* Flights, the state at many times by playing and by seeking, summaries and distributions. */
void assert_same_answers(const Index *one, const Index *other);

/* Replaces the index of a merged file, under the file's own good checksums. */
void store_index(const char *path, const void *bytes, size_t size);

#endif
