/* Reads InfiniBand forwarding tables, as ibroute, dump_fts and OpenSM write them. */
#ifndef SEECUBE_NETWORK_FILES_FORWARDING_FILE_H
#define SEECUBE_NETWORK_FILES_FORWARDING_FILE_H

#include "network/files/forwarding.h"
#include "network/files/wiring.h"

bool forwarding_file_recognizes(Span line);

/* `wiring` is what the tables' network was made from. A damaged table is noted, and is no error,
 * since the routes that a run uses may be whole. */
bool forwarding_file_read(Forwarding *tables, const Wiring *wiring, const char *path, Error *error);

#endif
