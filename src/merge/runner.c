#include "merge/runner.h"

#include "base/memory.h"
#include "base/storage/pages.h"

/* Streams are handed to workers in runs of about this many records. */
enum { JOB_RECORDS = 1 << 16 };

/* Records between releases. After one, a pass across streams must reload a page of each. */
enum { RELEASE_ALONG = 1 << 18, LEAST_RELEASE_ACROSS = 1 << 19, RELEASE_PER_STREAM = 3 << 10 };

enum { REST_RELEASE_PER_STREAM = 1 << 14 };

/* A long trace is released less often, up to this interval. */
enum { RELEASE_OF_LONG_TRACE = 1 << 20 };

/* With up to so many records, the message stores may stay in memory. */
enum { RECORDS_WITH_SMALL_MESSAGE_STORES = 1 << 23 };

/* For runner_scaled: the records that count as much work, and the least part of a full size. */
enum { RECORDS_OF_FULL_SIZES = 1 << 26, LEAST_SCALED_PART = 8 };

size_t runner_scaled(const PassRunner *runner, size_t full) {
    if (runner->group->size == 1)
        return full;
    uint64_t share = (uint64_t)full * runner->streams->record_count / RECORDS_OF_FULL_SIZES;
    return (size_t)CLAMPED(share, full / LEAST_SCALED_PART, full);
}

static void release_stores(const PassRunner *runner, bool messages) {
    for (size_t i = 0; i < COUNT_OF(runner->stream_stores); i++)
        if (runner->stream_stores[i])
            scratch_release(runner->stream_stores[i]);
    for (size_t i = 0; messages && i < COUNT_OF(runner->message_stores); i++)
        scratch_release(runner->message_stores[i]);
}

static void release(PassRunner *runner, uint32_t records, uint64_t least_interval, bool messages) {
    uint64_t interval = LESSER(runner->streams->record_count / 32, RELEASE_OF_LONG_TRACE);
    interval = GREATER(least_interval, interval);
    if (atomic_fetch_add(&runner->visited, records) % interval + records >= interval)
        release_stores(runner, messages);
}

void runner_release_all(const PassRunner *runner) {
    release_stores(runner, true);
    pages_trim_heap();
}

void runner_advise(const PassRunner *runner, bool small_units) {
    for (size_t i = 0; i < COUNT_OF(runner->stream_stores); i++)
        if (runner->stream_stores[i])
            scratch_advise(runner->stream_stores[i], small_units);
    for (size_t i = 0; i < COUNT_OF(runner->message_stores); i++)
        scratch_advise(runner->message_stores[i], small_units);
}

static void replace_store(PassRunner *runner, const Scratch *old, const Scratch *store) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(runner->stream_stores) && runner->stream_stores[i] != old)
        i++;
    runner->stream_stores[i] = store;
}

void runner_watch(PassRunner *runner, const Scratch *store) {
    replace_store(runner, NULL, store);
}

void runner_forget(PassRunner *runner, const Scratch *store) {
    replace_store(runner, store, NULL);
}

void runner_release(PassRunner *runner, uint32_t records) {
    release(runner, records, runner_scaled(runner, RELEASE_ALONG), true);
}

static void release_across(PassRunner *runner, uint32_t records, uint64_t per_stream) {
    const Streams *streams = runner->streams;
    uint64_t interval = (uint64_t)(streams->own_end - streams->own_first) * per_stream;
    release(runner, records, GREATER(interval, runner_scaled(runner, LEAST_RELEASE_ACROSS)),
            streams->record_count > runner_scaled(runner, RECORDS_WITH_SMALL_MESSAGE_STORES));
}

void runner_release_across(PassRunner *runner, uint32_t records) {
    release_across(runner, records, RELEASE_PER_STREAM);
}

void runner_release_rest(PassRunner *runner, uint32_t records) {
    release_across(runner, records, REST_RELEASE_PER_STREAM);
}

typedef struct {
    const Streams *streams;
    StreamVisitor visit;
    void *context;
} StreamWork;

static bool visit_streams(void *context, size_t job, size_t worker, Error *error) {
    const StreamWork *work = context;
    uint32_t first = streams_starting_from(work->streams, (uint64_t)job * JOB_RECORDS);
    uint32_t end = streams_starting_from(work->streams, ((uint64_t)job + 1) * JOB_RECORDS);
    for (uint32_t stream = first; stream < end; stream++)
        if (!work->visit(work->context, stream, worker, error))
            return false;
    return true;
}

bool runner_each_stream(const PassRunner *runner, StreamVisitor visit, void *context,
                        Error *error) {
    StreamWork work = {runner->streams, visit, context};
    return parallel_run(runner->streams->record_count / JOB_RECORDS + 1, runner->workers,
                        visit_streams, &work, error);
}
