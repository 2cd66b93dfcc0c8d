/* Detects files that hold the same events, such as a trace and its dump, which must not be merged
 * as one run. One rank's events may rightly be spread over several files, so it compares summaries
 * of each thread's sends, receives and other events in each file. They are computed as events pass
 * to the sink. */
#ifndef SEECUBE_FORMATS_INPUTS_DUPLICATES_H
#define SEECUBE_FORMATS_INPUTS_DUPLICATES_H

#include "formats/context/metadata.h"
#include "formats/inputs/inputs.h"
#include "trace/sink.h"

typedef struct Duplicates Duplicates;

/* All are borrowed. A source's number is its position in `inputs`. */
Duplicates *duplicates_new(const Inputs *inputs, const EventSink *sink, ReadMetadata *metadata,
                           Error *error);
void duplicates_free(Duplicates *duplicates);

/* Returns the sink to read into. It passes all events on to the one given to duplicates_new. */
const EventSink *duplicates_sink(const Duplicates *duplicates);

/* Call this once, after all files are read. Two files with the same events are an error that names
 * both. Two files with different messages of one thread get a warning, unless they are numbered
 * parts that follow each other in time. The leader compares the files of all processes. */
bool duplicates_check(Duplicates *duplicates, Group *group, Error *error);

#endif
