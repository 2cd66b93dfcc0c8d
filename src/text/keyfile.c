#include "text/keyfile.h"

#include "base/memory.h"
#include "text/number.h"

#include <stdlib.h>
#include <string.h>

/* INI libraries such as inih cut long lines and names silently, have no quoting, and are set up
 * through globals. This syntax is small enough to read directly. */

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
    char *text;
    size_t capacity;
} TextBuffer;

typedef struct {
    TextBuffer section, key, value;
} EntryBuffers;

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_comment(Span text) {
    return text.length == 0 || text.start[0] == '#' || text.start[0] == ';';
}

static Span after(Span text, const char *position) {
    return span_trim((Span){position, (size_t)(text.start + text.length - position)});
}

/* Text from a web page or a word processor has no-break spaces where blanks were typed. */
static void copy_with_plain_blanks(Span text, char *out) {
    for (size_t i = 0; i < text.length; i++) {
        if (span_starts_with((Span){text.start + i, text.length - i}, NO_BREAK_SPACE)) {
            *out++ = ' ';
            i++;
        } else {
            *out++ = text.start[i];
        }
    }
    *out = '\0';
}

static bool store_name(TextBuffer *buffer, Span name, bool hyphenate, Error *error) {
    name = span_trim(name);
    if (!ARRAY_RESERVE(buffer->text, buffer->capacity, name.length + 1, error))
        return false;
    copy_with_plain_blanks(name, buffer->text);
    for (char *c = buffer->text; *c; c++) {
        *c = ascii_lower(*c);
        if (hyphenate && (*c == '_' || is_blank(*c)))
            *c = '-';
    }
    return true;
}

/* Copies a value that is wholly in quotes. False if it is not: "a" == b is plain text. */
static bool unquote(Span value, char *out) {
    if (value.length == 0 || value.start[0] != '"')
        return false;
    for (size_t i = 1; i < value.length; i++) {
        bool quote = value.start[i] == '"';
        if (quote && (i + 1 == value.length || value.start[i + 1] != '"')) {
            *out = '\0';
            return is_comment(after(value, value.start + i + 1));
        }
        *out++ = value.start[i];
        i += quote ? 1 : 0;
    }
    return false;
}

static bool ends_in_blank(Span text) {
    Span trimmed = span_trim(text);
    return text.length > 0 &&
           (trimmed.length == 0 || trimmed.start + trimmed.length < text.start + text.length);
}

/* A comment starts at a blank and ';', or at '#' between blanks, which no colour looks like. */
static Span without_comment(Span value) {
    bool quoted = false;
    for (size_t i = 0; i < value.length; i++) {
        quoted ^= value.start[i] == '"';
        if (quoted || (value.start[i] != ';' && value.start[i] != '#') ||
            !ends_in_blank((Span){value.start, i}))
            continue;
        bool lone_hash =
            value.start[i] == '#' && i + 1 < value.length && is_blank(value.start[i + 1]);
        if (value.start[i] == ';' || lone_hash)
            return span_trim((Span){value.start, i});
    }
    return value;
}

static bool store_value(TextBuffer *buffer, Span value, Error *error) {
    if (!ARRAY_RESERVE(buffer->text, buffer->capacity, value.length + 1, error))
        return false;
    if (!unquote(span_trim(value), buffer->text))
        copy_with_plain_blanks(span_trim(without_comment(value)), buffer->text);
    return true;
}

static bool parse_line(EntryBuffers *buffers, Span text, KeyEntry *entry, Error *error) {
    if (memchr(text.start, '\0', text.length))
        return FAIL(error, "this is not a text file");
    if (text.start[0] == '[') {
        const char *end = memchr(text.start, ']', text.length);
        if (!end || !is_comment(after(text, end + 1)))
            return FAIL(error, "'%.*s' is not a section's head; write [name]", SPAN_SHOWN(text));
        if (!store_name(&buffers->section, (Span){text.start + 1, (size_t)(end - text.start) - 1},
                        false, error))
            return false;
    } else {
        size_t key_length = strcspn(text.start, "=:");
        if (key_length == 0 || key_length >= text.length)
            return FAIL(error, "expected 'key = value', not '%.*s'", SPAN_SHOWN(text));
        Span value = {text.start + key_length + 1, text.length - key_length - 1};
        if (!store_name(&buffers->key, (Span){text.start, key_length}, true, error) ||
            !store_value(&buffers->value, value, error))
            return false;
        entry->key = buffers->key.text;
        entry->value = buffers->value.text;
    }
    entry->section = buffers->section.text ? buffers->section.text : "";
    return true;
}

bool keyfile_read(LineReader *lines, KeyHandler handler, void *context, Error *error) {
    EntryBuffers buffers = {0};
    Line line;
    Next next = NEXT_ITEM;
    while (next == NEXT_ITEM && (next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        Span text = span_trim(line.text);
        KeyEntry entry = {.line = line.number};
        if (!is_comment(text) &&
            !(parse_line(&buffers, text, &entry, error) && handler(context, &entry, error))) {
            error_locate(error, lines_path(lines), line.number);
            next = NEXT_FAILED;
        }
    }
    free(buffers.section.text);
    free(buffers.key.text);
    free(buffers.value.text);
    if (next == NEXT_END && lines_truncated(lines))
        return FAIL_AT(error, lines_path(lines), 0, "the compressed data is cut off");
    return next == NEXT_END;
}

bool keyfile_check_version(const char *value, int newest, const char *what, Error *error) {
    int64_t version = 0;
    if (!number_parse_integer(span_of(value), 1, INT32_MAX, &version))
        return FAIL(error, "'%.80s' is not a version; write 'version = %d'", value, newest);
    if (version > newest)
        return FAIL(
            error,
            "this %s is of version %d, from a newer Seecube; this one reads up to version %d", what,
            (int)version, newest);
    return true;
}

void keyfile_write(FILE *stream, const char *key, const char *value) {
    Span text = span_of(value);
    bool quoted = span_trim(without_comment(text)).length != text.length || text.start[0] == '"' ||
                  text.start[0] == ';' || span_starts_with(text, "# ") ||
                  strstr(value, NO_BREAK_SPACE);
    fprintf(stream, "%s =%s%s", key, text.length > 0 ? " " : "", quoted ? "\"" : "");
    for (size_t i = 0; i < text.length; i++) {
        char c = text.start[i];
        if (quoted && c == '"')
            fputc('"', stream);
        fputc(c == '\n' || c == '\r' ? ' ' : c, stream);
    }
    fputs(quoted ? "\"\n" : "\n", stream);
}
