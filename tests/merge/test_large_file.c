/* A merged trace with more than 2^32 events and messages. Its directories are whole, but only its
 * last blocks are there; the rest is a hole. Event and message i are sends at time i. */
#include "support/support.h"

#include "base/storage/output.h"
#include "trace/sct/layout.h"
#include "trace/trace.h"

#include <unistd.h>

enum { BLOCKS = (1 << 21) + 21, ITEMS = SCT_BLOCK_ITEMS, DISTANCE = SCT_HEADER_SIZE };

#define COUNT ((uint64_t)BLOCKS * ITEMS)
#define LAST_BLOCK (COUNT - ITEMS)

typedef struct {
    int descriptor;
    uint64_t offset;
} LargeFile;

/* Returns its offset. */
static uint64_t put_block(LargeFile *file, uint32_t type, const void *content, size_t size) {
    Error error;
    uint8_t header[SCT_BLOCK_HEADER_SIZE];
    uint64_t offset = file->offset;
    sct_write_block_header(header, type, content, size);
    assert_ok(
        output_write_at(file->descriptor, "", header, sizeof header, offset, &error) &&
            output_write_at(file->descriptor, "", content, size, offset + sizeof header, &error),
        error);
    file->offset += sizeof header + sct_padded(size);
    return offset;
}

static uint64_t put_directory(LargeFile *file, uint32_t type, uint64_t last_offset) {
    uint8_t *rows = malloc(10 * (size_t)BLOCKS), *out = varint_put(rows, BLOCKS);
    for (uint64_t block = 0; block < BLOCKS; block++) {
        out = varint_put(out, block + 1 < BLOCKS ? DISTANCE : last_offset - block * DISTANCE);
        out = varint_put(varint_put(varint_put(out, ITEMS), block > 0), ITEMS - 1);
        out = varint_put(varint_put(out, type == SCT_EVENT_DIRECTORY ? ITEMS : 0), 0);
    }
    uint64_t offset = put_block(file, type, rows, (size_t)(out - rows));
    free(rows);
    return offset;
}

static void put_last_blocks(LargeFile *file, uint64_t *events_at, uint64_t *messages_at) {
    static Event events[ITEMS];
    static Message messages[ITEMS];
    static uint8_t bytes[SCT_MOST_BLOCK_SIZE];
    for (uint64_t i = 0, id = LAST_BLOCK; i < ITEMS; i++, id++) {
        events[i] = (Event){.time = (Nanos)id, .id = id, .bytes = i, .kind = EVENT_SEND};
        messages[i] = (Message){id, .bytes = i, .send = (Nanos)id, NANOS_NEVER, NANOS_NEVER};
    }
    SctEntry entry;
    *events_at = put_block(file, SCT_EVENTS, bytes,
                           (size_t)(sct_encode_events(events, ITEMS, bytes, &entry) - bytes));
    *messages_at = put_block(file, SCT_MESSAGES, bytes,
                             (size_t)(sct_encode_messages(messages, ITEMS, bytes, &entry) - bytes));
}

static Trace *make_trace(void) {
    Error error;
    LargeFile file = {scratch_open_file(&error), (uint64_t)BLOCKS * DISTANCE};
    uint8_t header[SCT_HEADER_SIZE] = SCT_MAGIC, contents[3 * SCT_CONTENTS_ROW_SIZE + 8];
    sct_store(header + SCT_MAGIC_SIZE, SCT_VERSION);
    assert_ok(output_write_at(file.descriptor, "", header, sizeof header, 0, &error), error);
    uint64_t events_at, messages_at;
    put_last_blocks(&file, &events_at, &messages_at);

    TraceInfo info;
    Scratch encoded = {0};
    assert_ok(trace_info_init(&info, &error), error);
    info.rank_count = 1;
    info.event_count = info.message_count = COUNT;
    info.duration = COUNT - 1;
    assert_ok(sct_encode_info(&info, &encoded, &error), error);
    uint64_t rows[] = {SCT_INFO, 0, SCT_EVENT_DIRECTORY, 0, SCT_MESSAGE_DIRECTORY, 0, 0};
    rows[1] = put_block(&file, SCT_INFO, encoded.bytes, encoded.size);
    rows[3] = put_directory(&file, SCT_EVENT_DIRECTORY, events_at);
    rows[5] = put_directory(&file, SCT_MESSAGE_DIRECTORY, messages_at);
    rows[6] = file.offset;
    for (size_t i = 0; i < 7; i++)
        sct_store(contents + 8 * i, rows[i]);
    put_block(&file, SCT_CONTENTS, contents, sizeof contents);
    scratch_free(&encoded);
    trace_info_free(&info);

    Trace *trace = trace_open_descriptor(file.descriptor, "large", &error);
    close(file.descriptor);
    assert_ok(trace, error);
    return trace;
}

static void events_and_messages_past_32_bits_are_found(void **state) {
    (void)state;
    Error error;
    Trace *trace = make_trace();
    EventReader *events = event_reader_new(trace, &error);
    MessageReader *messages = message_reader_new(trace, &error);
    const uint64_t wanted = LAST_BLOCK + 77;
    const Event *event;
    assert_ok(event_reader_seek_time(events, (Nanos)wanted, &error), error);
    assert_true(event_reader_position(events) == wanted && wanted > UINT32_MAX);
    assert_ok(event_reader_next(events, &event, &error) == NEXT_ITEM, error);
    assert_true(event->id == wanted && event->bytes == 77);

    MessageId id;
    assert_ok(message_reader_find_time(messages, (Nanos)wanted, &id, &error), error);
    const Message *message = message_reader_get(messages, id, &error);
    assert_ok(message, error);
    assert_true(id == wanted && message->send == (Nanos)wanted && message->bytes == 77);
    assert_ok(message_reader_find_time(messages, (Nanos)COUNT, &id, &error), error);
    assert_true(id == COUNT);

    /* The error for a block that is missing shows which was looked for. */
    for (uint64_t block = 0; block < 40; block++) {
        const char *place = test_format("at byte %u)", (unsigned)(block + 1) * DISTANCE);
        assert_null(message_reader_get(messages, block * ITEMS + 5, &error));
        assert_contains(error.text, place);
        assert_false(event_reader_seek_time(events, (Nanos)(block + 1) * ITEMS - 1, &error));
        assert_contains(error.text, place);
    }
    event_reader_free(events);
    message_reader_free(messages);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_and_messages_past_32_bits_are_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
