/* The backward pass of the logical clock, which gives the records their final times. A delay would
 * stretch one interval by all its size, so it is spread as a ramp over the time before it, never
 * taking a send past its receive. It works rank by rank, after one exchange. */
#ifndef SEECUBE_MERGE_CLOCKS_SMOOTH_H
#define SEECUBE_MERGE_CLOCKS_SMOOTH_H

#include "merge/clocks/fit/fit.h"

/* `logical` is from logical_run. `delays` gets, by stream, the most that a record moved. The
 * matches' `send_times` are used as working room. */
bool smooth_delays(PassRunner *runner, const FittedClocks *fit, const Instances *instances,
                   const Nanos *logical, Streams *streams, Matches *matches, Nanos *delays,
                   Error *error);

#endif
