#include "state/scenario.h"

#include "base/minmax.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>

static Nanos random_time(const ScenarioSpec *spec, Random *random, Nanos limit) {
    return (Nanos)random_below(random, (uint64_t)(limit / spec->tick + 1)) * spec->tick;
}

static Rank random_rank(const ScenarioSpec *spec, Random *random) {
    if (spec->host && random_below(random, 12) == 0)
        return RANK_FRONT_END;
    return (Rank)random_below(random, spec->ranks);
}

static void add_event(SimulatedRun *scenario, Nanos time, Rank rank, EventKind kind,
                      uint64_t detail, uint64_t thread) {
    size_t order = scenario->event_count++;
    scenario->events[order] =
        (ScenarioEvent){time, order, rank, kind, (uint32_t)detail, (uint32_t)thread};
}

/* Some are posted late, some arrive before they are received, some are never received, and some run
 * backwards. */
static void invent_message(SimulatedRun *scenario, uint32_t number, Random *random) {
    const ScenarioSpec *spec = &scenario->spec;
    Message *message = &scenario->messages[number];
    *message = (Message){.id = number, .arrive = NANOS_NEVER, .receive = NANOS_NEVER};
    message->source = random_rank(spec, random);
    message->destination = random_rank(spec, random);
    message->tag = (int32_t)random_below(random, 9);
    message->comm = number;
    message->bytes = random_below(random, 2) * (UINT64_C(1) << random_below(random, 20));
    message->send = random_time(spec, random, spec->length);
    add_event(scenario, message->send, message->source, EVENT_SEND, number, 0);
    if (spec->no_receives)
        return;
    uint64_t fate = random_below(random, 20);
    Nanos latency = random_time(spec, random, spec->length >> (3 + random_below(random, 8)));
    if (fate < 6) {
        message->arrive = message->send + latency / 2;
        add_event(scenario, message->arrive, message->destination, EVENT_ARRIVE, number, 0);
    }
    if (fate != 0 && fate != 19) {
        message->receive =
            fate == 18 ? GREATER(message->send - latency, 0) : message->send + latency;
        add_event(scenario, message->receive, message->destination, EVENT_RECV, number, 0);
        if (fate % 2 && latency > 0)
            add_event(scenario, message->send + latency / 4, message->destination, EVENT_POST,
                      number, 0);
    }
}

static void invent(SimulatedRun *scenario) {
    const ScenarioSpec *spec = &scenario->spec;
    Random random = {spec->seed};
    add_event(scenario, 0, (Rank)spec->ranks - 1, EVENT_MARK, 1, 0);
    for (uint32_t i = 0; i < spec->messages; i++) {
        invent_message(scenario, i, &random);
        Nanos time = random_time(spec, &random, spec->length);
        Rank rank = random_rank(spec, &random);
        add_event(scenario, time, rank, EVENT_STATE, 1 + random_below(&random, ACTIVITY_COUNT - 1),
                  0);
        time = random_time(spec, &random, spec->length);
        rank = random_rank(spec, &random);
        bool enters = random_below(&random, 5) < 2;
        uint64_t region = random_below(&random, 4) + enters;
        add_event(scenario, time, rank, enters ? EVENT_ENTER : EVENT_LEAVE, region,
                  random_below(&random, SCENARIO_THREADS));
    }
}

static void write_rank(FILE *table, Rank rank) {
    if (rank == RANK_FRONT_END)
        fputs("host,", table);
    else
        fprintf(table, "%d,", rank);
}

static void write_row(const SimulatedRun *scenario, const ScenarioEvent *row, FILE *table) {
    fprintf(table, "%" PRId64 ",", row->time);
    write_rank(table, row->rank);
    fprintf(table, "%s,%u,", event_kind_names[row->kind], row->thread);
    if (row->kind <= EVENT_POST) {
        const Message *message = &scenario->messages[row->detail];
        write_rank(table, row->kind == EVENT_SEND ? message->destination : message->source);
        fprintf(table, "%d,%" PRIu64 ",%u,,%u,%u\n", message->tag, message->bytes, row->detail,
                row->detail, row->detail);
    } else if (row->kind == EVENT_STATE) {
        fprintf(table, ",,,,%s\n", activity_names[row->detail]);
    } else {
        fprintf(table, ",,,,%.*s\n", (int)row->detail, "rrrr");
    }
}

static void open_replay(SimulatedRun *scenario) {
    const char *path = test_path("story.csv");
    FILE *table = fopen(path, "w");
    assert_non_null(table);
    for (uint32_t rank = 0; scenario->spec.hosts > 0 && rank < scenario->spec.ranks; rank++)
        fprintf(table, "# host %u: n%u\n", rank, 3 * rank % scenario->spec.hosts);
    fputs("time_ns,node,event,thread,peer,tag,bytes,id,name,comm,request\n", table);
    for (size_t i = 0; i < scenario->event_count; i++)
        write_row(scenario, &scenario->events[i], table);
    assert_int_equal(fclose(table), 0);
    const char *options[COUNT_OF(scenario->spec.options) + 4] = {
        "clock", "none", "topology",
        scenario->spec.links ? test_write("links.csv", scenario->spec.links) : ""};
    for (size_t i = 0; scenario->spec.options[i]; i++)
        options[i + 4] = scenario->spec.options[i];
    scenario->replay = test_replay_path(path, options);
    scenario->index = scenario->replay->indexed->index;
    scenario->model = &scenario->replay->indexed->model;
}

/* What holds of any flight, and all that there is to a modelled one. */
static void check_plan(const Model *model, const Message *message, const FlightPlan *plan) {
    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Nanos lone = message->send + machine_cost(model->machine, message->bytes, hops);
    Nanos latest = GREATER(LESSER(message->arrive, message->receive), message->send);
    assert_in_range(plan->start, message->send, plan->end);
    assert_true(plan->end <= latest);
    if (message->arrive != NANOS_NEVER)
        assert_int_equal(plan->end, latest);
    else if (model->model_flights)
        assert_int_equal(plan->end, LESSER(lone, latest));
}

static void take_points(ChannelVisit *visit, RatePoints curve) {
    for (uint32_t i = 0; i < curve.count; i++) {
        RatePoint point = curve.points[i];
        if (point.time <= visit->from || point.time >= visit->to)
            continue;
        assert_true(visit->curve.count < COUNT_OF(visit->curve.points));
        point.bytes %= visit->flight->message.bytes;
        visit->curve.points[visit->curve.count++] = point;
    }
}

static void fly(SimulatedRun *scenario, const Message *message, const FlightPlan *plan) {
    const Model *model = scenario->model;
    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Flight *flight = &scenario->flights[scenario->flight_count++];
    *flight = (Flight){*message, plan->start, plan->end, plan->basis};
    Route route = placement_route(&model->placement, message->source, message->destination);
    ChannelId channel;
    for (Nanos hop = 0; route_next(&route, &channel); hop++) {
        ChannelVisit visit = {channel, flight->start, flight->end, flight};
        if (model->machine->store_and_forward) {
            visit.from = flight->start + flight_time(flight) * hop / hops;
            visit.to = flight->start + flight_time(flight) * (hop + 1) / hops;
        }
        take_points(&visit, plan->curve);
        scenario->visits[scenario->visit_count++] = visit;
    }
}

/* A message's communicator is its number in the scenario. */
static void fly_all(SimulatedRun *scenario) {
    Error error;
    const Trace *trace = scenario->replay->trace;
    Planner *planner = planner_new(scenario->model, &error);
    MessageReader *reader = message_reader_new(trace, &error);
    assert_ok(planner && reader && planner_plan(planner, trace, NULL, &error), error);
    for (MessageId id = 0; id < scenario->spec.messages; id++) {
        const Message *merged = message_reader_get(reader, id, &error);
        assert_ok(merged, error);
        const Message *message = &scenario->messages[merged->comm];
        FlightPlan plan = planner_flight(planner, trace_info(trace), merged);
        check_plan(scenario->model, message, &plan);
        if (message->send >= scenario->model->range.from &&
            message->send <= scenario->model->range.to &&
            (!scenario->spec.filter || scenario->spec.filter(message)))
            fly(scenario, message, &plan);
    }
    message_reader_free(reader);
    planner_free(planner);
}

static int compare_events(const void *a, const void *b) {
    const ScenarioEvent *x = a, *y = b;
    return x->time != y->time ? COMPARED(x->time, y->time) : COMPARED(x->order, y->order);
}

static int compare_visits(const void *a, const void *b) {
    const ChannelVisit *x = a, *y = b;
    return x->channel != y->channel ? COMPARED(x->channel, y->channel) : COMPARED(x->from, y->from);
}

SimulatedRun scenario_open(const ScenarioSpec *spec) {
    Error error;
    SimulatedRun scenario = {
        .spec = *spec,
        .messages = memory_new(spec->messages, sizeof(Message), &error),
        .events = memory_new((size_t)spec->messages * 6 + 1, sizeof(ScenarioEvent), &error),
        .flights = memory_new(spec->messages, sizeof(Flight), &error),
        .visits = memory_new((size_t)spec->messages * 20, sizeof(ChannelVisit), &error),
    };
    assert_ok(scenario.messages && scenario.events && scenario.flights && scenario.visits, error);
    invent(&scenario);
    open_replay(&scenario);
    fly_all(&scenario);
    qsort(scenario.events, scenario.event_count, sizeof(ScenarioEvent), compare_events);
    qsort(scenario.visits, scenario.visit_count, sizeof(ChannelVisit), compare_visits);
    return scenario;
}

void scenario_close(SimulatedRun *scenario) {
    replay_close(scenario->replay);
    free(scenario->messages);
    free(scenario->events);
    free(scenario->flights);
    free(scenario->visits);
}
