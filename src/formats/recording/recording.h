/* The binary format that `seecube record` writes: a file for each rank, and one for call sites. */
#ifndef SEECUBE_FORMATS_RECORDING_RECORDING_H
#define SEECUBE_FORMATS_RECORDING_RECORDING_H

#include "formats/format.h"

extern const TraceFormat recording_format;

#endif
