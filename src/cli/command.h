/* The interface of a command, and the helpers that commands share. main() parses the options that
 * a command lists, prints its help, and turns its error into a message and an exit status. */
#ifndef SEECUBE_CLI_COMMAND_H
#define SEECUBE_CLI_COMMAND_H

#include "base/group/group.h"
#include "replay/replay.h"
#include "replay/versus.h"
#include "text/option.h"

typedef struct Command Command;

enum { COMMAND_MOST_OPTIONS = 16 };

/* One run of a command. */
typedef struct {
    const Command *command;
    InputPaths inputs;     /* the arguments that are not options, with a NULL after them */
    const char **words;    /* the same list, which the invocation owns */
    ShortText *pipe_names; /* by input: the path that replaces it if it is a pipe */
    Settings settings;     /* the defaults, then --config, then the options */
    const char *values[COMMAND_MOST_OPTIONS]; /* by position in `options`; "" for a flag; or NULL */
    const char *setting_values[MOST_OPTIONS]; /* the same by position in the table of keys */
    const char *settings_path;                /* of the settings file, or NULL */
    const Progress *progress;                 /* shown on a terminal; cancels on Ctrl-C */
    Group *group;                             /* the processes that run the command together */
    int toolkit_count;                        /* the program's name and X toolkit options */
    char **toolkit_arguments;
    bool inputs_from_settings; /* the command line names no trace, and the settings file does */
    bool list_views;           /* --view list */
    int status;                /* the exit status after success; 0 unless the command sets it */
} Invocation;

typedef enum {
    INPUTS_NONE,
    INPUTS_OPTIONAL,
    INPUTS_REQUIRED,
    INPUTS_PROGRAM, /* a program and its arguments, instead of traces */
} InputRule;

struct Command {
    const char *name;
    const char *arguments; /* for the usage line: "INPUT... -o OUT.sct" */
    const char *summary;   /* one line */
    const char *details;   /* more for --help, ending in a line feed; may be NULL */
    InputRule inputs;
    const Option *options;
    size_t option_count;
    unsigned settings;  /* the SettingsGroup values whose keys it takes as options */
    bool runs_in_group; /* under mpirun, all processes run it together */
    bool opens_window;  /* it takes the X toolkit's options, and Ctrl-C ends it at once */

    /* Results go to stdout, which main() flushes and checks. */
    bool (*run)(Invocation *invocation, Error *error);
};

/* An option's value as a whole number in [least, most]; `*value` stays if it was not given. */
bool command_integer(const Invocation *invocation, size_t option, int64_t least, int64_t most,
                     int64_t *value, Error *error);

/* Prints a trace's warnings to standard error. */
void command_print_warnings(const Trace *trace);

/* Warns of options that do not suit the trace: --clock none if its clocks are already repaired, or
 * a filter that names a region that it lacks. */
void command_check_options(const Invocation *invocation, const Trace *trace);

/* Warns if a filter or a condition, which may be NULL, names a region that the trace lacks. */
void command_check_names(const char *subject, const char *text, const Trace *trace);

/* Each opens the inputs and prints their warnings, and fails if -o would replace one of them. The
 * caller closes the result. */
Trace *command_open_trace(const Invocation *invocation, Error *error);
Replay *command_open_replay(const Invocation *invocation, Error *error);
Replay *command_open_excerpt(const Invocation *invocation, Error *error); /* for analyses alone */

/* The same for a command that shows a moment: it also turns --round into a time and a window. */
Replay *command_open_at_moment(Invocation *invocation, Error *error);

/* The same for the second side of a comparison. */
Versus *command_open_versus(const Invocation *invocation, const Replay *replay, Error *error);

#endif
