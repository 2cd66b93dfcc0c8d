/* The speed of play and of films, as users write it: "5ms" or "5ms/s" of trace time in a second, or
 * "2x", "x2" or "200%" of the normal speed, at which the range plays in ten seconds. */
#ifndef SEECUBE_SETTINGS_SPEED_H
#define SEECUBE_SETTINGS_SPEED_H

#include "base/nanos.h"
#include "text/times.h"

/* Zeroed, it is the normal speed. At most one field is set. */
typedef struct {
    Nanos per_second;
    double factor;
} SpeedSpec;

/* An empty text is the normal speed. A bad one is a usage error, and changes nothing. */
bool speed_parse(Span text, SpeedSpec *speed, Error *error);
ShortText speed_spec_text(SpeedSpec speed);

/* Trace time in a second; at least 1. */
Nanos speed_resolve(SpeedSpec speed, Nanos normal);

#endif
