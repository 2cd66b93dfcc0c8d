#include "support/support.h"

#include "analysis/profile.h"
#include "analysis/rows.h"
#include "analysis/top.h"
#include "analysis/waits/waits.h"
#include "base/map.h"
#include "support/traces.h"

#include <string.h>

#define HEADER "time_us,node,event,name,peer,op,request,comm\n"

typedef struct {
    Replay *replay;
    Waits waits;
    Table segments;
} Case;

static Case open_case(const char *table, const char *const *options) {
    Error error;
    Case self = {test_replay(table, options)};
    const Index *index = self.replay->indexed->index;
    assert_ok(waits_analyse(index, 0, NULL, &self.waits, &error) &&
                  waits_list_path(index, &self.waits, 0, &self.segments, &error),
              error);
    return self;
}

static void close_case(Case *self) {
    tables_free(&self->segments, 1);
    waits_free(&self->waits);
    replay_close(self->replay);
}

/* `path` may be NULL. */
static void expect(const char *table, const char *const *options, const char *causes,
                   const char *path) {
    Case self = open_case(table, options);
    assert_rows(&self.waits.tables[WAITS_CAUSES], "node region kind time", causes);
    if (path)
        assert_rows(&self.segments, "start time kind rank peer", path);
    close_case(&self);
}

/* Rank 0 is slow. Rank 1 waits for it, and rank 2 for rank 1. */
static const char chain[] =
    HEADER "0,0,enter,slow\n100,0,leave\n100,0,enter,talk\n104,0,send,,1\n105,0,leave\n"
           "0,1,enter,relay\n10,1,state,wait\n110,1,recv,,0\n110,1,state,compute\n115,1,send,,2\n"
           "115,1,leave\n"
           "0,2,mark,start\n20,2,state,wait\n118,2,recv,,1\n119,2,state,compute\n130,2,mark,end\n";

static void a_delay_is_charged_to_the_head_of_the_chain(void **state) {
    (void)state;
    expect(chain, NULL,
           "0,slow,late sender,170;1,relay,late sender,11;0,talk,late sender,8;"
           "0,talk,in transit,6;1,relay,in transit,3;2,,unexplained,1;",
           "0,104,work,0,;104,6,message,0,1;110,5,work,1,;115,3,message,1,2;118,12,work,2,;");
    Case self = open_case(chain, NULL);
    const Table *tables = self.waits.tables;
    assert_rows(&tables[WAITS_KINDS], "kind time waits",
                "late sender,189,2;in transit,9,2;unexplained,1,1;");
    assert_rows(&tables[WAITS_PATH], "part time", "compute,120;messages in transit,9;wait,1;");
    assert_rows(&tables[WAITS_PATH_NODES], "node time", "0,110;2,12;1,8;");
    assert_rows(&tables[WAITS_PATH_REGIONS], "region time", "slow,100;,12;talk,10;relay,8;");
    assert_int_equal(path_find(&self.waits.path, MICROSECONDS(111)), 2);
    assert_int_equal(path_find(&self.waits.path, MICROSECONDS(131)), 5);
    close_case(&self);
}

static void heeds_the_model(void **state) {
    (void)state;
    expect(chain, OPTIONS("from", "90us", "to", "106us"),
           "0,slow,late sender,20;0,talk,late sender,8;0,talk,in transit,2;1,relay,late sender,2;",
           "90,14,work,0,;104,2,message,0,1;");
    expect(chain, OPTIONS("filter", "source == 1"),
           "1,relay,unexplained,100;1,relay,late sender,95;1,relay,in transit,3;2,,unexplained,1;",
           "0,115,work,1,;115,3,message,1,2;118,12,work,2,;");
}

static void the_last_sent_of_several_messages_ends_the_wait(void **state) {
    (void)state;
    expect(HEADER "0,0,state,wait\n50,0,state,compute\n50,0,recv,,1\n50,0,recv,,2\n60,0,mark,end\n"
                  "0,1,mark,start\n40,1,send,,0\n5,2,send,,0\n",
           NULL, "1,,late sender,40;1,,in transit,10;",
           "0,40,work,1,;40,10,message,1,0;50,10,work,0,;");
}

static void taking_a_message_that_had_arrived_is_receiving(void **state) {
    (void)state;
    expect(HEADER "0,0,send,,1\n2,1,arrive,,0\n10,1,state,wait\n13,1,recv,,0\n13,1,state,compute\n",
           NULL, "1,,receiving,3;", "2,11,work,1,;");
    /* PICL stamps such a receive at the start of its wait. */
    expect(HEADER "0,0,send,,1\n10,1,state,wait\n10,1,recv,,0\n14,1,state,compute\n", NULL,
           "1,,receiving,4;", NULL);
}

static void a_wait_that_may_be_for_more_is_not_receiving(void **state) {
    (void)state;
#define FIRST HEADER "0,0,send,,1\n10,1,state,wait\n10,1,recv,,0\n"
    expect(FIRST "30,2,send,,1\n40,1,recv,,2\n40,1,state,compute\n",
           OPTIONS("filter", "source == 0"), "1,,unexplained,30;", NULL);
    expect(FIRST "40,1,recv,,0\n40,1,state,compute\n", NULL, "1,,unexplained,30;", NULL);
    expect(FIRST "40,0,mark,end\n", NULL, "1,,unexplained,30;", NULL);
}

static void a_late_receiver_shows_by_its_post(void **state) {
    (void)state;
    expect(HEADER
           "0,0,send,,1,,7\n5,0,state,wait\n48,0,sent,,,,7\n48,0,state,compute\n70,0,mark,end\n"
           "0,1,enter,busy\n40,1,leave\n40,1,post,,0,,9\n50,1,recv,,0,,9\n",
           NULL, "1,busy,late receiver,35;0,,in transit,8;",
           "0,40,work,1,;40,8,release,1,0;48,22,work,0,;");
}

static const char *blocking_send_to(const char *call) {
    return test_format(HEADER "0,0,state,send\n0,0,send,,1\n45,0,state,compute\n"
                              "0,1,enter,busy\n40,1,leave\n40,1,enter,%s\n40,1,state,wait\n"
                              "46,1,recv,,0\n46,1,state,compute\n46,1,leave\n",
                       call);
}

/* The receive behind an MPI_Wait may have been posted long before. */
static void a_blocking_receive_is_its_own_post(void **state) {
    (void)state;
    expect(blocking_send_to("MPI_Recv"), NULL,
           "1,busy,late receiver of a send,40;0,,in transit,6;0,,sending,5;", NULL);
    expect(blocking_send_to("MPI_Wait"), NULL, "0,,sending,45;0,,in transit,6;", NULL);
}

/* Ranks 0, 1 and 2 enter at 10, 20 and 50, and the root is 1. */
static const char *collective(const char *operation, int first_leaves, int second_leaves) {
    return test_format(
        HEADER "0,0,mark,start\n10,0,state,collective,1,%s\n%d,0,state,compute\n60,0,mark,end\n"
               "0,1,enter,read\n20,1,leave\n20,1,state,collective,1,%s\n%d,1,state,compute\n"
               "0,2,enter,solve\n50,2,leave\n50,2,state,collective,1,%s\n51,2,state,compute\n",
        operation, first_leaves, operation, second_leaves, operation);
}

static void a_collective_waits_for_the_members_that_it_needs(void **state) {
    (void)state;
    expect(collective("barrier", 53, 52), NULL,
           "2,solve,late to a collective,70;0,,in a collective,3;1,,in a collective,2;2,,in a "
           "collective,1;",
           "0,50,work,2,;50,3,release,2,0;53,7,work,0,;");
    expect(collective("bcast", 53, 22), NULL,
           "0,,in a collective,33;1,read,late to a collective,10;1,,in a collective,2;2,,in a "
           "collective,1;",
           NULL);
    expect(collective("reduce", 13, 52), NULL,
           "2,solve,late to a collective,30;0,,in a collective,3;1,,in a collective,2;2,,in a "
           "collective,1;",
           "0,60,work,0,;");
}

static void nothing_depends_on_the_network(void **state) {
    (void)state;
    Case plain = open_case(chain, NULL);
    const char *const *models[] = {OPTIONS("placement", "block:2"), OPTIONS("topology", "mesh:5"),
                                   OPTIONS("machine", "ipsc860", "flight", "model")};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        Case other = open_case(chain, models[i]);
        assert_rows(&other.waits.tables[WAITS_CAUSES], "rank region kind time share",
                    rows_text(&plain.waits.tables[WAITS_CAUSES], "rank region kind time share"));
        assert_rows(&other.waits.tables[WAITS_PATH_NODES], "rank time", "0,110;2,12;1,8;");
        if (i == 0)
            assert_rows(&other.waits.tables[WAITS_PATH_NODES], "node", "0;1;0;");
        close_case(&other);
    }
    const WaitTotals *totals = &plain.waits.totals;
    assert_int_equal(totals->lateness, MICROSECONDS(189));
    assert_int_equal(totals->late_rank_count, 2);
    assert_int_equal(totals->late_ranks[0].lateness, MICROSECONDS(178));
    assert_string_equal(
        names_text(trace_info(plain.replay->trace)->names, totals->late_ranks[0].region), "slow");
    assert_int_equal(totals->late_ranks[1].rank, 1);
    close_case(&plain);
}

/* All wait from 0, and each passes the message on after 1 µs, while all beyond it wait for it. */
static void a_chain_of_any_length_is_followed(void **state) {
    (void)state;
    enum { RANKS = 3000 };
    static char table[RANKS * 100] = HEADER "0,0,mark,start\n";
    for (int i = 1, length = (int)strlen(table); i < RANKS; i++)
        length += snprintf(table + length, sizeof table - (size_t)length,
                           "0,%d,state,wait\n%d,%d,send,,%d\n%d,%d,recv,,%d\n%d,%d,state,compute\n",
                           i, i, i - 1, i, i, i, i - 1, i, i);
    Case self = open_case(table, NULL);
    const Table *causes = &self.waits.tables[WAITS_CAUSES];
    assert_int_equal(causes->row_count, RANKS - 1);
    for (int rank = 0; rank < RANKS - 1; rank++) {
        assert_int_equal(table_get(causes, (size_t)rank, "rank").whole, rank);
        assert_int_equal(table_get(causes, (size_t)rank, "time").whole,
                         MICROSECONDS(RANKS - 1 - rank));
    }
    close_case(&self);
}

/* Rank 0 sends to rank 1 at 40. */
#define SENDS_LATE HEADER "0,0,enter,slow\n40,0,send,,1\n40,0,leave\n"
#define CALL(name, from, to)                                                                       \
#from ",1,enter," #name "\n" #from ",1,state,wait\n" #to ",1,leave\n" #to ",1,state,compute\n"

static void a_probe_waits_for_the_message_that_it_finds(void **state) {
    (void)state;
    const char *causes = "0,slow,late sender,40;0,slow,in transit,5;";
    const char *path = "0,40,work,0,;40,2,message,0,1;42,8,work,1,;";
    expect(SENDS_LATE CALL(MPI_Probe, 0, 42) "50,1,recv,,0\n" CALL(MPI_Recv, 47, 50), NULL, causes,
           path);
    expect(SENDS_LATE
           "42,1,post,,0,,7\n" CALL(MPI_Mprobe, 0, 42) "50,1,recv,,0,,7\n" CALL(MPI_Mrecv, 47, 50),
           NULL, causes, path);
    /* With no change of state between the calls. */
    expect(SENDS_LATE "0,1,enter,MPI_Probe\n0,1,state,wait\n42,1,leave\n42,1,enter,MPI_Recv\n"
                      "45,1,recv,,0\n45,1,leave\n45,1,state,compute\n50,1,mark,end\n",
           NULL, causes, path);
    /* The send falls between two polls. */
    expect(SENDS_LATE CALL(MPI_Iprobe, 0, 20) CALL(MPI_Iprobe, 21, 39)
               CALL(MPI_Iprobe, 41, 42) "50,1,recv,,0\n" CALL(MPI_Recv, 47, 50),
           NULL, "0,slow,late sender,38;0,slow,in transit,4;", path);
}

static void a_probe_does_not_find_what_another_receive_takes(void **state) {
    (void)state;
    /* The receive from rank 2 was posted before the probe. */
    expect(SENDS_LATE
           "0,1,post,,2,,9\n0,2,send,,1\n43,1,recv,,2,,9\n" CALL(MPI_Probe, 0, 42) "44,1,recv,,0\n",
           NULL, "0,slow,late sender,40;0,slow,in transit,2;", NULL);
    /* The probe names its peer. */
    expect(SENDS_LATE "0,2,send,,1\n0,1,enter,MPI_Probe\n0,1,state,wait,0\n42,1,leave\n42,1,state,"
                      "compute\n43,1,recv,,2\n44,1,recv,,0\n",
           NULL, "0,slow,late sender,40;0,slow,in transit,2;", NULL);
}

/* Rank 0 posts its receive from rank 1 at 40. */
#define RECEIVES_LATE HEADER "0,0,enter,busy\n40,0,leave\n40,0,post,,1,,9\n41,0,recv,,1,,9\n"

static void a_send_with_no_recorded_end_waits_for_its_receiver(void **state) {
    (void)state;
    const char *causes = "0,busy,late receiver,40;1,,in transit,5;";
    const char *path = "0,40,work,0,;40,5,release,0,1;";
    expect(RECEIVES_LATE "0,1,send,,0\n" CALL(MPI_Wait, 0, 45), NULL, causes, path);
    expect(RECEIVES_LATE "0,1,send,,0\n" CALL(MPI_Waitall, 0, 45), NULL, causes, path);
    expect(RECEIVES_LATE "0,1,send,,0\n0,2,send,,1\n45,1,recv,,2\n" CALL(MPI_Sendrecv, 0, 45), NULL,
           causes, path);
    /* The one request of this wait is the receive. */
    expect(RECEIVES_LATE "0,1,send,,0\n0,2,send,,1\n45,1,recv,,2\n" CALL(MPI_Wait, 0, 45), NULL,
           "2,,in transit,45;", NULL);
    /* Another send of this size is seen to go ahead without its receive. */
    expect(RECEIVES_LATE "0,1,send,,0\n" CALL(
               MPI_Wait, 0, 45) "0,2,send,,0,,3\n1,2,sent,,,,3\n42,0,post,,2,,4\n43,0,recv,,2,,4\n",
           NULL, "1,MPI_Wait,unexplained,45;", NULL);
    /* The send begins only after the wait. */
    expect(HEADER "40,0,enter,MPI_Recv\n50,0,recv,,1\n50,0,leave\n" CALL(MPI_Waitall, 0,
                                                                         45) "48,1,send,,0\n",
           NULL, "1,MPI_Waitall,unexplained,45;", NULL);
}

static void a_blocked_send_has_a_share_and_is_on_the_path(void **state) {
    (void)state;
    Case self = open_case(RECEIVES_LATE "0,1,state,send\n0,1,send,,0\n50,1,state,compute\n", NULL);
    assert_rows(&self.waits.tables[WAITS_KINDS], "kind share",
                "late receiver of a send,0.8;sending,0.2;");
    assert_rows(&self.waits.tables[WAITS_CAUSES], "rank share", "0,0.8;1,0.2;");
    assert_rows(&self.segments, "start time kind rank peer", "0,40,work,0,;40,10,release,0,1;");
    close_case(&self);
}

static void a_wait_for_a_nonblocking_collective_is_for_its_last_member(void **state) {
    (void)state;
    const char *causes = "0,slow,late to a collective,30;1,MPI_Wait,in a collective,5;";
    const char *path = "0,40,work,0,;40,5,release,0,1;";
#define STARTS                                                                                     \
    HEADER "0,0,enter,slow\n40,0,leave\n40,0,enter,MPI_Iallreduce\n40,0,leave\n0,1,enter,MPI_"     \
           "Iallreduce\n1,1,leave\n"
    expect(STARTS CALL(MPI_Wait, 10, 45), NULL, causes, path);
    expect(STARTS CALL(MPI_Test, 10, 20) CALL(MPI_Wait, 20, 45), NULL, causes, path);
    /* The first wait completed it. */
    expect(STARTS CALL(MPI_Wait, 10, 45) CALL(MPI_Wait, 50, 51), NULL,
           test_format("%s1,MPI_Wait,unexplained,1;", causes), NULL);
    /* Rank 2 starts none, so the communicator is not that of all ranks. */
    expect(STARTS CALL(MPI_Wait, 10, 45) "0,2,mark,start\n", NULL, "1,MPI_Wait,in a collective,35;",
           NULL);
    /* As the collector writes it: with the communicator, and with a request. */
    expect("# comm 1: 0 1\n" HEADER "0,2,mark,start\n0,0,enter,slow\n40,0,leave\n40,0,state,"
           "collective,,MPI_Iallreduce,,1\n40,0,state,compute\n"
           "0,1,state,collective,,MPI_Iallreduce,,1\n0,1,post,,,,5,1\n0,1,state,compute\n45,1,sent,"
           ",,,5\n" CALL(MPI_Wait, 10, 45),
           NULL, causes, path);
}

static void the_path_ends_with_the_last_rank_to_finalize(void **state) {
    (void)state;
    expect(HEADER "0,0,mark,start\n10,0,enter,MPI_Finalize\n90,0,leave\n0,1,mark,start\n30,1,enter,"
                  "MPI_Finalize\n80,1,leave\n",
           NULL, "", "0,30,work,1,;");
}

static void the_path_follows_messages_where_no_waiting_is_recorded(void **state) {
    (void)state;
    expect(HEADER "0,0,mark,start\n30,0,send,,1\n0,1,mark,start\n35,1,recv,,0\n40,1,mark,end\n",
           NULL, "", "0,30,work,0,;30,5,message,0,1;35,5,work,1,;");
}

static void names_the_cycle_and_the_chains_at_the_end(void **state) {
    (void)state;
    static const char table[] =
        "# comm 1: 2 3\n" HEADER
        "0,0,state,wait,3\n1,1,state,send\n1,1,send,,3\n2,2,post,,1,,5\n2,2,state,wait\n"
        "3,3,state,collective,,barrier,,1\n4,4,state,wait,5\n9,5,mark,end\n5,6,state,wait\n";
    Case self = open_case(table, NULL);
    assert_rows(&self.waits.tables[WAITS_BLOCKED], "rank activity since waits_for which cycle",
                "1,send,1,3,is blocked,1;3,collective,3,2,is blocked,1;2,wait,2,1,is blocked,1;"
                "0,wait,0,3,is blocked,;4,wait,4,5,has no more events,;6,wait,5,,,;");
    assert_int_equal(self.waits.totals.cycle_ranks, 3);
    assert_int_equal(self.waits.totals.by_kind[WAIT_BLOCKED], MICROSECONDS(9 + 7 + 6 + 5 + 4));
    close_case(&self);
    self = open_case(table, OPTIONS("to", "8us"));
    assert_int_equal(self.waits.totals.blocked_ranks, 0);
    close_case(&self);
}

/* Events in no sensible order, with many ties. */
static const char *nonsense(uint64_t seed) {
    static const char *const rows[] = {"send,,%d",
                                       "recv,,%d",
                                       "send,,%d,,1",
                                       "recv,,%d,,2",
                                       "sent,,%d,,1",
                                       "post,,%d,,2",
                                       "arrive,,%d",
                                       "state,wait,%d",
                                       "state,wait",
                                       "state,compute",
                                       "state,send",
                                       "state,collective,%d,bcast",
                                       "state,collective,%d,barrier",
                                       "enter,MPI_Recv",
                                       "enter,MPI_Probe",
                                       "enter,MPI_Iprobe",
                                       "enter,MPI_Waitall",
                                       "enter,MPI_Sendrecv",
                                       "enter,MPI_Ibarrier",
                                       "state,collective,%d,ibcast",
                                       "enter,f",
                                       "leave"};
    static char text[16384];
    uint64_t draws = seed * 1000;
    text[0] = '\0';
    text_append(text, sizeof text, HEADER "0,0,mark,start\n0,1,mark,start\n0,2,mark,start\n");
    for (int i = 0; i < 300; i++) {
        uint64_t draw = map_mix(++draws);
        Span row = span_of(rows[draw / 9 % COUNT_OF(rows)]);
        const char *peer = strchr(row.start, '%');
        text_append(text, sizeof text, "%d,%d,%.*s%s%s\n", i / 4, (int)(draw % 3),
                    (int)(peer ? (size_t)(peer - row.start) : row.length), row.start,
                    peer ? test_format("%d", (int)(draw / 3 % 3)) : "", peer ? peer + 2 : "");
    }
    return text;
}

static Nanos sum_of(const Table *table, const char *key) {
    Nanos sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum += table_get(table, row, key).whole;
    return sum;
}

static void check_sums(const Case *self) {
    Error error;
    Top top;
    Profile profile;
    const Index *index = self->replay->indexed->index;
    const Waits *waits = &self->waits;
    assert_ok(top_analyse(index, (TopRequest){0}, NULL, &top, &error), error);
    assert_ok(profile_analyse(index, 0, NULL, &profile, &error), error);
    assert_int_equal(waits->totals.blocked_time - waits->totals.by_kind[WAIT_HELD_IN_SEND] -
                         waits->totals.by_kind[WAIT_SENDING],
                     top.totals.wait_time);
    assert_int_equal(sum_of(&profile.tables[PROFILE_REGIONS], "wait_time"), top.totals.wait_time);
    assert_int_equal(sum_of(&waits->tables[WAITS_CAUSES], "time"),
                     top.totals.wait_time + top.totals.efficiency.time[ACTIVITY_SEND]);
    for (size_t i = WAITS_PATH; i <= WAITS_PATH_REGIONS; i++)
        assert_int_equal(sum_of(&waits->tables[i], "time"), run_span_length(&waits->span));
    const PathSegment *segments = path_segments(&waits->path);
    for (size_t i = 1; i < path_count(&waits->path); i++) {
        assert_int_equal(segments[i].time.from, segments[i - 1].time.to);
        assert_int_equal(segments[i].rank, segments[i - 1].peer);
    }
    top_free(&top);
    profile_free(&profile);
}

static void the_parts_add_up_on_any_trace(void **state) {
    (void)state;
    const char *const *models[] = {
        OPTIONS("clock", "none"),
        OPTIONS("clock", "none", "from", "20%", "to", "70%", "flight", "model")};
    for (uint64_t seed = 0; seed < 200; seed++) {
        Case self = open_case(nonsense(seed), models[seed % 2]);
        check_sums(&self);
        close_case(&self);
    }
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    return (*(int *)context)-- > 0;
}

static void each_analysis_can_be_cancelled(void **state) {
    (void)state;
    Replay *replay = test_replay(chain, NULL);
    const Index *index = replay->indexed->index;
    Error error;
    Top top;
    Profile profile;
    Waits waits;
    int allowed = 0;
    Progress progress = {refuse, &allowed};
    assert_false(top_analyse(index, (TopRequest){0}, &progress, &top, &error));
    assert_false(profile_analyse(index, 0, &progress, &profile, &error));
    for (int stage = 0; stage < 5; stage++) {
        allowed = stage;
        assert_false(waits_analyse(index, 0, &progress, &waits, &error));
        assert_int_equal(error.kind, ERROR_CANCELLED);
    }
    replay_close(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delay_is_charged_to_the_head_of_the_chain),
        cmocka_unit_test(heeds_the_model),
        cmocka_unit_test(the_last_sent_of_several_messages_ends_the_wait),
        cmocka_unit_test(taking_a_message_that_had_arrived_is_receiving),
        cmocka_unit_test(a_wait_that_may_be_for_more_is_not_receiving),
        cmocka_unit_test(a_late_receiver_shows_by_its_post),
        cmocka_unit_test(a_blocking_receive_is_its_own_post),
        cmocka_unit_test(a_collective_waits_for_the_members_that_it_needs),
        cmocka_unit_test(nothing_depends_on_the_network),
        cmocka_unit_test(a_chain_of_any_length_is_followed),
        cmocka_unit_test(a_probe_waits_for_the_message_that_it_finds),
        cmocka_unit_test(a_probe_does_not_find_what_another_receive_takes),
        cmocka_unit_test(a_send_with_no_recorded_end_waits_for_its_receiver),
        cmocka_unit_test(a_blocked_send_has_a_share_and_is_on_the_path),
        cmocka_unit_test(a_wait_for_a_nonblocking_collective_is_for_its_last_member),
        cmocka_unit_test(the_path_ends_with_the_last_rank_to_finalize),
        cmocka_unit_test(the_path_follows_messages_where_no_waiting_is_recorded),
        cmocka_unit_test(names_the_cycle_and_the_chains_at_the_end),
        cmocka_unit_test(the_parts_add_up_on_any_trace),
        cmocka_unit_test(each_analysis_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
