#include "merge/clocks/jumps.h"

#include "base/map.h"

enum {
    MOST_BOUNDS = 48,  /* in one window, so that drift does not close it */
    LEAST_BOUNDS = 16, /* for a window to be believed */
    JUMP_WIDTHS = 2,   /* a jump is more than this many round trips */
};

typedef struct {
    Nanos low, high;
    uint32_t receives, sends;
    uint32_t start, end; /* records */
} CorrectionWindow;

typedef struct {
    PassRunner *runner;
    const FittedClocks *fit;
    Streams *streams;
    RecordTimes times; /* by the fit */
    AnomalyTally *tally;

    /* By match: the fitted times of its send and its first end, without the jumps found so far. */
    Nanos *sent, *ended;
    Map jumps; /* of one stream, by record */
} JumpFinder;

/* Takes records from `at` on, for as long as one correction suits them all. */
static CorrectionWindow open_window(const JumpFinder *self, uint32_t at, uint32_t end) {
    const Streams *streams = self->streams;
    CorrectionWindow window = {-NANOS_LIMIT, NANOS_LIMIT, .start = at};
    for (; at < end && window.receives + window.sends < MOST_BOUNDS; at++) {
        uint32_t link =
            streams->records[at].kind <= EVENT_RECV ? streams_link(streams, at) : NOWHERE;
        const MessageMatch *match = link == NOWHERE ? NULL : &self->times.matches->items[link];
        if (!match || match->source == match->destination || self->ended[link] == NANOS_NEVER)
            continue;
        bool send = streams->records[at].kind == EVENT_SEND;
        Nanos bound =
            bounded_sum(send ? self->ended[link] : self->sent[link], -time_at(self->times, at));
        if (send ? bound < window.low : bound > window.high)
            break;
        window.high = send ? LESSER(window.high, bound) : window.high;
        window.low = send ? window.low : GREATER(window.low, bound);
        window.sends += send;
        window.receives += !send;
    }
    window.end = at;
    return window;
}

static bool is_firm(const CorrectionWindow *window) {
    return window->sends > 0 && window->receives > 0 &&
           window->sends + window->receives >= LEAST_BOUNDS;
}

/* What must be added to the later window's times to bring it in line; 0 if it is no jump. */
static Nanos jump_between(const JumpFinder *self, const CorrectionWindow *before,
                          const CorrectionWindow *after) {
    Nanos apart = GREATER(after->low - before->high, before->low - after->high);
    Nanos width = GREATER(before->high - before->low, after->high - after->low);
    Nanos span = time_at(self->times, before->end - 1) - time_at(self->times, before->start);
    /* A clock that wanders moves its window too, but slowly, and with no clean break. */
    if (after->start - before->end > before->end - before->start || apart < span / 64 ||
        apart / JUMP_WIDTHS <= GREATER(width, self->fit->typical_gap))
        return 0;
    return bounded_sum((after->low + after->high) / 2, -(before->low + before->high) / 2);
}

/* A jump forwards is seen only at the next send. It lies in the last pause before that which could
 * hold most of it, or failing that in the longest; and no more than the pause can be taken out. */
static uint32_t place_jump(const EventRecord *records, uint32_t first, uint32_t seen, Nanos *jump) {
    uint32_t best = seen;
    Nanos longest = 0;
    for (uint32_t at = seen; at > first && longest <= -*jump / 2; at--) {
        if (records[at].time - records[at - 1].time > longest) {
            longest = records[at].time - records[at - 1].time;
            best = at;
        }
    }
    *jump = GREATER(*jump, -longest);
    return best;
}

/* They are applied together afterwards, so that windows see unchanged times. */
static bool find_jumps(JumpFinder *self, uint32_t stream, AnomalyTally *tally, Error *error) {
    const Streams *streams = self->streams;
    CorrectionWindow before = {0};
    map_clear(&self->jumps);
    for (uint32_t start = streams->first_record[stream], end = streams->first_record[stream + 1];
         start < end;) {
        CorrectionWindow window = open_window(self, start, end);
        Nanos jump =
            is_firm(&before) && is_firm(&window) ? jump_between(self, &before, &window) : 0;
        if (jump != 0) {
            uint32_t at =
                jump > 0 ? start : place_jump(streams->records, before.start, start, &jump);
            tally_add(tally, at);
            if (!map_put(&self->jumps, at, (uint64_t)jump, error))
                return false;
        }
        if (is_firm(&window))
            before = window;
        if (start / RUNNER_TICK != window.end / RUNNER_TICK &&
            !runner_scan(self->runner, CLOCK_STAGE, window.end / RUNNER_TICK * RUNNER_TICK,
                         streams->record_count, error))
            return false;
        start = window.end;
    }
    return true;
}

static bool apply_jumps(const JumpFinder *self, uint32_t stream, Error *error) {
    const Streams *streams = self->streams;
    EventRecord *records = streams->records;
    Nanos total = 0;
    for (uint32_t at = streams->first_record[stream] + 1; at < streams->first_record[stream + 1];
         at++) {
        const uint64_t *jump = map_find(&self->jumps, at);
        total = jump ? bounded_sum(total, (Nanos)*jump) : total;
        records[at].time = GREATER(bounded_sum(records[at].time, total), records[at - 1].time);
        uint32_t link = records[at].kind <= EVENT_RECV ? streams_link(streams, at) : NOWHERE;
        if (link != NOWHERE && records[at].kind == EVENT_SEND)
            self->sent[link] = bounded_sum(self->sent[link], total);
        else if (link != NOWHERE && match_first_end(&self->times.matches->items[link]) == at)
            self->ended[link] = bounded_sum(self->ended[link], total);
        if (!runner_scan(self->runner, CLOCK_STAGE, at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool may_have_jumped(const StreamClock *clock) {
    return clock->broken_links * 2 > clock->links;
}

/* All processes look at once, and change nothing. */
static bool has_any_jump(JumpFinder *self, bool *found, Error *error) {
    AnomalyTally tally = {0};
    for (uint32_t stream = self->streams->own_first;
         stream < self->streams->own_end && tally.count == 0; stream++)
        if (may_have_jumped(&self->fit->clocks[stream]) && !find_jumps(self, stream, &tally, error))
            return false;
    *found = tally.count > 0;
    return group_any(self->runner->group, found, error);
}

/* One process removes its jumps, and then the others learn its new times. */
static bool take_turn(JumpFinder *self, uint32_t process, bool several, bool *found, Error *error) {
    const Streams *streams = self->streams;
    PassRunner *runner = self->runner;
    bool changed = false;
    for (uint32_t stream = streams->own_end;
         process == runner->group->self && stream-- > streams->own_first;) {
        const StreamClock *clock = &self->fit->clocks[stream];
        if (!may_have_jumped(clock) || (clock->broken_links > 1) != several)
            continue;
        if (!find_jumps(self, stream, self->tally, error) ||
            (self->jumps.count > 0 && !apply_jumps(self, stream, error)))
            return false;
        changed |= self->jumps.count > 0;
    }
    if (!group_any(runner->group, &changed, error))
        return false;
    *found |= changed;
    const Matches *matches = self->times.matches;
    return !changed ||
           (matches_exchange_times(matches, runner, TO_DESTINATIONS, self->sent, error) &&
            matches_exchange_times(matches, runner, TO_SOURCES, self->ended, error));
}

static bool remove_jumps(JumpFinder *self, bool *found, Error *error) {
    const Matches *matches = self->times.matches;
    for (uint32_t i = 0; i < matches->count; i++) {
        self->sent[i] = time_sent(self->times, i);
        if (!runner_scan(self->runner, CLOCK_STAGE, i, matches->count, error))
            return false;
    }
    bool any;
    if (!times_of_first_ends(self->runner, self->times, NULL, self->ended, error) ||
        !has_any_jump(self, &any, error))
        return false;
    /* A jump is blamed on the minority, so clocks that disagree with several others go first, and
     * rank 0 goes last. */
    for (int several = 1; any && several >= 0; several--)
        for (uint32_t process = self->runner->group->size; process-- > 0;)
            if (!take_turn(self, process, several, found, error))
                return false;
    return true;
}

bool jumps_remove(PassRunner *runner, const FittedClocks *fit, Streams *streams, Matches *matches,
                  Anomalies *anomalies, bool *found, Error *error) {
    bool possible = *found = false;
    for (uint32_t stream = 0; stream < streams->count; stream++)
        possible |= may_have_jumped(&fit->clocks[stream]);
    if (!possible)
        return true;
    Scratch ends = {0};
    if (!times_reload_sends(runner, matches, error) ||
        !scratch_prepare(&ends, ((size_t)matches->count + 1) * sizeof(Nanos), error))
        return false;
    JumpFinder self = {runner,
                       fit,
                       streams,
                       {streams, matches, fit->clocks},
                       &anomalies->tallies[0][ANOMALY_JUMP],
                       matches->send_times,
                       ends.bytes};
    runner_watch(runner, &ends);
    bool ok = remove_jumps(&self, found, error);
    runner_forget(runner, &ends);
    map_free(&self.jumps);
    scratch_free(&ends);
    return ok;
}
