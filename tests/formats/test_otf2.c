#include "formats/transcript.h"

#include "merge/group_merge.h"
#include "support/blocked.h"

#ifdef SEECUBE_WITH_OTF2

#include <otf2/otf2.h>
#include <string.h>
#include <unistd.h>

/* Three ranks, a second thread of rank 0, and a metric. The clock ticks three times a microsecond.
 */
enum { RANKS = 3, WORKER = 3, METRIC = 4, LOCATIONS = 5 };
static const uint64_t location_ids[LOCATIONS] = {900, 268435455, 7, 1ull << 32, 5};

#define AT(microseconds) (UINT64_C(7400000000000000) + 3 * (uint64_t)(microseconds))

enum { SELF, WORLD, ODD, GLOBAL, INTER };
enum { SOLVE, SEND, RECV, WAIT, BCAST, SENDRECV, IBCAST, START, GET, ALPHA, BETA, FILE_NAME };
static const char *const strings[] = {"solve",     "MPI_Send",     "MPI_Recv",   "MPI_Wait",
                                      "MPI_Bcast", "MPI_Sendrecv", "MPI_Ibcast", "MPI_Startall",
                                      "MPI_Get",   "alpha",        "beta",       "solve.c"};

typedef struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *of[LOCATIONS];
    const char *folder;
    int64_t offset; /* of rank 1's clock, in ticks */
    bool without_mpi, by_eztrace;
} Run;

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static Run begin(const char *name) {
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    Run run = {.folder = test_path(name)};
    run.archive =
        OTF2_Archive_Open(run.folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    assert_non_null(run.archive);
    OTF2_Archive_SetFlushCallbacks(run.archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(run.archive);
    OTF2_Archive_OpenEvtFiles(run.archive);
    for (size_t i = 0; i < LOCATIONS; i++)
        run.of[i] = OTF2_Archive_GetEvtWriter(run.archive, location_ids[i]);
    return run;
}

static void write_group(OTF2_GlobalDefWriter *writer, uint32_t id, OTF2_GroupType type,
                        OTF2_GroupFlag flags, uint32_t size, const uint64_t *members) {
    OTF2_GlobalDefWriter_WriteGroup(writer, id, 0, type, OTF2_PARADIGM_MPI, flags, size, members);
    if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS && id != INTER)
        OTF2_GlobalDefWriter_WriteComm(writer, id, 0, id, OTF2_UNDEFINED_COMM, 0);
}

/* As in EZTrace's archives, the list of locations shares its id with a group of ranks. */
static void write_comms(OTF2_GlobalDefWriter *writer) {
    const OTF2_GroupType ranks = OTF2_GROUP_TYPE_COMM_GROUP;
    write_group(writer, WORLD, OTF2_GROUP_TYPE_COMM_LOCATIONS, 0, RANKS, location_ids);
    write_group(writer, WORLD, ranks, 0, RANKS, (const uint64_t[]){0, 1, 2});
    write_group(writer, SELF, OTF2_GROUP_TYPE_COMM_SELF, 0, 0, NULL);
    write_group(writer, ODD, ranks, 0, 2, (const uint64_t[]){2, 0});
    write_group(writer, GLOBAL, ranks, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, 2, (const uint64_t[]){2, 0});
    write_group(writer, INTER, ranks, 0, 1, (const uint64_t[]){1});
    OTF2_GlobalDefWriter_WriteInterComm(writer, INTER, 0, ODD, INTER, WORLD, 0);
}

static void write_definitions(const Run *run, OTF2_GlobalDefWriter *writer) {
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 3000000, AT(0), 1, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteGroup(writer, 9, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MEASUREMENT_SYSTEM, 0, LOCATIONS, location_ids);
    if (!run->without_mpi)
        write_comms(writer);
    for (uint32_t i = 0; i < LOCATIONS; i++)
        OTF2_GlobalDefWriter_WriteLocation(writer, location_ids[i], 0,
                                           i == METRIC ? OTF2_LOCATION_TYPE_METRIC
                                                       : OTF2_LOCATION_TYPE_CPU_THREAD,
                                           2, i < RANKS ? 10 + i : 10);
    for (uint32_t i = 0; i < RANKS; i++) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, i, i == 0 ? ALPHA : BETA, 0,
                                                 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, 10 + i, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                i, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (uint32_t i = 0; i < ALPHA; i++)
        OTF2_GlobalDefWriter_WriteRegion(writer, i, i, i, i, OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_USER, 0, FILE_NAME, i == SOLVE ? 12 : 0, 0);
    for (uint32_t i = 0; i < COUNT_OF(strings); i++)
        OTF2_GlobalDefWriter_WriteString(writer, i, strings[i]);
    if (run->by_eztrace)
        OTF2_GlobalDefWriter_WriteString(writer, COUNT_OF(strings), "EZTrace finalize");
}

/* Returns the archive's folder. */
static const char *finish(Run *run) {
    if (!run->by_eztrace)
        OTF2_Archive_SetCreator(run->archive, "Score-P 8");
    for (size_t i = 0; i < LOCATIONS; i++)
        OTF2_Archive_CloseEvtWriter(run->archive, run->of[i]);
    OTF2_Archive_CloseEvtFiles(run->archive);
    OTF2_Archive_OpenDefFiles(run->archive);
    for (size_t i = 0; i < LOCATIONS; i++) {
        OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(run->archive, location_ids[i]);
        for (int time = 0; i == 1 && time <= 1000; time += 1000)
            OTF2_DefWriter_WriteClockOffset(writer, AT(time), run->offset, 0);
        OTF2_Archive_CloseDefWriter(run->archive, writer);
    }
    OTF2_Archive_CloseDefFiles(run->archive);
    write_definitions(run, OTF2_Archive_GetGlobalDefWriter(run->archive));
    assert_int_equal(OTF2_Archive_Close(run->archive), OTF2_SUCCESS);
    return run->folder;
}

#define WRITE(location, Record, time, ...)                                                         \
    OTF2_EvtWriter_##Record(run.of[location], NULL, AT(time), __VA_ARGS__)

static const char *write_ping(const char *name) {
    Run run = begin(name);
    run.offset = -300;
    WRITE(0, Enter, 1, SOLVE);
    WRITE(0, Enter, 2, SEND);
    WRITE(0, MpiSend, 3, 1, WORLD, 7, 64);
    WRITE(0, Leave, 4, SEND);
    WRITE(0, Leave, 9, SOLVE);
    WRITE(1, Enter, 101, RECV);
    WRITE(1, MpiRecv, 105, 0, WORLD, 7, 64);
    WRITE(1, Leave, 106, RECV);
    WRITE(1, ProgramEnd, 108, 0);
    return finish(&run);
}

static void locations_become_ranks_on_their_corrected_clocks(void **state) {
    (void)state;
    const char *folder = write_ping("ping");
    test_write("ping/scorep.cfg", "SCOREP_ENABLE_TRACING=true\n");
    Transcript transcript = transcript_read(folder);
    assert_int_equal(transcript.rank_count, 3);
    assert_string_equal(transcript.events[0],
                        "2 send; 3 send 1 tag=7 bytes=64 comm=1; 4 compute; ");
    assert_string_equal(transcript.regions[0], "1 enter solve at solve.c:12; 2 enter MPI_Send; "
                                               "4 leave MPI_Send; 9 leave solve; ");
    assert_string_equal(transcript.events[1],
                        "1 wait 0; 5 recv 0 tag=7 bytes=64 comm=1; 6 compute; 8 compute; ");
    assert_string_equal(transcript.hosts, "alpha beta beta ");
    assert_string_equal(transcript_read(test_path("ping/traces.otf2")).events[1],
                        transcript.events[1]);
}

static void several_processes_each_read_a_share_of_the_locations(void **state) {
    (void)state;
    const char *anchor = write_ping("shares");
    for (uint32_t processes = 2; processes <= 6; processes += 2)
        group_merge_check((GroupMerge){anchor}, processes);
}

static void peers_are_found_through_their_communicator(void **state) {
    (void)state;
    Run run = begin("peers");
    WRITE(0, MpiSend, 1, 0, ODD, 0, 0);
    WRITE(0, MpiSend, 2, 2, GLOBAL, 0, 0);
    WRITE(0, MpiSend, 3, 0, INTER, 0, 0);
    WRITE(1, MpiRecv, 4, 1, INTER, 0, 0);
    WRITE(1, MpiSend, 5, 0, SELF, 0, 0);
    Transcript transcript = transcript_read(finish(&run));
    assert_string_equal(transcript.events[0],
                        "1 send 2 comm=2; 2 send 2 comm=3; 3 send 1 comm=4; ");
    assert_string_equal(transcript.events[1], "4 recv 0 comm=4; 5 send 1; ");
    assert_string_equal(transcript.comms, "2: 2 0; 3: 2 0; ");
}

static void null_and_impossible_peers_are_counted(void **state) {
    (void)state;
    Run run = begin("null");
    WRITE(0, MpiSend, 1, UINT32_MAX - 1, WORLD, 0, 0);
    WRITE(0, MpiSend, 2, 2, ODD, 0, 0);
    WRITE(0, MpiSend, 3, 0, 77, 0, 0);
    WRITE(0, MpiIrecvRequest, 4, 8);
    WRITE(0, MpiIrecv, 5, 32764, WORLD, 0, 0, 8);
    Transcript transcript = transcript_read(finish(&run));
    assert_int_equal(transcript.rank_count, 3);
    assert_string_equal(transcript.events[0], "4 post request=8; 5 cancel request=8; ");
    assert_contains(transcript.findings, "(MPI_PROC_NULL) skipped: 1");
    assert_contains(transcript.findings, "impossible peer skipped: 3");
}

/* The first send and the first receive are cancelled. Another thread completes one receive. */
static void receives_match_in_the_order_of_their_posting(void **state) {
    (void)state;
    Run run = begin("order");
    for (int i = 1; i <= 3; i++)
        WRITE(0, MpiIrecvRequest, i - 1, (uint64_t)i);
    WRITE(0, MpiRequestCancelled, 3, 1);
    WRITE(1, MpiIsend, 1, 0, WORLD, 0, 5, 1);
    WRITE(1, MpiRequestCancelled, 2, 1);
    WRITE(1, MpiIsend, 4, 0, WORLD, 0, 10, 1);
    WRITE(1, MpiIsendComplete, 5, 1);
    WRITE(1, MpiSend, 6, 0, WORLD, 0, 20);
    WRITE(WORKER, MpiIrecv, 7, 1, WORLD, 0, 20, 3);
    WRITE(0, MpiIrecv, 9, 1, WORLD, 0, 10, 2);
    assert_string_equal(SEECUBE("messages", finish(&run)).out,
                        "source,destination,tag,bytes,send,receive\n"
                        "1,0,0,10,0.000004000,0.000009000\n1,0,0,20,0.000006000,0.000007000\n");
}

static void write_broadcast(Run run, int location, int from, int to, OTF2_CommRef comm) {
    WRITE(location, Enter, from, BCAST);
    OTF2_EvtWriter_MpiCollectiveBegin(run.of[location], NULL, AT(from));
    WRITE(location, MpiCollectiveEnd, to, OTF2_COLLECTIVE_OP_BCAST, comm, 0, 16, 8);
    WRITE(location, Leave, to, BCAST);
}

static void collectives_have_a_communicator_only_if_it_is_a_group(void **state) {
    (void)state;
    Run run = begin("collectives");
    write_broadcast(run, 0, 1, 2, ODD);
    write_broadcast(run, 0, 2, 3, SELF);
    write_broadcast(run, 0, 3, 4, INTER);
    OTF2_EvtWriter_MpiCollectiveBegin(run.of[1], NULL, AT(1));
    WRITE(1, MpiCollectiveEnd, 2, OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD, 0, 24, 24);
    Transcript transcript = transcript_read(finish(&run));
    assert_string_equal(transcript.events[0], "1 collective bcast 2 bytes=8 comm=2; 2 compute; "
                                              "2 collective bcast bytes=16 comm=-1; 3 compute; "
                                              "3 collective bcast bytes=16 comm=-1; 4 compute; ");
    assert_string_equal(transcript.events[1], "1 collective allreduce bytes=8 comm=1; 2 compute; ");
}

static const char *write_alltoall(const char *name, bool by_eztrace, uint64_t sent,
                                  uint64_t received) {
    Run run = begin(name);
    run.by_eztrace = by_eztrace;
    OTF2_EvtWriter_MpiCollectiveBegin(run.of[0], NULL, AT(1));
    WRITE(0, MpiCollectiveEnd, 2, OTF2_COLLECTIVE_OP_ALLTOALL, WORLD, 0, sent, received);
    return finish(&run);
}

static void sizes_are_read_as_their_tracer_means_them(void **state) {
    (void)state;
    const char *folders[] = {write_alltoall("score-p", false, 300, 300),
                             write_alltoall("score-p-in-place", false, 200, 200),
                             write_alltoall("eztrace", true, 100, 100),
                             write_alltoall("eztrace-in-place", true, 0, 100)};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_string_equal(transcript_read(folders[i]).events[0],
                            "1 collective alltoall bytes=300 comm=1; 2 compute; ");
}

static void write_start(Run run, int location, int time, uint64_t request) {
    WRITE(location, Enter, time, IBCAST);
    WRITE(location, NonBlockingCollectiveRequest, time + 1, request);
    WRITE(location, Leave, time + 2, IBCAST);
}

static void write_completion(Run run, int location, int from, int to, uint32_t root, uint64_t bytes,
                             uint64_t request) {
    WRITE(location, Enter, from, WAIT);
    WRITE(location, NonBlockingCollectiveComplete, to, OTF2_COLLECTIVE_OP_BCAST, WORLD, root, 0,
          bytes, request);
    WRITE(location, Leave, to, WAIT);
}

/* Request 7 is used twice, another thread completes request 8, and nothing completes request 9. */
static void a_non_blocking_collective_starts_with_what_its_completion_says(void **state) {
    (void)state;
    Run run = begin("non-blocking");
    write_start(run, 1, 10, 7);
    write_completion(run, 1, 20, 25, 2, 64, 7);
    write_start(run, 1, 30, 7);
    write_completion(run, 1, 40, 45, 0, 16, 7);
    write_start(run, 1, 50, 9);
    write_start(run, 0, 10, 8);
    write_completion(run, WORKER, 20, 25, 2, 64, 8);
    Transcript transcript = transcript_read(finish(&run));
    assert_string_equal(transcript.events[1],
                        "10 collective ibcast 2 bytes=64 comm=1; 11 post request=7; 12 compute; "
                        "20 wait; 25 sent request=7; 25 compute; "
                        "30 collective ibcast 0 bytes=16 comm=1; 31 post request=7; 32 compute; "
                        "40 wait; 45 sent request=7; 45 compute; 50 send; 52 compute; ");
    assert_contains(transcript.events[0],
                    "10 collective ibcast 2 bytes=64 comm=1; 11 post request=8; ");
    assert_contains(transcript.events[0], "25 sent request=8 thread=1; ");
}

/* Request 3 is that of an MPI_Comm_idup, and request 4 starts outside any call. */
static void one_call_may_start_several_collectives(void **state) {
    (void)state;
    Run run = begin("persistent");
    WRITE(2, Enter, 1, START);
    for (uint64_t request = 1; request <= 3; request++)
        WRITE(2, NonBlockingCollectiveRequest, 1, request);
    WRITE(2, Leave, 2, START);
    WRITE(2, NonBlockingCollectiveRequest, 3, 4);
    static const OTF2_CollectiveOp operations[] = {
        OTF2_COLLECTIVE_OP_BARRIER, OTF2_COLLECTIVE_OP_SCAN, OTF2_COLLECTIVE_OP_CREATE_HANDLE,
        OTF2_COLLECTIVE_OP_BARRIER};
    for (uint64_t request = 1; request <= 4; request++)
        WRITE(2, NonBlockingCollectiveComplete, 5, operations[request - 1], WORLD, 0, 0, 0,
              request);
    assert_string_equal(transcript_read(finish(&run)).events[2],
                        "1 collective ibarrier comm=1; 1 post request=1; "
                        "1 collective iscan comm=1; 1 post request=2; 2 compute; "
                        "3 collective ibarrier comm=1; 3 post request=4; 3 compute; "
                        "5 sent request=1; 5 sent request=2; 5 sent request=4; ");
}

/* Rank 2 is the root, and starts at 100. Only rank 0 waits for it: rank 1 waits later. */
static void the_wait_for_a_non_blocking_collective_is_charged_to_its_root(void **state) {
    (void)state;
    Run run = begin("late-root");
    static const int starts[RANKS] = {10, 150, 100}, waits[RANKS] = {20, 160, 110};
    for (int rank = 0; rank < RANKS; rank++) {
        WRITE(rank, Enter, 0, SOLVE);
        write_start(run, rank, starts[rank], 1);
        write_completion(run, rank, waits[rank], waits[rank] + (rank == 0 ? 90 : 10), 2, 64, 1);
        WRITE(rank, Leave, 200, SOLVE);
    }
    const char *folder = finish(&run);
    assert_contains(SEECUBE("waits", folder, "--csv", "--table", "causes").out,
                    "solve,late to a collective,0.000080000,0.6896551724137931,0.000020000,2,");
    assert_contains(
        SEECUBE("top", folder, "--collectives", "trace", "--csv", "--table", "missing_traffic").out,
        "non-blocking collectives,3,0.000116000");
}

static void one_sided_transfers_are_counted_with_their_bytes(void **state) {
    (void)state;
    Run run = begin("one-sided");
    WRITE(0, Enter, 1, GET);
    WRITE(0, RmaGet, 2, 0, 1, 100, 1);
    WRITE(0, Leave, 3, GET);
    WRITE(0, Enter, 3, GET);
    WRITE(0, RmaAtomic, 3, 0, 1, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, 8, 8, 2);
    WRITE(0, Leave, 4, GET);
    /* EZTrace records only the call, and libraries other than MPI only the transfer. */
    WRITE(1, Enter, 1, GET);
    WRITE(1, Leave, 2, GET);
    WRITE(2, RmaPut, 1, 0, 1, 100, 1);
    const char *folder = finish(&run);
    Transcript transcript = transcript_read(folder);
    assert_string_equal(transcript.events[0], "1 send bytes=100; 3 send bytes=16; 4 compute; ");
    assert_contains(transcript.findings, "One-sided transfers skipped: 4");
    const char *missing = SEECUBE("top", folder, "--csv", "--table", "missing_traffic").out;
    assert_contains(missing, "one-sided transfers,3,0.000004000,");
    assert_contains(missing, ",116\n");
}

static void a_rank_has_the_highest_priority_activity_of_its_threads(void **state) {
    (void)state;
    Run run = begin("threads");
    WRITE(WORKER, Enter, 1, WAIT);
    write_broadcast(run, 0, 2, 5, WORLD);
    WRITE(WORKER, Leave, 3, WAIT);
    WRITE(WORKER, Enter, 4, SEND);
    WRITE(WORKER, MpiSend, 4, 2, WORLD, 0, 0);
    WRITE(WORKER, Leave, 6, SEND);
    assert_string_equal(transcript_read(finish(&run)).events[0],
                        "1 wait thread=1; 2 collective bcast 0 bytes=8 comm=1; "
                        "4 send 2 comm=1 thread=1; 5 send; 6 compute thread=1; ");
}

static void misnested_and_open_regions_keep_the_activity_right(void **state) {
    (void)state;
    Run run = begin("nesting");
    WRITE(0, Enter, 1, WAIT);
    WRITE(0, Enter, 2, SOLVE);
    WRITE(0, Leave, 3, WAIT);
    WRITE(0, Enter, 4, RECV);
    WRITE(0, Leave, 5, SOLVE);
    assert_string_equal(transcript_read(finish(&run)).events[0], "1 wait; 3 compute; 4 wait; ");
}

static void receives_that_were_not_recorded_are_recognised(void **state) {
    (void)state;
    Run run = begin("sends");
    WRITE(0, MpiSend, 1, 1, WORLD, 0, 0);
    WRITE(1, MpiIrecvRequest, 1, 8);
    WRITE(1, Enter, 2, SENDRECV);
    WRITE(1, Leave, 3, SENDRECV);
    Transcript transcript = transcript_read(finish(&run));
    assert_int_equal(transcript.flags, TRACE_NO_RECEIVES);
    assert_contains(transcript.findings, "recorded no message: 1");
}

static void without_mpi_each_process_is_a_rank(void **state) {
    (void)state;
    Run run = begin("serial");
    run.without_mpi = true;
    WRITE(WORKER, Enter, 1, SOLVE);
    Transcript transcript = transcript_read(finish(&run));
    assert_int_equal(transcript.rank_count, 3);
    assert_string_equal(transcript.regions[1], "1 enter solve thread=1 at solve.c:12; ");
}

static void a_file_that_is_cut_off_or_missing_is_an_error(void **state) {
    (void)state;
    static const char *const names[] = {"cut/traces.def", "cut/traces/900.def",
                                        "cut/traces/900.evt"};
    const char *folder = write_ping("cut");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t size;
        const char *bytes = test_read(test_path(names[i]), &size);
        for (size_t kept = 0; kept < size; kept += size / 4) {
            test_write_bytes(names[i], bytes, kept);
            assert_contains(transcript_of(folder).error,
                            test_format("%s: the OTF2 archive is damaged", names[i]));
        }
        test_write_bytes(names[i], bytes, size);
    }
    assert_int_equal(unlink(test_path("cut/traces/900.def")), 0);
    assert_contains(transcript_read(folder).findings, ".def file is missing: 1");
    assert_int_equal(unlink(test_path("cut/traces/900.evt")), 0);
    Outcome outcome = SEECUBE("info", folder);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "900.evt: cannot open");
}

static void no_part_of_an_archive_is_replaced(void **state) {
    (void)state;
    static const char *const parts[] = {"traces.def", "traces/7.evt", "traces/900.evt",
                                        "traces/7.snap", "scorep.cfg"};
    const char *anchor = write_ping("spared");
    test_write("spared/traces/7.snap", "never read");
    test_write("spared/scorep.cfg", "never read");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(
            SEECUBE("dump", anchor, "-o", test_path(test_format("spared/%s", parts[i]))).err,
            "one of the inputs");
}

static void an_archive_may_be_packed_or_have_compressed_parts(void **state) {
    (void)state;
    const char *expected = SEECUBE("dump", write_ping("packed")).out, *folder = test_path("packed");
    const char *tar = test_path("packed.txz");
    assert_contains(expected, ",send,");
    assert_int_equal(RUN("tar", "cJf", tar, "-C", folder, ".").status, 0);
    assert_string_equal(SEECUBE("dump", tar).out, expected);
    assert_int_equal(RUN("xz", test_path("packed/traces/900.evt")).status, 0);
    assert_string_equal(SEECUBE("dump", folder).out, expected);
    assert_int_equal(RUN("xz", "-d", test_path("packed/traces/900.evt.xz")).status, 0);
    assert_int_equal(RUN("gzip", "-r", folder).status, 0);
    assert_string_equal(SEECUBE("dump", folder).out, expected);
    assert_int_equal(RUN("rm", test_path("packed/traces/900.evt.gz")).status, 0);
    assert_contains(SEECUBE("dump", folder).err, test_path("packed/traces/900.evt: cannot open"));
}

static void a_damaged_anchor_is_refused(void **state) {
    (void)state;
    const char *folder = write_ping("anchor");
    char bytes[256];
    size_t size;
    const char *whole = test_read(test_path("anchor/traces.otf2"), &size);
    assert_in_range(size, 62, sizeof bytes);
    memcpy(bytes, whole, size);
    /* The count of properties follows the creator and an empty description. */
    assert_string_equal(bytes + 47, "Score-P 8");
    memset(bytes + 58, 0x7f, 4);
    for (size_t kept = size; kept > 8; kept /= 2) {
        test_write_bytes("anchor/traces.otf2", bytes, kept);
        assert_contains(transcript_of(folder).error, "cannot open the archive");
    }
}

static void libotf2_prints_nothing(void **state) {
    (void)state;
    const char *folder = write_ping("quiet");
    test_write_bytes("quiet/traces/900.evt", "\7\7 not events at all, but whole \2\1", 33);
    Outcome outcome = SEECUBE("info", folder);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "900.evt: the OTF2 archive is damaged");
    assert_ptr_equal(strchr(outcome.err, '\n'), outcome.err + strlen(outcome.err) - 1);
}

#else

static void the_missing_library_is_named(void **state) {
    (void)state;
    assert_contains(transcript_of(test_write_bytes("traces.otf2", "\3BOTF2\0\3\2", 9)).error,
                    "built without libotf2");
}

#endif

static void a_receive_that_never_returns_lasts_to_the_end(void **state) {
    (void)state;
    Run run = begin("stuck");
    WRITE(0, Enter, 1, SOLVE);
    WRITE(2, Enter, 2, RECV);
    WRITE(0, Enter, 5, RECV);
    WRITE(0, ProgramEnd, 9, 0);
    assert_int_equal(test_endless_wait(finish(&run), 0), 4000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#ifdef SEECUBE_WITH_OTF2
        cmocka_unit_test(locations_become_ranks_on_their_corrected_clocks),
        cmocka_unit_test(several_processes_each_read_a_share_of_the_locations),
        cmocka_unit_test(peers_are_found_through_their_communicator),
        cmocka_unit_test(null_and_impossible_peers_are_counted),
        cmocka_unit_test(receives_match_in_the_order_of_their_posting),
        cmocka_unit_test(collectives_have_a_communicator_only_if_it_is_a_group),
        cmocka_unit_test(sizes_are_read_as_their_tracer_means_them),
        cmocka_unit_test(a_non_blocking_collective_starts_with_what_its_completion_says),
        cmocka_unit_test(one_call_may_start_several_collectives),
        cmocka_unit_test(the_wait_for_a_non_blocking_collective_is_charged_to_its_root),
        cmocka_unit_test(one_sided_transfers_are_counted_with_their_bytes),
        cmocka_unit_test(a_rank_has_the_highest_priority_activity_of_its_threads),
        cmocka_unit_test(misnested_and_open_regions_keep_the_activity_right),
        cmocka_unit_test(receives_that_were_not_recorded_are_recognised),
        cmocka_unit_test(without_mpi_each_process_is_a_rank),
        cmocka_unit_test(a_file_that_is_cut_off_or_missing_is_an_error),
        cmocka_unit_test(no_part_of_an_archive_is_replaced),
        cmocka_unit_test(an_archive_may_be_packed_or_have_compressed_parts),
        cmocka_unit_test(a_damaged_anchor_is_refused),
        cmocka_unit_test(libotf2_prints_nothing),
#else
        cmocka_unit_test(the_missing_library_is_named),
#endif
        cmocka_unit_test(a_receive_that_never_returns_lasts_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
