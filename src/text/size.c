#include "text/size.h"

#include "base/memory.h"
#include "text/notation.h"

#include <math.h>

int64_t size_of_unit(Span unit) {
    static const struct {
        const char *brief, *binary, *decimal;
    } units[] = {{"", "byte", "bytes"},
                 {"k", "KiB", "kB"},
                 {"M", "MiB", "MB"},
                 {"G", "GiB", "GB"},
                 {"T", "TiB", "TB"}};
    int64_t binary = 1, decimal = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++, binary *= 1024, decimal *= 1000) {
        if (span_is(unit, units[i].brief) || span_is(unit, units[i].binary))
            return binary;
        if (span_is(unit, units[i].decimal))
            return decimal;
    }
    return span_is(unit, "B");
}

bool size_parse(Span text, int64_t *bytes, Error *error) {
    Span number = text = span_trim(text);
    int64_t unit = size_of_unit(number_take_unit(&number));
    char buffer[NOTATION_TEXT_SIZE];
    if (!notation_resolve(&number, unit == 1 ? QUANTITY_WHOLE : QUANTITY_REAL, buffer, error))
        return false;
    double real;
    if (unit == 0 || !number_parse_real(number, &real) || real < 0)
        return FAIL_USAGE(error, "'%.*s' is not a size; the units are " SIZE_UNITS,
                          SPAN_SHOWN(text));
    if (real * (double)unit >= 0x1p63)
        return FAIL_USAGE(error, "'%.*s' is too large a size", SPAN_SHOWN(text));
    int64_t whole; /* exact where a double is not */
    *bytes = number_parse_integer(number, 0, INT64_MAX / unit, &whole)
                 ? whole * unit
                 : llround(real * (double)unit);
    return true;
}
