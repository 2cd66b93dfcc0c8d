/* A send blocks until its message has arrived. So a node has one message on the way at most, and
 * whether a message has arrived follows from how far its sender has come: none need be stored.
 * As in the table format, a `Node` here is a rank. */
#include "tools/generate/simulation.h"

#include "base/event_queue.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/random.h"
#include "flight/sharing.h"
#include "network/topologies/cartesian.h"

#include <math.h>
#include <stdlib.h>

enum {
    TAGS_PER_PHASE = 100,
    COPY_SPEEDUP = 4, /* a copy within a node is this many times as fast as a link */
    HANG_SHARE = 5,   /* a run that deadlocks is killed after a further fifth of its time */
};

#define NO_NODE UINT32_MAX

/* What a node does when it next acts. */
typedef enum { DO_STEP, DO_SEND, DO_TRAVEL, DO_FLOW, DO_DELIVER, DO_RECEIVE } NodeAction;

typedef struct {
    NodeAction action;
    Activity activity;
    uint64_t round;
    uint32_t step_number;
    PatternStep step;
    uint64_t delivered; /* the serial of its last send that has arrived */
    bool blocked;       /* in a receive, and not in the event queue */
    NodeId head;        /* how far its message has come */
    NodeId next_waiter; /* in the queue for a channel */
} Node;

typedef struct {
    bool busy;
    NodeId first_waiter, last_waiter; /* while it is busy; NO_NODE if none */
} Channel;

typedef struct {
    const SimulatedRun *run;
    SimulationSink sink;
    const Network *network;
    Node *nodes;
    Channel *channels; /* where they carry one message at a time */
    Sharing *sharing;  /* where they are shared */
    uint32_t flows;    /* under way in it */
    EventQueue queue; /* when each node acts next; `detail` numbers the entries as they are added */
    uint64_t scheduled; /* entries added so far */
    QueueEntry *due;    /* room for one entry a node */
    Random random;
    Nanos now;
    bool failed;
    Error *error;

    const RunPhase *phase;
    Participants group;
} Simulation;

static int32_t phase_number(const Simulation *sim) {
    return (int32_t)(sim->phase - sim->run->phases);
}

static void record(Simulation *sim, NodeId node, Event *event) {
    event->time = sim->now;
    event->rank = (Rank)node;
    if (!sim->failed)
        sim->failed = !sim->sink.put(sim->sink.context, event, sim->error);
}

static void record_phase(Simulation *sim, NodeId node, EventKind kind) {
    NameId name = (NameId)phase_number(sim) + 1;
    record(sim, node, &(Event){.kind = kind & 15, .peer = RANK_NONE, .name = name});
}

static void record_message(Simulation *sim, NodeId node, EventKind kind, Rank peer, int32_t tag) {
    record(sim, node,
           &(Event){.kind = kind & 15,
                    .peer = peer,
                    .tag = TAGS_PER_PHASE * phase_number(sim) + tag,
                    .bytes = (uint64_t)sim->phase->bytes});
}

static void set_activity(Simulation *sim, NodeId node, Activity activity, Rank awaited) {
    if (sim->nodes[node].activity == activity && awaited == RANK_NONE)
        return;
    sim->nodes[node].activity = activity;
    record(sim, node, &(Event){.kind = EVENT_STATE, .activity = activity & 15, .peer = awaited});
}

static Nanos draw_jitter(Simulation *sim) {
    if (sim->run->jitter == 0)
        return 0;
    return (Nanos)(-log(1 - random_unit(&sim->random)) * (double)sim->run->jitter);
}

static void act_after(Simulation *sim, NodeId node, Nanos delay, NodeAction action) {
    sim->nodes[node].action = action;
    QueueEntry entry = {sim->now + delay, sim->scheduled++, node};
    sim->failed = sim->failed || !event_queue_add(&sim->queue, entry, sim->error);
}

/* Numbers a node's steps from 1, through all rounds of a phase. */
static uint64_t serial(const Simulation *sim, uint64_t round, uint32_t step_number) {
    return round * 2 * sim->group.nodes + step_number + 1;
}

static bool has_arrived(const Simulation *sim, const Node *receiver) {
    const PatternStep *step = &receiver->step;
    return sim->nodes[step->from].delivered >= serial(sim, receiver->round, step->sender_step);
}

/* The node's message has been granted its next channel. */
static void cross_channel(Simulation *sim, NodeId sender) {
    const Machine *machine = &sim->run->machine;
    Node *node = &sim->nodes[sender];
    Route route = route_between(sim->network, node->head, (NodeId)node->step.to);
    ChannelId channel;
    route_next(&route, &channel);
    node->head = route.at;

    Nanos delay = machine->per_extra_hop;
    if (machine->store_and_forward)
        delay = machine_cost(machine, (uint64_t)sim->phase->bytes, 1);
    else if (route.at == route.to)
        delay = machine->per_byte * sim->phase->bytes;
    act_after(sim, sender, delay, DO_TRAVEL);
}

static void request_channel(Simulation *sim, NodeId sender, Channel *channel) {
    if (!channel->busy) {
        *channel = (Channel){true, NO_NODE, NO_NODE};
        cross_channel(sim, sender);
        return;
    }
    sim->nodes[sender].next_waiter = NO_NODE;
    if (channel->first_waiter == NO_NODE)
        channel->first_waiter = sender;
    else
        sim->nodes[channel->last_waiter].next_waiter = sender;
    channel->last_waiter = sender;
}

static void release_channel(Simulation *sim, Channel *channel) {
    NodeId waiter = channel->first_waiter;
    channel->busy = waiter != NO_NODE;
    if (channel->busy) {
        channel->first_waiter = sim->nodes[waiter].next_waiter;
        cross_channel(sim, waiter);
    }
}

/* A circuit is held until its message has arrived; otherwise each channel is, for its own hop. */
static void release_behind(Simulation *sim, NodeId sender) {
    const Node *node = &sim->nodes[sender];
    bool hop_by_hop = sim->run->machine.store_and_forward;
    if (!hop_by_hop && node->head != (NodeId)node->step.to)
        return;
    ChannelId channel;
    for (Route route = route_between(sim->network, sender, node->head);
         route_next(&route, &channel);)
        if (!hop_by_hop || route.at == route.to)
            release_channel(sim, &sim->channels[channel]);
}

static void deliver(Simulation *sim, NodeId sender) {
    Node *node = &sim->nodes[sender];
    NodeId destination = (NodeId)node->step.to;
    node->delivered = serial(sim, node->round, node->step_number);
    if (sim->run->arrivals)
        record_message(sim, destination, EVENT_ARRIVE, (Rank)sender, node->step.tag);

    /* Going on through the event queue lets the other arrivals of this instant come first. */
    act_after(sim, sender, 0, DO_RECEIVE);
    Node *receiver = &sim->nodes[destination];
    if (receiver->blocked && has_arrived(sim, receiver)) {
        receiver->blocked = false;
        act_after(sim, destination, 0, DO_RECEIVE);
    }
}

/* Each of the next five returns whether the node goes straight on to its next action. */

static bool travel(Simulation *sim, NodeId sender) {
    const Node *node = &sim->nodes[sender];
    release_behind(sim, sender);
    Route route = route_between(sim->network, node->head, (NodeId)node->step.to);
    ChannelId channel;
    if (route_next(&route, &channel))
        request_channel(sim, sender, &sim->channels[channel]);
    else
        deliver(sim, sender);
    return false;
}

static bool flow(Simulation *sim, NodeId sender) {
    const SimulatedRun *run = sim->run;
    Flow flow = {.key = sender,
                 .bytes = (uint64_t)sim->phase->bytes,
                 .from = sender / run->ranks_per_node,
                 .to = (NodeId)sim->nodes[sender].step.to / run->ranks_per_node,
                 .start = sim->now,
                 .deadline = NANOS_NEVER};
    if (flow.from == flow.to || flow.bytes == 0) {
        double copy = (double)flow.bytes * NANOS_PER_SECOND / (COPY_SPEEDUP * run->bandwidth);
        act_after(sim, sender, (Nanos)ceil(LESSER(copy, (double)NANOS_LIMIT)), DO_DELIVER);
    } else {
        sim->failed = sim->failed || !sharing_add(sim->sharing, &flow, sim->error);
        sim->flows++;
    }
    return false;
}

static bool begin_step(Simulation *sim, NodeId id) {
    Node *node = &sim->nodes[id];
    if (!sim->phase->pattern->step(&sim->group, id, node->step_number, &node->step)) {
        bool has_steps = node->step_number > 0;
        node->step_number = 0;
        if (has_steps && ++node->round < (uint64_t)sim->phase->rounds)
            return true;
        record_phase(sim, id, EVENT_LEAVE);
        set_activity(sim, id, ACTIVITY_IDLE, RANK_NONE);
        return false;
    }
    node->action = DO_SEND;
    if (!node->step.computes || sim->phase->compute == 0)
        return true;
    set_activity(sim, id, ACTIVITY_COMPUTE, RANK_NONE);
    act_after(sim, id, sim->phase->compute + draw_jitter(sim), DO_SEND);
    return false;
}

static bool begin_send(Simulation *sim, NodeId id) {
    Node *node = &sim->nodes[id];
    node->action = DO_RECEIVE;
    if (node->step.to == RANK_NONE)
        return true;
    set_activity(sim, id, ACTIVITY_SEND, RANK_NONE);
    record_message(sim, id, EVENT_SEND, node->step.to, node->step.tag);
    const Machine *machine = &sim->run->machine;
    Nanos startup =
        machine->store_and_forward ? 0 : machine_startup(machine, (uint64_t)sim->phase->bytes);
    node->head = id;
    act_after(sim, id, startup + draw_jitter(sim), sim->sharing ? DO_FLOW : DO_TRAVEL);
    return false;
}

static bool receive(Simulation *sim, NodeId id) {
    Node *node = &sim->nodes[id];
    if (node->step.from != RANK_NONE) {
        node->blocked = !has_arrived(sim, node);
        if (node->blocked) {
            set_activity(sim, id, ACTIVITY_WAIT, node->step.from);
            return false;
        }
        record_message(sim, id, EVENT_RECV, node->step.from, node->step.tag);
    }
    node->step_number++;
    node->action = DO_STEP;
    return true;
}

static bool act(Simulation *sim, NodeId node) {
    switch (sim->nodes[node].action) {
    case DO_STEP:
        return begin_step(sim, node);
    case DO_SEND:
        return begin_send(sim, node);
    case DO_TRAVEL:
        return travel(sim, node);
    case DO_FLOW:
        return flow(sim, node);
    case DO_DELIVER:
        deliver(sim, node);
        return false;
    default:
        return receive(sim, node);
    }
}

static int compare_entries(const void *a, const void *b) {
    return COMPARED(((const QueueEntry *)a)->detail, ((const QueueEntry *)b)->detail);
}

/* Takes all entries of the present time, in the order in which they were added. */
static size_t take_due(Simulation *sim) {
    size_t count = 0;
    while (event_queue_next_time(&sim->queue) == sim->now)
        sim->due[count++] = event_queue_take(&sim->queue);
    if (count > 1)
        qsort(sim->due, count, sizeof *sim->due, compare_entries);
    return count;
}

/* When a node next acts. Flows that end by then are put in the queue first. */
static Nanos next_time(Simulation *sim) {
    while (sim->flows > 0 && !sim->failed) {
        Nanos until = LESSER(event_queue_next_time(&sim->queue), NANOS_LIMIT);
        const FlowResult *result;
        Next next = sharing_next(sim->sharing, until, &result, sim->error);
        sim->failed = next == NEXT_FAILED;
        if (next == NEXT_END || sim->failed)
            return until;
        sim->flows--;
        act_after(sim, (NodeId)result->flow.key, result->end - sim->now, DO_DELIVER);
    }
    return event_queue_next_time(&sim->queue);
}

static bool run_phase(Simulation *sim, const RunPhase *phase) {
    uint32_t nodes = sim->run->ranks;
    sim->phase = phase;
    sim->group = (Participants){nodes, hypercube_dimensions(nodes), (uint32_t)phase->root,
                                (uint32_t)phase->distance};
    record_phase(sim, 0, EVENT_MARK);
    for (NodeId node = 0; node < nodes; node++) {
        sim->nodes[node] = (Node){.activity = ACTIVITY_NONE};
        record_phase(sim, node, EVENT_ENTER);
        act_after(sim, node, 0, DO_STEP);
    }
    for (Nanos next; (next = next_time(sim)) != NANOS_NEVER && !sim->failed;) {
        if (next > NANOS_LIMIT / 2)
            return FAIL(sim->error, "the run would last more than 73 years");
        sim->now = next;
        for (size_t i = 0, count = take_due(sim); i < count; i++)
            while (act(sim, sim->due[i].subject))
                continue;
    }
    return !sim->failed;
}

/* Nothing is under way after a phase, so a node that is still blocked stays so. */
static bool is_deadlocked(const Simulation *sim) {
    for (NodeId node = 0; node < sim->run->ranks; node++)
        if (sim->nodes[node].blocked)
            return true;
    return false;
}

static bool kill_run(Simulation *sim) {
    sim->now += sim->now / HANG_SHARE;
    record(sim, 0, &(Event){.kind = EVENT_MARK, .peer = RANK_NONE});
    return !sim->failed;
}

bool simulation_run(const SimulatedRun *run, SimulationSink sink, Error *error) {
    Simulation sim = {run, sink, run->network, .random = {run->seed}, .error = error};
    sim.nodes = memory_new(run->ranks, sizeof *sim.nodes, error);
    sim.due = memory_new(run->ranks, sizeof *sim.due, error);
    if (run->bandwidth > 0) /* with few flows expected, the rates are always exact */
        sim.sharing = sharing_new(run->network, run->bandwidth, 1, error);
    else
        sim.channels = memory_new(sim.network->channel_slots, sizeof *sim.channels, error);
    bool ok = sim.nodes && sim.due && (sim.sharing || sim.channels);
    for (size_t i = 0; ok && i < run->phase_count && !is_deadlocked(&sim); i++)
        ok = run_phase(&sim, &run->phases[i]);
    ok = ok && (!is_deadlocked(&sim) || kill_run(&sim));
    free(sim.nodes);
    free(sim.channels);
    free(sim.due);
    sharing_free(sim.sharing);
    event_queue_free(&sim.queue);
    return ok;
}
