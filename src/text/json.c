#include "text/json.h"

void json_flush(Json *json) {
    if (json->before_write)
        json->before_write(json->stream);
    fwrite(json->buffer, 1, json->used, json->stream);
    json->failed = ferror(json->stream);
    json->used = 0;
}

char *json_put_new_line(char *out, const Json *json) {
    *out++ = '\n';
    for (size_t i = 0; json->style != JSON_COMPACT && i < json->depth; i++)
        out = json_put(out, json->style == JSON_TABS ? "\t" : "  ");
    return out;
}

static void begin_level(Json *json, const char *key, const char brackets[2], JsonLayout layout) {
    char *out = json_begin_value(json, key);
    *out++ = brackets[0];
    json_advance(json, out);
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
    char *out = json_reserve(json);
    size_t level = json->depth--;
    if (json->has_members && json->levels[level].layout == JSON_LINES)
        out = json_put_new_line(out, json);
    *out++ = json->levels[level].closer;
    json->has_members = true;
    json_advance(json, json->depth > 0 ? out : json_put(out, "\n"));
    if (json->depth == 0)
        json_flush(json);
}

/* Takes one character off `*rest`, and writes it with any escape that it needs. */
static char *put_character(char *out, Span *rest) {
    uint32_t character = utf8_next(rest);
    if (character < ' ')
        return out + snprintf(out, JSON_VALUE_ROOM, "\\u%04x", character);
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
    char *out = json_begin_value(json, key);
    *out++ = '"';
    /* Most texts are short and plain, and are done after this loop. */
    for (const char *limit = out + JSON_VALUE_ROOM / 2; is_plain(*text) && out < limit;)
        *out++ = *text++;
    for (Span rest = *text ? span_of(text) : (Span){0}; rest.length > 0;) {
        json_advance(json, out);
        out = put_character(json_reserve(json), &rest);
    }
    *out++ = '"';
    json_advance(json, out);
}
