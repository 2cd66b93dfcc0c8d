/* Commands that start from the selected object: they go to what belongs to it, or show only its
 * messages. They need an open trace. */
#ifndef SEECUBE_UI_PICTURE_FOCUS_H
#define SEECUBE_UI_PICTURE_FOCUS_H

#include "ui/app.h"

/* Zooms the current view in on the node, or on the start of the channel. */
void focus_zoom(App *app);
bool focus_can_zoom(const App *app);

/* Selects the node where the channel, pair or message starts (-1) or ends (1). */
void focus_end(App *app, int direction);
bool focus_starts_at_node(const App *app);
bool focus_ends_at_node(const App *app);

/* Selects the other direction of the channel's link. */
void focus_opposite(App *app);
bool focus_has_opposite(const App *app);

/* Goes to the moment at which the message gets on the wire. */
void focus_flight(App *app);
bool focus_has_message(const App *app);

typedef enum { ONLY_SENT = 1 << 0, ONLY_RECEIVED = 1 << 1 } FocusFilter;

/* Narrows the filter to the messages that the node sends or receives, by FocusFilter flags, or to
 * those between the ends of the pair or message. */
void focus_filter(App *app, int flags);
bool focus_can_filter(const App *app);
bool focus_has_ranks(const App *app); /* it is a node with ranks on it */

void focus_clear_filter(App *app);
bool focus_is_filtered(const App *app);

#endif
