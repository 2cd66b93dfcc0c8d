/* One reading of a set of files, and how an intake is opened on it. Readers do not see it. */
#ifndef SEECUBE_FORMATS_CONTEXT_READ_STATE_H
#define SEECUBE_FORMATS_CONTEXT_READ_STATE_H

#include "base/progress.h"
#include "formats/context/metadata.h"
#include "formats/inputs/inputs.h"
#include "trace/sink.h"

#include <stdatomic.h>

/* It owns nothing that it points to. */
typedef struct {
    const EventSink *sink;
    const Progress *progress;
    ReadMetadata *metadata;
    bool lenient;
    size_t workers_a_file; /* 0 or 1 unless a file is the only one */
    uint64_t bytes_total;
    atomic_uint_fast64_t bytes_done;
} ReadState;

ReaderContext *reader_open(ReadState *shared, const Input *input, uint32_t source, size_t worker,
                           Error *error);

/* Passes on the events and totals so far, in a file that goes on. */
bool reader_flush(ReaderContext *reader, Error *error);

/* Passes on what is still held, and says how many events the file had. */
bool reader_finish(ReaderContext *reader, uint64_t *event_count, Error *error);
void reader_free(ReaderContext *reader);

#endif
