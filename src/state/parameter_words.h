/* The plain words in which people are shown a parameter. Its name, such as "channel.load", is for
 * options, conditions and files. */
#ifndef SEECUBE_STATE_PARAMETER_WORDS_H
#define SEECUBE_STATE_PARAMETER_WORDS_H

#include "state/parameter.h"

typedef struct {
    const char *label;  /* with its unit, where the kind of object is known: "load (messages)" */
    const char *title;  /* stands alone: "Channel load" */
    const char *detail; /* follows the title: "mean messages in flight" */
    const char *help;   /* a sentence or two */
} ParameterWords;

const ParameterWords *parameter_words(ParameterId id);

/* An Activity in a legend, "waiting", and what that covers. */
const char *activity_label(unsigned activity);
const char *activity_help(unsigned activity);

#endif
