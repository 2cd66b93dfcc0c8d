#include "merge/clocks/jumps.h"

#include <string.h>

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

/* Takes records from `at` on, for as long as one correction suits them all. */
static CorrectionWindow open_window(const Streams *streams, const Matches *matches,
                                    const FittedClocks *fit, uint32_t at, uint32_t end) {
    CorrectionWindow window = {-NANOS_LIMIT, NANOS_LIMIT, .start = at};
    for (; at < end && window.receives + window.sends < MOST_BOUNDS; at++) {
        uint32_t link =
            streams->records[at].kind <= EVENT_RECV ? streams_link(streams, at) : NOWHERE;
        const MessageMatch *match = link == NOWHERE ? NULL : &matches->items[link];
        if (!match || match->source == match->destination || match_first_end(match) == NOWHERE)
            continue;
        bool send = match->send == at;
        Nanos bound =
            bounded_sum(fit->times[send ? match_first_end(match) : match->send], -fit->times[at]);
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
static Nanos jump_between(const FittedClocks *fit, const CorrectionWindow *before,
                          const CorrectionWindow *after) {
    Nanos apart = GREATER(after->low - before->high, before->low - after->high);
    Nanos width = GREATER(before->high - before->low, after->high - after->low);
    Nanos span = fit->times[before->end - 1] - fit->times[before->start];
    /* A clock that wanders moves its window too, but slowly, and with no clean break. */
    if (after->start - before->end > before->end - before->start || apart < span / 64 ||
        apart / JUMP_WIDTHS <= GREATER(width, fit->typical_gap))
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

/* If there are any, it fills `jumps`, by record. They are applied together afterwards, so that
 * windows see unchanged times. */
static bool find_jumps(const Streams *streams, const Matches *matches, const FittedClocks *fit,
                       Nanos *jumps, Anomalies *anomalies, uint32_t first, uint32_t end) {
    bool found = false;
    CorrectionWindow before = {0};
    for (uint32_t start = first; start < end;) {
        CorrectionWindow window = open_window(streams, matches, fit, start, end);
        Nanos jump = is_firm(&before) && is_firm(&window) ? jump_between(fit, &before, &window) : 0;
        if (jump != 0) {
            uint32_t at =
                jump > 0 ? start : place_jump(streams->records, before.start, start, &jump);
            if (!found)
                memset(jumps + first, 0, (end - first) * sizeof(Nanos));
            jumps[at] = jump;
            tally_add(&anomalies->tallies[0][ANOMALY_JUMP], at);
            found = true;
        }
        if (is_firm(&window))
            before = window;
        start = window.end;
    }
    return found;
}

static void apply_jumps(Streams *streams, FittedClocks *fit, const Nanos *jumps, uint32_t first,
                        uint32_t end) {
    EventRecord *records = streams->records;
    Nanos total = 0;
    for (uint32_t at = first + 1; at < end; at++) {
        total = bounded_sum(total, jumps[at]);
        records[at].time = GREATER(bounded_sum(records[at].time, total), records[at - 1].time);
        fit->times[at] = bounded_sum(fit->times[at], total);
    }
}

bool jumps_remove(const PassRunner *runner, const Matches *matches, Streams *streams,
                  FittedClocks *fit, Nanos *jumps, Anomalies *anomalies, bool *found,
                  Error *error) {
    *found = false;
    /* A jump is blamed on the minority, so clocks that disagree with several others go first, and
     * rank 0 goes last. */
    for (int several = 1; several >= 0; several--) {
        for (uint32_t stream = streams->count; stream-- > 0;) {
            const StreamClock *clock = &fit->clocks[stream];
            if (clock->broken_links * 2 <= clock->links || (clock->broken_links > 1) != several)
                continue;
            uint32_t first = streams->first_record[stream], end = streams->first_record[stream + 1];
            if (!progress_step(runner->progress, CLOCK_STAGE, streams->record_count - end,
                               streams->record_count, error))
                return false;
            if (find_jumps(streams, matches, fit, jumps, anomalies, first, end)) {
                apply_jumps(streams, fit, jumps, first, end);
                *found = true;
            }
        }
    }
    return true;
}
