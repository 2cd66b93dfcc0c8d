/* Turns the records of one rank's file into events. Where the program names no region of its own,
 * each MPI call is put into a region named after its site, and the time between two calls into one
 * named after both. */
#ifndef SEECUBE_FORMATS_RECORDING_PARSER_H
#define SEECUBE_FORMATS_RECORDING_PARSER_H

#include "formats/recording/gaps.h"
#include "formats/recording/places.h"

typedef struct RecordingParser RecordingParser;

/* All arguments are borrowed. With no `places` there are no sites. With no `gaps`, an end of a
 * message is kept even if a pause left out the other. */
RecordingParser *recording_parser_new(ReaderContext *reader, const char *path, Places *places,
                                      const Gaps *gaps, Error *error);
void recording_parser_free(RecordingParser *parser);

/* Give the file's bytes to this. The parser owns it. */
RecordDecoder *recording_parser_decoder(RecordingParser *parser);

/* The time of the latest heartbeat, or NANOS_NEVER. */
Nanos recording_parser_alive(const RecordingParser *parser);
bool recording_parser_ended(const RecordingParser *parser);

/* Reads the whole file, and reports whether it is damaged, cut off or unfinished. */
bool recording_parser_read_file(RecordingParser *parser, Error *error);

#endif
