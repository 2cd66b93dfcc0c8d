/* Picks the command, runs it, and turns the outcome into a message and an exit status. */
#include "base/storage/mapping.h"
#include "base/storage/protected.h"
#include "cli/command_table.h"
#include "cli/crash.h"
#include "cli/help.h"
#include "cli/launcher.h"
#include "cli/options.h"
#include "cli/pipes.h"
#include "cli/terminal.h"
#include "views/table.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

static const Command *command_named(const char *name) {
    for (size_t i = 0; i < command_count(); i++)
        if (strcmp(name, command_at(i)->name) == 0)
            return command_at(i);
    return NULL;
}

/* A bare word that names no file is more likely a mistyped command than a missing trace. */
static bool is_mistyped_command(const char *argument) {
    return argument[0] != '-' && !strpbrk(argument, "./") && access(argument, F_OK) != 0;
}

static int report_error(const Error *error, const Command *command) {
    fprintf(stderr, "%s\n", error->text);
    if (error->kind != ERROR_USAGE)
        return STATUS_FAILURE;
    fprintf(stderr, "See `seecube %s%s--help`.\n", command ? command->name : "",
            command ? " " : "");
    return STATUS_USAGE;
}

static void list_views(void) {
    for (size_t i = 0; i < view_kind_count(); i++)
        puts(view_kind_at(i)->name);
}

/* Processes of a job that fail alike leave the message to the first. They give it time, as a
 * launcher ends the whole job at the first failure. */
static int fail_quietly(void) {
    sleep(1);
    return STATUS_FAILURE;
}

/* The leader speaks for all, before any of them ends. */
static int end_in_group(Launch *launch, const Invocation *invocation, bool ok, Error *error) {
    int status = invocation->status;
    terminal_clear_progress();
    if (!launch_agree(launch, ok, error) && group_leads(&launch->group))
        status = report_error(error, invocation->command);
    else if (launch->group.state != GROUP_WORKING)
        status = error->kind == ERROR_USAGE ? STATUS_USAGE : STATUS_FAILURE;
    launch_leave(launch);
    terminal_end();
    return status;
}

static int run(const Command *command, char *program, int count, char **arguments) {
    Error error = {0};
    Launch launch = launch_find();
    Invocation invocation = {.command = command, .group = &launch.group};
    bool ok = (!command->runs_in_group || launch_join(&launch, &error)) &&
              options_parse(&invocation, program, count, arguments, &error) &&
              launch_check_output(&launch, &invocation, &error);
    bool fails_alike = !ok;
    if (ok && invocation.list_views) {
        list_views();
    } else if (ok) {
        invocation.progress = command->opens_window ? NULL : terminal_begin();
        bool has_traces = command->inputs == INPUTS_OPTIONAL || command->inputs == INPUTS_REQUIRED;
        ok = (!has_traces || pipes_replace(&invocation, &error)) &&
             command->run(&invocation, &error);
        /* An input that changed on disk explains any damage found, and puts any result in doubt. */
        if (!command->opens_window && !mapping_check_all(&error))
            ok = false;
    }
    options_free(&invocation);
    if (launch.group.size > 1)
        return end_in_group(&launch, &invocation, ok, &error);
    terminal_end();
    if (!ok && fails_alike && launch.self > 0)
        return fail_quietly();
    return ok ? invocation.status : report_error(&error, command);
}

static int dispatch(int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "";
    const Command *command = command_named(first);
    if (strcmp(first, "help") == 0 || options_ask_for_help(argc - 1, argv + 1)) {
        command = command || argc < 3 ? command : command_named(argv[2]);
        if (command)
            help_print_command(command);
        else
            help_print_overview();
        return 0;
    }
    if (strcmp(first, "--version") == 0) {
        puts("seecube " SEECUBE_VERSION);
        return 0;
    }
    if (command)
        return run(command, argv[0], argc - 2, argv + 2);
    if (argc > 1 && is_mistyped_command(first)) {
        Error error;
        error_set(&error, ERROR_USAGE, "'%s' is neither a command nor a file", first);
        return report_error(&error, NULL);
    }
    return run(command_at(0), argv[0], argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    /* A limit on file size then shows as a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    crash_install_handlers();
    protected_begin();
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        Error error;
        error_set_system(&error, "standard output", "write");
        return report_error(&error, NULL);
    }
    return status;
}
