#include "trace/info.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bool trace_info_init(TraceInfo *info, Error *error) {
    *info = (TraceInfo){.names = names_new(error)};
    return info->names != NULL;
}

void trace_info_free(TraceInfo *info) {
    if (!info)
        return;
    names_free(info->names);
    free(info->format);
    free(info->machine);
    free(info->topology);
    free(info->mpi);
    for (size_t i = 0; i < info->comm_count; i++)
        free(info->comms[i].members);
    free(info->comms);
    free(info->host_of);
    health_free(&info->health);
    *info = (TraceInfo){0};
}

/* Communicators are sorted by id. Returns where this one is or belongs. */
static size_t comm_position(const TraceInfo *info, uint32_t id) {
    size_t low = 0, high = info->comm_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (info->comms[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Communicator *trace_info_comm(const TraceInfo *info, uint32_t id) {
    size_t position = comm_position(info, id);
    bool listed = position < info->comm_count && info->comms[position].id == id;
    return listed ? &info->comms[position] : NULL;
}

bool trace_info_set_comm(TraceInfo *info, uint32_t id, const Rank *members, uint32_t size,
                         Error *error) {
    if (!ARRAY_RESERVE(info->comms, info->comm_capacity, info->comm_count + 1, error))
        return false;
    Rank *copy = memory_new(size, sizeof *copy, error);
    if (!copy)
        return false;
    if (size > 0)
        memcpy(copy, members, size * sizeof *copy);
    size_t position = comm_position(info, id);
    Communicator *comm = &info->comms[position];
    if (position < info->comm_count && comm->id == id)
        free(comm->members);
    else
        memmove(comm + 1, comm, (info->comm_count++ - position) * sizeof *comm);
    *comm = (Communicator){id, size, copy};
    return true;
}

bool trace_info_set_host(TraceInfo *info, Rank rank, NameId host, Error *error) {
    if (rank < 0 || rank >= NETWORK_MOST_NODES)
        return FAIL(error, "rank %d cannot have a host: ranks run from 0 to 1,048,575", rank);
    if (!ARRAY_RESERVE(info->host_of, info->host_capacity, (size_t)rank + 1, error))
        return false;
    while (info->host_count <= (size_t)rank)
        info->host_of[info->host_count++] = NAME_NONE;
    info->host_of[rank] = host;
    return true;
}

const char **trace_info_hosts(const TraceInfo *info, Error *error) {
    const char **hosts = memory_new(info->rank_count, sizeof *hosts, error);
    for (size_t rank = 0; hosts && rank < info->host_count && rank < info->rank_count; rank++)
        if (info->host_of[rank] != NAME_NONE)
            hosts[rank] = names_text(info->names, info->host_of[rank]);
    return hosts;
}
