#include "cli/options.h"

#include "base/memory.h"
#include "formats/common/filename.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Invocation *invocation;
    char *const *at;             /* the argument in hand, in a list that ends with NULL */
    const char **setting_values; /* by key; applied in the table's order, after --config */
    const char *config;
} Parser;

const Option config_option = {"config", 0, "FILE", "apply a settings file; options win over it"};

bool options_ask_for_help(int count, char **arguments) {
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
            return true;
    return false;
}

/* Passes on the X toolkit's own options, such as -display :1. */
static bool take_toolkit_option(Parser *parser) {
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

/* A setting that is a flag may be given a value, as in --loop=no. */
static bool take_setting(Parser *parser, const Option *option, const char **value, Error *error) {
    const char *equals = strchr(*parser->at, '=');
    if (option->value_name)
        return option_take(option, &parser->at, value, error);
    *value = equals ? equals + 1 : "yes";
    return true;
}

static bool is_in_series(const char *path, const char *other) {
    size_t folder = (size_t)(filename_base(path) - path);
    return other && strncmp(path, other, folder) == 0 && strcmp(path, other) != 0 &&
           filename_same_series(path + folder, other + folder);
}

/* In `-o node-*.csv` the shell makes the first trace the output, and the rest follow it in order.
 */
static bool check_output_is_no_input(const char *path, char *const *following, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !is_in_series(path, following[0]) ||
        (filename_compare(path, following[0]) > 0 && !is_in_series(path, following[1])))
        return true;
    return FAIL_AT(error, path, 0,
                   "it looks like one of the inputs, and would be lost; is the name of the output "
                   "missing after -o?");
}

static bool take_own_option(Parser *parser, size_t position, Error *error) {
    const Option *option = &parser->invocation->command->options[position];
    const char **value = &parser->invocation->values[position];
    return option_take(option, &parser->at, value, error) &&
           (option->letter != 'o' || check_output_is_no_input(*value, parser->at + 1, error));
}

static bool take_option(Parser *parser, Error *error) {
    const Command *command = parser->invocation->command;
    Span word = option_word(*parser->at);
    size_t own = option_find(command->options, command->option_count, word);
    if (own < command->option_count)
        return take_own_option(parser, own, error);
    if (span_is(word, "--colours"))
        word = span_of("--colors");
    for (size_t i = 0; i < settings_key_count(); i++) {
        Option option = option_of_setting(settings_key_at(i));
        if (settings_key_at(i)->group & command->settings && option_find(&option, 1, word) == 0)
            return take_setting(parser, &option, &parser->setting_values[i], error);
    }
    bool is_config = command->settings && option_find(&config_option, 1, word) == 0;
    return option_take(is_config ? &config_option : NULL, &parser->at, &parser->config, error);
}

static bool take_arguments(Parser *parser, Error *error) {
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

static bool apply_settings(Parser *parser, Error *error) {
    Invocation *invocation = parser->invocation;
    Settings *settings = &invocation->settings;
    if (!settings_init(settings, error) ||
        (parser->config && !settings_load(settings, parser->config, error)))
        return false;
    for (size_t i = 0; i < settings_key_count(); i++) {
        const char *key = settings_key_at(i)->name;
        const char *value = parser->setting_values[i];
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
    Parser parser = {.invocation = invocation, .at = arguments};
    invocation->inputs.paths = invocation->words =
        memory_new((size_t)count + 1, sizeof *invocation->words, error);
    invocation->toolkit_arguments = memory_new((size_t)count + 2, sizeof(char *), error);
    parser.setting_values = memory_new(settings_key_count(), sizeof *parser.setting_values, error);
    bool ok = invocation->words && invocation->toolkit_arguments && parser.setting_values;
    if (ok)
        invocation->toolkit_arguments[invocation->toolkit_count++] = program;
    ok = ok && take_arguments(&parser, error) && apply_settings(&parser, error);
    free(parser.setting_values);
    return ok;
}

void options_free(Invocation *invocation) {
    free(invocation->words);
    free(invocation->pipe_names);
    free(invocation->toolkit_arguments);
    settings_free(&invocation->settings);
}
