/* Text that describes a selected object, the events near a time, or a whole trace. Each function
 * that takes a sheet adds rows to it. */
#ifndef SEECUBE_INSPECT_INSPECT_H
#define SEECUBE_INSPECT_INSPECT_H

#include "inspect/sheet.h"
#include "query/sampler.h"

/* "5", or "host". */
ShortText inspect_rank_text(Rank rank);

/* "5 → 13", after the prefix `what`. */
ShortText inspect_ends_text(const char *what, Rank from, Rank to);

typedef struct {
    char text[2 * VERTEX_NAME_SIZE + 64];
} TargetName;

/* "Node 5", "Host h1", "Channel h1 → leaf0", "Pair 0 → 7", "Message 0 → 7"; "" for nothing. */
TargetName inspect_name(const Model *model, const Target *target);

/* For a tooltip: the object's name, and the values that `view` shows of it at the sampler's time.
 */
bool inspect_tooltip(Sampler *sampler, const Target *target, const ViewSpec *view, Sheet *sheet,
                     Error *error);

/* For the inspector: the object's name, its messages under way or sent in the averaging window, and
 * all its values, each marked as observed or inferred. For a message: its phases, times and route.
 */
bool inspect_target(Sampler *sampler, const Target *target, Sheet *sheet, Error *error);

/* In a comparison on one network: the values of a node, a channel or a pair, side by side. */
bool inspect_both_sides(Sampler *const samplers[2], const Target *target, Sheet *sheet,
                        Error *error);

/* What inspect_target shows but for the title and the values, to follow inspect_both_sides. */
bool inspect_details(Sampler *sampler, const Target *target, Sheet *sheet, Error *error);

/* The open regions of a node's first ranks, with source file and line where the trace has them. */
bool inspect_stacks(Sampler *sampler, NodeId node, Sheet *sheet, Error *error);

/* Makes `target` the flight of a message, and leaves it alone if the model does not select it. */
bool inspect_find_message(const Index *index, MessageId id, Target *target, Error *error);

enum { INSPECT_EVENTS_BEFORE = 60, INSPECT_EVENTS_AFTER = 30 };

/* The headings of the columns that inspect_events fills. `last` heads the details. */
void inspect_event_heads(Sheet *sheet, const char *last);

/* Adds the last events at or before `time`, then the next ones in faint text. Messages that the
 * model does not select are left out. `*past` gets the number of rows at or before `time`. The
 * caller owns the readers, which must be of the index's trace, so that their caches last from frame
 * to frame. */
bool inspect_events(const Index *index, EventReader *events, MessageReader *messages, Nanos time,
                    Sheet *sheet, size_t *past, Error *error);

/* The share of all ranks' time that is in collectives whose traffic the model does not show. */
double inspect_hidden_share(const Index *index);

/* The size of the trace, its model, and what is inferred or hidden. */
void inspect_summary(const Index *index, Sheet *sheet);

/* The health report. */
void inspect_health(const Index *index, Sheet *sheet);

#endif
