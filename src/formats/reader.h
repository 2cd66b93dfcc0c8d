/* A reader of one format, and the table of them all. */
#ifndef SEECUBE_FORMATS_READER_H
#define SEECUBE_FORMATS_READER_H

#include "formats/context/reader_context.h"

enum { PROBE_SIZE = 16 << 10 };

typedef struct {
    const char *path;
    Span head;      /* up to PROBE_SIZE bytes, as lines_peek gives them; never empty */
    bool in_folder; /* it was found in a folder, and not named by the user */
} Probe;

typedef enum {
    CLAIM_NONE,
    CLAIM_COMPANION, /* it belongs to a trace of this format, and is read with the main file */
    CLAIM_TRACE,
} Claim;

typedef struct {
    const char *name; /* for people: "PICL" */
    Claim (*probe)(const Probe *probe);

    /* Reads one claimed file. Several files may be read at once, each with its own intake. */
    bool (*read)(ReaderContext *reader, const char *path, Error *error);
} TraceFormat;

/* In the order in which they are asked. */
size_t reader_count(void);
const TraceFormat *reader_at(size_t position);

#endif
