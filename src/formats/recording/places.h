/* The places in the source of a recording's call sites. Each is looked up once for all ranks: in
 * the file that `seecube record` stored, or else in the very binary that ran. Threads may share it.
 */
#ifndef SEECUBE_FORMATS_RECORDING_PLACES_H
#define SEECUBE_FORMATS_RECORDING_PLACES_H

#include "base/error.h"
#include "formats/recording/symbols.h"

#define PLACES_FILE "call-sites.scr"

typedef struct Places Places;

Places *places_new(Error *error);
void places_free(Places *places);

/* Adds those that are stored beside this rank's file, if any are. */
bool places_load(Places *places, const char *rank_path, Error *error);

typedef struct {
    char *identity, *path;
} RecordedModule;

/* `*found` is false, and the place empty, if it is not stored and the binary is gone or changed. */
bool places_find(Places *places, const RecordedModule *module, uint64_t address, SourcePlace *place,
                 bool *found, Error *error);

/* Writes all that were found. With none it writes no file. */
bool places_store(const Places *places, const char *path, Error *error);

#endif
