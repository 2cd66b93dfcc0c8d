#include "analysis/waits/facts.h"

#include "base/memory.h"
#include "flight/bounds.h"
#include "query/event_parts.h"
#include "trace/call_kind.h"

#include <stdlib.h>

enum { BLOCK_MESSAGES = 2048 };

static void read_names(WaitFacts *facts) {
    const Names *names = facts->info->names;
    for (NameId id = 1; id < names_count(names); id++) {
        unsigned traits = call_traits(span_of(names_text(names, id)));
        facts->has_nonblocking |= facts->names[id].nonblocking;
        facts->has_probes |= facts->names[id].kind == CALL_IS_PROBE;
        facts->has_polls |= facts->names[id].kind == CALL_IS_POLL;
        facts->has_receive_starts |=
            (traits & CALL_TRAIT_KINDS) == (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS);
    }
}

bool wait_facts_find(const Index *index, const Progress *progress, WaitFacts *facts, Error *error) {
    const TraceInfo *info = trace_info(index_trace(index));
    *facts = (WaitFacts){index, index_model(index), info, .lock = PTHREAD_MUTEX_INITIALIZER};
    facts->checkpoint_events = info->event_count / (event_checkpoint_count(index) + 1) + 1;
    /* The index does not say whether the front end ever waits. */
    facts->is_indivisible = info->growing || ((info->flags & TRACE_HAS_FRONT_END) &&
                                              !index_shows_activity(index, ACTIVITY_WAIT));
    if (flights_need_evidence(facts->model, info) && !info->growing)
        facts->rendezvous_plus_one = index_flight_basis(index)->rendezvous_bytes + 1;
    CallSummary summary;
    if (!(facts->names = call_names_new(info->names, error)) ||
        !call_summary_load(index, &summary, error))
        return false;
    read_names(facts);
    facts->has_requests = summary.has_requests;
    /* Which wait completes a collective with no request depends on all waits before it. */
    facts->is_indivisible |= facts->has_nonblocking && !facts->has_requests;
    facts->last_receives =
        memory_new(info->message_count / BLOCK_MESSAGES + 1, sizeof *facts->last_receives, error);
    return facts->last_receives && run_span_find(index, progress, &facts->span, error);
}

void wait_facts_free(WaitFacts *facts) {
    collective_counts_free(&facts->collectives);
    pthread_mutex_destroy(&facts->lock);
    free(facts->last_receives);
    free(facts->names);
}

static bool find_protocol(WaitFacts *facts, const Progress *progress, Error *error) {
    const Trace *trace = index_trace(facts->index);
    Evidence *evidence = evidence_new(facts->info->rank_count, error);
    Protocol protocol;
    bool ok = evidence && evidence_read(evidence, trace, progress, error) &&
              protocol_of_trace(trace, evidence, progress, &protocol, error);
    if (ok)
        facts->rendezvous_plus_one = protocol.rendezvous_bytes + 1;
    evidence_free(evidence);
    return ok;
}

bool wait_facts_rendezvous_bytes(WaitFacts *facts, const Progress *progress, uint64_t *bytes,
                                 Error *error) {
    bool ok = true;
    if (facts->rendezvous_plus_one == 0) {
        pthread_mutex_lock(&facts->lock);
        ok = facts->rendezvous_plus_one > 0 || find_protocol(facts, progress, error);
        pthread_mutex_unlock(&facts->lock);
    }
    *bytes = facts->rendezvous_plus_one - 1;
    return ok;
}

/* A block is read once to learn its last receive, and again only if that is after `time`. */
bool wait_facts_visit_under_way(WaitFacts *facts, MessageReader *reader, Nanos time,
                                MessageVisitor visit, void *context, Error *error) {
    MessageId sent;
    if (!message_reader_find_time(reader, time + 1, &sent, error))
        return false;
    for (uint64_t block = (sent + BLOCK_MESSAGES - 1) / BLOCK_MESSAGES; block-- > 0;) {
        Nanos known = facts->last_receives[block], last = -1;
        if (known > 0 && known - 2 <= time)
            continue;
        MessageId end = LESSER((block + 1) * BLOCK_MESSAGES, facts->info->message_count);
        for (MessageId id = block * BLOCK_MESSAGES; id < end; id++) {
            const Message *message = message_reader_get(reader, id, error);
            if (!message)
                return false;
            if (message->receive == NANOS_NEVER)
                continue;
            last = GREATER(last, message->receive);
            if (id < sent && message->receive > time && !visit(context, message, error))
                return false;
        }
        facts->last_receives[block] = last + 2;
    }
    return true;
}
