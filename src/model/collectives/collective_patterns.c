#include "model/collectives/collective_patterns.h"

#include "base/minmax.h"

#include <string.h>

void pattern_add(Patterns *self, Rank source, Rank destination, uint64_t bytes) {
    Scratch *list = self->transfers;
    size_t end = list->size;
    self->failed = self->failed || !scratch_resize(list, end + sizeof(Transfer), self->error);
    if (!self->failed)
        ((Transfer *)list->bytes)[end / sizeof(Transfer)] =
            (Transfer){bytes, source, destination, self->round};
}

static void pass(Patterns *self, uint32_t from, uint32_t to, uint64_t bytes) {
    if (from != to)
        pattern_add(self, self->ranks[from], self->ranks[to], bytes);
}

static uint64_t whole(const Patterns *self) {
    return self->offsets[self->size];
}

/* The blocks of up to `size` members from `first` on, wrapping around. */
static uint64_t blocks(const Patterns *self, uint32_t first, uint32_t count) {
    first %= self->size;
    uint32_t end = first + count;
    return end <= self->size ? self->offsets[end] - self->offsets[first]
                             : whole(self) - self->offsets[first] + self->offsets[end - self->size];
}

static uint32_t parent_in(Algorithm shape, uint32_t member) {
    switch (shape) {
    case ALGORITHM_CHAIN:
        return member - 1;
    case ALGORITHM_BINARY: {
        /* A level's first half are the left children of the level above, as in Open MPI. */
        uint32_t level = collective_core(member + 1), above = level / 2;
        return above - 1 + (member + 1 - level) % above;
    }
    case ALGORITHM_BINOMIAL:
        return member & (member - 1);
    case ALGORITHM_BINOMIAL_NEAR_FIRST:
        return member - collective_core(member);
    case ALGORITHM_KNOMIAL:
        return member & ~(3U << (__builtin_ctz(member) & ~1));
    default:
        return 0;
    }
}

/* The round in which a member gets its data on the way out. */
static uint32_t level_in(Algorithm shape, uint32_t size, uint32_t member) {
    uint32_t top = (uint32_t)__builtin_ctz(collective_core(size - 1));
    switch (shape) {
    case ALGORITHM_CHAIN:
        return member - 1;
    case ALGORITHM_BINARY:
        return (uint32_t)__builtin_ctz(collective_core(member + 1)) - 1;
    case ALGORITHM_BINOMIAL:
        return top - (uint32_t)__builtin_ctz(member);
    case ALGORITHM_BINOMIAL_NEAR_FIRST:
        return (uint32_t)__builtin_ctz(collective_core(member));
    case ALGORITHM_KNOMIAL:
        return top / 2 - (uint32_t)__builtin_ctz(member) / 2;
    default:
        return 0;
    }
}

void pattern_tree(Patterns *self, Algorithm shape, bool outward, Carry carry) {
    /* Each level is a linked list of its members. */
    uint32_t size = self->size, *first = self->work, *next = self->work + size, levels = 0;
    memset(first, 0, size * sizeof *first);
    for (uint32_t member = size - 1; member > 0; member--) {
        uint32_t level = level_in(shape, size, member);
        next[member] = first[level];
        first[level] = member;
        levels = GREATER(levels, level + 1);
    }
    for (uint32_t i = 0; i < levels; i++, self->round++)
        for (uint32_t member = first[outward ? i : levels - 1 - i]; member; member = next[member]) {
            uint32_t parent = parent_in(shape, member);
            uint32_t below =
                shape == ALGORITHM_BINOMIAL ? LESSER(member - parent, size - member) : 1;
            pass(self, outward ? parent : member, outward ? member : parent,
                 carry == CARRY_BUFFER ? whole(self) : blocks(self, member, below));
        }
}

/* Recursive algorithms run on a power of two of members, the core. To get there, the first members
 * pair off, and one of each pair stands for both. */
typedef struct {
    uint32_t size, pairs;
    uint32_t kept; /* which of a pair: 0 or 1 */
} Core;

static Core core_of(const Patterns *self, uint32_t kept) {
    uint32_t size = collective_core(self->size);
    return (Core){size, self->size - size, kept};
}

/* The first member that a position of the core stands for. */
static uint32_t core_start(Core core, uint32_t position) {
    return position + LESSER(position, core.pairs);
}

static uint32_t core_member(Core core, uint32_t position) {
    return core_start(core, position) + (position < core.pairs ? core.kept : 0);
}

/* The blocks of the aligned group of `count` positions that holds `position`. */
static uint64_t core_blocks(const Patterns *self, Core core, uint32_t position, uint32_t count) {
    position &= ~(count - 1);
    return self->offsets[core_start(core, position + count)] -
           self->offsets[core_start(core, position)];
}

static void pass_in_pairs(Patterns *self, Core core, bool to_kept, uint64_t bytes) {
    uint32_t from = to_kept ? 1 - core.kept : core.kept;
    for (uint32_t pair = 0; pair < core.pairs; pair++)
        pass(self, 2 * pair + from, 2 * pair + 1 - from, bytes);
}

static void swap_in_core(Patterns *self, Core core, uint32_t bit, uint64_t bytes) {
    for (uint32_t position = 0; position < core.size; position++)
        pass(self, core_member(core, position), core_member(core, position ^ bit), bytes);
    self->round++;
}

void pattern_doubling(Patterns *self) {
    Core core = core_of(self, 1);
    pass_in_pairs(self, core, true, whole(self));
    self->round++;
    for (uint32_t bit = 1; bit < core.size; bit *= 2)
        swap_in_core(self, core, bit, whole(self));
    pass_in_pairs(self, core, false, whole(self));
    self->round++;
}

void pattern_dissemination(Patterns *self, bool wraps) {
    for (uint32_t step = 1; step < self->size; step *= 2, self->round++)
        for (uint32_t member = 0; member < self->size - (wraps ? 0 : step); member++)
            pass(self, member, (member + step) % self->size, whole(self));
}

void pattern_doubling_scan(Patterns *self) {
    for (uint32_t bit = 1; bit < self->size; bit *= 2, self->round++)
        for (uint32_t member = 0; member < self->size; member++)
            if ((member ^ bit) < self->size)
                pass(self, member, member ^ bit, whole(self));
}

/* A root that is not in the core takes the place of its first position. */
static void gather_from_core(Patterns *self, Core core, uint32_t root) {
    bool is_outside = root < 2 * core.pairs && root % 2 != core.kept;
    uint32_t target = is_outside ? 0 : root < 2 * core.pairs ? root / 2 : root - core.pairs;
    if (is_outside)
        pass(self, core_member(core, 0), root, whole(self) / core.size);
    self->round++;
    for (uint32_t bit = core.size / 2; bit > 0; bit /= 2, self->round++)
        for (uint32_t low = 0; low < bit; low++)
            pass(self, core_member(core, target ^ low ^ bit),
                 low == 0 ? root : core_member(core, target ^ low), whole(self) / bit / 2);
}

void pattern_rabenseifner(Patterns *self, uint32_t root) {
    Core core = core_of(self, root == UINT32_MAX && !self->is_open_mpi);
    uint64_t half = whole(self) / 2;
    if (self->is_open_mpi) {
        pass_in_pairs(self, core, true, half);
        pass_in_pairs(self, core, false, whole(self) - half);
        self->round++;
    }
    pass_in_pairs(self, core, true, whole(self) - (self->is_open_mpi ? half : 0));
    self->round++;
    for (uint32_t bit = 1; bit < core.size; bit *= 2)
        swap_in_core(self, core, bit, half / bit);
    if (root != UINT32_MAX) {
        gather_from_core(self, core, root);
        return;
    }
    for (uint32_t bit = core.size / 2; bit > 0; bit /= 2)
        swap_in_core(self, core, bit, half / bit);
    pass_in_pairs(self, core, false, whole(self));
    self->round++;
}

static uint32_t rounds_at_once(const Patterns *self) {
    return self->is_summed ? GREATER(self->size / SUMMED_ROUNDS, 1) : 1;
}

/* Each member first sends the block of the member `behind` it, and then what it has just got. */
static void ring(Patterns *self, uint32_t behind) {
    uint32_t size = self->size;
    for (uint32_t done = 0, count; done < size - 1; done += count, self->round++) {
        count = LESSER(rounds_at_once(self), size - 1 - done);
        for (uint32_t member = 0; member < size; member++)
            pass(self, member, (member + 1) % size,
                 blocks(self, member + size + 1 - behind - done - count, count));
    }
}

/* Members swap with their two neighbours in turn, after the first round two blocks at a time. */
static void neighbor_exchange(Patterns *self) {
    uint32_t size = self->size, rounds = size / 2, stride = 2 * rounds_at_once(self);
    for (uint32_t group = 0; group < rounds; group += stride)
        for (uint32_t first = group; first < LESSER(group + 2, rounds); first++, self->round++)
            for (uint32_t member = 0; member < size; member++) {
                bool rightward = (member + first) % 2 == 0;
                uint64_t bytes = 0;
                for (uint32_t round = first; round < LESSER(group + stride, rounds); round += 2) {
                    uint32_t pair =
                        rightward ? rounds + member / 2 - round / 2 : member / 2 + round / 2;
                    bytes += round == 0 ? pattern_block(self, member) : blocks(self, 2 * pair, 2);
                }
                pass(self, member, (member + (rightward ? 1 : size - 1)) % size, bytes);
            }
}

void pattern_allgather(Patterns *self, Algorithm algorithm) {
    uint32_t size = self->size;
    if (algorithm == ALGORITHM_NEIGHBOR && size % 2 == 0) {
        neighbor_exchange(self);
    } else if (algorithm == ALGORITHM_NEIGHBOR || algorithm == ALGORITHM_RING) {
        ring(self, 0);
    } else {
        bool doubles = algorithm == ALGORITHM_DOUBLING && collective_core(size) == size;
        for (uint32_t step = 1; step < size; step *= 2, self->round++)
            for (uint32_t member = 0; member < size; member++)
                if (doubles)
                    pass(self, member, member ^ step, blocks(self, member & ~(step - 1), step));
                else
                    pass(self, member, (member + size - step) % size,
                         blocks(self, member, LESSER(step, size - step)));
    }
}

/* The position's bits in reverse order. */
static uint32_t mirrored(Core core, uint32_t position) {
    uint32_t mirror = 0;
    for (uint32_t bit = 1; bit < core.size; bit *= 2)
        mirror = mirror * 2 + ((position & bit) != 0);
    return mirror;
}

/* The butterfly halves with the nearest partner first, so that each position ends with the blocks
 * of its mirror image. */
static void halve(Patterns *self, bool butterfly) {
    Core core = core_of(self, 1);
    pass_in_pairs(self, core, true, whole(self));
    self->round++;
    for (uint32_t count = core.size / 2; count > 0; count /= 2, self->round++)
        for (uint32_t position = 0; position < core.size; position++) {
            uint32_t to = position ^ (butterfly ? core.size / 2 / count : count);
            pass(self, core_member(core, position), core_member(core, to),
                 core_blocks(self, core, butterfly ? mirrored(core, to) : to, count));
        }
    for (uint32_t position = 0; position < core.size; position++) {
        uint32_t owner = butterfly ? mirrored(core, position) : position;
        for (uint32_t to = core_start(core, owner); to < core_start(core, owner + 1); to++)
            pass(self, core_member(core, position), to, pattern_block(self, to));
    }
    self->round++;
}

void pattern_reduce_scatter(Patterns *self, Algorithm algorithm) {
    if (algorithm == ALGORITHM_RING)
        ring(self, 1);
    else
        halve(self, algorithm == ALGORITHM_BUTTERFLY);
}

/* A step carries the blocks whose distance to go has that bit. */
void pattern_bruck_alltoall(Patterns *self) {
    uint32_t size = self->size;
    for (uint32_t step = 1; step < size; step *= 2, self->round++) {
        uint32_t rest = size % (2 * step);
        uint32_t count = size / (2 * step) * step + (rest > step ? rest - step : 0);
        for (uint32_t member = 0; member < size; member++)
            pass(self, member, (member + step) % size, count * pattern_block(self, member));
    }
}

void pattern_exchange(Patterns *self, bool receivers_block) {
    for (uint32_t round = 0; round < self->size - 1; round++, self->round++)
        for (uint32_t member = 0; member < self->size; member++) {
            Transfer transfer = pattern_exchange_transfer(self, receivers_block, round, member);
            if (transfer.bytes > 0)
                pattern_add(self, transfer.source, transfer.destination, transfer.bytes);
        }
}
