#include "merge/clocks/undo.h"

static bool same_queue(const Envelope *a, const Envelope *b) {
    return a->peer == b->peer && a->comm == b->comm && a->tag == b->tag;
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
            same_queue(streams_envelope(streams, at), streams_envelope(streams, wrong))) {
            uint32_t next = detach(undo, at);
            matches_attach(undo->matches, streams, number, at,
                           streams_envelope(streams, undo->matches->items[number].send)->bytes);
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

void undo_suspects(Undo *undo, RecordTimes times, Nanos tolerance) {
    for (const MessageMatch *match = undo->matches->items;
         match < undo->matches->items + undo->matches->count; match++)
        for (MatchEnd end = 0; match->suspect && end < END_COUNT; end++)
            while (match->ends[end] != NOWHERE &&
                   time_at(times, match->send) - time_at(times, match->ends[end]) > tolerance)
                undo_end(undo, match->ends[end]);
}

/* Lost sends are the cause if only suspect messages run backwards, and if between each two ranks
 * the traffic starts out right and goes wrong suddenly. An offset would be there from the start,
 * and drift would come on gradually. */
void undo_lost_sends(Undo *undo, RecordTimes times) {
    const MessageMatch *first = NULL;
    Nanos first_latency = 0;
    bool gone_bad = false;
    for (const MessageMatch *match = undo->matches->items;
         match < undo->matches->items + undo->matches->count; match++) {
        if (match_first_end(match) == NOWHERE)
            continue;
        Nanos latency = time_at(times, match_first_end(match)) - time_at(times, match->send);
        if (!first || first->source != match->source || first->destination != match->destination) {
            first = match;
            first_latency = latency;
            gone_bad = false;
        }
        if (latency >= 0)
            continue;
        if (!match->suspect || match == first || (!gone_bad && -latency < first_latency / 2))
            return;
        gone_bad = true;
    }
    undo_suspects(undo, times, 0);
}
