/* Reads the events once, finds the thread and the call that each belongs to, and passes it to that
 * thread's builder. A call is an MPI region that may block or, where the trace has none, a stretch
 * of the activity `send`, `wait` or `collective`. */
#include "predict/compile.h"

#include "base/event_queue.h"
#include "base/map.h"
#include "base/memory.h"
#include "trace/scan.h"

#include <stdlib.h>

enum {
    LEAST_SAMPLED_MESSAGES = 1 << 14,
    PARTS_OF_SAMPLE = 20, /* the sample also has one part in so many of all bytes */
    MOST_JOINED_THREADS = 256,
    PARTS_OF_JOIN = 8,
    MOST_NAMED_RANKS = 4,
};

typedef struct {
    ThreadBuilder builder;
    uint16_t id;
    uint32_t next; /* of the same rank, from 1 */
    Nanos began;
    CallMeaning starting; /* of the non-blocking call that it is in */
    bool has_regions;
    NameId operation;      /* of its latest collective */
    uint32_t outside_send; /* a send of this moment, outside any call; or NO_MESSAGE */
} CompiledThread;

typedef struct {
    uint32_t first, latest; /* its first thread, and the last to have an event; from 1 */
    uint32_t last_put;      /* the last one-sided message to reach it, from 1 */
    Nanos last_put_time;
} CompiledRank;

typedef struct {
    RecordedRun run;
    const TraceInfo *info;
    Program *program;
    CallMeaning *meanings; /* by NameId */
    CompiledRank *ranks;   /* by rank_number */
    CompiledThread *threads;
    size_t thread_count, thread_capacity;
    Map thread_numbers; /* by rank_number and id, for all but each rank's first; from 1 */
    Scratch parts;      /* CollectivePart */
    size_t next_part;
    EventQueue
        completions; /* of non-blocking collectives: a signal, and the thread that began it */
    uint32_t finalize_signal, finalizing;
    Nanos last_finalize;
    Nanos last_transfer; /* when a one-sided transfer was last completed; -1 if never */
    uint64_t one_sided_calls;
    bool shows_transfers; /* the trace has their data as messages */
    double sampled_bytes;
    uint64_t sampled_messages;
} Compiler;

static CompiledRank *rank_of(const Compiler *self, Rank rank) {
    return &self->ranks[rank_number(rank, self->info->rank_count)];
}

static CompiledThread *thread_at(const Compiler *self, uint32_t number) {
    return number ? &self->threads[number - 1] : NULL;
}

/* Makes `thread` wait until `other` has come as far as it has now. */
static bool follow(Compiler *self, ThreadBuilder *thread, ThreadBuilder *other, Error *error) {
    uint32_t signal;
    return program_add_signal(self->program, 1, &signal, error) &&
           thread_add_step(other, STEP_SIGNAL, signal, error) &&
           thread_add_step(thread, STEP_AWAIT_SIGNAL, signal, error);
}

/* A rank's further threads start when the one that was last active gets to that point. */
static uint32_t add_thread(Compiler *self, Rank rank, uint16_t id, Nanos time, Error *error) {
    if (!ARRAY_RESERVE(self->threads, self->thread_capacity, self->thread_count + 1, error))
        return 0;
    CompiledRank *owner = rank_of(self, rank);
    CompiledThread *thread = &self->threads[self->thread_count++];
    *thread = (CompiledThread){
        {self->program, &self->run, rank}, id, .began = time, .outside_send = NO_MESSAGE};
    uint32_t number = (uint32_t)self->thread_count;
    CompiledThread *first = thread_at(self, owner->first), *latest = thread_at(self, owner->latest);
    if (!first) {
        owner->first = number;
        return thread_add_step(&thread->builder, STEP_NOTHING, 0, error) ? number : 0;
    }
    thread->next = first->next;
    first->next = number;
    thread->builder.time = latest->builder.time;
    self->program->gaps.has_threads = true;
    return follow(self, &thread->builder, &latest->builder, error) ? number : 0;
}

static bool is_in_call(const ThreadBuilder *thread) {
    return thread->call.is_open && !thread->call.has_ended;
}

/* No trace shows a thread waiting for another. One is taken to have done so if it resumes just
 * after the others have left their last calls. */
static bool join_threads(Compiler *self, ThreadBuilder *thread, Nanos time, Error *error) {
    const CompiledRank *rank = rank_of(self, thread->rank);
    Nanos since = thread->time, last = thread_at(self, rank->latest)->builder.time;
    if (is_in_call(thread) || last <= since || time - last > (time - since) / PARTS_OF_JOIN)
        return true;
    size_t count = 0;
    for (CompiledThread *at = thread_at(self, rank->first); at; at = thread_at(self, at->next))
        if (is_in_call(&at->builder) || ++count > MOST_JOINED_THREADS)
            return true;
    for (CompiledThread *at = thread_at(self, rank->first); at; at = thread_at(self, at->next))
        if (at->builder.time > since && !follow(self, thread, &at->builder, error))
            return false;
    thread->time = last;
    return true;
}

static uint32_t find_thread(Compiler *self, const Event *event, Error *error) {
    CompiledRank *rank = rank_of(self, event->rank);
    if (rank->latest && thread_at(self, rank->latest)->id == event->thread)
        return rank->latest;
    uint64_t key = (uint64_t)rank_number(event->rank, self->info->rank_count) << 16 | event->thread;
    const uint64_t *known = map_find(&self->thread_numbers, key);
    uint32_t number =
        known ? (uint32_t)*known : add_thread(self, event->rank, event->thread, event->time, error);
    if (!number ||
        !(known ? join_threads(self, &thread_at(self, number)->builder, event->time, error)
                : map_put(&self->thread_numbers, key, number, error)))
        return 0;
    return rank->latest = number;
}

/* The target's end of a one-sided transfer is a step of its origin. */
static uint32_t find_origin(Compiler *self, const Event *event, Error *error) {
    uint32_t latest = rank_of(self, event->peer)->latest;
    return latest ? latest
                  : find_thread(self, &(Event){.time = event->time, .rank = event->peer}, error);
}

static void count_sample(Compiler *self, uint32_t messages, double bytes) {
    Program *program = self->program;
    self->sampled_messages += messages;
    self->sampled_bytes += bytes;
    if (!program->sample_end && self->sampled_bytes >= program->bytes / PARTS_OF_SAMPLE &&
        self->sampled_messages >= GREATER(LEAST_SAMPLED_MESSAGES, 8 * self->info->rank_count))
        program->sample_end = (StepId)program_step_count(program);
}

static bool take_send(Compiler *self, CompiledThread *thread, const Event *event, Error *error) {
    ThreadBuilder *builder = &thread->builder;
    TracedCall *call = &builder->call;
    uint32_t id = (uint32_t)event->id;
    count_sample(self, 1, (double)event->bytes);
    if (!thread_add_step(builder, STEP_SEND, id, error))
        return false;
    if (event->thread == THREAD_REMOTE || thread->starting.kind == CALL_IS_ONE_SIDED) {
        program_message(self->program, id)->flags = MESSAGE_BLOCKS_SENDER | MESSAGE_HAS_POST;
        self->shows_transfers = true;
    } else if (event->flags & EVENT_HAS_REQUEST) {
        return true;
    } else if (thread->starting.traits) {
        return scratch_append(&builder->untracked, &id, sizeof id, error);
    } else if (!call->is_open) {
        thread->outside_send = id;
    } else if (call->activity != ACTIVITY_COLLECTIVE) {
        call->blocking_send = id;
    }
    return true;
}

/* A put is complete. Its origin waits for it, and so may its target in MPI_Win_wait. */
static bool take_remote_receive(Compiler *self, ThreadBuilder *origin, const Event *event,
                                Error *error) {
    CompiledRank *target = rank_of(self, event->rank);
    self->shows_transfers = true;
    target->last_put = (uint32_t)event->id + 1;
    target->last_put_time = self->last_transfer = event->time;
    program_message(self->program, (uint32_t)event->id)->flags = MESSAGE_BLOCKS_SENDER;
    return thread_complete_send(origin, (uint32_t)event->id, error);
}

/* With no sign of waits, a rank is taken to have waited since its last event if the message cannot
 * have been there for long. */
static bool guess_wait(Compiler *self, ThreadBuilder *thread, const Message *message,
                       Error *error) {
    Nanos arrival = recorded_run_earliest_arrival(&self->run, self->program, message);
    if (is_in_call(thread) || message->receive - arrival > arrival - message->send)
        return true;
    return thread_begin_call(thread, error) && thread_advance(thread, message->receive, error) &&
           (thread->call.has_ended = true);
}

static bool take_message_event(Compiler *self, CompiledThread *thread, const Event *event,
                               Error *error) {
    ThreadBuilder *builder = &thread->builder;
    const Message *message = NULL;
    if (event->id != MESSAGE_NONE &&
        !(message = message_reader_get(self->run.messages, event->id, error)))
        return false;
    if (event->kind == EVENT_RECV && message && self->program->gaps.guesses_waits &&
        !guess_wait(self, builder, message, error))
        return false;
    if (!thread_advance(builder, event->time, error))
        return false;
    if (event->kind == EVENT_POST)
        return thread_post(builder, message, error);
    if (builder->call.meaning.kind == CALL_IS_WINDOW_SYNC)
        self->last_transfer = event->time;
    return thread_receive(builder, message, event->flags & EVENT_HAS_REQUEST, error);
}

/* The region and the state of one call begin at one time, in either order. */
static bool begin_call(CompiledThread *thread, bool is_region, Error *error) {
    ThreadBuilder *builder = &thread->builder;
    const TracedCall *call = &builder->call;
    if (is_in_call(builder) && call->from == builder->time && !call->has_waits &&
        (is_region ? !call->name : !call->activity))
        return true;
    if (!thread_begin_call(builder, error))
        return false;
    builder->call.has_sends = thread->outside_send != NO_MESSAGE;
    return true;
}

/* Some tracers write a blocking send just before its call. */
static void adopt_outside_send(CompiledThread *thread) {
    TracedCall *call = &thread->builder.call;
    if (thread->outside_send != NO_MESSAGE && call->blocking_send == NO_MESSAGE &&
        (call->activity == ACTIVITY_SEND || (call->meaning.traits & CALL_TRAIT_SENDS))) {
        call->blocking_send = thread->outside_send;
        thread->outside_send = NO_MESSAGE;
    }
    call->has_sends &= call->blocking_send != NO_MESSAGE || thread->outside_send == NO_MESSAGE;
}

/* MPI_Finalize waits for all ranks, if it returned after the last had entered. */
static bool end_finalize(Compiler *self, ThreadBuilder *thread, Error *error) {
    if (self->finalizing != self->info->rank_count || thread->call.part ||
        self->last_finalize <= thread->call.from)
        return true;
    Nanos end = thread->time;
    if (!thread_add_wait(thread, STEP_AWAIT_SIGNAL, self->finalize_signal, true, error))
        return false;
    thread->time = self->last_finalize;
    thread->call.has_ended = true;
    return thread_advance(thread, end, error);
}

static bool end_call(Compiler *self, ThreadBuilder *thread, Error *error) {
    TracedCall *call = &thread->call;
    if (!is_in_call(thread))
        return true;
    call->has_ended = true;
    if (call->meaning.kind == CALL_IS_FINALIZE)
        return end_finalize(self, thread, error);
    if (call->meaning.kind != CALL_IS_WINDOW_SYNC)
        return true;
    const CompiledRank *rank = rank_of(self, thread->rank);
    call->was_blocked |= self->last_transfer >= call->from;
    return call->part || call->has_waits || !rank->last_put || rank->last_put_time < call->from ||
           thread_add_wait(thread, STEP_AWAIT_MESSAGE, rank->last_put - 1, true, error);
}

static bool may_block(CallMeaning meaning) {
    return (meaning.traits & (CALL_TRAIT_SENDS | CALL_TRAIT_RECEIVES)) ||
           (meaning.kind != CALL_IS_OTHER && meaning.kind != CALL_IS_INIT);
}

static bool returns_at_once(CallMeaning meaning) {
    return (meaning.traits & CALL_TRAIT_STARTS) || meaning.kind == CALL_IS_ONE_SIDED ||
           meaning.kind == CALL_IS_COLLECTIVE_START;
}

static bool take_enter(Compiler *self, CompiledThread *thread, const Event *event, Error *error) {
    ThreadBuilder *builder = &thread->builder;
    TracedCall *call = &builder->call;
    CallMeaning meaning = self->meanings[event->name];
    bool joins_state = is_in_call(builder) && call->from == builder->time && !call->name;
    if (is_in_call(builder) && (call->name || (call->part && !joins_state) || !meaning.traits)) {
        call->depth++;
        return true;
    }
    thread->has_regions |= meaning.traits != 0;
    if (returns_at_once(meaning)) {
        thread->starting = meaning;
        call->has_ended = call->is_open && (joins_state || call->has_ended);
        return (meaning.traits & CALL_TRAIT_KINDS) != (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS) ||
               thread_add_unnamed_post(builder, error);
    }
    if (!may_block(meaning) && !joins_state)
        return true;
    if (!begin_call(thread, true, error))
        return false;
    call->name = event->name;
    call->meaning = meaning;
    adopt_outside_send(thread);
    if (meaning.kind != CALL_IS_FINALIZE || self->finalizing == self->info->rank_count)
        return true;
    self->finalizing++;
    self->last_finalize = event->time;
    return thread_add_step(builder, STEP_SIGNAL, self->finalize_signal, error);
}

static bool take_leave(Compiler *self, CompiledThread *thread, const Event *event, Error *error) {
    TracedCall *call = &thread->builder.call;
    self->one_sided_calls += thread->starting.kind == CALL_IS_ONE_SIDED;
    thread->starting = (CallMeaning){0};
    if (call->depth > 0 && (event->name == NAME_NONE || event->name != call->name)) {
        call->depth--;
        return true;
    }
    /* Where threads share a rank's states, a collective ends with its region. */
    bool ends = call->name ? event->name == NAME_NONE || event->name == call->name
                           : call->activity == ACTIVITY_COLLECTIVE && thread->has_regions &&
                                 call->from < event->time && self->program->gaps.has_threads;
    return !ends || end_call(self, &thread->builder, error);
}

/* Its steps run as a thread of their own, which the call that completes it waits for. */
static bool start_collective(Compiler *self, uint32_t number, const CollectivePart *part,
                             Error *error) {
    ThreadBuilder *thread = &thread_at(self, number)->builder;
    Program *program = self->program;
    uint32_t started, done;
    StepList steps = {0};
    if (!program_add_signal(program, 1, &started, error) ||
        !program_add_signal(program, 1, &done, error) ||
        !thread_add_step(thread, STEP_SIGNAL, started, error) ||
        !program_append(program, &steps, STEP_AWAIT_SIGNAL, started, error))
        return false;
    program_join(program, &steps, part->steps);
    return program_append(program, &steps, STEP_SIGNAL, done, error) &&
           program_add_thread(program, thread->rank, steps, error) &&
           (part->lacks_traffic ||
            event_queue_add(&self->completions, (QueueEntry){part->exit, done, number}, error));
}

static bool complete_collectives(Compiler *self, Nanos time, Error *error) {
    while (event_queue_next_time(&self->completions) <= time) {
        QueueEntry entry = event_queue_take(&self->completions);
        ThreadBuilder *thread = &thread_at(self, entry.subject)->builder;
        if (!thread_advance(thread, entry.time, error) ||
            !thread_add_wait(thread, STEP_AWAIT_SIGNAL, (uint32_t)entry.detail, true, error))
            return false;
    }
    return true;
}

static bool take_collective(Compiler *self, uint32_t number, const Event *event, Error *error) {
    static const CollectivePart unknown = {.lacks_traffic = true};
    CompiledThread *thread = thread_at(self, number);
    TracedCall *call = &thread->builder.call;
    const CollectivePart *part = self->next_part < self->info->collective_count
                                     ? (const CollectivePart *)self->parts.bytes + self->next_part++
                                     : &unknown;
    bool has_steps = part->kind >= PART_MODELLED, manages = self->meanings[event->name].manages;
    self->program->gaps.unmodelled_calls += part->lacks_traffic && !manages;
    count_sample(self, part->sends, part->bytes);
    if (part->nonblocking)
        return end_call(self, &thread->builder, error) &&
               (!has_steps || start_collective(self, number, part, error));
    if (!begin_call(thread, false, error))
        return false;
    call->activity = ACTIVITY_COLLECTIVE;
    call->part = has_steps ? part : NULL;
    call->meaning.manages = manages || part->kind == PART_IN_TRACE;
    call->has_sends |= !has_steps && part->all_entered;
    thread->operation = event->name;
    return true;
}

static bool take_state(Compiler *self, uint32_t number, const Event *event, Error *error) {
    CompiledThread *thread = thread_at(self, number);
    ThreadBuilder *builder = &thread->builder;
    TracedCall *call = &builder->call;
    if (event->activity == ACTIVITY_COLLECTIVE)
        return take_collective(self, number, event, error);

    /* A state is the whole rank's, so with several threads it may be that of another. */
    bool in_region = is_in_call(builder) && call->name;
    bool is_shared =
        thread->has_regions && thread_at(self, rank_of(self, event->rank)->first)->next;
    if (!activity_blocks((Activity)event->activity))
        return (in_region && (is_shared || (call->from == event->time && !call->activity))) ||
               end_call(self, builder, error);
    if (thread->starting.traits || (is_shared && !in_region))
        return end_call(self, builder, error);
    if (!in_region && !begin_call(thread, false, error))
        return false;
    call->activity = call->activity == ACTIVITY_COLLECTIVE ? call->activity : event->activity;
    call->peer = event->peer;
    adopt_outside_send(thread);
    return true;
}

static bool take_event(Compiler *self, uint32_t number, const Event *event, Error *error) {
    CompiledThread *thread = thread_at(self, number);
    ThreadBuilder *builder = &thread->builder;
    bool is_remote = event->thread == THREAD_REMOTE, has_message = event->id != MESSAGE_NONE;
    if (event->time > builder->time)
        thread->outside_send = NO_MESSAGE;
    if (event->kind == EVENT_POST || (event->kind == EVENT_RECV && !is_remote))
        return take_message_event(self, thread, event, error);
    if (!thread_advance(builder, event->time, error))
        return false;
    switch (event->kind) {
    case EVENT_SEND:
        return take_send(self, thread, event, error);
    case EVENT_RECV:
        return !has_message || take_remote_receive(self, builder, event, error);
    case EVENT_SENT:
        return !has_message || thread_complete_send(builder, (uint32_t)event->id, error);
    case EVENT_STATE:
        return take_state(self, number, event, error);
    case EVENT_ENTER:
        return take_enter(self, thread, event, error);
    case EVENT_LEAVE:
        return take_leave(self, thread, event, error);
    default:
        return true;
    }
}

static bool compile_event(Compiler *self, const Event *event, EventAnchor *anchor, Error *error) {
    *anchor = (EventAnchor){0};
    if (event->kind == EVENT_ARRIVE && event->id != MESSAGE_NONE)
        return true;
    if (!complete_collectives(self, event->time, error))
        return false;
    uint32_t number = event->thread == THREAD_REMOTE && event->peer >= 0
                          ? find_origin(self, event, error)
                          : find_thread(self, event, error);
    if (!number || !take_event(self, number, event, error))
        return false;
    *anchor = thread_anchor(&thread_at(self, number)->builder);
    return true;
}

static bool compile_events(Compiler *self, Scratch *anchors, Error *error) {
    Scan scan = {self->run.trace, self->run.progress, "Following the calls"};
    bool ok = true;
    for (const Event *event; ok && (event = scan_next(&scan, NANOS_NEVER, error));) {
        EventAnchor anchor;
        ok = compile_event(self, event, &anchor, error) &&
             (!anchors || scratch_append(anchors, &anchor, sizeof anchor, error));
    }
    return scan_end(&scan) && ok && complete_collectives(self, self->info->duration, error);
}

/* Whether its events end in a call that had not got what it was waiting for. A trace need not show
 * the return of a rank's last call. */
static bool ends_blocked(const Compiler *self, const CompiledThread *thread) {
    const TracedCall *call = &thread->builder.call;
    if (!is_in_call(&thread->builder) || call->meaning.kind == CALL_IS_FINALIZE)
        return false;
    if (call->activity == ACTIVITY_COLLECTIVE)
        return !call->part && !call->has_sends;
    if (call->has_waits || call->has_unmatched)
        return false;
    if (call->blocking_send == NO_MESSAGE || call->activity == ACTIVITY_WAIT)
        return !call->has_sends || call->blocking_send != NO_MESSAGE;
    Error ignored;
    const Message *message = message_reader_get(self->run.messages, call->blocking_send, &ignored);
    return message && message->receive == NANOS_NEVER && !(self->info->flags & TRACE_NO_RECEIVES);
}

static void describe_blocked(const Compiler *self, const CompiledThread *thread, char *text,
                             size_t size) {
    const TracedCall *call = &thread->builder.call;
    NameId name = call->activity == ACTIVITY_COLLECTIVE ? thread->operation : call->name;
    bool sends = call->blocking_send != NO_MESSAGE && call->activity != ACTIVITY_WAIT;
    Rank peer =
        sends ? program_message(self->program, call->blocking_send)->destination : call->peer;
    text_append(text, size, "%s%s in %s%.80s", text[0] ? "; " : "",
                program_rank_title(thread->builder.rank).text, name ? "" : "a ",
                name                                    ? names_text(self->info->names, name)
                : call->activity == ACTIVITY_COLLECTIVE ? "collective"
                : sends                                 ? "send"
                                                        : "wait");
    if (peer != RANK_NONE)
        text_append(text, size, " %s %s", sends ? "to" : "for", program_rank_title(peer).text);
    text_append(text, size, " since %s", nanos_brief(call->from).text);
}

static bool check_ending(const Compiler *self, Error *error) {
    char text[1024] = "";
    uint64_t count = 0;
    for (uint32_t rank = 0; rank <= self->info->rank_count; rank++)
        for (const CompiledThread *at = thread_at(self, self->ranks[rank].first); at;
             at = thread_at(self, at->next))
            if (ends_blocked(self, at) && ++count <= MOST_NAMED_RANKS)
                describe_blocked(self, at, text, sizeof text);
    if (count > MOST_NAMED_RANKS)
        text_append(text, sizeof text, "; and %s more",
                    number_grouped(count - MOST_NAMED_RANKS).text);
    return count == 0 ||
           FAIL(error,
                "the run ends in a deadlock or was cut short, with calls that never returned: %s",
                text);
}

static bool finish_threads(Compiler *self, Error *error) {
    self->program->gaps.unmodelled_calls += self->shows_transfers ? 0 : self->one_sided_calls;
    for (CompiledThread *at = self->threads; at < self->threads + self->thread_count; at++) {
        self->program->thread_time += (double)(at->builder.time - at->began);
        if (!thread_finish(&at->builder, error))
            return false;
    }
    return true;
}

static bool learn_names(Compiler *self, Error *error) {
    const Names *names = self->info->names;
    uint8_t *kinds = call_kinds_new(names, error);
    self->meanings = kinds ? memory_new(names_count(names), sizeof *self->meanings, error) : NULL;
    bool shows_waits = evidence_shows(self->run.evidence, ACTIVITY_WAIT);
    for (NameId id = 1; self->meanings && id < names_count(names); id++) {
        Span name = span_of(names_text(names, id));
        self->meanings[id] =
            (CallMeaning){kinds[id], (uint8_t)call_traits(name), collective_is_management(name)};
        shows_waits |= may_block(self->meanings[id]);
    }
    self->program->gaps.guesses_waits = !shows_waits && self->info->message_count > 0 &&
                                        evidence_shows(self->run.evidence, ACTIVITY_NONE);
    free(kinds);
    return self->meanings != NULL;
}

bool program_compile(const Trace *trace, const Model *model, const Progress *progress,
                     Program *program, LinkSpeed *speed, Scratch *anchors, Error *error) {
    const TraceInfo *info = trace_info(trace);
    if (info->duration > LONGEST_DELAY)
        return FAIL(error, "the run lasts more than 36 years");
    Compiler self = {{trace, model, progress},
                     info,
                     program,
                     .ranks = memory_new((size_t)info->rank_count + 1, sizeof *self.ranks, error),
                     .last_transfer = -1};
    bool ok = self.ranks && recorded_run_read(&self.run, program, error) &&
              learn_names(&self, error) &&
              collective_steps_make(&self.run, program, &self.parts, error) &&
              program_add_signal(program, info->rank_count, &self.finalize_signal, error) &&
              compile_events(&self, anchors, error) && check_ending(&self, error) &&
              finish_threads(&self, error);
    *speed = self.run.speed;
    for (size_t i = 0; i < self.thread_count; i++)
        thread_free(&self.threads[i].builder);
    recorded_run_close(&self.run);
    event_queue_free(&self.completions);
    scratch_free(&self.parts);
    map_free(&self.thread_numbers);
    free(self.threads);
    free(self.ranks);
    free(self.meanings);
    return ok;
}
