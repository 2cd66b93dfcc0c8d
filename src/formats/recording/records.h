/* Checks the blocks of a recording's file, and decodes their records. */
#ifndef SEECUBE_FORMATS_RECORDING_RECORDS_H
#define SEECUBE_FORMATS_RECORDING_RECORDS_H

#include "base/nanos.h"
#include "formats/context/reader_context.h"
#include "formats/recording/layout.h"

/* The positions of the numbers of a message's or a call's record. */
enum { NUMBER_PEER, NUMBER_BYTES, NUMBER_TAG };

typedef struct {
    RecordType type;
    Nanos time;
    uint64_t request; /* 0 for none */
    uint32_t site;    /* 0 for none */
    uint32_t comm;
    uint16_t thread;
    int64_t numbers[RECORD_MOST_NUMBERS];
    Span text; /* terminated, and valid during the visit */
} DecodedRecord;

/* With LINE_BAD, `error` holds the cause, and the file counts as damaged from there on. */
typedef LineVerdict (*RecordVisitor)(void *context, const DecodedRecord *record, Error *error);

/* The caller sets the borrowed fields down to `context`, and zeroes the rest. With no `visit`,
 * blocks are only checked. */
typedef struct {
    const char *path;
    RecordVisitor visit;
    void *context;

    uint64_t offset; /* of the first byte that is not yet used */
    bool has_paused;
    bool is_cut;      /* the file ends within a block */
    char damage[200]; /* what is wrong at `offset`, or "" */

    DecodedRecord record;
    uint64_t last_request;
    char *text;
    size_t text_length, text_capacity;
} RecordDecoder;

bool records_have_magic(Span head);

/* Decodes the whole blocks in these bytes, which start at `offset` of the file. It stops at damage,
 * and fails only for a newer version, or if the visitor does. */
bool records_decode(RecordDecoder *decoder, const void *bytes, size_t size, Error *error);

/* The same for all of the file, which may be compressed. `reader`, which may be NULL, is told of
 * the progress. */
bool records_read_file(RecordDecoder *decoder, ReaderContext *reader, Error *error);

/* The visitor's next part of a text whose parts NUL separates. It is "" after the last. */
const char *records_next_part(Span *text);

void records_free(RecordDecoder *decoder);

#endif
