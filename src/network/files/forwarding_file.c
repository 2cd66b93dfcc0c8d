#include "network/files/forwarding_file.h"

#include "base/memory.h"
#include "network/fabric.h"
#include "network/files/name_map.h"
#include "text/lines.h"

#include <stdlib.h>
#include <string.h>

enum { LID_COUNT = 1 << 16, PORT_COUNT = 256 };

typedef struct {
    Forwarding *tables;
    const Wiring *wiring;
    Map switches; /* by GUID: a VertexId */
    size_t table_count, known_count;
    TableSource *source;           /* of the present table; NULL while lines are passed over */
    uint8_t exits[PORT_COUNT];     /* of the present switch, by port */
    uint32_t addresses[LID_COUNT]; /* 1 + the address, or 0 if the LID is not a host's */
    uint64_t seen[LID_COUNT];      /* the line of the last table that had the LID */
} TableReader;

bool forwarding_file_recognizes(Span line) {
    return span_starts_with(span_trim(line), "Unicast lids");
}

static bool index_wiring(TableReader *reader, Error *error) {
    const Wiring *wiring = reader->wiring;
    const Network *network = reader->tables->network;
    for (NodeId node = 0; node < network->node_count; node++) {
        uint32_t count;
        const ChannelId *channels = fabric_channels_of(network, node, &count);
        for (uint32_t i = 0; i < count; i++)
            reader->addresses[wiring->cables[channels[i] / 2].lids[channels[i] % 2]] =
                reader->tables->first_address[node] + i + 1;
    }
    reader->addresses[0] = 0; /* a port that has not been given a LID */
    for (size_t i = 0; i < wiring->vertex_count; i++)
        if (wiring->vertices[i].is_switch &&
            !map_put(&reader->switches, wiring->vertices[i].guid, wiring->vertices[i].id, error))
            return false;
    return true;
}

static bool start_table(TableReader *reader, const Line *line, Error *error) {
    const Network *network = reader->tables->network;
    Span rest = span_of(strstr(line->text.start, " guid ")), key, word;
    uint64_t guid;
    if (!span_next_word(&rest, &key) || !span_next_word(&rest, &word) || !guid_parse(word, &guid))
        return FAIL_AT(error, reader->tables->path, line->number,
                       "the heading of this table gives no GUID");
    const uint64_t *vertex = map_find(&reader->switches, guid);
    reader->table_count++;
    reader->source = vertex ? &reader->tables->sources[*vertex - network->node_count] : NULL;
    if (!vertex)
        return true;
    reader->known_count++;
    *reader->source = (TableSource){line->number};
    memset(reader->exits, EXIT_NOWHERE, sizeof reader->exits);
    uint32_t count;
    const ChannelId *channels = fabric_channels_of(network, (VertexId)*vertex, &count);
    for (uint32_t i = 0; i < count; i++)
        reader->exits[reader->wiring->cables[channels[i] / 2].ports[channels[i] % 2]] =
            (uint8_t)(i + 1);
    return true;
}

/* "0x0002 010" is LID 2, in hexadecimal, and port ten. Of repeated rows the last counts. */
static void read_row(TableReader *reader, const Line *line, const char *text) {
    Forwarding *tables = reader->tables;
    TableSource *source = reader->source;
    char *middle, *end;
    unsigned long lid = strtoul(text, &middle, 16), port = strtoul(middle, &end, 10);
    bool cut_off = line->unfinished && !*end && end - middle < (ptrdiff_t)strlen(" 010");
    bool readable =
        end > middle && strchr(" \t:#", *end) && lid < LID_COUNT && port < PORT_COUNT && !cut_off;
    if (!source->damaged_line && (!readable || reader->seen[lid] == source->line)) {
        source->damaged_line = line->number;
        source->repeated_lid = readable ? (uint32_t)lid : 0;
    }
    if (!readable)
        return;
    reader->seen[lid] = source->line;
    if (reader->addresses[lid])
        tables->exits[(size_t)(reader->addresses[lid] - 1) * tables->network->switch_count +
                      (size_t)(source - tables->sources)] = reader->exits[port];
}

static bool read_tables(TableReader *reader, LineReader *lines, Error *error) {
    Next next;
    for (Line line; (next = lines_next(lines, &line, error)) == NEXT_ITEM;) {
        Span text = span_trim(line.text);
        if (span_starts_with(text, "0x")) {
            if (reader->source)
                read_row(reader, &line, text.start);
        } else if (span_starts_with(text, "Multicast")) {
            reader->source = NULL;
        } else if (forwarding_file_recognizes(text) && !start_table(reader, &line, error)) {
            return false;
        }
    }
    if (next != NEXT_END)
        return false;
    if (reader->table_count == 0)
        return FAIL_AT(error, reader->tables->path, 0,
                       "it has no forwarding table; give what ibroute or dump_fts prints, or "
                       "opensm-lfts.dump, where each table starts with 'Unicast lids'");
    return reader->known_count > 0 ||
           FAIL_AT(error, reader->tables->path, 0, "none of its tables is for a switch of %s",
                   reader->wiring->path);
}

bool forwarding_file_read(Forwarding *tables, const Wiring *wiring, const char *path,
                          Error *error) {
    TableReader *reader = memory_new(1, sizeof *reader, error);
    if (!reader)
        return false;
    reader->tables = tables;
    reader->wiring = wiring;
    LineReader *lines = lines_open(path, error);
    bool ok = lines && memory_replace_text(&tables->path, path, error) &&
              index_wiring(reader, error) && read_tables(reader, lines, error);
    if (lines)
        lines_close(lines);
    map_free(&reader->switches);
    free(reader);
    return ok;
}
