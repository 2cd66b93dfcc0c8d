#include "analysis/search/leaves.h"

#include "base/minmax.h"

#include <stdlib.h>

typedef struct {
    uint64_t position;
    NameId name;
} NamedLeave;

static bool read_through(Leaves *leaves, uint64_t last, Error *error) {
    for (uint64_t at = leaves->scan.position; at <= last; at++) {
        const Event *event = scan_next(&leaves->scan, NANOS_NEVER, error);
        if (!event || !occupations_update(&leaves->ranks, event, error))
            return false;
        if (event->kind == EVENT_LEAVE && event->name == NAME_NONE &&
            !scratch_append(&leaves->found, &(NamedLeave){at, leaves->ranks.left.name},
                            sizeof(NamedLeave), error))
            return false;
    }
    return true;
}

static int compare_positions(const void *one, const void *other) {
    return COMPARED(((const NamedLeave *)one)->position, ((const NamedLeave *)other)->position);
}

bool leaves_name(Leaves *leaves, uint64_t position, const Progress *progress, NameId *name,
                 Error *error) {
    leaves->scan.progress = progress;
    if ((!leaves->ranks.of &&
         !occupations_init(&leaves->ranks, trace_info(leaves->scan.trace), error)) ||
        !read_through(leaves, position, error))
        return false;
    const NamedLeave *found =
        bsearch(&(NamedLeave){position}, leaves->found.bytes, leaves->found.size / sizeof *found,
                sizeof *found, compare_positions);
    *name = found ? found->name : NAME_NONE;
    return true;
}

void leaves_free(Leaves *leaves) {
    scan_end(&leaves->scan);
    occupations_free(&leaves->ranks);
    scratch_free(&leaves->found);
}
