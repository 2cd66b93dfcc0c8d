/* Undoes matches that cannot be right. They come from lost records: with one send missing, every
 * later send in its queue is paired with the receive before its own. */
#include "merge/clocks/clocks.h"

static bool same_queue(const Envelope *a, const Envelope *b) {
    return a->peer == b->peer && a->comm == b->comm && a->tag == b->tag;
}

static uint32_t detach(const Merger *merger, uint32_t at) {
    uint32_t number = merger_link(merger, at);
    if (number != NOWHERE)
        merger->matches[number].ends[step_end(&merger->steps[at])] = NOWHERE;
    merger_set_link(merger, at, NOWHERE);
    return number;
}

/* Offers a match to the ends that follow `wrong` in its queue. Each hands its own on to the next.
 */
static void pass_along(Clocks *clocks, uint32_t wrong, uint32_t number) {
    const Merger *merger = clocks->merger;
    const Step *step = &merger->steps[wrong];
    uint32_t first = merger->first_step[step->lane], end = merger->first_step[step->lane + 1];
    if (clocks->rematch_budget < end - first)
        return;
    clocks->rematch_budget -= end - first;
    bool passed = false;
    for (uint32_t turn = first; turn < end && number != NOWHERE; turn++) {
        uint32_t at = merger_end_in_turn(merger, turn);
        if (passed && at != NOWHERE && merger->steps[at].kind == step->kind &&
            same_queue(merger_envelope(merger, at), merger_envelope(merger, wrong))) {
            uint32_t next = detach(merger, at);
            merger_attach(merger, number, at,
                          merger_envelope(merger, merger->matches[number].send)->bytes);
            number = next;
        }
        passed |= at == wrong;
    }
}

void clocks_undo_end(Clocks *clocks, uint32_t step) {
    Merger *merger = clocks->merger;
    uint32_t number = detach(merger, step);
    const Match *match = &merger->matches[number];
    if (match->suspect)
        pass_along(clocks, step, number);
    /* A message that is wrong at both its ends is counted once. */
    if (merger->steps[step].kind == EVENT_RECV || match->ends[END_RECEIVE] == NOWHERE)
        tally_add(&merger->tallies[0][ODD_WRONG_MATCH], step);
    clocks->undone++;
}

static void undo_suspects(Clocks *clocks, Times times, Nanos tolerance) {
    const Merger *merger = clocks->merger;
    for (const Match *match = merger->matches; match < merger->matches + merger->match_count;
         match++)
        for (End end = 0; match->suspect && end < END_COUNT; end++)
            while (match->ends[end] != NOWHERE &&
                   time_at(times, match->send) - time_at(times, match->ends[end]) > tolerance)
                clocks_undo_end(clocks, match->ends[end]);
}

void clocks_undo_misfits(Clocks *clocks) {
    undo_suspects(clocks, (Times){clocks->fitted, 1}, clocks->typical_gap / 2);
}

/* Lost sends explain it if only suspect messages run backwards, and between each two ranks the
 * traffic starts out sound and turns bad at a stroke. An offset is there from the start, and
 * drift creeps in. */
void clocks_undo_lost_sends(Clocks *clocks, Times times) {
    const Merger *merger = clocks->merger;
    const Match *first = NULL;
    Nanos first_latency = 0;
    bool turned = false;
    for (const Match *match = merger->matches; match < merger->matches + merger->match_count;
         match++) {
        if (match_first_end(match) == NOWHERE)
            continue;
        Nanos latency = time_at(times, match_first_end(match)) - time_at(times, match->send);
        if (!first || first->source != match->source || first->destination != match->destination) {
            first = match;
            first_latency = latency;
            turned = false;
        }
        if (latency >= 0)
            continue;
        if (!match->suspect || match == first || (!turned && -latency < first_latency / 2))
            return;
        turned = true;
    }
    undo_suspects(clocks, times, 0);
}
