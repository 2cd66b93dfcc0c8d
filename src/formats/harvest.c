#include "formats/harvest.h"

#include "base/bounds.h"
#include "base/map.h"
#include "base/memory.h"
#include "formats/thread_numbers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_FINDINGS_SHOWN = 100 };

typedef struct {
    Origin origin;
    Severity severity;
    char *text;
} HeldFinding;

struct Harvest {
    pthread_mutex_t lock;
    TraceInfo *info;
    Map comm_sources, host_sources; /* id or rank -> 1 + the source that gave it */
    uint64_t default_sources[DEFAULT_COUNT];
    Tally *tallies;
    size_t tally_count, tally_capacity;
    HeldFinding *findings;
    size_t finding_count, finding_capacity;
    Map finding_places; /* hash of the text -> 1 + its position */
    ThreadNumbers threads;

    Nanos first_time_of_day; /* NANOS_NEVER until there is one */
    uint32_t leading_source;
    bool awaits_leader;
    pthread_cond_t leader_answered;
    char **texts;
    size_t text_count, text_capacity;
};

Harvest *harvest_new(TraceInfo *info, Error *error) {
    Harvest *harvest = memory_new(1, sizeof *harvest, error);
    if (harvest) {
        pthread_mutex_init(&harvest->lock, NULL);
        pthread_cond_init(&harvest->leader_answered, NULL);
        harvest->info = info;
        harvest->first_time_of_day = NANOS_NEVER;
    }
    return harvest;
}

void harvest_free(Harvest *harvest) {
    if (!harvest)
        return;
    for (size_t i = 0; i < harvest->finding_count; i++)
        free(harvest->findings[i].text);
    for (size_t i = 0; i < harvest->text_count; i++)
        free(harvest->texts[i]);
    free(harvest->texts);
    free(harvest->findings);
    free(harvest->tallies);
    map_free(&harvest->finding_places);
    map_free(&harvest->comm_sources);
    map_free(&harvest->host_sources);
    thread_numbers_free(&harvest->threads);
    pthread_cond_destroy(&harvest->leader_answered);
    pthread_mutex_destroy(&harvest->lock);
    free(harvest);
}

static bool unlock(Harvest *harvest, bool result) {
    pthread_mutex_unlock(&harvest->lock);
    return result;
}

static int compare_origins(Origin a, Origin b) {
    return a.source != b.source ? COMPARED(a.source, b.source) : COMPARED(a.line, b.line);
}

static bool hold_finding(Harvest *harvest, Origin origin, Severity severity, const char *text,
                         Error *error) {
    uint64_t *place = map_insert(&harvest->finding_places, XXH3_64bits(text, strlen(text)), error);
    if (!place)
        return false;
    if (*place) {
        HeldFinding *held = &harvest->findings[*place - 1];
        if (compare_origins(origin, held->origin) < 0)
            held->origin = origin;
        return true;
    }
    if (!ARRAY_RESERVE(harvest->findings, harvest->finding_capacity, harvest->finding_count + 1,
                       error))
        return false;
    char *copy = memory_copy_text(text, strlen(text), error);
    if (!copy)
        return false;
    harvest->findings[harvest->finding_count++] = (HeldFinding){origin, severity, copy};
    *place = harvest->finding_count;
    return true;
}

/* Which two files met first depends on threads, so the finding names neither. */
static bool hold_disagreement(Harvest *harvest, const char *subject, Error *error) {
    char text[200] = "";
    text_append(text, sizeof text,
                "The files disagree about %s. The first in order of name is believed.", subject);
    return hold_finding(harvest, (Origin){.source = UINT32_MAX}, FINDING_WARNING, text, error);
}

/* Whether what `origin` says replaces what the source in `*holder` said. */
static bool takes_over(uint64_t *holder, Origin origin) {
    if (*holder && *holder <= origin.source)
        return false;
    *holder = (uint64_t)origin.source + 1;
    return true;
}

bool harvest_name(Harvest *harvest, Span text, NameId *id, Span *stored, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    bool ok = names_intern(harvest->info->names, text, id, error);
    if (ok)
        *stored = span_of(names_text(harvest->info->names, *id));
    return unlock(harvest, ok);
}

const char *harvest_copy_text(Harvest *harvest, const char *text, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    char *copy =
        ARRAY_RESERVE(harvest->texts, harvest->text_capacity, harvest->text_count + 1, error)
            ? memory_copy_text(text, strlen(text), error)
            : NULL;
    if (copy)
        harvest->texts[harvest->text_count++] = copy;
    pthread_mutex_unlock(&harvest->lock);
    return copy;
}

void harvest_totals(Harvest *harvest, uint32_t rank_count, unsigned flags, uint64_t skipped) {
    pthread_mutex_lock(&harvest->lock);
    harvest->info->rank_count = GREATER(harvest->info->rank_count, rank_count);
    harvest->info->flags |= flags;
    harvest->info->health.skipped_records += skipped;
    pthread_mutex_unlock(&harvest->lock);
}

static bool same_members(const Communicator *a, const Communicator *b) {
    return a->size == b->size &&
           (a->size == 0 || memcmp(a->members, b->members, a->size * sizeof(Rank)) == 0);
}

bool harvest_comm(Harvest *harvest, Origin origin, const Communicator *comm, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    uint64_t *holder = map_insert(&harvest->comm_sources, comm->id, error);
    if (!holder)
        return unlock(harvest, false);
    const Communicator *known = *holder ? trace_info_comm(harvest->info, comm->id) : NULL;
    if (known && !same_members(known, comm) &&
        !hold_disagreement(harvest, "the members of a communicator", error))
        return unlock(harvest, false);
    return unlock(harvest, !takes_over(holder, origin) ||
                               trace_info_set_comm(harvest->info, comm->id, comm->members,
                                                   comm->size, error));
}

bool harvest_host(Harvest *harvest, Origin origin, Rank rank, NameId computer, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    uint64_t *holder = map_insert(&harvest->host_sources, (uint64_t)rank, error);
    return unlock(harvest, holder && (!takes_over(holder, origin) ||
                                      trace_info_set_host(harvest->info, rank, computer, error)));
}

bool harvest_default(Harvest *harvest, Origin origin, DefaultKind kind, const char *value,
                     Error *error) {
    pthread_mutex_lock(&harvest->lock);
    bool machine = kind == DEFAULT_MACHINE;
    char **slot = machine ? &harvest->info->machine : &harvest->info->topology;
    if (*slot && strcmp(*slot, value) != 0 &&
        !hold_disagreement(harvest, machine ? "the machine" : "the topology", error))
        return unlock(harvest, false);
    return unlock(harvest, !takes_over(&harvest->default_sources[kind], origin) ||
                               memory_replace_text(slot, value, error));
}

bool harvest_tally(Harvest *harvest, const Tally *tally, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    for (size_t i = 0; i < harvest->tally_count; i++) {
        Tally *known = &harvest->tallies[i];
        if (strcmp(known->what, tally->what) != 0)
            continue;
        uint64_t count = known->count + tally->count;
        if (compare_origins(tally->first, known->first) < 0)
            *known = *tally;
        known->count = count;
        return unlock(harvest, true);
    }
    if (!ARRAY_RESERVE(harvest->tallies, harvest->tally_capacity, harvest->tally_count + 1, error))
        return unlock(harvest, false);
    harvest->tallies[harvest->tally_count++] = *tally;
    return unlock(harvest, true);
}

bool harvest_finding(Harvest *harvest, Origin origin, Severity severity, const char *text,
                     Error *error) {
    pthread_mutex_lock(&harvest->lock);
    return unlock(harvest, hold_finding(harvest, origin, severity, text, error));
}

bool harvest_thread(Harvest *harvest, Rank rank, uint64_t id, uint16_t *number, Error *error) {
    pthread_mutex_lock(&harvest->lock);
    return unlock(harvest, thread_numbers_assign(&harvest->threads, rank, id, number, error));
}

void harvest_set_leading_source(Harvest *harvest, uint32_t source) {
    harvest->leading_source = source;
    harvest->awaits_leader = true;
}

void harvest_source_done(Harvest *harvest, uint32_t source) {
    if (source != harvest->leading_source)
        return;
    pthread_mutex_lock(&harvest->lock);
    harvest->awaits_leader = false;
    pthread_cond_broadcast(&harvest->leader_answered);
    pthread_mutex_unlock(&harvest->lock);
}

Nanos harvest_first_time_of_day(Harvest *harvest, uint32_t source, Nanos time) {
    pthread_mutex_lock(&harvest->lock);
    while (harvest->awaits_leader && source != harvest->leading_source)
        pthread_cond_wait(&harvest->leader_answered, &harvest->lock);
    if (harvest->first_time_of_day == NANOS_NEVER)
        harvest->first_time_of_day = time;
    time = harvest->first_time_of_day;
    pthread_mutex_unlock(&harvest->lock);
    harvest_source_done(harvest, source);
    return time;
}

static bool hold_tally(Harvest *harvest, const Tally *tally, Error *error) {
    char text[ERROR_TEXT_SIZE] = "";
    text_append(text, sizeof text, "%s: %s, first at %s", tally->what,
                number_grouped(tally->count).text, tally->first.file);
    if (tally->first.line)
        text_append(text, sizeof text, ":%" PRIu64, tally->first.line);
    if (tally->cause[0])
        text_append(text, sizeof text, " (%s)", tally->cause);
    text_append(text, sizeof text, ". %s", tally->meaning);
    return hold_finding(harvest, tally->first, tally->severity, text, error);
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

bool harvest_finish(Harvest *harvest, Error *error) {
    TraceInfo *info = harvest->info;
    if (info->comm_count)
        qsort(info->comms, info->comm_count, sizeof *info->comms, compare_comms);
    for (size_t i = 0; i < harvest->tally_count; i++)
        if (!hold_tally(harvest, &harvest->tallies[i], error))
            return false;
    if (harvest->finding_count)
        qsort(harvest->findings, harvest->finding_count, sizeof(HeldFinding), compare_findings);
    for (size_t i = 0; i < harvest->finding_count; i++) {
        const HeldFinding *held = &harvest->findings[i];
        if (i == MOST_FINDINGS_SHOWN)
            return health_add(&info->health, held->severity, error,
                              "Further findings about the files, not listed: %zu.",
                              harvest->finding_count - i);
        if (!health_add(&info->health, held->severity, error, "%s", held->text))
            return false;
    }
    return true;
}
