/* seecube-workload: writes the inputs of the benchmarks. */
#include "text/number.h"
#include "tools/bench/workload.h"

#include <stdio.h>

static bool write_workload(Span format, const char *path, uint32_t steps, Error *error) {
    if (span_is(format, "table") || span_is(format, "skewed"))
        return workload_write_tables(path, steps, span_is(format, "skewed"), error);
    if (span_is(format, "paje"))
        return workload_write_paje(path, steps, error);
    if (span_is(format, "otf2"))
        return workload_write_otf2(path, steps, error);
    return FAIL(error, "unknown format '%.*s'", SPAN_SHOWN(format));
}

int main(int count, char **arguments) {
    int64_t steps = 0;
    if (count != 4 || !number_parse_integer(span_of(arguments[3]), 1, INT32_MAX, &steps)) {
        fputs("Usage: seecube-workload table|skewed|paje|otf2 PATH STEPS\n\n"
              "A step is 256 messages. `skewed` is table files from clocks that disagree.\n",
              stderr);
        return 2;
    }
    Error error;
    if (write_workload(span_of(arguments[1]), arguments[2], (uint32_t)steps, &error))
        return 0;
    fprintf(stderr, "seecube-workload: %s\n", error.text);
    return 1;
}
