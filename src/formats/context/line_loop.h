/* Runs a reader's parser on each line of a text file, under the rules for damaged input. */
#ifndef SEECUBE_FORMATS_CONTEXT_LINE_LOOP_H
#define SEECUBE_FORMATS_CONTEXT_LINE_LOOP_H

#include "formats/context/reader_context.h"
#include "text/lookahead.h"

/* Passes each line of a file to `parse`, and reports progress. */
bool reader_read_lines(ReaderContext *reader, const char *path, LineParser parse, void *context,
                       Error *error);

/* Parses the lines of a run from `*at` on. It stops at the first that is not good, and leaves `*at`
 * there. */
typedef LineVerdict (*RunParser)(void *context, const LineRun *run, size_t *at, Error *error);

/* The same for lines that go through the digester first, on another thread if a core is free. */
bool reader_read_digested(ReaderContext *reader, const char *path, const Digester *digester,
                          RunParser parse, void *context, Error *error);

/* As reader_read_lines, for a small file that belongs with the main one. It reports no progress. */
bool reader_read_companion(ReaderContext *reader, const char *path, LineParser parse, void *context,
                           Error *error);

#endif
