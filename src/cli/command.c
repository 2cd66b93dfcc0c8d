#include "cli/command.h"

#include "analysis/search/condition.h"
#include "base/storage/output.h"
#include "cli/terminal.h"

bool command_integer(const Invocation *invocation, size_t option, int64_t least, int64_t most,
                     int64_t *value, Error *error) {
    const char *text = invocation->values[option];
    return !text || option_integer(&invocation->command->options[option], span_of(text), least,
                                   most, value, error);
}

void command_print_warnings(const Trace *trace) {
    terminal_clear_progress();
    const Health *health = &trace_info(trace)->health;
    for (size_t i = 0; i < health->finding_count; i++)
        if (health->findings[i].severity == FINDING_WARNING)
            fprintf(stderr, "warning: %s\n", health->findings[i].text);
}

/* Such an output would be refused when it is written. Refusing it now saves the wait. */
static bool check_output_path(const Invocation *invocation, Error *error) {
    for (size_t i = 0; i < invocation->inputs.count; i++)
        protected_add(invocation->inputs.paths[i]);
    for (size_t i = 0; i < invocation->command->option_count; i++) {
        const char *path = invocation->values[i];
        if (invocation->command->options[i].letter == 'o' && path && !output_is_stream(path))
            return protected_check(path, FILE_KIND_OTHER, error);
    }
    return true;
}

void command_check_options(const Invocation *invocation, const Trace *trace) {
    if (invocation->settings.keep_clocks && trace_info(trace)->health.clocks)
        fputs("warning: --clock none cannot undo the repair in a merged trace. Name the files that "
              "it was merged from.\n",
              stderr);
    command_check_names("filter", invocation->settings.model.filter, trace);
}

void command_check_names(const char *subject, const char *text, const Trace *trace) {
    FilterWarning warning = text ? condition_warning(text, trace_info(trace)) : (FilterWarning){""};
    if (warning.text[0])
        fprintf(stderr, "warning: %s: %s.\n", subject, warning.text);
}

static void print_opening_warnings(const Invocation *invocation, const Trace *trace) {
    command_print_warnings(trace);
    command_check_options(invocation, trace);
}

Trace *command_open_trace(const Invocation *invocation, Error *error) {
    if (!check_output_path(invocation, error))
        return NULL;
    Trace *trace =
        replay_open_trace(invocation->inputs, &invocation->settings, invocation->progress, error);
    if (trace)
        print_opening_warnings(invocation, trace);
    return trace;
}

static Replay *open_replay(const Invocation *invocation, bool excerpt, Error *error) {
    if (!check_output_path(invocation, error))
        return NULL;
    Replay *replay = (excerpt ? replay_open_excerpt : replay_open)(
        invocation->inputs, &invocation->settings, invocation->progress, error);
    if (replay)
        print_opening_warnings(invocation, replay->trace);
    return replay;
}

Replay *command_open_replay(const Invocation *invocation, Error *error) {
    return open_replay(invocation, false, error);
}

Replay *command_open_excerpt(const Invocation *invocation, Error *error) {
    return open_replay(invocation, true, error);
}

Replay *command_open_at_moment(Invocation *invocation, Error *error) {
    Replay *replay = command_open_replay(invocation, error);
    if (!replay || settings_find_round(&invocation->settings, replay->indexed->index,
                                       invocation->progress, error))
        return replay;
    replay_close(replay);
    return NULL;
}

Versus *command_open_versus(const Invocation *invocation, const Replay *replay, Error *error) {
    Versus *versus = versus_open(replay->trace, replay->title, &invocation->settings,
                                 invocation->progress, error);
    if (versus && versus->trace)
        print_opening_warnings(invocation, versus->trace);
    return versus;
}
