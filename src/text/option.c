#include "text/option.h"

#include "text/notation.h"

#include <getopt.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256 }; /* getopt_long returns this plus the position of a long option */

/* Runs getopt_long on one option and the word after it. Returns the option's position, or `count`.
 * Taking one at a time leaves operands to the caller, so POSIXLY_CORRECT changes nothing. */
static size_t run_getopt(const Option *options, size_t count, char *word, char *next) {
    struct option names[2 * MOST_OPTIONS + 1] = {0}, *name = names;
    char letters[2 * MOST_OPTIONS + 3] = "+:", program[] = "";
    for (size_t i = 0; i < count; i++) {
        int has_value = options[i].value_name ? required_argument : optional_argument;
        *name++ = (struct option){options[i].name, has_value, NULL, FIRST_LONG_CODE + (int)i};
        if (options[i].alias)
            *name++ = (struct option){options[i].alias, has_value, NULL, FIRST_LONG_CODE + (int)i};
        if (options[i].letter)
            text_append(letters, sizeof letters, "%c%s", options[i].letter,
                        options[i].value_name ? ":" : "");
    }
    optind = 0;
    int code =
        getopt_long(next ? 3 : 2, (char *[]){program, word, next, NULL}, letters, names, NULL);
    if (code == ':')
        code = optopt;
    size_t position = 0;
    while (position < count && code != FIRST_LONG_CODE + (int)position &&
           code != options[position].letter)
        position++;
    return position;
}

/* getopt_long also accepts abbreviations and clusters. */
static bool is_spelled_out(const Option *option, Span word) {
    Span name = {word.start + 2, word.length - 2};
    if (word.start[1] != '-')
        return word.length == 2;
    return span_is(name, option->name) || (option->alias && span_is(name, option->alias));
}

bool option_take(const Option *options, size_t count, char ***arguments, size_t *position,
                 const char **value, Error *error) {
    char *argument = **arguments, *equals = strchr(argument, '='), lowered[64] = "";
    Span word = {argument, strcspn(argument, "=")};
    for (size_t i = 0; i < word.length && i + 1 < sizeof lowered; i++)
        lowered[i] = argument[1] == '-' ? ascii_lower(argument[i]) : argument[i];
    *position = run_getopt(options, count, lowered, equals ? equals + 1 : (*arguments)[1]);
    if (*position == count || !is_spelled_out(&options[*position], word))
        return FAIL_USAGE(error, "unknown option '%.*s'", SPAN_SHOWN(word));
    const Option *option = &options[*position];
    if (!option->value_name) {
        *value = equals ? equals + 1 : option->implied ? option->implied : "";
        return !equals || option->implied ||
               FAIL_USAGE(error, "%.*s takes no value", SPAN_SHOWN(word));
    }
    *value = optarg;
    *arguments += optarg && !equals;
    return optarg || FAIL_USAGE(error, "%.*s needs a value", SPAN_SHOWN(word));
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
