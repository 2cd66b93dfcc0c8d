/* Reads a table of links, whose columns are from, to and perhaps bandwidth. */
#ifndef SEECUBE_NETWORK_FILES_LINK_TABLE_H
#define SEECUBE_NETWORK_FILES_LINK_TABLE_H

#include "network/files/wiring.h"
#include "text/lines.h"

/* Whether the line is the table's header. */
bool link_table_recognizes(Span line);

/* `hosts` are names that are nodes, however many links they have. */
bool link_table_read(Wiring *wiring, LineReader *lines, const char *const *hosts, size_t host_count,
                     Error *error);

#endif
