/* Writes JSON as a stream, so a document need not fit in memory. Numbers never pass through a
 * double, so 64-bit counts and times are exact.
 *
 * Each function adds one value to the innermost open object or array. `key` names the value in an
 * object, and is NULL elsewhere. Keys are short, and need no escaping. */
#ifndef SEECUBE_TEXT_JSON_H
#define SEECUBE_TEXT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    JSON_SPACES,  /* indented by two spaces a level */
    JSON_TABS,    /* indented by tabs, with a tab after each colon */
    JSON_COMPACT, /* no blanks at all */
} JsonStyle;

/* Whether the members of an object or array share a line, or each get their own. */
typedef enum { JSON_INLINE, JSON_LINES } JsonLayout;

enum { JSON_MOST_DEPTH = 8, JSON_BUFFER_SIZE = 1 << 16 };

/* Set the first fields and zero the rest: Json json = {stdout}; */
typedef struct {
    FILE *stream; /* borrowed */
    JsonStyle style;
    void (*before_write)(FILE *stream); /* may be NULL */
    bool failed;                        /* a write to the stream has failed */

    bool has_members; /* the innermost object or array is not empty */
    size_t depth, used;
    struct {
        char closer;
        JsonLayout layout;
    } levels[JSON_MOST_DEPTH + 1];
    char buffer[JSON_BUFFER_SIZE];
} Json;

void json_begin_object(Json *json, const char *key, JsonLayout layout);
void json_begin_array(Json *json, const char *key, JsonLayout layout);

/* Closes the innermost object or array. After the outermost, it ends the line and writes what is
 * left in the buffer. */
void json_end(Json *json);

/* The text is written as valid UTF-8. NULL is written as null. */
void json_text(Json *json, const char *key, const char *text);
void json_integer(Json *json, const char *key, int64_t value);
void json_bool(Json *json, const char *key, bool value);

/* A number that the caller has formatted, no longer than a ShortText. "" is written as null. */
void json_number(Json *json, const char *key, const char *digits);

#endif
