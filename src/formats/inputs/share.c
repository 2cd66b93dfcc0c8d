#include "formats/inputs/share.h"

#include "base/minmax.h"

#include <string.h>
#include <xxhash.h>

/* Paths are left out, as each process unpacks an archive in a folder of its own. */
static uint64_t fingerprint(const Inputs *inputs) {
    uint64_t hash = 0;
    for (const Input *input = inputs->items; input < inputs->items + inputs->count; input++)
        hash = XXH3_64bits_withSeed(input->name, strlen(input->name),
                                    hash + input->size * 8 + input->kind);
    return hash;
}

static bool check_same_files(const Inputs *inputs, Group *group, Error *error) {
    uint64_t own = fingerprint(inputs), leaders = own;
    bool ok = group_broadcast(group, 0, &leaders, sizeof leaders, error) &&
              (own == leaders ||
               FAIL(error,
                    "process %u finds other input files than process 0 does. All must see the same "
                    "files, on a shared file system, and nothing may be writing to them",
                    group->self));
    return ok && group_agree(group, true, error);
}

static bool is_split(const Input *input, const Group *group) {
    return group->size > 1 && input->kind == INPUT_TRACE && input->format && input->format->splits;
}

bool inputs_share(Inputs *inputs, Group *group, Error *error) {
    Input *end = inputs->items + inputs->count;
    double total = 0, before = 0;
    for (const Input *input = inputs->items; input < end; input++)
        if (input->kind == INPUT_TRACE && !is_split(input, group))
            total += (double)input->size;
    for (Input *input = inputs->items; input < end; input++) {
        input->reader = is_split(input, group) ? READ_BY_ALL : 0;
        if (input->kind != INPUT_TRACE || is_split(input, group))
            continue;
        double middle = (before + (double)input->size / 2) / GREATER(total, 1);
        input->reader = LESSER((uint32_t)(middle * group->size), group->size - 1);
        before += (double)input->size;
    }
    return check_same_files(inputs, group, error);
}
