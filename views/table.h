/* The table of all kinds of view. --view, the menus, the settings file and the tests walk it. */
#ifndef SEECUBE_VIEWS_TABLE_H
#define SEECUBE_VIEWS_TABLE_H

#include "network/part.h"
#include "views/view.h"

/* Kinds are constants that last as long as the program. */
size_t view_kind_count(void);
const ViewKind *view_kind_at(size_t position);

/* An unknown name is a usage error that lists the known ones. */
const ViewKind *view_kind_find(Span name, Error *error);

/* The default view: the kind that suits the part of the network that the placement uses. */
const ViewKind *view_kind_for(const Placement *placement);
const ViewKind *view_kind_for_part(const Network *network, const NetworkPart *part);

/* The view to open if the user names none. It is `automatic`, and its kind is provisional until
 * views_follow_network is called. Whoever sets a kind that the user chose clears `automatic`. */
ViewSpec view_spec_automatic(void);

/* Gives each automatic view the default kind, and resets its camera if that changes it. Call it
 * whenever the views get a new model. Returns whether any changed. */
bool views_follow_network(ViewSpec *views, size_t count, const Placement *placement);

#endif
