/* Finds clocks that were set while the program ran. A lane's sends and receives leave a window for
 * its correction; where the window suddenly lies somewhere else and stays there, the clock jumped.
 * Left in, a jump forwards would be passed on to every other node as a long wait. */
#include "merge/clocks/clocks.h"

#include <string.h>

enum {
    MOST_BOUNDS = 48,  /* in one window, so that drift does not close it */
    LEAST_BOUNDS = 16, /* for a window to be believed */
    JUMP_WIDTHS = 2,   /* a jump is more than this many round trips */
};

typedef struct {
    Nanos low, high;
    uint32_t receives, sends;
    uint32_t start, end; /* steps */
} Window;

/* Takes steps from `at` on, for as long as one correction suits them all. */
static Window open_window(const Clocks *clocks, uint32_t at, uint32_t end) {
    const Merger *merger = clocks->merger;
    Window window = {-NANOS_LIMIT, NANOS_LIMIT, .start = at};
    for (; at < end && window.receives + window.sends < MOST_BOUNDS; at++) {
        uint32_t link = merger->steps[at].kind <= EVENT_RECV ? merger_link(merger, at) : NOWHERE;
        const Match *match = link == NOWHERE ? NULL : &merger->matches[link];
        if (!match || match->source == match->destination || match_first_end(match) == NOWHERE)
            continue;
        bool send = match->send == at;
        Nanos bound = bounded_sum(clocks->fitted[send ? match_first_end(match) : match->send],
                                  -clocks->fitted[at]);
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

static bool is_firm(const Window *window) {
    return window->sends > 0 && window->receives > 0 &&
           window->sends + window->receives >= LEAST_BOUNDS;
}

/* What must be added to the later window's times to bring it in line; 0 if it is no jump. */
static Nanos jump_between(const Clocks *clocks, const Window *before, const Window *after) {
    Nanos apart = GREATER(after->low - before->high, before->low - after->high);
    Nanos width = GREATER(before->high - before->low, after->high - after->low);
    Nanos span = clocks->fitted[before->end - 1] - clocks->fitted[before->start];
    /* A clock that wanders moves its window too, but slowly, and with no clean break. */
    if (after->start - before->end > before->end - before->start || apart < span / 64 ||
        apart / JUMP_WIDTHS <= GREATER(width, clocks->typical_gap))
        return 0;
    return bounded_sum((after->low + after->high) / 2, -(before->low + before->high) / 2);
}

/* A jump forwards is seen only at the next send. It lies in the last pause before that which could
 * hold most of it, or failing that in the longest; and no more than the pause can be taken out. */
static uint32_t place_jump(const Step *steps, uint32_t first, uint32_t seen, Nanos *jump) {
    uint32_t best = seen;
    Nanos longest = 0;
    for (uint32_t at = seen; at > first && longest <= -*jump / 2; at--) {
        if (steps[at].time - steps[at - 1].time > longest) {
            longest = steps[at].time - steps[at - 1].time;
            best = at;
        }
    }
    *jump = GREATER(*jump, -longest);
    return best;
}

/* Jumps are applied together afterwards, so that windows see unchanged times. If there are any,
 * they are noted in `logical`, which is then out of date anyway. */
static bool find_jumps(const Clocks *clocks, uint32_t first, uint32_t end) {
    Merger *merger = clocks->merger;
    bool found = false;
    Window before = {0};
    for (uint32_t start = first; start < end;) {
        Window window = open_window(clocks, start, end);
        Nanos jump =
            is_firm(&before) && is_firm(&window) ? jump_between(clocks, &before, &window) : 0;
        if (jump != 0) {
            uint32_t at = jump > 0 ? start : place_jump(merger->steps, before.start, start, &jump);
            if (!found)
                memset(clocks->logical + first, 0, (end - first) * sizeof(Nanos));
            clocks->logical[at] = jump;
            tally_add(&merger->tallies[0][ODD_JUMP], at);
            found = true;
        }
        if (is_firm(&window))
            before = window;
        start = window.end;
    }
    return found;
}

static void apply_jumps(const Clocks *clocks, uint32_t first, uint32_t end) {
    Step *steps = clocks->merger->steps;
    Nanos total = 0;
    for (uint32_t at = first + 1; at < end; at++) {
        total = bounded_sum(total, clocks->logical[at]);
        steps[at].time = GREATER(bounded_sum(steps[at].time, total), steps[at - 1].time);
        clocks->fitted[at] = bounded_sum(clocks->fitted[at], total);
    }
}

bool clocks_remove_jumps(Clocks *clocks, bool *found, Error *error) {
    const Merger *merger = clocks->merger;
    *found = false;
    /* Those at odds with several others go first, and node 0 last: a jump is the minority's. */
    for (int several = 1; several >= 0; several--) {
        for (uint32_t lane = merger->lane_count; lane-- > 0;) {
            const LaneClock *clock = &clocks->lanes[lane];
            if (clock->broken_links * 2 <= clock->links || (clock->broken_links > 1) != several)
                continue;
            uint32_t first = merger->first_step[lane], end = merger->first_step[lane + 1];
            if (!progress_step(merger->progress, CLOCK_STAGE, merger->step_count - end,
                               merger->step_count, error))
                return false;
            if (find_jumps(clocks, first, end)) {
                apply_jumps(clocks, first, end);
                *found = true;
            }
        }
    }
    return true;
}
