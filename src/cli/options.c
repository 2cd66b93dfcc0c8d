#include "cli/options.h"

#include "base/memory.h"
#include "formats/filename.h"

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
    if (command->settings)
        options[count++] =
            (Option){"config", 0, "FILE", "apply a settings file; options win over it"};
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
    InputRule rule = invocation->command->inputs;
    if (rule == INPUTS_NONE && invocation->inputs.count > 0)
        return FAIL_USAGE(error, "unexpected argument '%s'", invocation->words[0]);
    if (rule >= INPUTS_REQUIRED && invocation->inputs.count == 0)
        return FAIL_USAGE(error, "usage: seecube %s %s", invocation->command->name,
                          invocation->command->arguments);
    return true;
}

/* The settings file is applied first, and then the options in the order of the table of keys. */
static bool apply_settings(const ArgumentParser *parser, Error *error) {
    Invocation *invocation = parser->invocation;
    Settings *settings = &invocation->settings;
    size_t config = invocation->command->option_count;
    if (!settings_init(settings, error) ||
        (parser->values[config] && !settings_load(settings, parser->values[config], error)))
        return false;
    for (size_t i = config + 1; i < parser->option_count; i++) {
        const char *key = parser->options[i].name, *value = parser->values[i];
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
    return apply_settings(&parser, error);
}

void options_free(Invocation *invocation) {
    free(invocation->words);
    free(invocation->pipe_names);
    free(invocation->toolkit_arguments);
    settings_free(&invocation->settings);
}
