#include "index/relay.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

/* A batch is long enough to be worth a lock, and all of them together stay in a shared cache. */
enum { BATCH_CHANGES = 8 * BLOCK_CHANGES, BATCH_COUNT = 16 };

typedef struct {
    size_t count;
    Change changes[BATCH_CHANGES];
} Batch;

struct Relay {
    ChangeSink sink;
    void *context;
    bool running; /* the sink's thread */
    pthread_t thread;

    /* The lock guards these. Only one of the two threads waits at a time. */
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t filled, taken; /* batches so far */
    bool closed, failed;

    Error error; /* once it has failed */
    Batch batches[BATCH_COUNT];
};

static void *take_batches(void *argument) {
    Relay *relay = argument;
    pthread_mutex_lock(&relay->lock);
    while (!relay->failed && (relay->taken < relay->filled || !relay->closed)) {
        if (relay->taken == relay->filled) {
            pthread_cond_wait(&relay->moved, &relay->lock);
            continue;
        }
        Batch *batch = &relay->batches[relay->taken % BATCH_COUNT];
        pthread_mutex_unlock(&relay->lock);
        bool taken = relay->sink(relay->context, batch->changes, batch->count, &relay->error);
        batch->count = 0;
        pthread_mutex_lock(&relay->lock);
        relay->failed = !taken;
        relay->taken++;
        /* Waking a thread is dear, so it is done only for half of the batches at once. */
        if (relay->failed || relay->filled - relay->taken == BATCH_COUNT / 2)
            pthread_cond_signal(&relay->moved);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

Relay *relay_new(ChangeSink sink, void *context, Error *error) {
    Relay *relay = memory_new(1, sizeof *relay, error);
    if (!relay)
        return NULL;
    relay->sink = sink;
    relay->context = context;
    relay->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    relay->moved = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    relay->running = parallel_workers() > 1 && parallel_start(&relay->thread, take_batches, relay);
    return relay;
}

static void stop(Relay *relay) {
    if (!relay->running)
        return;
    pthread_mutex_lock(&relay->lock);
    relay->closed = true;
    pthread_cond_signal(&relay->moved);
    pthread_mutex_unlock(&relay->lock);
    pthread_join(relay->thread, NULL);
    relay->running = false;
}

void relay_free(Relay *relay) {
    if (!relay)
        return;
    stop(relay);
    pthread_cond_destroy(&relay->moved);
    pthread_mutex_destroy(&relay->lock);
    free(relay);
}

static bool check(const Relay *relay, Error *error) {
    if (relay->failed)
        *error = relay->error;
    return !relay->failed;
}

/* Also waits for room for the next batch. */
static bool hand_over(Relay *relay, Error *error) {
    pthread_mutex_lock(&relay->lock);
    if (++relay->filled - relay->taken == BATCH_COUNT / 2)
        pthread_cond_signal(&relay->moved);
    while (relay->filled - relay->taken == BATCH_COUNT && !relay->failed)
        pthread_cond_wait(&relay->moved, &relay->lock);
    bool sound = check(relay, error);
    pthread_mutex_unlock(&relay->lock);
    return sound;
}

bool relay_pass(void *context, const Change *changes, size_t count, Error *error) {
    Relay *relay = context;
    if (!relay->running)
        return relay->sink(relay->context, changes, count, error);
    Batch *batch = &relay->batches[relay->filled % BATCH_COUNT];
    memcpy(batch->changes + batch->count, changes, count * sizeof *changes);
    batch->count += count;
    return batch->count + BLOCK_CHANGES <= BATCH_CHANGES || hand_over(relay, error);
}

bool relay_finish(Relay *relay, Error *error) {
    if (relay->running && !hand_over(relay, error))
        return false;
    stop(relay);
    return check(relay, error);
}
