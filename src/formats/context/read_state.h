/* What the reader contexts of one trace share. Only the code that starts readers uses it. */
#ifndef SEECUBE_FORMATS_CONTEXT_READ_STATE_H
#define SEECUBE_FORMATS_CONTEXT_READ_STATE_H

#include "base/progress.h"
#include "formats/context/metadata.h"
#include "trace/sink.h"

#include <stdatomic.h>

/* All pointers are borrowed. */
typedef struct {
    const EventSink *sink;
    const Progress *progress;
    ReadMetadata *metadata;
    bool lenient;            /* bad records are skipped and counted */
    size_t workers_per_file; /* threads; more than 1 only if the trace is a single file */
    uint64_t bytes_total;    /* on disk, for progress */
    atomic_uint_fast64_t bytes_done;
} ReadState;

/* One file of the trace. The texts are borrowed, and must outlive the ReadMetadata. */
typedef struct {
    uint32_t number; /* its position among the files; the `source` of its events */
    const char *path;
    const char *label; /* its name in findings */
    uint64_t size;     /* bytes on disk */
} ReadSource;

#endif
