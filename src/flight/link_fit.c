#include "flight/link_fit.h"

#include "base/event_queue.h"
#include "base/minmax.h"
#include "base/storage/pages.h"
#include "flight/sharing.h"

#include <math.h>
#include <stdlib.h>

/* Shares of a channel's capacity. A transfer moves a few bytes while it waits, so that a busy
 * channel never shows a rate of 0. */
#define WAITING_SHARE 0.001
#define NEGLIGIBLE_EXCESS 0.001

/* The weight of a transfer that did not fit grows by a factor between these. */
#define LEAST_WEIGHT_GAIN 1.5
#define MOST_WEIGHT_GAIN 8
#define MOST_WEIGHT 1e6

/* Successive rates of a transfer that are within this factor of each other are merged. */
#define SIMILAR_RATES 1.005

enum {
    MOST_ROUNDS = 64,
    SPARE_WORK = 1 << 23, /* for further rounds, in a whole trace; as in sharing_work_done */
    WORK_A_TRANSFER = 16,
};

typedef struct {
    double load;       /* at even rates, as a multiple of the link speed */
    uint32_t crossing; /* transfers that are on it */
    uint32_t last;     /* one of those */
} ChannelLoad;

/* A change of rate, in real time. `bytes` move after it. */
typedef struct {
    Nanos time;
    double bytes;
    size_t later; /* the transfer's next change, numbered from 1, or 0 */
} FitChange;

typedef struct {
    uint32_t parent; /* in a tree of the transfers that are tied by shared channels */
    float peak;      /* at a root: the tree's highest load at even rates, as a share of capacity */
    float weight, best_weight;
    size_t first_change;
    double left; /* bytes that did not fit */
} FitState;

struct LinkFit {
    const Network *network;
    double bandwidth;
    uint64_t expected;
    bool has_overload;
    ChannelLoad *channels;

    const TimedTransfer *transfers;
    uint32_t count;
    Scratch states;  /* FitState, by transfer */
    Scratch by_end;  /* the numbers of the transfers; later only of those that share the links */
    Scratch changes; /* FitChange */
    Nanos horizon;   /* sharing counts time backwards from here */
    uint64_t work;
    bool lacks_memory;
    Error *error;
};

LinkFit *link_fit_new(const Network *network, double bandwidth, uint64_t expected, Error *error) {
    LinkFit *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (LinkFit){network, bandwidth, expected,
                      .channels =
                          pages_new(network->channel_slots, sizeof(ChannelLoad), expected, error)};
    if (self->channels)
        return self;
    free(self);
    return NULL;
}

void link_fit_free(LinkFit *fit) {
    if (!fit)
        return;
    free(fit->channels);
    scratch_free(&fit->states);
    scratch_free(&fit->by_end);
    scratch_free(&fit->changes);
    free(fit);
}

bool link_fit_has_overload(const LinkFit *fit) {
    return fit->has_overload;
}

static FitState *state_of(const LinkFit *self, uint32_t number) {
    return (FitState *)self->states.bytes + number;
}

static size_t listed_count(const LinkFit *self) {
    return self->by_end.size / sizeof(uint32_t);
}

static uint32_t listed(const LinkFit *self, size_t position) {
    return ((const uint32_t *)self->by_end.bytes)[position];
}

static Route route_of(const LinkFit *self, uint32_t number) {
    return route_between(self->network, self->transfers[number].from, self->transfers[number].to);
}

/* The rate of bytes that are spread over a whole transfer, as a multiple of the link speed. */
static double even_rate(const LinkFit *self, uint32_t number, double bytes) {
    const TimedTransfer *transfer = &self->transfers[number];
    return bytes * NANOS_PER_SECOND / (double)(transfer->end - transfer->start) / self->bandwidth;
}

static uint32_t root_of(const LinkFit *self, uint32_t number) {
    for (FitState *state; (state = state_of(self, number))->parent != number;)
        number = state->parent = state_of(self, state->parent)->parent;
    return number;
}

static void enter(LinkFit *self, uint32_t number) {
    double rate = even_rate(self, number, (double)self->transfers[number].bytes);
    uint32_t root = number;
    float peak = 0;
    ChannelId id;
    for (Route route = route_of(self, number); route_next(&route, &id);) {
        ChannelLoad *channel = &self->channels[id];
        if (channel->crossing++ > 0) {
            uint32_t other = root_of(self, channel->last);
            peak = GREATER(peak, state_of(self, other)->peak);
            state_of(self, GREATER(root, other))->parent = LESSER(root, other);
            root = LESSER(root, other);
        }
        channel->last = number;
        channel->load += rate;
        peak = GREATER(peak, (float)(channel->load / network_capacity(self->network, id)));
    }
    state_of(self, root)->peak = peak;
}

static void leave(LinkFit *self, uint32_t number) {
    double rate = even_rate(self, number, (double)self->transfers[number].bytes);
    ChannelId id;
    for (Route route = route_of(self, number); route_next(&route, &id);) {
        ChannelLoad *channel = &self->channels[id];
        channel->load = --channel->crossing > 0 ? channel->load - rate : 0;
    }
}

/* Ties the transfers together, finds their peaks, and lists them by their ends. */
static bool sweep(LinkFit *self, Error *error) {
    EventQueue starts = {0}, ends = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->count; i++) {
        *state_of(self, i) = (FitState){.parent = i, .weight = 1};
        ok = event_queue_add(&starts, (QueueEntry){self->transfers[i].start, 0, i}, error);
    }
    for (uint32_t ended = 0; ok && ended < self->count;) {
        if (event_queue_next_time(&starts) < event_queue_next_time(&ends)) {
            uint32_t number = event_queue_take(&starts).subject;
            enter(self, number);
            ok =
                event_queue_add(&ends, (QueueEntry){self->transfers[number].end, 0, number}, error);
        } else {
            uint32_t number = event_queue_take(&ends).subject;
            leave(self, number);
            ((uint32_t *)self->by_end.bytes)[ended++] = number;
            self->horizon = self->transfers[number].end;
        }
    }
    event_queue_free(&starts);
    event_queue_free(&ends);
    return ok;
}

/* Gives each transfer its tree's peak, and keeps in the list those of overloaded trees. */
static void keep_overloaded(LinkFit *self) {
    uint32_t *numbers = self->by_end.bytes, kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        float peak = state_of(self, numbers[i])->peak =
            state_of(self, root_of(self, numbers[i]))->peak;
        if (peak > 1 + NEGLIGIBLE_EXCESS)
            numbers[kept++] = numbers[i];
    }
    self->by_end.size = kept * sizeof *numbers;
}

static void note_change(void *context, uint64_t key, RateChange change) {
    LinkFit *self = context;
    FitState *state = state_of(self, (uint32_t)key);
    FitChange own = {self->horizon - change.time, change.bytes, state->first_change};
    self->lacks_memory =
        self->lacks_memory || !scratch_append(&self->changes, &own, sizeof own, self->error);
    state->first_change = self->changes.size / sizeof own;
}

static bool end_flows(LinkFit *self, Sharing *sharing, Nanos until, Error *error) {
    const FlowResult *result;
    Next next;
    while ((next = sharing_next(sharing, until, &result, error)) == NEXT_ITEM) {
        state_of(self, (uint32_t)result->flow.key)->left = result->bytes_left;
        note_change(self, result->flow.key,
                    (RateChange){result->end, (double)result->flow.bytes - result->bytes_left});
    }
    return next == NEXT_END && !self->lacks_memory;
}

static bool share_backwards(LinkFit *self, Error *error) {
    Sharing *sharing = sharing_new(self->network, self->bandwidth, self->expected, error);
    bool ok = sharing && scratch_resize(&self->changes, 0, error);
    if (ok)
        sharing_watch(sharing, note_change, self);
    for (size_t i = listed_count(self); ok && i-- > 0;) {
        uint32_t number = listed(self, i);
        const TimedTransfer *transfer = &self->transfers[number];
        Flow flow = {number,
                     transfer->bytes,
                     transfer->from,
                     transfer->to,
                     .start = self->horizon - transfer->end,
                     .deadline = self->horizon - transfer->start,
                     .weight = state_of(self, number)->weight,
                     .needs_no_changes = true};
        state_of(self, number)->first_change = 0;
        ok = end_flows(self, sharing, flow.start, error) && sharing_add(sharing, &flow, error);
    }
    ok = ok && end_flows(self, sharing, NANOS_NEVER, error);
    if (ok)
        self->work += sharing_work_done(sharing) + WORK_A_TRANSFER * listed_count(self);
    sharing_free(sharing);
    return ok;
}

/* The rate at which a transfer's left-over bytes move, or 0 if that is negligible. */
static double excess_of(const LinkFit *self, uint32_t number) {
    double excess = even_rate(self, number, state_of(self, number)->left);
    return excess > NEGLIGIBLE_EXCESS ? excess : 0;
}

static double total_excess(const LinkFit *self) {
    double total = 0;
    for (size_t i = 0; i < listed_count(self); i++)
        total += excess_of(self, listed(self, i));
    return total;
}

static void raise_weights(LinkFit *self, bool were_best) {
    for (size_t i = 0; i < listed_count(self); i++) {
        uint32_t number = listed(self, i);
        FitState *state = state_of(self, number);
        if (were_best)
            state->best_weight = state->weight;
        if (excess_of(self, number) == 0)
            continue;
        double fitted = 1 - state->left / (double)self->transfers[number].bytes;
        double gain =
            LEAST_WEIGHT_GAIN / GREATER(fitted * fitted, LEAST_WEIGHT_GAIN / MOST_WEIGHT_GAIN);
        state->weight = (float)LESSER(state->weight * gain, MOST_WEIGHT);
    }
}

/* Shares the links until all fits or the ration of work is spent, and keeps the best round. */
static bool share_in_rounds(LinkFit *self, Error *error) {
    uint64_t ration = (uint64_t)SPARE_WORK * self->count / GREATER(self->expected, self->count);
    double least = HUGE_VAL, excess = 0;
    self->work = 0;
    for (int round = 0; round < MOST_ROUNDS && self->work <= ration && least > 0; round++) {
        if (!share_backwards(self, error))
            return false;
        excess = total_excess(self);
        raise_weights(self, excess < least);
        least = LESSER(least, excess);
    }
    self->has_overload |= least > 0;
    if (excess <= least)
        return true;
    for (uint32_t i = 0; i < self->count; i++)
        state_of(self, i)->weight = state_of(self, i)->best_weight;
    return share_backwards(self, error);
}

bool link_fit_solve(LinkFit *fit, const TimedTransfer *transfers, uint32_t count, Error *error) {
    fit->transfers = transfers;
    fit->count = count;
    fit->error = error;
    if (!scratch_resize(&fit->states, count * sizeof(FitState), error) ||
        !scratch_resize(&fit->by_end, count * sizeof(uint32_t), error) || !sweep(fit, error))
        return false;
    keep_overloaded(fit);
    return listed_count(fit) == 0 || share_in_rounds(fit, error);
}

/* The bytes of a transfer that are through at a change. Those that it moves while waiting, or that
 * did not fit, are spread over all its time. */
static double bytes_through(const TimedTransfer *transfer, const FitState *state,
                            FitChange change) {
    double bytes = (double)transfer->bytes;
    double even = GREATER(state->left, bytes * WAITING_SHARE / state->peak);
    return even * (double)(change.time - transfer->start) /
               (double)(transfer->end - transfer->start) +
           (bytes - even) * (1 - change.bytes / (bytes - state->left));
}

bool link_fit_append_points(const LinkFit *fit, uint32_t transfer, uint64_t offset, Scratch *points,
                            Error *error) {
    const TimedTransfer *own = &fit->transfers[transfer];
    const FitState *state = state_of(fit, transfer);
    const FitChange *changes = fit->changes.bytes;
    RatePoint last = {own->start, 0};
    double slowest = 0, fastest = 0; /* since the last point */
    for (size_t at = state->first_change; at > 0 && state->left < (double)own->bytes;) {
        FitChange change = changes[at - 1];
        at = change.later;
        FitChange next = at > 0 ? changes[at - 1] : (FitChange){own->end};
        if (next.time == change.time)
            continue;
        double rate = (change.bytes - next.bytes) / (double)(next.time - change.time);
        slowest = LESSER(slowest, rate);
        fastest = GREATER(fastest, rate);
        if (fastest <= slowest * SIMILAR_RATES)
            continue;
        slowest = fastest = rate;
        double through = GREATER(round(bytes_through(own, state, change)), 1);
        if (change.time == own->start || through <= (double)last.bytes ||
            through >= (double)own->bytes)
            continue;
        last = (RatePoint){change.time, (uint64_t)through};
        if (!scratch_append(points, &(RatePoint){last.time, offset + last.bytes}, sizeof last,
                            error))
            return false;
    }
    return true;
}
