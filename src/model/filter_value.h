/* Parses the values of the filter language. The caller adds the column to an error. */
#ifndef SEECUBE_MODEL_FILTER_VALUE_H
#define SEECUBE_MODEL_FILTER_VALUE_H

#include "model/filter_token.h"
#include "model/filter_types.h"

/* What a field is compared with, for errors: "a time, such as 10us or 50%". */
const char *filter_field_hint(const FilterField *field);

/* A value for any field but a name. A percentage of time is of `duration`. */
bool filter_parse_value(const FilterField *field, Token token, Nanos duration, int64_t *value,
                        Error *error);

/* In `pattern`, * stands for any text and ? for one character. */
bool filter_name_matches(Span pattern, Span name);

#endif
