/* The names and the values of the filter language. Errors hold the cause, without the column. */
#ifndef SEECUBE_TRACE_FILTER_VALUE_H
#define SEECUBE_TRACE_FILTER_VALUE_H

#include "trace/filter_token.h"
#include "trace/filter_tree.h"

typedef enum { VALUE_NODE, VALUE_INTEGER, VALUE_SIZE, VALUE_TIME, VALUE_NAME } ValueType;

extern const char *const filter_field_names[FIELD_COUNT];

ValueType filter_field_type(FilterField field);

/* What a field is compared with, for errors: "a time, such as 10us or 50%". */
const char *filter_field_hint(FilterField field);

/* A value for any field but the region. A percentage is of `duration`. */
bool filter_parse_value(FilterField field, Token token, Nanos duration, int64_t *value,
                        Error *error);

/* In `pattern`, * stands for any text and ? for one character. */
bool filter_name_matches(Span pattern, Span name);

#endif
