/* Ties posts to their receives and completions to their sends, and withdraws cancelled sends.
 * Lanes are walked backwards, so that sends that are never completed take no room. */
#include "base/map.h"
#include "merge/merger.h"

/* By request, the nearest later step that ends it. A cancellation can end either kind. */
typedef struct {
    Map receives, sends;
} Endings;

typedef struct {
    Merger *merger;
    Endings endings[PARALLEL_MOST_WORKERS];
} Tying;

/* Takes a request's ending from one map, and from the other if it is the same. */
static uint32_t take_ending(Map *own, Map *other, uint64_t request) {
    uint64_t step;
    if (!map_remove(own, request, &step))
        return NOWHERE;
    const uint64_t *twin = map_find(other, request);
    if (twin && *twin == step)
        map_remove(other, request, NULL);
    return (uint32_t)step;
}

static void tie_post(Merger *merger, uint32_t post, uint32_t ending) {
    if (ending == NOWHERE || merger->steps[ending].kind != EVENT_RECV)
        return;
    merger_set_link(merger, post, ending);
    merger->steps[ending].posted = true;
}

/* A send that was withdrawn is no message. A cancellation stands in its place. */
static void tie_send(Merger *merger, uint32_t send, uint32_t ending, size_t worker) {
    if (ending == NOWHERE)
        return;
    if (merger->steps[ending].kind == EVENT_SENT) {
        merger_set_link(merger, ending, send);
        return;
    }
    Envelope *envelope = merger_envelope(merger, send);
    *envelope = (Envelope){.peer = RANK_NONE, .extra = envelope->extra};
    merger->steps[send].kind = EVENT_CANCEL;
    tally_add(&merger->tallies[worker][ODD_WITHDRAWN], send);
}

static bool tie_step(Tying *tying, uint32_t at, uint64_t request, size_t worker, Error *error) {
    Merger *merger = tying->merger;
    Map *receives = &tying->endings[worker].receives, *sends = &tying->endings[worker].sends;
    switch (merger->steps[at].kind) {
    case EVENT_POST:
        tie_post(merger, at, take_ending(receives, sends, request));
        return true;
    case EVENT_SEND:
        tie_send(merger, at, take_ending(sends, receives, request), worker);
        return true;
    case EVENT_RECV:
        return merger->kind_counts[EVENT_POST] == 0 || map_put(receives, request, at, error);
    case EVENT_SENT:
        return map_put(sends, request, at, error);
    case EVENT_CANCEL:
        return map_put(receives, request, at, error) && map_put(sends, request, at, error);
    default:
        return true;
    }
}

static bool tie_lane(void *context, uint32_t lane, size_t worker, Error *error) {
    Tying *tying = context;
    Merger *merger = tying->merger;
    uint32_t first = merger->first_step[lane], end = merger->first_step[lane + 1];
    bool ok = true;
    for (uint32_t at = end; ok && at-- > first;) {
        Extra extra = merger_extra(merger, &merger->steps[at]);
        if (extra.flags & EVENT_HAS_REQUEST)
            ok = tie_step(tying, at, extra.request, worker, error);
        ok = ok && merger_pass(merger, "Matching", first + (end - at), merger->step_count, error);
    }
    map_free(&tying->endings[worker].receives);
    map_free(&tying->endings[worker].sends);
    return ok;
}

bool merger_tie_requests(Merger *merger, Error *error) {
    const uint64_t *counts = merger->kind_counts;
    if (counts[EVENT_POST] + counts[EVENT_SENT] + counts[EVENT_CANCEL] == 0)
        return true;
    Tying tying = {merger};
    return merger_each_lane(merger, tie_lane, &tying, error);
}
