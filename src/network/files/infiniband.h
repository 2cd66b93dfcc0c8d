/* Reads what ibnetdiscover prints, with or without -p. The adapters of one host become one node. */
#ifndef SEECUBE_NETWORK_FILES_INFINIBAND_H
#define SEECUBE_NETWORK_FILES_INFINIBAND_H

#include "network/files/wiring.h"
#include "text/lines.h"

/* `line` is terminated. */
bool infiniband_recognizes(Span line);

/* `host_names` is the path of a map of names, or NULL. */
bool infiniband_read(Wiring *wiring, LineReader *lines, const char *host_names, Error *error);

#endif
