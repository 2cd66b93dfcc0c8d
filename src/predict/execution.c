/* Each thread runs ahead on a clock of its own until it needs a time that is not known yet. Only
 * link sharing goes in the order of time: flows enter it as they start, and each one that ends
 * wakes the threads that wait for it. Those cannot start a flow in the past. */
#include "predict/execution.h"

#include "base/event_queue.h"
#include "base/memory.h"
#include "predict/bursts.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS_PER_REPORT = 1 << 14,
    WORK_OF_STEP = 3, /* in hops that link sharing visits */
    CALLS_IN_A_ROW = 16,
    MOST_NAMED_IN_CYCLE = 6,
    MOST_RELEASE_WORK = 1 << 26, /* threads looked at, before all messages are released at once */
};

#define SHARE_OF_SINGLE_CALLS 0.125

/* The part of a message that a flow carries. FLOW_HOP is all of it, over one link. */
enum { FLOW_WHOLE, FLOW_HEAD, FLOW_REST, FLOW_HOP };

enum { IS_SENT = 1, IS_POSTED = 2, HAS_ARRIVED = 4 };

/* Threads are numbered from 1 in these three. */
typedef struct {
    Nanos sent; /* or when its head arrived, if that goes first */
    Nanos posted, arrival;
    uint32_t waiters;
    uint32_t flags;
} MessageProgress;

typedef struct {
    Nanos time;
    uint32_t raised, waiters;
} SignalProgress;

typedef struct {
    Nanos time;    /* the delay of `step` has been added */
    Nanos entered; /* its current call */
    float drift;   /* the summed error of its latest calls in a row */
    uint32_t calls;
    StepId step;   /* 0 once it has ended */
    uint32_t next; /* in the list that it is in: of those that can run, or wait for one thing */
} ThreadProgress;

typedef struct {
    const Program *program;
    const Conditions *conditions;
    ExecutionRequest request;
    ExecutionResult result;
    Scratch messages, signals, threads;
    uint32_t runnable, unfinished;
    StepId last_call;
    EventQueue starts; /* of flows: the node, the message, and which part of it */
    Sharing *sharing;
    Shapers shapers; /* unused if there are no bursts */
    uint64_t flows;  /* under way */
    uint64_t steps, report_at;
} Execution;

static inline MessageProgress *message_at(const Execution *self, uint32_t message) {
    return (MessageProgress *)self->messages.bytes + message;
}

static inline ThreadProgress *thread_at(const Execution *self, uint32_t number) {
    return (ThreadProgress *)self->threads.bytes + (number - 1);
}

static inline Nanos after(Nanos time, Nanos delay) {
    return LESSER(time + delay, NANOS_LIMIT);
}

/* They try their steps again, and go back to waiting if they need more. */
static inline void wake(Execution *self, uint32_t *waiters) {
    while (*waiters) {
        uint32_t number = *waiters;
        *waiters = thread_at(self, number)->next;
        thread_at(self, number)->next = self->runnable;
        self->runnable = number;
    }
}

static inline bool goes_head_first(const Execution *self, const ProgramMessage *message) {
    return self->conditions->costs.sends_head && !self->conditions->forwards &&
           (message->flags & MESSAGE_NEEDS_POST) &&
           message->bytes > self->program->protocol.rendezvous_bytes;
}

static inline uint64_t bytes_of_part(const Execution *self, const ProgramMessage *message,
                                     uint32_t part) {
    uint64_t head = self->program->protocol.rendezvous_bytes;
    if (part == FLOW_HOP)
        return conditions_hop_bytes(self->conditions, message);
    return part == FLOW_WHOLE ? message->bytes : part == FLOW_HEAD ? head : message->bytes - head;
}

static void arrive(Execution *self, uint32_t id, Nanos time) {
    MessageProgress *progress = message_at(self, id);
    progress->arrival = time;
    progress->flags |= HAS_ARRIVED;
    if (program_message(self->program, id)->flags & MESSAGE_ARRIVES)
        self->result.duration = GREATER(self->result.duration, time);
    wake(self, &progress->waiters);
}

/* The latency comes before the bytes. A message that uses no link has only one part. */
static bool start_flow(Execution *self, uint32_t id, uint32_t part, Nanos time, Error *error) {
    const Conditions *conditions = self->conditions;
    const ProgramMessage *message = program_message(self->program, id);
    bool bypasses = conditions_bypass(conditions, message);
    NodeId from = placement_node(&conditions->model.placement, message->source);
    if (!bypasses && conditions->forwards)
        return event_queue_add(&self->starts, (QueueEntry){time, from, id, FLOW_HOP}, error);
    if (bypasses || !conditions->unlimited)
        time = after(time, conditions_latency(conditions, message));
    if (bypasses)
        time = after(time, link_wire_time(conditions->costs.speed.host_bandwidth, message->bytes));
    else if (message->bytes > 0 && !conditions->unlimited)
        return event_queue_add(&self->starts, (QueueEntry){time, from, id, part}, error);
    arrive(self, id, time);
    return true;
}

static inline bool uses_links(const Execution *self, const ProgramMessage *message) {
    return !self->conditions->unlimited && !conditions_bypass(self->conditions, message);
}

/* Starts a message, or the rest of it, if it has been sent and needs no further post. */
static inline bool start_if_matched(Execution *self, uint32_t id, Error *error) {
    const ProgramMessage *message = program_message(self->program, id);
    MessageProgress *progress = message_at(self, id);
    wake(self, &progress->waiters);
    if (!(progress->flags & IS_SENT) ||
        ((message->flags & MESSAGE_NEEDS_POST) && !(progress->flags & IS_POSTED)))
        return true;
    bool has_head = goes_head_first(self, message) && uses_links(self, message);
    return start_flow(self, id, has_head ? FLOW_REST : FLOW_WHOLE,
                      GREATER(progress->sent, progress->posted), error);
}

static inline bool mark_sent(Execution *self, uint32_t id, Nanos time, Error *error) {
    message_at(self, id)->sent = time;
    message_at(self, id)->flags |= IS_SENT;
    return start_if_matched(self, id, error);
}

static inline bool send(Execution *self, uint32_t id, Nanos time, Error *error) {
    const ProgramMessage *message = program_message(self->program, id);
    return goes_head_first(self, message) && uses_links(self, message)
               ? start_flow(self, id, FLOW_HEAD, time, error)
               : mark_sent(self, id, time, error);
}

static inline bool post(Execution *self, uint32_t id, Nanos time, Error *error) {
    MessageProgress *progress = message_at(self, id);
    if (!(program_message(self->program, id)->flags & MESSAGE_NEEDS_POST) ||
        (progress->flags & IS_POSTED))
        return true;
    progress->posted = time;
    progress->flags |= IS_POSTED;
    return start_if_matched(self, id, error);
}

static inline void raise_signal(Execution *self, uint32_t number, Nanos time) {
    SignalProgress *signal = (SignalProgress *)self->signals.bytes + number;
    signal->time = GREATER(signal->time, time);
    if (++signal->raised == ((const uint32_t *)self->program->signals.bytes)[number])
        wake(self, &signal->waiters);
}

/* When a step that waits for a message can go on, or NANOS_NEVER if that is not known yet. */
static inline Nanos message_ready(const Execution *self, const Step *step) {
    const MessageProgress *progress = message_at(self, step->subject);
    Nanos arrival = progress->flags & HAS_ARRIVED ? progress->arrival : NANOS_NEVER;
    if (step->kind == STEP_AWAIT_MESSAGE)
        return arrival;
    const ProgramMessage *message = program_message(self->program, step->subject);
    if (!(message->flags & MESSAGE_NEEDS_POST))
        return step->kind == STEP_PROBE || (message->flags & MESSAGE_BLOCKS_SENDER) ? arrival : 0;
    if (step->kind == STEP_AWAIT_SENT &&
        !(self->conditions->costs.buffers_sends && uses_links(self, message)))
        return arrival;

    /* A probe needs only the envelope, and a buffered send only the receiver's answer to it. */
    uint32_t needed = step->kind == STEP_PROBE ? IS_SENT : IS_SENT | IS_POSTED;
    if (~progress->flags & needed)
        return NANOS_NEVER;
    Nanos time =
        step->kind == STEP_PROBE ? progress->sent : GREATER(progress->sent, progress->posted);
    return self->conditions->unlimited ? time
                                       : after(time, conditions_latency(self->conditions, message));
}

/* Whether the thread can go on. If not, it is listed with what it waits for. */
static inline bool await(Execution *self, uint32_t number, const Step *step) {
    ThreadProgress *thread = thread_at(self, number);
    uint32_t *waiters;
    Nanos ready;
    if (step->kind == STEP_AWAIT_SIGNAL) {
        SignalProgress *signal = (SignalProgress *)self->signals.bytes + step->subject;
        uint32_t needed = ((const uint32_t *)self->program->signals.bytes)[step->subject];
        ready = signal->raised >= needed ? signal->time : NANOS_NEVER;
        waiters = &signal->waiters;
    } else {
        ready = message_ready(self, step);
        waiters = &message_at(self, step->subject)->waiters;
    }
    if (ready != NANOS_NEVER) {
        thread->time = GREATER(thread->time, ready);
        return true;
    }
    thread->next = *waiters;
    *waiters = number;
    return false;
}

static inline void go_to(Execution *self, ThreadProgress *thread, StepId step) {
    thread->step = step;
    if (step) {
        thread->time = after(thread->time, program_step(self->program, step)->delay);
        return;
    }
    self->result.duration = GREATER(self->result.duration, thread->time);
    self->unfinished--;
}

/* Which of a thread's calls takes up a delay is often chance, so the errors of calls in a row may
 * cancel. Single calls count a little too, as they tell the latency from the link speed. */
static inline void end_call(Execution *self, ThreadProgress *thread, const Step *step) {
    float error = (float)(thread->time - thread->entered) - step->recorded;
    float before = thread->drift, drift = before + error;
    self->result.call_error += SHARE_OF_SINGLE_CALLS * (double)fabsf(error) +
                               (1 - SHARE_OF_SINGLE_CALLS) * (double)(fabsf(drift) - fabsf(before));
    thread->drift = ++thread->calls % CALLS_IN_A_ROW == 0 ? 0 : drift;
}

static bool run_thread(Execution *self, uint32_t number, Error *error) {
    ThreadProgress *thread = thread_at(self, number);
    for (bool ok = true; thread->step; self->steps++) {
        const Step *step = program_step(self->program, thread->step);
        switch (step->kind) {
        case STEP_NOTHING:
            break;
        case STEP_CALL:
            if (thread->step > self->last_call)
                return true;
            thread->entered = thread->time;
            break;
        case STEP_RETURN:
            end_call(self, thread, step);
            break;
        case STEP_SEND:
            ok = send(self, step->subject, thread->time, error);
            break;
        case STEP_POST:
            ok = post(self, step->subject, thread->time, error);
            break;
        case STEP_SIGNAL:
            raise_signal(self, step->subject, thread->time);
            break;
        default:
            if (!await(self, number, step))
                return true;
        }
        if (!ok)
            return false;
        if (self->request.times)
            ((Nanos *)self->request.times->bytes)[thread->step - 1] = thread->time;
        go_to(self, thread, step->next);
    }
    return true;
}

static bool enter_flow(Execution *self, QueueEntry start, Error *error) {
    const ProgramMessage *message = program_message(self->program, start.subject);
    const Placement *placement = &self->conditions->model.placement;
    Route route = route_between(placement->network, (NodeId)start.detail,
                                placement->node_of[message->destination]);
    if (start.kind == FLOW_HOP && route_next(&route, &(ChannelId){0}))
        route.to = route.at;
    Flow flow = {(uint64_t)start.kind << 32 | start.subject,
                 bytes_of_part(self, message, start.kind),
                 route.from,
                 route.to,
                 start.time,
                 NANOS_NEVER,
                 .needs_no_changes = true};
    if (!self->conditions->costs.ignores_hops)
        flow.weight = 1.0F / (float)network_hops(route.network, flow.from, flow.to);
    if (self->shapers.channels)
        shapers_start(&self->shapers, &flow);
    self->flows++;
    return sharing_add(self->sharing, &flow, error);
}

static bool end_flow(Execution *self, const FlowResult *result, Error *error) {
    uint32_t id = (uint32_t)result->flow.key, part = (uint32_t)(result->flow.key >> 32);
    const Placement *placement = &self->conditions->model.placement;
    self->flows--;
    if (self->shapers.channels)
        shapers_end(&self->shapers, result);
    if (part == FLOW_HEAD)
        return mark_sent(self, id, result->end, error);
    if (result->flow.to == placement->node_of[program_message(self->program, id)->destination]) {
        arrive(self, id, result->end);
        return true;
    }
    return event_queue_add(&self->starts, (QueueEntry){result->end, result->flow.to, id, FLOW_HOP},
                           error);
}

/* Goes on to the next flow that ends, or else to those that start next. */
static bool advance_network(Execution *self, Error *error) {
    Nanos until = event_queue_next_time(&self->starts);
    const FlowResult *result;
    Next next = sharing_next(self->sharing, until, &result, error);
    if (next == NEXT_ITEM)
        return end_flow(self, result, error);
    while (next == NEXT_END && event_queue_next_time(&self->starts) == until)
        if (!enter_flow(self, event_queue_take(&self->starts), error))
            return false;
    return next != NEXT_FAILED;
}

/* Runs until no thread and no flow can go on. */
static bool run_until_still(Execution *self, Error *error) {
    for (;;) {
        if (self->steps >= self->report_at) {
            self->report_at = self->steps + STEPS_PER_REPORT;
            uint64_t total = program_step_count(self->program);
            if (!progress_step(self->request.progress, self->request.stage,
                               LESSER(self->steps, total), total, error))
                return false;
        }
        uint32_t number = self->runnable;
        if (number) {
            self->runnable = thread_at(self, number)->next;
            if (!run_thread(self, number, error))
                return false;
        } else if (self->flows == 0 && event_queue_next_time(&self->starts) == NANOS_NEVER) {
            return true;
        } else if (!advance_network(self, error)) {
            return false;
        } else {
            self->report_at -= self->report_at > 0;
        }
    }
}

/* The step at which a thread is blocked, if that waits for a message. */
static const Step *awaited_message(const Execution *self, uint32_t number) {
    StepId id = thread_at(self, number)->step;
    const Step *step = id ? program_step(self->program, id) : NULL;
    return step && step->kind != STEP_AWAIT_SIGNAL ? step : NULL;
}

static bool release(Execution *self, Program *program, uint32_t id, Error *error) {
    ProgramMessage *message = program_message(program, id);
    if (!(message->flags & MESSAGE_NEEDS_POST) || (message_at(self, id)->flags & IS_POSTED))
        return true;
    message->flags &= 15 & ~MESSAGE_NEEDS_POST;
    program->gaps.released_messages++;
    return start_if_matched(self, id, error);
}

/* Releases the messages that have been sent, and hold up a thread for lack of a post. */
static bool release_held(Execution *self, Program *program, uint64_t *work, Error *error) {
    uint32_t count = program_thread_count(program);
    bool ok = true;
    if ((*work += count) > MOST_RELEASE_WORK)
        for (uint32_t id = 0; ok && id < program_message_count(program); id++)
            ok = release(self, program, id, error);
    for (uint32_t number = 1; ok && number <= count; number++) {
        const Step *step = awaited_message(self, number);
        if (step && (message_at(self, step->subject)->flags & IS_SENT))
            ok = release(self, program, step->subject, error);
    }
    return ok;
}

/* By rank_number, the rank whose message it waits for, from 1. */
static uint32_t *find_awaited_ranks(const Execution *self, uint32_t *start, Error *error) {
    uint32_t rank_count = self->conditions->model.placement.rank_count;
    uint32_t *awaited = memory_new((size_t)rank_count + 1, sizeof *awaited, error);
    for (uint32_t number = program_thread_count(self->program); awaited && number > 0; number--) {
        const Step *step = awaited_message(self, number);
        if (!step)
            continue;
        *start = rank_number(program_thread(self->program, number - 1)->rank, rank_count);
        awaited[*start] =
            rank_number(program_message(self->program, step->subject)->source, rank_count) + 1;
    }
    return awaited;
}

static bool fail_in_deadlock(const Execution *self, Error *error) {
    uint32_t count = self->conditions->model.placement.rank_count, at = 0;
    uint32_t *awaited = find_awaited_ranks(self, &at, error);
    if (!awaited)
        return false;

    /* Going on for as many steps as there are ranks leads into the cycle. */
    for (uint32_t i = 0; i <= count && awaited[at] && awaited[awaited[at] - 1]; i++)
        at = awaited[at] - 1;
    char text[512] = "";
    for (uint32_t i = 0, first = at;
         awaited[at] && i < MOST_NAMED_IN_CYCLE && (i == 0 || at != first);
         i++, at = awaited[at] - 1)
        text_append(text, sizeof text, "%s%s waits for a message from %s", i ? "; " : "",
                    program_rank_title(rank_of_number(at, count)).text,
                    program_rank_title(rank_of_number(awaited[at] - 1, count)).text);
    free(awaited);
    return FAIL(error,
                "its calls deadlock in the order in which they were recorded, so messages or "
                "collectives may be matched wrongly: %s",
                text[0] ? text : "ranks wait for one another in different collectives");
}

static bool begin(Execution *self, Error *error) {
    const Program *program = self->program;
    size_t messages = program_message_count(program);
    size_t signals = program->signals.size / sizeof(uint32_t);
    uint32_t threads = self->unfinished = program_thread_count(program);
    self->last_call =
        self->request.sample_only && program->sample_end ? program->sample_end : UINT32_MAX;
    const Network *network = self->conditions->model.placement.network;
    const MessageCosts *costs = &self->conditions->costs;
    self->sharing = sharing_new(network, costs->speed.bandwidth, messages, error);
    self->shapers = (Shapers){network, costs->speed.bandwidth, costs->burst};
    if (!self->sharing ||
        (costs->burst > 0 && !(self->shapers.channels = memory_new(
                                   network->channel_slots, sizeof(ChannelCredit), error))) ||
        !scratch_resize(&self->messages, messages * sizeof(MessageProgress), error) ||
        !scratch_resize(&self->signals, signals * sizeof(SignalProgress), error) ||
        !scratch_resize(&self->threads, threads * sizeof(ThreadProgress), error) ||
        (self->request.times &&
         !scratch_resize(self->request.times, program_step_count(program) * sizeof(Nanos), error)))
        return false;
    for (uint32_t number = threads; number > 0; number--) {
        go_to(self, thread_at(self, number), program_thread(program, number - 1)->first);
        thread_at(self, number)->next = self->runnable;
        self->runnable = number;
    }
    return true;
}

static bool list_arrivals(const Execution *self, Scratch *arrivals, Error *error) {
    size_t count = program_message_count(self->program);
    if (!scratch_resize(arrivals, count * sizeof(Nanos), error))
        return false;
    for (uint32_t id = 0; id < count; id++)
        ((Nanos *)arrivals->bytes)[id] = message_at(self, id)->arrival;
    return true;
}

/* `releasable` is the program itself, or NULL. */
static bool execute(Execution *self, Program *releasable, ExecutionResult *result, Error *error) {
    bool ok = begin(self, error) && run_until_still(self, error);
    for (uint64_t work = 0; ok && self->unfinished > 0 && self->last_call == UINT32_MAX;) {
        uint64_t released = self->program->gaps.released_messages;
        ok = (!releasable || release_held(self, releasable, &work, error)) &&
             (self->program->gaps.released_messages > released || fail_in_deadlock(self, error)) &&
             run_until_still(self, error);
    }
    ok = ok && (self->result.duration < NANOS_LIMIT || self->request.sample_only ||
                FAIL(error, "the run would last more than 146 years"));
    ok = ok && (!self->request.arrivals || list_arrivals(self, self->request.arrivals, error));
    *result = self->result;
    result->work = ok ? self->steps * WORK_OF_STEP + sharing_work_done(self->sharing) : 0;
    sharing_free(self->sharing);
    free(self->shapers.channels);
    event_queue_free(&self->starts);
    scratch_free(&self->messages);
    scratch_free(&self->signals);
    scratch_free(&self->threads);
    return ok;
}

bool program_execute(const Program *program, const Conditions *conditions, ExecutionRequest request,
                     ExecutionResult *result, Error *error) {
    return execute(&(Execution){program, conditions, request}, NULL, result, error);
}

/* A message that is released starts late, so the times come from a second run. */
bool program_execute_first(Program *program, const Conditions *conditions, ExecutionRequest request,
                           ExecutionResult *result, Error *error) {
    return execute(&(Execution){program, conditions, request}, program, result, error) &&
           (program->gaps.released_messages == 0 ||
            program_execute(program, conditions, request, result, error));
}
