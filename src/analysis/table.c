#include "analysis/table.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Datum datum_rank(Rank rank) {
    return rank == RANK_FRONT_END ? TEXT_DATUM("host") : ID_DATUM(rank);
}

Datum datum_node(const Network *network, NodeId node) {
    return node == network->node_count ? TEXT_DATUM("host") : datum_vertex(network, node);
}

Datum datum_vertex(const Network *network, VertexId vertex) {
    return (Datum){DATUM_ID, .whole = vertex,
                   .name = network->names ? network->names[vertex] : NULL};
}

Datum datum_vertex_name(const Network *network, VertexId vertex) {
    Datum datum = datum_vertex(network, vertex);
    datum.type = DATUM_NAME;
    return datum;
}

Datum datum_name(const Names *names, NameId name) {
    return name == NAME_NONE ? NO_DATUM : TEXT_DATUM(names_text(names, name));
}

Datum datum_moment(Nanos time) {
    return time == NANOS_NEVER ? NO_DATUM : TIME_DATUM(time);
}

Datum datum_share(double part, double whole) {
    return whole == 0 ? NO_DATUM : (Datum){DATUM_FRACTION, .real = part / whole};
}

double datum_number(Datum datum) {
    if (datum.type == DATUM_NONE || datum.type == DATUM_TEXT)
        return 0;
    return datum.type == DATUM_REAL || datum.type == DATUM_FRACTION ? datum.real
                                                                    : (double)datum.whole;
}

static ShortText percentage(double fraction) {
    ShortText text = {"<0.1%"};
    if (fraction == 0 || fraction >= 0.0005)
        snprintf(text.text, sizeof text.text, "%.*f%%", fraction > 0 && fraction < 0.9995,
                 fraction * 100);
    return text;
}

static ShortText brief_magnitude(Datum datum) {
    double size = fabs(datum_number(datum));
    int64_t whole = datum.whole == INT64_MIN ? INT64_MAX : llabs(datum.whole);
    switch (datum.type) {
    case DATUM_COUNT:
        return number_grouped((uint64_t)whole);
    case DATUM_BYTES:
        return number_bytes(size);
    case DATUM_TIME:
        return nanos_brief(whole);
    case DATUM_FRACTION:
        return percentage(size);
    default:
        return number_brief(size);
    }
}

const char *datum_brief(Datum datum, ShortText *buffer) {
    if (datum.name)
        return datum.name;
    if (datum.type == DATUM_NONE || datum.type == DATUM_TEXT || datum.type == DATUM_ID ||
        datum.type == DATUM_NAME)
        return datum_exact(datum, buffer);
    buffer->text[0] = '\0';
    text_append(buffer->text, sizeof buffer->text, "%s%s", datum_number(datum) < 0 ? "-" : "",
                brief_magnitude(datum).text);
    return buffer->text;
}

const char *datum_exact(Datum datum, ShortText *buffer) {
    if (datum.type == DATUM_NAME && datum.name)
        return datum.name;
    switch (datum.type) {
    case DATUM_NONE:
        return "";
    case DATUM_TEXT:
        return datum.text;
    case DATUM_TIME:
        *buffer = nanos_seconds(datum.whole);
        break;
    case DATUM_REAL:
    case DATUM_FRACTION:
        if (!isfinite(datum.real))
            return "";
        *buffer = number_exact(datum.real);
        break;
    default:
        *number_put(buffer->text, datum.whole) = '\0';
    }
    return buffer->text;
}

const char *table_keep_text(Table *table, const char *text, Error *error) {
    if (!ARRAY_RESERVE(table->texts, table->text_capacity, table->text_count + 1, error))
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = memory_new(size, 1, error);
    if (copy)
        table->texts[table->text_count++] = memcpy(copy, text, size);
    return copy;
}

bool table_add_row(Table *table, const Datum *cells, RowLink link, Error *error) {
    size_t columns = table->layout->column_count, rows = table->row_count + 1;
    if (!ARRAY_RESERVE(table->cells, table->cell_capacity, rows * columns, error) ||
        !ARRAY_RESERVE(table->links, table->link_capacity, rows, error))
        return false;
    memcpy(table->cells + table->row_count * columns, cells, columns * sizeof *cells);
    table->links[table->row_count++] = link;
    return true;
}

Datum table_get(const Table *table, size_t row, const char *key) {
    for (size_t i = 0; row < table->row_count && i < table->layout->column_count; i++)
        if (strcmp(table->layout->columns[i].key, key) == 0)
            return table_row(table, row)[i];
    return NO_DATUM;
}

double table_most(const Table *table, const char *key) {
    double most = 0;
    for (size_t row = 0; key && row < table->row_count; row++)
        most = fmax(most, datum_number(table_get(table, row, key)));
    return most;
}

size_t table_limit(Table *table, size_t count, size_t limit) {
    size_t kept = limit > 0 && limit < count ? limit : count;
    table->omitted += count - kept;
    return kept;
}

bool table_has_room(Table *table, size_t limit) {
    return table_limit(table, table->row_count + 1, limit) > table->row_count;
}

void tables_free(Table *tables, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t text = 0; text < tables[i].text_count; text++)
            free(tables[i].texts[text]);
        free(tables[i].texts);
        free(tables[i].cells);
        free(tables[i].links);
        tables[i] = (Table){tables[i].layout};
    }
}
