/* Values with units, as colour files and the colour editor spell them. */
#include "color/colormap.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct {
    ValueType type;
    const char *name;
    double times, over;
} Unit;

/* A type's units for writing come first, the largest leading. A rate is bytes and "/s". */
static const Unit units[] = {
    {TYPE_COUNT, "", 1, 1},         {TYPE_COUNT, "k", 1e3, 1},      {TYPE_COUNT, "M", 1e6, 1},
    {TYPE_COUNT, "G", 1e9, 1},      {TYPE_BYTES, "GiB", 0x1p30, 1}, {TYPE_BYTES, "MiB", 0x1p20, 1},
    {TYPE_BYTES, "KiB", 0x1p10, 1}, {TYPE_BYTES, "B", 1, 1},        {TYPE_BYTES, "", 1, 1},
    {TYPE_BYTES, "TiB", 0x1p40, 1}, {TYPE_BYTES, "k", 0x1p10, 1},   {TYPE_BYTES, "M", 0x1p20, 1},
    {TYPE_BYTES, "G", 0x1p30, 1},   {TYPE_BYTES, "kB", 1e3, 1},     {TYPE_BYTES, "MB", 1e6, 1},
    {TYPE_BYTES, "GB", 1e9, 1},     {TYPE_TIME, "s", 1e9, 1},       {TYPE_TIME, "ms", 1e6, 1},
    {TYPE_TIME, "us", 1e3, 1},      {TYPE_TIME, "ns", 1, 1},        {TYPE_TIME, "µs", 1e3, 1},
    {TYPE_TIME, "μs", 1e3, 1},      {TYPE_TIME, "", 1e9, 1},        {TYPE_FRACTION, "%", 1, 100},
    {TYPE_FRACTION, "", 1, 1},
};

static const char *const examples[VALUE_TYPE_COUNT] = {
    [TYPE_CATEGORY] = "3", [TYPE_COUNT] = "2.5",    [TYPE_BYTES] = "4 KiB",
    [TYPE_TIME] = "20 us", [TYPE_RATE] = "1 MiB/s", [TYPE_FRACTION] = "50%",
};

static bool measures(const Unit *unit, ValueType type) {
    return unit->type == (type == TYPE_RATE ? TYPE_BYTES : type);
}

/* Takes `ending` and the blanks before it off the text, if it is there. */
static bool take_ending(Span *text, const char *ending) {
    size_t length = strlen(ending);
    if (length > text->length ||
        !span_is((Span){text->start + text->length - length, length}, ending))
        return false;
    *text = span_trim((Span){text->start, text->length - length});
    return true;
}

bool value_parse(ValueType type, Span text, double *value, Error *error) {
    Span whole = span_trim(text);
    if (type == TYPE_RATE)
        take_ending(&whole, "/s");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Span digits = whole;
        double number = 0;
        if (measures(&units[i], type) && take_ending(&digits, units[i].name) &&
            number_parse_real(digits, &number) && number >= 0) {
            *value = fabs(number) * units[i].times / units[i].over;
            return true;
        }
    }
    return FAIL_USAGE(error, "'%.*s' is not a %s value of 0 or more, such as %s", SPAN_SHOWN(text),
                      value_type_names[type], examples[type]);
}

ShortText value_exact(ValueType type, double value) {
    for (size_t i = 0; i < COUNT_OF(units) && value != 0; i++) {
        const Unit *unit = &units[i];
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
