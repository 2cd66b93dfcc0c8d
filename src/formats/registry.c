#include "formats/registry.h"

#include "base/memory.h"

extern const TraceFormat recording_format;
extern const TraceFormat otf2_format;
extern const TraceFormat paraver_format;
extern const TraceFormat paje_format;
extern const TraceFormat tau_format;
extern const TraceFormat picl_format;
extern const TraceFormat table_format;

static const TraceFormat *const formats[] = {
    &recording_format, &otf2_format, &paraver_format, &paje_format,
    &tau_format,       &picl_format, &table_format,
};

size_t format_count(void) {
    return COUNT_OF(formats);
}

const TraceFormat *format_at(size_t position) {
    return formats[position];
}
