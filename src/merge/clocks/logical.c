/* The controlled logical clock, forwards. Each lane runs until it needs a send or an entry that has
 * not happened yet. Where it would receive too early it is lifted, and the lift wears off slowly.
 */
#include "merge/clocks/clocks.h"

/* A lift loses one part in this many of the time that passes: a clock rate of 0.99999. */
enum { LIFT_DECAY = 100000 };

typedef struct {
    Nanos lift, lifted_at; /* the last lift, and its fitted time */
    uint32_t at;           /* the next step */
    uint32_t call;         /* the first to end of those that it is inside, or NOWHERE */
    uint32_t next;         /* the next lane that is ready, or that waits for the same meeting */
    uint32_t visit;        /* the last search for a cycle that came by */
    bool awaits_send;
} Runner;

typedef struct {
    Clocks *clocks;
    Runner *runners;
    uint32_t ready, last_ready; /* a queue of lanes */
    uint32_t steps_done, searches;
} Run;

static void make_ready(Run *run, uint32_t lane) {
    run->runners[lane].awaits_send = false;
    run->runners[lane].next = NOWHERE;
    *(run->ready == NOWHERE ? &run->ready : &run->runners[run->last_ready].next) = lane;
    run->last_ready = lane;
}

static void release_waiters(Run *run, Meeting *meeting) {
    while (meeting->waiter != NOWHERE) {
        uint32_t lane = meeting->waiter;
        meeting->waiter = run->runners[lane].next;
        make_ready(run, lane);
    }
}

static bool is_done(const Run *run, uint32_t step) {
    return run->runners[run->clocks->merger->steps[step].lane].at > step;
}

static void enter_call(Run *run, const Call *call) {
    const Clocks *clocks = run->clocks;
    Meeting *meeting = &clocks->meetings[call->meeting];
    if (call->gives)
        meeting->last_entry = GREATER(meeting->last_entry, clocks->logical[call->entry]);
    while (meeting->missing != NOWHERE && (!clocks->calls[meeting->missing].gives ||
                                           is_done(run, clocks->calls[meeting->missing].entry)))
        meeting->missing = clocks->calls[meeting->missing].next;
    if (meeting->missing == NOWHERE)
        release_waiters(run, meeting);
}

/* The meeting that holds back a lane's next step, or NULL. */
static Meeting *meeting_to_leave(const Run *run, const Runner *runner) {
    const Call *call = runner->call == NOWHERE ? NULL : &run->clocks->calls[runner->call];
    Meeting *meeting =
        call && call->exit == runner->at ? &run->clocks->meetings[call->meeting] : NULL;
    return meeting && meeting->binds ? meeting : NULL;
}

/* Raises `*time` to what the lane's next step needs. False if the lane must wait. */
static bool meet_needs(Run *run, uint32_t lane, Nanos *time) {
    const Clocks *clocks = run->clocks;
    const Merger *merger = clocks->merger;
    Runner *runner = &run->runners[lane];
    unsigned kind = merger->steps[runner->at].kind;
    if (kind == EVENT_RECV || kind == EVENT_ARRIVE) {
        uint32_t link = merger_link(merger, runner->at);
        if (link == NOWHERE)
            return true;
        const Match *match = &merger->matches[link];
        runner->awaits_send = run->runners[match->source].at <= match->send;
        if (!runner->awaits_send && *time < clocks->logical[match->send])
            *time = bounded_sum(clocks->logical[match->send], clocks->least_latency);
        return !runner->awaits_send;
    }
    Meeting *meeting = meeting_to_leave(run, runner);
    if (!meeting)
        return true;
    if (meeting->missing != NOWHERE) {
        runner->next = meeting->waiter;
        meeting->waiter = lane;
        return false;
    }
    *time = GREATER(*time, meeting->last_entry);
    meeting->first_exit = LESSER(meeting->first_exit, *time);
    return true;
}

/* Each thread of a lane may be inside a call. They are listed in the order of their exits. */
static void open_call(Call *calls, Runner *runner, uint32_t number) {
    uint32_t *place = &runner->call;
    while (*place != NOWHERE && calls[*place].exit < calls[number].exit)
        place = &calls[*place].next_open;
    calls[number].next_open = *place;
    *place = number;
}

/* Lets others go on that waited for a step that has just been taken. */
static void announce(Run *run, Runner *runner, uint32_t at) {
    const Merger *merger = run->clocks->merger;
    const Step *step = &merger->steps[at];
    Call *calls = run->clocks->calls;
    if (runner->call != NOWHERE && calls[runner->call].exit == at)
        runner->call = calls[runner->call].next_open;
    if (step->kind == EVENT_SEND) {
        const Match *match = &merger->matches[merger_link(merger, at)];
        const Runner *other = &run->runners[match->destination];
        if (other->awaits_send &&
            (other->at == match->ends[END_ARRIVE] || other->at == match->ends[END_RECEIVE]))
            make_ready(run, match->destination);
    } else if (step->kind == EVENT_STATE && step->activity == ACTIVITY_COLLECTIVE) {
        uint32_t number = merger_link(merger, at);
        if (number == NOWHERE)
            return;
        if (calls[number].takes)
            open_call(calls, runner, number);
        enter_call(run, &calls[number]);
    }
}

static bool run_lane(Run *run, uint32_t lane, Error *error) {
    const Clocks *clocks = run->clocks;
    const Merger *merger = clocks->merger;
    Runner *runner = &run->runners[lane];
    while (runner->at < merger->first_step[lane + 1]) {
        Nanos fitted = clocks->fitted[runner->at];
        Nanos lift =
            runner->lift > 0 ? runner->lift - (fitted - runner->lifted_at) / LIFT_DECAY : 0;
        Nanos unhindered = bounded_sum(fitted, GREATER(lift, 0)), time = unhindered;
        if (!meet_needs(run, lane, &time))
            return true;
        if (time > unhindered) {
            runner->lift = time - fitted;
            runner->lifted_at = fitted;
        }
        clocks->logical[runner->at++] = time;
        announce(run, runner, runner->at - 1);
        if (!merger_tick(merger, CLOCK_STAGE, ++run->steps_done, merger->step_count, error))
            return false;
    }
    return true;
}

/* What a blocked lane waits for. */
typedef struct {
    uint32_t lane, step;
    Meeting *meeting; /* NULL for a message */
    bool suspect;
    Nanos distance; /* from where the other lane is stuck to `step`, on that lane's own clock */
} Need;

static Need need_of(const Run *run, uint32_t lane) {
    const Merger *merger = run->clocks->merger;
    const Runner *runner = &run->runners[lane];
    Need need = {.lane = lane, .meeting = meeting_to_leave(run, runner)};
    if (need.meeting) {
        need.step = run->clocks->calls[need.meeting->missing].entry;
        need.suspect = need.meeting->doubtful;
    } else {
        const Match *match = &merger->matches[merger_link(merger, runner->at)];
        need.step = match->send;
        need.suspect = match->suspect;
    }
    uint32_t stuck = run->runners[merger->steps[need.step].lane].at;
    need.distance = merger->steps[need.step].time - merger->steps[stuck].time;
    return need;
}

/* All lanes are blocked, so following their needs from any of them leads into a cycle. The need at
 * fault is a suspect one, or else the one that reaches furthest into the other lane's future. */
static void break_cycle(Run *run, uint32_t lane) {
    Clocks *clocks = run->clocks;
    const Step *steps = clocks->merger->steps;
    for (run->searches++; run->runners[lane].visit != run->searches;
         lane = steps[need_of(run, lane).step].lane)
        run->runners[lane].visit = run->searches;
    Need worst = need_of(run, lane);
    for (Need need = worst; steps[need.step].lane != lane;) {
        need = need_of(run, steps[need.step].lane);
        if (need.suspect != worst.suspect ? need.suspect : need.distance > worst.distance)
            worst = need;
    }
    if (worst.meeting) {
        worst.meeting->binds = false;
        tally_add(&clocks->merger->tallies[0][ODD_WRONG_COLLECTIVE], worst.step);
        clocks->undone++;
        release_waiters(run, worst.meeting);
    } else {
        clocks_undo_end(clocks, run->runners[worst.lane].at);
        make_ready(run, worst.lane);
    }
}

bool clocks_run_logical(Clocks *clocks, Error *error) {
    const Merger *merger = clocks->merger;
    Run run = {clocks, memory_new(merger->lane_count, sizeof(Runner), error), NOWHERE};
    if (!run.runners)
        return false;
    for (uint32_t i = 0; i < clocks->meeting_count; i++) {
        Meeting *meeting = &clocks->meetings[i];
        meeting->missing = meeting->first;
        meeting->waiter = NOWHERE;
        meeting->last_entry = -NANOS_LIMIT;
        meeting->first_exit = NANOS_LIMIT;
    }
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        run.runners[lane] = (Runner){.at = merger->first_step[lane], .call = NOWHERE};
        make_ready(&run, lane);
    }
    bool ok = true;
    for (uint32_t unfinished = 0; ok && run.steps_done < merger->step_count;) {
        while (run.runners[unfinished].at == merger->first_step[unfinished + 1])
            unfinished++;
        if (run.ready == NOWHERE)
            break_cycle(&run, unfinished);
        uint32_t lane = run.ready;
        run.ready = run.runners[lane].next;
        ok = run_lane(&run, lane, error);
    }
    free(run.runners);
    return ok;
}
