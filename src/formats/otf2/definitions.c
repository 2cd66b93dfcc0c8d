#include "base/memory.h"
#include "base/minmax.h"

#ifdef SEECUBE_WITH_OTF2
#include "formats/otf2/definitions.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    OTF2_StringRef name, file;
    uint32_t line;
    bool is_io;
    CallInfo call; /* its name is NAME_NONE until it is first entered */
} Otf2Region;

typedef struct {
    OTF2_SystemTreeNodeRef host;
    bool is_process;
    Rank rank;
} Otf2Process;

static inline void *table_find(const DefinitionTable *table, uint64_t id, size_t size) {
    if (id < table->in_order)
        return table->items + id * size;
    const uint64_t *position = map_find(&table->positions, id);
    return position ? table->items + *position * size : NULL;
}

/* A later definition hides an earlier one of the same id. */
static bool table_add(DefinitionTable *table, uint64_t id, const void *item, size_t size,
                      Error *error) {
    if (!ARRAY_RESERVE(table->items, table->capacity, (table->count + 1) * size, error) ||
        !map_put(&table->positions, id, table->count, error))
        return false;
    table->in_order =
        id == table->count && id == table->in_order ? id + 1 : LESSER(id, table->in_order);
    memcpy(table->items + table->count++ * size, item, size);
    return true;
}

static void table_free(DefinitionTable *table) {
    map_free(&table->positions);
    free(table->items);
}

#define FIND(table, id, Type) ((Type *)table_find(&(table), id, sizeof(Type)))
#define ADD(definitions, table, id, item)                                                          \
    table_add(&(definitions)->table, id, &(item), sizeof(item), (definitions)->error)

static Span string_of(const Otf2Definitions *definitions, OTF2_StringRef id) {
    char *const *text = table_find(&definitions->strings, id, sizeof(char *));
    return span_of(text ? *text : "");
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date) {
    (void)length, (void)date;
    Otf2Definitions *definitions = context;
    definitions->ticks_per_second = resolution;
    definitions->first_tick = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef id, const char *text) {
    Otf2Definitions *definitions = context;
    /* EZTrace does not name itself as the creator, but always defines this region. */
    if (definitions->tracer == OTF2_BY_OTHER && strcmp(text, "EZTrace finalize") == 0)
        definitions->tracer = OTF2_BY_EZTRACE;
    char *copy = memory_copy_text(text, strlen(text), definitions->error);
    if (copy && ADD(definitions, strings, id, copy))
        return OTF2_CALLBACK_SUCCESS;
    free(copy);
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_host(void *context, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent) {
    (void)class_name, (void)parent;
    Otf2Definitions *definitions = context;
    return otf2_continue_if(ADD(definitions, hosts, id, name));
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
                                    OTF2_LocationGroupRef creator) {
    (void)name, (void)creator;
    Otf2Definitions *definitions = context;
    Otf2Process process = {host, type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, RANK_NONE};
    return otf2_continue_if(ADD(definitions, processes, id, process));
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t event_count,
                                     OTF2_LocationGroupRef process) {
    (void)name;
    Otf2Definitions *definitions = context;
    if (!ARRAY_RESERVE(definitions->locations, definitions->location_capacity,
                       definitions->location_count + 1, definitions->error))
        return OTF2_CALLBACK_INTERRUPT;
    definitions->locations[definitions->location_count++] = (Otf2Location){
        .id = id,
        .process = process,
        .is_thread = type == OTF2_LOCATION_TYPE_CPU_THREAD || type == OTF2_LOCATION_TYPE_UNKNOWN,
        .event_count = event_count,
        .rank = RANK_NONE};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line) {
    (void)canonical_name, (void)description, (void)paradigm, (void)flags, (void)last_line;
    Otf2Definitions *definitions = context;
    Otf2Region region = {.name = name,
                         .file = file,
                         .line = first_line,
                         .is_io = role == OTF2_REGION_ROLE_FILE_IO ||
                                  role == OTF2_REGION_ROLE_FILE_IO_METADATA};
    return otf2_continue_if(ADD(definitions, regions, id, region));
}

static bool set_world(Otf2Definitions *definitions, OTF2_GroupRef id, uint32_t size,
                      const uint64_t *members) {
    if (definitions->world || size == 0)
        return true;
    if (!reader_declare_ranks(definitions->reader, size, definitions->error) ||
        !(definitions->world = memory_new(size, sizeof *members, definitions->error)))
        return false;
    memcpy(definitions->world, members, size * sizeof *members);
    definitions->rank_count = size;
    definitions->world_group_id = id;
    return true;
}

/* EZTrace gives one id to the list of locations and to a group of ranks, so they are kept apart. */
static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members) {
    (void)name;
    Otf2Definitions *definitions = context;
    if (paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return otf2_continue_if(set_world(definitions, id, size, members));
    if (type != OTF2_GROUP_TYPE_COMM_GROUP && type != OTF2_GROUP_TYPE_COMM_SELF)
        return OTF2_CALLBACK_SUCCESS;
    Otf2Group group = {.members = memory_new(size, sizeof(Rank), definitions->error),
                       .size = size,
                       .is_self = type == OTF2_GROUP_TYPE_COMM_SELF,
                       .takes_world_ranks = (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
    for (uint32_t i = 0; group.members && i < size; i++)
        group.members[i] = members[i] < NETWORK_MOST_NODES ? (Rank)members[i] : RANK_NONE;
    if (group.members && ADD(definitions, groups, id, group))
        return OTF2_CALLBACK_SUCCESS;
    free(group.members);
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_comm(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags) {
    (void)name, (void)parent, (void)flags;
    Otf2Definitions *definitions = context;
    Otf2Comm comm = {.groups = {group}, .local_rank = RANK_NONE};
    return otf2_continue_if(ADD(definitions, comms, id, comm));
}

static OTF2_CallbackCode on_inter_comm(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                       OTF2_GroupRef first, OTF2_GroupRef second,
                                       OTF2_CommRef common, OTF2_CommFlag flags) {
    (void)name, (void)common, (void)flags;
    Otf2Definitions *definitions = context;
    Otf2Comm comm = {.groups = {first, second}, .is_inter = true, .local_rank = RANK_NONE};
    return otf2_continue_if(ADD(definitions, comms, id, comm));
}

static OTF2_ErrorCode run_callbacks(Otf2Definitions *definitions, OTF2_Reader *handle) {
    OTF2_GlobalDefReader *file = OTF2_Reader_GetGlobalDefReader(handle);
    if (!file)
        return OTF2_ERROR_FILE_CAN_NOT_OPEN;
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        return OTF2_ERROR_MEM_ALLOC_FAILED;
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_host);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
    OTF2_ErrorCode code =
        OTF2_Reader_RegisterGlobalDefCallbacks(handle, file, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    if (code == OTF2_SUCCESS)
        code = OTF2_Reader_ReadAllGlobalDefinitions(handle, file, &count);
    OTF2_Reader_CloseGlobalDefReader(handle, file);
    return code;
}

static int compare_ids(const void *left, const void *right) {
    return COMPARED(((const Otf2Location *)left)->id, ((const Otf2Location *)right)->id);
}

static int compare_for_reading(const void *left, const void *right) {
    const Otf2Location *a = left, *b = right;
    return a->rank != b->rank         ? COMPARED(a->rank, b->rank)
           : a->is_main != b->is_main ? COMPARED(a->is_main, b->is_main)
                                      : COMPARED(a->id, b->id);
}

static bool make_main(Otf2Definitions *definitions, Otf2Location *location, Rank rank,
                      Error *error) {
    location->rank = rank;
    location->is_main = true;
    Otf2Process *process = FIND(definitions->processes, location->process, Otf2Process);
    if (!process)
        return true;
    process->rank = rank;
    const OTF2_StringRef *name = FIND(definitions->hosts, process->host, OTF2_StringRef);
    return !name ||
           reader_set_host(definitions->reader, rank, string_of(definitions, *name), error);
}

/* Without MPI, each process is a rank, in the order of their first locations. */
static bool assign_ranks(Otf2Definitions *definitions, Error *error) {
    Otf2Location *locations = definitions->locations;
    size_t count = definitions->location_count;
    qsort(locations, count, sizeof *locations, compare_ids);
    for (size_t i = 1; i < count; i++)
        if (locations[i].id == locations[i - 1].id)
            return FAIL(error, "a location is defined twice");
    for (uint32_t rank = 0; definitions->world && rank < definitions->rank_count; rank++) {
        Otf2Location key = {.id = definitions->world[rank]};
        Otf2Location *location = bsearch(&key, locations, count, sizeof key, compare_ids);
        if (location && !make_main(definitions, location, (Rank)rank, error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const Otf2Process *process =
            FIND(definitions->processes, locations[i].process, Otf2Process);
        if (locations[i].is_main || !locations[i].is_thread || (process && !process->is_process))
            continue;
        locations[i].rank = process ? process->rank : RANK_NONE;
        if (locations[i].rank == RANK_NONE && !definitions->world &&
            !(reader_declare_ranks(definitions->reader, ++definitions->rank_count, error) &&
              make_main(definitions, &locations[i], (Rank)definitions->rank_count - 1, error)))
            return false;
    }
    qsort(locations, count, sizeof *locations, compare_for_reading);
    return true;
}

bool otf2_read_definitions(Otf2Definitions *definitions, OTF2_Reader *handle, OTF2_ErrorCode *code,
                           Error *error) {
    definitions->error = error;
    if ((*code = run_callbacks(definitions, handle)) != OTF2_SUCCESS)
        return false;
    if (definitions->ticks_per_second == 0 || definitions->ticks_per_second > INT64_MAX)
        return FAIL(error, "the definitions do not give the clock's resolution");
    if (definitions->location_count == 0)
        return FAIL(error, "the definitions name no process");
    if (!assign_ranks(definitions, error))
        return false;
    Otf2Group *world = &definitions->world_group;
    if (!(world->members = memory_new(definitions->rank_count, sizeof(Rank), error)))
        return false;
    for (; world->size < definitions->rank_count; world->size++)
        world->members[world->size] = (Rank)world->size;
    return true;
}

void otf2_free_definitions(Otf2Definitions *definitions) {
    for (size_t i = 0; i < definitions->strings.count; i++)
        free(((char **)definitions->strings.items)[i]);
    for (size_t i = 0; i < definitions->groups.count; i++)
        free(((Otf2Group *)definitions->groups.items)[i].members);
    table_free(&definitions->strings);
    table_free(&definitions->hosts);
    table_free(&definitions->processes);
    table_free(&definitions->regions);
    table_free(&definitions->groups);
    table_free(&definitions->comms);
    free(definitions->locations);
    free(definitions->world);
    free(definitions->world_group.members);
}

static bool describe_region(const Otf2Definitions *definitions, Otf2Region *region, Error *error) {
    CallInfo *call = &region->call;
    if (!call_of_function(definitions->reader, string_of(definitions, region->name), call, error))
        return false;
    if (region->is_io && call->activity == ACTIVITY_COMPUTE)
        call->activity = ACTIVITY_IO;
    /* With no line, the file is a placeholder such as "MPI". */
    call->line = region->line;
    return region->line == 0 ||
           reader_intern(definitions->reader, string_of(definitions, region->file), &call->file,
                         error);
}

const CallInfo *otf2_region(Otf2Definitions *definitions, OTF2_RegionRef id, Error *error) {
    Otf2Region *region = FIND(definitions->regions, id, Otf2Region);
    if (!region) {
        error_set(error, ERROR_FAILURE, "region %u is not defined", id);
        return NULL;
    }
    if (region->call.name == NAME_NONE && !describe_region(definitions, region, error))
        return NULL;
    return &region->call;
}

static const Otf2Group *find_group(const Otf2Definitions *definitions, OTF2_GroupRef id) {
    const Otf2Group *group = FIND(definitions->groups, id, Otf2Group);
    bool is_world = definitions->world && id == definitions->world_group_id;
    return !group && is_world ? &definitions->world_group : group;
}

static bool holds(const Otf2Group *group, Rank rank) {
    for (uint32_t i = 0; group && i < group->size; i++)
        if (group->members[i] == rank)
            return true;
    return false;
}

Otf2Comm *otf2_comm(Otf2Definitions *definitions, OTF2_CommRef id, Rank local_rank) {
    Otf2Comm *comm = FIND(definitions->comms, id, Otf2Comm);
    if (comm && comm->local_rank != local_rank) {
        comm->local_rank = local_rank;
        comm->peers = find_group(definitions, comm->groups[0]);
        if (comm->is_inter && holds(comm->peers, local_rank))
            comm->peers = find_group(definitions, comm->groups[1]);
    }
    return comm && comm->peers ? comm : NULL;
}

Rank otf2_world_rank(const Otf2Definitions *definitions, const Otf2Comm *comm, uint32_t peer) {
    const Otf2Group *group = comm->peers;
    if (group->is_self)
        return peer == 0 ? comm->local_rank : RANK_NONE;
    if (!group->takes_world_ranks)
        peer = peer < group->size ? (uint32_t)group->members[peer] : UINT32_MAX;
    return peer < definitions->rank_count ? (Rank)peer : RANK_NONE;
}

bool otf2_list_comm(Otf2Definitions *definitions, OTF2_CommRef id, Otf2Comm *comm, Error *error) {
    if (comm->was_checked)
        return true;
    comm->was_checked = true;
    const Otf2Group *group = comm->peers;
    if (group->takes_world_ranks && group->size == 0)
        group = &definitions->world_group;
    if (comm->is_inter || comm->peers->is_self || group->size == 0 || id == COMM_UNKNOWN)
        return true;
    for (uint32_t i = 0; i < group->size; i++)
        if ((uint32_t)group->members[i] >= definitions->rank_count)
            return true;
    comm->is_listed = true;
    return reader_add_comm(definitions->reader, id, group->members, group->size, error);
}

#endif
