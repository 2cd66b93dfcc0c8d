#include "merge/passes/outcomes.h"

#include <string.h>

typedef struct {
    PassRunner *runner;
    Matches *matches;
    const Outcomes *outcomes;
} OutcomeFinder;

/* What a source learns of a message to another process. */
typedef struct {
    Nanos times[END_COUNT];
    uint32_t ends[END_COUNT];
    bool size_differs;
} EndNotice;

static Nanos time_of(const Streams *streams, uint32_t record) {
    return record == NOWHERE ? NANOS_NEVER : streams->records[record].time;
}

static void set_outcome(const OutcomeFinder *self, uint32_t number, Nanos arrive, Nanos receive) {
    MessageOutcome *outcome = outcome_of(self->outcomes, number);
    outcome->region = self->matches->items[number].region;
    outcome->receive = receive;
    if (self->outcomes->row_size > sizeof *outcome)
        outcome->arrive[0] = arrive;
}

static bool note_ends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const OutcomeFinder *self = context;
    const Matches *matches = self->matches;
    const Streams *streams = self->runner->streams;
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        const uint32_t *ends = matches->items[i].ends;
        set_outcome(self, i, time_of(streams, ends[END_ARRIVE]),
                    time_of(streams, ends[END_RECEIVE]));
        if (!runner_scan_scattered(self->runner, "Checking", i, matches->count, error))
            return false;
    }
    return true;
}

static void pack_ends(void *context, uint32_t number, void *item) {
    const OutcomeFinder *self = context;
    const MessageMatch *match = &self->matches->items[number];
    const MessageOutcome *outcome = outcome_of(self->outcomes, number);
    *(EndNotice *)item = (EndNotice){{outcome_arrival(self->outcomes, outcome), outcome->receive},
                                     {match->ends[END_ARRIVE], match->ends[END_RECEIVE]},
                                     match->size_differs};
}

static void unpack_ends(void *context, uint32_t number, const void *item) {
    const OutcomeFinder *self = context;
    MessageMatch *match = &self->matches->items[number];
    const EndNotice *notice = item;
    memcpy(match->ends, notice->ends, sizeof match->ends);
    match->size_differs = notice->size_differs;
    set_outcome(self, number, notice->times[END_ARRIVE], notice->times[END_RECEIVE]);
}

bool outcomes_find(PassRunner *runner, const RecordCounts *counts, Matches *matches,
                   Outcomes *outcomes, Error *error) {
    size_t row_size =
        sizeof(MessageOutcome) + (counts->by_kind[EVENT_ARRIVE] > 0 ? sizeof(Nanos) : 0);
    scratch_free(&matches->time_store);
    matches->send_times = NULL;
    matches->headers = NULL;

    /* A file's pages that have been used cost less than fresh ones. The heap's are given back. */
    Scratch *store = &matches->header_store;
    if (!store->mapped)
        scratch_free(store);
    if (!(store->mapped ? scratch_resize
                        : scratch_prepare)(store, ((size_t)matches->count + 1) * row_size, error))
        return false;
    runner_advise(runner, true);
    runner_release_all(runner);
    *outcomes = (Outcomes){store->bytes, row_size};
    OutcomeFinder self = {runner, matches, outcomes};
    MatchCargo cargo = {sizeof(EndNotice), pack_ends, unpack_ends, &self};
    return runner_each_stream(runner, note_ends, &self, error) &&
           matches_exchange(matches, runner, TO_SOURCES, &cargo, error);
}
