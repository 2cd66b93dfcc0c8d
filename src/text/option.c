#include "text/option.h"

#include "text/notation.h"

#include <string.h>

Span option_word(const char *argument) {
    return (Span){argument, strcspn(argument, "=")};
}

static bool is_named(const Option *option, Span word) {
    if (span_starts_with(word, "--"))
        return span_is((Span){word.start + 2, word.length - 2}, option->name);
    return word.length == 2 && word.start[1] == option->letter;
}

size_t option_find(const Option *options, size_t count, Span word) {
    size_t position = 0;
    while (position < count && !is_named(&options[position], word))
        position++;
    return position;
}

bool option_take(const Option *option, char *const **arguments, const char **value, Error *error) {
    Span word = option_word(**arguments);
    bool attached = word.start[word.length] == '=';
    if (!option)
        return FAIL_USAGE(error, "unknown option '%.*s'", SPAN_SHOWN(word));
    if (!option->value_name) {
        *value = "";
        return !attached || FAIL_USAGE(error, "%.*s takes no value", SPAN_SHOWN(word));
    }
    if (!attached && !(*arguments)[1])
        return FAIL_USAGE(error, "%.*s needs a value", SPAN_SHOWN(word));
    *value = attached ? word.start + word.length + 1 : *++*arguments;
    return true;
}

bool option_integer(const Option *option, Span text, int64_t least, int64_t most, int64_t *value,
                    Error *error) {
    if (!text.start || notation_parse_integer(text, least, most, value, error))
        return true;
    error_prefix(error, "--%s", option->name);
    return false;
}

void option_write_help(const Option *option, int width, FILE *stream) {
    char form[96] = "";
    if (option->letter)
        text_append(form, sizeof form, "-%c, ", option->letter);
    text_append(form, sizeof form, "--%s %s", option->name,
                option->value_name ? option->value_name : "");
    fprintf(stream, "  %-*s %s\n", width, form, option->help);
}
