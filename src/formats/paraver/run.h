/* Collects the records of a Paraver trace, whose lines are in no reliable order, and delivers them
 * rank by rank in time order. Those of a large trace are kept on disk. */
#ifndef SEECUBE_FORMATS_PARAVER_RUN_H
#define SEECUBE_FORMATS_PARAVER_RUN_H

#include "base/storage/scratch.h"
#include "formats/mpi/lockstep.h"
#include "formats/paraver/labels.h"

#define PARAVER_NO_LOCATION UINT32_MAX

/* Records with the same time sort in this order: a receive belongs to the call that ends then, and
 * a state or a send to the one that begins. Enters and leaves keep the order of the file. */
typedef enum {
    RECORD_ARRIVAL,
    RECORD_RECEIVE,
    RECORD_STATE_END,
    RECORD_ENTER,
    RECORD_LEAVE,
    RECORD_STATE,
    RECORD_POST,
    RECORD_SEND,
    RECORD_INSTANT_RECEIVE, /* at the very time of its send */
} ParaverRecordKind;

typedef enum {
    ROOT_NO,
    ROOT_FLAGGED, /* Extrae says so, which for a gather or a scatter may be wrong */
    ROOT_CERTAIN,
} RootClaim;

typedef struct {
    Nanos time;
    uint64_t order; /* counts up through the file; for a message it is the id */
    uint64_t bytes;
    union {
        struct {
            Rank peer;
            int32_t tag;
        };
        struct {
            uint32_t call, location; /* positions in the labels' calls */
        };
    };
    uint32_t comm;
    Rank rank;
    uint16_t thread;
    uint8_t kind;     /* ParaverRecordKind */
    uint8_t activity; /* of a state */
    uint8_t root;     /* RootClaim */
    bool is_mpi;
    bool only_receives; /* in an allgatherv or an alltoallv: it is in place, or has nothing to send
                         */
    bool is_posted;     /* of a post and its receive, which `order` ties */
} ParaverRecord;

typedef struct {
    uint32_t id, size;
    Rank *members;
    Lockstep calls;
    Rank caller; /* the rank being processed, and how many calls it has made */
    size_t call_count;
    bool is_consistent;
    Map sent_in; /* the numbers, from 1, of the v and w calls in which a member has a sent size */
} ParaverComm;

typedef struct {
    size_t record_count;
    TimeRange
        lifetime; /* from its first record to its last; `from` is NANOS_NEVER if it has none */
} ParaverRank;

/* Set `reader` and `labels`, and zero the rest. */
typedef struct {
    ReaderContext *reader;
    const ParaverLabels *labels;
    ParaverRank *ranks;
    uint32_t rank_count;
    Scratch records;
    Map comm_positions;
    ParaverComm *comms;
    size_t comm_count, comm_capacity;
    Nanos start; /* the earliest time of any record, a rank's or not */
    bool is_cut; /* it was cut from a longer trace, perhaps in the middle of a collective */
} ParaverRun;

bool paraver_run_begin(ParaverRun *run, uint64_t rank_count, Error *error);

/* Takes over `members`, also on failure. */
bool paraver_run_add_comm(ParaverRun *run, uint32_t id, Rank *members, uint32_t size, Error *error);

/* The rank has a record at this time. */
void paraver_run_note_time(ParaverRun *run, Rank rank, Nanos time);
bool paraver_run_add(ParaverRun *run, const ParaverRecord *record, Error *error);

/* Sets the bytes and the root of a record that enters a collective, from what Extrae wrote. */
void paraver_run_describe_collective(const ParaverRun *run, ParaverRecord *record, uint64_t sent,
                                     uint64_t received, bool is_flagged_root);

bool paraver_run_deliver(ParaverRun *run, Error *error);
void paraver_run_free(ParaverRun *run);

#endif
