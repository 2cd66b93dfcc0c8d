/* seecube-generate: traces of classic parallel algorithms. See doc/examples.md. */
#include "base/storage/protected.h"
#include "text/times.h"
#include "tools/generate/tables.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number) {
    (void)signal_number;
    interrupted = 1;
}

static bool may_continue(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return !interrupted;
}

static bool generate(const GeneratorRequest *request, Error *error) {
    /* A run that stops must take its files away, or they would pass for a shorter run. */
    struct sigaction stop = {.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    signal(SIGXFSZ, SIG_IGN);

    GeneratorTotals totals;
    if (!tables_write(request, &(Progress){may_continue}, &totals, error))
        return false;
    fprintf(stderr, "%s: %s %s%s, %s events, %s message%s, %s\n", request->destination.path,
            number_grouped(request->run.ranks).text,
            request->run.ranks_per_node > 1 ? "rank" : "node", number_plural(request->run.ranks),
            number_grouped(totals.events).text, number_grouped(totals.messages).text,
            number_plural(totals.messages), nanos_brief(totals.duration).text);
    return true;
}

int main(int count, char **arguments) {
    Error error;
    GeneratorRequest request;
    protected_begin();
    bool ok = request_parse(arguments + (count > 0), &request, &error);
    if (ok && request.wants_help) {
        request_print_help(stdout);
        return 0;
    }
    ok = ok && generate(&request, &error);
    request_free(&request);
    if (ok)
        return 0;
    fprintf(stderr, "seecube-generate: %s\n", error.text);
    if (error.kind != ERROR_USAGE)
        return 1;
    fputs("Try 'seecube-generate --help'.\n", stderr);
    return 2;
}
