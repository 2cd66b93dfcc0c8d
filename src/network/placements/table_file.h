/* Reads a placement file that is a text table, with a rank and its node or host in each row. */
#ifndef SEECUBE_NETWORK_PLACEMENTS_TABLE_FILE_H
#define SEECUBE_NETWORK_PLACEMENTS_TABLE_FILE_H

#include "network/placements/rank_table.h"

/* Nodes must be below `node_limit`. `*is_table` is false if the file has neither a header nor a row
 * that starts with a number. */
bool table_file_read(const char *path, uint32_t node_limit, RankTable *table, bool *is_table,
                     Error *error);

#endif
