/* Decides whether clocks need repair, and runs its stages. */
#include "merge/clocks/clocks.h"

/* Wrong matches and jumps spoil a fit, so it is made again without them. */
enum { MOST_FITS = 4 };

typedef struct {
    _Alignas(64) uint64_t count;
    Nanos worst;
} Counter;

typedef struct {
    const Merger *merger;
    Times times;
    Counter counters[PARALLEL_MOST_WORKERS];
} Check;

typedef struct {
    uint64_t messages, meetings;
    uint64_t doubtful_meetings; /* among the meetings */
    Nanos worst;                /* the most by which any runs backwards */
} Backwards;

static bool check_inbox(void *context, uint32_t lane, size_t worker, Error *error) {
    Check *check = context;
    const Merger *merger = check->merger;
    Counter *counter = &check->counters[worker];
    for (uint32_t i = merger->first_match[lane]; i < merger->first_match[lane + 1]; i++) {
        const Match *match = &merger->matches[i];
        uint32_t end = match_first_end(match);
        Nanos sent = time_at(check->times, match->send);
        if (end != NOWHERE && time_at(check->times, end) < sent) {
            counter->count++;
            counter->worst =
                GREATER(counter->worst, bounded_sum(sent, -time_at(check->times, end)));
        }
        if (!merger_tick(merger, "Checking clocks", i, merger->match_count, error))
            return false;
    }
    return true;
}

static Backwards with_meetings(const Clocks *clocks, Times times, uint64_t messages) {
    Backwards backwards = {messages};
    for (uint32_t i = 0; i < clocks->meeting_count; i++) {
        Nanos violation = clocks_meeting_violation(clocks, &clocks->meetings[i], times);
        if (violation > 0) {
            backwards.worst = GREATER(backwards.worst, violation);
            backwards.meetings++;
            backwards.doubtful_meetings += clocks->meetings[i].doubtful;
        }
    }
    return backwards;
}

static bool count_backwards(const Clocks *clocks, Times times, Backwards *backwards, Error *error) {
    Check check = {clocks->merger, times};
    if (!merger_each_lane(clocks->merger, check_inbox, &check, error))
        return false;
    *backwards = with_meetings(clocks, times, 0);
    for (size_t worker = 0; worker < clocks->merger->workers; worker++) {
        backwards->messages += check.counters[worker].count;
        backwards->worst = GREATER(backwards->worst, check.counters[worker].worst);
    }
    return true;
}

/* Calls that may be out of step do not overrule messages that are all in order. */
static bool is_sound(const Merger *merger, const Backwards *backwards) {
    bool has_pairs = merger->match_count > 0 && merger->kind_counts[EVENT_RECV] > 0;
    return backwards->messages == 0 &&
           backwards->meetings == (has_pairs ? backwards->doubtful_meetings : 0);
}

static bool correct_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    (void)worker;
    const Clocks *clocks = context;
    const Merger *merger = clocks->merger;
    LaneClock clock = clocks->lanes[lane];
    Nanos last = -NANOS_LIMIT;
    for (uint32_t at = merger->first_step[lane]; at < merger->first_step[lane + 1]; at++) {
        Nanos time = lane_clock_correct(&clock, merger->steps[at].time);
        clocks->fitted[at] = last = GREATER(last, time);
        if (!merger_tick(merger, CLOCK_STAGE, at, merger->step_count, error))
            return false;
    }
    return true;
}

static bool adopt_fit(void *context, uint32_t lane, size_t worker, Error *error) {
    (void)worker;
    const Clocks *clocks = context;
    const Merger *merger = clocks->merger;
    for (uint32_t at = merger->first_step[lane]; at < merger->first_step[lane + 1]; at++) {
        merger->steps[at].time = clocks->fitted[at];
        if (!merger_tick(merger, CLOCK_STAGE, at, merger->step_count, error))
            return false;
    }
    return true;
}

static bool fit_once(Clocks *clocks, bool ignores_hosts, Backwards *left, Error *error) {
    clocks->ignores_hosts = ignores_hosts;
    return clocks_find_bounds(clocks, error) && clocks_fit_drifts(clocks, error) &&
           clocks_fit_offsets(clocks, error) &&
           merger_each_lane(clocks->merger, correct_lane, clocks, error) &&
           count_backwards(clocks, (Times){clocks->fitted, 1}, left, error);
}

/* Ranks of one host that do not talk to each other may still be shown to differ, by their traffic
 * with other hosts: a clock for each then fits far better. */
static bool fit(Clocks *clocks, Backwards *left, Error *error) {
    if (!fit_once(clocks, false, left, error))
        return false;
    Nanos worst_if_shared = left->worst;
    if (!clocks->shares_clocks || worst_if_shared == 0)
        return true;
    return fit_once(clocks, true, left, error) &&
           (left->worst < worst_if_shared / 4 || fit_once(clocks, false, left, error));
}

typedef enum { ATTEMPT_FAILED, ATTEMPT_REPAIRED, ATTEMPT_AGAIN } Attempt;

static Attempt attempt(Clocks *clocks, bool last, Error *error) {
    Merger *merger = clocks->merger;
    Backwards left;
    if (!fit(clocks, &left, error))
        return ATTEMPT_FAILED;
    if (left.messages + left.meetings == 0)
        return merger_each_lane(merger, adopt_fit, clocks, error) ? ATTEMPT_REPAIRED
                                                                  : ATTEMPT_FAILED;
    uint64_t undone = clocks->undone;
    /* Pairing anew could give a message to a receive that the logical clock has passed. */
    if (last)
        clocks->rematch_budget = 0;
    if (!clocks_run_logical(clocks, error))
        return ATTEMPT_FAILED;
    if (!last && clocks->undone == undone) {
        bool jumps;
        if (!clocks_remove_jumps(clocks, &jumps, error))
            return ATTEMPT_FAILED;
        if (jumps)
            return ATTEMPT_AGAIN;
        clocks_undo_misfits(clocks);
    }
    if (!last && clocks->undone > undone)
        return ATTEMPT_AGAIN;
    return clocks_smooth(clocks, error) ? ATTEMPT_REPAIRED : ATTEMPT_FAILED;
}

static bool repair(Clocks *clocks, Error *error) {
    Merger *merger = clocks->merger;
    clocks->lanes = memory_new(merger->lane_count, sizeof(LaneClock), error);
    if (!clocks->lanes || !scratch_prepare(&merger->spare, merger->spare.size, error))
        return false;
    clocks->fitted = merger->spare.bytes;
    clocks->logical = clocks->fitted + merger->step_count;
    clocks->rematch_budget = 8 * (uint64_t)merger->step_count + 10000000;
    if (clocks->backwards_meetings == 0)
        clocks_undo_lost_sends(clocks, input_times(merger));
    Attempt result = ATTEMPT_AGAIN;
    for (int fits = 1; result == ATTEMPT_AGAIN; fits++) {
        Backwards now;
        if (clocks->undone > 0 && !count_backwards(clocks, input_times(merger), &now, error))
            return false;
        if (clocks->undone > 0 && is_sound(merger, &now))
            return true;
        result = attempt(clocks, fits == MOST_FITS, error);
    }
    merger->info.flags |= TRACE_CLOCKS_REPAIRED;
    return result == ATTEMPT_REPAIRED && clocks_report(clocks, error);
}

static bool report_unrepaired(const Clocks *clocks, uint64_t meetings, Error *error) {
    Merger *merger = clocks->merger;
    const char *reason = merger->info.flags & TRACE_GUESSED_COMMS
                             ? ", since the communicator is only a guess"
                         : merger->keep_clocks ? ""
                                               : ", as the nodes differ in their calls";
    return meetings == 0 ||
           health_add(&merger->info.health, FINDING_WARNING, error,
                      "%s collective%s to end on one node before another has entered. Clocks were "
                      "left as they are%s, so such nodes are shown out of step.",
                      number_grouped(meetings).text, meetings == 1 ? " seems" : "s seem", reason);
}

static bool check_and_repair(Clocks *clocks, Error *error) {
    Merger *merger = clocks->merger;
    Health *health = &merger->info.health;
    if (!clocks_find_meetings(clocks, error))
        return false;
    Backwards backwards = with_meetings(clocks, input_times(merger), merger->backwards);
    uint64_t meetings = backwards.meetings;
    /* A cut of a repaired trace brings the count of its original. */
    health->reversed_before = GREATER(health->reversed_before, backwards.messages);
    if (merger->keep_clocks)
        return report_unrepaired(clocks, meetings, error);
    if (merger->info.flags & TRACE_GUESSED_COMMS) {
        for (uint32_t i = 0; i < clocks->meeting_count; i++)
            clocks->meetings[i].binds = false;
        backwards = (Backwards){backwards.messages};
    }
    clocks->backwards_meetings = backwards.meetings;
    clocks->clock_of = memory_new(merger->lane_count, sizeof(uint32_t), error);
    clocks->component = memory_new(merger->lane_count, sizeof(uint32_t), error);
    clocks->by_component = memory_new(merger->lane_count, sizeof(uint32_t), error);
    if (!clocks->clock_of || !clocks->component || !clocks->by_component)
        return false;
    if (!is_sound(merger, &backwards))
        return repair(clocks, error);
    return report_unrepaired(clocks, meetings, error) && clocks_check_one_way(clocks, error);
}

bool merger_repair_clocks(Merger *merger, Error *error) {
    Clocks clocks = {merger};
    bool ok = check_and_repair(&clocks, error);
    if (!merger->keep_clocks &&
        merger_tally(merger, ODD_STEP_BACK).count + merger_tally(merger, ODD_JUMP).count > 0)
        merger->info.flags |= TRACE_CLOCKS_REPAIRED;
    graph_free(&clocks.graph);
    scratch_free(&clocks.call_store);
    scratch_free(&clocks.meeting_store);
    scratch_free(&clocks.bound_store);
    scratch_free(&clocks.point_store);
    free(clocks.lanes);
    free(clocks.clock_of);
    free(clocks.component);
    free(clocks.by_component);
    return ok;
}
