#define _GNU_SOURCE /* pthread_setname_np, sched_setaffinity */

#include "writer.h"

#include "base/hints.h"
#include "formats/recording/layout.h"
#include "hot.h"
#include "timestamp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The writer is woken when the ring is half full. Most programs take longer for that than the time
 * between two writes, and so never have to wake it. */
enum { RING_BYTES = 1 << 18, PREFETCH_BYTES = 128, FLUSH_NANOS = 200000000 };

/* Only the thread that holds the collector's lock changes the last three. */
static HOT_DATA struct {
    atomic_bool open;
    bool discards;        /* there is no room, and there never will be */
    uint64_t next_stop;   /* when so many bytes have been put, the thread is due */
    _Atomic uint64_t put; /* bytes so far */
} feed;

static struct {
    atomic_bool warned, has_paused;
    pid_t owner; /* a forked child has no writer */
    int rank, rank_count, descriptor;
    char path[PATH_MAX];
    int64_t opened;
    pthread_t thread;

    /* Only for going to sleep and waking. */
    pthread_mutex_t lock;
    pthread_cond_t wake_writer, has_room;
    bool closing, woken;

    /* What runs over the ring's end is copied to its start. */
    uint8_t ring[RING_BYTES + WRITER_ROOM];
    uint8_t discarded[WRITER_ROOM];

    /* These are the writing thread's. */
    uint64_t written; /* bytes so far; it changes under the lock */
    uint8_t block[BLOCK_HEAD_SIZE + RING_BYTES + 2 * WRITER_ROOM];
} writer;

bool writer_is_open(void) {
    return atomic_load_explicit(&feed.open, memory_order_relaxed);
}

COLD_CODE void writer_give_up(const char *cause) {
    feed.open = false;
    if (!atomic_exchange(&writer.warned, true))
        fprintf(stderr, "seecube: warning: %s: %s: %s. Rank %d goes on unrecorded.\n", writer.path,
                cause, strerror(errno), writer.rank);
}

static void write_bytes(const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size && !writer.warned;) {
        ssize_t written = write(writer.descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            writer_give_up("cannot write");
        done += written > 0 ? (size_t)written : 0;
    }
}

static void write_block(const uint8_t *end) {
    write_bytes(writer.block, block_seal(writer.block, end, writer.has_paused));
}

/* It tells `seecube --follow` that nothing has happened up to `time`, and that the rank lives. */
static uint8_t *put_heartbeat(uint8_t *out, int64_t time) {
    return record_put(out, RECORD_ALIVE, (int64_t[RECORD_MOST_NUMBERS]){time});
}

static void write_head(void) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    recording_put_head(writer.block);
    uint8_t *block = writer.block + RECORDING_HEAD_SIZE;
    uint8_t *out = record_put_text(block + BLOCK_HEAD_SIZE, host, strlen(host));
    out = record_put(out, RECORD_RANK,
                     (int64_t[RECORD_MOST_NUMBERS]){writer.rank, writer.rank_count});
    out = put_heartbeat(out, writer.opened);
    write_bytes(writer.block, RECORDING_HEAD_SIZE + block_seal(block, out, false));
}

/* Moves what is queued into the block, and returns its end there. */
static uint8_t *empty_ring(void) {
    uint64_t end = feed.put;
    size_t start = writer.written % RING_BYTES, size = (size_t)(end - writer.written);
    size_t first_part = size < RING_BYTES - start ? size : RING_BYTES - start;
    uint8_t *out = writer.block + BLOCK_HEAD_SIZE;
    memcpy(out, writer.ring + start, first_part);
    memcpy(out + first_part, writer.ring, size - first_part);
    pthread_mutex_lock(&writer.lock);
    writer.written = end;
    pthread_cond_broadcast(&writer.has_room);
    pthread_mutex_unlock(&writer.lock);
    return out + size;
}

/* All ranks write at the same moments. Where that interrupts them, they are then held up together,
 * and not each in turn. False once the writer is closing. */
static bool sleep_until_due(void) {
    int64_t due = FLUSH_NANOS - timestamp_of_clock(CLOCK_REALTIME) % FLUSH_NANOS;
    due += timestamp_of_clock(CLOCK_MONOTONIC);
    struct timespec deadline = {due / NANOS_PER_SECOND, due % NANOS_PER_SECOND};
    pthread_mutex_lock(&writer.lock);
    while (!writer.closing && !writer.woken &&
           pthread_cond_timedwait(&writer.wake_writer, &writer.lock, &deadline) == 0)
        continue;
    writer.woken = false;
    bool open = !writer.closing;
    pthread_mutex_unlock(&writer.lock);
    return open;
}

/* A launcher binds each rank to a core. The writer may use any that the launcher has, and so takes
 * a free one where there is one. */
static void leave_the_rank_its_core(void) {
    cpu_set_t own, launchers;
    if (sched_getaffinity(0, sizeof own, &own) != 0 ||
        sched_getaffinity(getppid(), sizeof launchers, &launchers) != 0)
        return;
    CPU_OR(&own, &own, &launchers);
    sched_setaffinity(0, sizeof own, &own);
}

static void *write_blocks(void *unused) {
    pthread_setname_np(pthread_self(), "seecube-writer");
    leave_the_rank_its_core();
    write_head();
    while (sleep_until_due()) {
        int64_t now = timestamp_now();
        uint8_t *end = empty_ring();
        write_block(end > writer.block + BLOCK_HEAD_SIZE ? end : put_heartbeat(end, now));
    }
    write_block(record_put(empty_ring(), RECORD_END, NULL));
    return unused;
}

/* The writer blocks every signal: none of the program's goes astray, and a limit on file size
 * makes a write fail rather than end the process. */
static int start_writer(void) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&writer.wake_writer, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_cond_init(&writer.has_room, NULL);
    pthread_mutex_init(&writer.lock, NULL);
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int failure = pthread_create(&writer.thread, NULL, write_blocks, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return failure;
}

static void forget_in_child(void) {
    feed.open = false;
}

void writer_open(const char *folder, int rank, int rank_count) {
    writer.rank = rank;
    snprintf(writer.path, sizeof writer.path, "%s/rank-%d" RECORDING_ENDING, folder, rank);
    writer.descriptor = open(writer.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (writer.descriptor < 0) {
        writer_give_up("cannot create");
        return;
    }
    writer.rank_count = rank_count;
    writer.opened = timestamp_now();
    feed.open = true;
    errno = start_writer();
    if (errno != 0) {
        writer_give_up("cannot start a thread");
        return;
    }
    writer.owner = getpid();
    pthread_atfork(NULL, NULL, forget_in_child);
    atexit(writer_close);
}

void writer_close(void) {
    if (writer.owner != getpid())
        return;
    feed.open = false;
    /* A signal handler may call exit() while its thread holds the lock. */
    struct timespec deadline = {time(NULL) + 2, 0};
    if (pthread_mutex_timedlock(&writer.lock, &deadline) != 0)
        return;
    bool first = !writer.closing;
    writer.closing = true;
    pthread_cond_signal(&writer.wake_writer);
    pthread_cond_broadcast(&writer.has_room);
    pthread_mutex_unlock(&writer.lock);
    if (first) {
        pthread_join(writer.thread, NULL);
        /* A network file system may report a failed write only now. */
        if (close(writer.descriptor) != 0 && errno != EINTR)
            writer_give_up("cannot write");
    }
}

/* Wakes the thread, and waits until half of the ring is free or the writer is closing. */
COLD_CODE static void make_room(uint64_t put) {
    pthread_mutex_lock(&writer.lock);
    writer.woken = put > 0;
    if (writer.woken)
        pthread_cond_signal(&writer.wake_writer);
    while (!writer.closing && put - writer.written > RING_BYTES / 2)
        pthread_cond_wait(&writer.has_room, &writer.lock);
    feed.discards = writer.closing;
    pthread_mutex_unlock(&writer.lock);
    if (!feed.discards)
        feed.next_stop = put + RING_BYTES / 2 - WRITER_ROOM;
}

uint8_t *writer_reserve(void) {
    uint64_t put = atomic_load_explicit(&feed.put, memory_order_relaxed);
    if (UNLIKELY(put >= feed.next_stop)) {
        make_room(put);
        if (feed.discards)
            return writer.discarded;
    }
    __builtin_prefetch(writer.ring + put % RING_BYTES + PREFETCH_BYTES, 1);
    return writer.ring + put % RING_BYTES;
}

COLD_CODE static void wrap_around(size_t reach) {
    memcpy(writer.ring, writer.ring + RING_BYTES, reach - RING_BYTES);
}

void writer_commit(const uint8_t *end) {
    if (UNLIKELY(feed.discards))
        return;
    uint64_t put = atomic_load_explicit(&feed.put, memory_order_relaxed);
    size_t reach = (size_t)(end - writer.ring);
    if (UNLIKELY(reach > RING_BYTES))
        wrap_around(reach);
    atomic_store_explicit(&feed.put, put + (reach - put % RING_BYTES), memory_order_release);
}

void writer_note_pause(void) {
    writer.has_paused = true;
}
