/* The workload as an OTF2 archive laid out as Score-P's are: each message lies inside an MPI_Send
 * and an MPI_Recv region, and each rank has a file of events and one of definitions. */
#include "base/memory.h"
#include "tools/bench/workload.h"

#ifdef SEECUBE_WITH_OTF2
#include <otf2/otf2.h>
#include <stdio.h>

enum { REGION_SEND, REGION_RECV, REGION_COUNT };
enum { TEXT_EMPTY = REGION_COUNT, TEXT_COMPUTER, TEXT_THREAD, TEXT_WORLD, TEXT_FIRST_RANK };
enum { GROUP_LOCATIONS, GROUP_WORLD, COMM_WORLD = 0 };
enum { EVENT_CHUNK = 1 << 20, DEFINITION_CHUNK = 1 << 18 };

#define FIRST_TICK UINT64_C(7397467382724588)

typedef struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *writers[WORKLOAD_RANKS];
    uint64_t record_counts[WORKLOAD_RANKS];
    Nanos duration;
    OTF2_ErrorCode code; /* the first failure */
} WorkloadArchive;

static void note(WorkloadArchive *archive, OTF2_ErrorCode code) {
    if (archive->code == OTF2_SUCCESS)
        archive->code = code;
}

static bool is_sound(const WorkloadArchive *archive, Error *error) {
    return archive->code == OTF2_SUCCESS ||
           FAIL(error, "libotf2: %s", OTF2_Error_GetDescription(archive->code));
}

static OTF2_FlushType allow_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                  void *caller, bool last) {
    (void)context, (void)type, (void)location, (void)caller, (void)last;
    return OTF2_FLUSH;
}

static bool write_records(void *context, const Event *event, Error *error) {
    WorkloadArchive *archive = context;
    OTF2_EvtWriter *writer = archive->writers[event->rank];
    OTF2_TimeStamp ticks = FIRST_TICK + (uint64_t)event->time;
    if (event->kind != EVENT_STATE)
        note(archive, (event->kind == EVENT_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
                          writer, NULL, ticks, (uint32_t)event->peer, COMM_WORLD,
                          (uint32_t)event->tag, event->bytes));
    if (event->activity == ACTIVITY_WAIT || event->activity == ACTIVITY_COMPUTE)
        note(archive,
             OTF2_EvtWriter_Leave(writer, NULL, ticks,
                                  event->activity == ACTIVITY_WAIT ? REGION_SEND : REGION_RECV));
    if (event->activity == ACTIVITY_SEND || event->activity == ACTIVITY_WAIT)
        note(archive,
             OTF2_EvtWriter_Enter(writer, NULL, ticks,
                                  event->activity == ACTIVITY_SEND ? REGION_SEND : REGION_RECV));
    archive->duration = event->time;
    return is_sound(archive, error);
}

static bool write_ranks(WorkloadArchive *archive, uint32_t steps, Error *error) {
    OTF2_Archive *whole = archive->archive;
    note(archive, OTF2_Archive_OpenEvtFiles(whole));
    for (uint32_t rank = 0; rank < WORKLOAD_RANKS; rank++)
        archive->writers[rank] = OTF2_Archive_GetEvtWriter(whole, rank);
    if (!workload_run(steps, (SimulationSink){write_records, archive}, error))
        return false;
    note(archive, OTF2_Archive_OpenDefFiles(whole));
    for (uint32_t rank = 0; rank < WORKLOAD_RANKS; rank++) {
        OTF2_EvtWriter *writer = archive->writers[rank];
        note(archive, OTF2_EvtWriter_GetNumberOfEvents(writer, &archive->record_counts[rank]));
        note(archive, OTF2_Archive_CloseEvtWriter(whole, writer));
        note(archive, OTF2_Archive_CloseDefWriter(whole, OTF2_Archive_GetDefWriter(whole, rank)));
    }
    note(archive, OTF2_Archive_CloseDefFiles(whole));
    note(archive, OTF2_Archive_CloseEvtFiles(whole));
    return true;
}

static void define_ranks(WorkloadArchive *archive, OTF2_GlobalDefWriter *writer) {
    uint64_t members[WORKLOAD_RANKS];
    for (uint32_t rank = 0; rank < WORKLOAD_RANKS; rank++) {
        char name[32];
        snprintf(name, sizeof name, "MPI Rank %u", rank);
        members[rank] = rank;
        note(archive, OTF2_GlobalDefWriter_WriteString(writer, TEXT_FIRST_RANK + rank, name));
        note(archive, OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, TEXT_FIRST_RANK + rank,
                                                              OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                              OTF2_UNDEFINED_LOCATION_GROUP));
        note(archive, OTF2_GlobalDefWriter_WriteLocation(writer, rank, TEXT_THREAD,
                                                         OTF2_LOCATION_TYPE_CPU_THREAD,
                                                         archive->record_counts[rank], rank));
    }
    for (uint32_t group = GROUP_LOCATIONS; group <= GROUP_WORLD; group++)
        note(archive,
             OTF2_GlobalDefWriter_WriteGroup(
                 writer, group, TEXT_EMPTY,
                 group == GROUP_WORLD ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
                 OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, WORKLOAD_RANKS, members));
    note(archive, OTF2_GlobalDefWriter_WriteComm(writer, COMM_WORLD, TEXT_WORLD, GROUP_WORLD,
                                                 OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

static void write_definitions(WorkloadArchive *archive) {
    static const char *const texts[TEXT_FIRST_RANK] = {
        "MPI_Send", "MPI_Recv", "", "cluster", "Master thread", "MPI_COMM_WORLD"};
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive->archive);
    note(archive, OTF2_GlobalDefWriter_WriteClockProperties(writer, NANOS_PER_SECOND, FIRST_TICK,
                                                            (uint64_t)archive->duration,
                                                            OTF2_UNDEFINED_TIMESTAMP));
    for (uint32_t text = 0; text < COUNT_OF(texts); text++)
        note(archive, OTF2_GlobalDefWriter_WriteString(writer, text, texts[text]));
    for (uint32_t region = 0; region < REGION_COUNT; region++)
        note(archive, OTF2_GlobalDefWriter_WriteRegion(
                          writer, region, region, region, TEXT_EMPTY, OTF2_REGION_ROLE_POINT2POINT,
                          OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, TEXT_EMPTY, 0, 0));
    note(archive, OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, TEXT_COMPUTER, TEXT_EMPTY,
                                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    define_ranks(archive, writer);
}

bool workload_write_otf2(const char *folder, uint32_t steps, Error *error) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = allow_flush};
    WorkloadArchive archive = {OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK,
                                                 DEFINITION_CHUNK, OTF2_SUBSTRATE_POSIX,
                                                 OTF2_COMPRESSION_NONE)};
    if (!archive.archive)
        return FAIL_AT(error, folder, 0, "libotf2 cannot make an archive here");
    note(&archive, OTF2_Archive_SetFlushCallbacks(archive.archive, &flushing, NULL));
    note(&archive, OTF2_Archive_SetSerialCollectiveCallbacks(archive.archive));
    bool ok = is_sound(&archive, error) && write_ranks(&archive, steps, error);
    if (ok)
        write_definitions(&archive);
    note(&archive, OTF2_Archive_Close(archive.archive));
    return ok && is_sound(&archive, error);
}

#else

bool workload_write_otf2(const char *folder, uint32_t steps, Error *error) {
    (void)steps;
    return FAIL_AT(error, folder, 0, "this program was built without libotf2");
}

#endif
