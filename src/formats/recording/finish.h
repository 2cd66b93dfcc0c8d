/* What `seecube record` does with the ranks' files once the job has ended. */
#ifndef SEECUBE_FORMATS_RECORDING_FINISH_H
#define SEECUBE_FORMATS_RECORDING_FINISH_H

#include "formats/recording/gaps.h"
#include "formats/recording/places.h"

typedef struct {
    bool begun, complete;
    size_t ranks; /* of the job; 0 if the file does not say */
} RankFileState;

/* Reads a rank's file. It looks up the call sites there in `places`, unless that is NULL. */
bool recording_file_inspect(const char *path, Places *places, RankFileState *state, Error *error);

/* Writes a rank's file as a table, without call sites. */
bool recording_file_to_table(const char *path, const Gaps *gaps, const char *table_path,
                             Error *error);

#endif
