#include "merge/passes/unify.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool put_names(const Names *names, Scratch *out, Error *error) {
    out->size = 0;
    for (NameId id = 1; id < names_count(names); id++)
        if (!parcel_put_text(out, names_text(names, id), error))
            return false;
    return true;
}

static bool take_names(const Scratch *in, Names *names, Error *error) {
    NameId id;
    for (Parcel rest = {in->bytes, in->size}; rest.size > 0;)
        if (!names_intern(names, span_of(parcel_take_text(&rest)), &id, error))
            return false;
    return true;
}

static bool share_names(Group *group, Names *names, Error *error) {
    Scratch texts = {0};
    bool leads = group_leads(group);
    bool ok = (leads || put_names(names, &texts, error)) && group_gather(group, &texts, error) &&
              (!leads || (take_names(&texts, names, error) && put_names(names, &texts, error))) &&
              group_publish(group, &texts, error) && (leads || take_names(&texts, names, error));
    scratch_free(&texts);
    return ok;
}

static bool share_comms(Group *group, TraceInfo *info, Error *error) {
    Scratch list = {0};
    bool ok = true;
    for (size_t i = 0; ok && group_leads(group) && i < info->comm_count; i++) {
        const Communicator *comm = &info->comms[i];
        ok = scratch_append(&list, (uint32_t[]){comm->id, comm->size}, 2 * sizeof(uint32_t),
                            error) &&
             scratch_append(&list, comm->members, comm->size * sizeof(Rank), error);
    }
    ok = ok && group_publish(group, &list, error);
    for (Parcel rest = {list.bytes, list.size}; ok && !group_leads(group) && rest.size > 0;) {
        const uint32_t *head = parcel_skip(&rest, 2 * sizeof *head);
        ok = trace_info_set_comm(info, head[0], parcel_skip(&rest, head[1] * sizeof(Rank)), head[1],
                                 error);
    }
    scratch_free(&list);
    return ok;
}

typedef struct {
    uint32_t rank_count;
    unsigned flags;
} RunShape;

static void combine_shapes(void *result, const void *item) {
    RunShape *shape = result;
    const RunShape *other = item;
    *shape = (RunShape){GREATER(shape->rank_count, other->rank_count), shape->flags | other->flags};
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool number_names(const Names *names, NameNumbers *numbers, Error *error) {
    uint32_t count = names_count(names);
    numbers->merged = memory_new(count, sizeof(NameId), error);
    numbers->own = memory_new(count, sizeof(NameId), error);
    const char **texts = memory_new(count, sizeof *texts, error);
    bool ok = texts && numbers->merged && numbers->own;
    for (NameId id = 0; id < count && ok; id++)
        texts[id] = names_text(names, id);
    if (ok)
        qsort((void *)texts, count, sizeof *texts, compare_texts);
    for (NameId id = 1; id < count && ok; id++) {
        numbers->own[id] = names_find(names, span_of(texts[id]));
        numbers->merged[numbers->own[id]] = id;
    }
    free((void *)texts);
    return ok;
}

static void add_counts(void *result, const void *item) {
    RecordCounts *sum = result;
    const RecordCounts *counts = item;
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        sum->by_kind[kind] += counts->by_kind[kind];
    sum->broadcasts += counts->broadcasts;
    sum->collectives += counts->collectives;
    sum->ids += counts->ids;
    sum->open_sends += counts->open_sends;
    sum->open_ends += counts->open_ends;
}

bool unify_info(Group *group, TraceInfo *info, RecordCounts *counts, NameNumbers *names,
                Error *error) {
    RunShape shape = {info->rank_count, info->flags};
    if (!group_reduce(group, &shape, 1, sizeof shape, combine_shapes, error) ||
        !group_reduce(group, counts, 1, sizeof *counts, add_counts, error))
        return false;
    info->rank_count = shape.rank_count;
    info->flags = shape.flags;
    info->collective_count = counts->collectives;
    return (group->size == 1 ||
            (share_names(group, info->names, error) && share_comms(group, info, error))) &&
           number_names(info->names, names, error);
}

static void tidy_ranks(TraceInfo *info, const NameNumbers *names) {
    info->host_count = LESSER(info->host_count, info->rank_count);
    for (size_t rank = 0; rank < info->host_count; rank++)
        info->host_of[rank] = names->merged[info->host_of[rank]];
    for (size_t i = 0; i < info->comm_count; i++) {
        Communicator *comm = &info->comms[i];
        uint32_t kept = 0;
        for (uint32_t member = 0; member < comm->size; member++)
            if ((uint32_t)comm->members[member] < info->rank_count)
                comm->members[kept++] = comm->members[member];
        comm->size = kept;
    }
}

bool unify_finish(const NameNumbers *names, TraceInfo *info, Error *error) {
    Names *sorted = names_new(error);
    bool ok = sorted != NULL;
    for (NameId id = 1, same; ok && id < names_count(info->names); id++)
        ok = names_intern(sorted, span_of(names_text(info->names, names->own[id])), &same, error);
    names_free(ok ? info->names : sorted);
    if (ok) {
        info->names = sorted;
        tidy_ranks(info, names);
    }
    return ok;
}

void name_numbers_free(NameNumbers *names) {
    free(names->merged);
    free(names->own);
}
