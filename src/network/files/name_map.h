/* Reads the file of --host-names, which has an InfiniBand GUID and a name on each line. */
#ifndef SEECUBE_NETWORK_FILES_NAME_MAP_H
#define SEECUBE_NETWORK_FILES_NAME_MAP_H

#include "base/map.h"
#include "base/span.h"

/* Zeroed, it is empty and ready. */
typedef struct {
    Map by_guid; /* where the name starts in `text` */
    char *text;
    size_t length, capacity;
} NameMap;

bool name_map_read(NameMap *map, const char *path, Error *error);
void name_map_free(NameMap *map);

/* NULL if the map lacks the GUID. */
const char *name_map_find(const NameMap *map, uint64_t guid);

/* Reads hexadecimal digits, which may follow "0x" or a prefix such as "H-", and hold colons. */
bool guid_parse(Span text, uint64_t *guid);

#endif
