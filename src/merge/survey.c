/* Takes stock of the matched and retimed steps: the totals, and what is odd about them. */
#include "merge/merger.h"

/* With fewer sends than this and no receive, the messages may just be waiting in their queues. */
enum { SENDS_THAT_SHOW_NO_RECEIVES = 32 };

typedef struct {
    _Alignas(64) uint64_t arrivals;
    uint64_t receives, collective_time;
} Totals;

typedef struct {
    Merger *merger;
    bool all_ends_matched;
    Totals totals[PARALLEL_MOST_WORKERS];
} Survey;

static bool survey_inbox(void *context, uint32_t lane, size_t worker, Error *error) {
    Survey *survey = context;
    Merger *merger = survey->merger;
    Tally *tallies = merger->tallies[worker];
    Totals *totals = &survey->totals[worker];
    bool may_be_reversed = merger->info.health.reversed_before > 0;
    for (uint32_t i = merger->first_match[lane]; i < merger->first_match[lane + 1]; i++) {
        const Match *match = &merger->matches[i];
        uint32_t end = match_first_end(match);
        totals->arrivals += match->ends[END_ARRIVE] != NOWHERE;
        totals->receives += match->ends[END_RECEIVE] != NOWHERE;
        if (match->ends[END_RECEIVE] == NOWHERE)
            tally_add(&tallies[ODD_UNMATCHED_SEND], match->send);
        else if (match->size_differs)
            tally_add(&tallies[ODD_SIZE], match->send);
        if (may_be_reversed && end != NOWHERE &&
            merger->steps[end].time < merger->steps[match->send].time)
            tally_add(&tallies[ODD_REVERSED], match->send);
        if (!merger_pass(merger, "Checking", i, merger->match_count, error))
            return false;
    }
    return true;
}

static bool survey_inboxes(Survey *survey, Error *error) {
    const Merger *merger = survey->merger;
    if (!merger_each_lane(merger, survey_inbox, survey, error))
        return false;
    uint64_t ends = 0;
    for (size_t worker = 0; worker < merger->workers; worker++)
        ends += survey->totals[worker].arrivals + survey->totals[worker].receives;
    survey->all_ends_matched =
        ends == merger->kind_counts[EVENT_ARRIVE] + merger->kind_counts[EVENT_RECV];
    return true;
}

/* With no collective and no end that lacks its send, only a lane's last state has more to say. */
static uint32_t first_to_survey(const Survey *survey, uint32_t first, uint32_t end) {
    if (!survey->all_ends_matched || survey->merger->info.collective_count > 0)
        return first;
    while (--end > first && survey->merger->steps[end].kind != EVENT_STATE)
        continue;
    return end;
}

static uint64_t time_in_collective(const Step *state, const Step *until) {
    return state && state->activity == ACTIVITY_COLLECTIVE ? (uint64_t)(until->time - state->time)
                                                           : 0;
}

static bool survey_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    Survey *survey = context;
    Merger *merger = survey->merger;
    Tally *tallies = merger->tallies[worker];
    Totals *totals = &survey->totals[worker];
    uint32_t first = merger->first_step[lane], end = merger->first_step[lane + 1];
    if (first == end) {
        if (lane < merger->info.rank_count)
            tally_add(&tallies[ODD_MISSING], lane);
        return true;
    }
    const Step *state = NULL;
    uint64_t collective_time = 0;
    for (uint32_t at = first_to_survey(survey, first, end); at < end; at++) {
        const Step *step = &merger->steps[at];
        if (step->kind == EVENT_STATE) {
            collective_time += time_in_collective(state, step);
            state = step;
        } else if (!survey->all_ends_matched &&
                   (step->kind == EVENT_RECV || step->kind == EVENT_ARRIVE) &&
                   merger_link(merger, at) == NOWHERE) {
            tally_add(
                &tallies[step->kind == EVENT_RECV ? ODD_UNMATCHED_RECEIVE : ODD_UNMATCHED_ARRIVAL],
                at);
        }
        if (!merger_pass(merger, "Checking", at, merger->step_count, error))
            return false;
    }
    collective_time += time_in_collective(state, &merger->steps[end - 1]);
    totals->collective_time = saturated_sum(totals->collective_time, collective_time);
    if (state && state->activity >= ACTIVITY_SEND && state->activity <= ACTIVITY_COLLECTIVE)
        tally_add(&tallies[ODD_ENDS_WAITING], (uint32_t)(state - merger->steps));
    return true;
}

static bool find_extent(Merger *merger, Error *error) {
    Nanos start = NANOS_LIMIT, end = -NANOS_LIMIT;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        if (merger->first_step[lane] == merger->first_step[lane + 1])
            continue;
        start = LESSER(start, merger->steps[merger->first_step[lane]].time);
        end = GREATER(end, merger->steps[merger->first_step[lane + 1] - 1].time);
    }
    merger->info.origin = merger->step_count > 0 ? start : 0;
    merger->info.duration = merger->step_count > 0 ? end - start : 0;
    return merger->info.duration <= NANOS_LIMIT ||
           FAIL(error, "the trace is longer than the limit of 146 years");
}

/* Ranks finish at different times in many sound runs. One has stopped early if others went on
 * exchanging messages with it, of which its own record shows nothing. */
static bool find_early_stops(Merger *merger, Error *error) {
    bool *wanted = memory_new(merger->lane_count, sizeof *wanted, error);
    if (!wanted)
        return false;
    for (uint32_t at = 0; at < merger->step_count; at++) {
        const Step *step = &merger->steps[at];
        if (step->kind != EVENT_SEND && step->kind != EVENT_RECV)
            continue;
        const Envelope *envelope = merger_envelope(merger, at);
        bool alone = step->kind == EVENT_RECV
                         ? merger_link(merger, at) == NOWHERE
                         : merger->matches[merger_link(merger, at)].ends[END_RECEIVE] == NOWHERE;
        if (!alone || envelope->peer == RANK_NONE)
            continue;
        uint32_t lane = merger_lane(merger, envelope->peer), end = merger->first_step[lane + 1];
        if (!wanted[lane] && end > merger->first_step[lane] &&
            merger->steps[end - 1].time < step->time) {
            wanted[lane] = true;
            tally_add(&merger->tallies[0][ODD_STOPS_EARLY], end - 1);
        }
    }
    free(wanted);
    return true;
}

bool merger_survey(Merger *merger, Error *error) {
    Survey survey = {merger};
    if (!find_extent(merger, error) || !survey_inboxes(&survey, error) ||
        !merger_each_lane(merger, survey_lane, &survey, error))
        return false;
    TraceInfo *info = &merger->info;
    uint64_t collective_time = 0;
    info->arrival_count = 0;
    for (const Totals *part = survey.totals; part < survey.totals + merger->workers; part++) {
        info->arrival_count += part->arrivals;
        collective_time = saturated_sum(collective_time, part->collective_time);
    }
    info->collective_time = (Nanos)LESSER(collective_time, INT64_MAX);
    info->event_count = merger->step_count;
    info->message_count = merger->match_count;
    if (merger->match_count >= SENDS_THAT_SHOW_NO_RECEIVES && merger->kind_counts[EVENT_RECV] == 0)
        info->flags |= TRACE_NO_RECEIVES;

    Health *health = &info->health;
    health->unmatched_sends = merger_tally(merger, ODD_UNMATCHED_SEND).count;
    health->unmatched_receives = merger_tally(merger, ODD_UNMATCHED_RECEIVE).count;
    health->matched = info->message_count - health->unmatched_sends;
    health->size_mismatches = merger_tally(merger, ODD_SIZE).count;
    health->reversed_after = merger_tally(merger, ODD_REVERSED).count;
    bool all_paired = health->unmatched_sends + health->unmatched_receives == 0;
    return all_paired || info->flags & TRACE_NO_RECEIVES || find_early_stops(merger, error);
}
