#include "text/json.h"

#include "base/hints.h"
#include "text/number.h"

/* Enough bytes for an indent, a key and a number. */
enum { VALUE_ROOM = 256 };

static void flush(Json *json) {
    if (json->before_write)
        json->before_write(json->stream);
    fwrite(json->buffer, 1, json->used, json->stream);
    json->failed = ferror(json->stream);
    json->used = 0;
}

/* Returns where up to VALUE_ROOM bytes may be written. advance() takes the end of them. */
INLINED char *reserve(Json *json) {
    if (RARELY(json->used > JSON_BUFFER_SIZE - VALUE_ROOM))
        flush(json);
    return json->buffer + json->used;
}

INLINED void advance(Json *json, const char *end) {
    json->used = (size_t)(end - json->buffer);
}

INLINED char *put(char *out, const char *text) {
    while (*text)
        *out++ = *text++;
    return out;
}

static char *put_new_line(char *out, const Json *json) {
    *out++ = '\n';
    for (size_t i = 0; json->style != JSON_COMPACT && i < json->depth; i++)
        out = put(out, json->style == JSON_TABS ? "\t" : "  ");
    return out;
}

/* Writes the separator and the key, and returns where the value goes. */
INLINED char *begin_value(Json *json, const char *key) {
    char *out = reserve(json);
    bool follows = json->has_members, spaced = json->style != JSON_COMPACT;
    json->has_members = true;
    if (follows)
        *out++ = ',';
    if (json->levels[json->depth].layout == JSON_LINES)
        out = put_new_line(out, json);
    else if (follows && spaced)
        *out++ = ' ';
    if (!key)
        return out;
    *out++ = '"';
    out = put(out, key);
    *out++ = '"';
    *out++ = ':';
    if (spaced)
        *out++ = json->style == JSON_TABS ? '\t' : ' ';
    return out;
}

static void begin_level(Json *json, const char *key, const char brackets[2], JsonLayout layout) {
    char *out = begin_value(json, key);
    *out++ = brackets[0];
    advance(json, out);
    json->has_members = false;
    json->levels[++json->depth].closer = brackets[1];
    json->levels[json->depth].layout = layout;
}

void json_begin_object(Json *json, const char *key, JsonLayout layout) {
    begin_level(json, key, "{}", layout);
}

void json_begin_array(Json *json, const char *key, JsonLayout layout) {
    begin_level(json, key, "[]", layout);
}

void json_end(Json *json) {
    char *out = reserve(json);
    size_t level = json->depth--;
    if (json->has_members && json->levels[level].layout == JSON_LINES)
        out = put_new_line(out, json);
    *out++ = json->levels[level].closer;
    json->has_members = true;
    advance(json, json->depth > 0 ? out : put(out, "\n"));
    if (json->depth == 0)
        flush(json);
}

/* Takes one character off `*rest`, and writes it with any escape that it needs. */
static char *put_character(char *out, Span *rest) {
    uint32_t character = utf8_next(rest);
    if (character < ' ')
        return out + snprintf(out, VALUE_ROOM, "\\u%04x", character);
    if (character == '"' || character == '\\')
        *out++ = '\\';
    return out + utf8_encode(character, out);
}

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void json_text(Json *json, const char *key, const char *text) {
    if (!text) {
        json_number(json, key, "");
        return;
    }
    char *out = begin_value(json, key);
    *out++ = '"';
    /* Most texts are short and plain, and are done after this loop. */
    for (const char *limit = out + VALUE_ROOM / 2; is_plain(*text) && out < limit;)
        *out++ = *text++;
    for (Span rest = *text ? span_of(text) : (Span){0}; rest.length > 0;) {
        advance(json, out);
        out = put_character(reserve(json), &rest);
    }
    *out++ = '"';
    advance(json, out);
}

void json_integer(Json *json, const char *key, int64_t value) {
    advance(json, number_put(begin_value(json, key), value));
}

void json_number(Json *json, const char *key, const char *digits) {
    advance(json, put(begin_value(json, key), *digits ? digits : "null"));
}

void json_bool(Json *json, const char *key, bool value) {
    json_number(json, key, value ? "true" : "false");
}
