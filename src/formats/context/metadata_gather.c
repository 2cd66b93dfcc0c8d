/* Each process lists what it has found, with where, and the leader adds that as a reader would. So
 * the same rules settle disagreements between files, whichever process read them. */
#include "base/memory.h"
#include "formats/context/metadata.h"
#include "formats/context/metadata_parts.h"

#include <stdlib.h>

typedef enum { FACT_TOTALS, FACT_COMM, FACT_HOST, FACT_DEFAULT, FACT_TALLY, FACT_FINDING } FactKind;

/* What follows it in the list depends on its kind. */
typedef struct {
    FactKind kind;
    uint32_t subject; /* the rank count, id, rank, DefaultKind or Severity */
    uint64_t number;  /* the skipped records, size or count */
    Origin origin;
} ReadFact;

static bool put_fact(Scratch *out, ReadFact fact, const char *text, Error *error) {
    return scratch_append(out, &fact, sizeof fact, error) && parcel_put_text(out, text, error);
}

static Origin origin_of(uint64_t holder) {
    return (Origin){(uint32_t)(holder - 1)};
}

static bool put_run(const ReadMetadata *metadata, Scratch *out, Error *error) {
    const TraceInfo *info = metadata->info;
    bool ok = put_fact(out, (ReadFact){FACT_TOTALS, info->rank_count, info->health.skipped_records},
                       NULL, error) &&
              scratch_append(out, &info->flags, sizeof info->flags, error) &&
              parcel_put_map(out, &metadata->threads.assigned, error) &&
              parcel_put_map(out, &metadata->threads.taken, error);
    MapEntry entry;
    for (size_t position = 0; ok && map_next(&metadata->comm_sources, &position, &entry);) {
        const Communicator *comm = trace_info_comm(info, (uint32_t)entry.key);
        ok = put_fact(out, (ReadFact){FACT_COMM, comm->id, comm->size, origin_of(entry.value)},
                      NULL, error) &&
             scratch_append(out, comm->members, comm->size * sizeof(Rank), error);
    }
    for (size_t position = 0; ok && map_next(&metadata->host_sources, &position, &entry);)
        ok = put_fact(out, (ReadFact){FACT_HOST, (uint32_t)entry.key, 0, origin_of(entry.value)},
                      names_text(info->names, info->host_of[entry.key]), error);
    const char *defaults[DEFAULT_COUNT] = {info->machine, info->topology, info->mpi};
    for (uint32_t kind = 0; ok && kind < DEFAULT_COUNT; kind++)
        ok = !defaults[kind] ||
             put_fact(out,
                      (ReadFact){FACT_DEFAULT, kind, 0, origin_of(metadata->default_sources[kind])},
                      defaults[kind], error);
    return ok;
}

static bool put_findings(const ReadMetadata *metadata, Scratch *out, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < metadata->tally_count; i++) {
        const FindingTally *tally = &metadata->tallies[i];
        ok = put_fact(out, (ReadFact){FACT_TALLY, tally->severity, tally->count, tally->first},
                      tally->what, error) &&
             parcel_put_text(out, tally->meaning, error) &&
             parcel_put_text(out, tally->file, error) && parcel_put_text(out, tally->cause, error);
    }
    for (size_t i = 0; ok && i < metadata->finding_count; i++) {
        const HeldFinding *held = &metadata->findings[i];
        ok = put_fact(out, (ReadFact){FACT_FINDING, held->severity, 0, held->origin}, held->text,
                      error);
    }
    return ok;
}

static bool take_totals(ReadMetadata *metadata, const ReadFact *fact, Parcel *rest, Error *error) {
    unsigned flags;
    bool differs = false;
    parcel_take(rest, &flags, sizeof flags);
    metadata_add_totals(metadata, fact->subject, flags, fact->number);
    return parcel_take_map(rest, &metadata->threads.assigned, &differs, error) &&
           parcel_take_map(rest, &metadata->threads.taken, &differs, error) &&
           (!differs || FAIL(error, "one rank has threads in several files whose ids are equal "
                                    "modulo 65,536; merge this trace with one process"));
}

static bool take_comm(ReadMetadata *metadata, const ReadFact *fact, Parcel *rest, Error *error) {
    Communicator comm = {fact->subject, (uint32_t)fact->number,
                         memory_new(fact->number, sizeof(Rank), error)};
    if (!comm.members)
        return false;
    parcel_take(rest, comm.members, comm.size * sizeof(Rank));
    bool ok = metadata_add_comm(metadata, fact->origin, &comm, error);
    free(comm.members);
    return ok;
}

static bool take_tally(ReadMetadata *metadata, const ReadFact *fact, const char *what, Parcel *rest,
                       Error *error) {
    const char *meaning = parcel_take_text(rest);
    FindingTally tally =
        tally_of((Severity)fact->subject, what, meaning, fact->origin, parcel_take_text(rest));
    tally.count = fact->number;
    text_append(tally.cause, sizeof tally.cause, "%s", parcel_take_text(rest));
    return metadata_add_tally(metadata, &tally, error);
}

static bool take_fact(ReadMetadata *metadata, Parcel *rest, Error *error) {
    ReadFact fact;
    parcel_take(rest, &fact, sizeof fact);
    const char *text = parcel_take_text(rest);
    NameId host;
    switch (fact.kind) {
    case FACT_TOTALS:
        return take_totals(metadata, &fact, rest, error);
    case FACT_COMM:
        return take_comm(metadata, &fact, rest, error);
    case FACT_HOST:
        return names_intern(metadata->info->names, span_of(text), &host, error) &&
               metadata_set_host(metadata, fact.origin, (Rank)fact.subject, host, error);
    case FACT_DEFAULT:
        return metadata_set_default(metadata, fact.origin, (DefaultKind)fact.subject, text, error);
    case FACT_TALLY:
        return take_tally(metadata, &fact, text, rest, error);
    default:
        return metadata_add_finding(metadata, fact.origin, (Severity)fact.subject, text, error);
    }
}

bool metadata_gather(ReadMetadata *metadata, Group *group, Error *error) {
    Scratch *list = &metadata->gathered;
    if (!group_leads(group))
        return put_run(metadata, list, error) && put_findings(metadata, list, error) &&
               group_gather(group, list, error);
    bool ok = group_gather(group, list, error);
    for (Parcel rest = {list->bytes, list->size}; ok && rest.size > 0;)
        ok = take_fact(metadata, &rest, error);
    return ok;
}
