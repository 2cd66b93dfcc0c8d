/* Writes the bytes of an index from its changes: the stream of changes, and beside it the
 * checkpoints, the running totals and the distributions. */
#ifndef SEECUBE_INDEX_BUILD_INDEX_WRITER_H
#define SEECUBE_INDEX_BUILD_INDEX_WRITER_H

#include "index/format/region_tree.h"
#include "index/index_parts.h"
#include "model/collectives.h"

typedef struct IndexWriter IndexWriter;

/* The info, the model and the basis must outlive it. It reads the basis as changes come. */
IndexWriter *index_writer_new(const TraceInfo *info, const Model *model, const FlightBasis *basis,
                              Error *error);
void index_writer_free(IndexWriter *self);

/* Call it before the first change. */
bool index_writer_note_collectives(IndexWriter *self, const ModelledCollectives *modelled,
                                   Error *error);

/* A ChangeSink whose context is the writer. Whole blocks of changes make the smallest index. */
bool index_writer_add(void *writer, const Change *changes, size_t count, Error *error);

/* Writes what follows from all the changes, unless that has been done. */
bool index_writer_end_changes(IndexWriter *self, Error *error);

/* For a writer that works for one in another process, which gets no changes itself. The first
 * moves out what has been written since the last call, and the second takes that in. */
bool index_writer_export(IndexWriter *self, Scratch *out, Error *error);
bool index_writer_import(IndexWriter *self, Parcel exported, Error *error);

/* Hands over the bytes of the whole index, which the caller frees. */
bool index_writer_finish(IndexWriter *writer, const RegionTree *regions, Scratch *storage,
                         Error *error);

/* For a live trace, whose model has a range with no end. Call it before each batch of changes, with
 * the default window as it is then. */
void index_writer_set_window(IndexWriter *self, Nanos window);

/* Gives an index, which already has its trace and model, the storage of all changes so far. */
bool index_writer_snapshot(IndexWriter *writer, const RegionTree *regions, Index *index,
                           Error *error);

#endif
