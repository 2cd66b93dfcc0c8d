#include "formats/context/metadata.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/context/metadata_parts.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_FINDINGS_SHOWN = 100 };

FindingTally tally_of(Severity severity, const char *what, const char *meaning, Origin origin,
                      const char *file) {
    FindingTally tally = {severity, what, meaning, 1, origin};
    text_append(tally.file, sizeof tally.file, "%s", file);
    return tally;
}

ReadMetadata *metadata_new(TraceInfo *info, uint32_t leading_source, Error *error) {
    ReadMetadata *metadata = memory_new(1, sizeof *metadata, error);
    if (metadata) {
        pthread_mutex_init(&metadata->lock, NULL);
        pthread_cond_init(&metadata->leader_answered, NULL);
        metadata->info = info;
        metadata->leading_source = leading_source;
        metadata->awaits_leader = leading_source != SOURCE_NONE;
        metadata->first_time_of_day = NANOS_NEVER;
    }
    return metadata;
}

void metadata_free(ReadMetadata *metadata) {
    if (!metadata)
        return;
    for (size_t i = 0; i < metadata->finding_count; i++)
        free(metadata->findings[i].text);
    free(metadata->findings);
    free(metadata->tallies);
    map_free(&metadata->finding_places);
    map_free(&metadata->comm_sources);
    map_free(&metadata->host_sources);
    scratch_free(&metadata->gathered);
    thread_numbers_free(&metadata->threads);
    pthread_cond_destroy(&metadata->leader_answered);
    pthread_mutex_destroy(&metadata->lock);
    free(metadata);
}

static bool unlock(ReadMetadata *metadata, bool result) {
    pthread_mutex_unlock(&metadata->lock);
    return result;
}

static int compare_origins(Origin a, Origin b) {
    return a.source != b.source ? COMPARED(a.source, b.source) : COMPARED(a.line, b.line);
}

static bool hold_finding(ReadMetadata *metadata, Origin origin, Severity severity, const char *text,
                         Error *error) {
    uint64_t *place = map_insert(&metadata->finding_places, XXH3_64bits(text, strlen(text)), error);
    if (!place)
        return false;
    if (*place) {
        HeldFinding *held = &metadata->findings[*place - 1];
        if (compare_origins(origin, held->origin) < 0)
            held->origin = origin;
        return true;
    }
    if (!ARRAY_RESERVE(metadata->findings, metadata->finding_capacity, metadata->finding_count + 1,
                       error))
        return false;
    char *copy = memory_copy_text(text, strlen(text), error);
    if (!copy)
        return false;
    metadata->findings[metadata->finding_count++] = (HeldFinding){origin, severity, copy};
    *place = metadata->finding_count;
    return true;
}

/* Which two files are compared first depends on threads, so the finding names neither. */
static bool hold_disagreement(ReadMetadata *metadata, const char *subject, Error *error) {
    char text[200] = "";
    text_append(text, sizeof text,
                "The files disagree about %s. The first in order of name is believed.", subject);
    return hold_finding(metadata, (Origin){.source = UINT32_MAX}, FINDING_WARNING, text, error);
}

/* Whether what `origin` says replaces what the source in `*holder` said. */
static bool takes_over(uint64_t *holder, Origin origin) {
    if (*holder && *holder <= origin.source)
        return false;
    *holder = (uint64_t)origin.source + 1;
    return true;
}

bool metadata_intern(ReadMetadata *metadata, Span text, NameId *id, Span *stored, Error *error) {
    pthread_mutex_lock(&metadata->lock);
    bool ok = names_intern(metadata->info->names, text, id, error);
    if (ok)
        *stored = span_of(names_text(metadata->info->names, *id));
    return unlock(metadata, ok);
}

const char *metadata_name(ReadMetadata *metadata, NameId id) {
    pthread_mutex_lock(&metadata->lock);
    const char *text = names_text(metadata->info->names, id);
    pthread_mutex_unlock(&metadata->lock);
    return text;
}

void metadata_add_totals(ReadMetadata *metadata, uint32_t rank_count, unsigned flags,
                         uint64_t skipped) {
    pthread_mutex_lock(&metadata->lock);
    metadata->info->rank_count = GREATER(metadata->info->rank_count, rank_count);
    metadata->info->flags |= flags;
    metadata->info->health.skipped_records += skipped;
    pthread_mutex_unlock(&metadata->lock);
}

static bool same_members(const Communicator *a, const Communicator *b) {
    return a->size == b->size &&
           (a->size == 0 || memcmp(a->members, b->members, a->size * sizeof(Rank)) == 0);
}

bool metadata_add_comm(ReadMetadata *metadata, Origin origin, const Communicator *comm,
                       Error *error) {
    pthread_mutex_lock(&metadata->lock);
    uint64_t *holder = map_insert(&metadata->comm_sources, comm->id, error);
    if (!holder)
        return unlock(metadata, false);
    const Communicator *known = *holder ? trace_info_comm(metadata->info, comm->id) : NULL;
    if (known && !same_members(known, comm) &&
        !hold_disagreement(metadata, "the members of a communicator", error))
        return unlock(metadata, false);
    return unlock(metadata, !takes_over(holder, origin) ||
                                trace_info_set_comm(metadata->info, comm->id, comm->members,
                                                    comm->size, error));
}

bool metadata_set_host(ReadMetadata *metadata, Origin origin, Rank rank, NameId host,
                       Error *error) {
    pthread_mutex_lock(&metadata->lock);
    uint64_t *holder = map_insert(&metadata->host_sources, (uint64_t)rank, error);
    return unlock(metadata, holder && (!takes_over(holder, origin) ||
                                       trace_info_set_host(metadata->info, rank, host, error)));
}

bool metadata_set_default(ReadMetadata *metadata, Origin origin, DefaultKind kind,
                          const char *value, Error *error) {
    pthread_mutex_lock(&metadata->lock);
    static const char *const subjects[DEFAULT_COUNT] = {"the machine", "the topology",
                                                        "the MPI library"};
    TraceInfo *info = metadata->info;
    char **slots[DEFAULT_COUNT] = {&info->machine, &info->topology, &info->mpi};
    char **slot = slots[kind];
    if (*slot && strcmp(*slot, value) != 0 && !hold_disagreement(metadata, subjects[kind], error))
        return unlock(metadata, false);
    return unlock(metadata, !takes_over(&metadata->default_sources[kind], origin) ||
                                memory_replace_text(slot, value, error));
}

bool metadata_add_tally(ReadMetadata *metadata, const FindingTally *tally, Error *error) {
    pthread_mutex_lock(&metadata->lock);
    for (size_t i = 0; i < metadata->tally_count; i++) {
        FindingTally *known = &metadata->tallies[i];
        if (strcmp(known->what, tally->what) != 0)
            continue;
        uint64_t count = known->count + tally->count;
        if (compare_origins(tally->first, known->first) < 0)
            *known = *tally;
        known->count = count;
        return unlock(metadata, true);
    }
    if (!ARRAY_RESERVE(metadata->tallies, metadata->tally_capacity, metadata->tally_count + 1,
                       error))
        return unlock(metadata, false);
    metadata->tallies[metadata->tally_count++] = *tally;
    return unlock(metadata, true);
}

bool metadata_add_finding(ReadMetadata *metadata, Origin origin, Severity severity,
                          const char *text, Error *error) {
    pthread_mutex_lock(&metadata->lock);
    return unlock(metadata, hold_finding(metadata, origin, severity, text, error));
}

bool metadata_thread_number(ReadMetadata *metadata, Rank rank, uint64_t id, uint16_t *number,
                            Error *error) {
    pthread_mutex_lock(&metadata->lock);
    return unlock(metadata, thread_numbers_assign(&metadata->threads, rank, id, number, error));
}

void metadata_source_done(ReadMetadata *metadata, uint32_t source) {
    if (source != metadata->leading_source)
        return;
    pthread_mutex_lock(&metadata->lock);
    metadata->awaits_leader = false;
    pthread_cond_broadcast(&metadata->leader_answered);
    pthread_mutex_unlock(&metadata->lock);
}

Nanos metadata_first_time_of_day(ReadMetadata *metadata, uint32_t source, Nanos time) {
    pthread_mutex_lock(&metadata->lock);
    while (metadata->awaits_leader && source != metadata->leading_source)
        pthread_cond_wait(&metadata->leader_answered, &metadata->lock);
    if (metadata->first_time_of_day == NANOS_NEVER)
        metadata->first_time_of_day = time;
    time = metadata->first_time_of_day;
    pthread_mutex_unlock(&metadata->lock);
    metadata_source_done(metadata, source);
    return time;
}

Nanos metadata_known_time_of_day(ReadMetadata *metadata) {
    pthread_mutex_lock(&metadata->lock);
    Nanos time = metadata->first_time_of_day;
    pthread_mutex_unlock(&metadata->lock);
    return time;
}

static bool hold_tally(ReadMetadata *metadata, const FindingTally *tally, Error *error) {
    char text[ERROR_TEXT_SIZE] = "";
    text_append(text, sizeof text, "%s: %s, first at %s", tally->what,
                number_grouped(tally->count).text, tally->file);
    if (tally->first.line)
        text_append(text, sizeof text, ":%" PRIu64, tally->first.line);
    if (tally->cause[0])
        text_append(text, sizeof text, " (%s)", tally->cause);
    text_append(text, sizeof text, ". %s", tally->meaning);
    return hold_finding(metadata, tally->first, tally->severity, text, error);
}

static int compare_findings(const void *left, const void *right) {
    const HeldFinding *a = left, *b = right;
    if (a->severity != b->severity)
        return COMPARED(b->severity, a->severity);
    int order = compare_origins(a->origin, b->origin);
    return order ? order : strcmp(a->text, b->text);
}

static int compare_comms(const void *left, const void *right) {
    const Communicator *a = left, *b = right;
    return COMPARED(a->id, b->id);
}

bool metadata_finish(ReadMetadata *metadata, Error *error) {
    TraceInfo *info = metadata->info;
    if (info->comm_count)
        qsort(info->comms, info->comm_count, sizeof *info->comms, compare_comms);
    for (size_t i = 0; i < metadata->tally_count; i++)
        if (!hold_tally(metadata, &metadata->tallies[i], error))
            return false;
    if (metadata->finding_count)
        qsort(metadata->findings, metadata->finding_count, sizeof(HeldFinding), compare_findings);
    for (size_t i = 0; i < metadata->finding_count; i++) {
        const HeldFinding *held = &metadata->findings[i];
        if (i == MOST_FINDINGS_SHOWN)
            return health_add(&info->health, held->severity, error,
                              "Further findings about the files, not listed: %zu.",
                              metadata->finding_count - i);
        if (!health_add(&info->health, held->severity, error, "%s", held->text))
            return false;
    }
    return true;
}
