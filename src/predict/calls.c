#include "predict/calls.h"

/* Polls this close together are a loop that does nothing else. */
enum { POLL_GAP = 50000 };

static Step *step_at(const ThreadBuilder *self, StepId step) {
    return program_step(self->program, step);
}

static StepId append(ThreadBuilder *self, StepKind kind, uint32_t subject, Error *error) {
    StepId step = program_append(self->program, &self->steps, kind, subject, error);
    if (step)
        step_set_delay(step_at(self, step), self->work);
    self->work = 0;
    return step;
}

bool thread_advance(ThreadBuilder *thread, Nanos time, Error *error) {
    if (time <= thread->time)
        return true;
    if (thread->call.has_ended && !thread_finish_call(thread, error))
        return false;
    thread->work += thread->call.is_open ? 0 : time - thread->time;
    thread->time = time;
    return true;
}

EventAnchor thread_anchor(const ThreadBuilder *thread) {
    const TracedCall *call = &thread->call;
    if (call->has_ended || call->has_waits)
        return (EventAnchor){0, call->exit};
    return (EventAnchor){call->is_open ? thread->time - call->from : thread->work,
                         thread->steps.last};
}

static bool polls(const TracedCall *call) {
    return call->meaning.kind == CALL_IS_TEST || call->meaning.kind == CALL_IS_POLL;
}

bool thread_begin_call(ThreadBuilder *thread, Error *error) {
    if (!thread_finish_call(thread, error))
        return false;
    thread->call = (TracedCall){.is_open = true,
                                .peer = RANK_NONE,
                                .from = thread->time,
                                .entry = append(thread, STEP_CALL, 0, error),
                                .blocking_send = NO_MESSAGE};
    return thread->call.entry &&
           (thread->call.exit = program_new_step(thread->program, STEP_RETURN, 0, error));
}

/* Finishes the call so far, and begins the rest of it. */
static bool split_call(ThreadBuilder *self, Error *error) {
    TracedCall whole = self->call;
    if (!thread_begin_call(self, error))
        return false;
    self->call.activity = whole.activity;
    self->call.meaning = whole.meaning;
    self->call.name = whole.name;
    self->call.peer = whole.peer;
    self->call.depth = whole.depth;
    return true;
}

bool thread_add_step(ThreadBuilder *thread, StepKind kind, uint32_t subject, Error *error) {
    const TracedCall *call = &thread->call;
    bool has_begun = call->from < thread->time || call->has_waits ||
                     (kind == STEP_SEND && call->blocking_send != NO_MESSAGE);
    if (call->has_ended ? !thread_finish_call(thread, error)
                        : call->is_open && has_begun && !split_call(thread, error))
        return false;
    thread->call.has_sends |= call->is_open && kind == STEP_SEND;
    if (kind == STEP_SEND) {
        thread->empty.first = 0;
        thread->assumed = (StepList){0};
    }
    return append(thread, kind, subject, error);
}

static bool ensure_call(ThreadBuilder *self, Error *error) {
    if (self->call.is_open)
        return true;
    bool ok = thread_begin_call(self, error);
    self->call.has_ended = ok;
    return ok;
}

/* Takes the time out of the empty calls, up to the step `last`, as they were only waiting. Returns
 * how long they had taken. */
static Nanos collapse_empty_calls(ThreadBuilder *self, StepId last) {
    Nanos time = 0;
    for (StepId id = self->empty.first; id != last;) {
        id = step_at(self, id)->next;
        Step *step = step_at(self, id);
        time += (Nanos)step->delay;
        step->delay = 0;
        if (step->kind == STEP_RETURN)
            step->recorded = 0;
    }
    self->program->gaps.unexplained_time -= self->empty.unexplained;
    self->empty.first = 0;
    return time;
}

static bool continues_polling(const ThreadBuilder *self) {
    return self->empty.first && self->call.from - self->empty.to <= POLL_GAP;
}

bool thread_add_wait(ThreadBuilder *thread, StepKind kind, uint32_t subject, bool was_blocked,
                     Error *error) {
    TracedCall *call = &thread->call;
    if (!ensure_call(thread, error))
        return false;
    if (!call->has_waits && (polls(call) || !call->activity) && continues_polling(thread)) {
        call->from -= collapse_empty_calls(thread, call->entry);
        was_blocked = true;
    }
    StepId step = append(thread, kind, subject, error);
    call->first_wait = call->has_waits ? call->first_wait : step;
    call->has_waits = true;
    call->was_blocked |= was_blocked;
    return step != 0;
}

bool thread_complete_send(ThreadBuilder *thread, uint32_t message, Error *error) {
    unsigned flags = program_message(thread->program, message)->flags;
    thread->call.has_sends |= thread->call.is_open;
    return !(flags & (MESSAGE_NEEDS_POST | MESSAGE_BLOCKS_SENDER)) ||
           thread_add_wait(thread, STEP_AWAIT_SENT, message, true, error);
}

/* No trace names the message that a probe found. It is taken to be the next that the thread posts
 * or receives, from the probe's peer if it has one. */
static void resolve_probe(ThreadBuilder *self, const Message *message) {
    const EmptyCalls *empty = &self->empty;
    if (!empty->first || !empty->probe || message->send > empty->to ||
        (empty->peer != RANK_NONE && empty->peer != message->source))
        return;
    StepId exit = step_at(self, empty->probe)->next;
    step_set(step_at(self, empty->probe), STEP_PROBE, (uint32_t)message->id);
    float time = (float)collapse_empty_calls(self, exit);
    step_at(self, exit)->recorded = time;
}

bool thread_add_unnamed_post(ThreadBuilder *thread, Error *error) {
    if (!thread_add_step(thread, STEP_NOTHING, 0, error))
        return false;
    StepList *posts = &thread->unnamed_posts;
    if (posts->first)
        step_at(thread, posts->last)->subject = thread->steps.last;
    else
        posts->first = thread->steps.last;
    posts->last = thread->steps.last;
    return true;
}

bool thread_post(ThreadBuilder *thread, const Message *message, Error *error) {
    thread->unnamed_posts = (StepList){0};
    if (!message)
        return true;
    if (thread->call.has_ended && !thread_finish_call(thread, error))
        return false;

    /* A matched probe posts the receive of the message that it has found. */
    if (thread->call.is_open && call_probes((CallKind)thread->call.meaning.kind) &&
        message->send <= thread->time &&
        !thread_add_wait(thread, STEP_PROBE, (uint32_t)message->id, true, error))
        return false;
    resolve_probe(thread, message);
    ProgramMessage *posted = program_message(thread->program, (uint32_t)message->id);
    posted->flags |= MESSAGE_HAS_POST;
    return !(posted->flags & MESSAGE_NEEDS_POST) ||
           thread_add_step(thread, STEP_POST, (uint32_t)message->id, error);
}

/* The step that stands for the oldest open MPI_Irecv, if this call can complete one; or 0. */
static StepId take_unnamed_post(ThreadBuilder *self, bool has_request) {
    StepId step = self->unnamed_posts.first;
    if (!step || ((self->call.meaning.traits & CALL_TRAIT_RECEIVES) && !has_request))
        return 0;
    self->unnamed_posts.first = step_at(self, step)->subject;
    return step;
}

/* A receive with no `post` is posted at an MPI_Irecv, or else at the entry of its own call. */
static bool add_missing_post(ThreadBuilder *self, uint32_t message, bool has_request,
                             Error *error) {
    StepId step = take_unnamed_post(self, has_request), entry = self->call.entry;
    if (!(program_message(self->program, message)->flags & MESSAGE_NEEDS_POST))
        return true;
    if (step) {
        step_set(step_at(self, step), STEP_POST, message);
        return true;
    }
    if (!(step = program_new_step(self->program, STEP_POST, message, error)))
        return false;
    step_at(self, step)->next = step_at(self, entry)->next;
    step_at(self, entry)->next = step;
    self->steps.last = self->steps.last == entry ? step : self->steps.last;
    return true;
}

bool thread_receive(ThreadBuilder *thread, const Message *message, bool has_request, Error *error) {
    TracedCall *call = &thread->call;
    if (!ensure_call(thread, error))
        return false;
    if (!message) {
        take_unnamed_post(thread, has_request);
        call->has_unmatched = true;
        return true;
    }
    uint32_t id = (uint32_t)message->id;
    if (!(program_message(thread->program, id)->flags & MESSAGE_HAS_POST)) {
        resolve_probe(thread, message);
        if (!add_missing_post(thread, id, has_request, error))
            return false;
    }
    call->bytes += message->bytes;
    bool was_blocked =
        (recorded_run_record(thread->run, id)->flags & EVIDENCE_AWAITED) ||
        recorded_run_earliest_arrival(thread->run, thread->program, message) > call->from;
    return thread_add_wait(thread, STEP_AWAIT_MESSAGE, id, was_blocked, error);
}

/* The sends that the last Waitall was assumed to complete belong to this call instead. */
static bool take_over_assumed_sends(ThreadBuilder *self, Error *error) {
    StepList assumed = self->assumed;
    self->assumed = (StepList){0};
    for (StepId id = assumed.first; id && id <= assumed.last; id++) {
        uint32_t message = step_at(self, id)->subject;
        step_set(step_at(self, id), STEP_NOTHING, 0);
        if (!thread_complete_send(self, message, error))
            return false;
    }
    return true;
}

/* Where sends have no requests, a Waitall completes all that it can have completed, and a Wait that
 * received nothing completes the oldest. */
static bool complete_untracked_sends(ThreadBuilder *self, Error *error) {
    const TracedCall *call = &self->call;
    bool all = call->meaning.traits & CALL_TRAIT_COMPLETES_MANY;
    bool has_received = call->has_waits || call->has_unmatched;
    if (polls(call) || !call_completes_requests((CallKind)call->meaning.kind) ||
        (has_received && !all))
        return true;
    if (self->untracked.size == 0)
        return has_received || take_over_assumed_sends(self, error);
    StepId first = (StepId)program_step_count(self->program) + 1;
    size_t count = self->untracked.size / sizeof(uint32_t);
    do {
        uint32_t message = ((const uint32_t *)self->untracked.bytes)[self->first_untracked];
        if ((program_message(self->program, message)->flags & MESSAGE_NEEDS_POST) &&
            recorded_run_record(self->run, message)->posted > self->time)
            break;
        if (!thread_complete_send(self, message, error))
            return false;
    } while (++self->first_untracked < count && all);
    if (self->first_untracked == count)
        self->untracked.size = self->first_untracked = 0;
    if (has_received)
        self->assumed = (StepList){first, (StepId)program_step_count(self->program)};
    return true;
}

/* Notes a call that completed nothing, and leaves it a spare step in case it found a message. */
static bool add_empty_call(ThreadBuilder *self, double unexplained, Error *error) {
    const TracedCall *call = &self->call;
    bool may_probe = call_probes((CallKind)call->meaning.kind) ||
                     (!call->meaning.traits && call->activity == ACTIVITY_WAIT);
    if (!may_probe && !polls(call)) {
        self->empty.first = 0;
        return true;
    }
    if (!polls(call) || !continues_polling(self))
        self->empty = (EmptyCalls){call->entry, .from = call->from};
    self->empty.to = self->time;
    self->empty.peer = call->peer;
    self->empty.unexplained += unexplained;
    self->empty.probe = may_probe ? append(self, STEP_NOTHING, 0, error) : 0;
    return !may_probe || self->empty.probe;
}

static void add_unexplained(const ThreadBuilder *self, Nanos time) {
    self->program->gaps.unexplained_time += (double)GREATER(time, 0);
}

/* Adds a collective's steps. Returns the time that follows them. */
static Nanos add_part(ThreadBuilder *self) {
    const TracedCall *call = &self->call;
    const CollectivePart *part = call->part;
    program_join(self->program, &self->steps, part->steps);
    if (part->lacks_traffic && !call->meaning.manages)
        add_unexplained(self, part->own_time);
    bool had_transfers = call->meaning.kind == CALL_IS_WINDOW_SYNC && call->was_blocked;
    return had_transfers ? LESSER(part->own_time, longest_own_time(0)) : part->own_time;
}

bool thread_finish_call(ThreadBuilder *thread, Error *error) {
    TracedCall *call = &thread->call;
    if (!call->is_open)
        return true;
    if ((call->blocking_send != NO_MESSAGE &&
         !thread_complete_send(thread, call->blocking_send, error)) ||
        !complete_untracked_sends(thread, error))
        return false;
    Nanos length = thread->time - call->from, kept = 0;
    if (call->part) {
        kept = add_part(thread);
    } else if (call->has_waits) {
        /* A call that had nothing to wait for still took a while. */
        if (!call->was_blocked || call->has_unmatched)
            step_set_delay(step_at(thread, call->first_wait),
                           call->has_unmatched ? length
                                               : LESSER(length, longest_own_time(call->bytes)));
        add_unexplained(thread, call->has_unmatched ? length - longest_own_time(call->bytes) : 0);
    } else {
        kept = length;
        bool is_own_work = call->meaning.manages || call->meaning.kind == CALL_IS_FINALIZE ||
                           (call->has_sends && call->activity != ACTIVITY_WAIT);
        Nanos excess = is_own_work ? 0 : polls(call) ? length : length - longest_own_time(0);
        add_unexplained(thread, excess);
        if (!call->has_sends && !call->has_unmatched &&
            !add_empty_call(thread, (double)GREATER(excess, 0), error))
            return false;
    }
    if (call->part || call->has_waits || call->has_sends || call->has_unmatched)
        thread->empty.first = 0;
    step_set_delay(step_at(thread, call->exit), kept);
    step_at(thread, call->exit)->recorded = (float)length;
    program_join(thread->program, &thread->steps, (StepList){call->exit, call->exit});
    *call = (TracedCall){0};
    return true;
}

bool thread_finish(ThreadBuilder *thread, Error *error) {
    return thread_finish_call(thread, error) && append(thread, STEP_NOTHING, 0, error) &&
           program_add_thread(thread->program, thread->rank, thread->steps, error);
}

void thread_free(ThreadBuilder *thread) {
    scratch_free(&thread->untracked);
}
