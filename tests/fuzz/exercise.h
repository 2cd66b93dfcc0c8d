/* What the fuzz targets do with a trace once they have one. */
#ifndef SEECUBE_TESTS_FUZZ_EXERCISE_H
#define SEECUBE_TESTS_FUZZ_EXERCISE_H

#include "formats/formats.h"
#include "replay/replay.h"

/* Larger runs are good input, but too slow to try by the thousand. */
enum { FUZZ_MOST_NODES = 256 };

/* NULL on failure. `*read` tells whether the readers took the input, after which none is due. */
Trace *fuzz_merge(const ReadRequest *request, bool keep_clocks, bool *read, Error *error);

/* Reads every event and message, and checks what the merger promises of them. */
bool fuzz_check_order(const Trace *trace, bool kept_clocks, Error *error);

/* Writes the part that the model selects as a trace, and opens that. */
bool fuzz_cut(const Trace *trace, const Model *model, Error *error);

/* Opens the index, seeks both ways, and asks for every parameter and summary. */
bool fuzz_play(const Trace *trace, const Model *model, Error *error);

/* Paints the settings' views in a small picture. */
bool fuzz_paint(const Trace *trace, const Model *model, const Settings *settings, Error *error);

#endif
