#include "support/support.h"

#include "merge/script.h"

#include <string.h>

#define HEAD "time_ns,node,event,peer,tag,bytes,request,id,name\n"

static bool same_queue(const Event *a, const Event *b) {
    return a->kind == b->kind && a->rank == b->rank && a->peer == b->peer && a->tag == b->tag &&
           a->comm == b->comm;
}

/* The time of the end that is as far down its queue as this send is. Times are positions. */
static Nanos brute_end(const Script *script, const Event *send, EventKind kind) {
    size_t earlier = 0;
    for (const Event *other = script->events; other < send; other++)
        earlier += same_queue(other, send);
    Event wanted = *send;
    wanted.kind = kind & 15;
    wanted.rank = send->peer;
    wanted.peer = send->rank;
    for (size_t i = 0; i < script->count; i++)
        if (same_queue(&script->events[i], &wanted) && earlier-- == 0)
            return script->events[i].time;
    return NANOS_NEVER;
}

static void matching_equals_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Random random = {seed};
        Script script = {.keep_clocks = true};
        for (Nanos time = 0; time < 1500; time++) {
            Rank rank = (Rank)random_below(&random, 3), peer = (Rank)random_below(&random, 3);
            Event *event = script_add(&script, time, rank, random_below(&random, 3) & 3, peer);
            event->tag = (int32_t)random_below(&random, 1 + seed * seed * 2) - 1;
            event->comm = (uint32_t)random_below(&random, 2);
        }
        Merged merged = merged_script(&script);
        uint64_t matched = 0;
        for (MessageId id = 0; id < merged.info->message_count; id++) {
            const Message *message = &merged.messages[id];
            const Event *send = &script.events[message->send];
            assert_true(message->tag == send->tag && message->comm == send->comm);
            assert_int_equal(message->receive, brute_end(&script, send, EVENT_RECV));
            assert_int_equal(message->arrive, brute_end(&script, send, EVENT_ARRIVE));
            matched += message->receive != NANOS_NEVER;
        }
        assert_int_equal(merged.info->health.matched, matched);
        merged_free(&merged);
        free(script.events);
    }
}

static void receives_match_in_posting_order_with_requests_used_again(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "0,1,post,,,,7\n1,1,post,,,,8\n"
                                      "2,0,send,1,0,10,7\n3,0,send,1,0,20\n4,0,sent,,,,7\n"
                                      "5,1,recv,0,0,20,8\n6,1,recv,0,0,10,7\n"
                                      "7,1,post,,,,7\n8,1,cancel,,,,7\n"
                                      "9,0,send,1,0,30\n10,1,recv,0,0,30,7\n",
                                 false);
    assert_int_equal(merged.messages[0].receive, 6);
    assert_int_equal(merged.messages[1].receive, 5);
    assert_int_equal(merged.messages[2].receive, 10);
    assert_int_equal(merged.events[1].id, 1);
    assert_int_equal(merged.events[4].id, 0);
    assert_true(merged.events[7].id == MESSAGE_NONE);
    assert_string_equal(merged_findings(&merged), "");
    merged_free(&merged);
}

static void a_cancelled_send_is_no_message(void **state) {
    (void)state;
    Merged merged = merged_table(
        HEAD "0,0,send,1,0,10,7\n1,0,cancel,,,,7\n2,0,send,1,0,20,7\n3,1,recv,0,0,20\n", false);
    assert_int_equal(merged.info->message_count, 1);
    assert_int_equal(merged.info->byte_count, 20);
    assert_contains(merged_findings(&merged), "1 send was cancelled");
    merged_free(&merged);
}

static void ids_overrule_order(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "0,0,send,1,0,1,,5\n1,0,send,1,0,2,,6\n2,2,send,1,0,3,,5\n"
                                      "3,1,recv,0,0,2,,6\n4,1,recv,2,0,3,,5\n5,1,recv,0,0,1,,5\n"
                                      "6,0,send,1,0,1,,7\n7,1,recv,0,0,1,,8\n",
                                 false);
    const Nanos receives[] = {5, 3, 4, NANOS_NEVER};
    for (size_t i = 0; i < COUNT_OF(receives); i++)
        assert_int_equal(merged.messages[i].receive, receives[i]);
    merged_free(&merged);
}

static void ids_give_missing_peers(void **state) {
    (void)state;
    Script script = {0};
    for (Nanos i = 0; i < 1001; i++) {
        bool send = i <= 500;
        Event *event =
            script_add(&script, i, (Rank)(i % 7), send ? EVENT_SEND : EVENT_RECV, RANK_NONE);
        event->id = (uint64_t)(send ? i : 1000 - i) << i % 2 * 20;
        event->flags = EVENT_HAS_ID;
    }
    Merged merged = merged_script(&script);
    for (Nanos i = 0; i < 500; i++)
        assert_int_equal(merged.messages[i].receive, 1000 - i);
    assert_contains(merged_findings(&merged), "1 send names no destination (node 3 at 500 ns)");
    merged_free(&merged);
    free(script.events);
}

static void a_broadcast_goes_to_every_other_node(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "0,host,send,all,0,8\n1,1,send,all,0,8\n2,2,recv,host,0,8\n"
                                      "3,2,send,2,0,8\n4,2,recv,2,0,8\n5,0,send,host,0,8\n",
                                 false);
    const Rank destinations[] = {0, 1, 2, 0, 2, 2, RANK_FRONT_END};
    assert_int_equal(merged.info->message_count, COUNT_OF(destinations));
    for (size_t i = 0; i < COUNT_OF(destinations); i++)
        assert_int_equal(merged.messages[i].destination, destinations[i]);
    assert_int_equal(merged.info->rank_count, 3);
    assert_int_equal(merged.info->health.matched, 2);
    merged_free(&merged);
}

static void regions_are_kept_by_thread_and_may_be_misnested(void **state) {
    (void)state;
    Merged merged =
        merged_table("time_ns,node,event,peer,name,thread\n0,0,enter,,a,0\n"
                     "1,0,enter,,b,0\n2,0,enter,,c,1\n3,0,leave,,a,0\n4,0,send,0,,0\n"
                     "5,0,enter,,MPI_Send,1\n6,0,send,0,,1\n7,0,leave,,,0\n8,0,send,0,,0\n",
                     false);
    const char *regions[] = {"b", "c", ""};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        assert_string_equal(names_text(merged.info->names, merged.messages[i].region), regions[i]);
    assert_contains(merged_findings(&merged), "2 regions are left open ('c' on node 0 at 2 ns;");
    merged_free(&merged);
}

static void the_report_names_each_anomaly(void **state) {
    (void)state;
    Merged merged = merged_table(HEAD "0,0,send,1,3,10\n1,1,recv,0,3,12\n2,0,send,1,4,10\n"
                                      "3,3,recv,0,5,10\n4,0,state,,,,,,wait\n",
                                 false);
    const char *findings = merged_findings(&merged);
    assert_contains(findings, "1 unmatched send was never received (node 0 to node 1, tag 4, at 2");
    assert_contains(findings, "1 unmatched receive was never sent (node 0 to node 3, tag 5, at 3");
    assert_contains(findings, "10 bytes against 12");
    assert_contains(findings, "1 node is missing, with no events (node 2)");
    assert_contains(findings, "1 node stops early, while others still talk to it (node 1 at 1 ns)");
    assert_contains(findings, "node 0 enters wait at 4 ns");
    merged_free(&merged);
}

static void missing_receives_and_missing_messages_are_recognised(void **state) {
    (void)state;
    Script script = {0};
    for (Nanos time = 0; time < 100; time++)
        script_add(&script, time, 0, EVENT_SEND, 1);
    Merged merged = merged_script(&script);
    assert_true(merged.info->flags & TRACE_NO_RECEIVES);
    assert_contains(merged_findings(&merged), "Receives were not recorded");
    merged_free(&merged);
    for (script.count = 0; script.count < 2; script.count++) {
        merged = merged_script(&script);
        assert_false(merged.info->flags & TRACE_NO_RECEIVES);
        assert_contains(merged_findings(&merged), script.count ? "never received" : "no messages");
        merged_free(&merged);
    }
    free(script.events);
}

/* Enough events for several slices, jobs and blocks, with many ties. */
static void bytes_do_not_depend_on_threads_or_on_the_order_of_ranks(void **state) {
    (void)state;
    Script script = {0}, by_rank = {0};
    script_exchange(&script, 4, 1200, &(Random){1});
    script_skew(&script, 5, 1000000000, 50);
    for (size_t i = 0; i < script.count; i++)
        script.events[i].time -= script.events[i].time % 10000;
    for (Rank rank = 15; rank >= 0; rank--)
        for (size_t i = 0; i < script.count; i++)
            if (script.events[i].rank == rank)
                *script_add(&by_rank, 0, 0, EVENT_MARK, 0) = script.events[i];
    size_t size, other_size;
    setenv("SEECUBE_THREADS", "1", 1);
    const char *bytes = test_read(script_write(&script, "one.sct"), &size);
    setenv("SEECUBE_THREADS", "5", 1);
    const char *other = test_read(script_write(&by_rank, "five.sct"), &other_size);
    unsetenv("SEECUBE_THREADS");
    assert_true(size == other_size && memcmp(bytes, other, size) == 0);
    Merged merged = merged_read(test_path("five.sct"));
    assert_int_equal(merged.info->health.matched, script.count / 2);
    merged_free(&merged);
    free(script.events);
    free(by_rank.events);
}

static void a_message_is_of_the_region_around_a_call_in_any_spelling(void **state) {
    (void)state;
    Merged merged = merged_table("time_ns,node,event,peer,name\n0,0,enter,,solve\n"
                                 "1,0,enter,,mpi_send_\n2,0,send,0,\n3,0,leave,,\n"
                                 "4,0,enter,,PMPI_Send\n5,0,send,0,\n6,0,leave,,\n"
                                 "7,0,enter,,mpish\n8,0,send,0,\n",
                                 false);
    const char *regions[] = {"solve", "solve", "mpish"};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        assert_string_equal(names_text(merged.info->names, merged.messages[i].region), regions[i]);
    merged_free(&merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matching_equals_brute_force),
        cmocka_unit_test(receives_match_in_posting_order_with_requests_used_again),
        cmocka_unit_test(a_cancelled_send_is_no_message),
        cmocka_unit_test(ids_overrule_order),
        cmocka_unit_test(ids_give_missing_peers),
        cmocka_unit_test(a_broadcast_goes_to_every_other_node),
        cmocka_unit_test(regions_are_kept_by_thread_and_may_be_misnested),
        cmocka_unit_test(the_report_names_each_anomaly),
        cmocka_unit_test(missing_receives_and_missing_messages_are_recognised),
        cmocka_unit_test(bytes_do_not_depend_on_threads_or_on_the_order_of_ranks),
        cmocka_unit_test(a_message_is_of_the_region_around_a_call_in_any_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
