#include "support/support.h"

#include "index/comparison.h"
#include "merge/script.h"
#include "trace/sct/layout.h"

#include <fcntl.h>
#include <unistd.h>

#define SMALL_TABLE                                                                                \
    "# comm 2: 0 1\ntime_us,node,event,peer,tag,bytes,name,request,file,line,thread,comm\n"        \
    "0,0,enter,,,,main,,a.c,7,2\n1,1,post,,,,,4\n5,0,send,1,-3,99,,,,,2,2\n3,1,recv,0,-3,99,,4,,," \
    ",2\n"                                                                                         \
    "6,host,send,0,1,8\n7,1,mark,,,,here\n8,1,state,0,,,wait\n"

static uint8_t *small_file(size_t *size) {
    Merged merged = merged_table(SMALL_TABLE, false);
    merged_free(&merged);
    return (uint8_t *)test_read(test_path("table.sct"), size);
}

static void expect_refusal(const void *bytes, size_t size, const char *cause) {
    Error error;
    assert_null(trace_open(test_write_bytes("bad.sct", bytes, size), &error));
    assert_contains(error.text, "bad.sct");
    assert_contains(error.text, cause);
}

static void every_field_comes_back(void **state) {
    (void)state;
    Script script = {.keep_clocks = true};
    Random random = {1};
    for (Nanos time = 0; script.count < 5000;
         time += (Nanos)(random_next(&random) >> 15 >> script.count % 49)) {
        Event *event =
            script_add(&script, time, (Rank)(script.count % 300), random_below(&random, 3) & 3, 7);
        uint64_t value = random_next(&random) >> random_below(&random, 64);
        event->bytes = value;
        event->request = ~value;
        event->flags = EVENT_HAS_REQUEST;
        event->tag = (int32_t)(uint32_t)value;
        event->comm = (uint32_t)(value >> 8);
        event->line = (uint32_t)(value >> 16);
        event->thread = (uint16_t)(value >> 24);
        time++;
    }
    Merged merged = merged_script(&script);
    for (size_t i = 0; i < script.count; i++) {
        Event event = merged.events[i];
        if (event.kind == EVENT_SEND)
            assert_true(merged.messages[event.id].bytes == event.bytes &&
                        merged.messages[event.id].tag == event.tag);
        event.id = 0;
        event.flags &= EVENT_HAS_REQUEST;
        assert_memory_equal(&event, &script.events[i], sizeof event);
    }
    merged_free(&merged);
    free(script.events);
}

static void check_searches(const Merged *merged, EventReader *events, MessageReader *messages,
                           Nanos time) {
    uint64_t before = 0, sends = 0;
    Nanos nearest[2][2] = {{NANOS_NEVER, NANOS_NEVER}, {NANOS_NEVER, NANOS_NEVER}};
    for (const Event *e = merged->events; e < merged->events + merged->info->event_count; e++) {
        before += e->time < time;
        sends += e->time < time && e->kind == EVENT_SEND;
        for (int marks = 0; marks <= (e->kind == EVENT_MARK); marks++)
            if (e->time < time || (e->time > time && nearest[1][marks] == NANOS_NEVER))
                nearest[e->time > time][marks] = e->time;
    }
    Error error;
    MessageId id;
    assert_ok(event_reader_seek_time(events, time, &error), error);
    assert_int_equal(event_reader_position(events), before);
    assert_ok(message_reader_find_time(messages, time, &id, &error), error);
    assert_int_equal(id, sends);
    for (int i = 0; i < 4; i++) {
        Nanos found;
        assert_ok(trace_next_time(merged->trace, time, i / 2 ? 1 : -1, i % 2, &found, &error),
                  error);
        assert_int_equal(found, nearest[i / 2][i % 2]);
    }
}

static void searches_equal_a_scan(void **state) {
    (void)state;
    Script script = {0};
    for (Nanos i = 0; i < 12000; i++)
        script_add(&script, i / 700 * 2, 0, i % 5000 == 2500 ? EVENT_MARK : EVENT_SEND, 0);
    Merged merged = merged_script(&script);
    Error error;
    EventReader *events = event_reader_new(merged.trace, &error);
    MessageReader *messages = message_reader_new(merged.trace, &error);
    for (Nanos time = -1; time <= merged.info->duration + 1; time++)
        check_searches(&merged, events, messages, time);
    event_reader_free(events);
    message_reader_free(messages);
    merged_free(&merged);
    free(script.events);
}

static void any_changed_byte_or_cut_is_refused_by_name(void **state) {
    (void)state;
    size_t size;
    uint8_t *bytes = small_file(&size);
    for (size_t i = 0; i < size; i++) {
        expect_refusal(bytes, i, "cut short");
        bytes[i] ^= 0x10;
        expect_refusal(bytes, size, i / 8 == 1 ? "newer" : "damaged");
        bytes[i] ^= 0x10;
    }
}

static bool is_rank(const TraceInfo *info, Rank rank) {
    return rank == RANK_FRONT_END || (rank >= 0 && rank < (Rank)info->rank_count);
}

static void read_what_is_given(const Trace *trace) {
    Error error;
    const TraceInfo *info = trace_info(trace);
    EventReader *events = event_reader_new(trace, &error);
    MessageReader *messages = message_reader_new(trace, &error);
    const Event *event;
    for (Nanos time = 0; event_reader_next(events, &event, &error) == NEXT_ITEM; time = event->time)
        assert_true(event->time >= time && event->time <= info->duration &&
                    is_rank(info, event->rank) && event->name < names_count(info->names) &&
                    (event->peer == RANK_NONE || is_rank(info, event->peer)) &&
                    (event->kind > EVENT_CANCEL || event->id + 1 <= info->message_count));
    const Message *message;
    for (MessageId id = 0; (message = message_reader_get(messages, id, &error)); id++)
        assert_true(is_rank(info, message->source) && is_rank(info, message->destination) &&
                    message->region < names_count(info->names) && message->send <= info->duration);
    event_reader_free(events);
    message_reader_free(messages);
}

static void bad_content_under_a_good_checksum_never_reaches_callers(void **state) {
    (void)state;
    size_t size, opened = 0;
    uint8_t *bytes = small_file(&size);
    Random random = {2};
    for (uint8_t *block = bytes + SCT_HEADER_SIZE; block < bytes + size;) {
        uint8_t *content = block + SCT_BLOCK_HEADER_SIZE;
        uint64_t length = sct_load(block + 8);
        for (int trial = 0; trial < 300; trial++) {
            uint8_t *byte = content + random_below(&random, length), old = *byte;
            *byte = (uint8_t)(random_next(&random) >> (56 + trial % 7));
            sct_write_block_header(block, (uint32_t)sct_load(block), content, length);
            Error error;
            Trace *trace = trace_open(test_write_bytes("odd.sct", bytes, size), &error);
            if (trace)
                read_what_is_given(trace);
            opened += trace != NULL;
            trace_close(trace);
            *byte = old;
        }
        sct_write_block_header(block, (uint32_t)sct_load(block), content, length);
        block = content + sct_padded(length);
    }
    assert_true(opened > 300);
}

static void an_index_is_appended_and_unknown_parts_go_by_their_case(void **state) {
    (void)state;
    size_t size;
    small_file(&size);
    const char *path = test_path("table.sct");
    store_index(path, "old", 3);
    store_index(path, "index", 5);
    Merged merged = merged_read(path);
    assert_memory_equal(trace_stored_index(merged.trace, &size), "index", 5);
    merged_free(&merged);

    uint8_t *bytes = (uint8_t *)test_read(path, &size), *table = bytes + sct_load(bytes + size - 8);
    uint8_t *last_type = bytes + size - 8 - SCT_CONTENTS_ROW_SIZE;
    *last_type = 'Q';
    sct_write_block_header(table, SCT_CONTENTS, table + SCT_BLOCK_HEADER_SIZE, sct_load(table + 8));
    expect_refusal(bytes, size, "newer Seecube");
    *last_type = 'q';
    sct_write_block_header(table, SCT_CONTENTS, table + SCT_BLOCK_HEADER_SIZE, sct_load(table + 8));
    merged = merged_read(test_write_bytes("optional.sct", bytes, size));
    assert_null(trace_stored_index(merged.trace, &size));
    merged_free(&merged);
}

/* The file was written by format version 1 from SMALL_TABLE. It must never be made again. */
static void a_file_of_version_1_still_opens(void **state) {
    (void)state;
    Merged merged = merged_read("tests/merge/version-1.sct");
    assert_true(merged.info->rank_count == 2 && merged.info->event_count == 7);
    assert_string_equal(names_text(merged.info->names, merged.events[0].file), "a.c");
    assert_string_equal(names_text(merged.info->names, merged.messages[0].region), "main");
    assert_true(merged.messages[0].tag == -3 && merged.messages[0].receive == 6000);
    assert_int_equal(merged.messages[1].source, RANK_FRONT_END);
    assert_int_equal(merged.info->health.clocks[1].offset, -3000);
    assert_non_null(trace_info_comm(merged.info, 2));
    merged_free(&merged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_comes_back),
        cmocka_unit_test(searches_equal_a_scan),
        cmocka_unit_test(any_changed_byte_or_cut_is_refused_by_name),
        cmocka_unit_test(bad_content_under_a_good_checksum_never_reaches_callers),
        cmocka_unit_test(an_index_is_appended_and_unknown_parts_go_by_their_case),
        cmocka_unit_test(a_file_of_version_1_still_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
