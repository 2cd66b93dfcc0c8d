#include "state/scenario.h"

#include "base/minmax.h"

#include <math.h>
#include <string.h>

static Nanos overlap(Nanos from, Nanos to, Nanos other_from, Nanos other_to) {
    return GREATER(LESSER(to, other_to) - GREATER(from, other_from), 0);
}

void scenario_activity_times(const SimulatedRun *scenario, Rank rank, Nanos from, Nanos to,
                             Nanos times[ACTIVITY_COUNT]) {
    memset(times, 0, ACTIVITY_COUNT * sizeof *times);
    uint32_t activity = ACTIVITY_NONE;
    Nanos since = -NANOS_LIMIT;
    for (size_t i = 0; i < scenario->event_count; i++) {
        const ScenarioEvent *event = &scenario->events[i];
        if (event->rank != rank)
            continue;
        times[activity] += overlap(since, event->time, from, to);
        since = event->time;
        if (event->kind == EVENT_STATE)
            activity = event->detail;
        else if (activity == ACTIVITY_NONE)
            activity = ACTIVITY_COMPUTE;
    }
    if (activity == ACTIVITY_COMPUTE || activity == ACTIVITY_IO || activity == ACTIVITY_IDLE)
        activity = ACTIVITY_NONE;
    times[activity] += overlap(since, NANOS_LIMIT, from, to);
}

Activity scenario_activity(const SimulatedRun *scenario, Rank rank, Nanos time) {
    Nanos times[ACTIVITY_COUNT];
    scenario_activity_times(scenario, rank, time, time + 1, times);
    Activity activity = ACTIVITY_NONE;
    while (activity + 1 < ACTIVITY_COUNT && times[activity] == 0)
        activity++;
    return activity;
}

static size_t thread_regions(const SimulatedRun *scenario, Rank rank, uint32_t thread, Nanos time,
                             NameId names[SCENARIO_DEPTH]) {
    const Names *table = trace_info(scenario->replay->trace)->names;
    size_t depth = 0;
    for (size_t i = 0; i < scenario->event_count && scenario->events[i].time <= time; i++) {
        const ScenarioEvent *row = &scenario->events[i];
        if (row->rank != rank || row->thread != thread ||
            (row->kind != EVENT_ENTER && row->kind != EVENT_LEAVE))
            continue;
        NameId name = row->detail ? names_find(table, (Span){"rrrr", row->detail}) : NAME_NONE;
        if (row->kind == EVENT_ENTER) {
            assert_true(depth < SCENARIO_DEPTH);
            names[depth++] = name;
            continue;
        }
        size_t above = depth;
        while (above > 0 && row->detail && names[above - 1] != name)
            above--;
        if (above > 0)
            memmove(&names[above - 1], &names[above], (depth-- - above) * sizeof *names);
    }
    return depth;
}

size_t scenario_regions(const SimulatedRun *scenario, Rank rank, Nanos time,
                        NameId names[SCENARIO_DEPTH]) {
    size_t depth = 0;
    for (uint32_t thread = 0; thread < SCENARIO_THREADS && depth == 0; thread++)
        depth = thread_regions(scenario, rank, thread, time, names);
    return depth;
}

static double rank_value(const SimulatedRun *scenario, ParameterId parameter, Rank rank,
                         Nanos time) {
    if (parameter == PARAM_NODE_ACTIVITY)
        return scenario_activity(scenario, rank, time);
    if (parameter == PARAM_NODE_REGION) {
        NameId names[SCENARIO_DEPTH];
        size_t depth = scenario_regions(scenario, rank, time, names);
        return depth ? (double)names[depth - 1] : NAN;
    }
    Nanos times[ACTIVITY_COUNT];
    TimeRange range = scenario->model->range;
    if (range.to < trace_info(scenario->replay->trace)->duration)
        time = LESSER(time, range.to);
    scenario_activity_times(scenario, rank, range.from, time, times);
    return (double)(parameter == PARAM_NODE_COMPUTE_TIME
                        ? times[ACTIVITY_COMPUTE]
                        : times[ACTIVITY_WAIT] + times[ACTIVITY_COLLECTIVE]);
}

/* The mean of a time, or the commonest of a category, over the node's ranks. */
static double node_value(const SimulatedRun *scenario, ParameterId parameter, NodeId node,
                         Nanos time) {
    double values[SCENARIO_DEPTH], sum = 0;
    size_t count = 0, best_votes = 0;
    for (Rank rank = RANK_FRONT_END; rank < (Rank)scenario->spec.ranks; rank++)
        if (rank != RANK_NONE && placement_node(&scenario->model->placement, rank) == node)
            sum += values[count++] = rank_value(scenario, parameter, rank, time);
    if (parameter_get(parameter)->type == TYPE_TIME)
        return count ? sum / (double)count : 0;
    double best = parameter == PARAM_NODE_ACTIVITY ? (double)ACTIVITY_NONE : NAN;
    for (size_t i = 0; i < count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < count; j++)
            votes += values[i] == values[j];
        if (votes > best_votes) {
            best = values[i];
            best_votes = votes;
        }
    }
    return best;
}

static void add_node_traffic(const SimulatedRun *scenario, ParameterId parameter, Nanos time,
                             double *values) {
    const Placement *placement = &scenario->model->placement;
    for (size_t i = 0; i < scenario->flight_count; i++) {
        const Message *message = &scenario->flights[i].message;
        double amount = parameter_get(parameter)->type == TYPE_BYTES ? (double)message->bytes : 1;
        bool received = message->receive <= time;
        if (message->send > time)
            continue;
        if (parameter == PARAM_NODE_SENT || parameter == PARAM_NODE_SENT_BYTES)
            values[placement_node(placement, message->source)] += amount;
        else if (parameter == PARAM_NODE_QUEUE || parameter == PARAM_NODE_QUEUE_BYTES
                     ? !received && !scenario->spec.no_receives
                     : received)
            values[placement_node(placement, message->destination)] += amount;
    }
}

/* The share of its bytes that are through at a time from its start on. */
static long double share_through(const ChannelVisit *visit, Nanos time) {
    Nanos from = visit->from;
    long double before = 0;
    for (uint32_t i = 0; i <= visit->curve.count; i++) {
        bool last = i == visit->curve.count;
        Nanos to = last ? visit->to : visit->curve.points[i].time;
        long double after =
            last ? 1
                 : (long double)visit->curve.points[i].bytes / (double)visit->flight->message.bytes;
        if (time < to)
            return before + (after - before) * (double)(time - from) / (double)(to - from);
        from = to;
        before = after;
    }
    return 1;
}

static double *rates_over(const SimulatedRun *scenario, Nanos time, Nanos window, bool as_share) {
    Error error;
    double *values =
        memory_new(scenario->model->placement.network->channel_slots, sizeof *values, &error);
    assert_ok(values, error);
    for (const ChannelVisit *each = scenario->visits;
         each < scenario->visits + scenario->visit_count; each++) {
        long double now = each->from <= time ? share_through(each, time) : 0;
        long double then = each->from <= time - window ? share_through(each, time - window) : 0;
        double unit = as_share
                          ? index_flight_basis(scenario->index)->speed.bandwidth *
                                network_capacity(scenario->model->placement.network, each->channel)
                          : 1;
        values[each->channel] += (double)(now - then) * (double)each->flight->message.bytes * 1e9 /
                                 (double)window / unit;
    }
    return values;
}

static void add_channel_traffic(const SimulatedRun *scenario, ParameterId parameter, Nanos time,
                                double *values) {
    Nanos covered = 0; /* the channel's busy time is counted up to here */
    for (size_t i = 0; i < scenario->visit_count; i++) {
        const ChannelVisit *visit = &scenario->visits[i];
        double *value = &values[visit->channel];
        if (i > 0 && visit[-1].channel != visit->channel)
            covered = 0;
        if (visit->from > time)
            continue;
        if (parameter == PARAM_CHANNEL_FLIGHT_TIME)
            *value += (double)overlap(visit->from, visit->to, 0, time);
        else if (parameter == PARAM_CHANNEL_BUSY_TIME)
            *value += (double)overlap(visit->from, visit->to, covered, time);
        else if (visit->to > time || parameter == PARAM_CHANNEL_TOTAL_MESSAGES ||
                 parameter == PARAM_CHANNEL_TOTAL_BYTES)
            *value += parameter_get(parameter)->type == TYPE_BYTES
                          ? (double)visit->flight->message.bytes
                          : 1;
        covered = GREATER(covered, visit->to);
    }
}

static uint32_t object_count(const SimulatedRun *scenario, const Parameter *parameter) {
    const Network *network = scenario->model->placement.network;
    return parameter->object == OBJECT_NODE ? network->node_count + 1 : network->channel_slots;
}

static double *values_at(const SimulatedRun *scenario, ParameterId id, Nanos time) {
    const Parameter *parameter = parameter_get(id);
    const Network *network = scenario->model->placement.network;
    uint32_t count = object_count(scenario, parameter);
    Error error;
    double *values = memory_new(count, sizeof *values, &error);
    assert_ok(values, error);
    if (id == PARAM_CHANNEL_DIMENSION)
        for (ChannelId i = 0; i < count; i++)
            values[i] = network_has_channel(network, i)
                            ? (double)network_channel_dimension(network, i)
                            : NAN;
    else if (parameter->object == OBJECT_CHANNEL)
        add_channel_traffic(scenario, id, time, values);
    else if (parameter->type == TYPE_CATEGORY || parameter->type == TYPE_TIME)
        for (NodeId node = 0; node < count; node++)
            values[node] = node_value(scenario, id, node, time);
    else
        add_node_traffic(scenario, id, time, values);
    return values;
}

double *scenario_values(const SimulatedRun *scenario, ParameterId parameter, Nanos time,
                        Nanos window) {
    static const ParameterId total_of[PARAMETER_COUNT] = {
        [PARAM_NODE_SEND_RATE] = PARAM_NODE_SENT_BYTES,
        [PARAM_NODE_BUSY] = PARAM_NODE_COMPUTE_TIME,
        [PARAM_NODE_WAITING] = PARAM_NODE_WAIT_TIME,
        [PARAM_CHANNEL_LOAD] = PARAM_CHANNEL_FLIGHT_TIME,
        [PARAM_CHANNEL_BUSY] = PARAM_CHANNEL_BUSY_TIME,
    };
    const Parameter *about = parameter_get(parameter);
    if (parameter_follows_bytes(parameter))
        return rates_over(scenario, time, window, parameter != PARAM_CHANNEL_RATE);
    if (!about->windowed)
        return values_at(scenario, parameter, time);
    double *values = values_at(scenario, total_of[parameter], time);
    double *earlier = values_at(scenario, total_of[parameter], time - window);
    for (uint32_t i = 0; i < object_count(scenario, about); i++)
        values[i] =
            (values[i] - earlier[i]) / (double)window * (about->type == TYPE_RATE ? 1e9 : 1);
    free(earlier);
    return values;
}

void scenario_assert_close(double value, double expected, const char *file, int line) {
    if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) <= 1e-9 * (fabs(expected) + 1)))
        support_fail(test_format("%.17g is not %.17g", value, expected), file, line);
}
