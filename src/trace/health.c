#include "trace/health.h"

#include "base/memory.h"
#include "base/span.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool health_add(Health *health, Severity severity, Error *error, const char *format, ...) {
    char raw[4 * ERROR_TEXT_SIZE], clean[sizeof raw];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    size_t length = utf8_clean(span_of(raw), clean, sizeof clean);
    for (size_t i = 0; i < health->finding_count; i++)
        if (strcmp(health->findings[i].text, clean) == 0)
            return true;

    size_t count = health->finding_count + 1;
    if (!ARRAY_RESERVE(health->findings, health->finding_capacity, count, error))
        return false;
    char *text = memory_copy_text(clean, length, error);
    if (!text)
        return false;
    health->findings[health->finding_count++] = (Finding){severity, text};
    return true;
}

size_t health_warning_count(const Health *health) {
    size_t count = 0;
    for (size_t i = 0; i < health->finding_count; i++)
        count += health->findings[i].severity == FINDING_WARNING;
    return count;
}

void health_free(Health *health) {
    if (!health)
        return;
    for (size_t i = 0; i < health->finding_count; i++)
        free(health->findings[i].text);
    free(health->findings);
    free(health->clocks);
    *health = (Health){0};
}
