#include "cli/terminal.h"

#include "replay/sequencer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_NANOS = 400000000, REFRESH_NANOS = 100000000, GRACE_SECONDS = 2, BAR_WIDTH = 24 };

static atomic_int caught_signal;

static struct {
    pthread_mutex_t lock;
    bool wanted, shown;
    Nanos due;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void end_by_signal(int alarm_signal) {
    (void)alarm_signal;
    signal(caught_signal, SIG_DFL);
    raise(caught_signal);
}

static void note_signal(int number) {
    caught_signal = number;
    alarm(GRACE_SECONDS);
}

static void draw_line(const char *stage, double fraction) {
    Nanos now = wall_clock_now();
    if (now < line.due)
        return;
    line.due = now + REFRESH_NANOS;
    line.shown = true;
    int filled = (int)(fraction * BAR_WIDTH);
    fprintf(stderr, "\r[%.*s%*s] %3.0f%%  %s\033[K", filled, "########################",
            BAR_WIDTH - filled, "", fraction * 100, stage);
}

static bool report(void *context, const char *stage, double fraction) {
    (void)context;
    if (line.wanted && pthread_mutex_trylock(&line.lock) == 0) {
        draw_line(stage, fraction);
        pthread_mutex_unlock(&line.lock);
    }
    return caught_signal == 0;
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction old;
    /* A signal that the caller ignores, as nohup does, stays ignored. */
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

const Progress *terminal_begin(void) {
    static const Progress progress = {.report = report};
    line.wanted = isatty(STDERR_FILENO);
    line.due = wall_clock_now() + QUIET_NANOS;
    handle(SIGALRM, end_by_signal);
    handle(SIGINT, note_signal);
    handle(SIGTERM, note_signal);
    handle(SIGHUP, note_signal);
    return &progress;
}

void terminal_clear_progress(void) {
    if (line.shown)
        fputs("\r\033[K", stderr);
    line.shown = false;
}

void terminal_clear_progress_for(FILE *stream) {
    if (line.shown && isatty(fileno(stream)))
        terminal_clear_progress();
}

void terminal_end(void) {
    terminal_clear_progress();
    if (caught_signal != 0)
        end_by_signal(0);
}
