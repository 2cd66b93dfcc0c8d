/* Reads OTF2 archives, as Score-P and EZTrace 2 write them, through libotf2. Each thread of each
 * process opens the archive for itself and reads a share of the ranks, one location at a time, so
 * that it has one file open and holds one buffer. To read ahead for non-blocking collectives, it
 * opens a second. */
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "formats/filename.h"
#include "formats/format.h"

#include <string.h>

/* Every file of an archive starts with 3 and one of these. */
enum { LITTLE_ENDIAN_MARK = 0x42, BIG_ENDIAN_MARK = 0x23 };

#ifdef SEECUBE_WITH_OTF2
#include "formats/otf2/events.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RECORDS_AT_ONCE = 1 << 18, /* between reports of progress */
    MOST_SHARES = 8,           /* each holds all the definitions */
};

/* One libotf2 reader of the archive. */
typedef struct {
    OTF2_Reader *handle;
    OTF2_EvtReaderCallbacks *callbacks;
    uint64_t with_tables, without_tables; /* locations, by whether they have local definitions */
} Otf2Pass;

typedef struct {
    ReaderContext *reader;
    const char *anchor;
    PathBuffer file;      /* the one being read */
    uint64_t file_size;   /* of the last one checked; 0 if unknown */
    Otf2Pass main, ahead; /* the second is opened when first needed */
    bool is_plain;        /* it has files of its own for each location */
    Otf2Definitions definitions;
    uint64_t event_count; /* of all locations, as the definitions say */
    Threads threads;
    Otf2Events events;
    size_t first, end; /* its share of the locations */
    size_t position;   /* of the one that the main pass is in */
    jmp_buf escape;
} Otf2Archive;

/* The library has one error handler for the whole process, with no way to pass it an archive. */
static _Thread_local Otf2Archive *current_archive;

/* Keeps the library quiet. It aborts when its handler returns from a failed assertion, and some
 * damage to a file causes one, so then the handler does not return. */
static OTF2_ErrorCode on_library_error(void *context, const char *file, uint64_t line,
                                       const char *function, OTF2_ErrorCode code,
                                       const char *format, va_list arguments) {
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code == OTF2_ABORT && current_archive)
        longjmp(current_archive->escape, 1);
    return code;
}

static void register_handler(void) {
    OTF2_Error_RegisterCallback(on_library_error, NULL);
}

/* Fails with the name of the current file. If one of our callbacks stopped the library, `error`
 * already has the cause. */
static bool fail(const Otf2Archive *archive, OTF2_ErrorCode code, Error *error) {
    if (code != OTF2_SUCCESS && code != OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
        return FAIL_AT(error, archive->file.text, 0, "the OTF2 archive is damaged (%s)",
                       OTF2_Error_GetDescription(code));
    if (error->kind != ERROR_CANCELLED &&
        strncmp(error->text, archive->anchor, strlen(archive->anchor)) != 0 &&
        strncmp(error->text, archive->file.text, strlen(archive->file.text)) != 0)
        error_locate(error, archive->file.text, 0);
    return false;
}

static bool check(const Otf2Archive *archive, OTF2_ErrorCode code, Error *error) {
    return code == OTF2_SUCCESS || fail(archive, code, error);
}

static void select_file(Otf2Archive *archive, OTF2_LocationRef location, const char *extension) {
    PathBuffer folder = filename_with_extension(archive->anchor, "");
    archive->file = filename_beside(archive->anchor, "%s/%" PRIu64 "%s", filename_base(folder.text),
                                    location, extension);
}

static bool is_missing(const Otf2Archive *archive) {
    return archive->is_plain && access(archive->file.text, F_OK) != 0;
}

/* The library reads on past the end of a file that was cut off, into whatever its buffer held. A
 * whole file ends with the bytes 2 and 1, to which version control may have added a line feed. */
static bool check_not_truncated(Otf2Archive *archive, Error *error) {
    if (!archive->is_plain)
        return true;
    int descriptor = open(archive->file.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_SYSTEM(error, archive->file.text, "open this part of the OTF2 archive");
    struct stat status;
    char tail[3];
    bool whole = fstat(descriptor, &status) == 0 && status.st_size >= 3 &&
                 pread(descriptor, tail, 3, status.st_size - 3) == 3 &&
                 (memcmp(tail + 1, "\2\1", 2) == 0 || memcmp(tail, "\2\1\n", 3) == 0);
    close(descriptor);
    archive->file_size = whole ? (uint64_t)status.st_size : 0;
    return whole || FAIL_AT(error, archive->file.text, 0,
                            "the OTF2 archive is damaged (this file is cut off)");
}

/* What a location's own definitions hold. The library applies both by itself, and looks for them at
 * every record unless it is told that there are none. */
typedef struct {
    bool id_tables, clock_offsets;
} LocalDefinitions;

static OTF2_CallbackCode on_id_table(void *context, OTF2_MappingType type, const OTF2_IdMap *map) {
    (void)type, (void)map;
    ((LocalDefinitions *)context)->id_tables = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock_offset(void *context, OTF2_TimeStamp time, int64_t offset,
                                         double deviation) {
    (void)time, (void)offset, (void)deviation;
    ((LocalDefinitions *)context)->clock_offsets = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_ErrorCode watch_definitions(Otf2Pass *pass, OTF2_DefReader *file,
                                        LocalDefinitions *found) {
    OTF2_DefReaderCallbacks *callbacks = OTF2_DefReaderCallbacks_New();
    if (!callbacks)
        return OTF2_ERROR_MEM_ALLOC_FAILED;
    OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, on_id_table);
    OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, on_clock_offset);
    OTF2_ErrorCode code = OTF2_Reader_RegisterDefCallbacks(pass->handle, file, callbacks, found);
    OTF2_DefReaderCallbacks_Delete(callbacks);
    return code;
}

static bool read_local_definitions(Otf2Archive *archive, Otf2Pass *pass, OTF2_LocationRef location,
                                   LocalDefinitions *found, Error *error) {
    select_file(archive, location, ".def");
    if (!is_missing(archive) && !check_not_truncated(archive, error))
        return false;
    OTF2_DefReader *file =
        is_missing(archive) ? NULL : OTF2_Reader_GetDefReader(pass->handle, location);
    if (!file) {
        pass->without_tables++;
        return !archive->is_plain || is_missing(archive) ||
               fail(archive, OTF2_ERROR_INVALID_DATA, error);
    }
    pass->with_tables++;
    uint64_t count;
    OTF2_ErrorCode code = watch_definitions(pass, file, found);
    if (code == OTF2_SUCCESS)
        code = OTF2_Reader_ReadAllLocalDefinitions(pass->handle, file, &count);
    OTF2_Reader_CloseDefReader(pass->handle, file);
    return check(archive, code, error);
}

static bool read_events(Otf2Archive *archive, Otf2Pass *pass, const Otf2Location *own,
                        Error *error) {
    OTF2_LocationRef location = own->id;
    LocalDefinitions found = {0};
    if (!read_local_definitions(archive, pass, location, &found, error))
        return false;
    select_file(archive, location, ".evt");
    if (!check_not_truncated(archive, error))
        return false;
    OTF2_EvtReader *file = OTF2_Reader_GetEvtReader(pass->handle, location);
    if (!file)
        return fail(archive, OTF2_ERROR_INVALID_DATA, error);
    OTF2_EvtReader_ApplyMappingTables(file, found.id_tables);
    OTF2_EvtReader_ApplyClockOffsets(file, found.clock_offsets);
    bool ok = check(
        archive,
        OTF2_Reader_RegisterEvtCallbacks(pass->handle, file, pass->callbacks, &archive->events),
        error);
    uint64_t file_size = archive->file_size;
    uint64_t wanted =
        reader_records_wanted(archive->reader, own->event_count, archive->event_count);
    /* A damaged file can make the library read one chunk forever. That shows as more records than
     * the file has bytes. */
    for (uint64_t count = RECORDS_AT_ONCE, done = 0;
         ok && count == RECORDS_AT_ONCE && done < wanted; done += count)
        ok = (!archive->is_plain || done <= file_size ||
              fail(archive, OTF2_ERROR_INTEGRITY_FAULT, error)) &&
             check(archive,
                   OTF2_Reader_ReadLocalEvents(pass->handle, file,
                                               LESSER(RECORDS_AT_ONCE, wanted - done), &count),
                   error) &&
             reader_progress(archive->reader, archive->position, archive->end, error);
    OTF2_Reader_CloseEvtReader(pass->handle, file);
    return ok;
}

/* A location that recorded nothing need not have a file. */
static bool is_empty(Otf2Archive *archive, const Otf2Location *location) {
    select_file(archive, location->id, ".evt");
    return location->event_count == 0 && is_missing(archive);
}

static bool read_location(Otf2Archive *archive, uint16_t number, Error *error) {
    const Otf2Location *location = &archive->definitions.locations[archive->position];
    if (is_empty(archive, location))
        return true;
    if (location->rank == RANK_NONE)
        return reader_tally(archive->reader, FINDING_NOTE, "Locations that are not ranks skipped",
                            "They are metrics, accelerators or processes outside MPI.", 0, error);
    archive->events.rank = location->rank;
    archive->events.bare_collective = false;
    archive->events.thread = threads_get(&archive->threads, location->rank, number, error);
    return archive->events.thread && read_events(archive, &archive->main, location, error);
}

static bool select_share(Otf2Archive *archive, Otf2Pass *pass, Error *error) {
    const Otf2Location *locations = archive->definitions.locations;
    for (size_t i = archive->first; i < archive->end; i++)
        if (!check(archive, OTF2_Reader_SelectLocation(pass->handle, locations[i].id), error))
            return false;
    /* Local definitions are optional. */
    OTF2_Reader_OpenDefFiles(pass->handle);
    return check(archive, OTF2_Reader_OpenEvtFiles(pass->handle), error);
}

static bool read_locations(Otf2Archive *archive, Error *error) {
    const Otf2Location *locations = archive->definitions.locations;
    if (!select_share(archive, &archive->main, error))
        return false;
    uint16_t workers = 0;
    for (size_t i = archive->first; i < archive->end; i++) {
        archive->position = i;
        workers = locations[i].is_main ? 0 : (uint16_t)(workers + (workers < UINT16_MAX));
        if (!read_location(archive, workers, error))
            return false;
        if (i + 1 < archive->end && locations[i + 1].rank == locations[i].rank)
            continue;
        workers = 0;
        otf2_collectives_reset(&archive->events.collectives);
        if (!threads_finish(&archive->threads, error))
            return false;
    }
    return true;
}

/* The library trusts the anchor's count of properties, which follows its numbers and three texts,
 * and spends minutes and gigabytes on a damaged count. */
static bool is_plausible_anchor(const char *path) {
    enum { VERSION_AT = 7, TEXTS_AT = 46 };
    char head[PROBE_SIZE];
    size_t size, at = TEXTS_AT;
    Error unused;
    if (!lines_peek(path, head, sizeof head, &size, &unused) || size <= TEXTS_AT)
        return false;
    for (int texts = 0; texts < 3 && at < size; at++)
        texts += head[at] == '\0';
    if (head[VERSION_AT] == 1 || at + 4 > size)
        return head[VERSION_AT] == 1 || size == sizeof head;
    const char *high_half = head + at + (head[1] == LITTLE_ENDIAN_MARK ? 2 : 0);
    return high_half[0] == 0 && high_half[1] == 0;
}

/* Takes over `callbacks`, which may be NULL for want of memory. */
static bool open_pass(Otf2Archive *archive, Otf2Pass *pass, OTF2_EvtReaderCallbacks *callbacks,
                      Error *error) {
    if (!(pass->callbacks = callbacks))
        return FAIL(error, "out of memory");
    pass->handle = is_plausible_anchor(archive->anchor) ? OTF2_Reader_Open(archive->anchor) : NULL;
    if (!pass->handle)
        return FAIL_AT(error, archive->anchor, 0,
                       "libotf2 " OTF2_VERSION " cannot open the archive: it is damaged, or of a "
                       "version or kind that this library does not read");
    return check(archive, OTF2_Reader_SetSerialCollectiveCallbacks(pass->handle), error);
}

/* Called from within the main pass. Any thread of the rank may complete a request. */
static bool read_completions(void *context, Error *error) {
    Otf2Archive *archive = context;
    Otf2Pass *ahead = &archive->ahead;
    if (!ahead->handle && !(open_pass(archive, ahead, otf2_completion_callbacks(), error) &&
                            select_share(archive, ahead, error)))
        return false;
    const Otf2Location *locations = archive->definitions.locations;
    Rank rank = archive->events.rank;
    size_t i = archive->position;
    while (i > archive->first && locations[i - 1].rank == rank)
        i--;
    for (; i < archive->end && locations[i].rank == rank; i++)
        if (!is_empty(archive, &locations[i]) && !read_events(archive, ahead, &locations[i], error))
            return false;
    select_file(archive, locations[archive->position].id, ".evt");
    return true;
}

static bool open_archive(Otf2Archive *archive, Error *error) {
    if (!open_pass(archive, &archive->main, otf2_event_callbacks(), error))
        return false;
    OTF2_FileSubstrate substrate;
    char *creator = NULL;
    if (!check(archive, OTF2_Reader_GetFileSubstrate(archive->main.handle, &substrate), error) ||
        !check(archive, OTF2_Reader_GetCreator(archive->main.handle, &creator), error))
        return false;
    archive->is_plain = substrate == OTF2_SUBSTRATE_POSIX;
    if (span_starts_with(span_of(creator), "Score-P"))
        archive->definitions.tracer = OTF2_BY_SCORE_P;
    free(creator);
    return true;
}

static bool read_definitions(Otf2Archive *archive, Error *error) {
    if (!open_archive(archive, error))
        return false;
    archive->file = filename_with_extension(archive->anchor, ".def");
    if (!check_not_truncated(archive, error))
        return false;
    OTF2_ErrorCode code;
    if (!otf2_read_definitions(&archive->definitions, archive->main.handle, &code, error))
        return fail(archive, code, error);
    for (size_t i = 0; i < archive->definitions.location_count; i++)
        archive->event_count += archive->definitions.locations[i].event_count;
    otf2_events_begin(&archive->events);
    return true;
}

static bool run_guarded(Otf2Archive *archive, bool (*work)(Otf2Archive *, Error *), Error *error) {
    archive->events.error = error;
    current_archive = archive;
    if (setjmp(archive->escape) != 0) {
        current_archive = NULL;
        return fail(archive, OTF2_ERROR_INTEGRITY_FAULT, error);
    }
    bool ok = work(archive, error);
    current_archive = NULL;
    return ok;
}

static void init_archive(Otf2Archive *archive, ReaderContext *reader, const char *path) {
    *archive = (Otf2Archive){
        .reader = reader,
        .anchor = path,
        .file = filename_with_extension(path, ".otf2"),
        .definitions = {.reader = reader},
        .threads = {.reader = reader, .comm = COMM_UNKNOWN, .late_details = true},
        .events = {.definitions = &archive->definitions,
                   .collectives = {&archive->definitions, read_completions, archive}}};
}

static bool close_readers(Otf2Archive *archive, Error *error) {
    (void)error;
    if (archive->ahead.handle)
        OTF2_Reader_Close(archive->ahead.handle);
    return !archive->main.handle || OTF2_Reader_Close(archive->main.handle) == OTF2_SUCCESS;
}

static void free_archive(Otf2Archive *archive) {
    Error unused;
    run_guarded(archive, close_readers, &unused);
    if (archive->main.callbacks)
        OTF2_EvtReaderCallbacks_Delete(archive->main.callbacks);
    if (archive->ahead.callbacks)
        OTF2_EvtReaderCallbacks_Delete(archive->ahead.callbacks);
    otf2_collectives_reset(&archive->events.collectives);
    threads_free(&archive->threads);
    otf2_free_definitions(&archive->definitions);
}

/* A share starts with a rank's first location. */
static size_t share_start(const Otf2Definitions *definitions, size_t share, size_t share_count) {
    const Otf2Location *locations = definitions->locations;
    size_t at = definitions->location_count * share / share_count;
    while (at > 0 && at < definitions->location_count &&
           locations[at].rank == locations[at - 1].rank)
        at++;
    return at;
}

typedef struct {
    Otf2Archive *shares; /* the first has its definitions */
    size_t count;
} Otf2Shares;

static bool read_share(void *context, size_t share, size_t worker, Error *error) {
    (void)worker;
    const Otf2Shares *all = context;
    Otf2Archive *archive = &all->shares[share];
    if (share > 0 && !run_guarded(archive, read_definitions, error))
        return false;
    const Group *group = reader_group(archive->reader);
    size_t number = (group ? group->self * all->count : 0) + share;
    size_t count = (group ? group->size : 1) * all->count;
    archive->first = share_start(&archive->definitions, number, count);
    archive->end = share_start(&archive->definitions, number + 1, count);
    return run_guarded(archive, read_locations, error);
}

static bool read_shares(Otf2Archive *shares, size_t count, Error *error) {
    Otf2Archive *whole = shares;
    bool ok = true;
    for (size_t i = 1; i < count; i++) {
        ReaderContext *fork = ok ? reader_fork(whole->reader, i, error) : NULL;
        init_archive(&shares[i], fork, whole->anchor);
        ok = fork != NULL;
    }
    ok = ok && parallel_run(count, count, read_share, &(Otf2Shares){shares, count}, error);
    for (Otf2Archive *share = shares + 1; share < shares + count; share++) {
        whole->main.with_tables += share->main.with_tables;
        whole->main.without_tables += share->main.without_tables;
        otf2_events_add(&whole->events, &share->events);
        ok = reader_join(whole->reader, share->reader, ok, error);
        free_archive(share);
    }
    Group *group = reader_group(whole->reader);
    ok = ok && (!group || (group_sum(group, &whole->main.with_tables, 1, error) &&
                           group_sum(group, &whole->main.without_tables, 1, error) &&
                           otf2_events_sum(&whole->events, group, error)));
    if (ok && whole->main.with_tables > 0 && whole->main.without_tables > 0)
        ok = reader_report(whole->reader, FINDING_WARNING, error,
                           "Locations whose .def file is missing: %" PRIu64
                           ". Their clocks, regions and "
                           "communicators may be wrong.",
                           whole->main.without_tables);
    return ok && otf2_events_finish(&whole->events, error);
}

static bool read_otf2(ReaderContext *reader, const char *path, Error *error) {
    size_t length = strlen(path);
    if (length < 5 || strcmp(path + length - 5, ".otf2") != 0)
        return FAIL_AT(
            error, path, 0,
            "an OTF2 anchor file must not be compressed, and its name must end in .otf2");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handler);
    size_t count = LESSER(reader_workers(reader), MOST_SHARES);
    Otf2Archive *shares = memory_new(count, sizeof *shares, error);
    if (!shares)
        return false;
    init_archive(shares, reader, path);
    bool ok = run_guarded(shares, read_definitions, error) &&
              read_shares(shares, LESSER(count, shares->definitions.location_count), error);
    free_archive(shares);
    free(shares);
    return ok;
}

#else

static bool read_otf2(ReaderContext *reader, const char *path, Error *error) {
    (void)reader;
    return FAIL_AT(error, path, 0,
                   "this is an OTF2 trace, and this Seecube was built without libotf2; install "
                   "it (libopen-trace-format2-dev on Debian) and build again");
}

#endif

/* Score-P leaves these beside its archive. */
static bool is_score_p_extra(const char *path) {
    static const char *const endings[] = {"scorep.cfg", "scorep.filter", "scorep.log",
                                          "MANIFEST.md", ".cubex"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (filename_has_extension(path, endings[i])) {
            PathBuffer anchor = filename_beside(path, "traces.otf2");
            return filename_find(&anchor);
        }
    return false;
}

static Claim probe_otf2(const Probe *probe) {
    static const char *const endings[] = {".def", ".evt", ".snap", ".thumb", ".marker"};
    const char *head = probe->head.start;
    if (probe->head.length < 2 || head[0] != 3 ||
        (head[1] != LITTLE_ENDIAN_MARK && head[1] != BIG_ENDIAN_MARK))
        return is_score_p_extra(probe->path) ? CLAIM_COMPANION : CLAIM_NONE;
    if (probe->head.length >= 7 && memcmp(head + 2, "OTF2", 5) == 0)
        return CLAIM_TRACE;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (filename_has_extension(probe->path, endings[i]))
            return CLAIM_COMPANION;
    return CLAIM_NONE;
}

const TraceFormat otf2_format = {
    .name = "OTF2",
    .probe = probe_otf2,
    .read = read_otf2,
    .splits = true,
    .parts = {"*.def", "*.marker", "*.thumb", "*.cubex", "scorep.*", "MANIFEST.md"},
    .has_subfolder = true,
};
