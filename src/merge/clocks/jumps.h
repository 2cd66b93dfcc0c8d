/* Finds clocks that were set while the program ran. A stream's sends and receives leave a window
 * for its correction; if the window suddenly moves and stays there, the clock jumped. If it were
 * left in, a jump forwards would be passed on to every other rank as a long wait. */
#ifndef SEECUBE_MERGE_CLOCKS_JUMPS_H
#define SEECUBE_MERGE_CLOCKS_JUMPS_H

#include "merge/anomalies.h"
#include "merge/clocks/fit/fit.h"

/* Takes the jumps out of the times in `streams`. `*found` says whether any process had one. The
 * matches' `send_times` are out of date afterwards. */
bool jumps_remove(PassRunner *runner, const FittedClocks *fit, Streams *streams, Matches *matches,
                  Anomalies *anomalies, bool *found, Error *error);

#endif
