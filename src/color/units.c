/* Values with units, as colour files and the colour editor spell them. */
#include "color/colormap.h"

#include "base/memory.h"
#include "text/notation.h"
#include "text/size.h"

#include <math.h>

typedef struct {
    ValueType type;
    const char *name;
    double times, over;
} ValueUnit;

/* A value is written in the first unit that gives a whole number. Sizes and times are read in every
 * unit that filters take, and a rate is a size and "/s". */
static const ValueUnit units[] = {
    {TYPE_COUNT, "", 1, 1},         {TYPE_COUNT, "k", 1e3, 1},      {TYPE_COUNT, "M", 1e6, 1},
    {TYPE_COUNT, "G", 1e9, 1},      {TYPE_BYTES, "GiB", 0x1p30, 1}, {TYPE_BYTES, "MiB", 0x1p20, 1},
    {TYPE_BYTES, "KiB", 0x1p10, 1}, {TYPE_BYTES, "B", 1, 1},        {TYPE_TIME, "s", 1e9, 1},
    {TYPE_TIME, "ms", 1e6, 1},      {TYPE_TIME, "us", 1e3, 1},      {TYPE_TIME, "ns", 1, 1},
    {TYPE_FRACTION, "%", 1, 100},   {TYPE_FRACTION, "", 1, 1},
};

static const char *const examples[VALUE_TYPE_COUNT] = {
    [TYPE_CATEGORY] = "3", [TYPE_COUNT] = "2.5",    [TYPE_BYTES] = "4 KiB",
    [TYPE_TIME] = "20 us", [TYPE_RATE] = "1 MiB/s", [TYPE_FRACTION] = "50%",
};

static bool measures(const ValueUnit *unit, ValueType type) {
    return unit->type == (type == TYPE_RATE ? TYPE_BYTES : type);
}

/* Its `times` is 0 if the type has no such unit. */
static ValueUnit unit_named(ValueType type, Span name) {
    int scale = 9;
    if (type == TYPE_BYTES || type == TYPE_RATE)
        return (ValueUnit){.times = (double)size_of_unit(name), .over = 1};
    if (type == TYPE_TIME && (name.length == 0 || nanos_unit_scale(name, &scale)))
        return (ValueUnit){.times = pow(10, scale), .over = 1};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].type == type && span_is(name, units[i].name))
            return units[i];
    return (ValueUnit){0};
}

bool value_parse(ValueType type, Span text, double *value, Error *error) {
    Span digits = span_trim(text);
    if (type == TYPE_RATE)
        span_take_ending(&digits, "/s");
    ValueUnit unit = unit_named(type, number_take_unit(&digits));
    char buffer[NOTATION_TEXT_SIZE];
    /* No fraction is in the thousands, so 33,333% is clear. */
    if (type != TYPE_FRACTION && !notation_resolve(&digits, QUANTITY_REAL, buffer, error))
        return false;
    double number = 0;
    if (unit.times > 0 && number_parse_real(digits, &number) && number >= 0) {
        *value = fabs(number) * unit.times / unit.over;
        return true;
    }
    return FAIL_USAGE(error, "'%.*s' is not a %s value of 0 or more, such as %s", SPAN_SHOWN(text),
                      value_type_names[type], examples[type]);
}

ShortText value_exact(ValueType type, double value) {
    for (size_t i = 0; i < COUNT_OF(units) && value != 0; i++) {
        const ValueUnit *unit = &units[i];
        double number = value * unit->over / unit->times;
        bool base = unit->times == 1 && unit->over == 1;
        bool whole = number == floor(number) && number * unit->times / unit->over == value;
        if (measures(unit, type) && (base || whole)) {
            ShortText text = number_exact(number);
            bool joined = type == TYPE_COUNT || type == TYPE_FRACTION;
            text_append(text.text, sizeof text.text, "%s%s%s", joined ? "" : " ", unit->name,
                        type == TYPE_RATE ? "/s" : "");
            return text;
        }
    }
    return number_exact(value);
}
