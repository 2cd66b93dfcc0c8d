/* The traffic of each host of a network with switches: out, in, and among its own ranks. */
#ifndef SEECUBE_ANALYSIS_HOSTS_H
#define SEECUBE_ANALYSIS_HOSTS_H

#include "analysis/traffic.h"

/* node, ranks, out_bytes, in_bytes, within_bytes, within, name */
extern const TableLayout hosts_layout;

/* Adds a row for each host that has ranks, those with the most bytes out and in first. */
bool hosts_list(const Placement *placement, const Traffic *traffic, size_t limit, Table *table,
                Error *error);

#endif
