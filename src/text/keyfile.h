/* The INI syntax of colour, description and settings files.
 *
 *     # a comment
 *     [section]
 *     key = value     ; a comment
 *     other = "quotes keep ; and outer blanks, and "" is a quote"
 */
#ifndef SEECUBE_TEXT_KEYFILE_H
#define SEECUBE_TEXT_KEYFILE_H

#include "text/lines.h"

#include <stdio.h>

/* The texts are valid during the call that receives them. */
typedef struct {
    const char *section; /* in lower case; "" before the first */
    const char *key;     /* in lower case, with '-' for '_' and blanks; NULL at a section's head */
    const char *value;   /* unquoted; NULL at a section's head */
    uint64_t line;
} KeyEntry;

/* On failure a handler puts only the cause in `error`; keyfile_read adds the file and line. */
typedef bool (*KeyHandler)(void *context, const KeyEntry *entry, Error *error);

/* Calls the handler for each section head and each entry, in order. Keys and sections may repeat.
 */
bool keyfile_read(LineReader *lines, KeyHandler handler, void *context, Error *error);

/* Checks the value of a `version` key. `what` names the format, as "colour file". */
bool keyfile_check_version(const char *value, int newest, const char *what, Error *error);

/* Writes "key = value" and a line end, quoted where the value needs it. */
void keyfile_write(FILE *stream, const char *key, const char *value);

#endif
