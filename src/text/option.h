/* Options on a command line: --name, --name VALUE, --name=VALUE and -x VALUE. Every mistake is a
 * usage error. */
#ifndef SEECUBE_TEXT_OPTION_H
#define SEECUBE_TEXT_OPTION_H

#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *name;       /* "output" is --output */
    char letter;            /* 'o' is -o; 0 for none */
    const char *value_name; /* for help; NULL for a flag */
    const char *help;
} Option;

/* An argument that starts with '-', up to any '='. */
Span option_word(const char *argument);

/* The position of the option that such a word names, or `count`. */
size_t option_find(const Option *options, size_t count, Span word);

/* Takes the option at `**arguments`, a list that ends with NULL, and leaves that at its last word.
 * A flag's value is "". `option` is NULL if the word names none. */
bool option_take(const Option *option, char *const **arguments, const char **value, Error *error);

/* A whole number in [least, most]. `*value` stays if `text` has no start. */
bool option_integer(const Option *option, Span text, int64_t least, int64_t most, int64_t *value,
                    Error *error);

/* One line of help. `width` is that of the column of names. */
void option_write_help(const Option *option, int width, FILE *stream);

#endif
