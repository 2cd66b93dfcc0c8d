#include "network/files/slurm.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "network/files/host_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    SlurmReader *reader;
    uint64_t line;
    uint32_t parent;
    bool are_switches;
} Children;

/* Two switches that list each other have one cable. */
static bool add_child(void *context, Span name, Error *error) {
    const Children *children = context;
    Wiring *wiring = children->reader->wiring;
    uint32_t child, parent = children->parent;
    if (!wiring_vertex(wiring, name, children->are_switches, children->line, &child, error))
        return false;
    uint64_t pair = (uint64_t)LESSER(child, parent) << 32 | GREATER(child, parent);
    uint64_t *times = map_insert(&children->reader->joined, pair, error);
    return times &&
           ((*times)++ > 0 || wiring_add_cable(wiring, (WiringCable){{child, parent}}, error));
}

static bool add_entry(SlurmReader *reader, const SlurmEntry *entry, Error *error) {
    Wiring *wiring = reader->wiring;
    WiringFormat format = entry->is_block ? WIRING_SLURM_BLOCKS : WIRING_SLURM_TREE;
    const char *kind = entry->is_block ? "block" : "switch";
    if (reader->defined.count > 0 && format != wiring->format)
        return FAIL(error, "a topology has switches or blocks, but not both");
    wiring->format = format;
    if (entry->name.length == 0)
        return FAIL(error, "the %s has no name", kind);
    Children nodes = {reader, entry->line};
    if (!wiring_vertex(wiring, entry->name, true, entry->line, &nodes.parent, error))
        return false;
    const uint64_t *earlier = map_find(&reader->defined, nodes.parent);
    if (earlier)
        return FAIL(error, "the %s '%.*s' is already defined on line %" PRIu64, kind,
                    SPAN_SHOWN(entry->name), *earlier);
    Children switches = {reader, entry->line, nodes.parent, true};
    return map_put(&reader->defined, nodes.parent, entry->line, error) &&
           host_list_expand(entry->nodes, &reader->names_listed, add_child, &nodes, error) &&
           host_list_expand(entry->switches, &reader->names_listed, add_child, &switches, error);
}

bool slurm_add(SlurmReader *reader, const SlurmEntry *entry, Error *error) {
    if (add_entry(reader, entry, error))
        return true;
    error_locate(error, reader->wiring->path, entry->line);
    return false;
}

/* Takes `Key=value` off `*rest`. A value is in quotes, or else runs up to the next key. */
static bool take_pair(Span *rest, Span *key, Span *value) {
    const char *equals = memchr(rest->start, '=', rest->length), *end = rest->start + rest->length;
    if (!equals)
        return false;
    *key = span_trim((Span){rest->start, (size_t)(equals - rest->start)});
    *value = span_trim((Span){equals + 1, (size_t)(end - equals - 1)});
    const char *stop = value->length > 1 && value->start[0] == '"'
                           ? memchr(value->start + 1, '"', value->length - 1)
                           : NULL;
    if (stop) {
        *value = (Span){value->start + 1, (size_t)(stop - value->start - 1)};
        stop++;
    } else if ((stop = memchr(value->start, '=', value->length))) {
        *value = span_trim((Span){value->start, (size_t)(stop - value->start)});
        while (value->length > 0 && !strchr(" \t", value->start[value->length - 1]))
            value->length--;
        stop = value->start + value->length;
        *value = span_trim(*value);
    } else {
        stop = end;
    }
    *rest = span_trim((Span){stop, (size_t)(end - stop)});
    return true;
}

bool slurm_recognizes(Span line) {
    Span key, value;
    return take_pair(&line, &key, &value) &&
           (span_is(key, "SwitchName") || span_is(key, "BlockName") || span_is(key, "BlockSizes"));
}

static bool read_entry(SlurmReader *reader, Span rest, uint64_t line, Error *error) {
    const char *path = reader->wiring->path;
    SlurmEntry entry = {line};
    Span level = {0};
    while (rest.length > 0) {
        Span key, value, *slot;
        if (!take_pair(&rest, &key, &value))
            return FAIL_AT(error, path, line, "'%.*s' is not of the form Key=value",
                           SPAN_SHOWN(rest));
        if (span_is(key, "LinkSpeed") || span_is(key, "BlockSizes"))
            continue;
        entry.is_block |= span_is(key, "BlockName");
        if (span_is(key, "SwitchName") || span_is(key, "BlockName"))
            slot = &entry.name;
        else if (span_is(key, "Nodes"))
            slot = &entry.nodes;
        else if (span_is(key, "Switches"))
            slot = &entry.switches;
        else if (span_is(key, "Level"))
            slot = &level;
        else
            return FAIL_AT(error, path, line,
                           "unknown key '%.*s'; the keys are SwitchName, Switches, Nodes, "
                           "LinkSpeed, BlockName and BlockSizes",
                           SPAN_SHOWN(key));
        if (slot->start)
            return FAIL_AT(error, path, line, "%.*s is given twice", SPAN_SHOWN(key));
        *slot = value;
    }
    /* `scontrol show topology` adds levels, and lists for an upper switch all nodes below it. */
    if (level.start && entry.name.start && entry.switches.length > 0)
        entry.nodes = (Span){0};
    if (entry.name.start)
        return slurm_add(reader, &entry, error);
    return (!entry.nodes.start && !entry.switches.start) ||
           FAIL_AT(error, path, line, "the line has no SwitchName or BlockName");
}

/* Text from a web page may have no-break spaces. Returns the length of the copy. */
static size_t copy_with_plain_blanks(Span text, char *out) {
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        out[length++] = text.start[at];
        if (at + 1 < text.length && memcmp(text.start + at, "\xc2\xa0", 2) == 0) {
            out[length - 1] = ' ';
            at++;
        }
    }
    return length;
}

bool slurm_read(SlurmReader *reader, LineReader *lines, Error *error) {
    char *held = NULL; /* a backslash at the end of a line continues it */
    size_t length = 0, capacity = 0;
    uint64_t first = 0;
    Next next;
    for (Line line; (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        Span text = span_trim((Span){line.text.start, strcspn(line.text.start, "#")});
        bool continues = text.length > 0 && text.start[text.length - 1] == '\\';
        first = length ? first : line.number;
        if (!ARRAY_RESERVE(held, capacity, length + text.length + 2, error))
            break;
        if (length > 0 && strchr(" \t", line.text.start[0]))
            held[length++] = ' ';
        length +=
            copy_with_plain_blanks((Span){text.start, text.length - continues}, held + length);
        if (continues)
            continue;
        if (!read_entry(reader, span_trim((Span){held, length}), first, error))
            break;
        length = 0;
    }
    bool ok = next == NEXT_END &&
              (length == 0 || read_entry(reader, span_trim((Span){held, length}), first, error));
    free(held);
    return ok;
}

bool slurm_finish(SlurmReader *reader, bool join_blocks, Error *error) {
    Wiring *wiring = reader->wiring;
    uint32_t count = (uint32_t)wiring->vertex_count, top;
    for (uint32_t i = 0; i < count; i++)
        if (wiring->vertices[i].is_switch && !map_find(&reader->defined, i))
            return FAIL_AT(error, wiring->path, wiring->vertices[i].line,
                           "the switch '%s' is listed here, but is not defined",
                           wiring->vertices[i].name);
    if (!join_blocks || wiring->format != WIRING_SLURM_BLOCKS || reader->defined.count < 2)
        return true;
    wiring->format = WIRING_SLURM_JOINED_BLOCKS;
    bool ok = wiring_vertex(wiring, span_of("(between blocks)"), true, 0, &top, error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = !wiring->vertices[i].is_switch ||
             wiring_add_cable(wiring, (WiringCable){{i, top}}, error);
    return ok;
}

void slurm_free(SlurmReader *reader) {
    map_free(&reader->defined);
    map_free(&reader->joined);
}
