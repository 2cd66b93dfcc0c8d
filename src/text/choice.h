/* Parses a word that must be one of a few, in any letter case. Any other is a usage error. */
#ifndef SEECUBE_TEXT_CHOICE_H
#define SEECUBE_TEXT_CHOICE_H

#include "base/error.h"
#include "base/span.h"

/* Finds `word` among `choices`. The error is "unknown <what> 'x'; choose from ...". */
bool span_choose(Span word, const char *const *choices, size_t count, const char *what,
                 size_t *chosen, Error *error);

/* Accepts yes, true, on, 1 and their opposites. */
bool span_parse_flag(Span word, bool *flag, Error *error);

#endif
