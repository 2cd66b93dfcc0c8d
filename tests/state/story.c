#include "state/story.h"

#include "base/minmax.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>

static Nanos random_time(const Plot *plot, Random *random, Nanos limit) {
    return (Nanos)random_below(random, (uint64_t)(limit / plot->tick + 1)) * plot->tick;
}

static Rank random_rank(const Plot *plot, Random *random) {
    if (plot->host && random_below(random, 12) == 0)
        return RANK_HOST;
    return (Rank)random_below(random, plot->ranks);
}

static void happen(Story *story, Nanos time, Rank rank, EventKind kind, uint64_t detail,
                   uint64_t thread) {
    size_t order = story->happening_count++;
    story->happenings[order] =
        (Happening){time, order, rank, kind, (uint32_t)detail, (uint32_t)thread};
}

/* Some are posted late, some arrive before they are received, some are never received, and some run
 * backwards. */
static void invent_message(Story *story, uint32_t number, Random *random) {
    const Plot *plot = &story->plot;
    Message *message = &story->messages[number];
    *message = (Message){.id = number, .arrive = NANOS_NEVER, .receive = NANOS_NEVER};
    message->source = random_rank(plot, random);
    message->destination = random_rank(plot, random);
    message->tag = (int32_t)random_below(random, 9);
    message->comm = number;
    message->bytes = random_below(random, 2) * (UINT64_C(1) << random_below(random, 20));
    message->send = random_time(plot, random, plot->length);
    happen(story, message->send, message->source, EVENT_SEND, number, 0);
    if (plot->no_receives)
        return;
    uint64_t fate = random_below(random, 20);
    Nanos latency = random_time(plot, random, plot->length >> (3 + random_below(random, 8)));
    if (fate < 6) {
        message->arrive = message->send + latency / 2;
        happen(story, message->arrive, message->destination, EVENT_ARRIVE, number, 0);
    }
    if (fate != 0 && fate != 19) {
        message->receive =
            fate == 18 ? GREATER(message->send - latency, 0) : message->send + latency;
        happen(story, message->receive, message->destination, EVENT_RECV, number, 0);
        if (fate % 2 && latency > 0)
            happen(story, message->send + latency / 4, message->destination, EVENT_POST, number, 0);
    }
}

static void invent(Story *story) {
    const Plot *plot = &story->plot;
    Random random = {plot->seed};
    happen(story, 0, (Rank)plot->ranks - 1, EVENT_MARK, 1, 0);
    for (uint32_t i = 0; i < plot->messages; i++) {
        invent_message(story, i, &random);
        Nanos time = random_time(plot, &random, plot->length);
        Rank rank = random_rank(plot, &random);
        happen(story, time, rank, EVENT_STATE, 1 + random_below(&random, ACTIVITY_COUNT - 1), 0);
        time = random_time(plot, &random, plot->length);
        rank = random_rank(plot, &random);
        bool enters = random_below(&random, 5) < 2;
        uint64_t region = random_below(&random, 4) + enters;
        happen(story, time, rank, enters ? EVENT_ENTER : EVENT_LEAVE, region,
               random_below(&random, STORY_THREADS));
    }
}

static void write_rank(FILE *table, Rank rank) {
    if (rank == RANK_HOST)
        fputs("host,", table);
    else
        fprintf(table, "%d,", rank);
}

static void write_row(const Story *story, const Happening *row, FILE *table) {
    fprintf(table, "%" PRId64 ",", row->time);
    write_rank(table, row->rank);
    fprintf(table, "%s,%u,", event_kind_names[row->kind], row->thread);
    if (row->kind <= EVENT_POST) {
        const Message *message = &story->messages[row->detail];
        write_rank(table, row->kind == EVENT_SEND ? message->destination : message->source);
        fprintf(table, "%d,%" PRIu64 ",%u,,%u,%u\n", message->tag, message->bytes, row->detail,
                row->detail, row->detail);
    } else if (row->kind == EVENT_STATE) {
        fprintf(table, ",,,,%s\n", activity_names[row->detail]);
    } else {
        fprintf(table, ",,,,%.*s\n", (int)row->detail, "rrrr");
    }
}

static void open_replay(Story *story) {
    const char *path = test_path("story.csv");
    FILE *table = fopen(path, "w");
    assert_non_null(table);
    fputs("time_ns,node,event,thread,peer,tag,bytes,id,name,comm,request\n", table);
    for (size_t i = 0; i < story->happening_count; i++)
        write_row(story, &story->happenings[i], table);
    assert_int_equal(fclose(table), 0);
    const char *options[COUNT_OF(story->plot.options) + 2] = {"clock", "none"};
    for (size_t i = 0; story->plot.options[i]; i++)
        options[i + 2] = story->plot.options[i];
    story->replay = test_replay_path(path, options);
    story->index = story->replay->interpretation->index;
    story->model = &story->replay->interpretation->model;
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

static void fly(Story *story, const Message *message, const FlightPlan *plan) {
    const Model *model = story->model;
    uint32_t hops = placement_hops(&model->placement, message->source, message->destination);
    Flight *flight = &story->flights[story->flight_count++];
    *flight = (Flight){*message, plan->start, plan->end, plan->basis};
    Route route = placement_route(&model->placement, message->source, message->destination);
    ChannelId channel;
    for (Nanos hop = 0; route_next(&route, &channel); hop++) {
        Passage passage = {channel, flight->start, flight->end, flight};
        if (plan->curve)
            passage.curve = *plan->curve;
        if (model->machine->store_and_forward) {
            passage.from = flight->start + flight_time(flight) * hop / hops;
            passage.to = flight->start + flight_time(flight) * (hop + 1) / hops;
        }
        story->passages[story->passage_count++] = passage;
    }
}

/* A message's communicator is its number in the scenario. */
static void fly_all(Story *story) {
    Error error;
    const Trace *trace = story->replay->trace;
    Planner *planner = planner_new(story->model, &error);
    MessageReader *reader = message_reader_new(trace, &error);
    assert_ok(planner && reader && planner_plan(planner, trace, NULL, &error), error);
    for (MessageId id = 0; id < story->plot.messages; id++) {
        const Message *merged = message_reader_get(reader, id, &error);
        assert_ok(merged, error);
        const Message *message = &story->messages[merged->comm];
        FlightPlan plan = planner_flight(planner, trace_info(trace), merged);
        check_plan(story->model, message, &plan);
        if (message->send >= story->model->range.from && message->send <= story->model->range.to &&
            (!story->plot.filter || story->plot.filter(message)))
            fly(story, message, &plan);
    }
    message_reader_free(reader);
    planner_free(planner);
}

static int compare_happenings(const void *a, const void *b) {
    const Happening *x = a, *y = b;
    return x->time != y->time ? COMPARED(x->time, y->time) : COMPARED(x->order, y->order);
}

static int compare_passages(const void *a, const void *b) {
    const Passage *x = a, *y = b;
    return x->channel != y->channel ? COMPARED(x->channel, y->channel) : COMPARED(x->from, y->from);
}

Story story_open(const Plot *plot) {
    Error error;
    Story story = {
        .plot = *plot,
        .messages = memory_new(plot->messages, sizeof(Message), &error),
        .happenings = memory_new((size_t)plot->messages * 6 + 1, sizeof(Happening), &error),
        .flights = memory_new(plot->messages, sizeof(Flight), &error),
        .passages = memory_new((size_t)plot->messages * 20, sizeof(Passage), &error),
    };
    assert_ok(story.messages && story.happenings && story.flights && story.passages, error);
    invent(&story);
    open_replay(&story);
    fly_all(&story);
    qsort(story.happenings, story.happening_count, sizeof(Happening), compare_happenings);
    qsort(story.passages, story.passage_count, sizeof(Passage), compare_passages);
    return story;
}

void story_close(Story *story) {
    replay_close(story->replay);
    free(story->messages);
    free(story->happenings);
    free(story->flights);
    free(story->passages);
}
