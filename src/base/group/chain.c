#include "base/group/chain.h"

#include <string.h>

/* Sends `state` to the next member, unless it is NULL, and gets what the member before sent. */
static bool pass_on(Mailbox *mailbox, const Scratch *state, Parcel *start, Error *error) {
    uint32_t self = mailbox->group->self;
    if (!mailbox_send(mailbox, self + 1, state ? (Parcel){state->bytes, state->size} : (Parcel){0},
                      error))
        return false;
    *start = self > 0 ? mailbox->in[self - 1] : (Parcel){0};
    return true;
}

static bool are_equal(const Scratch *one, const Scratch *other) {
    return one->size == other->size &&
           (one->size == 0 || memcmp(one->bytes, other->bytes, one->size) == 0);
}

/* The lowest member for which `holds` is true, or the group's size. */
static bool find_first(Group *group, bool holds, uint32_t *first, Error *error) {
    int64_t from_end = holds ? group->size - group->self : 0;
    bool ok = group_greatest(group, &from_end, 1, error);
    *first = group->size - (uint32_t)from_end;
    return ok;
}

/* A wrong start seldom changes the end of a stretch, so at first all wrong members run again at
 * once. After that only the first does, since its end may make the others wrong again. */
static bool correct_starts(Mailbox *mailbox, Scratch *given, Scratch *end, ChainStep step,
                           void *context, Error *error) {
    Group *group = mailbox->group;
    for (bool all_at_once = true;; all_at_once = false) {
        bool misled = end && !are_equal(given, end);
        uint32_t first;
        if (!find_first(group, misled, &first, error))
            return false;
        if (first == group->size)
            return true;
        bool corrects = misled && (all_at_once || first == group->self);
        if (corrects) {
            given->size = 0;
            if (!scratch_append(given, end->bytes, end->size, error))
                return false;
        }
        Parcel start;
        if (!pass_on(mailbox, corrects ? given : NULL, &start, error))
            return false;
        if (start.size > 0 && end)
            end->size = 0;
        if (start.size > 0 && !step(context, start, end, error))
            return false;
    }
}

bool chain_run(Group *group, uint32_t length, Scratch *guess, ChainStep step, void *context,
               Error *error) {
    Scratch own_end = {0}, *end = group->self + 1 < length ? &own_end : NULL;
    Mailbox mailbox;
    Parcel start;
    bool ok = mailbox_init(&mailbox, group, error) &&
              pass_on(&mailbox, end ? guess : NULL, &start, error) &&
              (group->self >= length || step(context, start, end, error)) &&
              correct_starts(&mailbox, guess, end, step, context, error);
    mailbox_free(&mailbox);
    scratch_free(&own_end);
    return ok;
}

bool chain_run_in_turn(Group *group, uint32_t length, Scratch *end, ChainStep step, void *context,
                       Error *error) {
    Mailbox mailbox;
    Parcel start = {0};
    bool ok = mailbox_init(&mailbox, group, error);
    for (uint32_t turn = 0; ok && turn < length; turn++)
        ok = (group->self != turn || step(context, start, end, error)) &&
             (turn + 1 == length ||
              pass_on(&mailbox, group->self == turn ? end : NULL, &start, error));
    mailbox_free(&mailbox);
    return ok;
}
