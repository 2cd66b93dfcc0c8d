#include "cli/options.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Invocation *invocation;
    char **arguments;
    int count, next;
    const char **paths;
    const char **setting_values; /* by key; applied in the table's order, after --config */
    const char *config;
} Parser;

bool options_ask_for_help(int count, char **arguments) {
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
            return true;
    return false;
}

/* Where an option's value goes. */
typedef struct {
    const char **value;
    bool flag;
    const char *bare; /* a flag's value when it is given none */
} Slot;

static bool is_named(Span argument, const char *name, char letter) {
    if (argument.length == 2)
        return letter && argument.start[1] == letter;
    return argument.length == strlen(name) + 2 && argument.start[1] == '-' &&
           strncmp(argument.start + 2, name, argument.length - 2) == 0;
}

static Slot find_slot(Parser *parser, Span name) {
    const Command *command = parser->invocation->command;
    for (size_t i = 0; i < command->option_count; i++) {
        const Option *option = &command->options[i];
        if (is_named(name, option->name, option->letter))
            return (Slot){&parser->invocation->values[i], !option->value_name, ""};
    }
    if (span_is(name, "--colours"))
        name = span_of("--colors");
    for (size_t i = 0; i < settings_key_count(); i++) {
        const SettingsKey *key = settings_key_at(i);
        if ((key->group & command->settings) && is_named(name, key->name, 0))
            return (Slot){&parser->setting_values[i], !key->value_name, "yes"};
    }
    return (Slot){command->settings && is_named(name, "config", 0) ? &parser->config : NULL};
}

/* Passes on the X toolkit's own options, such as -display :1. */
static bool take_toolkit_option(Parser *parser, char *argument) {
    static const char *const with_value[] = {"-display", "-geometry", "-xrm", "-name", "-title"};
    Invocation *invocation = parser->invocation;
    bool bare = strcmp(argument, "-iconic") == 0 || strcmp(argument, "-synchronous") == 0;
    bool valued = false;
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        valued |= strcmp(argument, with_value[i]) == 0 && parser->next < parser->count;
    if (!invocation->command->opens_window || (!bare && !valued))
        return false;
    invocation->toolkit_arguments[invocation->toolkit_count++] = argument;
    if (valued)
        invocation->toolkit_arguments[invocation->toolkit_count++] =
            parser->arguments[parser->next++];
    return true;
}

static bool take_option(Parser *parser, const char *argument, Error *error) {
    Span name = {argument, strcspn(argument, "=")};
    const char *attached = argument[name.length] ? argument + name.length + 1 : NULL;
    Slot slot = find_slot(parser, name);
    if (!slot.value)
        return FAIL_USAGE(error, "unknown option '%.*s'", SPAN_SHOWN(name));
    if (attached && slot.flag && !slot.bare[0])
        return FAIL_USAGE(error, "%.*s takes no value", SPAN_SHOWN(name));
    if (!attached && !slot.flag && parser->next == parser->count)
        return FAIL_USAGE(error, "%s needs a value", argument);
    *slot.value = attached ? attached : slot.flag ? slot.bare : parser->arguments[parser->next++];
    return true;
}

static bool take_arguments(Parser *parser, Error *error) {
    Invocation *invocation = parser->invocation;
    bool options_ended = false;
    while (parser->next < parser->count) {
        char *argument = parser->arguments[parser->next++];
        if (options_ended || argument[0] != '-' || argument[1] == '\0')
            parser->paths[invocation->inputs.count++] = argument;
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!take_toolkit_option(parser, argument) && !take_option(parser, argument, error))
            return false;
    }
    InputRule rule = invocation->command->inputs;
    if (rule == INPUTS_NONE && invocation->inputs.count > 0)
        return FAIL_USAGE(error, "unexpected argument '%s'", parser->paths[0]);
    if (rule == INPUTS_REQUIRED && invocation->inputs.count == 0)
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
    Parser parser = {.invocation = invocation, .arguments = arguments, .count = count};
    invocation->inputs.paths = parser.paths =
        memory_new((size_t)count + 1, sizeof *parser.paths, error);
    invocation->toolkit_arguments = memory_new((size_t)count + 2, sizeof(char *), error);
    parser.setting_values = memory_new(settings_key_count(), sizeof *parser.setting_values, error);
    bool ok = parser.paths && invocation->toolkit_arguments && parser.setting_values;
    if (ok)
        invocation->toolkit_arguments[invocation->toolkit_count++] = program;
    ok = ok && take_arguments(&parser, error) && apply_settings(&parser, error);
    free(parser.setting_values);
    return ok;
}

void options_free(Invocation *invocation) {
    free((void *)invocation->inputs.paths);
    free(invocation->toolkit_arguments);
    settings_free(&invocation->settings);
}
