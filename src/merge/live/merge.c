#include "merge/live/merge.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/table/live.h"
#include "merge/live/match.h"

#include <stdlib.h>
#include <string.h>

#define PATIENCE NANOS_PER_SECOND        /* with a table that is silent or has not appeared */
#define LAST_HOPE (5 * NANOS_PER_SECOND) /* after which tables that gave signs of life are dead */
#define SKEW (NANOS_PER_SECOND / 2)      /* clocks nearer than this are left to the messages */

/* A step reads its share of the first from each table, and no less than the second. */
enum { STEP_BYTES = 8 << 20, LEAST_TABLE_BYTES = 8 << 10, BYTES_A_ROW = 32 };

typedef struct {
    Event event;
    uint64_t order; /* in its table */
} Held;

/* One table. Its own times are `first`, `newest`, `lead` and those of the events that it holds. */
typedef struct {
    Held *held; /* those from `next` on are not yet released */
    size_t next, count, capacity;
    uint64_t taken;
    bool unsorted;

    bool begun, aligned, more, ended, gives_signs;
    Nanos first, newest;
    Nanos lead;  /* of its clock over the file system's; NANOS_NEVER if unknown */
    Nanos shift; /* from its clock to the reference clock */
    Nanos nudge; /* more of that, learnt from messages that ran backwards */
    Nanos heard; /* when it last grew, on the caller's clock */
} Lane;

/* A lane's next event, in a heap. */
typedef struct {
    Nanos time;
    uint32_t rank, lane;
} Turn;

struct LiveMerge {
    char *path;
    bool keep_clocks;
    TraceInfo info;
    EventSink sink;
    LiveTables *tables;
    LiveTrace *trace;
    LiveMatcher *matcher;
    Lane *lanes;
    Turn *turns;
    size_t lane_count, lane_capacity, turn_count, turn_capacity;
    size_t begun_count, reference; /* the lane that began first */
    Map host_lanes;                /* by a host's name: 1 + the first lane that began there */
    Nanos began;                   /* on the caller's clock */
    uint64_t bytes_read;
};

static void note_time(Lane *lane, Nanos time) {
    lane->first = lane->begun ? lane->first : time;
    lane->newest = lane->begun ? GREATER(lane->newest, time) : time;
    lane->begun = true;
}

static bool hold(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                 Error *error) {
    (void)worker;
    Lane *lane = &((LiveMerge *)context)->lanes[source];
    if (!ARRAY_RESERVE(lane->held, lane->capacity, lane->count + count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        lane->unsorted |= lane->begun && events[i].time < lane->newest;
        note_time(lane, events[i].time);
        lane->held[lane->count++] = (Held){events[i], lane->taken++};
    }
    return true;
}

LiveMerge *live_merge_new(const char *path, bool keep_clocks, Error *error) {
    LiveMerge *self = memory_new(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->keep_clocks = keep_clocks;
    self->sink = (EventSink){hold, self};
    if (memory_replace_text(&self->path, path, error) && trace_info_init(&self->info, error) &&
        (self->tables = live_tables_new(path, &self->sink, &self->info, error)) &&
        (self->trace = live_trace_new(error)) &&
        (self->matcher = live_matcher_new(self->trace, &self->info, error)))
        return self;
    live_merge_free(self);
    return NULL;
}

void live_merge_free(LiveMerge *merge) {
    if (!merge)
        return;
    for (size_t i = 0; i < merge->lane_count; i++)
        free(merge->lanes[i].held);
    live_matcher_free(merge->matcher);
    live_trace_free(merge->trace);
    live_tables_free(merge->tables);
    trace_info_free(&merge->info);
    map_free(&merge->host_lanes);
    free(merge->lanes);
    free(merge->turns);
    free(merge->path);
    free(merge);
}

static Nanos limited(Nanos time) {
    return CLAMPED(time, -NANOS_LIMIT, NANOS_LIMIT);
}

static Nanos on_reference(const Lane *lane, Nanos time) {
    return limited(limited(time + lane->shift) + lane->nudge);
}

/* Ranks start together, so tables that start far apart have clocks that disagree, unless the times
 * at which they were last written show that one rank only began late. */
static Nanos coarse_shift(const Lane *lane, const Lane *reference) {
    Nanos by_start = limited(reference->first - lane->first);
    if (llabs(by_start) <= SKEW)
        return 0;
    if (lane->lead == NANOS_NEVER || reference->lead == NANOS_NEVER)
        return by_start;
    Nanos by_writing = limited(reference->lead - lane->lead);
    if (llabs(by_writing) <= SKEW)
        return 0;
    return llabs(by_writing - by_start) <= SKEW ? by_start : by_writing;
}

/* Tables of one host share a clock, unless the times at which they were written rule that out. */
static bool may_share_clock(const Lane *lane, const Lane *other) {
    return lane->lead == NANOS_NEVER || other->lead == NANOS_NEVER ||
           llabs(limited(lane->lead - other->lead)) <= SKEW;
}

static bool align(LiveMerge *self, Lane *lane, Error *error) {
    const TraceInfo *info = &self->info;
    size_t rank = lane->count > 0 ? (size_t)lane->held[0].event.rank : SIZE_MAX;
    lane->shift = coarse_shift(lane, &self->lanes[self->reference]);
    if (rank < info->host_count && info->host_of[rank] != NAME_NONE) {
        uint64_t *first = map_insert(&self->host_lanes, info->host_of[rank], error);
        if (!first)
            return false;
        if (*first == 0)
            *first = (uint64_t)(lane - self->lanes) + 1;
        if (may_share_clock(lane, &self->lanes[*first - 1]))
            lane->shift = self->lanes[*first - 1].shift;
    }
    self->info.flags |= lane->shift ? TRACE_CLOCKS_REPAIRED : 0U;
    return true;
}

static int compare_held(const void *left, const void *right) {
    const Held *a = left, *b = right;
    int order = COMPARED(a->event.time, b->event.time);
    return order ? order : COMPARED(a->order, b->order);
}

static bool take_news(LiveMerge *self, Lane *lane, const TableNews *news, Nanos now, Error *error) {
    self->bytes_read += news->bytes;
    lane->heard = now;
    lane->ended = news->ended;
    if (news->alive != NANOS_NEVER) {
        lane->gives_signs = true;
        note_time(lane, news->alive);
    }
    if (lane->unsorted && !(self->info.flags & TRACE_PROGRAM_ORDER) && lane->count > 0)
        qsort(lane->held, lane->count, sizeof *lane->held, compare_held);
    lane->unsorted = false;
    if (!lane->begun)
        return true;
    lane->lead = news->more ? NANOS_NEVER : limited(lane->newest - news->modified);
    if (lane->aligned)
        return true;
    lane->aligned = true;
    if (self->begun_count++ == 0) {
        self->reference = (size_t)(lane - self->lanes);
        self->began = now;
    }
    return self->keep_clocks || align(self, lane, error);
}

static bool read_lane(LiveMerge *self, size_t number, Nanos now, bool *replaced, Error *error) {
    Lane *lane = &self->lanes[number];
    size_t limit = GREATER(STEP_BYTES / self->lane_count, LEAST_TABLE_BYTES);
    /* A table that is far ahead of the others waits on disk. */
    if (lane->more && lane->count - lane->next > limit / BYTES_A_ROW)
        return true;
    if (lane->next > 0) {
        lane->count -= lane->next;
        memmove(lane->held, lane->held + lane->next, lane->count * sizeof *lane->held);
        lane->next = 0;
    }
    TableNews news;
    if (!live_tables_read(self->tables, number, limit, &news, error))
        return false;
    *replaced |= news.replaced;
    lane->more = news.more;
    return news.bytes == 0 || take_news(self, lane, &news, now, error);
}

static bool read_lanes(LiveMerge *self, Nanos now, bool *replaced, Error *error) {
    size_t count = 0;
    if (!live_tables_scan(self->tables, &count, error) ||
        !ARRAY_RESERVE(self->lanes, self->lane_capacity, count, error) ||
        !ARRAY_RESERVE(self->turns, self->turn_capacity, count, error))
        return false;
    while (self->lane_count < count)
        self->lanes[self->lane_count++] = (Lane){.heard = now};
    for (size_t i = 0; i < count; i++)
        if (!read_lane(self, i, now, replaced, error))
            return false;
    return true;
}

/* On the reference clock. NANOS_NEVER while the first tables are awaited. */
static Nanos find_present(const LiveMerge *self, Nanos now) {
    if (self->begun_count == 0 ||
        (self->begun_count < self->info.rank_count && now - self->began < PATIENCE))
        return NANOS_NEVER;
    Nanos slowest = NANOS_LIMIT, newest = -NANOS_LIMIT;
    for (const Lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++) {
        if (!lane->begun)
            continue;
        Nanos told = on_reference(lane, lane->newest);
        newest = GREATER(newest, told);
        if (lane->more || (!lane->ended && now - lane->heard < PATIENCE))
            slowest = LESSER(slowest, told);
    }
    return LESSER(slowest, newest);
}

/* Its time is NANOS_NEVER if the lane holds nothing. */
static Turn turn_of(const LiveMerge *self, uint32_t number) {
    const Lane *lane = &self->lanes[number];
    if (lane->next == lane->count)
        return (Turn){NANOS_NEVER, 0, number};
    const Event *event = &lane->held[lane->next].event;
    return (Turn){on_reference(lane, event->time), (uint32_t)event->rank, number};
}

static bool is_sooner(Turn a, Turn b) {
    return a.time != b.time ? a.time < b.time : a.rank < b.rank;
}

static void sift_down(LiveMerge *self, size_t place, Turn turn) {
    Turn *turns = self->turns;
    for (size_t child; (child = 2 * place + 1) < self->turn_count; place = child) {
        child += child + 1 < self->turn_count && is_sooner(turns[child + 1], turns[child]);
        if (!is_sooner(turns[child], turn))
            break;
        turns[place] = turns[child];
    }
    turns[place] = turn;
}

/* A message was received before `sent`, so the receiver's clock is behind by at least as much. A
 * lost record makes wrong pairs, which must not push a clock on without end. */
static void nudge(LiveMerge *self, Reception receive, Nanos sent) {
    Lane *lane = &self->lanes[receive.source];
    Nanos gap = sent - limited(receive.time + lane->shift);
    if (self->keep_clocks || gap <= lane->nudge || gap > 2 * SKEW)
        return;
    lane->nudge = gap;
    self->info.flags |= TRACE_CLOCKS_REPAIRED;
}

static bool advance_to(TraceInfo *info, Nanos time) {
    Nanos before = info->duration;
    info->duration = CLAMPED(time - info->origin, before, NANOS_LIMIT);
    return info->duration > before;
}

static bool release_event(LiveMerge *self, Turn turn, Error *error) {
    Lane *lane = &self->lanes[turn.lane];
    Event event = lane->held[lane->next++].event;
    Reception as_read = {event.time, turn.lane}, overtaken;
    if (self->info.event_count == 0)
        self->info.origin = turn.time;
    advance_to(&self->info, turn.time);
    event.time = self->info.duration;
    if (!live_matcher_add(self->matcher, event, as_read, &overtaken, error))
        return false;
    if (overtaken.source != RECEPTION_NONE && overtaken.source != turn.lane)
        nudge(self, overtaken, turn.time);
    return true;
}

static bool release(LiveMerge *self, Nanos present, Error *error) {
    self->turn_count = self->lane_count;
    for (size_t i = self->turn_count; i-- > 0;)
        sift_down(self, i, turn_of(self, (uint32_t)i));
    while (self->turns[0].time <= present) {
        Turn turn = self->turns[0];
        bool nudged = turn_of(self, turn.lane).time != turn.time;
        if (!nudged && !release_event(self, turn, error))
            return false;
        sift_down(self, 0, turn_of(self, turn.lane));
    }
    return true;
}

static LivePhase find_phase(const LiveMerge *self, Nanos now) {
    bool ended = self->lane_count >= self->info.rank_count, silent = true, held = false;
    for (const Lane *lane = self->lanes; lane < self->lanes + self->lane_count; lane++) {
        if (lane->more && self->info.event_count > 0)
            return LIVE_BEHIND;
        held |= lane->next < lane->count;
        ended &= lane->ended;
        silent &= (lane->ended || lane->gives_signs) && now - lane->heard >= LAST_HOPE;
    }
    if (self->info.event_count == 0)
        return LIVE_WAITING;
    return held ? LIVE_CURRENT : ended ? LIVE_ENDED : silent ? LIVE_SILENT : LIVE_CURRENT;
}

bool live_merge_step(LiveMerge *merge, Nanos now, LiveStatus *status, Error *error) {
    TraceInfo *info = &merge->info;
    uint64_t events = info->event_count;
    bool replaced = false;
    if (!read_lanes(merge, now, &replaced, error))
        return false;
    Nanos present = replaced ? NANOS_NEVER : find_present(merge, now);
    if (present != NANOS_NEVER && !release(merge, present, error))
        return false;
    bool later = present != NANOS_NEVER && info->event_count > 0 && advance_to(info, present);
    *status = (LiveStatus){replaced ? LIVE_REPLACED : find_phase(merge, now),
                           later || info->event_count > events, merge->bytes_read};
    return true;
}

Trace *live_merge_snapshot(LiveMerge *merge, Error *error) {
    merge->info.rank_count = GREATER(merge->info.rank_count, 1);
    return live_trace_snapshot(merge->trace, &merge->info, merge->path, error);
}
