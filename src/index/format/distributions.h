/* Stores the distribution of each node and channel parameter in an index, in the order of their
 * ids. */
#ifndef SEECUBE_INDEX_FORMAT_DISTRIBUTIONS_H
#define SEECUBE_INDEX_FORMAT_DISTRIBUTIONS_H

#include "index/format/storage_writer.h"
#include "state/distribution.h"
#include "state/parameter.h"

bool distribution_write(StorageWriter *writer, const Distribution *distribution, Error *error);
bool distribution_read(const Storage *storage, ParameterId parameter, Distribution *distribution,
                       Error *error);

#endif
