/* A pass forward gives each message its causal depth, which is the earliest round that it can be
 * in. A rank that sat some rounds out would then seem to lag. So a pass backward finds the latest
 * round that each message can be in, and a last pass moves a message that is unlike the others of
 * its round to the first that it is like. Times alone cannot tell that: ranks of a real run drift
 * rounds apart. */
#include "analysis/rounds.h"

#include "analysis/walk.h"
#include "base/event_queue.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "query/flights.h"

#include <stdlib.h>

#define MOST_MESSAGES (UINT32_MAX - 1)

enum { MOST_KINDS_TRIED = 64 };

typedef struct {
    Nanos send, start, end;
    uint32_t source, destination; /* as by rank_number */
    uint32_t round, latest;       /* the first is 0 until it is sent; the second bounds it */
    uint32_t kind;                /* a hash of its tag, communicator and region */
    bool has_events;              /* it is not modelled */
} RoundMessage;

/* The messages of one causal depth. */
typedef struct {
    Nanos start;          /* of the median one, but not before that of the round before */
    uint32_t kind;        /* the commonest */
    uint32_t next_change; /* the next round of another kind, or one past the last */
    uint32_t messages, votes, seen;
} TypicalRound;

/* What a rank does with a message, in the order of the pass forward. */
typedef struct {
    uint32_t message;
    enum { STEP_SENDS, STEP_COMPLETES, STEP_RECEIVES } kind;
} CausalStep;

typedef struct {
    uint32_t over;      /* the last round that the rank knows to be over */
    uint32_t open_send; /* 1 + its last send that is not complete, or 0 */
    uint32_t most_over; /* for the pass backward: what its later sends allow `over` to be */
} RankRounds;

typedef struct {
    Walk walk;
    const TraceInfo *info;
    Scratch messages; /* RoundMessage, in send order */
    Scratch numbers;  /* by MessageId: 1 + its position there, or 0 if the model leaves it out */
    Scratch steps;
    RankRounds *ranks;
    EventQueue ends;        /* of the flights whose receives have no event */
    uint32_t next_modelled; /* none before this position is still to be sent */
    uint32_t depth;
    Error *error;
    bool failed;
} RoundFinder;

static uint32_t message_count(const RoundFinder *self) {
    return (uint32_t)(self->messages.size / sizeof(RoundMessage));
}

static RoundMessage *message_at(const RoundFinder *self, uint32_t position) {
    return (RoundMessage *)self->messages.bytes + position;
}

static bool list_flight(void *context, const Flight *flight) {
    RoundFinder *self = context;
    const Message *sent = &flight->message;
    uint64_t envelope = (uint64_t)sent->comm << 32 | (uint32_t)sent->tag;
    RoundMessage message = {sent->send,
                            flight->start,
                            flight->end,
                            rank_number(sent->source, self->info->rank_count),
                            rank_number(sent->destination, self->info->rank_count),
                            .kind = (uint32_t)map_mix(map_mix(envelope) + sent->region),
                            .has_events = sent->id != MESSAGE_NONE};
    uint32_t count = message_count(self);
    if (message.has_events)
        ((uint32_t *)self->numbers.bytes)[sent->id] = count + 1;
    self->failed = !((count < MOST_MESSAGES ||
                      FAIL(self->error, "the trace has too many messages to find its rounds")) &&
                     progress_step(self->walk.progress, "Finding rounds", 0, 1, self->error) &&
                     scratch_append(&self->messages, &message, sizeof message, self->error));
    return !self->failed;
}

static RankRounds *rank_of_step(const RoundFinder *self, CausalStep step) {
    const RoundMessage *message = message_at(self, step.message);
    return &self->ranks[step.kind == STEP_RECEIVES ? message->destination : message->source];
}

static bool take_step(RoundFinder *self, CausalStep step, Error *error) {
    RoundMessage *message = message_at(self, step.message);
    RankRounds *rank = rank_of_step(self, step);
    if (step.kind == STEP_SENDS) {
        message->round = rank->over + 1;
        self->depth = GREATER(self->depth, message->round);
    } else {
        rank->over = GREATER(rank->over, message->round);
    }
    return scratch_append(&self->steps, &step, sizeof step, error);
}

/* A receive at the very time of its send may come first among the events, and then sends it. */
static bool send_once(RoundFinder *self, uint32_t position, Error *error) {
    const RoundMessage *message = message_at(self, position);
    bool ends_unseen = !message->has_events || self->info->flags & TRACE_NO_RECEIVES;
    return message->round ||
           (take_step(self, (CausalStep){position, STEP_SENDS}, error) &&
            (!ends_unseen ||
             event_queue_add(&self->ends, (QueueEntry){message->end, .subject = position}, error)));
}

/* Takes the modelled sends before `time`, and the ends of flights up to it, in order. */
static bool advance_to(RoundFinder *self, Nanos time, Error *error) {
    for (bool ok = true; ok;) {
        uint32_t *next = &self->next_modelled;
        while (*next < message_count(self) && message_at(self, *next)->has_events)
            ++*next;
        Nanos send = *next < message_count(self) ? message_at(self, *next)->send : NANOS_NEVER;
        Nanos end = event_queue_next_time(&self->ends);
        if (end != NANOS_NEVER && end <= LESSER(send, time)) {
            uint32_t ended = event_queue_take(&self->ends).subject;
            ok = take_step(self, (CausalStep){ended, STEP_RECEIVES}, error) &&
                 take_step(self, (CausalStep){ended, STEP_COMPLETES}, error);
        } else if (send < time) {
            ok = send_once(self, (*next)++, error);
        } else {
            return true;
        }
    }
    return false;
}

static bool complete_open_send(RoundFinder *self, RankRounds *rank, Error *error) {
    uint32_t open = rank->open_send;
    rank->open_send = 0;
    return !open || take_step(self, (CausalStep){open - 1, STEP_COMPLETES}, error);
}

static bool take_send(RoundFinder *self, const Event *event, uint32_t position, Error *error) {
    RankRounds *rank = &self->ranks[message_at(self, position)->source];
    NameId call = walk_rank(&self->walk, event->rank)->location.call;
    bool blocks = !(event->flags & EVENT_HAS_REQUEST) && event->thread != THREAD_REMOTE &&
                  self->walk.call_kinds[call] != CALL_IS_SEND_START &&
                  self->walk.call_kinds[call] != CALL_IS_ONE_SIDED;
    rank->open_send = position + 1;
    return send_once(self, position, error) && (!blocks || complete_open_send(self, rank, error));
}

static bool visit_event(void *context, const Event *event, Error *error) {
    RoundFinder *self = context;
    if (!advance_to(self, event->time, error))
        return false;
    if (event->kind == EVENT_STATE && activity_waits((Activity)event->activity))
        return complete_open_send(
            self, &self->ranks[rank_number(event->rank, self->info->rank_count)], error);
    if ((event->kind != EVENT_SEND && event->kind != EVENT_RECV && event->kind != EVENT_SENT) ||
        event->id >= self->info->message_count)
        return true;
    uint32_t number = ((const uint32_t *)self->numbers.bytes)[event->id];
    if (number == 0)
        return true;
    if (event->kind == EVENT_SEND)
        return take_send(self, event, number - 1, error);
    return send_once(self, number - 1, error) &&
           take_step(
               self,
               (CausalStep){number - 1, event->kind == EVENT_RECV ? STEP_RECEIVES : STEP_COMPLETES},
               error);
}

/* The commonest kind is found by Boyer and Moore's majority vote. */
static void describe_rounds(const RoundFinder *self, TypicalRound *rounds) {
    for (uint32_t i = 0; i < message_count(self); i++) {
        const RoundMessage *message = message_at(self, i);
        TypicalRound *round = &rounds[message->round - 1];
        round->messages++;
        round->kind = round->votes == 0 ? message->kind : round->kind;
        round->votes = round->kind == message->kind ? round->votes + 1 : round->votes - 1;
    }
    for (uint32_t i = 0; i < message_count(self); i++) {
        TypicalRound *round = &rounds[message_at(self, i)->round - 1];
        if (round->seen++ == (round->messages - 1) / 2)
            round->start = message_at(self, i)->start;
    }
    for (uint32_t i = 1; i < self->depth; i++)
        rounds[i].start = GREATER(rounds[i].start, rounds[i - 1].start);
    for (uint32_t i = self->depth; i-- > 0;) {
        bool goes_on = i + 1 < self->depth && rounds[i + 1].kind == rounds[i].kind;
        rounds[i].next_change = goes_on ? rounds[i + 1].next_change : i + 2;
    }
}

/* Of the rounds from `low` to `high`, the one whose typical time is nearest. */
static uint32_t nearest_round(const TypicalRound *rounds, uint32_t low, uint32_t high, Nanos time) {
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (time - rounds[middle - 1].start > rounds[middle].start - time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void find_latest_rounds(const RoundFinder *self) {
    for (uint32_t i = 0; i <= self->info->rank_count; i++)
        self->ranks[i] = (RankRounds){.most_over = self->depth};
    for (uint32_t i = 0; i < message_count(self); i++)
        message_at(self, i)->latest = self->depth;
    const CausalStep *steps = self->steps.bytes;
    for (size_t i = self->steps.size / sizeof *steps; i-- > 0;) {
        RoundMessage *message = message_at(self, steps[i].message);
        RankRounds *rank = rank_of_step(self, steps[i]);
        if (steps[i].kind == STEP_SENDS)
            rank->most_over = LESSER(rank->most_over, message->latest - 1);
        else
            message->latest = LESSER(message->latest, rank->most_over);
    }
}

/* The first round of the message's kind, unless that comes clearly after its time. */
static uint32_t fitting_round(const TypicalRound *rounds, uint32_t earliest,
                              const RoundMessage *message) {
    if (rounds[earliest - 1].kind == message->kind)
        return earliest;
    uint32_t last = nearest_round(rounds, earliest, message->latest, message->start);
    last += last < message->latest;
    for (uint32_t round = earliest, tries = 0; round <= last && tries < MOST_KINDS_TRIED; tries++) {
        if (rounds[round - 1].kind == message->kind)
            return round;
        round = rounds[round - 1].next_change;
    }
    return earliest;
}

static bool fit_rounds(const RoundFinder *self, Error *error) {
    Scratch store = {0};
    if (!scratch_resize(&store, self->depth * sizeof(TypicalRound), error))
        return false;
    describe_rounds(self, store.bytes);
    find_latest_rounds(self);
    const CausalStep *steps = self->steps.bytes;
    for (size_t i = 0; i < self->steps.size / sizeof *steps; i++) {
        RoundMessage *message = message_at(self, steps[i].message);
        RankRounds *rank = rank_of_step(self, steps[i]);
        if (steps[i].kind == STEP_SENDS)
            message->round = fitting_round(store.bytes, rank->over + 1, message);
        else
            rank->over = GREATER(rank->over, message->round);
    }
    scratch_free(&store);
    return true;
}

/* A round's moment is half way from its last start to the first end after that. */
static bool measure_rounds(const RoundFinder *self, Round *rounds, Error *error) {
    Scratch store = {0};
    if (!scratch_resize(&store, self->depth * sizeof(Nanos), error))
        return false;
    Nanos *ends = store.bytes;
    for (uint32_t i = 0; i < self->depth; i++) {
        rounds[i] = (Round){NANOS_NEVER};
        ends[i] = NANOS_NEVER;
    }
    for (uint32_t i = 0; i < message_count(self); i++) {
        const RoundMessage *message = message_at(self, i);
        Round *round = &rounds[message->round - 1];
        round->start = LESSER(round->start, message->start);
        round->moment = GREATER(round->moment, message->start);
        round->messages++;
    }
    for (uint32_t i = 0; i < message_count(self); i++) {
        const RoundMessage *message = message_at(self, i);
        if (message->end > rounds[message->round - 1].moment)
            ends[message->round - 1] = LESSER(ends[message->round - 1], message->end);
    }
    for (uint32_t i = 0; i < self->depth; i++)
        if (ends[i] != NANOS_NEVER)
            rounds[i].moment += (ends[i] - rounds[i].moment) / 2;
    scratch_free(&store);
    return true;
}

static bool find_rounds(RoundFinder *self, Rounds *rounds, Error *error) {
    const Index *index = self->walk.index;
    if (!scratch_resize(&self->numbers, self->info->message_count * sizeof(uint32_t), error) ||
        !flights_visit(index, (TimeRange){0, NANOS_LIMIT}, list_flight, self, error) ||
        self->failed || !walk_begin(&self->walk, error) ||
        !walk_until(&self->walk, NANOS_NEVER, error) || !advance_to(self, NANOS_NEVER, error) ||
        !scratch_resize(&rounds->list, self->depth * sizeof(Round), error))
        return false;
    return self->depth == 0 ||
           (fit_rounds(self, error) && measure_rounds(self, rounds->list.bytes, error));
}

static void free_rounds(void *rounds) {
    scratch_free(&((Rounds *)rounds)->list);
    free(rounds);
}

const Rounds *rounds_if_found(const Index *index) {
    return index_result(index, RESULT_ROUNDS);
}

const Rounds *rounds_of(const Index *index, const Progress *progress, Error *error) {
    if (rounds_if_found(index))
        return rounds_if_found(index);
    Rounds *rounds = memory_new(1, sizeof *rounds, error);
    if (!rounds)
        return NULL;
    RoundFinder self = {{index, progress, "Finding rounds", visit_event, NULL, &self},
                        trace_info(index_trace(index)),
                        .error = error};
    self.ranks = memory_new((size_t)self.info->rank_count + 1, sizeof *self.ranks, error);
    bool ok = self.ranks && find_rounds(&self, rounds, error);
    walk_end(&self.walk);
    scratch_free(&self.messages);
    scratch_free(&self.numbers);
    scratch_free(&self.steps);
    event_queue_free(&self.ends);
    free(self.ranks);
    if (ok)
        return index_keep_result(index, RESULT_ROUNDS, rounds, free_rounds);
    free_rounds(rounds);
    return NULL;
}

size_t rounds_next(const Rounds *rounds, Nanos time, int direction) {
    size_t count = rounds_count(rounds);
    for (size_t i = 0; i < count; i++) {
        size_t number = direction > 0 ? i + 1 : count - i;
        if (COMPARED(rounds_get(rounds, number)->moment, time) == direction)
            return number;
    }
    return 0;
}
