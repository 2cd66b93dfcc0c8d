#include "cli/options.h"

#include "base/memory.h"
#include "formats/filename.h"
#include "settings/scenes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Invocation *invocation;
    char **at; /* the current argument, in a list that ends with NULL */
    Option options[MOST_OPTIONS];
    const char *values[MOST_OPTIONS]; /* by position in `options`; NULL if not given */
    size_t option_count;
} ArgumentParser;

size_t options_of_command(const Command *command, Option options[MOST_OPTIONS]) {
    size_t count = 0;
    for (; count < command->option_count; count++)
        options[count] = command->options[count];
    if (command->settings) {
        options[count++] =
            (Option){"config", 0, "FILE", "apply a settings file; options win over it"};
        options[count++] = (Option){"scene", 0, "NAME", "apply this scene of that file"};
    }
    for (size_t i = 0; i < settings_key_count() && count < MOST_OPTIONS; i++) {
        const SettingsKey *key = settings_key_at(i);
        if (key->group & command->settings)
            options[count++] = (Option){
                key->name,        0,
                key->value_name,  key->help,
                .implied = "yes", .alias = strcmp(key->name, "colors") == 0 ? "colours" : NULL};
    }
    return count;
}

bool options_ask_for_help(int count, char **arguments) {
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
            return true;
    return false;
}

/* Passes on the X toolkit's own options, such as -display :1. */
static bool take_toolkit_option(ArgumentParser *parser) {
    static const char *const with_value[] = {"-display", "-geometry", "-xrm", "-name", "-title"};
    Invocation *invocation = parser->invocation;
    char *argument = *parser->at;
    bool bare = strcmp(argument, "-iconic") == 0 || strcmp(argument, "-synchronous") == 0;
    bool valued = false;
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        valued |= strcmp(argument, with_value[i]) == 0 && parser->at[1];
    if (!invocation->command->opens_window || (!bare && !valued))
        return false;
    invocation->toolkit_arguments[invocation->toolkit_count++] = argument;
    if (valued)
        invocation->toolkit_arguments[invocation->toolkit_count++] = *++parser->at;
    return true;
}

static bool is_in_series(const char *path, const char *other) {
    size_t folder = (size_t)(filename_base(path) - path);
    return other && strncmp(path, other, folder) == 0 && strcmp(path, other) != 0 &&
           filename_same_series(path + folder, other + folder);
}

/* Catches `-o node-*.csv`, which the shell expands so that the first trace is the output. */
static bool check_output_is_no_input(const char *path, char *const *following, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !is_in_series(path, following[0]) ||
        (filename_compare(path, following[0]) > 0 && !is_in_series(path, following[1])))
        return true;
    return FAIL_AT(error, path, 0,
                   "it looks like one of the inputs, and would be lost; is the name of the output "
                   "missing after -o?");
}

static bool take_option(ArgumentParser *parser, Error *error) {
    size_t position;
    const char *value;
    if (!option_take(parser->options, parser->option_count, &parser->at, &position, &value, error))
        return false;
    parser->values[position] = value;
    return parser->options[position].letter != 'o' ||
           check_output_is_no_input(value, parser->at + 1, error);
}

static bool take_arguments(ArgumentParser *parser, Error *error) {
    Invocation *invocation = parser->invocation;
    for (bool options_ended = false; *parser->at; parser->at++) {
        const char *argument = *parser->at;
        if (options_ended || argument[0] != '-' || argument[1] == '\0')
            invocation->words[invocation->inputs.count++] = argument;
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!take_toolkit_option(parser) && !take_option(parser, error))
            return false;
    }
    return invocation->command->inputs != INPUTS_NONE || invocation->inputs.count == 0 ||
           FAIL_USAGE(error, "unexpected argument '%s'", invocation->words[0]);
}

static bool takes_traces(const Command *command) {
    return command->settings &&
           (command->inputs == INPUTS_OPTIONAL || command->inputs == INPUTS_REQUIRED);
}

/* With no trace on the command line, that of the settings is the input. */
static bool settle_inputs(Invocation *invocation, Error *error) {
    Settings *settings = &invocation->settings;
    InputPaths given = invocation->inputs;
    if (takes_traces(invocation->command) && given.count > 0)
        return settings_set_traces(settings, given.paths, given.count, error);
    if (takes_traces(invocation->command) && settings->trace_count > 0) {
        const char **words = memory_new(settings->trace_count + 1, sizeof *words, error);
        if (!words)
            return false;
        memcpy((void *)words, (void *)settings->traces, settings->trace_count * sizeof *words);
        free((void *)invocation->words);
        invocation->inputs = (InputPaths){invocation->words = words, settings->trace_count};
        invocation->inputs_from_settings = true;
    }
    InputRule rule = invocation->command->inputs;
    if (rule >= INPUTS_REQUIRED && invocation->inputs.count == 0)
        return FAIL_USAGE(error, "usage: seecube %s %s", invocation->command->name,
                          invocation->command->arguments);
    return true;
}

/* A settings file may stand in place of a trace. */
static const char *take_settings_file(const ArgumentParser *parser) {
    Invocation *invocation = parser->invocation;
    const char *path = parser->values[invocation->command->option_count];
    if (path || !takes_traces(invocation->command) || invocation->inputs.count != 1 ||
        !settings_is_file_name(invocation->words[0]))
        return path;
    path = invocation->words[0];
    invocation->words[0] = NULL;
    invocation->inputs.count = 0;
    return path;
}

static bool apply_scene(Invocation *invocation, const char *name, Error *error) {
    Settings *settings = &invocation->settings;
    size_t position = 0;
    if (name && !scenes_find(settings, name, &position, error)) {
        error_prefix(error, "--scene");
        return false;
    }
    bool needs_one = takes_traces(invocation->command) && invocation->inputs.count == 0 &&
                     settings_begin_with_scene(settings);
    return !(name || needs_one) || scenes_apply(settings, position, error);
}

/* The settings file is applied first, then its scene, and then the options in the order of the
 * table of keys. */
static bool apply_settings(const ArgumentParser *parser, Error *error) {
    Invocation *invocation = parser->invocation;
    Settings *settings = &invocation->settings;
    size_t config = invocation->command->option_count;
    const char *file = invocation->settings_path = take_settings_file(parser);
    if (!settings_init(settings, error) || (file && !settings_load(settings, file, error)) ||
        !apply_scene(invocation, parser->values[config + 1], error))
        return false;
    for (size_t i = config + 2; i < parser->option_count; i++) {
        const char *key = parser->options[i].name, *value = parser->values[i];
        for (size_t position = 0; value && position < settings_key_count(); position++)
            if (strcmp(settings_key_at(position)->name, key) == 0)
                invocation->setting_values[position] = value;
        if (value && strcmp(key, "view") == 0 && strcmp(value, "list") == 0) {
            invocation->list_views = true;
        } else if (value && !settings_set(settings, key, value, error)) {
            if (error->kind == ERROR_USAGE)
                error_prefix(error, "--%s", key);
            return false;
        }
    }
    return true;
}

bool options_parse(Invocation *invocation, char *program, int count, char **arguments,
                   Error *error) {
    ArgumentParser parser = {.invocation = invocation, .at = arguments};
    invocation->inputs.paths = invocation->words =
        memory_new((size_t)count + 1, sizeof *invocation->words, error);
    invocation->toolkit_arguments = memory_new((size_t)count + 2, sizeof(char *), error);
    if (!invocation->words || !invocation->toolkit_arguments)
        return false;
    invocation->toolkit_arguments[invocation->toolkit_count++] = program;
    parser.option_count = options_of_command(invocation->command, parser.options);
    if (!take_arguments(&parser, error))
        return false;
    memcpy(invocation->values, parser.values, invocation->command->option_count * sizeof(char *));
    return apply_settings(&parser, error) && settle_inputs(invocation, error);
}

void options_free(Invocation *invocation) {
    free(invocation->words);
    free(invocation->pipe_names);
    free(invocation->toolkit_arguments);
    settings_free(&invocation->settings);
}
