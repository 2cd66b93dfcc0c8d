/* Turns a scheme into one for white paper. */
#ifndef SEECUBE_COLOR_LIGHT_H
#define SEECUBE_COLOR_LIGHT_H

#include "color/scheme.h"

/* Scales, ranges and the positions of stops stay as they are. A colour of the default scheme
 * becomes its counterpart in the light one, and the user's own stays unless it would not show on
 * white. A scheme that is light already is only copied. The caller frees the result. */
Scheme *scheme_lightened(const Scheme *scheme, Error *error);

#endif
