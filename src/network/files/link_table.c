#include "network/files/link_table.h"

#include "base/memory.h"
#include "network/bandwidth.h"
#include "network/files/host_index.h"
#include "network/files/host_list.h"
#include "text/cells.h"
#include "text/csv.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    char separator;            /* 0 until there is a header */
    size_t ends[2], bandwidth; /* `count` for a column that is absent */
    size_t count;
    char unit[32]; /* from a title such as "bandwidth (Gbit/s)" */
} LinkColumns;

enum { SAID_NODE = 1, SAID_SWITCH = 2 };

typedef struct {
    Wiring *wiring;
    Cells cells;
    LinkColumns columns;
    uint64_t header_hash; /* files that are joined repeat the header */
    uint64_t line, names_listed;
    Map unanswered;  /* by direction_key: how many cables are listed in that direction only */
    Map said;        /* by vertex: what the comments call it */
    unsigned saying; /* what the present comment calls its names */
    bool lists_switches;
} LinkTable;

static size_t column_named(const Cells *cells, const char *names) {
    Span rest = span_of(names), name;
    while (span_next_word(&rest, &name))
        for (size_t column = 0; column < cells->count; column++) {
            char title[16] = "";
            text_append(title, sizeof title, "%.*s", SPAN_SHOWN(span_trim(cells->items[column])));
            for (char *c = title; *c; c++)
                *c = *c == ' ' || *c == '-' ? '_' : *c;
            if (span_is(name, title))
                return column;
        }
    return cells->count;
}

static void find_bandwidth(const Cells *cells, LinkColumns *columns) {
    static const char *const titles[] = {"bandwidth", "speed", "capacity"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        for (size_t column = 0; column < cells->count; column++) {
            Span title = span_trim(cells->items[column]);
            if (!span_starts_with(title, titles[i]))
                continue;
            columns->bandwidth = column;
            for (size_t at = strlen(titles[i]); at < title.length; at++)
                if (!strchr(" _()[]*:", title.start[at]))
                    text_append(columns->unit, sizeof columns->unit, "%c", title.start[at]);
            return;
        }
}

/* `line` is padded as cells_split needs. */
static bool find_columns(Cells *cells, Span line, LinkColumns *columns) {
    Error ignored;
    for (const char *separator = ",;\t| "; *separator; separator++) {
        if (cells_split(cells, line, *separator, &ignored) != SPLIT_DONE)
            continue;
        LinkColumns found = {*separator,
                             {column_named(cells, "from_name from source src"),
                              column_named(cells, "to_name to target destination dst")},
                             cells->count,
                             cells->count};
        /* A title such as "Links from rack 1 to rack 2" is no header. */
        bool is_prose = *separator == ' ' && found.ends[0] + found.ends[1] != 1;
        if (found.ends[0] < found.count && found.ends[1] < found.count && !is_prose) {
            find_bandwidth(cells, &found);
            *columns = found;
            return true;
        }
    }
    return false;
}

bool link_table_recognizes(Span line) {
    Cells cells = {0};
    LinkColumns columns;
    bool found = find_columns(&cells, line, &columns);
    cells_free(&cells);
    return found;
}

static bool note_kind(void *context, Span name, Error *error) {
    LinkTable *table = context;
    uint32_t vertex;
    if (!wiring_vertex(table->wiring, name, false, table->line, &vertex, error))
        return false;
    const uint64_t *said = map_find(&table->said, vertex);
    if (said && *said != table->saying)
        return FAIL(error, "'%.*s' is called both a node and a switch", SPAN_SHOWN(name));
    return map_put(&table->said, vertex, table->saying, error);
}

/* "# switches: LIST" or "# nodes: LIST". A spreadsheet may have put it in quotes. */
static bool read_comment(LinkTable *table, Span text, Error *error) {
    const char *colon = memchr(text.start, ':', text.length);
    if (!colon)
        return true;
    const char *start = text.start + strspn(text.start, "\"#");
    Span key = span_trim((Span){start, (size_t)(colon - start)});
    table->saying = span_is(key, "switches") ? SAID_SWITCH : span_is(key, "nodes") ? SAID_NODE : 0;
    table->lists_switches |= table->saying == SAID_SWITCH;
    return !table->saying || host_list_expand((Span){colon + 1, strcspn(colon + 1, "\"")},
                                              &table->names_listed, note_kind, table, error);
}

static Span cell_at(const LinkTable *table, size_t column) {
    bool exists = column < table->cells.count && column < table->columns.count;
    return exists ? csv_unguard(span_trim(table->cells.items[column])) : span_of("");
}

static bool read_bandwidth(const LinkTable *table, double *bandwidth, Error *error) {
    Span cell = cell_at(table, table->columns.bandwidth);
    char text[128] = "";
    if (cell.length == 0)
        return true;
    text_append(text, sizeof text, "%.*s%s", SPAN_SHOWN(cell),
                ascii_is_digit(cell.start[cell.length - 1]) ? table->columns.unit : "");
    return bandwidth_parse(span_of(text), bandwidth, error);
}

static uint64_t direction_key(const WiringCable *cable, bool backwards) {
    uint64_t speed;
    memcpy(&speed, &cable->bandwidth, sizeof speed);
    return map_mix((uint64_t)cable->ends[backwards] << 32 | cable->ends[!backwards]) ^ speed;
}

/* A row that reverses an earlier one of the same speed is that cable's other direction. */
static bool add_link(LinkTable *table, WiringCable cable, Error *error) {
    uint64_t *count = map_find(&table->unanswered, direction_key(&cable, true));
    if (count && *count > 0) {
        --*count;
        return true;
    }
    count = map_insert(&table->unanswered, direction_key(&cable, false), error);
    if (count)
        ++*count;
    return count && wiring_add_cable(table->wiring, cable, error);
}

static bool read_row(LinkTable *table, Span text, Error *error) {
    Span trimmed = span_trim(text);
    if (span_starts_with(trimmed, "#") || span_starts_with(trimmed, "\"#"))
        return read_comment(table, trimmed, error);
    if (cells_row_is_blank(text))
        return true;
    if (!table->columns.separator) {
        if (find_columns(&table->cells, text, &table->columns))
            table->header_hash = XXH3_64bits(trimmed.start, trimmed.length);
        return true;
    }
    if (XXH3_64bits(trimmed.start, trimmed.length) == table->header_hash)
        return true;
    SplitResult split = cells_split(&table->cells, text, table->columns.separator, error);
    if (split != SPLIT_DONE)
        return split != SPLIT_FAILED && FAIL(error, "a quote is not closed on its line");
    if (!cells_are_empty(&table->cells, table->columns.count))
        return FAIL(error, "the row has more cells than the header's %zu", table->columns.count);
    WiringCable cable = {0};
    for (size_t end = 0; end < 2; end++) {
        Span name = cell_at(table, table->columns.ends[end]);
        if (name.length == 0)
            return FAIL(error, "the row has no '%s'; a link needs both its ends",
                        end ? "to" : "from");
        if (!wiring_vertex(table->wiring, name, false, table->line, &cable.ends[end], error))
            return false;
    }
    return read_bandwidth(table, &cable.bandwidth, error) && add_link(table, cable, error);
}

/* "Top" beside "top" is a slip that would split the network. Single letters may be meant so. */
static bool check_letter_case(const Wiring *wiring, Error *error) {
    Map folded = {0}; /* 1 + a vertex */
    bool ok = true;
    for (size_t i = 0; ok && i < wiring->vertex_count; i++) {
        const WiringVertex *vertex = &wiring->vertices[i];
        char lower[VERTEX_NAME_SIZE];
        size_t length = 0;
        for (; vertex->name[length]; length++)
            lower[length] = ascii_lower(vertex->name[length]);
        uint64_t *other = map_insert(&folded, XXH3_64bits(lower, length), error);
        ok = other && (*other == 0 || length == 1 ||
                       FAIL_AT(error, wiring->path, vertex->line,
                               "'%s' and '%s' differ only in letter case; spell them alike",
                               vertex->name, wiring->vertices[*other - 1].name));
        if (ok)
            *other = i + 1;
    }
    map_free(&folded);
    return ok;
}

#define SEVERAL UINT32_MAX

/* `neighbours` is zeroed. It gets, for each vertex, 1 + its only neighbour, or SEVERAL. */
static bool choose_switches(const LinkTable *table, const HostIndex *hosts, uint32_t *neighbours,
                            Error *error) {
    Wiring *wiring = table->wiring;
    for (size_t i = 0; i < 2 * wiring->cable_count; i++) {
        const uint32_t *ends = wiring->cables[i / 2].ends, other = ends[1 - i % 2] + 1;
        uint32_t *own = &neighbours[ends[i % 2]];
        *own = *own == 0 || *own == other ? other : SEVERAL;
    }
    bool has_ends = false;
    for (uint32_t i = 0; i < wiring->vertex_count; i++) {
        if (neighbours[i] == 0)
            return FAIL_AT(error, wiring->path, wiring->vertices[i].line,
                           "'%s' is listed here, but has no link", wiring->vertices[i].name);
        has_ends |= neighbours[i] != SEVERAL || map_find(&table->said, i);
    }
    for (uint32_t i = 0, found[2]; i < wiring->vertex_count; i++) {
        WiringVertex *vertex = &wiring->vertices[i];
        const uint64_t *said = map_find(&table->said, i);
        vertex->is_switch = said ? *said == SAID_SWITCH
                                 : !table->lists_switches && has_ends && neighbours[i] == SEVERAL &&
                                       !host_index_find(hosts, span_of(vertex->name), found);
    }
    return true;
}

bool link_table_read(Wiring *wiring, LineReader *lines, const char *const *hosts, size_t host_count,
                     Error *error) {
    LinkTable table = {wiring};
    wiring->format = WIRING_TABLE;
    wiring->sort_by_name = true;
    Next next;
    for (Line line; (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        table.line = line.number;
        if (!read_row(&table, line.text, error)) {
            error_locate(error, wiring->path, line.number);
            break;
        }
    }
    HostIndex index = {0};
    uint32_t *neighbours =
        next == NEXT_END ? memory_new(wiring->vertex_count, sizeof *neighbours, error) : NULL;
    bool ok = neighbours && check_letter_case(wiring, error) &&
              host_index_init(&index, hosts, host_count, error) &&
              choose_switches(&table, &index, neighbours, error);
    free(neighbours);
    free(index.entries);
    cells_free(&table.cells);
    map_free(&table.unanswered);
    map_free(&table.said);
    return ok;
}
