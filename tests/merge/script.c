#include "support/support.h"

#include "base/minmax.h"
#include "base/storage/output.h"
#include "formats/formats.h"
#include "merge/script.h"

Event *script_add(Script *script, Nanos time, Rank rank, EventKind kind, Rank peer) {
    Error error;
    assert_ok(ARRAY_RESERVE(script->events, script->capacity, script->count + 1, &error), error);
    Event *event = &script->events[script->count++];
    *event = (Event){.time = time, .rank = rank, .peer = peer, .kind = kind & 15};
    return event;
}

void script_exchange(Script *script, unsigned dimensions, unsigned rounds, Random *random) {
    Nanos now[64] = {0}, sent[64] = {0};
    Rank ranks = 1 << dimensions;
    assert_true(ranks <= 64);
    for (unsigned step = 0; step < rounds * dimensions; step++) {
        Rank bit = 1 << step % dimensions;
        for (Rank rank = 0; rank < ranks; rank++) {
            sent[rank] = now[rank] + 50000 + (Nanos)random_below(random, 20000);
            script_add(script, sent[rank], rank, EVENT_SEND, rank ^ bit)->tag = (int32_t)step;
        }
        for (Rank rank = 0; rank < ranks; rank++) {
            Nanos arrival = sent[rank ^ bit] + 100000 + (Nanos)random_below(random, 40000);
            now[rank] = GREATER(arrival, sent[rank] + 1000);
            script_add(script, now[rank], rank, EVENT_RECV, rank ^ bit)->tag = (int32_t)step;
        }
    }
}

void script_skew(Script *script, Rank rank, Nanos offset, double drift) {
    for (size_t i = 0; i < script->count; i++)
        if (script->events[i].rank == rank)
            script->events[i].time +=
                offset + (Nanos)((double)script->events[i].time * drift / 1e6);
}

static bool read_script(void *context, const EventSink *sink, TraceInfo *info,
                        const Progress *progress, Error *error) {
    (void)progress;
    const Script *script = context;
    info->flags = script->flags;
    NameId id;
    return names_intern(info->names, span_of("barrier"), &id, error) &&
           sink->put(sink->context, 0, 0, script->events, script->count, error);
}

static const char *write_merged(const MergeInput *input, const char *name) {
    Error error;
    const char *path = test_path(name);
    Output *output = output_open(path, &error);
    assert_ok(output, error);
    assert_ok(merge_write(input, output_descriptor(output), path, NULL, &error), error);
    assert_ok(output_commit(output, &error), error);
    return path;
}

const char *script_write(const Script *script, const char *name) {
    return write_merged(&(MergeInput){read_script, (void *)script, script->keep_clocks,
                                      .saves_disk = script->saves_disk},
                        name);
}

static void check_event(const Merged *merged, const Event *event, MessageId *sends) {
    if (event->kind > EVENT_RECV || event->id == MESSAGE_NONE)
        return;
    const Message *message = &merged->messages[event->id];
    bool send = event->kind == EVENT_SEND;
    assert_true(!send || event->id == (*sends)++);
    assert_true(event->rank == (send ? message->source : message->destination));
    assert_true(event->peer == (send ? message->destination : message->source));
    assert_true(event->time == (send                        ? message->send
                                : event->kind == EVENT_RECV ? message->receive
                                                            : message->arrive));
}

Merged merged_read(const char *path) {
    Error error;
    Merged merged = {trace_open(path, &error)};
    assert_ok(merged.trace, error);
    const TraceInfo *info = merged.info = trace_info(merged.trace);
    merged.events = memory_new(info->event_count, sizeof(Event), &error);
    merged.messages = memory_new(info->message_count, sizeof(Message), &error);
    EventReader *events = event_reader_new(merged.trace, &error);
    MessageReader *messages = message_reader_new(merged.trace, &error);
    assert_ok(merged.events && merged.messages && events && messages, error);
    for (MessageId id = 0; id < info->message_count; id++) {
        const Message *message = message_reader_get(messages, id, &error);
        assert_ok(message, error);
        merged.messages[id] = *message;
    }
    const Event *event;
    MessageId sends = 0;
    for (uint64_t i = 0; i < info->event_count; i++) {
        assert_ok(event_reader_next(events, &event, &error) == NEXT_ITEM, error);
        assert_true(i == 0 ? event->time == 0 : event->time >= merged.events[i - 1].time);
        check_event(&merged, event, &sends);
        merged.events[i] = *event;
    }
    assert_int_equal(event_reader_next(events, &event, &error), NEXT_END);
    assert_int_equal(sends, info->message_count);
    event_reader_free(events);
    message_reader_free(messages);
    return merged;
}

static bool read_table(void *context, const EventSink *sink, TraceInfo *info,
                       const Progress *progress, Error *error) {
    const char *path = test_write("table.csv", context);
    return formats_read(&(ReadRequest){&path, 1}, sink, info, progress, error);
}

Merged merged_table(const char *table, bool keep_clocks) {
    MergeInput input = {read_table, (void *)table, keep_clocks};
    return merged_read(write_merged(&input, "table.sct"));
}

Merged merged_script(const Script *script) {
    return merged_read(script_write(script, "script.sct"));
}

void merged_free(Merged *merged) {
    trace_close(merged->trace);
    free(merged->events);
    free(merged->messages);
}

const char *merged_findings(const Merged *merged) {
    const char *text = "";
    for (size_t i = 0; i < merged->info->health.finding_count; i++)
        text = test_format("%s%s\n", text, merged->info->health.findings[i].text);
    return text;
}
