#define _GNU_SOURCE /* sched_setaffinity */

#include "journal.h"

#include "base/hints.h"
#include "lock.h"
#include "table_text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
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

/* The writer is woken when the ring is half full. That is seldom enough to cost little, and the
 * entries are still in the processor's cache. */
enum { RING_ENTRIES = 1 << 12, FLUSH_NANOS = 200000000 };

#define NANOS_PER_SECOND INT64_C(1000000000)
#define QUIET_NANOS (FLUSH_NANOS * 3 / 2) /* with no row for this long, a heartbeat is due */

static struct {
    atomic_bool open, warned;
    pid_t owner; /* a forked child has no writer */
    int rank, rank_count, descriptor;
    char path[PATH_MAX];
    int64_t epoch; /* added to the monotonic clock */
    int64_t opened;
    pthread_t writer;

    /* Only for going to sleep and waking. */
    pthread_mutex_t lock;
    pthread_cond_t wake_writer, has_room;
    bool closing, woken;

    /* These belong to the thread that is writing an entry. */
    _Alignas(64) uint32_t thread_count;
    uint64_t next_stop;   /* when so many have been put, the writer is due */
    _Atomic uint64_t put; /* entries so far */
    JournalEntry ring[RING_ENTRIES];

    /* These are the writer's. */
    uint64_t written; /* entries so far; it changes under the lock */
    int64_t newest;   /* the last time written */
    TableText table;
} journal;

static _Thread_local uint32_t thread_number; /* from 1 */

static int64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

/* The quickest of some readings, so that ranks on one host agree to well within a message's time.
 */
static int64_t measure_epoch(void) {
    int64_t epoch = 0;
    int64_t quickest = INT64_MAX;
    for (int i = 0; i < 64; i++) {
        int64_t before = read_clock(CLOCK_MONOTONIC);
        int64_t real = read_clock(CLOCK_REALTIME);
        int64_t taken = read_clock(CLOCK_MONOTONIC) - before;
        if (taken < quickest) {
            quickest = taken;
            epoch = real - before - taken / 2;
        }
    }
    return epoch;
}

int64_t journal_now(void) {
    return read_clock(CLOCK_MONOTONIC) + journal.epoch;
}

bool journal_is_open(void) {
    return atomic_load_explicit(&journal.open, memory_order_relaxed);
}

void journal_give_up(const char *cause) {
    journal.open = false;
    if (!atomic_exchange(&journal.warned, true))
        fprintf(stderr, "seecube: warning: %s: %s: %s. Rank %d goes on unrecorded.\n", journal.path,
                cause, strerror(errno), journal.rank);
}

static void write_text(const char *text, size_t size) {
    for (size_t done = 0; done < size && !journal.warned;) {
        ssize_t written = write(journal.descriptor, text + done, size - done);
        if (written < 0 && errno != EINTR)
            journal_give_up("cannot write");
        done += written > 0 ? (size_t)written : 0;
    }
}

/* It tells `seecube --follow` that nothing has happened up to `time`, and that the rank lives. */
static void write_heartbeat(int64_t time) {
    char text[64];
    write_text(text, (size_t)snprintf(text, sizeof text, "# alive: %" PRId64 "\n", time));
}

static void write_head(void) {
    char host[256] = "";
    char text[512];
    gethostname(host, sizeof host - 1);
    write_text(text, (size_t)snprintf(text, sizeof text,
                                      "# version: 1\n# nodes: %d\n# host %d: %s\n" TABLE_TEXT_HEADER
                                      "# alive: %" PRId64 "\n",
                                      journal.rank_count, journal.rank, host, journal.opened));
}

static void write_ring(void) {
    uint64_t end = journal.put;
    for (uint64_t next = journal.written; next < end; next++) {
        const JournalEntry *entry = &journal.ring[next % RING_ENTRIES];
        table_text_add(&journal.table, entry);
        journal.newest = entry->time;
    }
    pthread_mutex_lock(&journal.lock);
    journal.written = end;
    pthread_cond_broadcast(&journal.has_room);
    pthread_mutex_unlock(&journal.lock);
    table_text_flush(&journal.table);
}

/* False once the journal is closing. */
static bool sleep_until_due(void) {
    int64_t due = read_clock(CLOCK_MONOTONIC) + FLUSH_NANOS;
    struct timespec deadline = {due / NANOS_PER_SECOND, due % NANOS_PER_SECOND};
    pthread_mutex_lock(&journal.lock);
    while (!journal.closing && !journal.woken &&
           pthread_cond_timedwait(&journal.wake_writer, &journal.lock, &deadline) == 0)
        continue;
    journal.woken = false;
    bool open = !journal.closing;
    pthread_mutex_unlock(&journal.lock);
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

static void *write_rows(void *unused) {
    leave_the_rank_its_core();
    write_head();
    journal.table.write = write_text;
    journal.newest = journal.opened;
    while (sleep_until_due()) {
        int64_t now = journal_now();
        write_ring();
        if (now - journal.newest > QUIET_NANOS)
            write_heartbeat(journal.newest = now);
    }
    write_ring();
    write_text("# end\n", strlen("# end\n"));
    return unused;
}

/* The writer blocks every signal: none of the program's goes astray, and a limit on file size
 * makes a write fail rather than end the process. */
static int start_writer(void) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&journal.wake_writer, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_cond_init(&journal.has_room, NULL);
    pthread_mutex_init(&journal.lock, NULL);
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int failure = pthread_create(&journal.writer, NULL, write_rows, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return failure;
}

static void forget_in_child(void) {
    journal.open = false;
}

void journal_open(const char *folder, int rank, int rank_count) {
    journal.rank = rank;
    snprintf(journal.path, sizeof journal.path, "%s/rank-%d.csv", folder, rank);
    journal.descriptor = open(journal.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (journal.descriptor < 0) {
        journal_give_up("cannot create");
        return;
    }
    journal.rank_count = rank_count;
    journal.epoch = measure_epoch();
    journal.opened = journal_now();
    journal.open = true;
    errno = start_writer();
    if (errno != 0) {
        journal_give_up("cannot start a thread");
        return;
    }
    journal.owner = getpid();
    pthread_atfork(NULL, NULL, forget_in_child);
    atexit(journal_close);
}

void journal_close(void) {
    if (journal.owner != getpid())
        return;
    journal.open = false;
    /* A signal handler may call exit() while its thread holds the lock. */
    struct timespec deadline = {time(NULL) + 2, 0};
    if (pthread_mutex_timedlock(&journal.lock, &deadline) != 0)
        return;
    bool first = !journal.closing;
    journal.closing = true;
    pthread_cond_signal(&journal.wake_writer);
    pthread_cond_broadcast(&journal.has_room);
    pthread_mutex_unlock(&journal.lock);
    if (first) {
        pthread_join(journal.writer, NULL);
        /* A network file system may report a failed write only now. */
        if (close(journal.descriptor) != 0 && errno != EINTR)
            journal_give_up("cannot write");
    }
}

/* Wakes the writer, and waits until half of the ring is free. False if the journal is closing. */
NOT_INLINED bool make_room(uint64_t put) {
    pthread_mutex_lock(&journal.lock);
    journal.woken = put > 0;
    pthread_cond_signal(&journal.wake_writer);
    while (!journal.closing && put - journal.written > RING_ENTRIES / 2)
        pthread_cond_wait(&journal.has_room, &journal.lock);
    bool open = !journal.closing;
    pthread_mutex_unlock(&journal.lock);
    if (open)
        journal.next_stop = put + RING_ENTRIES / 2;
    return open;
}

static JournalEntry *drop(const TableRow *row) {
    if (row && row->event >= ROW_ENTER)
        free((void *)row->name);
    return NULL;
}

JournalEntry *journal_begin_entry(int64_t time, const TableRow *row) {
    if (!journal_is_open())
        return drop(row);
    lock_acquire();
    uint64_t put = atomic_load_explicit(&journal.put, memory_order_relaxed);
    if (UNLIKELY(put >= journal.next_stop) && !make_room(put)) {
        lock_release();
        return drop(row);
    }
    if (UNLIKELY(thread_number == 0))
        thread_number = ++journal.thread_count;
    /* The program has had the caches since the ring last came by here. */
    __builtin_prefetch(&journal.ring[(put + 2) % RING_ENTRIES], 1);
    JournalEntry *entry = &journal.ring[put % RING_ENTRIES];
    entry->time = time;
    entry->thread = (uint16_t)((thread_number - 1) % UINT16_MAX);
    entry->boundary = BOUNDARY_NONE;
    entry->row.event = ROW_NONE;
    if (row)
        entry->row = *row;
    return entry;
}

void journal_end_entry(void) {
    uint64_t put = atomic_load_explicit(&journal.put, memory_order_relaxed);
    atomic_store_explicit(&journal.put, put + 1, memory_order_release);
    lock_release();
}
