#include "state/parameter.h"

#include "base/minmax.h"
#include "text/choice.h"
#include "text/times.h"
#include "trace/event.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const value_type_names[VALUE_TYPE_COUNT] = {"category", "count", "bytes",
                                                        "time",     "rate",  "fraction"};

static const Parameter parameters[] = {PARAMETERS(PARAMETER_ROW)};

const Parameter *parameter_get(ParameterId id) {
    return &parameters[id];
}

static const Parameter *find_among(size_t first, size_t end, const char *what, Span name,
                                   Error *error) {
    const char *names[PARAMETER_COUNT];
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        names[i] = parameters[i].name;
    size_t chosen;
    return span_choose(name, names + first, end - first, what, &chosen, error)
               ? &parameters[first + chosen]
               : NULL;
}

const Parameter *parameter_find(Span name, Error *error) {
    return find_among(0, PARAMETER_COUNT, "parameter", name, error);
}

const Parameter *parameter_find_for(ObjectKind object, Span name, Error *error) {
    static const char *const kinds[] = {"node parameter", "channel parameter", "pair parameter"};
    static const size_t first[] = {0, FIRST_CHANNEL_PARAMETER, FIRST_PAIR_PARAMETER,
                                   PARAMETER_COUNT};
    for (size_t i = first[object]; i < first[object + 1]; i++)
        if (span_is(name, strchr(parameters[i].name, '.') + 1))
            return &parameters[i];
    return find_among(first[object], first[object + 1], kinds[object], name, error);
}

static ShortText with_suffix(ShortText text, const char *suffix) {
    text_append(text.text, sizeof text.text, "%s", suffix);
    return text;
}

ShortText value_brief(ValueType type, double value) {
    const double longest = (double)NANOS_LIMIT;
    if (isnan(value))
        return (ShortText){""};
    switch (type) {
    case TYPE_BYTES:
        return number_bytes(value);
    case TYPE_TIME:
        return nanos_brief(llround(CLAMPED(value, -longest, longest)));
    case TYPE_RATE:
        return with_suffix(number_bytes(value), "/s");
    case TYPE_FRACTION:
        return with_suffix(number_brief(value * 100), "%");
    default:
        return number_brief(value);
    }
}

const char *parameter_value_text(const Parameter *parameter, double value, const Names *names,
                                 ShortText *buffer) {
    if (isnan(value))
        return "";
    if (parameter->id == PARAM_NODE_ACTIVITY)
        return value >= 0 && value < ACTIVITY_COUNT ? activity_names[(int)value] : "";
    if (parameter->id == PARAM_NODE_REGION)
        return names && value >= 0 && value <= UINT32_MAX ? names_text(names, (NameId)value) : "";
    if (parameter->type == TYPE_CATEGORY)
        snprintf(buffer->text, sizeof buffer->text, "%.0f", value);
    else if (parameter->type == TYPE_COUNT && !parameter->windowed && value >= 0 && value < 1e18)
        *buffer = number_grouped((uint64_t)value);
    else
        *buffer = value_brief(parameter->type, value);
    return buffer->text;
}
