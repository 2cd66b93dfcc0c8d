#include "model/collective_sums.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>

typedef struct {
    uint64_t hops;  /* of all its messages */
    uint64_t loads; /* a hash of its bytes on each channel */
    uint32_t number;
} ExchangeRound;

typedef struct {
    Patterns *patterns;
    bool receivers_block;
    const Placement *placement;
    uint64_t *left;         /* by step: the bytes that no message carries yet */
    uint64_t channels_left; /* that have some */
    ExchangeRound *rounds;
} ExchangeSum;

/* Walks the steps of a route. On a cube, passing over a dimension is a step too, numbered after the
 * channels. Whatever is left on the steps then always forms whole routes between members, so the
 * sum cannot get stuck at a node that holds none. */
typedef struct {
    Route route;
    uint32_t dimension;
} StepWalk;

static StepWalk steps_of(const ExchangeSum *self, Transfer transfer) {
    return (StepWalk){placement_route(self->placement, transfer.source, transfer.destination)};
}

static inline bool next_step(StepWalk *walk, ChannelId *step) {
    Route *route = &walk->route;
    const Network *network = route->network;
    if (!network->is_hypercube)
        return route_next(route, step);
    if (walk->dimension == network->dimensions)
        return false;
    uint32_t crossed = (route->at ^ route->to) & UINT32_C(1) << walk->dimension;
    *step = route->at * network->dimensions + walk->dimension++ +
            (crossed ? 0 : network->channel_slots);
    route->at ^= crossed;
    return true;
}

static void measure_channels(ExchangeSum *self) {
    const Patterns *patterns = self->patterns;
    uint32_t channels = self->placement->network->channel_slots;
    for (uint32_t round = 0; round < patterns->size - 1; round++) {
        uint64_t hops = 0, loads = 0;
        for (uint32_t member = 0; member < patterns->size; member++) {
            Transfer transfer =
                pattern_exchange_transfer(patterns, self->receivers_block, round, member);
            ChannelId step;
            for (StepWalk walk = steps_of(self, transfer); next_step(&walk, &step);) {
                self->left[step] += transfer.bytes;
                loads += map_mix(step + UINT64_C(1)) * transfer.bytes;
                hops += step < channels;
            }
        }
        self->rounds[round] = (ExchangeRound){hops, loads, round};
    }
    for (uint32_t channel = 0; channel < channels; channel++)
        self->channels_left += self->left[channel] > 0;
}

/* Adds a round's messages with `scale` times their bytes, or as much as their steps have left. A
 * scale of 0 sets no limit, and leaves out the messages that take no step. */
static void add_round(ExchangeSum *self, uint32_t round, uint64_t scale) {
    Patterns *patterns = self->patterns;
    uint32_t channels = self->placement->network->channel_slots;
    for (uint32_t member = 0; member < patterns->size; member++) {
        Transfer transfer =
            pattern_exchange_transfer(patterns, self->receivers_block, round, member);
        uint64_t bytes = scale ? transfer.bytes * scale : UINT64_MAX;
        ChannelId step;
        for (StepWalk walk = steps_of(self, transfer); bytes > 0 && next_step(&walk, &step);)
            bytes = LESSER(bytes, self->left[step]);
        if (bytes == 0 || bytes == UINT64_MAX)
            continue;
        for (StepWalk walk = steps_of(self, transfer); next_step(&walk, &step);) {
            self->left[step] -= bytes;
            self->channels_left -= step < channels && self->left[step] == 0;
        }
        pattern_add(patterns, transfer.source, transfer.destination, bytes);
    }
}

static int compare_longest_first(const void *a, const void *b) {
    const ExchangeRound *first = a, *second = b;
    int order = COMPARED(second->hops, first->hops);
    order = order ? order : COMPARED(first->loads, second->loads);
    return order ? order : COMPARED(first->number, second->number);
}

/* Rounds are sampled in mirrored pairs, which between them load a cube's dimensions evenly. */
static bool sum_rounds(ExchangeSum *self) {
    Patterns *patterns = self->patterns;
    uint32_t count = patterns->size - 1, stride = count / SUMMED_ROUNDS;
    measure_channels(self);
    for (uint32_t i = 0; stride > 0 && i < SUMMED_ROUNDS; i++, patterns->round++) {
        uint32_t round = i / 2 * stride + (uint32_t)(map_mix(i / 2 + 1) % stride);
        add_round(self, i % 2 ? count - 2 - round : round, stride);
    }
    qsort(self->rounds, count, sizeof *self->rounds, compare_longest_first);
    for (uint32_t i = 0; i < count && self->channels_left > 0; i++)
        add_round(self, self->rounds[i].number, 0);
    patterns->round++;
    return self->channels_left == 0;
}

/* Where that leaves bytes that no route can take, one round stands for all that load the channels
 * alike. They are next to each other once sorted. */
static void merge_equal_rounds(ExchangeSum *self) {
    Patterns *patterns = self->patterns;
    const ExchangeRound *end = self->rounds + patterns->size - 1;
    for (const ExchangeRound *first = self->rounds, *next = first; first < end; first = next) {
        while (next < end && next->hops == first->hops && next->loads == first->loads)
            next++;
        for (uint32_t member = 0; member < patterns->size; member++) {
            Transfer transfer =
                pattern_exchange_transfer(patterns, self->receivers_block, first->number, member);
            pattern_add(patterns, transfer.source, transfer.destination,
                        transfer.bytes * (uint64_t)(next - first));
        }
        patterns->round++;
    }
}

void pattern_summed_exchange(Patterns *patterns, bool receivers_block, const Placement *placement) {
    ExchangeSum self = {patterns, receivers_block, placement,
                        .left = memory_new(2 * (size_t)placement->network->channel_slots,
                                           sizeof(uint64_t), patterns->error),
                        .rounds =
                            memory_new(patterns->size, sizeof(ExchangeRound), patterns->error)};
    size_t before = patterns->transfers->size;
    patterns->failed |= !self.left || !self.rounds;
    if (self.left && self.rounds && !sum_rounds(&self)) {
        patterns->failed |= !scratch_resize(patterns->transfers, before, patterns->error);
        merge_equal_rounds(&self);
    }
    free(self.left);
    free(self.rounds);
}
