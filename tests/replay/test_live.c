/* Following tables that are written piece by piece, on a clock of the test's own. */
#include "support/support.h"

#include "base/minmax.h"
#include "base/random.h"
#include "query/sampler.h"
#include "replay/live.h"
#include "support/traces.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define HEADER "time_ns,event,peer,tag,bytes,request,name\n"

typedef struct {
    const char *folder;
    Live *live;
    Nanos now;
    LiveStatus status;
    ModelOptions options;
} Run;

static Run run_begin(const char *name) {
    Error error;
    Run run = {name, live_new(test_path(name), false, &error)};
    assert_ok(run.live, error);
    return run;
}

static const char *rank_path(const Run *run, int rank) {
    return test_path(test_format("%s/rank-%d.csv", run->folder, rank));
}

static void append_bytes(const Run *run, int rank, const char *text, size_t size) {
    FILE *file = fopen(rank_path(run, rank), "a");
    assert_non_null(file);
    assert_int_equal(fwrite(text, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void append(const Run *run, int rank, const char *text) {
    append_bytes(run, rank, text, strlen(text));
}

static LivePhase step(Run *run, Nanos elapsed) {
    Error error;
    assert_ok(live_step(run->live, run->now += elapsed, &run->status, &error), error);
    return run->status.phase;
}

static Replay *snapshot(Run *run) {
    Error error;
    Replay *replay = live_snapshot(run->live, &run->options, NULL, &error);
    assert_ok(replay, error);
    return replay;
}

static Sampler *sample(const Replay *replay, Nanos time, Nanos window) {
    Error error;
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    assert_ok(sampler && sampler_seek(sampler, time, window, &error), error);
    return sampler;
}

static Nanos present_of(const Replay *replay) {
    return trace_info(replay->trace)->duration;
}

static Message message_of(const Replay *replay, MessageId id) {
    Error error;
    MessageReader *reader = message_reader_new(replay->trace, &error);
    const Message *found = reader ? message_reader_get(reader, id, &error) : NULL;
    assert_ok(found, error);
    Message message = *found;
    message_reader_free(reader);
    return message;
}

static void compare_values(const Replay *const replays[2], Sampler *const samplers[2],
                           ParameterId id) {
    Error error;
    Values values[2];
    for (int i = 0; i < 2; i++)
        assert_ok(sampler_values(samplers[i], id, &values[i], &error), error);
    assert_int_equal(values[0].count, values[1].count);
    if (id != PARAM_NODE_REGION) {
        assert_memory_equal(values[0].values, values[1].values, values[0].count * sizeof(double));
        return;
    }
    for (uint32_t node = 0; node < values[0].count; node++) {
        const char *names[2];
        for (int i = 0; i < 2; i++)
            names[i] = names_text(trace_info(replays[i]->trace)->names,
                                  (NameId)sampler_value(samplers[i], id, node).whole);
        assert_string_equal(names[0], names[1]);
    }
}

/* Flights that are inferred from the run so far are provisional, but come close. */
static void compare_inferred(Sampler *const samplers[2], ParameterId id) {
    Error error;
    Values values[2];
    double difference = 0, total = 0;
    for (int i = 0; i < 2; i++)
        assert_ok(sampler_values(samplers[i], id, &values[i], &error), error);
    for (uint32_t i = 0; i < values[0].count; i++) {
        difference += fabs(values[0].values[i] - values[1].values[i]);
        total += values[1].values[i];
    }
    assert_true(difference <= 0.02 * total);
}

static void compare_state(const Replay *live, const Replay *merged, Nanos time) {
    Error error;
    const Replay *const replays[] = {live, merged};
    Sampler *const samplers[] = {sample(live, time, 3 * MS), sample(merged, time, 3 * MS)};
    bool exact = live->indexed->model.model_flights;
    for (ParameterId id = 0; parameter_get(id)->object != OBJECT_PAIR; id++) {
        if (parameter_get(id)->object == OBJECT_NODE || id == PARAM_CHANNEL_TOTAL_BYTES ||
            (exact && !parameter_follows_bytes(id)))
            compare_values(replays, samplers, id);
        else if (id == PARAM_CHANNEL_FLIGHT_TIME || id == PARAM_CHANNEL_BUSY_TIME)
            compare_inferred(samplers, id);
    }
    assert_memory_equal(sampler_tally(samplers[0]), sampler_tally(samplers[1]),
                        exact ? sizeof(MessageTally) : offsetof(MessageTally, latencies));
    const Pair *pairs[2];
    size_t counts[2];
    for (int i = 0; i < 2; i++)
        assert_ok(sampler_pairs(samplers[i], &pairs[i], &counts[i], &error), error);
    assert_int_equal(counts[0], counts[1]);
    assert_memory_equal(pairs[0], pairs[1], counts[0] * sizeof(Pair));
    sampler_free(samplers[0]);
    sampler_free(samplers[1]);
}

enum { RANKS = 6, ROUNDS = 400, MOST_SNAPSHOTS = 200 };

typedef struct {
    char *text;
    size_t size, written;
} Script;

/* Each round a rank sends two messages on one envelope, and completes the two receives that it
 * posted in either order. One more message is under way for most of the run. */
static void write_round(FILE *file, int rank, int round, Random *random) {
    int distance = 1 + round % (RANKS - 1), tag = round % 3;
    int to = (rank + distance) % RANKS, from = (rank + RANKS - distance) % RANKS;
    Nanos time = round * MS + rank + 1;
    int first = (int)random_below(random, 2);
    fprintf(file, "%" PRId64 ",enter,,,,,phase %d\n", time, round / 50);
    for (int i = 0; i < 2; i++)
        fprintf(file, "%" PRId64 ",post,%d,%d,,%d,\n%" PRId64 ",send,%d,%d,%d,,\n", time, from, tag,
                i + 1, time + i * 10, to, tag, 100 * round + i);
    fprintf(file, "%" PRId64 ",state,,,,,wait\n", time += 1000);
    for (int i = 0; i < 2; i++)
        fprintf(file, "%" PRId64 ",recv,%d,%d,,%d,\n", time += (Nanos)random_below(random, 400000),
                from, tag, (first ^ i) + 1);
    fprintf(file, "%" PRId64 ",state,,,,,compute\n%" PRId64 ",leave,,,,,\n", time, time);
    if (rank == 0 && round == 3)
        fprintf(file, "%" PRId64 ",send,5,77,4096,,\n", time);
    if (rank == 5 && round == ROUNDS - 20)
        fprintf(file, "%" PRId64 ",recv,0,77,4096,,\n", time);
}

static Script script_of(int rank, Random *random) {
    Script script = {0};
    FILE *file = open_memstream(&script.text, &script.size);
    fprintf(file, "# nodes: %d\n" HEADER "0,state,,,,,compute\n", RANKS);
    for (int round = 0; round < ROUNDS; round++)
        write_round(file, rank, round, random);
    fprintf(file, "%" PRId64 ",state,,,,,wait\n# end\n", ROUNDS * MS);
    assert_int_equal(fclose(file), 0);
    return script;
}

/* Writes in pieces that end anywhere, and keeps every snapshot. Returns how many there are. */
static size_t follow_script(Run *run, Replay **snapshots) {
    Random random = {7};
    Script scripts[RANKS];
    uint64_t bytes = 0;
    size_t count = 0;
    for (int rank = 0; rank < RANKS; rank++)
        bytes += (scripts[rank] = script_of(rank, &random)).size;
    for (int turn = 0; run->status.phase != LIVE_ENDED; turn++) {
        assert_true(turn < MOST_SNAPSHOTS);
        for (int rank = 0; rank < LESSER(turn, RANKS); rank++) {
            Script *script = &scripts[rank];
            size_t size = 1 + (size_t)random_below(&random, 6000);
            size = LESSER(size, script->size - script->written);
            append_bytes(run, rank, script->text + script->written, size);
            script->written += size;
        }
        step(run, 100 * MS);
        if (run->status.advanced)
            snapshots[count++] = snapshot(run);
    }
    assert_int_equal(run->status.bytes_read, bytes);
    for (int rank = 0; rank < RANKS; rank++)
        free(scripts[rank].text);
    return count;
}

static void compare_messages(const Replay *live, const Replay *merged) {
    assert_int_equal(trace_info(live->trace)->message_count, RANKS * ROUNDS * 2 + 1);
    for (MessageId id = 0; id < trace_info(live->trace)->message_count; id++) {
        Message a = message_of(live, id), b = message_of(merged, id);
        assert_true(a.send == b.send && a.receive == b.receive && a.bytes == b.bytes);
        assert_string_equal(names_text(trace_info(live->trace)->names, a.region),
                            names_text(trace_info(merged->trace)->names, b.region));
    }
}

static void check_script(const char *name, ModelOptions options, const char *const *same) {
    Run run = run_begin(name);
    run.options = options;
    Replay *snapshots[MOST_SNAPSHOTS];
    size_t count = follow_script(&run, snapshots);
    Replay *merged = test_replay_path(test_path(name), same);
    assert_true(count > 20);
    live_free(run.live);
    compare_messages(snapshots[count - 1], merged);
    for (size_t i = 0; i < count; i++) {
        compare_state(snapshots[i], merged, present_of(snapshots[i]) / 3);
        compare_state(snapshots[i], merged, present_of(snapshots[i]) - 1);
        replay_close(snapshots[i]);
    }
    replay_close(merged);
}

static void every_snapshot_agrees_with_a_merge_and_no_byte_is_read_twice(void **state) {
    (void)state;
    check_script("plain", (ModelOptions){.model_flights = true}, OPTIONS("flight", "model"));
    check_script("shared", (ModelOptions){.bandwidth = 2e9}, OPTIONS("bandwidth", "2GB/s"));
}

static void a_filter_finds_regions_that_appear_later(void **state) {
    (void)state;
    char filter[] = "region == \"phase 5\" || tag == 77", topology[] = "torus:3x2";
    check_script("filtered", (ModelOptions){topology, .filter = filter, .model_flights = true},
                 OPTIONS("filter", filter, "topology", topology, "flight", "model"));
}

static Run pair_begin(const char *name, const char *first, const char *second) {
    Run run = run_begin(name);
    append(&run, 0, test_format("# nodes: 2\n" HEADER "%s", first));
    append(&run, 1, test_format("# nodes: 2\n" HEADER "%s", second));
    return run;
}

static Nanos present_now(Run *run) {
    Replay *replay = snapshot(run);
    Nanos present = present_of(replay);
    replay_close(replay);
    return present;
}

static void a_deadlock_shows_while_the_clock_runs_and_death_is_noticed(void **state) {
    (void)state;
    Run run = pair_begin("stuck", "0,send,1,5,64,,\n10,state,,,,,send\n# alive: 400000000\n",
                         "20,state,0,,,,wait\n# alive: 300000000\n7000000");
    assert_int_equal(step(&run, 0), LIVE_CURRENT);
    Replay *replay = snapshot(&run);
    assert_int_equal(present_of(replay), 300 * MS);
    Sampler *sampler = sample(replay, 300 * MS, MS);
    assert_int_equal(sampler_rank_activity(sampler, 0), ACTIVITY_SEND);
    assert_int_equal(sampler_rank_activity(sampler, 1), ACTIVITY_WAIT);
    assert_int_equal(sampler_value(sampler, PARAM_NODE_QUEUE, 1).whole, 1);
    Error error;
    const Flight *flights;
    size_t count;
    assert_ok(sampler_flights(sampler, &flights, &count, &error), error);
    assert_int_equal(count, 0);
    sampler_free(sampler);

    assert_int_equal(step(&run, 4900 * MS), LIVE_CURRENT);
    assert_int_equal(step(&run, 100 * MS), LIVE_SILENT);
    assert_false(run.status.advanced);
    append(&run, 1, "000,recv,0,5,,,\n");
    assert_int_equal(step(&run, 100 * MS), LIVE_CURRENT);
    Replay *later = snapshot(&run);
    assert_int_equal(message_of(later, 0).receive, 7000 * MS);
    assert_int_equal(message_of(replay, 0).receive, NANOS_NEVER);
    replay_close(later);
    replay_close(replay);
    live_free(run.live);
}

static void a_filter_may_name_a_region_that_comes_later(void **state) {
    (void)state;
    Run run = pair_begin("later", "0,send,1,5,8,,\n# alive: 100\n", "# alive: 100\n");
    run.options.filter = (char[]){"region == solve"};
    step(&run, 0);
    Replay *early = snapshot(&run);
    assert_string_equal(filter_warning(early->indexed->model.filter).text,
                        "the trace so far has no region named 'solve'");
    append(&run, 0, "200,enter,,,,,solve\n300,send,1,5,64,,\n# alive: 400000000\n");
    append(&run, 1, "# alive: 400000000\n");
    step(&run, 100 * MS);
    Replay *late = snapshot(&run);
    assert_string_equal(filter_warning(late->indexed->model.filter).text, "");
    Sampler *sampler = sample(late, present_of(late), MS);
    assert_int_equal(sampler_value(sampler, PARAM_NODE_SENT, 0).whole, 1);
    sampler_free(sampler);
    replay_close(late);
    replay_close(early);
    live_free(run.live);
}

/* Each table starts with a send to rank 3, whose host is the last to be known. */
static void check_hosts_turning_up(const char *name, const char *topology) {
    static const char *const hosts[] = {"h2", "h2", "h10", "h1"};
    Run run = run_begin(name);
    run.options.topology = (char *)topology;
    for (int rank = 0; rank < 4; rank++) {
        append(&run, rank,
               test_format("# nodes: 4\n# host %d: %s\n" HEADER "%d,send,3,0,8,,\n", rank,
                           hosts[rank], rank));
        for (int each = 0; each <= rank; each++)
            append(&run, each, test_format("# alive: %d000000000\n", 2 * rank + 2));
        step(&run, 2000 * MS);
        step(&run, 2000 * MS);
        replay_close(snapshot(&run));
    }
    Replay *replay = snapshot(&run);
    const Placement *placement = &replay->indexed->model.placement;
    for (Rank rank = 0; rank < 4; rank++)
        assert_string_equal(network_name(placement->network, placement->node_of[rank]).text,
                            hosts[rank]);
    Sampler *sampler = sample(replay, present_of(replay), MS);
    ChannelId last = CHANNEL_NONE;
    for (Route route = placement_route(placement, 0, 3); route_next(&route, &last);)
        continue;
    assert_int_equal(sampler_value(sampler, PARAM_CHANNEL_TOTAL_BYTES, last).whole, 24);
    sampler_free(sampler);
    replay_close(replay);
    live_free(run.live);
}

static void hosts_may_turn_up_one_by_one(void **state) {
    (void)state;
    check_hosts_turning_up("hosts", NULL);
    check_hosts_turning_up("hosts-sized", "switch:3");
    check_hosts_turning_up("hosts-file",
                           test_write("site.conf", "SwitchName=s Nodes=h[1-2],h10\n"));
}

static Phase phase_now(Run *run, double *busy_time) {
    Error error;
    const Flight *flights;
    size_t count;
    step(run, 100 * MS);
    Replay *replay = snapshot(run);
    Sampler *sampler = sample(replay, present_of(replay), MS);
    assert_ok(sampler_messages(sampler, &flights, &count, &error), error);
    assert_int_equal(count, 1);
    Phase phase = flight_phase(flights, present_of(replay));
    *busy_time = sampler_value(sampler, PARAM_CHANNEL_BUSY_TIME, 0).real;
    sampler_free(sampler);
    replay_close(replay);
    return phase;
}

/* 10 MB take 100 ms at this speed. They are sent at 1 ms, and their receive is posted at 250 ms. */
static void a_large_message_is_held_until_its_post_and_then_flies(void **state) {
    (void)state;
    double busy_time;
    Run run = pair_begin("held", "1000000,send,1,5,10000000,1,\n# alive: 900000000\n",
                         "0,state,,,,,wait\n10,state,,,,,compute\n# alive: 200000000\n");
    run.options.bandwidth = 1e8;
    assert_int_equal(phase_now(&run, &busy_time), PHASE_HELD);
    assert_true(busy_time == 0);
    append(&run, 1, "250000000,post,0,5,,1,\n# alive: 300000000\n");
    assert_int_equal(phase_now(&run, &busy_time), PHASE_IN_FLIGHT);
    assert_true(busy_time == 50 * MS);
    append(&run, 1, "# alive: 800000000\n");
    assert_int_equal(phase_now(&run, &busy_time), PHASE_QUEUED);
    assert_true(busy_time == 100 * MS + 1000);
    live_free(run.live);
}

static void a_silent_table_is_awaited_for_a_second_and_its_late_rows_are_kept(void **state) {
    (void)state;
    Run run = pair_begin("silent", "0,mark,,,,,a\n500,recv,1,0,,,\n", "100,mark,,,,,a\n");
    step(&run, 0);
    assert_int_equal(present_now(&run), 100);
    append(&run, 0, "900,mark,,,,,a\nnonsense\n");
    step(&run, 999 * MS);
    assert_int_equal(present_now(&run), 100);
    step(&run, MS);
    assert_int_equal(present_now(&run), 900);
    append(&run, 1, "200,send,0,0,8,,\n");
    assert_int_equal(step(&run, 60000 * MS), LIVE_CURRENT);
    Replay *replay = snapshot(&run);
    const Health *health = &trace_info(replay->trace)->health;
    assert_true(message_of(replay, 0).send == 900 && message_of(replay, 0).receive == 900);
    assert_true(health->matched == 1 && health->unmatched_receives == 0);
    assert_true(health->skipped_records == 1 && health_warning_count(health) == 1);
    replay_close(replay);
    live_free(run.live);
}

static void a_clock_that_is_an_hour_off_is_aligned_and_messages_refine_it(void **state) {
    (void)state;
    /* After the starts are lined up, the first message still runs backwards by 300 ns. */
    Run run = pair_begin("skewed", "0,mark,,,,,a\n1000,send,1,0,8,,\n2000,send,1,0,8,,\n# end\n",
                         "3600000000000,mark,,,,,a\n3600000000700,recv,0,0,,,\n"
                         "3600000001750,recv,0,0,,,\n# end\n");
    step(&run, 0);
    assert_int_equal(step(&run, MS), LIVE_ENDED);
    Replay *replay = snapshot(&run);
    assert_int_equal(message_of(replay, 0).receive, 1000);
    assert_int_equal(message_of(replay, 1).receive, 2050);
    assert_true(trace_info(replay->trace)->flags & TRACE_CLOCKS_REPAIRED);
    replay_close(replay);
    live_free(run.live);
}

static void ranks_of_one_host_are_shifted_together(void **state) {
    (void)state;
    Run run = run_begin("hosts");
    append(&run, 0, "# host 0: a\n" HEADER "0,mark,,,,,a\n# end\n");
    append(&run, 1, "# host 1: b\n" HEADER "3600000000000,send,2,0,8,,\n# end\n");
    append(&run, 2, "# host 2: b\n" HEADER "3600000005000,recv,1,0,,,\n# end\n");
    step(&run, 0);
    assert_int_equal(step(&run, MS), LIVE_ENDED);
    Replay *replay = snapshot(&run);
    assert_int_equal(message_of(replay, 0).send, 0);
    assert_int_equal(message_of(replay, 0).receive, 5000);
    replay_close(replay);
    live_free(run.live);
}

static void a_rank_that_begins_late_keeps_its_clock_and_enlarges_the_network(void **state) {
    (void)state;
    Run run = run_begin("late");
    assert_int_equal(step(&run, 0), LIVE_WAITING);
    append(&run, 0, HEADER "0,mark,,,,,a\n");
    test_write("late/notes.txt", "Not a table.\n");
    step(&run, 0);
    assert_int_equal(present_now(&run), 0);
    append(&run, 5, HEADER "9000000000,send,0,0,8,,\n");
    struct timespec later[2] = {{0, UTIME_OMIT}};
    struct stat first;
    assert_int_equal(stat(rank_path(&run, 0), &first), 0);
    later[1] = (struct timespec){first.st_mtim.tv_sec + 9, first.st_mtim.tv_nsec};
    assert_int_equal(utimensat(AT_FDCWD, rank_path(&run, 5), later, 0), 0);
    step(&run, 9000 * MS);
    Replay *replay = snapshot(&run);
    assert_int_equal(message_of(replay, 0).send, 9000 * MS);
    assert_int_equal(replay->indexed->model.placement.network->node_count, 8);
    replay_close(replay);
    live_free(run.live);
}

static void a_new_recording_in_the_folder_starts_over(void **state) {
    (void)state;
    Run run = pair_begin("again", "0,mark,,,,,a\n900,mark,,,,,a\n", "900,mark,,,,,a\n");
    step(&run, 0);
    assert_int_equal(present_now(&run), 900);
    assert_true(unlink(rank_path(&run, 0)) == 0 && unlink(rank_path(&run, 1)) == 0);
    assert_int_equal(step(&run, MS), LIVE_WAITING);
    append(&run, 0, HEADER "5000,mark,,,,,b\n5070,mark,,,,,b\n");
    step(&run, MS);
    assert_int_equal(present_now(&run), 70);
    live_free(run.live);
}

static void a_category_keeps_its_place_when_another_becomes_commoner(void **state) {
    (void)state;
    Run run = pair_begin("tags", "0,send,1,9,8,,\n", "0,mark,,,,,a\n# end\n");
    step(&run, 0);
    replay_close(snapshot(&run));
    append(&run, 0, "1,send,1,2,8,,\n2,send,1,2,8,,\n");
    step(&run, MS);
    Replay *replay = snapshot(&run);
    Error error;
    Distribution tags;
    assert_ok(index_distribution(replay->indexed->index, PARAM_CHANNEL_TAG, &tags, &error), error);
    assert_true(tags.category_count == 2 && tags.categories[0] == 9 && tags.categories[1] == 2);
    replay_close(replay);
    live_free(run.live);
}

static void a_thousand_tables_with_a_backlog_need_few_descriptors(void **state) {
    (void)state;
    enum { TABLES = 1024, MARKS = 5000 };
    Run run = run_begin("many");
    for (int rank = 0; rank < TABLES; rank++)
        append(&run, rank, test_format(HEADER "0,send,%d,0,8,,\n# end\n", rank ^ 1));
    FILE *file = fopen(rank_path(&run, 0), "a");
    assert_non_null(file);
    for (int i = 1; i <= MARKS; i++)
        fprintf(file, "%d,mark,,,,,a\n%s", i, i == MARKS ? "# end\n" : "");
    assert_int_equal(fclose(file), 0);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max}), 0);
    int steps = 0;
    while (step(&run, MS) == LIVE_BEHIND)
        steps++;
    Replay *replay = snapshot(&run);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_true(steps > 3 && run.status.phase == LIVE_ENDED);
    assert_int_equal(trace_info(replay->trace)->event_count, TABLES + MARKS);
    replay_close(replay);
    live_free(run.live);
}

static void write_nonsense(const Run *run, int file, Nanos about, Random *random) {
    static const char *const ranks[] = {"0", "1", "2", "5", "host", "all", ""};
    static const Nanos wild[] = {NANOS_LIMIT, -NANOS_LIMIT};
    EventKind kind = (EventKind)random_below(random, EVENT_KIND_COUNT);
    Nanos time = about + (Nanos)random_below(random, 3000);
    if (about > 90000 && random_below(random, 50) == 0)
        time = wild[random_below(random, 2)];
    const char *node = ranks[random_below(random, 5)], *peer = ranks[random_below(random, 7)];
    append(run, file,
           test_format("%" PRId64 ",%s,%s,%s,%d,%s\n", time, node, event_kind_names[kind], peer,
                       (int)random_below(random, 4),
                       activity_names[1 + random_below(random, ACTIVITY_COUNT - 1)]));
}

/* The flights that have ended, and the messages that are held or in flight, are all. */
static void check_accounts(const Replay *replay) {
    Error error;
    Sampler *sampler = sample(replay, present_of(replay), MS);
    const Flight *flights;
    size_t under_way, count = 0;
    assert_ok(sampler_messages(sampler, &flights, &under_way, &error), error);
    for (size_t i = 0; i < under_way; i++)
        count += flight_phase(&flights[i], present_of(replay)) != PHASE_QUEUED;
    uint64_t queued = 0;
    for (size_t bin = 0; bin < TALLY_BINS; bin++)
        count += sampler_tally(sampler)->latencies[bin];
    assert_int_equal(count, trace_info(replay->trace)->message_count);
    for (NodeId node = 0; node <= replay->indexed->model.placement.network->node_count; node++)
        queued += (uint64_t)sampler_value(sampler, PARAM_NODE_QUEUE, node).whole;
    assert_int_equal(queued, trace_info(replay->trace)->health.unmatched_sends);
    sampler_free(sampler);
}

static void nonsense_keeps_the_accounts_right_under_any_model(void **state) {
    (void)state;
    char machine[] = "ipsc1";
    for (int model = 0; model < 4; model++) {
        Random random = {(uint64_t)model};
        Run run = run_begin(test_format("nonsense-%d", model));
        run.options =
            (ModelOptions){.machine = model % 2 ? machine : NULL, .model_flights = model > 1};
        for (int file = 0; file < 3; file++)
            append(&run, file, "time_ns,node,event,peer,request,name\n");
        for (Nanos time = 0; time < 100000; time += 1000) {
            for (int row = 0; row < 12; row++)
                write_nonsense(&run, row % 3, time, &random);
            step(&run, 300 * MS);
            Replay *replay = snapshot(&run);
            check_accounts(replay);
            replay_close(replay);
        }
        live_free(run.live);
    }
}

enum { LONG_STRETCH = 40000 }; /* sends: more than are indexed at the first question */

/* Rank 0 sends to 1 and to `peer` in turn, with a microsecond between its sends. */
static Replay *send_a_stretch(Run *run, int stretch, int peer) {
    FILE *file = fopen(rank_path(run, 0), "a");
    assert_non_null(file);
    for (int i = stretch * LONG_STRETCH; i < (stretch + 1) * LONG_STRETCH; i++)
        fprintf(file, "%d000,send,%d,0,8,,\n%d500,state,,,,,%s\n", i + 1, i % 2 ? 1 : peer, i + 1,
                i % 2 ? "io" : "send");
    assert_int_equal(fclose(file), 0);
    while (step(run, 2000 * MS) == LIVE_BEHIND || run->status.advanced)
        continue;
    return snapshot(run);
}

static bool refuse_after_two(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return ++*(int *)context <= 2;
}

static void pairs_wait_for_a_first_preparing_and_then_keep_up(void **state) {
    (void)state;
    Error error;
    Run run = run_begin("pairs");
    append(&run, 0, "# nodes: 4\n" HEADER "0,mark,,,,,a\n");
    for (int rank = 1; rank < 4; rank++)
        append(&run, rank, "# nodes: 4\n" HEADER "0,mark,,,,,a\n# end\n");
    Replay *first = send_a_stretch(&run, 0, 3);
    const Index *index = first->indexed->index;
    assert_false(index_pairs_are_ready(index));
    assert_false(index_prepare_pairs(index, &(Progress){refuse_after_two, &(int){0}}, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_false(index_pairs_are_ready(index));
    assert_ok(index_prepare_pairs(index, NULL, &error), error);

    Replay *second = send_a_stretch(&run, 1, 2);
    assert_true(index_pairs_are_ready(second->indexed->index));
    Sampler *sampler = sample(second, present_of(second), 1);
    const Pair *pairs;
    size_t count;
    assert_ok(sampler_pairs(sampler, &pairs, &count, &error), error);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pairs[i].to, i + 1);
        assert_int_equal(pairs[i].total_messages, i ? LONG_STRETCH / 2 : LONG_STRETCH);
    }
    sampler_free(sampler);
    replay_close(first);
    replay_close(second);
    live_free(run.live);
}

static void a_backup_in_the_folder_is_no_table_of_the_run(void **state) {
    (void)state;
    Run run = pair_begin("backup", "0,send,1,9,8,,\n# end\n", "0,mark,,,,,a\n# end\n");
    test_write("backup/rank-0.csv~", HEADER "0,send,1,9,8,,\n# end\n");
    step(&run, 0);
    Replay *replay = snapshot(&run);
    assert_int_equal(trace_info(replay->trace)->message_count, 1);
    replay_close(replay);
    live_free(run.live);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_snapshot_agrees_with_a_merge_and_no_byte_is_read_twice),
        cmocka_unit_test(a_filter_finds_regions_that_appear_later),
        cmocka_unit_test(a_filter_may_name_a_region_that_comes_later),
        cmocka_unit_test(a_deadlock_shows_while_the_clock_runs_and_death_is_noticed),
        cmocka_unit_test(a_large_message_is_held_until_its_post_and_then_flies),
        cmocka_unit_test(a_silent_table_is_awaited_for_a_second_and_its_late_rows_are_kept),
        cmocka_unit_test(a_clock_that_is_an_hour_off_is_aligned_and_messages_refine_it),
        cmocka_unit_test(ranks_of_one_host_are_shifted_together),
        cmocka_unit_test(a_rank_that_begins_late_keeps_its_clock_and_enlarges_the_network),
        cmocka_unit_test(hosts_may_turn_up_one_by_one),
        cmocka_unit_test(a_new_recording_in_the_folder_starts_over),
        cmocka_unit_test(a_category_keeps_its_place_when_another_becomes_commoner),
        cmocka_unit_test(a_thousand_tables_with_a_backlog_need_few_descriptors),
        cmocka_unit_test(nonsense_keeps_the_accounts_right_under_any_model),
        cmocka_unit_test(pairs_wait_for_a_first_preparing_and_then_keep_up),
        cmocka_unit_test(a_backup_in_the_folder_is_no_table_of_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
