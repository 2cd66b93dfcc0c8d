/* Runs a sequential computation in parallel, with the result that it has in sequence. Each of the
 * first `length` members of a group has one stretch of the input, and needs the state in which the
 * member before it ends. That member guesses the state beforehand. All run at once, and a member
 * whose start turns out to be wrong runs again.
 *
 * A state is one byte or more, and equal states should be equal bytes. These functions are
 * collective. */
#ifndef SEECUBE_BASE_GROUP_CHAIN_H
#define SEECUBE_BASE_GROUP_CHAIN_H

#include "base/group/group.h"

/* Runs the member's stretch, and appends the state after it to `end` unless that is NULL. `start`
 * is empty in the first member, and valid only during the call. A run replaces any earlier one. */
typedef bool (*ChainStep)(void *context, Parcel start, Scratch *end, Error *error);

/* `guess` is the state in which this member expects to end, and gets the true one. */
bool chain_run(Group *group, uint32_t length, Scratch *guess, ChainStep step, void *context,
               Error *error);

/* Runs the members' steps one after another, for a step that costs little. Every step gets an
 * `end`, which the caller keeps. */
bool chain_run_in_turn(Group *group, uint32_t length, Scratch *end, ChainStep step, void *context,
                       Error *error);

#endif
