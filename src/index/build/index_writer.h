/* Writes the bytes of an index from its changes: the stream of changes, and beside it the
 * checkpoints, the running totals and the distributions. */
#ifndef SEECUBE_INDEX_BUILD_INDEX_WRITER_H
#define SEECUBE_INDEX_BUILD_INDEX_WRITER_H

#include "index/build/region_tree.h"
#include "index/index_parts.h"
#include "state/channel_state.h"

typedef struct IndexWriter IndexWriter;

/* All that it is given must outlive it. It reads the basis as changes come. With a `log`, it writes
 * single segments, and leaves to segments_join what needs all of them. */
IndexWriter *index_writer_new(const TraceInfo *info, const Model *model, const FlightBasis *basis,
                              StorageWriter *storage, Scratch *log, Error *error);
void index_writer_free(IndexWriter *self);

/* A ChangeSink whose context is the writer. Whole blocks of changes make the smallest index. */
bool index_writer_add(void *writer, const Change *changes, size_t count, Error *error);

/* With a log. A segment after the first begins in two steps. Between them come the changes of
 * change_builder_resume, which only make the state at `time`. `lost` is the builder's. */
void index_writer_resume(IndexWriter *self, Nanos time, const Volume *lost);
bool index_writer_begin_segment(IndexWriter *self, uint32_t number, Error *error);
bool index_writer_end_segment(IndexWriter *self, RegionTree *regions, Nanos time, Error *error);

/* Without a log: writes all the rest of the index. */
bool index_writer_finish(IndexWriter *writer, RegionTree *regions, Error *error);

/* For a live trace, whose model has a range with no end, and whose storage is shared. Call it
 * before each batch of changes, with the default window as it is then. */
void index_writer_set_window(IndexWriter *self, Nanos window);

/* Gives an index, which already has its trace and model, the storage of all changes so far. */
bool index_writer_snapshot(IndexWriter *writer, const RegionTree *regions, Index *index,
                           Error *error);

#endif
