#include "merge/clocks/undo.h"

static bool same_queue(const Streams *streams, uint32_t one, uint32_t other) {
    const Envelope *a = streams_envelope(streams, one), *b = streams_envelope(streams, other);
    return a->peer == b->peer && a->tag == b->tag &&
           streams_comm(streams, one) == streams_comm(streams, other);
}

static uint32_t detach(Undo *undo, uint32_t at) {
    Streams *streams = undo->streams;
    uint32_t number = streams_link(streams, at);
    if (number != NOWHERE)
        undo->matches->items[number].ends[record_end(&streams->records[at])] = NOWHERE;
    streams_set_link(streams, at, NOWHERE);
    return number;
}

/* Gives a match to the next end after `wrong` in its queue, that end's match to the one after, and
 * so on. */
static void pass_along(Undo *undo, uint32_t wrong, uint32_t number) {
    Streams *streams = undo->streams;
    const EventRecord *record = &streams->records[wrong];
    uint32_t first = streams->first_record[record->stream],
             end = streams->first_record[record->stream + 1];
    if (undo->rematch_budget < end - first)
        return;
    undo->rematch_budget -= end - first;
    bool passed = false;
    for (uint32_t place = first; place < end && number != NOWHERE; place++) {
        uint32_t at = streams_receive_to_match(streams, place);
        if (passed && at != NOWHERE && streams->records[at].kind == record->kind &&
            same_queue(streams, at, wrong)) {
            uint32_t next = detach(undo, at);
            matches_attach(undo->matches, streams, number, at);
            number = next;
        }
        passed |= at == wrong;
    }
}

void undo_end(Undo *undo, uint32_t record) {
    uint32_t number = detach(undo, record);
    const MessageMatch *match = &undo->matches->items[number];
    if (match->suspect)
        pass_along(undo, record, number);
    /* A message that is wrong at both its ends is counted once. */
    if (undo->streams->records[record].kind == EVENT_RECV || match->ends[END_RECEIVE] == NOWHERE)
        tally_add(&undo->anomalies->tallies[0][ANOMALY_WRONG_MATCH], record);
    undo->count++;
}

bool undo_share(Undo *undo, uint32_t process, Error *error) {
    uint64_t state[] = {undo->count, undo->rematch_budget};
    bool ok = group_broadcast(undo->runner->group, process, state, sizeof state, error);
    undo->count = state[0];
    undo->rematch_budget = state[1];
    return ok;
}

static MatchRange own_matches(const Undo *undo) {
    const uint32_t *first = undo->matches->first;
    return (MatchRange){first[undo->streams->own_first], first[undo->streams->own_end]};
}

static bool undo_own_suspects(Undo *undo, RecordTimes times, Nanos tolerance, Error *error) {
    for (MatchRange rest = own_matches(undo); rest.first < rest.end; rest.first++) {
        const MessageMatch *match = &undo->matches->items[rest.first];
        for (MatchEnd end = 0; match->suspect && end < END_COUNT; end++)
            while (match->ends[end] != NOWHERE &&
                   time_sent(times, rest.first) - time_at(times, match->ends[end]) > tolerance)
                undo_end(undo, match->ends[end]);
        if (!runner_scan_scattered(undo->runner, CLOCK_STAGE, rest.first, rest.end, error))
            return false;
    }
    return true;
}

/* The processes take turns, as they draw on one budget. */
bool undo_suspects(Undo *undo, RecordTimes times, Nanos tolerance, Error *error) {
    const Group *group = undo->runner->group;
    for (uint32_t process = 0; undo->has_suspects && process < group->size; process++)
        if ((process == group->self && !undo_own_suspects(undo, times, tolerance, error)) ||
            !undo_share(undo, process, error))
            return false;
    return true;
}

/* Lost sends are the cause if only suspect messages run backwards, and if between each two ranks
 * the traffic starts out right and goes wrong suddenly. An offset would be there from the start,
 * and drift would come on gradually. */
static bool find_other_cause(const Undo *undo, RecordTimes times, bool *found, Error *error) {
    const MessageMatch *first = NULL;
    Nanos first_latency = 0;
    bool gone_bad = false;
    *found = false;
    for (MatchRange rest = own_matches(undo); rest.first < rest.end && !*found; rest.first++) {
        const MessageMatch *match = &undo->matches->items[rest.first];
        if (!runner_scan_scattered(undo->runner, CLOCK_STAGE, rest.first, rest.end, error))
            return false;
        if (match_first_end(match) == NOWHERE)
            continue;
        Nanos latency = time_at(times, match_first_end(match)) - time_sent(times, rest.first);
        if (!first || first->source != match->source || first->destination != match->destination) {
            first = match;
            first_latency = latency;
            gone_bad = false;
        }
        if (latency >= 0)
            continue;
        *found = !match->suspect || match == first || (!gone_bad && -latency < first_latency / 2);
        gone_bad = true;
    }
    return group_any(undo->runner->group, found, error);
}

bool undo_lost_sends(Undo *undo, RecordTimes times, Error *error) {
    bool other_cause;
    return !undo->has_suspects || (find_other_cause(undo, times, &other_cause, error) &&
                                   (other_cause || undo_suspects(undo, times, 0, error)));
}
