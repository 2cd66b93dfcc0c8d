#include "formats/listing.h"

#include "base/minmax.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "time,node,event,peer,tag,bytes,name\n"

static const char one_message[] = "100000 0 send peer=3 tag=7 bytes=4096\n"
                                  "50000 3 state wait\n"
                                  "1250000000 3 recv peer=0 tag=7 bytes=4096\n";

static void every_event_and_column_is_read(void **state) {
    (void)state;
    Listing listing = listing_of_text(
        "name,event,time,node,colour,peer,tag,bytes,comm,id,request,op,thread,file,line\n"
        ",send,1e-9,0,red,all,-2,5000000000,4294967295,0x1F,9,,2,a.c,12\n"
        ",arrive,0,host,,1,,,,7\n,recv,0,1,,,,,,7\n,post,0,1,,-1,3,,,,4\n,sent,0,1,,,,,,,4\n"
        ",cancel,0,1,,,,,,,4\nwait,state,0,1,,5\ncollective,state,0,1,,2,,64,3,,,bcast\n"
        "solve,enter,0,1\n,leave,0,1\nhere,mark,-0.5,1\n");
    assert_string_equal(
        listing.events,
        "1 0 send peer=all tag=-2 bytes=5000000000 comm=4294967295 id=31 request=9 thread=2 at "
        "a.c:12\n"
        "0 host arrive peer=1 id=7\n0 1 recv id=7\n0 1 post tag=3 request=4\n0 1 sent request=4\n"
        "0 1 cancel request=4\n0 1 state wait peer=5\n0 1 state collective 'bcast' peer=2 bytes=64 "
        "comm=3\n"
        "0 1 enter 'solve'\n0 1 leave\n-500000000 1 mark 'here'\n");
    assert_int_equal(listing.rank_count, 6);
    assert_int_equal(listing.flags, TRACE_HAS_FRONT_END);
    assert_string_equal(listing.findings, "note: Columns that are not read: 'colour'.\n");
}

static void tables_as_people_save_them_read_alike(void **state) {
    (void)state;
    static const char *const forms[] = {
        HEADER "0.0001,0,send,3,7,4096,\n0.00005,3,state,,,,wait\n1.25,3,recv,0,7,4096,",
        "\xef\xbb\xbfsep=;\r\nTime;Node;EVENT;Peer;Tag;Bytes;Name\r\n0,0001;0;Send;3;7;4.096;\r\n;;"
        ";;;;\r\n"
        "5E-05;3;STATE;;;;Wait\r\n1,250;3;recv;0;7;4 096;\r\n",
        "Run of 3 May\n\n\"Time "
        "(ms)\"\t\"node\"\tevent\tpeer\ttag\tbytes\tname\n0.1\t0\tsend\t3\t7\t4,096\t\n"
        "0.05\t3\tstate\t\t\t\twait\n1,250.0\t3\trecv\t0\t7\t4.096e3\t\n",
        "  time [us]  rank event peer tag bytes name\n  100 0 send 3 7 4096\n 50\t3 state - - - "
        "wait\n"
        "1250000 3 recv 0 7 4096  \n",
        "# time_ns node event peer tag bytes name\r100000 0 send 3 7 4096\r50000 3 state - - - "
        "\"wait\"\r"
        "1_250_000_000 3 recv 0 7 4096\r",
        ",time, node, event, peer, tag, bytes, name\n0, \"0,0001\", 0, send, 3.0, 7.0, \"4096\", "
        "NA,,\n"
        "1, 50us, 3, state, NaN, NaN, NaN, wait\n2, +1.25, 3, recv, 0.0, 7.0, 4096.0,\n\x1a",
        "| time | node | event | peer | tag | bytes | name |\n|---|---|---|---|---|---|---|\n"
        "| .0001 | 0 | send | 3 | 7 | 4096 | |\n| .00005 | 3 | state | | | | wait |\n| 1.25 | 3 | "
        "recv | 0 | 7 | 4096 | |\n",
        HEADER "0.0001,0,send,3,7,4096,\nevent;name;node;time_us;peer;tag;bytes\nstate;wait;3;"
               "50\nrecv;;3;1250000;0;7;4096\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Listing listing = listing_of_text(forms[i]);
        assert_string_equal(listing.events, one_message);
        assert_null(strstr(listing.findings, "warning"));
    }
}

static void gzip_and_utf16_read_alike(void **state) {
    (void)state;
    const char *text =
        HEADER "0.0001,0,send,3,7,4096,\n0.00005,3,state,,,,wait\n1.25,3,recv,0,7,4096,\n";
    char wide[512] = "\xff\xfe";
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    assert_string_equal(LISTING_OF(test_write_bytes("wide.txt", wide, 2 + 2 * strlen(text))).events,
                        one_message);
    assert_string_equal(LISTING_OF(test_write_gzip("packed", text)).events, one_message);
}

static void epoch_times_keep_every_nanosecond(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text(
            "time,node,event\n1700000000.123456789,0,mark\n1700000000.123456788,0,mark\n"
            "1.700000000123456787e9,0,mark\ntime_ns,node,event\n1700000000123456786,0,mark\n")
            .events,
        "1700000000123456789 0 mark\n1700000000123456788 0 mark\n"
        "1700000000123456787 0 mark\n1700000000123456786 0 mark\n");
}

static void names_keep_their_quotes_breaks_and_formulas(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text(
            "time,node,event,name\n0,0,mark,\" a,\"\"b\"\" \"\n0,0,mark,\"two\n\n# lines\"\n"
            "0,0,mark,'=1+1\n0,0,mark,5\" disk\n0,0,mark,Gr\xf6\xdf"
            "e\n")
            .events,
        "0 0 mark ' a,\"b\" '\n0 0 mark 'two  # lines'\n0 0 mark '=1+1'\n"
        "0 0 mark '5\" disk'\n0 0 mark 'Gr\\xF6\\xDFe'\n");
}

static const char *with_id(const char *word) {
    return listing_of_text(test_format("time,node,event,id\n0,0,recv,%s\n", word)).events;
}

static void any_word_is_an_id(void **state) {
    (void)state;
    assert_string_equal(with_id("msg-a"), with_id("\"msg-a\""));
    assert_string_not_equal(with_id("msg-a"), with_id("msg-b"));
    assert_string_not_equal(with_id("18446744073709551616"), with_id("0"));
    assert_string_equal(with_id("0x10"), with_id("16.0"));
}

static void the_rest_of_the_file_decides_an_ambiguous_decimal_mark(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"time_us;node;event\n1.250;0;mark\n7,5;0;mark\n", "1250000 0"},
        {"time_us;node;event\n1.250;0;mark\n7.5;0;mark\n", "1250 0"},
        {"time_us;node;event\n1.250;0;mark\n1.250.000;0;mark\n", "1250000 0"},
        {"time_us;node;event\n1,250;0;mark\n2,500;0;mark\n", "1250 0"},
        {"time_us,node,event,peer,bytes\n\"1,250\",0,send,1,\"4,096\"\n", "1250000 0"},
        {"# decimal: point\ntime_us\tnode\tevent\n1,250\t0\tmark\n", "1250000 0"},
        {"time;node;event\n1,250ms;0;mark\n7,5ms;0;mark\n", "1250000 0"},
        {"time;node;event\n2,000us;0;mark\n7.5us;0;mark\n", "2000000 0"},
        {"time;node;event\n1.250ms;0;mark\n", "1250000 0"},
        {"time;node;event;peer;bytes\n1;0;send;1;2.000\n1,5;0;mark\n", "bytes=2000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(listing_of_text(cases[i][0]).events, cases[i][1]);
}

static void a_bad_row_is_named_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"x,0,mark", "time 'x' is not a number"},
        {"12:00,0,mark", "nor hours, minutes and seconds"},
        {"01/02/2024 12:00:01,0,mark", "day and month could be in either order"},
        {"2023-02-29T12:00:01,0,mark", "does not exist"},
        {"2024-01-02,0,mark", "no time of day"},
        {"9999-01-02 00:00:00,0,mark", "146 years"},
        {"1,0,send,1,0,4,096", "'4,096' could be one size with a thousands separator"},
        {"# nodes: 1.000", "ambiguous"},
        {"#N/A,0,mark", "time '#N/A'"},
        {"\"1,250\",0,mark", "ambiguous"},
        {"1,,mark", "no node"},
        {"1,-1,mark", "node '-1' is negative"},
        {"1,0.5,mark", "node '0.5' is not a whole number"},
        {"1,1048576,mark", "limit of 1048576"},
        {"1,0,send,99999999999", "limit of 1048576"},
        {"1e12,0,mark", "146 years"},
        {"1,0,sned,1", "unknown event 'sned'; choose from send"},
        {"1,0,send", "the send has no peer"},
        {"1,0,recv,all", "only a send"},
        {"1,0,send,1,2147483648", "tag '2147483648' is outside the limits"},
        {"1,0,send,1,0,-4", "bytes '-4' is outside"},
        {"1,0,send,1,0,4.096", "bytes '4.096' is not a whole number"},
        {"1,0,send,1,0,4,096,", "thousands separator"},
        {"0,5,0,send,1,0,8,", "decimal comma"},
        {"1,0,mark,,,,a,b", "the row has 8 fields, but the header has 7"},
        {"1,0,state,,,,asleep", "unknown state 'asleep'"},
        {"1,0,mark,,,,\"open", "never closed"},
        {"# comm 1: 0 x", "member 'x'"},
        {"# machine: cray", "cray"},
        {"# topology: ring", "ring"},
        {"# nodes: 2000000", "limit of 1048576"},
        {"# version: 2", "version 2, from a newer Seecube"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *error =
            listing_refusal(test_format(HEADER "0.5,0,mark\n%s\n2,0,mark\n", cases[i][0]));
        assert_contains(error, "t.csv:3: ");
        assert_contains(error, cases[i][1]);
    }
}

static void a_bad_header_or_doubtful_file_is_named_too(void **state) {
    (void)state;
    assert_contains(listing_refusal("time,node,what,peer\n0,0,send,1\n"),
                    "t.csv:1: the header has no 'event'");
    assert_contains(listing_refusal("\ntime_min,node,event,peer\n"),
                    "t.csv:2: the header has no 'time'");
    assert_contains(listing_refusal("time,node,event,node\n"),
                    "t.csv:1: the header has two 'node'");
    assert_contains(listing_refusal("time,node,event\n\"2,000us\",0,mark\n"),
                    "t.csv:2: time '2,000us' is ambiguous");
    assert_contains(listing_refusal("time,event\n0,mark\n"), "t.csv:1: there is no node column");
    assert_contains(listing_refusal("time_us;node;event\n950;0;mark\n1.200;0;mark\n"),
                    "t.csv:3: time '1.200' is ambiguous");
    assert_contains(listing_refusal("time;node;event;peer;bytes\n1;0;send;1;2,000\n"),
                    "t.csv:2: bytes '2,000' is ambiguous");
}

static void a_table_cut_inside_any_row_loads(void **state) {
    (void)state;
    const char *text = HEADER
        "0.5,0,send,1,0,8,\n# machine: ipsc2\n0.75,0,mark,,,,\"a,\nb\"\n1.5,0,state,,,,wait\n";
    for (size_t length = strlen(HEADER); length <= strlen(text); length++) {
        if (text[length - 1] == '\n')
            continue;
        Listing listing = listing_of_text(test_format("%.*s", (int)length, text));
        if (length > strlen(HEADER "0.5,0,send,1"))
            assert_contains(listing.events, "500000000 0 send peer=1");
    }
    Listing cut = listing_of_text(HEADER "0.5,0,send,1,0,8,\n0.75,0,sta");
    assert_string_equal(cut.events, "500000000 0 send peer=1 bytes=8\n");
    assert_contains(
        cut.findings,
        "warning: Files cut off (truncated) in their last record: 1, first at t.csv:3.");
    assert_contains(listing_of_text(HEADER "0.5,0,send,1,0,4096,\n0.6,0,send,1,0,40").findings,
                    "last row is short");
}

static void a_gzip_file_that_stops_short_is_used_and_reported(void **state) {
    (void)state;
    size_t size;
    const char *packed = test_read(test_write_gzip("whole.gz", HEADER "0,0,mark\n"), &size);
    Listing listing = LISTING_OF(test_write_bytes("cut.gz", packed, size - 8));
    assert_string_equal(listing.events, "0 0 mark\n");
    assert_contains(listing.findings, "cut off");
}

static void leniency_skips_and_counts(void **state) {
    (void)state;
    Listing listing =
        listing_of_text_leniently(HEADER "1,0,mark,,,,\"stray\n2,0,mark\nrubbish\n3,0,mark\n");
    assert_string_equal(listing.events, "2000000000 0 mark\n3000000000 0 mark\n");
    assert_int_equal(listing.skipped, 2);
    assert_contains(listing.findings,
                    "Bad records skipped: 2, first at t.csv:2 (a quote is opened");
    assert_false(listing_of_text_leniently(HEADER "1,1048576,mark\n").ok);
}

static void a_negative_peer_is_skipped_with_a_warning(void **state) {
    (void)state;
    Listing listing = listing_of_text(HEADER "0,0,mark\n1,5,send,-1,0,-1\n1,0,recv,-2\n");
    assert_string_equal(listing.events, "0 0 mark\n");
    assert_contains(listing.findings,
                    "warning: Records with a negative peer (MPI_PROC_NULL) skipped: 2");
    assert_int_equal(listing.rank_count, 6);
}

static void comments_set_the_facts(void **state) {
    (void)state;
    Listing listing = listing_of_text(
        "# version: 1\n#Machine: iPSC860,,,\n\"# topology: torus:4x4\";;\n# nodes: 9\n"
        "# comm 7: 6,4\n# comm 3: 0-2 5\n# host 1: alpha\n# order: program\n# generated: by hand\n"
        "# receives: unrecorded\n# sizes: unrecorded\n# clocks: repaired\n# nodes: many\n# host: "
        "mine\n" HEADER "0,0,mark\n");
    assert_string_equal(listing.facts, "format table\nmachine ipsc860\ntopology torus:4x4\ncomm 3: "
                                       "0 1 2 5\ncomm 7: 6 4\nhost 1: alpha\n");
    assert_int_equal(listing.rank_count, 9);
    assert_int_equal(listing.flags, TRACE_PROGRAM_ORDER | TRACE_GENERATED | TRACE_NO_RECEIVES |
                                        TRACE_NO_SIZES | TRACE_CLOCKS_REPAIRED);
}

static void the_header_may_follow_many_comments(void **state) {
    (void)state;
    static char text[64 << 10];
    for (int rank = 0; rank < 1500; rank++)
        text_append(text, sizeof text, "# host %d: computer\n", rank);
    assert_int_equal(listing_of_text(test_format("%s" HEADER "0,0,mark\n", text)).rank_count, 1500);
}

static const char *random_cell(Random *random, const char *choices) {
    Span cells[16];
    size_t count = 0;
    for (Span rest = span_of(choices); span_next_field(&rest, '/', &cells[count]);)
        count++;
    Span cell = cells[random_below(random, GREATER(count, 1))];
    return test_format("%.*s", SPAN_SHOWN(cell));
}

/* Quotes keep a row off the fast path. */
static void the_fast_path_agrees_with_the_general_parser(void **state) {
    (void)state;
    static const char *const choices[] = {
        "0/7./0.5/12.345678/0.123456789/0.1234567895/1700000000.000000001/.5/",
        "0/3/1048575/007/host/",
        "send/recv/arrive/post/sent/cancel/state/state/enter/leave/mark/sends/",
        "/1/2/all/-1",
        "/0/9/2147483647/2147483648",
        "/8/999999999999999999/9999999999999999999",
        "/2/4294967296",
        "wait/compute/send/io/collective/waiting/'=x/a b/",
        "//5/x",
        "//6",
        "//bcast",
        "//1/70000",
        "/////a.c",
        "/x",
    };
    enum { TEXT_SIZE = 256 << 10 };
    static char plain[TEXT_SIZE], quoted[TEXT_SIZE];
    Random random = {1};
    for (int row = 0; row < 2000; row++) {
        for (size_t column = 0; column < COUNT_OF(choices); column++) {
            const char *cell = random_cell(&random, choices[column]);
            bool last = column + 1 == COUNT_OF(choices) || random_below(&random, 20) == 0;
            text_append(plain, TEXT_SIZE, "%s%c", cell, last ? '\n' : ',');
            text_append(quoted, TEXT_SIZE, "\"%s\"%c", cell, last ? '\n' : ',');
            if (last)
                break;
        }
    }
    const char *header =
        "time,node,event,peer,tag,bytes,comm,name,id,request,op,thread,file,other\n";
    Listing quick = listing_of_text_leniently(test_format("%s%s", header, plain));
    Listing slow = listing_of_text_leniently(test_format("%s%s", header, quoted));
    assert_true(quick.ok && slow.ok && strlen(quick.events) > 10000);
    assert_string_equal(quick.events, slow.events);
    assert_string_equal(quick.findings, slow.findings);
}

static void columns_go_by_their_usual_names(void **state) {
    (void)state;
    static const char *const headers[] = {
        "time,node,event,peer,tag,size,comm",
        "time,node,event,peer,msg_tag,length,communicator",
        "t,process,type,partner,Message Tag,len,comm_id",
        "wtime,MPI rank,kind,peer_rank,tag,nbytes,MPI_Comm",
        "time,rank,event_type,dest,tag,msg_size,comm",
        "Time,Rank,Event,Peer,Tag,Size (bytes),Comm",
        "time,node,event,peer,tag,size_in_bytes,comm",
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        Listing listing = listing_of_text(test_format("%s\n1,2,send,3,7,4096,5\n", headers[i]));
        assert_string_equal(listing.events, "1000000000 2 send peer=3 tag=7 bytes=4096 comm=5\n");
        assert_string_equal(listing.findings, "");
    }
}

static void sizes_take_units_and_communicators_names(void **state) {
    (void)state;
    static const char *const forms[] = {
        "time,node,event,peer,size_KiB\n0,0,send,1,1.5\n",
        "time node event peer bytes (KiB)\n0 0 send 1 1.5\n",
        "time;node;event;peer;Size [kB]\n0,0;0;send;1;1,536\n",
        "time,node,event,peer,bytes,comm\n0,0,send,1,1.5 KiB,MPI_COMM_WORLD\n",
        "time;node;event;peer;bytes\n0;0;send;1;1,536 B\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(listing_of_text(forms[i]).events, "0 0 send peer=1 bytes=1536\n");
    const char *row = listing_of_text("time,node,event,peer,comm\n0,0,send,1,row\n").events;
    assert_contains(row, "comm=");
    assert_string_not_equal(row,
                            listing_of_text("time,node,event,peer,comm\n0,0,send,1,col\n").events);
}

static void sources_and_destinations_give_node_and_peer(void **state) {
    (void)state;
    const char *expected = "0 2 send peer=5\n0 5 recv peer=2\n";
    assert_string_equal(listing_of_text("time,event,src,dst\n0,send,2,5\n0,recv,2,5\n").events,
                        expected);
    assert_string_equal(
        listing_of_text("time,rank,event,source,dest\n0,2,send,,5\n0,5,recv,2,\n").events,
        expected);
}

static void a_column_that_is_not_read_is_named(void **state) {
    (void)state;
    assert_contains(listing_of_text(",time,node,event,peer,count,x\n0,0,0,send,1,4,\n").findings,
                    "warning: Columns that are not read: 'count', 'x'.");
    Listing both = listing_of_text("time,node,event,peer,size,msg_size\n0,0,send,1,16,64\n");
    assert_string_equal(both.events, "0 0 send peer=1 bytes=64\n");
    assert_string_equal(both.findings, "note: Columns that are not read: 'size'.\n");
}

static void a_column_with_a_misleading_title_is_no_error(void **state) {
    (void)state;
    Listing listing = listing_of_text("time,node,event,peer,size\n0,0,send,1,large\n");
    assert_string_equal(listing.events, "0 0 send peer=1\n");
    assert_contains(listing.findings, "warning: Values that do not suit the title");
    test_write("results/0.csv", "time,event\n0,mark\n");
    test_write("results/a.csv", "time,rank,size\n0.5,0,64\n");
    test_write("results/b.csv", "time,rank,type,size\n0.5,0,weak,64\n");
    Listing folder = LISTING_OF(test_path("results"));
    assert_string_equal(folder.events, "0 0 mark\n");
    assert_contains(folder.findings, "no known format, passed over: 2");
}

static void a_size_that_may_be_cut_at_its_comma_is_reported(void **state) {
    (void)state;
    const char *header = "time,node,event,peer,bytes,tag\n";
    assert_contains(listing_refusal(HEADER "0,0,send,1,0,8,192\n"), "t.csv:2: '8,192' could be");
    assert_contains(listing_refusal(test_format("%s0,0,send,1,1,500\n0,0,send,1,64\n", header)),
                    "t.csv:2: '1,500' could be");
    assert_contains(listing_of_text(test_format("%s0,0,send,1,4,096\n", header)).findings,
                    "warning: Sizes followed by a comma and three digits: 1");
    const char *const sound[] = {
        test_format("%s0,0,send,1,8,100\n", header),
        test_format("%s0,0,send,1,8,007\n0,0,send,1,4096,007\n", header),
        HEADER "0,0,send,1,0,8,100\n0,0,send,1,0,8,99\n",
        HEADER "0,0,send,1,0,\"8\",096\n",
    };
    for (size_t i = 0; i < COUNT_OF(sound); i++) {
        Listing listing = listing_of_text(sound[i]);
        assert_contains(listing.events, "bytes=8\n");
        assert_string_equal(listing.findings, "");
    }
}

/* The expected seconds are those of `date -u -d TEXT +%s`. */
static void dates_are_times_since_1970(void **state) {
    (void)state;
    static const char *const texts[] = {
        "2024-02-29T23:59:59.25Z",      "2024-02-29 23:59:59.250",
        "\"2024-02-29 23:59:59,250\"",  "2024-03-01T05:29:59.25+05:30",
        "2024-02-29 15:59:59.25 -0800", "2024/2/29 11:59:59.25 PM",
        "29.02.2024 23:59:59.25",       "2024-02-29 23:59:59.250000 UTC"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (const char *separator = ", "; *separator; separator++) {
            const char *text = test_format("time_us%cnode%cevent\n%s%c0%cmark\n", *separator,
                                           *separator, texts[i], *separator, *separator);
            assert_string_equal(listing_of_text(text).events, "1709251199250000000 0 mark\n");
        }
    }
    assert_string_equal(listing_of_text(HEADER "2100-03-01T00:00:00.000000001,0,mark\n"
                                               "1969-12-31T23:59:59,0,mark\n")
                            .events,
                        "4107542400000000001 0 mark\n-1000000000 0 mark\n");
}

static void times_of_day_go_on_past_midnight(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        /* By time, by node, and with rows a little out of order. */
        {"23:59:59,0\n00:00:01,1\n00:00:02,0", "86399 86401 86402 "},
        {"23:59:59,0\n00:00:02,0\n23:59:58,1\n00:00:01,1", "86399 86402 86398 86401 "},
        {"00:00:01,0\n23:59:59,0\n00:00:02,0", "1 -1 2 "},
        /* Long runs. */
        {"20:00:00,0\n04:00:00,0\n19:00:00,0\n01:00:00,0\n20:00:01,1",
         "72000 100800 154800 176400 72001 "},
        {"00:00:00,0\n20:00:00,0\n49:00:00,0\n00:00:00,1", "0 72000 176400 0 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256] = "event,time,node\n", seconds[128] = "";
        for (Span rest = span_of(cases[i][0]), row; span_next_field(&rest, '\n', &row);)
            text_append(text, sizeof text, "mark,%.*s\n", SPAN_SHOWN(row));
        for (const char *at = listing_of_text(text).events; *at; at = strchr(at, '\n') + 1)
            text_append(seconds, sizeof seconds, "%lld ", strtoll(at, NULL, 10) / 1000000000);
        assert_string_equal(seconds, cases[i][1]);
    }
}

static void a_file_that_begins_after_midnight_follows_the_others(void **state) {
    (void)state;
    test_write("night/0.csv", "time,event\n23:59:59,mark\n");
    test_write("night/1.csv", "time,event\n00:00:01,mark\n");
    Listing listing = LISTING_OF(test_path("night"));
    assert_string_equal(listing.events, "86399000000000 0 mark\n86401000000000 1 mark\n");
    assert_contains(listing.findings, "note: Times of day on the other side of midnight: 1");
}

static void threads_stay_distinct_whatever_their_ids(void **state) {
    (void)state;
    assert_string_equal(
        listing_of_text("time,node,event,thread\n0,0,mark,5\n0,0,mark,65541\n0,0,mark,65536\n"
                        "0,0,mark,\"65541\"\n0,1,mark,65541\n0,0,mark,0xffff800000000005\n"
                        "0,0,mark,65535\n")
            .events,
        "0 0 mark thread=5\n0 0 mark thread=65535\n0 0 mark thread=65534\n0 0 mark thread=65535\n"
        "0 1 mark thread=5\n0 0 mark thread=65533\n0 0 mark thread=65532\n");
    test_write("threads/a.csv", "time,node,event,tid\n0,0,mark,7\n");
    test_write("threads/b.csv", "time,node,event,tid\n0,0,mark,65543\n");
    const char *events = LISTING_OF(test_path("threads")).events;
    assert_contains(events, "thread=7\n");
    assert_contains(events, "thread=65535\n");
}

static void a_recording_with_no_end_did_not_finish(void **state) {
    (void)state;
    const char *rank = HEADER "# alive: 1\n0,0,mark\n";
    const char *warning = "warning: Recorded ranks that did not finish: 1, first at t.csv.";
    assert_contains(listing_of_text(rank).findings, warning);
    assert_contains(listing_of_text(test_format("%s%s# end\n", rank, rank)).findings, warning);
    assert_string_equal(listing_of_text(test_format("%s# end,,,\n", rank)).findings, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_and_column_is_read),
        cmocka_unit_test(tables_as_people_save_them_read_alike),
        cmocka_unit_test(gzip_and_utf16_read_alike),
        cmocka_unit_test(epoch_times_keep_every_nanosecond),
        cmocka_unit_test(names_keep_their_quotes_breaks_and_formulas),
        cmocka_unit_test(any_word_is_an_id),
        cmocka_unit_test(the_rest_of_the_file_decides_an_ambiguous_decimal_mark),
        cmocka_unit_test(a_bad_row_is_named_with_its_cause),
        cmocka_unit_test(a_bad_header_or_doubtful_file_is_named_too),
        cmocka_unit_test(a_table_cut_inside_any_row_loads),
        cmocka_unit_test(a_gzip_file_that_stops_short_is_used_and_reported),
        cmocka_unit_test(leniency_skips_and_counts),
        cmocka_unit_test(a_negative_peer_is_skipped_with_a_warning),
        cmocka_unit_test(comments_set_the_facts),
        cmocka_unit_test(the_header_may_follow_many_comments),
        cmocka_unit_test(the_fast_path_agrees_with_the_general_parser),
        cmocka_unit_test(columns_go_by_their_usual_names),
        cmocka_unit_test(sizes_take_units_and_communicators_names),
        cmocka_unit_test(sources_and_destinations_give_node_and_peer),
        cmocka_unit_test(a_column_that_is_not_read_is_named),
        cmocka_unit_test(a_column_with_a_misleading_title_is_no_error),
        cmocka_unit_test(a_size_that_may_be_cut_at_its_comma_is_reported),
        cmocka_unit_test(dates_are_times_since_1970),
        cmocka_unit_test(times_of_day_go_on_past_midnight),
        cmocka_unit_test(a_file_that_begins_after_midnight_follows_the_others),
        cmocka_unit_test(threads_stay_distinct_whatever_their_ids),
        cmocka_unit_test(a_recording_with_no_end_did_not_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
