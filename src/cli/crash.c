#include "cli/crash.h"

#include "base/memory.h"
#include "base/storage/mapping.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int signals[] = {SIGSEGV, SIGFPE, SIGABRT};
static struct sigaction former_actions[COUNT_OF(signals)];

static bool print(const char *text) {
    return write(STDERR_FILENO, text, strlen(text)) >= 0;
}

static void on_crash(int number, siginfo_t *origin, void *context) {
    (void)context;
    const char *cause = mapping_explain_crash();
    if (cause) {
        if (print(cause))
            print("\n");
        _exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &former_actions[i], NULL);
    /* A fault comes again on return, with its address. A signal that was sent does not. */
    if (origin->si_code <= 0)
        raise(number);
}

/* A stack that has overflowed cannot run the handler, unless a sanitizer has set up another. */
void crash_install_handlers(void) {
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, &former_actions[i]);
}
