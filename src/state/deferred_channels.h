/* Changes to a cursor's channels that are put off, so that a long route costs its straight runs and
 * not its hops. Each run notes its change at its two ends, and one sweep later applies them all.
 * Private to cursor.c. */
#ifndef SEECUBE_STATE_DEFERRED_CHANNELS_H
#define SEECUBE_STATE_DEFERRED_CHANNELS_H

#include "network/route_tree.h"
#include "state/channel_state.h"

typedef struct DeferredChannels DeferredChannels;

/* The network suits a route tree, and must outlive it. NULL if there is no memory for it. */
DeferredChannels *deferred_channels_new(const Network *network, const ChannelState *channels);
void deferred_channels_free(DeferredChannels *self);

/* A flight enters or leaves its route. The first returns the most that is then on a channel of it.
 */
Volume deferred_channels_enter(DeferredChannels *self, Route route, uint64_t bytes, Nanos time);
void deferred_channels_leave(DeferredChannels *self, Route route, uint64_t bytes, Nanos time);
void deferred_channels_add_backlog(DeferredChannels *self, Route route, Backlog backlog);

/* What is in flight on a channel, with the changes that are put off. */
Volume deferred_channels_load(const DeferredChannels *self, ChannelId channel);

/* Applies and forgets the changes. `backlogs` may be NULL. `visit` then sees each channel that a
 * flight has `entered`, or else left. */
void deferred_channels_apply(DeferredChannels *self, ChannelState *channels, Backlog *backlogs,
                             void (*visit)(void *context, ChannelId channel, bool entered),
                             void *context);

#endif
