/* Command-line options: --name, --name VALUE, --name=VALUE, -x VALUE and -x=VALUE. Long names match
 * in any letter case. Abbreviations, -xVALUE and clusters such as -ab are refused, so that a new
 * option cannot change what an old command line means. Every mistake is a usage error. */
#ifndef SEECUBE_TEXT_OPTION_H
#define SEECUBE_TEXT_OPTION_H

#include "base/error.h"
#include "base/span.h"

#include <stdio.h>

typedef struct {
    const char *name;       /* "output" is --output */
    char letter;            /* 'o' is -o; 0 for none */
    const char *value_name; /* for help; NULL for a flag */
    const char *help;
    const char *implied; /* a flag with this also takes =VALUE, and has this value without one */
    const char *alias;   /* another spelling of the name, or NULL */
} Option;

enum { MOST_OPTIONS = 128 };

/* Parses the option at `**arguments`, which starts with '-', and moves `*arguments` to the last
 * word that it used. The list ends with NULL. `*position` is the place of the option in `options`.
 * `*value` is borrowed from the arguments; a flag's is "". Only one thread may call this. */
bool option_take(const Option *options, size_t count, char ***arguments, size_t *position,
                 const char **value, Error *error);

/* A whole number in [least, most]. `*value` is unchanged if `text.start` is NULL. */
bool option_integer(const Option *option, Span text, int64_t least, int64_t most, int64_t *value,
                    Error *error);

/* One line of help. `width` is that of the column of names, in characters. */
void option_write_help(const Option *option, int width, FILE *stream);

#endif
