/* The selection as text. */
#include "support/support.h"

#include "replay/replay.h"
#include "settings/selection.h"

static Replay *open_trace(const char *path, const char *topology) {
    Error error;
    Settings settings;
    assert_ok(settings_init(&settings, &error), error);
    assert_ok(settings_set(&settings, "topology", topology, &error), error);
    Replay *replay = replay_open((InputPaths){&path, 1}, &settings, NULL, &error);
    assert_ok(replay, error);
    settings_free(&settings);
    return replay;
}

static Replay *open_small_trace(void) {
    return open_trace(test_write("small.csv", "time,node,event,peer,tag,bytes\n"
                                              "1,0,send,3,1,8\n2,3,recv,0,1,8\n"
                                              "5,0,send,3,2,8\n5,0,send,3,3,8\n"
                                              "6,3,recv,0,2,8\n6,3,recv,0,3,8\n"
                                              "90,0,send,3,4,8\n100,3,recv,0,4,8\n"
                                              "0,1,send,2,9,8\n1,2,recv,1,9,8\n"),
                      "hypercube:2");
}

static Target find(const Replay *replay, const char *text, Nanos now) {
    Error error;
    Target target;
    assert_ok(selection_find(text, replay->indexed->index, now, &target, &error), error);
    return target;
}

static void a_message_is_found_by_its_time(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int seconds, tag;
    } cases[] = {{"message:0,3", 0, 1},       {"message:0,3", 4, 1},
                 {"message:0,3", 89, 2},      {"message:0,3", 90, 4},
                 {"message:0,3@4s", 0, 2},    {"message:0,3@5#2", 0, 3},
                 {"message:0,3@60%", 0, 4},   {"Message 0 -> 3 @ 2,5s", 99, 1},
                 {"message:1,2@end", 100, 9}, {"message:1,2@900s", 0, 9}};
    Replay *replay = open_small_trace();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Target target = find(replay, cases[i].text, cases[i].seconds * NANOS_PER_SECOND);
        assert_int_equal(target.flight.message.tag, cases[i].tag);
        SelectionText text = selection_text(&target, replay->indexed->index);
        assert_int_equal(find(replay, text.text, 0).flight.message.tag, cases[i].tag);
    }
    replay_close(replay);
}

static void what_is_not_there_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"node:4", "no node '4'"},       {"node:host", "no node 'host'"},
        {"rank:-1", "ranks are 0 to 3"}, {"channel:0,3", "no channel from 0 to 3"},
        {"channel:0,1#2", "no such"},    {"message:3,0", "no message from rank 3"},
        {"message:0,3@1#2", "no such"},  {"pair:1", "not a selection"},
        {"node", "not a selection"},     {"link:0,1", "choose from"},
        {"message:0,3@soon", "soon"}};
    Replay *replay = open_small_trace();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Target target;
        assert_false(selection_find(cases[i][0], replay->indexed->index, 0, &target, &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(target.kind, TARGET_NONE);
    }
    replay_close(replay);
}

static void every_node_and_channel_reads_back(void **state) {
    (void)state;
    Replay *replays[] = {open_small_trace(), open_trace("traces/fattree-tapered-32.csv.gz", ""),
                         open_trace("traces/exchange-4", "fattree:2;4,4;1,2;1,2")};
    for (size_t i = 0; i < COUNT_OF(replays); i++) {
        const Index *index = replays[i]->indexed->index;
        const Network *network = index_model(index)->placement.network;
        for (NodeId node = 0; node < network->node_count; node++) {
            SelectionText text = selection_text(&(Target){TARGET_PAIR, node, 1}, index);
            Target target = find(replays[i], text.text, 0);
            assert_true(target.kind == TARGET_PAIR && target.node == node && target.peer == 1);
        }
        for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
            if (!network_has_channel(network, channel))
                continue;
            SelectionText text =
                selection_text(&(Target){TARGET_CHANNEL, .channel = channel}, index);
            assert_int_equal(find(replays[i], text.text, 0).channel, channel);
        }
        replay_close(replays[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_found_by_its_time),
        cmocka_unit_test(what_is_not_there_is_refused),
        cmocka_unit_test(every_node_and_channel_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
