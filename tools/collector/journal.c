#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { QUEUE_ROWS = 8192, TEXT_SIZE = 1 << 16, LONGEST_ROW = 256, FLUSH_NANOS = 200000000 };

#define NANOS_PER_SECOND INT64_C(1000000000)
#define QUIET_NANOS (FLUSH_NANOS * 3 / 2) /* with no row for this long, a sign of life is due */

typedef struct {
    Row rows[QUEUE_ROWS];
    size_t count;
} Queue;

static struct {
    atomic_bool open, warned;
    pid_t owner; /* a forked child has no writer */
    int rank, descriptor;
    char path[PATH_MAX];
    int64_t epoch; /* added to the monotonic clock */
    int64_t opened;
    pthread_t writer;

    pthread_mutex_t lock;
    pthread_cond_t wake_writer, has_room;
    bool closing;
    uint32_t thread_count;
    Queue *filling; /* the writer empties the other */
    Queue queues[2];

    int64_t newest; /* the last time written */
    size_t text_size;
    char text[TEXT_SIZE];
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

static void flush_text(void) {
    for (size_t done = 0; done < journal.text_size && !journal.warned;) {
        ssize_t written = write(journal.descriptor, journal.text + done, journal.text_size - done);
        if (written < 0 && errno != EINTR)
            journal_give_up("cannot write");
        done += written > 0 ? (size_t)written : 0;
    }
    journal.text_size = 0;
}

static void put_long_text(const char *text) {
    for (; *text; text++) {
        if (journal.text_size + LONGEST_ROW >= TEXT_SIZE)
            flush_text();
        journal.text[journal.text_size++] = *text;
    }
}

/* These three end the field with a comma. */
static inline char *put_word(char *out, const char *word) {
    while (word && *word)
        *out++ = *word++;
    *out++ = ',';
    return out;
}

static inline char *put_number(char *out, uint64_t value, bool shown) {
    if (shown) {
        for (uint64_t rest = value; rest >= 10; rest /= 10)
            out++;
        char *digit = out++;
        do
            *digit-- = (char)('0' + value % 10);
        while ((value /= 10) > 0);
    }
    *out++ = ',';
    return out;
}

/* Rows come microseconds apart, so as a rule only the last few digits of the time change. */
static char *put_time(char *out, int64_t time) {
    static struct {
        int64_t time;
        size_t length; /* with the comma */
        char text[24];
    } last;
    enum { TAIL_DIGITS = 6, TAIL = 1000000 };
    if (time < TAIL || time / TAIL != last.time / TAIL) {
        last.length = (size_t)(put_number(last.text, (uint64_t)time, true) - last.text);
    } else if (time != last.time) {
        uint32_t tail = (uint32_t)(time % TAIL);
        for (size_t i = 0; i < TAIL_DIGITS; i++, tail /= 10)
            last.text[last.length - 2 - i] = (char)('0' + tail % 10);
    }
    last.time = time;
    memcpy(out, last.text, sizeof last.text);
    return out + last.length;
}

static const char header[] = "time_ns,event,peer,tag,bytes,comm,request,thread,op,name\n";

static void put_row(const Row *row) {
    if (journal.text_size + 2 * LONGEST_ROW >= TEXT_SIZE)
        flush_text();
    if (row->event) {
        journal.newest = row->time;
        char *out = put_time(journal.text + journal.text_size, row->time);
        out = put_word(out, row->event);
        out = put_number(out, (uint64_t)row->peer, row->peer >= 0);
        out = put_number(out, (uint64_t)row->tag, row->tag > 0);
        out = put_number(out, row->bytes, row->bytes > 0);
        out = put_number(out, row->comm, row->comm > 0);
        out = put_number(out, row->request, row->request > 0);
        out = put_number(out, row->thread, row->thread > 0);
        out = put_word(out, row->op);
        journal.text_size = (size_t)(put_word(out, row->name) - 1 - journal.text);
    }
    if (row->owned) {
        put_long_text(row->owned);
        free(row->owned);
    }
    journal.text[journal.text_size++] = '\n';
}

/* It tells `seecube --follow` that nothing has happened up to `time`, and that the rank lives. */
static void put_sign_of_life(int64_t time) {
    char text[64];
    snprintf(text, sizeof text, "# alive: %" PRId64 "\n", time);
    put_long_text(text);
    journal.newest = time;
}

static void *write_rows(void *unused) {
    put_sign_of_life(journal.opened);
    for (bool last = false; !last;) {
        flush_text();
        int64_t due = read_clock(CLOCK_MONOTONIC) + FLUSH_NANOS;
        struct timespec deadline = {due / NANOS_PER_SECOND, due % NANOS_PER_SECOND};
        pthread_mutex_lock(&journal.lock);
        while (!journal.closing && journal.filling->count < QUEUE_ROWS / 2 &&
               pthread_cond_timedwait(&journal.wake_writer, &journal.lock, &deadline) == 0)
            continue;
        Queue *full = journal.filling;
        journal.filling = &journal.queues[full == journal.queues ? 1 : 0];
        last = journal.closing;
        int64_t now = journal_now();
        pthread_cond_broadcast(&journal.has_room);
        pthread_mutex_unlock(&journal.lock);

        for (size_t i = 0; i < full->count; i++)
            put_row(&full->rows[i]);
        full->count = 0;
        if (now - journal.newest > QUIET_NANOS)
            put_sign_of_life(now);
    }
    put_long_text("# end\n");
    flush_text();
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
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    journal.text_size =
        (size_t)snprintf(journal.text, TEXT_SIZE, "# version: 1\n# nodes: %d\n# host %d: %s\n%s",
                         rank_count, rank, host, header);
    journal.epoch = measure_epoch();
    journal.opened = journal_now();
    journal.filling = journal.queues;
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
    pthread_mutex_unlock(&journal.lock);
    if (first) {
        pthread_join(journal.writer, NULL);
        close(journal.descriptor);
    }
}

void journal_add(const Row *rows, size_t count) {
    if (!journal_is_open())
        return;
    pthread_mutex_lock(&journal.lock);
    if (thread_number == 0)
        thread_number = ++journal.thread_count;
    while (!journal.closing && journal.filling->count + count > QUEUE_ROWS)
        pthread_cond_wait(&journal.has_room, &journal.lock);
    Queue *queue = journal.filling;
    for (size_t i = 0; i < count && !journal.closing; i++) {
        queue->rows[queue->count] = rows[i];
        queue->rows[queue->count].thread = (thread_number - 1) % UINT16_MAX;
        if (++queue->count == QUEUE_ROWS / 2)
            pthread_cond_signal(&journal.wake_writer);
    }
    pthread_mutex_unlock(&journal.lock);
}
