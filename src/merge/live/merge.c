#include "merge/live/merge.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "formats/live/live.h"
#include "merge/live/match.h"

#include <stdlib.h>
#include <string.h>

#define SILENCE_TIMEOUT NANOS_PER_SECOND         /* the wait for a table that is silent or absent */
#define HEARTBEAT_TIMEOUT (5 * NANOS_PER_SECOND) /* then a table with heartbeats is dead */
#define SKEW (NANOS_PER_SECOND / 2)              /* smaller offsets are found from messages */

/* A step reads about STEP_BYTES in all, but no less than LEAST_TABLE_BYTES from each table. */
enum { STEP_BYTES = 8 << 20, LEAST_TABLE_BYTES = 8 << 10, BYTES_PER_ROW = 32 };

typedef struct {
    Event event;
    uint64_t order; /* in its table */
} PendingEvent;

/* One table. `first`, `newest`, `lead` and the times of held events are on its own clock. */
typedef struct {
    PendingEvent *held; /* those from `next` on are not yet released */
    size_t next, count, capacity;
    uint64_t taken;
    bool unsorted;

    bool begun, aligned, more, ended, has_heartbeats;
    Nanos first, newest;
    Nanos lead;       /* of its clock over the file system's; NANOS_NEVER if unknown */
    Nanos shift;      /* from its clock to the reference clock */
    Nanos correction; /* a further shift, learnt from messages that ran backwards */
    Nanos heard;      /* when it last grew, on the caller's clock */
} LiveStream;

/* A stream's next event, in a heap. */
typedef struct {
    Nanos time;
    uint32_t rank, stream;
} StreamHead;

struct LiveMerge {
    char *path;
    bool keep_clocks;
    TraceInfo info;
    EventSink sink;
    LiveTables *tables;
    LiveTrace *trace;
    LiveMatcher *matcher;
    LiveStream *streams;
    StreamHead *heads;
    size_t stream_count, stream_capacity, head_count, head_capacity;
    size_t begun_count, reference; /* the stream that began first */
    Map host_streams;              /* by a host's name: 1 + the first stream that began there */
    Nanos began;                   /* on the caller's clock */
    uint64_t bytes_read;
};

static void note_time(LiveStream *stream, Nanos time) {
    stream->first = stream->begun ? stream->first : time;
    stream->newest = stream->begun ? GREATER(stream->newest, time) : time;
    stream->begun = true;
}

static bool hold(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                 Error *error) {
    (void)worker;
    LiveStream *stream = &((LiveMerge *)context)->streams[source];
    if (!ARRAY_RESERVE(stream->held, stream->capacity, stream->count + count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        stream->unsorted |= stream->begun && events[i].time < stream->newest;
        note_time(stream, events[i].time);
        stream->held[stream->count++] = (PendingEvent){events[i], stream->taken++};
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
    for (size_t i = 0; i < merge->stream_count; i++)
        free(merge->streams[i].held);
    live_matcher_free(merge->matcher);
    live_trace_free(merge->trace);
    live_tables_free(merge->tables);
    trace_info_free(&merge->info);
    map_free(&merge->host_streams);
    free(merge->streams);
    free(merge->heads);
    free(merge->path);
    free(merge);
}

static Nanos limited(Nanos time) {
    return CLAMPED(time, -NANOS_LIMIT, NANOS_LIMIT);
}

static Nanos on_reference(const LiveStream *stream, Nanos time) {
    return limited(limited(time + stream->shift) + stream->correction);
}

/* Ranks start together, so tables that start far apart have clocks that disagree, unless the times
 * at which they were last written show that one rank only began late. */
static Nanos coarse_shift(const LiveStream *stream, const LiveStream *reference) {
    Nanos by_start = limited(reference->first - stream->first);
    if (llabs(by_start) <= SKEW)
        return 0;
    if (stream->lead == NANOS_NEVER || reference->lead == NANOS_NEVER)
        return by_start;
    Nanos by_writing = limited(reference->lead - stream->lead);
    if (llabs(by_writing) <= SKEW)
        return 0;
    return llabs(by_writing - by_start) <= SKEW ? by_start : by_writing;
}

/* Tables of one host share a clock, unless the times at which they were written rule that out. */
static bool may_share_clock(const LiveStream *stream, const LiveStream *other) {
    return stream->lead == NANOS_NEVER || other->lead == NANOS_NEVER ||
           llabs(limited(stream->lead - other->lead)) <= SKEW;
}

/* A clock that is more than SKEW off is shifted once, by the same amount as the others of its
 * host. */
static bool align(LiveMerge *self, LiveStream *stream, Error *error) {
    const TraceInfo *info = &self->info;
    size_t rank = stream->count > 0 ? (size_t)stream->held[0].event.rank : SIZE_MAX;
    stream->shift = coarse_shift(stream, &self->streams[self->reference]);
    if (rank < info->host_count && info->host_of[rank] != NAME_NONE) {
        uint64_t *first = map_insert(&self->host_streams, info->host_of[rank], error);
        if (!first)
            return false;
        if (*first == 0)
            *first = (uint64_t)(stream - self->streams) + 1;
        if (may_share_clock(stream, &self->streams[*first - 1]))
            stream->shift = self->streams[*first - 1].shift;
    }
    self->info.flags |= stream->shift ? TRACE_CLOCKS_REPAIRED : 0U;
    return true;
}

static int compare_held(const void *left, const void *right) {
    const PendingEvent *a = left, *b = right;
    int order = COMPARED(a->event.time, b->event.time);
    return order ? order : COMPARED(a->order, b->order);
}

static bool take_news(LiveMerge *self, LiveStream *stream, const TableUpdate *news, Nanos now,
                      Error *error) {
    self->bytes_read += news->bytes;
    stream->heard = now;
    stream->ended = news->ended;
    if (news->alive != NANOS_NEVER) {
        stream->has_heartbeats = true;
        note_time(stream, news->alive);
    }
    if (stream->unsorted && !(self->info.flags & TRACE_PROGRAM_ORDER) && stream->count > 0)
        qsort(stream->held, stream->count, sizeof *stream->held, compare_held);
    stream->unsorted = false;
    if (!stream->begun)
        return true;
    stream->lead = news->more ? NANOS_NEVER : limited(stream->newest - news->modified);
    if (stream->aligned)
        return true;
    stream->aligned = true;
    if (self->begun_count++ == 0) {
        self->reference = (size_t)(stream - self->streams);
        self->began = now;
    }
    return self->keep_clocks || align(self, stream, error);
}

static bool read_stream(LiveMerge *self, size_t number, Nanos now, bool *replaced, Error *error) {
    LiveStream *stream = &self->streams[number];
    size_t limit = GREATER(STEP_BYTES / self->stream_count, LEAST_TABLE_BYTES);
    /* A table that is far ahead of the others waits on disk. */
    if (stream->more && stream->count - stream->next > limit / BYTES_PER_ROW)
        return true;
    if (stream->next > 0) {
        stream->count -= stream->next;
        memmove(stream->held, stream->held + stream->next, stream->count * sizeof *stream->held);
        stream->next = 0;
    }
    TableUpdate news;
    if (!live_tables_read(self->tables, number, limit, &news, error))
        return false;
    *replaced |= news.replaced;
    stream->more = news.more;
    return news.bytes == 0 || take_news(self, stream, &news, now, error);
}

static bool read_streams(LiveMerge *self, Nanos now, bool *replaced, Error *error) {
    size_t count = 0;
    if (!live_tables_scan(self->tables, &count, error) ||
        !ARRAY_RESERVE(self->streams, self->stream_capacity, count, error) ||
        !ARRAY_RESERVE(self->heads, self->head_capacity, count, error))
        return false;
    while (self->stream_count < count)
        self->streams[self->stream_count++] = (LiveStream){.heard = now};
    for (size_t i = 0; i < count; i++)
        if (!read_stream(self, i, now, replaced, error))
            return false;
    return true;
}

/* On the reference clock. NANOS_NEVER while the first tables are awaited. */
static Nanos find_present(const LiveMerge *self, Nanos now) {
    if (self->begun_count == 0 ||
        (self->begun_count < self->info.rank_count && now - self->began < SILENCE_TIMEOUT))
        return NANOS_NEVER;
    Nanos slowest = NANOS_LIMIT, newest = -NANOS_LIMIT;
    for (const LiveStream *stream = self->streams; stream < self->streams + self->stream_count;
         stream++) {
        if (!stream->begun)
            continue;
        Nanos reached = on_reference(stream, stream->newest);
        newest = GREATER(newest, reached);
        if (stream->more || (!stream->ended && now - stream->heard < SILENCE_TIMEOUT))
            slowest = LESSER(slowest, reached);
    }
    return LESSER(slowest, newest);
}

/* Its time is NANOS_NEVER if the stream holds nothing. */
static StreamHead head_of(const LiveMerge *self, uint32_t number) {
    const LiveStream *stream = &self->streams[number];
    if (stream->next == stream->count)
        return (StreamHead){NANOS_NEVER, 0, number};
    const Event *event = &stream->held[stream->next].event;
    return (StreamHead){on_reference(stream, event->time), (uint32_t)event->rank, number};
}

static bool is_sooner(StreamHead a, StreamHead b) {
    return a.time != b.time ? a.time < b.time : a.rank < b.rank;
}

static void sift_down(LiveMerge *self, size_t place, StreamHead head) {
    StreamHead *heads = self->heads;
    for (size_t child; (child = 2 * place + 1) < self->head_count; place = child) {
        child += child + 1 < self->head_count && is_sooner(heads[child + 1], heads[child]);
        if (!is_sooner(heads[child], head))
            break;
        heads[place] = heads[child];
    }
    heads[place] = head;
}

/* A message was received before `sent`, so the receiver's clock is behind by at least as much. A
 * lost record makes wrong pairs, which must not push a clock on without end. So the clock is set
 * ahead by just that much, and not if that is more than twice SKEW. Collectives move no clock. */
static void correct_clock(LiveMerge *self, RawReceive receive, Nanos sent) {
    LiveStream *stream = &self->streams[receive.source];
    Nanos gap = sent - limited(receive.time + stream->shift);
    if (self->keep_clocks || gap <= stream->correction || gap > 2 * SKEW)
        return;
    stream->correction = gap;
    self->info.flags |= TRACE_CLOCKS_REPAIRED;
}

static bool advance_to(TraceInfo *info, Nanos time) {
    Nanos before = info->duration;
    info->duration = CLAMPED(time - info->origin, before, NANOS_LIMIT);
    return info->duration > before;
}

static bool release_event(LiveMerge *self, StreamHead head, Error *error) {
    LiveStream *stream = &self->streams[head.stream];
    Event event = stream->held[stream->next++].event;
    RawReceive as_read = {event.time, head.stream}, overtaken;
    if (self->info.event_count == 0)
        self->info.origin = head.time;
    advance_to(&self->info, head.time);
    event.time = self->info.duration;
    if (!live_matcher_add(self->matcher, event, as_read, &overtaken, error))
        return false;
    if (overtaken.source != NO_EARLY_RECEIVE && overtaken.source != head.stream)
        correct_clock(self, overtaken, head.time);
    return true;
}

static bool release(LiveMerge *self, Nanos present, Error *error) {
    self->head_count = self->stream_count;
    for (size_t i = self->head_count; i-- > 0;)
        sift_down(self, i, head_of(self, (uint32_t)i));
    while (self->heads[0].time <= present) {
        StreamHead head = self->heads[0];
        bool moved = head_of(self, head.stream).time != head.time;
        if (!moved && !release_event(self, head, error))
            return false;
        sift_down(self, 0, head_of(self, head.stream));
    }
    return true;
}

static LivePhase find_phase(const LiveMerge *self, Nanos now) {
    bool ended = self->stream_count >= self->info.rank_count, silent = true, held = false;
    for (const LiveStream *stream = self->streams; stream < self->streams + self->stream_count;
         stream++) {
        if (stream->more && self->info.event_count > 0)
            return LIVE_BEHIND;
        held |= stream->next < stream->count;
        ended &= stream->ended;
        silent &=
            (stream->ended || stream->has_heartbeats) && now - stream->heard >= HEARTBEAT_TIMEOUT;
    }
    if (self->info.event_count == 0)
        return LIVE_WAITING;
    return held ? LIVE_CURRENT : ended ? LIVE_ENDED : silent ? LIVE_SILENT : LIVE_CURRENT;
}

bool live_merge_step(LiveMerge *merge, Nanos now, LiveStatus *status, Error *error) {
    TraceInfo *info = &merge->info;
    uint64_t events = info->event_count;
    bool replaced = false;
    if (!read_streams(merge, now, &replaced, error))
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
