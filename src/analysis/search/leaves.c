#include "analysis/search/leaves.h"

#include "base/minmax.h"

#include <stdlib.h>

enum { EVENTS_A_REPORT = 1 << 15 };

typedef struct {
    uint64_t position;
    NameId name;
} Found;

static bool read_through(Leaves *leaves, uint64_t last, const Progress *progress, Error *error) {
    for (uint64_t at = event_reader_position(leaves->reader); at <= last; at++) {
        const Event *event;
        if ((at % EVENTS_A_REPORT == 0 && !progress_step(progress, "Searching", at, last, error)) ||
            event_reader_next(leaves->reader, &event, error) != NEXT_ITEM ||
            !occupations_update(&leaves->ranks, event, error))
            return false;
        if (event->kind == EVENT_LEAVE && event->name == NAME_NONE &&
            !scratch_append(&leaves->found, &(Found){at, leaves->ranks.left.name}, sizeof(Found),
                            error))
            return false;
    }
    return true;
}

static int compare_positions(const void *one, const void *other) {
    return COMPARED(((const Found *)one)->position, ((const Found *)other)->position);
}

bool leaves_name(Leaves *leaves, uint64_t position, const Progress *progress, NameId *name,
                 Error *error) {
    if ((!leaves->ranks.of &&
         !occupations_init(&leaves->ranks, trace_info(leaves->trace), error)) ||
        (!leaves->reader && !(leaves->reader = event_reader_new(leaves->trace, error))) ||
        !read_through(leaves, position, progress, error))
        return false;
    const Found *found =
        bsearch(&(Found){position}, leaves->found.bytes, leaves->found.size / sizeof *found,
                sizeof *found, compare_positions);
    *name = found ? found->name : NAME_NONE;
    return true;
}

void leaves_free(Leaves *leaves) {
    event_reader_free(leaves->reader);
    occupations_free(&leaves->ranks);
    scratch_free(&leaves->found);
}
