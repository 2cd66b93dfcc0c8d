/* Each channel keeps its open group: the messages since the last moment that none of them spans.
 * An interval across such a moment is no denser than one of its parts, so groups are solved one by
 * one, and most hold a single message. */
#include "flight/least_speed.h"

#include "base/minmax.h"
#include "base/storage/pages.h"
#include "base/storage/scratch.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_GROUP = 1024, MOST_MEMBERS = 1 << 25 };

typedef struct {
    Transmission transmission;
    uint32_t next; /* in its group, or among the free ones; 0 for none */
} GroupMember;

typedef struct {
    Nanos until;     /* the latest end of its members */
    double rate_sum; /* of their mean rates, which is a speed that surely suffices */
    uint32_t first, last, count;
} OverlapGroup;

/* A stretch in which a channel that sends as early as it may is never idle. */
typedef struct {
    Nanos from;
    double bytes;
} BusyPeriod;

struct LeastSpeed {
    const Network *network;
    double speed;         /* so far, in bytes a nanosecond */
    OverlapGroup *groups; /* by ChannelId */
    ChannelId *used;
    size_t used_count, used_capacity;
    Scratch members; /* from 1 */
    uint32_t free_member, member_count;
    Transmission sorted[LARGEST_GROUP];
    BusyPeriod periods[LARGEST_GROUP];
};

LeastSpeed *least_speed_new(const Network *network, uint64_t expected, Error *error) {
    LeastSpeed *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->network = network;
    self->groups = pages_new(network->channel_slots, sizeof(OverlapGroup), expected, error);
    if (self->groups && scratch_resize(&self->members, sizeof(GroupMember), error))
        return self;
    least_speed_free(self);
    return NULL;
}

void least_speed_free(LeastSpeed *least) {
    if (!least)
        return;
    scratch_free(&least->members);
    free(least->groups);
    free(least->used);
    free(least);
}

static inline GroupMember *member_at(const LeastSpeed *self, uint32_t number) {
    return (GroupMember *)self->members.bytes + number;
}

static bool lasts_until(BusyPeriod period, double speed, Nanos time) {
    return period.bytes >= speed * (double)(time - period.from);
}

/* Adds bytes that may be sent from a time on to the first `count` periods. Returns their number. */
static size_t add_to_periods(BusyPeriod *periods, size_t count, double speed, BusyPeriod added) {
    size_t later = count;
    while (later > 0 && periods[later - 1].from > added.from)
        later--;
    size_t own = later;
    if (own > 0 && lasts_until(periods[own - 1], speed, added.from)) {
        own--;
        added = (BusyPeriod){periods[own].from, periods[own].bytes + added.bytes};
    }
    for (; later < count && lasts_until(added, speed, periods[later].from); later++)
        added.bytes += periods[later].bytes;
    memmove(periods + own + 1, periods + later, (count - later) * sizeof *periods);
    periods[own] = added;
    return own + 1 + count - later;
}

/* Sends the sorted messages at the present speed. If they cannot all be on time, it returns the
 * density of an interval that needs more, and else no more than that speed. */
static double densest_period(LeastSpeed *self, size_t count) {
    double densest = 0;
    for (size_t i = 0, periods = 0; i < count; i++) {
        Transmission each = self->sorted[i];
        periods = add_to_periods(self->periods, periods, self->speed,
                                 (BusyPeriod){each.from, each.bytes});
        BusyPeriod last = self->periods[periods - 1];
        double density = last.bytes / (double)(each.to - last.from);
        densest = GREATER(densest, density);
    }
    return densest;
}

static int compare_ends(const void *one, const void *other) {
    return COMPARED(((const Transmission *)one)->to, ((const Transmission *)other)->to);
}

static void raise_speed_for(LeastSpeed *self, const OverlapGroup *group) {
    size_t count = 0;
    for (uint32_t number = group->first; count < group->count; count++) {
        self->sorted[count] = member_at(self, number)->transmission;
        number = member_at(self, number)->next;
    }
    qsort(self->sorted, count, sizeof *self->sorted, compare_ends);
    for (double needed; (needed = densest_period(self, count)) > self->speed * (1 + 1e-9);)
        self->speed = needed;
}

static inline void solve_group(LeastSpeed *self, const OverlapGroup *group) {
    if (group->count > 1 && group->rate_sum > self->speed)
        raise_speed_for(self, group);
}

/* Frees all members but the first. */
static inline void shorten_group(LeastSpeed *self, OverlapGroup *group) {
    if (group->count > 1) {
        member_at(self, group->last)->next = self->free_member;
        self->free_member = member_at(self, group->first)->next;
    }
    self->member_count -= group->count - 1;
    group->last = group->first;
    group->count = 1;
}

/* Merges all members into one, which needs no higher speed than they did. */
static void join_members(LeastSpeed *self, OverlapGroup *group) {
    solve_group(self, group);
    Transmission *whole = &member_at(self, group->first)->transmission;
    for (uint32_t number = group->first; number != group->last;) {
        number = member_at(self, number)->next;
        whole->from = LESSER(whole->from, member_at(self, number)->transmission.from);
        whole->bytes += member_at(self, number)->transmission.bytes;
    }
    whole->to = group->until;
    group->rate_sum = whole->bytes / (double)(whole->to - whole->from);
    shorten_group(self, group);
}

static bool append_member(LeastSpeed *self, ChannelId channel, Error *error) {
    OverlapGroup *group = &self->groups[channel];
    size_t made = self->members.size / sizeof(GroupMember);
    uint32_t number = self->free_member;
    if (number)
        self->free_member = member_at(self, number)->next;
    else if (scratch_resize(&self->members, (made + 1) * sizeof(GroupMember), error))
        number = (uint32_t)made;
    else
        return false;
    self->member_count++;
    if (group->count++ > 0) {
        group->last = member_at(self, group->last)->next = number;
        return true;
    }
    group->first = group->last = number;
    if (!ARRAY_RESERVE(self->used, self->used_capacity, self->used_count + 1, error))
        return false;
    self->used[self->used_count++] = channel;
    return true;
}

bool least_speed_add(LeastSpeed *least, Nanos send, NodeId from, NodeId to,
                     const Transmission *transmission, Error *error) {
    Nanos start = transmission->from, end = transmission->to;
    double bytes = transmission->bytes, mean = bytes / (double)(end - start);
    ChannelId channel;
    for (Route route = route_between(least->network, from, to); route_next(&route, &channel);) {
        /* A channel that is twice as fast has in effect half as much to carry. */
        double weight =
            least->network->capacities ? 1 / network_capacity(least->network, channel) : 1;
        double rate = mean * weight;
        OverlapGroup *group = &least->groups[channel];
        least->speed = GREATER(least->speed, rate);
        if (group->count > 0 && group->until <= send) {
            solve_group(least, group);
            shorten_group(least, group);
            group->rate_sum = 0;
        } else {
            if (group->count == LARGEST_GROUP ||
                (group->count > 1 && least->member_count >= MOST_MEMBERS))
                join_members(least, group);
            if (!append_member(least, channel, error))
                return false;
        }
        member_at(least, group->last)->transmission = (Transmission){start, end, bytes * weight};
        group->rate_sum += rate;
        group->until = GREATER(group->until, end);
    }
    return true;
}

static int compare_channels(const void *one, const void *other) {
    return COMPARED(*(const ChannelId *)one, *(const ChannelId *)other);
}

double least_speed_take(LeastSpeed *least, Nanos time) {
    size_t open = 0;
    for (size_t i = 0; i < least->used_count; i++) {
        OverlapGroup *group = &least->groups[least->used[i]];
        if (group->until > time) {
            least->used[open++] = least->used[i];
            continue;
        }
        solve_group(least, group);
        member_at(least, group->last)->next = least->free_member;
        least->free_member = group->first;
        least->member_count -= group->count;
        *group = (OverlapGroup){0};
    }
    least->used_count = open;
    if (open > 0)
        qsort(least->used, open, sizeof *least->used, compare_channels);
    double speed = least->speed * NANOS_PER_SECOND;
    least->speed = 0;
    return speed;
}

/* A saved state is the number of groups, and then each of these before its transmissions. */
typedef struct {
    Nanos until;
    double rate_sum;
    uint32_t channel, count;
} SavedGroup;

bool least_speed_save(const LeastSpeed *least, Scratch *out, Error *error) {
    bool ok = scratch_append(out, &least->used_count, sizeof least->used_count, error);
    for (size_t i = 0; ok && i < least->used_count; i++) {
        const OverlapGroup *group = &least->groups[least->used[i]];
        SavedGroup saved = {group->until, group->rate_sum, least->used[i], group->count};
        ok = scratch_append(out, &saved, sizeof saved, error);
        for (uint32_t number = group->first; ok && saved.count-- > 0;
             number = member_at(least, number)->next)
            ok = scratch_append(out, &member_at(least, number)->transmission, sizeof(Transmission),
                                error);
    }
    return ok;
}

bool least_speed_load(LeastSpeed *least, Parcel state, Error *error) {
    size_t count;
    for (parcel_take(&state, &count, sizeof count); count > 0; count--) {
        SavedGroup saved;
        parcel_take(&state, &saved, sizeof saved);
        OverlapGroup *group = &least->groups[saved.channel];
        while (group->count < saved.count) {
            if (!append_member(least, saved.channel, error))
                return false;
            parcel_take(&state, &member_at(least, group->last)->transmission, sizeof(Transmission));
        }
        group->until = saved.until;
        group->rate_sum = saved.rate_sum;
    }
    return true;
}
