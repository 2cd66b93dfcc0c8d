/* The choices of network, placement and speed that a merged file remembers, and their coding as
 * doc/formats.md gives it. They never name another file. */
#ifndef SEECUBE_MODEL_CHOICES_H
#define SEECUBE_MODEL_CHOICES_H

#include "base/storage/scratch.h"
#include "trace/info.h"

/* What was not chosen is NULL or empty. */
typedef struct {
    char *topology;         /* a kind of network, as --topology takes it */
    const Network *network; /* or a network that came from a file */
    char *placement;        /* a rule, as --placement takes it */
    RankTable table;        /* or what a placement file said */
    char *machine;
    double bandwidth; /* in bytes a second, or 0 */
    Nanos latency;    /* or NANOS_NEVER */
} Choices;

/* Appends nothing if nothing was chosen. */
bool choices_pack(const Choices *choices, Scratch *bytes, Error *error);

/* Decodes and checks a trace's choices. Free them also after a failure. */
bool choices_unpack(const TraceInfo *info, Choices *choices, Error *error);
void choices_free(Choices *choices);

#endif
