#include "network/placements/rank_table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bool rank_table_init(RankTable *table, uint32_t rank_count, Error *error) {
    *table = (RankTable){rank_count, memory_new(rank_count, sizeof *table->place_of, error)};
    for (uint32_t rank = 0; table->place_of && rank < rank_count; rank++)
        table->place_of[rank] = UNPLACED;
    return table->place_of != NULL;
}

void rank_table_free(RankTable *table) {
    for (size_t i = 0; i < table->name_count; i++)
        free(table->names[i]);
    free(table->names);
    free(table->place_of);
    *table = (RankTable){0};
}

static bool is_same(const char *name, Span text) {
    return strlen(name) == text.length && memcmp(name, text.start, text.length) == 0;
}

bool rank_table_add_name(RankTable *table, Span name, Error *error) {
    if (name.length >= VERTEX_NAME_SIZE)
        return FAIL(error, "the name '%.40s...' is longer than %d bytes", name.start,
                    VERTEX_NAME_SIZE - 1);
    if (table->name_count > 0 && is_same(table->names[table->name_count - 1], name))
        return true;
    char clean[UTF8_CLEAN_GROWTH * VERTEX_NAME_SIZE];
    size_t length = utf8_clean(name, clean, sizeof clean);
    if (!ARRAY_RESERVE(table->names, table->name_capacity, table->name_count + 1, error))
        return false;
    char *copy = memory_copy_text(clean, length, error);
    if (copy)
        table->names[table->name_count++] = copy;
    return copy != NULL;
}

static bool check_rank(const RankTable *table, int64_t rank, Error *error) {
    return rank < table->rank_count ||
           FAIL(error, "rank %lld is not in the trace, which has %u rank%s", (long long)rank,
                table->rank_count, number_plural(table->rank_count));
}

bool rank_table_set_node(RankTable *table, int64_t rank, int64_t node, uint32_t node_limit,
                         Error *error) {
    if (!check_rank(table, rank, error))
        return false;
    if (node >= node_limit)
        return FAIL(error, "node %lld is outside the network, whose last node is %u",
                    (long long)node, node_limit - 1);
    uint32_t *place = &table->place_of[rank];
    if (*place != UNPLACED && *place != node)
        return FAIL(error, "rank %lld is on node %u already", (long long)rank, *place);
    *place = (NodeId)node;
    return true;
}

bool rank_table_set_host(RankTable *table, int64_t rank, Span host, Error *error) {
    if (!check_rank(table, rank, error))
        return false;
    uint32_t *place = &table->place_of[rank];
    if (*place != UNPLACED)
        return is_same(table->names[*place], host) ||
               FAIL(error, "rank %lld is on %.80s already", (long long)rank, table->names[*place]);
    if (!rank_table_add_name(table, host, error))
        return false;
    *place = (uint32_t)table->name_count - 1;
    return true;
}

bool looks_like_host(Span text) {
    size_t letters = 0, dots = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = ascii_lower(text.start[i]);
        bool is_letter = c >= 'a' && c <= 'z';
        if (!is_letter && !ascii_is_digit(c) && (i == 0 || (c != '.' && c != '-' && c != '_')))
            return false;
        letters += is_letter;
        dots += c == '.';
    }
    double number;
    return letters > 0 ? !ascii_is_digit(text.start[0]) || !number_parse_real(text, &number)
                       : dots == 3;
}
