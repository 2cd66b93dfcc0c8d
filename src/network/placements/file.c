#include "network/placements/file.h"

#include "network/placements/launcher_file.h"
#include "network/placements/table_file.h"

bool placement_file_read(const char *path, uint32_t rank_count, const HostList *job,
                         uint32_t node_limit, RankTable *table, Error *error) {
    bool is_table;
    if (!rank_table_init(table, rank_count, error) ||
        !table_file_read(path, node_limit, table, &is_table, error) ||
        (!is_table && !launcher_file_read(path, job, node_limit, table, error)))
        return false;
    const char *place = table->name_count > 0 ? "host" : "node";
    for (uint32_t rank = 0; rank < rank_count; rank++)
        if (table->place_of[rank] == UNPLACED)
            return FAIL_AT(error, path, 0,
                           "rank %u has no %s; the file needs a row of rank and %s for each of "
                           "ranks 0 to %u",
                           rank, place, place, rank_count - 1);
    return true;
}
