#include "network/files/name_map.h"

#include "base/memory.h"
#include "text/cells.h"
#include "text/lines.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_GUID_LENGTH = 6 }; /* so that a host called "a1" is not taken for a GUID */

bool guid_parse(Span text, uint64_t *guid) {
    bool has_prefix = span_starts_with(text, "0x") || span_starts_with(text, "H-") ||
                      span_starts_with(text, "S-") || span_starts_with(text, "R-");
    size_t digits = 0;
    *guid = 0;
    for (size_t i = has_prefix ? 2 : 0; i < text.length; i++) {
        char c = ascii_lower(text.start[i]);
        if (c == ':')
            continue;
        if (!ascii_is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *guid = *guid << 4 | (uint64_t)(ascii_is_digit(c) ? c - '0' : c - 'a' + 10);
        digits++;
    }
    return digits >= (has_prefix ? 1 : LEAST_GUID_LENGTH) && digits <= 16;
}

const char *name_map_find(const NameMap *map, uint64_t guid) {
    const uint64_t *start = map_find(&map->by_guid, guid);
    return start ? map->text + *start : NULL;
}

static bool add_name(NameMap *map, uint64_t guid, Span name, Error *error) {
    const char *earlier = name_map_find(map, guid);
    if (earlier)
        return span_is(name, earlier) || FAIL(error, "this GUID is already named '%s'", earlier);
    if (!ARRAY_RESERVE(map->text, map->capacity, map->length + name.length + 1, error) ||
        !map_put(&map->by_guid, guid, map->length, error))
        return false;
    memcpy(map->text + map->length, name.start, name.length);
    map->length += name.length;
    map->text[map->length++] = '\0';
    return true;
}

/* The GUID may come first or second. Rows above the first that has one are titles. */
static bool read_row(NameMap *map, Cells *cells, Span text, Error *error) {
    if (cells_row_is_blank(text) || span_starts_with(span_trim(text), "#"))
        return true;
    for (const char *separator = ",;| "; *separator; separator++) {
        if (cells_split(cells, text, *separator, error) == SPLIT_FAILED)
            return false;
        uint64_t guid;
        for (size_t i = 0; i < 2 && cells->count >= 2; i++) {
            Span name = span_trim(cells->items[1 - i]);
            if (guid_parse(cells->items[i], &guid) && name.length > 0 && name.start[0] != '#')
                return add_name(map, guid, name, error);
        }
    }
    return map->length == 0 ||
           FAIL(error, "write a GUID and a name, as in 0x0002c90300080e84 node01");
}

bool name_map_read(NameMap *map, const char *path, Error *error) {
    LineReader *lines = lines_open(path, error);
    if (!lines)
        return false;
    Cells cells = {0};
    Next next;
    for (Line line; (next = lines_next(lines, &line, error)) == NEXT_ITEM;)
        if (!read_row(map, &cells, line.text, error)) {
            error_locate(error, path, line.number);
            break;
        }
    cells_free(&cells);
    lines_close(lines);
    return next == NEXT_END && (map->length > 0 || FAIL_AT(error, path, 0,
                                                           "no line has a GUID and a name, as in "
                                                           "0x0002c90300080e84 node01"));
}

void name_map_free(NameMap *map) {
    map_free(&map->by_guid);
    free(map->text);
}
