#include "formats/paje/eztrace.h"

#include <stdlib.h>

bool eztrace_defines(const PajeRecord *definition) {
    return span_starts_with(definition->fields[PAJE_NAME], "EZTrace ") ||
           span_is(definition->fields[PAJE_ALIAS], "L_MPI_P2P");
}

void eztrace_read_link(Span value, int64_t *size, int32_t *tag) {
    for (Span field; span_next_field(&value, ',', &field);) {
        int64_t length;
        if (span_starts_with(field, "len=") &&
            number_parse_integer((Span){field.start + 4, field.length - 4}, 0, INT64_MAX, &length))
            *size = length;
        /* The digits are hexadecimal. A quote, a blank or the line's NUL ends them. */
        if (span_starts_with(field, "tag=") && field.length > 4)
            *tag = (int32_t)(uint32_t)strtoul(field.start + 4, NULL, 16);
    }
}
