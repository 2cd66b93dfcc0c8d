/* The table of all kinds of view. --view, the menus, the settings file and the tests walk it. */
#ifndef SEECUBE_VIEWS_TABLE_H
#define SEECUBE_VIEWS_TABLE_H

#include "views/view.h"

/* The first kind is the default view. Kinds are constants that last as long as the program. */
size_t view_kind_count(void);
const ViewKind *view_kind_at(size_t position);

/* An unknown name is a usage error that lists the known ones. */
const ViewKind *view_kind_find(Span name, Error *error);

#endif
