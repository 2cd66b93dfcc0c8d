#include "formats/transcript.h"

#include "base/minmax.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <pthread.h>

enum { TEXT_SIZE = 8192 };

typedef struct {
    pthread_mutex_t lock;
    Event *events;
    size_t count, capacity;
} Heard;

/* Keeps the events in the order of time, and ties in the order of their coming. */
static bool hear(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                 Error *error) {
    (void)worker, (void)source;
    Heard *heard = context;
    pthread_mutex_lock(&heard->lock);
    bool ok = ARRAY_RESERVE(heard->events, heard->capacity, heard->count + count, error);
    for (size_t i = 0; ok && i < count; i++) {
        size_t place = heard->count++;
        for (; place > 0 && heard->events[place - 1].time > events[i].time; place--)
            heard->events[place] = heard->events[place - 1];
        heard->events[place] = events[i];
    }
    pthread_mutex_unlock(&heard->lock);
    return ok;
}

static bool hear_run(void *context, size_t worker, uint32_t source, const RecordRun *run,
                     Error *error) {
    Event events[SINK_RUN_SIZE];
    for (uint32_t at = 0, whole = 0; at < run->record_count; at++)
        events[at] = whole < run->event_count && run->places[whole] == at
                         ? run->events[whole++]
                         : record_event(&run->records[at], (Rank)run->records[at].stream);
    return hear(context, worker, source, events, run->record_count, error);
}

static void tell_number(char *text, const char *label, int64_t value) {
    if (value != 0)
        text_append(text, TEXT_SIZE, " %s=%" PRId64, label, value);
}

static void tell_event(char *text, const Event *event, const Names *names) {
    text_append(text, TEXT_SIZE, "%.15g %s", (double)event->time / 1000,
                event->kind == EVENT_STATE ? activity_names[event->activity]
                                           : event_kind_names[event->kind]);
    if (event->name != NAME_NONE)
        text_append(text, TEXT_SIZE, " %s", names_text(names, event->name));
    if (event->peer != RANK_NONE)
        text_append(text, TEXT_SIZE, " %d", event->peer);
    tell_number(text, "tag", event->tag);
    tell_number(text, "bytes", (int64_t)event->bytes);
    tell_number(text, "comm", (int32_t)event->comm);
    tell_number(text, "request", (int64_t)event->request);
    tell_number(text, "thread", event->thread);
    if (event->flags & EVENT_HAS_ID)
        text_append(text, TEXT_SIZE, " #%" PRIu64, event->id);
    if (event->file != NAME_NONE)
        text_append(text, TEXT_SIZE, " at %s:%u", names_text(names, event->file), event->line);
    text_append(text, TEXT_SIZE, "; ");
}

static const char *tell_rank(const Heard *heard, const Names *names, Rank rank, bool regions) {
    char text[TEXT_SIZE] = "";
    for (size_t i = 0; i < heard->count; i++) {
        const Event *event = &heard->events[i];
        if (event->rank == rank &&
            (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) == regions)
            tell_event(text, event, names);
    }
    return test_format("%s", text);
}

static void tell_info(Transcript *transcript, const TraceInfo *info) {
    char findings[TEXT_SIZE] = "", hosts[TEXT_SIZE] = "", comms[TEXT_SIZE] = "";
    for (size_t i = 0; i < info->health.finding_count; i++)
        text_append(findings, TEXT_SIZE, "%s\n", info->health.findings[i].text);
    for (size_t i = 0; i < LESSER(info->host_count, 100); i++)
        text_append(hosts, TEXT_SIZE, "%s ", names_text(info->names, info->host_of[i]));
    for (size_t i = 0; i < info->comm_count; i++) {
        text_append(comms, TEXT_SIZE, "%u:", info->comms[i].id);
        for (uint32_t k = 0; k < LESSER(info->comms[i].size, 100); k++)
            text_append(comms, TEXT_SIZE, " %d", info->comms[i].members[k]);
        text_append(comms, TEXT_SIZE, "; ");
    }
    transcript->findings = test_format("%s", findings);
    transcript->hosts = test_format("%s", hosts);
    transcript->comms = test_format("%s", comms);
    transcript->rank_count = info->rank_count;
    transcript->flags = info->flags;
}

static Transcript tell(const char *path, bool lenient) {
    Error error = {0};
    TraceInfo info;
    assert_ok(trace_info_init(&info, &error), error);
    Heard heard = {.lock = PTHREAD_MUTEX_INITIALIZER};
    ReadRequest request = {.paths = &path, .path_count = 1, .lenient = lenient};
    bool ok = formats_read(&request, &(EventSink){hear, &heard, hear_run}, &info, NULL, &error);
    Transcript transcript = {.error = test_format("%s", ok ? "" : error.text)};
    tell_info(&transcript, &info);
    for (Rank rank = 0; rank < (Rank)COUNT_OF(transcript.events); rank++) {
        transcript.events[rank] = tell_rank(&heard, info.names, rank, false);
        transcript.regions[rank] = tell_rank(&heard, info.names, rank, true);
    }
    free(heard.events);
    trace_info_free(&info);
    return transcript;
}

Transcript transcript_of(const char *path) {
    return tell(path, false);
}

Transcript transcript_of_lenient(const char *path) {
    return tell(path, true);
}

Transcript transcript_read(const char *path) {
    Transcript transcript = transcript_of(path);
    assert_string_equal(transcript.error, "");
    return transcript;
}
