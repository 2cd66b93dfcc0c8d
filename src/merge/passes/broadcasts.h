/* Replaces each send to all ranks with one send to each other rank. It works rank by rank. */
#ifndef SEECUBE_MERGE_PASSES_BROADCASTS_H
#define SEECUBE_MERGE_PASSES_BROADCASTS_H

#include "merge/runner.h"

bool broadcasts_expand(const PassRunner *runner, const RecordCounts *counts, Streams *streams,
                       Error *error);

#endif
