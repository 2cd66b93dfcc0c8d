/* Every parameter against brute force, on random runs, wherever the sampler came from. */
#include "state/scenario.h"

#include "base/minmax.h"
#include "base/random.h"
#include "query/sampler_parts.h"

#include <math.h>

static void check_active(const Values *values, bool category) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < values->count; i++)
        if (category ? !isnan(values->values[i]) : values->values[i] != 0)
            count++;
    assert_int_equal(values->active_count, count);
    for (uint32_t i = 0; i < count; i++) {
        double value = values->values[values->active[i]];
        assert_true(category ? !isnan(value) : value != 0);
    }
}

static void check_parameter(const SimulatedRun *scenario, Sampler *sampler, ParameterId id) {
    Error error;
    Values values;
    double *expected =
        scenario_values(scenario, id, sampler_time(sampler), sampler_window(sampler));
    assert_ok(sampler_values(sampler, id, &values, &error), error);
    for (uint32_t i = 0; i < values.count; i++) {
        Value one = sampler_value(sampler, id, i);
        assert_close(values.values[i], expected[i]);
        assert_close(one.real, expected[i]);
        if (!parameter_get(id)->windowed && !isnan(expected[i]))
            assert_int_equal(one.whole, llround(expected[i]));
    }
    check_active(&values, parameter_get(id)->type == TYPE_CATEGORY);
    free(expected);
}

/* Among messages sent at one instant, any may be the newest. */
static void check_tags(const SimulatedRun *scenario, Sampler *sampler) {
    Error error;
    Values tags;
    Nanos time = sampler_time(sampler);
    assert_ok(sampler_values(sampler, PARAM_CHANNEL_TAG, &tags, &error), error);
    size_t next = 0;
    for (ChannelId channel = 0; channel < tags.count; channel++) {
        Nanos newest = -1, newest_with_tag = -1;
        for (; next < scenario->visit_count && scenario->visits[next].channel == channel; next++) {
            const ChannelVisit *visit = &scenario->visits[next];
            const Message *message = &visit->flight->message;
            if (visit->from > time || visit->to <= time)
                continue;
            newest = GREATER(newest, message->send);
            if (message->tag == tags.values[channel])
                newest_with_tag = GREATER(newest_with_tag, message->send);
        }
        assert_int_equal(newest_with_tag, newest);
        assert_true((newest < 0) == (isnan(tags.values[channel]) != 0));
        assert_close(sampler_value(sampler, PARAM_CHANNEL_TAG, channel).real, tags.values[channel]);
    }
    check_active(&tags, true);
}

static void check_pairs(const SimulatedRun *scenario, Sampler *sampler) {
    const Placement *placement = &scenario->model->placement;
    Nanos time = sampler_time(sampler), window = sampler_window(sampler);
    bool by_rank = placement->network->switch_count > 0;
    size_t nodes = by_rank ? placement->rank_count : placement->network->node_count, count,
           next = 0;
    Error error;
    const Pair *pairs;
    Pair *expected = memory_new(nodes * nodes, sizeof *expected, &error);
    assert_ok(expected && sampler_pairs(sampler, &pairs, &count, &error), error);
    for (size_t i = 0; i < scenario->flight_count; i++) {
        const Message *message = &scenario->flights[i].message;
        if (message->send > time || message->source < 0 || message->destination < 0)
            continue;
        size_t from = by_rank ? (size_t)message->source : placement->node_of[message->source];
        size_t to =
            by_rank ? (size_t)message->destination : placement->node_of[message->destination];
        Pair *pair = &expected[from * nodes + to];
        pair->total_messages++;
        pair->total_bytes += message->bytes;
        if (message->send > time - window)
            pair->rate += (double)message->bytes * 1e9 / (double)window;
    }
    for (size_t i = 0; i < nodes * nodes; i++) {
        if (expected[i].total_messages == 0)
            continue;
        assert_true(next < count);
        const Pair *pair = &pairs[next++];
        assert_int_equal(pair->from * nodes + pair->to, i);
        assert_close(pair_value(pair, PARAM_PAIR_TOTAL_MESSAGES),
                     (double)expected[i].total_messages);
        assert_close(pair_value(pair, PARAM_PAIR_TOTAL_BYTES), (double)expected[i].total_bytes);
        assert_close(pair_value(pair, PARAM_PAIR_RATE), expected[i].rate);
    }
    assert_int_equal(next, count);
    free(expected);
}

/* The sum of these stands for a set of flights. */
static uint64_t flight_hash(const Flight *flight) {
    const Message *message = &flight->message;
    const int64_t fields[] = {message->source,
                              message->destination,
                              message->tag,
                              message->send,
                              (int64_t)message->bytes,
                              message->receive,
                              flight->start,
                              flight->end,
                              flight->basis};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        hash = map_mix(hash + (uint64_t)fields[i]);
    return hash;
}

static size_t bit_length(uint64_t value) {
    size_t length = 0;
    for (; value; value /= 2)
        length++;
    return length;
}

static bool add_hash(void *context, const Flight *flight) {
    *(uint64_t *)context += flight_hash(flight);
    return true;
}

static void check_flights(const SimulatedRun *scenario, Sampler *sampler) {
    Nanos time = sampler_time(sampler);
    TimeRange recent = {time - sampler_window(sampler), time};
    uint64_t in_flight = 0, under_way = 0, sent = 0, sent_count = 0, visited = 0;
    MessageTally tally = {0};
    for (size_t i = 0; i < scenario->flight_count; i++) {
        const Flight *flight = &scenario->flights[i];
        if (flight->message.send > time)
            continue;
        tally.sizes[bit_length(flight->message.bytes)]++;
        if (flight->end <= time)
            tally.latencies[bit_length((uint64_t)flight_time(flight))]++;
        else if (flight->start <= time)
            in_flight += flight_hash(flight);
        if (flight->end > time ||
            (flight->message.receive > time && flight->message.receive != NANOS_NEVER))
            under_way += flight_hash(flight);
        sent += flight->message.send >= recent.from ? flight_hash(flight) : 0;
        sent_count += flight->message.send >= recent.from;
    }
    Error error;
    const Flight *flights;
    size_t count;
    assert_ok(sampler_flights(sampler, &flights, &count, &error), error);
    for (size_t i = 0; i < count; i++) {
        in_flight -= flight_hash(&flights[i]);
        assert_true(i == 0 || flights[i - 1].message.id < flights[i].message.id);
    }
    assert_int_equal(in_flight, 0);
    assert_ok(sampler_messages(sampler, &flights, &count, &error), error);
    for (size_t i = 0; i < count; i++)
        under_way -= flight_hash(&flights[i]);
    assert_int_equal(under_way, 0);
    assert_memory_equal(sampler_tally(sampler), &tally, sizeof tally);
    assert_ok(flights_visit(scenario->index, recent, add_hash, &visited, &error), error);
    assert_int_equal(visited, sent);
    assert_int_equal(flights_estimate(scenario->index, recent), sent_count);
}

static void check_rank(const SimulatedRun *scenario, Sampler *sampler, Rank rank) {
    Error error;
    NameId expected[SCENARIO_DEPTH];
    const NameId *regions;
    size_t count;
    assert_int_equal(sampler_rank_activity(sampler, rank),
                     scenario_activity(scenario, rank, sampler_time(sampler)));
    assert_ok(sampler_rank_regions(sampler, rank, &regions, &count, &error), error);
    assert_int_equal(count, scenario_regions(scenario, rank, sampler_time(sampler), expected));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(regions[i], expected[i]);
}

static void check_at(const SimulatedRun *scenario, Sampler *sampler, Nanos time, Nanos window) {
    Error error;
    assert_ok(sampler_seek(sampler, time, window, &error), error);
    for (ParameterId id = 0; parameter_get(id)->object != OBJECT_PAIR; id++)
        if (id != PARAM_CHANNEL_TAG)
            check_parameter(scenario, sampler, id);
    check_tags(scenario, sampler);
    check_pairs(scenario, sampler);
    check_flights(scenario, sampler);
    check_rank(scenario, sampler, RANK_FRONT_END);
    check_rank(scenario, sampler, (Rank)scenario->spec.ranks / 2);
}

/* Jumps to events and to just before them, each followed by short steps both ways. */
static void agrees_with_brute_force(void **state) {
    SimulatedRun scenario = scenario_open(*state);
    Random random = {scenario.spec.seed};
    Error error;
    Nanos length = scenario.spec.length, duration = trace_info(scenario.replay->trace)->duration;
    Sampler *sampler = sampler_new(scenario.index, &error);
    assert_ok(sampler, error);
    check_at(&scenario, sampler, duration, length / 7);
    check_at(&scenario, sampler, 0, 1);
    check_at(&scenario, sampler, 3 * length, 4 * length);
    for (Nanos i = 0; i < 2; i++) {
        Nanos time = scenario.events[random_below(&random, scenario.event_count)].time - i;
        check_at(&scenario, sampler, time, length / 300);
        check_at(&scenario, sampler, time + length / 100, length / 300);
        check_at(&scenario, sampler, time + length / 100, length / 20);
        check_at(&scenario, sampler, time - length / 500, 1);
    }
    sampler_free(sampler);
    scenario_close(&scenario);
}

static void assert_same_state(Sampler *one, Sampler *other) {
    Error error;
    for (ParameterId id = 0; parameter_get(id)->object != OBJECT_PAIR; id++) {
        Values a, b;
        assert_ok(sampler_values(one, id, &a, &error) && sampler_values(other, id, &b, &error),
                  error);
        assert_int_equal(a.active_count, b.active_count);
        assert_memory_equal(a.values, b.values, a.count * sizeof *a.values);
    }
    assert_memory_equal(sampler_tally(one), sampler_tally(other), sizeof(MessageTally));
}

static void a_seek_equals_a_replay_from_the_start(void **state) {
    SimulatedRun scenario = scenario_open(*state);
    Error error;
    Nanos length = scenario.spec.length, step = length / 2000, window = 5 * step;
    assert_true(storage_count(&scenario.index->storage, SERIES_CHECKPOINTS) >= 12);
    Sampler *player = sampler_new(scenario.index, &error),
            *seeker = sampler_new(scenario.index, &error);
    assert_ok(player && seeker, error);
    /* Steps this short pass less than a block, so the player never loads a checkpoint. */
    for (Nanos time = 0; time <= length; time += step) {
        assert_ok(sampler_seek(player, time, window, &error), error);
        if (time % (20 * step) != 0)
            continue;
        assert_ok(sampler_seek(seeker, length - time, 1, &error), error);
        assert_ok(sampler_seek(seeker, time, window, &error), error);
        assert_same_state(player, seeker);
    }
    sampler_free(player);
    sampler_free(seeker);
    scenario_close(&scenario);
}

static uint64_t hops_walked(const Sampler *sampler) {
    return sampler->now.cursor.hops_walked + sampler->before.cursor.hops_walked;
}

/* Plays from the middle, and at each frame seeks there from the end. A seek replays up to both ends
 * of the window. */
static void assert_play_equals_seeks_for_less_work(const SimulatedRun *scenario, Nanos frames,
                                                   Nanos step, Nanos window) {
    Error error;
    Nanos length = scenario->spec.length;
    Sampler *player = sampler_new(scenario->index, &error),
            *seeker = sampler_new(scenario->index, &error);
    assert_ok(player && seeker, error);
    uint64_t played = 0, sought = 0;
    for (Nanos frame = -frames / 2; frame <= frames / 2; frame++) {
        Nanos time = length / 2 + frame * step;
        assert_ok(sampler_seek(seeker, 2 * length, 1, &error), error);
        uint64_t before[] = {hops_walked(player), hops_walked(seeker)};
        assert_ok(sampler_seek(player, time, window, &error) &&
                      sampler_seek(seeker, time, window, &error),
                  error);
        assert_same_state(player, seeker);
        played += hops_walked(player) - before[0];
        sought += hops_walked(seeker) - before[1];
    }
    assert_in_range(played, 1, sought * 3 / 4);
    sampler_free(player);
    sampler_free(seeker);
}

/* In fast play the window is the step. */
static void play_equals_seeks_for_less_work_either_way(void **state) {
    SimulatedRun scenario = scenario_open(*state);
    Nanos length = scenario.spec.length;
    for (Nanos sign = -1; sign <= 1; sign += 2) {
        assert_play_equals_seeks_for_less_work(&scenario, 8, sign * length / 9, length / 9);
        assert_play_equals_seeks_for_less_work(&scenario, 150, sign * length / 2000, length / 20);
        assert_play_equals_seeks_for_less_work(&scenario, 150, sign * length / 2000, length / 900);
    }
    scenario_close(&scenario);
}

static bool is_large_with_low_tag(const Message *message) {
    return message->tag < 5 && message->bytes > 16;
}

#define WITH(check, name, ...)                                                                     \
    {                                                                                              \
#check ": " name, check, .initial_state = &(ScenarioSpec) {                                \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define AGREES(...) WITH(agrees_with_brute_force, __VA_ARGS__)

int main(void) {
    const struct CMUnitTest tests[] = {
        AGREES("one node", 1, 1, 100, 100000, 10),
        AGREES("a cube with a host", 2, 16, 2500, 4000000, 1000, .host = true),
        AGREES("a cube not filled", 3, 11, 60, 50000, 1),
        AGREES("many ties", 4, 8, 2500, 30000, 1000),
        AGREES("store and forward", 5, 16, 2500, 80000000, 7, .host = true,
               .options = {"machine", "ipsc1"}),
        AGREES("modelled flights", 6, 8, 1500, 20000000, 100,
               .options = {"machine", "ipsc860", "flight", "model", "placement", "gray"}),
        AGREES("a torus", 7, 24, 1500, 50000000, 500,
               .options = {"topology", "torus:4x3x2", "machine", "ncube10"}),
        AGREES("a mesh, three ranks a node", 8, 22, 2000, 1000000, 100, .host = true,
               .options = {"topology", "mesh:5x2", "placement", "block:3"}),
        AGREES("hosts on a switch", 15, 14, 1500, 4000000, 100, .host = true, .hosts = 5),
        AGREES("a fat tree, store and forward", 16, 16, 1500, 80000000, 7, .host = true, .hosts = 8,
               .options = {"topology", "fattree:3;2,2,3;1,2,2;1,2,1", "machine", "ipsc1"}),
        AGREES("a dragonfly", 17, 30, 1500, 4000000, 10, .host = true,
               .options = {"topology", "dragonfly:2,2;2,1;2,1;2", "placement", "cyclic"}),
        AGREES(
            "links that differ", 18, 9, 1500, 20000000, 10, .host = true, .hosts = 4,
            .links =
                "from,to,bandwidth\nn0,a,1GB/s\nn1,a,4GB/s\nn2,b,1GB/s\nn3,b,1GB/s\na,b,250MB/s\n"),
        WITH(a_seek_equals_a_replay_from_the_start, "a fat tree, store and forward", 19, 16, 8000,
             200000000, 5000, .host = true,
             .options = {"topology", "fattree:2;4,4;1,2;1,1", "machine", "ipsc1"}),
        AGREES("a filter and a range", 9, 16, 2500, 1000000, 100, .filter = is_large_with_low_tag,
               .options = {"filter", "tag < 5 && bytes > 16", "from", "200us", "to", "900us"}),
        AGREES("crowded links", 14, 8, 1500, 20000000, 10, .options = {"bandwidth", "500MB/s"}),
        AGREES("no receives", 10, 8, 1500, 1000000, 10, .no_receives = true),
        WITH(a_seek_equals_a_replay_from_the_start, "store and forward", 11, 16, 15000, 200000000,
             5000, .host = true, .options = {"machine", "ipsc1"}),
        WITH(a_seek_equals_a_replay_from_the_start, "a torus", 12, 30, 20000, 2000000, 20,
             .options = {"topology", "torus:4x4", "placement", "block:2", "from", "30%"}),
        WITH(play_equals_seeks_for_less_work_either_way, "a cube", 13, 16, 30000, 9000000, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
