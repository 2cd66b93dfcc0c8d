#include "model/collective_algorithms.h"

#include "base/minmax.h"

/* For a size of 2 or more. */
static uint32_t ceiling_log2(uint32_t size) {
    return 32 - (uint32_t)__builtin_clz(size - 1);
}

static bool is_power_of_two(uint32_t size) {
    return (size & (size - 1)) == 0;
}

static bool is_pairwise(CollectiveKind kind) {
    return kind == COLLECTIVE_ALLTOALL || kind == COLLECTIVE_REDUCE_SCATTER;
}

static bool is_doubling(CollectiveKind kind) {
    return kind == COLLECTIVE_BARRIER || kind == COLLECTIVE_ALLREDUCE ||
           kind == COLLECTIVE_ALLGATHER;
}

uint32_t algorithm_rounds(CollectiveKind kind, uint32_t size) {
    if (size < 2 || kind == COLLECTIVE_UNKNOWN)
        return 0;
    if (is_pairwise(kind))
        return size - 1;
    return ceiling_log2(size) + (is_doubling(kind) && !is_power_of_two(size));
}

uint64_t algorithm_most_messages(CollectiveKind kind, uint32_t size) {
    bool tree = !algorithm_waits_for_all(kind) && kind != COLLECTIVE_SCAN;
    return (uint64_t)size * (tree ? 1 : algorithm_rounds(kind, size));
}

bool algorithm_waits_for_all(CollectiveKind kind) {
    return is_pairwise(kind) || is_doubling(kind);
}

/* A binomial tree, outward from the root with the longest step first. */
static bool tree_down(uint32_t size, uint32_t round, uint32_t member, Transfer *transfer) {
    uint32_t step = 1U << (ceiling_log2(size) - 1 - round), to = member + step;
    if (member % (2 * step) != 0 || to >= size)
        return false;
    *transfer = (Transfer){to, LESSER(step, size - to)};
    return true;
}

static bool tree_up(uint32_t size, uint32_t round, uint32_t member, Transfer *transfer) {
    uint32_t step = 1U << round;
    *transfer = (Transfer){member - step, LESSER(step, size - member)};
    return member % (2 * step) == step;
}

/* Recursive doubling among the largest power of two. Each member beyond it hands its data to one
 * of those first, and gets the result from it last. */
static bool doubling(uint32_t size, uint32_t round, uint32_t member, Transfer *transfer) {
    uint32_t core = is_power_of_two(size) ? size : 1U << (ceiling_log2(size) - 1);
    uint32_t extra = size - core;
    if (extra && round == 0) {
        *transfer = (Transfer){member - core, 1};
        return member >= core;
    }
    uint32_t step = 1U << (extra ? round - 1 : round), first = member / step * step;
    if (step == core) {
        *transfer = (Transfer){member + core, size - 1};
        return member < extra;
    }
    uint32_t taken_in = extra > first ? LESSER(extra - first, step) : 0;
    *transfer = (Transfer){member ^ step, step + taken_in};
    return member < core;
}

bool algorithm_transfer(CollectiveKind kind, uint32_t size, uint32_t round, uint32_t member,
                        Transfer *transfer) {
    bool sends = true;
    if (is_pairwise(kind)) {
        transfer->to = is_power_of_two(size) ? member ^ (round + 1) : (member + round + 1) % size;
    } else if (is_doubling(kind)) {
        sends = doubling(size, round, member, transfer);
    } else if (kind == COLLECTIVE_SCAN) {
        transfer->to = member + (1U << round);
        sends = transfer->to < size;
    } else if (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER) {
        sends = tree_down(size, round, member, transfer);
    } else {
        sends = tree_up(size, round, member, transfer);
    }
    if (kind != COLLECTIVE_SCATTER && kind != COLLECTIVE_GATHER && kind != COLLECTIVE_ALLGATHER)
        transfer->blocks = 1;
    return sends;
}
