/* Reads the events and messages of an open trace. */
#include "trace/trace.h"

#include "base/memory.h"
#include "trace/live_trace.h"
#include "trace/sct/file.h"

#include <inttypes.h>
#include <stdlib.h>

struct EventReader {
    const Trace *trace;
    uint64_t position;
    uint64_t first, count; /* the events that are decoded */
    Event events[SCT_BLOCK_ITEMS];
};

struct MessageReader {
    const Trace *trace;
    uint64_t first, count; /* the messages of the block last used */
    SctMessageRows rows;
    Message message;
};

EventReader *event_reader_new(const Trace *trace, Error *error) {
    EventReader *reader = memory_new(1, sizeof *reader, error);
    if (reader)
        reader->trace = trace;
    return reader;
}

void event_reader_free(EventReader *reader) {
    free(reader);
}

static bool load_events(EventReader *reader, const SctEntry *entry, Error *error) {
    const Trace *trace = reader->trace;
    if (reader->count > 0 && entry->count > 0 && reader->first == entry->first)
        return true;
    reader->count = 0;
    VarintReader content;
    if (!sct_open_block(trace, entry->offset, SCT_EVENTS, &content, error))
        return false;
    if (!sct_decode_events(content, entry, &trace->info, reader->events))
        return sct_damaged(trace, "bad events", entry->offset, error);
    reader->first = entry->first;
    reader->count = entry->count;
    return true;
}

Next event_reader_next(EventReader *reader, const Event **event, Error *error) {
    if (reader->position - reader->first >= reader->count) {
        if (reader->position >= reader->trace->info.event_count)
            return NEXT_END;
        SctEntry entry;
        sct_directory_find_item(&reader->trace->events, reader->position, &entry);
        bool holds = reader->position - entry.first < entry.count ||
                     sct_damaged(reader->trace, "a bad directory", 0, error);
        if (!holds || !load_events(reader, &entry, error))
            return NEXT_FAILED;
    }
    *event = &reader->events[reader->position++ - reader->first];
    return NEXT_ITEM;
}

Next event_reader_next_run(EventReader *reader, const Event **events, size_t *count, Error *error) {
    Next next = event_reader_next(reader, events, error);
    if (next == NEXT_ITEM) {
        *count = (size_t)(reader->first + reader->count - reader->position) + 1;
        reader->position = reader->first + reader->count;
    }
    return next;
}

uint64_t event_reader_position(const EventReader *reader) {
    return reader->position;
}

bool event_reader_seek(EventReader *reader, uint64_t position, Error *error) {
    if (position > reader->trace->info.event_count)
        return FAIL_AT(error, reader->trace->name, 0, "there is no event %" PRIu64, position);
    reader->position = position;
    return true;
}

bool event_reader_seek_time(EventReader *reader, Nanos time, Error *error) {
    SctEntry entry;
    size_t block = sct_directory_find_time(&reader->trace->events, time, &entry);
    if (block == reader->trace->events.count)
        return event_reader_seek(reader, reader->trace->info.event_count, error);
    if (!load_events(reader, &entry, error))
        return false;
    uint64_t row = 0;
    while (reader->events[row].time < time)
        row++;
    reader->position = reader->first + row;
    return true;
}

/* The nearest time beyond `time` among the decoded events, or NANOS_NEVER. */
static Nanos nearest_in_block(const EventReader *reader, Nanos time, bool back, bool marks_only) {
    for (uint64_t i = 0; i < reader->count; i++) {
        const Event *event = &reader->events[back ? reader->count - 1 - i : i];
        if ((back ? event->time < time : event->time > time) &&
            (!marks_only || event->kind == EVENT_MARK))
            return event->time;
    }
    return NANOS_NEVER;
}

bool trace_next_time(const Trace *trace, Nanos time, int direction, bool marks_only, Nanos *found,
                     Error *error) {
    const SctDirectory *directory = &trace->events;
    bool back = direction < 0;
    EventReader *reader = event_reader_new(trace, error);
    bool ok = reader != NULL;
    SctEntry entry;
    size_t block =
        sct_directory_find_time(directory, back || time == NANOS_NEVER ? time : time + 1, &entry);
    if (back && block == directory->count)
        block--;
    *found = NANOS_NEVER;
    /* Going back, the number wraps round after block 0, which ends the loop too. */
    for (; ok && *found == NANOS_NEVER && block < directory->count; block += back ? SIZE_MAX : 1) {
        entry = sct_directory_entry(directory, block);
        if (marks_only && entry.marks == 0)
            continue;
        ok = load_events(reader, &entry, error);
        *found = nearest_in_block(reader, time, back, marks_only);
    }
    event_reader_free(reader);
    return ok;
}

MessageReader *message_reader_new(const Trace *trace, Error *error) {
    MessageReader *reader = memory_new(1, sizeof *reader, error);
    if (reader)
        reader->trace = trace;
    return reader;
}

void message_reader_free(MessageReader *reader) {
    free(reader);
}

static bool load_messages(MessageReader *reader, MessageId id, Error *error) {
    const Trace *trace = reader->trace;
    SctEntry found;
    const SctEntry *entry = &found;
    size_t block = sct_directory_find_item(&trace->messages, id, &found);
    if (block == trace->messages.count || id - entry->first >= entry->count ||
        entry->offset > trace->size)
        return sct_damaged(trace, "a bad directory", 0, error);
    if (!atomic_load_explicit(&trace->checked[block], memory_order_relaxed)) {
        VarintReader content;
        if (!sct_open_block(trace, entry->offset, SCT_MESSAGES, &content, error))
            return false;
        if (!sct_check_messages(content, entry, &trace->info))
            return sct_damaged(trace, "bad messages", entry->offset, error);
        atomic_store_explicit(&trace->checked[block], true, memory_order_relaxed);
    }
    reader->first = entry->first;
    reader->count = entry->count;
    sct_find_message_rows(trace->bytes + entry->offset + SCT_BLOCK_HEADER_SIZE, &reader->rows);
    return true;
}

const Message *message_reader_get(MessageReader *reader, MessageId id, Error *error) {
    if (id - reader->first >= reader->count) {
        if (id >= reader->trace->info.message_count) {
            error_set_at(error, reader->trace->name, 0, "there is no message %" PRIu64, id);
            return NULL;
        }
        if (reader->trace->info.growing) {
            live_trace_read_message(reader->trace, id, &reader->message);
            return &reader->message;
        }
        if (!load_messages(reader, id, error))
            return NULL;
    }
    sct_decode_message(&reader->rows, (uint32_t)(id - reader->first), &reader->message);
    /* A block is checked only once, and the file may have been lost since. */
    const Mapping *mapping = reader->trace->mapping;
    if (mapping && mapping->lost) {
        mapping_fail(mapping, error);
        return NULL;
    }
    reader->message.id = id;
    return &reader->message;
}

bool message_reader_find_time(MessageReader *reader, Nanos time, MessageId *id, Error *error) {
    const SctDirectory *directory = &reader->trace->messages;
    SctEntry entry;
    size_t block = sct_directory_find_time(directory, time, &entry);
    MessageId high = reader->trace->info.message_count;
    MessageId low = reader->trace->info.growing ? 0 : high;
    if (block < directory->count) {
        low = entry.first;
        high = low + entry.count;
    }
    while (low < high) {
        const Message *message = message_reader_get(reader, low + (high - low) / 2, error);
        if (!message)
            return false;
        if (message->send < time)
            low = message->id + 1;
        else
            high = message->id;
    }
    *id = low;
    return true;
}
