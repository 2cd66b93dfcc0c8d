/* Writes JSON as a stream, so a document need not fit in memory. Numbers never pass through a
 * double, so 64-bit counts and times are exact.
 *
 * Each function adds one value to the innermost open object or array. `key` names the value in an
 * object, and is NULL elsewhere. Keys are short, and need no escaping. */
#ifndef SEECUBE_TEXT_JSON_H
#define SEECUBE_TEXT_JSON_H

#include "text/number.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    JSON_SPACES,  /* indented by two spaces a level */
    JSON_TABS,    /* indented by tabs, with a tab after each colon */
    JSON_COMPACT, /* no blanks at all */
} JsonStyle;

/* Whether the members of an object or array share a line, or each get their own. */
typedef enum { JSON_INLINE, JSON_LINES } JsonLayout;

enum { JSON_MOST_DEPTH = 8, JSON_BUFFER_SIZE = 1 << 16 };
enum { JSON_VALUE_ROOM = 256 }; /* enough bytes for an indent, a key and a number */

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

/* The rest is inline so that literal keys are copied as constants, which speeds up large dumps.
 * Callers need only the last four functions. */

void json_flush(Json *json);
char *json_put_new_line(char *out, const Json *json);

/* Returns where up to JSON_VALUE_ROOM bytes may be written. json_advance() takes the end of them.
 */
INLINED char *json_reserve(Json *json) {
    if (UNLIKELY(json->used > JSON_BUFFER_SIZE - JSON_VALUE_ROOM))
        json_flush(json);
    return json->buffer + json->used;
}

INLINED void json_advance(Json *json, const char *end) {
    json->used = (size_t)(end - json->buffer);
}

INLINED char *json_put(char *out, const char *text) {
    size_t length = strlen(text);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the buffer is not a string */
    return (char *)memcpy(out, text, length) + length;
}

/* Writes the separator and the key, and returns where the value goes. */
INLINED char *json_begin_value(Json *json, const char *key) {
    char *out = json_reserve(json);
    bool follows = json->has_members, spaced = json->style != JSON_COMPACT;
    json->has_members = true;
    if (follows)
        *out++ = ',';
    if (json->levels[json->depth].layout == JSON_LINES)
        out = json_put_new_line(out, json);
    else if (follows && spaced)
        *out++ = ' ';
    if (!key)
        return out;
    *out++ = '"';
    out = json_put(out, key);
    *out++ = '"';
    *out++ = ':';
    if (spaced)
        *out++ = json->style == JSON_TABS ? '\t' : ' ';
    return out;
}

INLINED void json_integer(Json *json, const char *key, int64_t value) {
    json_advance(json, number_put(json_begin_value(json, key), value));
}

/* A number that the caller has formatted, no longer than a ShortText. "" is written as null. */
INLINED void json_number(Json *json, const char *key, const char *digits) {
    json_advance(json, json_put(json_begin_value(json, key), *digits ? digits : "null"));
}

INLINED void json_bool(Json *json, const char *key, bool value) {
    json_number(json, key, value ? "true" : "false");
}

/* A faster json_text, for a short word of the program's own that needs no escaping. */
INLINED void json_word(Json *json, const char *key, const char *word) {
    json_advance(json, json_put(json_put(json_put(json_begin_value(json, key), "\""), word), "\""));
}

#endif
