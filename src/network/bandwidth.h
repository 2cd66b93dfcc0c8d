/* Parses and formats link speeds. A bandwidth is in bytes per second. */
#ifndef SEECUBE_NETWORK_BANDWIDTH_H
#define SEECUBE_NETWORK_BANDWIDTH_H

#include "base/error.h"
#include "text/number.h"

#define BANDWIDTH_LEAST 1.0
#define BANDWIDTH_MOST 1e18

/* "100MB/s", "25 Gbit/s", "10Gbps", "1.5GiB/s", or a bare number of bytes a second. A unit that
 * could be bits or bytes, as "gb/s", is a usage error like any other bad text. */
bool bandwidth_parse(Span text, double *bandwidth, Error *error);

ShortText bandwidth_brief(double bandwidth); /* three digits: "12.5 MB/s" */
ShortText bandwidth_exact(double bandwidth); /* reads back the same */

#endif
