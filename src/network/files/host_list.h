/* Expands the host lists of Slurm, such as "tux[0-3,12],r[1-2]n[01-02]". */
#ifndef SEECUBE_NETWORK_FILES_HOST_LIST_H
#define SEECUBE_NETWORK_FILES_HOST_LIST_H

#include "base/error.h"
#include "base/span.h"

/* `name` is valid during the call. */
typedef bool (*HostVisitor)(void *context, Span name, Error *error);

/* Visits the names in Slurm's order. Commas, semicolons and blanks separate entries. `*total`
 * counts the names of all the lists of a file, so that it can be held to a limit. */
bool host_list_expand(Span list, uint64_t *total, HostVisitor visit, void *context, Error *error);

#endif
