#include "model/collectives/collective_schedule.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "model/collectives/collective_sums.h"

#include <stdlib.h>
#include <xxhash.h>

/* Programs repeat a few calls many times, so the latest lists are kept. */
enum { KEPT_LISTS = 8 };

typedef struct {
    uint64_t key; /* of all that the list depends on; 0 if it cannot be used again */
    Scratch transfers;
} TransferList;

struct Scheduler {
    const CollectiveCalls *calls;
    AlgorithmChoice choice;
    const Placement *sum_on;
    Patterns patterns;
    TransferList lists[KEPT_LISTS];
    size_t made;
};

Scheduler *scheduler_new(const CollectiveCalls *calls, const AlgorithmChoice *choice,
                         const Placement *sum_on, Error *error) {
    Scheduler *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    size_t room = (size_t)calls->info->rank_count + 1;
    *self = (Scheduler){calls,
                        *choice,
                        sum_on,
                        {.ranks = memory_new(room, sizeof(Rank), error),
                         .offsets = memory_new(room, sizeof(uint64_t), error),
                         .work = memory_new(2 * room, sizeof(uint32_t), error),
                         .is_open_mpi = choice->library == LIBRARY_OPEN_MPI}};
    if (self->patterns.ranks && self->patterns.offsets && self->patterns.work)
        return self;
    scheduler_free(self);
    return NULL;
}

void scheduler_free(Scheduler *self) {
    if (!self)
        return;
    for (size_t i = 0; i < KEPT_LISTS; i++)
        scratch_free(&self->lists[i].transfers);
    free(self->patterns.ranks);
    free(self->patterns.offsets);
    free(self->patterns.work);
    free(self);
}

/* In a reduce-scatter, shares give the blocks. Elsewhere they are the messages themselves. */
static bool is_direct(const CollectiveInstance *instance) {
    return instance->share_count > 0 &&
           (instance->is_alone || instance->form.kind != COLLECTIVE_REDUCE_SCATTER);
}

static void list_shares(Scheduler *self, const CollectiveInstance *instance) {
    const CollectiveCall *calls = collective_members(self->calls, instance);
    for (const CollectiveCall *call = calls; call < calls + instance->size; call++)
        for (const CollectiveShare *share = collective_share(self->calls, call->last_share); share;
             share = collective_share(self->calls, share->previous))
            if (share->peer != call->rank)
                pattern_add(&self->patterns, call->rank, share->peer, share->bytes);
}

/* The position of the root that the calls name. TAU names none, but has sizes only at the root of a
 * gather or a scatterv, so failing that it is the only member that has a size. */
static uint32_t find_root(const CollectiveCall *calls, uint32_t size) {
    Rank root = RANK_NONE;
    uint32_t sized = 0, sized_count = 0;
    for (uint32_t i = 0; i < size; i++) {
        root = root >= 0 ? root : calls[i].root;
        sized = calls[i].bytes > 0 ? i : sized;
        sized_count += calls[i].bytes > 0;
    }
    for (uint32_t i = 0; i < size; i++)
        if (calls[i].rank == root)
            return i;
    return sized_count == 1 ? sized : 0;
}

static bool has_own_blocks(CollectiveKind kind) {
    return kind == COLLECTIVE_SCATTER || kind == COLLECTIVE_GATHER ||
           kind == COLLECTIVE_ALLGATHER || kind == COLLECTIVE_ALLTOALL;
}

/* formats/mpi/collective_bytes.h says what a call's bytes are. In a v form that names its root, a
 * size of 0 is an empty block; in other operations with a root it was not recorded. The root of a
 * scatter has the size of all blocks, except in a regular one that names no root, as in TAU. */
static uint64_t own_block(const CollectiveInstance *instance, const CollectiveCall *call,
                          const CollectiveCall *root) {
    CollectiveForm form = instance->form;
    if (form.kind == COLLECTIVE_ALLTOALL)
        return call->bytes / instance->size;
    if (!collective_has_root(form.kind) ||
        (call != root && (call->bytes > 0 || (form.irregular && call->root >= 0))))
        return call->bytes;
    bool gives_all = form.kind == COLLECTIVE_SCATTER && (form.irregular || root->root >= 0);
    return gives_all ? root->bytes / instance->size : root->bytes;
}

/* The size by which a library chooses, as algorithm_choose takes it. */
static uint64_t deciding_bytes(const Scheduler *self, const CollectiveInstance *instance,
                               uint32_t root) {
    const CollectiveCall *calls = collective_members(self->calls, instance);
    bool has_blocks = has_own_blocks(instance->form.kind);
    uint64_t sum = 0, most = 0;
    for (uint32_t i = 0; i < instance->size; i++) {
        sum += has_blocks ? own_block(instance, &calls[i], &calls[root]) : 0;
        most = GREATER(most, calls[i].bytes);
    }
    return instance->form.kind == COLLECTIVE_BARRIER ? 0
           : has_blocks                              ? sum / GREATER(instance->size, 1)
                                                     : most;
}

/* Numbers the members from `first`, and lays out their blocks. One buffer is cut evenly. */
static void lay_out(Scheduler *self, const CollectiveInstance *instance, uint32_t first,
                    uint64_t bytes) {
    const CollectiveCall *calls = collective_members(self->calls, instance);
    Patterns *patterns = &self->patterns;
    uint32_t size = patterns->size = instance->size;
    uint64_t even = bytes / GREATER(size, 1), longer = bytes - even * size;
    for (uint32_t i = 0; i < size; i++) {
        const CollectiveCall *call = &calls[first + i - (first + i < size ? 0 : size)];
        const CollectiveShare *share = collective_share(self->calls, call->last_share);
        uint64_t block = even + (i < longer);
        if (instance->share_count > 0)
            block = share ? share->bytes : 0;
        else if (has_own_blocks(instance->form.kind))
            block = own_block(instance, call, &calls[first]);
        patterns->ranks[i] = call->rank;
        patterns->offsets[i + 1] = patterns->offsets[i] + block;
    }
}

static void list_exchange(Scheduler *self, bool receivers_block) {
    if (self->patterns.is_summed)
        pattern_summed_exchange(&self->patterns, receivers_block, self->sum_on);
    else
        pattern_exchange(&self->patterns, receivers_block);
}

static void list_broadcast(Patterns *patterns, Algorithm algorithm) {
    if (algorithm != ALGORITHM_SCATTER_DOUBLING && algorithm != ALGORITHM_SCATTER_RING) {
        pattern_tree(patterns, algorithm, true, CARRY_BUFFER);
        return;
    }
    pattern_tree(patterns, ALGORITHM_BINOMIAL, true, CARRY_BLOCKS);
    pattern_allgather(patterns,
                      algorithm == ALGORITHM_SCATTER_RING ? ALGORITHM_RING : ALGORITHM_DOUBLING);
}

static void list_reduce(Patterns *patterns, Algorithm algorithm, uint32_t root) {
    if (algorithm == ALGORITHM_RABENSEIFNER)
        pattern_rabenseifner(patterns, root);
    else
        pattern_tree(patterns, algorithm, false, CARRY_BUFFER);
}

/* The algorithm for one half of a composed operation. */
static Algorithm choose_part(const Scheduler *self, CollectiveKind kind) {
    const Patterns *patterns = &self->patterns;
    return algorithm_choose(&self->choice, (CollectiveForm){kind}, patterns->size,
                            patterns->offsets[patterns->size]);
}

static void list_allreduce(Scheduler *self, Algorithm algorithm) {
    Patterns *patterns = &self->patterns;
    if (algorithm == ALGORITHM_DOUBLING) {
        pattern_doubling(patterns);
    } else if (algorithm == ALGORITHM_BRUCK) {
        pattern_dissemination(patterns, true);
    } else if (algorithm == ALGORITHM_RABENSEIFNER) {
        pattern_rabenseifner(patterns, UINT32_MAX);
    } else if (algorithm == ALGORITHM_RING) {
        pattern_reduce_scatter(patterns, ALGORITHM_RING);
        pattern_allgather(patterns, ALGORITHM_RING);
    } else if (algorithm == ALGORITHM_COMPOSED) {
        list_reduce(patterns, choose_part(self, COLLECTIVE_REDUCE), 0);
        list_broadcast(patterns, choose_part(self, COLLECTIVE_BROADCAST));
    } else {
        bool near_first = algorithm == ALGORITHM_BINOMIAL && patterns->is_open_mpi;
        list_reduce(patterns, algorithm, 0);
        list_broadcast(patterns, near_first ? ALGORITHM_BINOMIAL_NEAR_FIRST : algorithm);
    }
}

static void list_allgather(Scheduler *self, Algorithm algorithm) {
    if (algorithm == ALGORITHM_PAIRWISE) {
        list_exchange(self, false);
    } else if (algorithm == ALGORITHM_LINEAR || algorithm == ALGORITHM_COMPOSED) {
        pattern_tree(&self->patterns, ALGORITHM_LINEAR, false, CARRY_BLOCKS);
        list_broadcast(&self->patterns, choose_part(self, COLLECTIVE_BROADCAST));
    } else {
        pattern_allgather(&self->patterns, algorithm);
    }
}

static void list_reduce_scatter(Scheduler *self, Algorithm algorithm, bool nonblocking) {
    if (algorithm == ALGORITHM_PAIRWISE) {
        list_exchange(self, true);
    } else if (algorithm == ALGORITHM_COMPOSED) {
        list_reduce(&self->patterns,
                    nonblocking ? ALGORITHM_BINOMIAL : choose_part(self, COLLECTIVE_REDUCE), 0);
        pattern_tree(&self->patterns, ALGORITHM_LINEAR, true, CARRY_BLOCKS);
    } else {
        pattern_reduce_scatter(&self->patterns, algorithm);
    }
}

static void list_scan(Patterns *patterns, Algorithm algorithm) {
    if (algorithm == ALGORITHM_DOUBLING)
        pattern_doubling_scan(patterns);
    else if (algorithm == ALGORITHM_BRUCK)
        pattern_dissemination(patterns, false);
    else
        pattern_tree(patterns, ALGORITHM_CHAIN, true, CARRY_BUFFER);
}

static void list_algorithm(Scheduler *self, CollectiveForm form, Algorithm algorithm,
                           uint32_t root) {
    Patterns *patterns = &self->patterns;
    switch (form.kind) {
    case COLLECTIVE_BROADCAST:
        list_broadcast(patterns, algorithm);
        break;
    case COLLECTIVE_REDUCE:
        list_reduce(patterns, algorithm, root);
        break;
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_GATHER:
        pattern_tree(patterns, algorithm, form.kind == COLLECTIVE_SCATTER, CARRY_BLOCKS);
        break;
    case COLLECTIVE_ALLGATHER:
        list_allgather(self, algorithm);
        break;
    case COLLECTIVE_ALLTOALL:
        if (algorithm == ALGORITHM_BRUCK)
            pattern_bruck_alltoall(patterns);
        else
            list_exchange(self, false);
        break;
    case COLLECTIVE_REDUCE_SCATTER:
        list_reduce_scatter(self, algorithm, form.nonblocking);
        break;
    case COLLECTIVE_SCAN:
        list_scan(patterns, algorithm);
        break;
    default: /* a barrier is an allreduce of nothing */
        list_allreduce(self, algorithm);
    }
}

/* Libraries send nothing for an empty block of a v form. */
static void drop_empty(Scratch *list) {
    Transfer *transfers = list->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < list->size / sizeof *transfers; i++)
        if (transfers[i].bytes > 0)
            transfers[kept++] = transfers[i];
    list->size = kept * sizeof *transfers;
}

static TransferList *begin_list(Scheduler *self, uint64_t key) {
    TransferList *list = &self->lists[self->made++ % KEPT_LISTS];
    scratch_free(&list->transfers);
    list->key = key;
    self->patterns.transfers = &list->transfers;
    self->patterns.round = 0;
    return list;
}

static bool is_summed(const Scheduler *self, const CollectiveInstance *instance) {
    return self->sum_on && instance->size > LEAST_SUMMED_MEMBERS;
}

static TransferList *find_list(Scheduler *self, const CollectiveInstance *instance) {
    Patterns *patterns = &self->patterns;
    CollectiveForm form = instance->form;
    uint32_t size = instance->size, root = 0;
    if (collective_has_root(form.kind))
        root = find_root(collective_members(self->calls, instance), size);
    uint64_t bytes = deciding_bytes(self, instance, root);
    Algorithm algorithm = algorithm_choose(&self->choice, form, size, bytes);
    /* Open MPI's non-blocking trees swap the root with member 0, where others count on from it. */
    bool swaps = patterns->is_open_mpi && form.nonblocking && !has_own_blocks(form.kind) &&
                 algorithm != ALGORITHM_RABENSEIFNER;
    lay_out(self, instance, swaps || algorithm == ALGORITHM_RABENSEIFNER ? 0 : root, bytes);
    if (swaps) {
        Rank first = patterns->ranks[0];
        patterns->ranks[0] = patterns->ranks[root];
        patterns->ranks[root] = first;
    }
    uint32_t facts[] = {instance->comm, root, algorithm, form.kind, form.nonblocking};
    uint64_t key = XXH3_64bits_withSeed(patterns->offsets, (size + 1) * sizeof(uint64_t),
                                        XXH3_64bits(facts, sizeof facts)) |
                   1;
    for (size_t i = 0; i < KEPT_LISTS; i++)
        if (self->lists[i].key == key)
            return &self->lists[i];
    TransferList *list = begin_list(self, key);
    patterns->is_summed = is_summed(self, instance);
    list_algorithm(self, form, algorithm, root);
    if (form.kind != COLLECTIVE_BARRIER)
        drop_empty(&list->transfers);
    return list;
}

bool scheduler_list(Scheduler *self, const CollectiveInstance *instance, const Transfer **transfers,
                    size_t *count, Error *error) {
    self->patterns.error = error;
    TransferList *list = is_direct(instance) ? begin_list(self, 0) : find_list(self, instance);
    if (is_direct(instance))
        list_shares(self, instance);
    *transfers = list->transfers.bytes;
    *count = list->transfers.size / sizeof **transfers;
    return !self->patterns.failed;
}

uint64_t scheduler_estimate(const Scheduler *self, const CollectiveInstance *instance) {
    if (is_direct(instance))
        return instance->share_count;
    uint64_t size = instance->size;
    uint64_t steps = (uint64_t)__builtin_ctz(collective_core(instance->size));
    uint64_t rounds = is_summed(self, instance) ? SUMMED_ROUNDS : size - 1;
    switch (algorithm_choose(&self->choice, instance->form, instance->size,
                             deciding_bytes(self, instance, 0))) {
    case ALGORITHM_LINEAR:
        return instance->form.kind == COLLECTIVE_ALLTOALL ? size * rounds : size;
    case ALGORITHM_PAIRWISE:
    case ALGORITHM_RING:
    case ALGORITHM_SCATTER_RING:
    case ALGORITHM_NEIGHBOR:
        return size * rounds;
    case ALGORITHM_RABENSEIFNER:
        return 2 * size * steps;
    case ALGORITHM_SCATTER_DOUBLING:
    case ALGORITHM_DOUBLING:
    case ALGORITHM_HALVING:
    case ALGORITHM_BUTTERFLY:
    case ALGORITHM_BRUCK:
        return size * steps;
    default:
        return size;
    }
}
