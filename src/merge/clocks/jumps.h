/* Finds clocks that were set while the program ran. A stream's sends and receives leave a window
 * for its correction; if the window suddenly moves and stays there, the clock jumped. If it were
 * left in, a jump forwards would be passed on to every other rank as a long wait. */
#ifndef SEECUBE_MERGE_CLOCKS_JUMPS_H
#define SEECUBE_MERGE_CLOCKS_JUMPS_H

#include "merge/anomalies.h"
#include "merge/clocks/fit.h"

/* Takes the jumps out of the times in `streams` and `fit`. `jumps` is working room, by record. */
bool jumps_remove(const PassRunner *runner, const Matches *matches, Streams *streams,
                  FittedClocks *fit, Nanos *jumps, Anomalies *anomalies, bool *found, Error *error);

#endif
