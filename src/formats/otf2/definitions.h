/* The global definitions of an OTF2 archive, resolved to ranks. Only with SEECUBE_WITH_OTF2.
 * Ids are sparse and definitions come in any order, so each kind is a table with a map. */
#ifndef SEECUBE_FORMATS_OTF2_DEFINITIONS_H
#define SEECUBE_FORMATS_OTF2_DEFINITIONS_H

#include "base/map.h"
#include "formats/mpi/calls.h"

#include <otf2/otf2.h>

static inline OTF2_CallbackCode otf2_continue_if(bool ok) {
    return ok ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

typedef struct {
    Map positions; /* by id */
    char *items;
    size_t count, capacity; /* in items and in bytes */
    uint64_t in_order;      /* the ids below it are their own positions, as in most archives */
} DefinitionTable;

typedef struct {
    OTF2_LocationRef id;
    OTF2_LocationGroupRef process;
    bool is_thread; /* not a metric or an accelerator's stream */
    uint64_t event_count;
    bool is_main;
    Rank rank; /* RANK_NONE if it is no thread of a rank */
} Otf2Location;

typedef struct {
    Rank *members; /* RANK_NONE for one that is no rank */
    uint32_t size;
    bool is_self;
    bool takes_world_ranks; /* records name peers by their world rank */
} Otf2Group;

typedef struct {
    OTF2_GroupRef groups[2]; /* an inter-communicator has a second */
    bool is_inter;
    bool was_checked, is_listed; /* by otf2_list_comm */
    Rank local_rank;             /* the last rank that used it */
    const Otf2Group *peers;      /* the group that its peers are in; NULL if unknown */
} Otf2Comm;

/* Each tracer counts the bytes of a collective in its own way. */
typedef enum { OTF2_BY_OTHER, OTF2_BY_SCORE_P, OTF2_BY_EZTRACE } Otf2Tracer;

/* Set `reader`, and zero the rest. */
typedef struct {
    ReaderContext *reader;
    Error *error;
    Otf2Tracer tracer;
    uint64_t ticks_per_second, first_tick;
    uint32_t rank_count;
    Otf2Location *locations; /* by rank, each rank's main thread last */
    size_t location_count, location_capacity;
    uint64_t *world; /* the location of each rank; NULL in a trace without MPI */
    Otf2Group world_group;
    OTF2_GroupRef world_group_id;
    DefinitionTable strings, hosts, processes, regions, groups, comms;
} Otf2Definitions;

/* Reads the definitions, and delivers the number of ranks and their hosts. If libotf2 fails, it
 * returns false with the library's code in `*code`. After any other failure, `*code` is
 * OTF2_SUCCESS or says that a callback interrupted. */
bool otf2_read_definitions(Otf2Definitions *definitions, OTF2_Reader *handle, OTF2_ErrorCode *code,
                           Error *error);
void otf2_free_definitions(Otf2Definitions *definitions);

/* NULL on failure, as for a region that is not defined. */
const CallInfo *otf2_region(Otf2Definitions *definitions, OTF2_RegionRef id, Error *error);

/* The communicator as `local_rank` sees it, or NULL. */
Otf2Comm *otf2_comm(Otf2Definitions *definitions, OTF2_CommRef id, Rank local_rank);

/* The world rank of a peer or root, or RANK_NONE. */
Rank otf2_world_rank(const Otf2Definitions *definitions, const Otf2Comm *comm, uint32_t peer);

/* Delivers the communicator's members on the first call, if it is a plain group of ranks.
 * `is_listed` then says so. */
bool otf2_list_comm(Otf2Definitions *definitions, OTF2_CommRef id, Otf2Comm *comm, Error *error);

#endif
