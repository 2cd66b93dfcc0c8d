/* PICL, the trace format of the iPSC and NCUBE, and of MPICL. See doc/tracers.md. */
#include "base/memory.h"
#include "formats/context/line_loop.h"
#include "formats/format.h"
#include "formats/picl/node.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PROBED_RECORDS = 2, LAST_NEW_TYPE = -203 };

typedef struct {
    ReaderContext *reader;
    bool has_dialect;
    PiclDialect dialect;
    PiclNode *nodes;
    size_t node_count, node_capacity;
    Map node_places; /* rank -> 1 + its position in `nodes` */
    Map labels;
} Picl;

static bool is_ignored(Span line) {
    line = span_trim(line);
    return line.length == 0 || line.start[0] == '#';
}

/* Any row of four numbers would parse, so what the numbers say must be likely too. */
static bool is_likely_record(Span line, PiclDialect dialect) {
    PiclRecord record;
    Error error;
    if (!picl_record_parse(line, dialect, &record, &error))
        return false;
    if (dialect == PICL_NEW)
        return record.type <= PICL_INSTANT && record.type >= LAST_NEW_TYPE;
    return record.type >= 1 && record.type <= PICL_LAST_OLD_TYPE &&
           (record.node >= 0 || record.node == PICL_FRONT_END);
}

static Claim probe_picl(const Probe *probe) {
    Error error;
    LineReader *lines =
        lines_open_memory(probe->path, probe->head.start, probe->head.length, &error);
    PiclDialect dialect = PICL_COMPACT;
    size_t count = 0;
    bool likely = true;
    Line line;
    while (lines && likely && count < PROBED_RECORDS &&
           lines_next(lines, &line, &error) == NEXT_ITEM) {
        if (is_ignored(line.text) || (count && line.unfinished))
            continue;
        if (count++ == 0)
            dialect = picl_dialect_of(line.text);
        likely = is_likely_record(line.text, dialect);
    }
    lines_close(lines);
    return likely && count ? CLAIM_TRACE : CLAIM_NONE;
}

static PiclNode *find_node(Picl *picl, const PiclRecord *record, Error *error) {
    if (record->node != PICL_FRONT_END &&
        !reader_check_rank(picl->reader, record->node, record->line, error))
        return NULL;
    uint64_t *place = map_insert(&picl->node_places, (uint64_t)record->node, error);
    if (!place)
        return NULL;
    if (*place)
        return &picl->nodes[*place - 1];
    if (!ARRAY_RESERVE(picl->nodes, picl->node_capacity, picl->node_count + 1, error))
        return NULL;
    PiclNode *node = &picl->nodes[picl->node_count++];
    *place = picl->node_count;
    *node = (PiclNode){.reader = picl->reader,
                       .rank = picl_rank(record->node),
                       .now = record->time,
                       .line = record->line,
                       .last_event = record->time,
                       .call_start = NANOS_NEVER};
    return picl_set_activity(node, ACTIVITY_COMPUTE, node->now, error) ? node : NULL;
}

/* Statistics and definitions belong to no moment of a node's life. */
static bool apply_definition(Picl *picl, const PiclRecord *record, Error *error) {
    if (record->type >= 0)
        return reader_tally(picl->reader, FINDING_NOTE, "PICL records of the user's own types",
                            "They are not shown.", record->line, error);
    if (record->type != PICL_LABEL || record->event < 0 || record->data.length == 0)
        return true;
    NameId name;
    return reader_intern(picl->reader, record->data, &name, error) &&
           map_put(&picl->labels, (uint64_t)record->event, name, error);
}

static bool is_definition(const PiclRecord *record) {
    if (record->type == PICL_REMARK)
        return picl_rank(record->node) == RANK_NONE;
    return record->type > PICL_INSTANT || record->type < PICL_EXIT;
}

static LineVerdict read_line(void *context, const Line *line, Error *error) {
    Picl *picl = context;
    if (is_ignored(line->text))
        return LINE_GOOD;
    if (!picl->has_dialect)
        picl->dialect = picl_dialect_of(line->text);
    picl->has_dialect = true;
    PiclRecord record;
    if (!picl_record_parse(line->text, picl->dialect, &record, error))
        return LINE_BAD;
    record.line = line->number;
    bool is_new = picl->dialect == PICL_NEW;
    if (is_new && is_definition(&record))
        return line_fatal_unless(apply_definition(picl, &record, error));
    if (record.node < 0 && record.node != PICL_FRONT_END) {
        if (is_new)
            return line_fatal_unless(reader_tally(picl->reader, FINDING_NOTE,
                                                  "PICL events of several processors at once",
                                                  "They are not shown.", record.line, error));
        return BAD_LINE(error, "%" PRId64 " is neither a node nor the host (%d)", record.node,
                        PICL_FRONT_END);
    }
    PiclNode *node = find_node(picl, &record, error);
    if (!node || (!is_new && !picl_old_advance(node, &record, error)))
        return LINE_FATAL;
    node->now = record.time;
    node->line = record.line;
    return is_new ? picl_new_apply(node, &record, &picl->labels, error)
                  : picl_old_apply(node, &record, error);
}

/* A node lives until its last record, even if that says nothing that we show. */
static bool finish_node(PiclNode *node, Error *error) {
    if (!picl_old_advance(node, NULL, error))
        return false;
    if (node->now <= node->last_event || node->activity != ACTIVITY_COMPUTE)
        return true;
    node->activity = ACTIVITY_NONE;
    return picl_set_activity(node, ACTIVITY_COMPUTE, node->now, error);
}

static bool read_picl(ReaderContext *reader, const char *path, Error *error) {
    Picl picl = {.reader = reader};
    bool ok = reader_read_lines(reader, path, read_line, &picl, error);
    for (size_t i = 0; ok && i < picl.node_count; i++)
        ok = finish_node(&picl.nodes[i], error);
    free(picl.nodes);
    map_free(&picl.node_places);
    map_free(&picl.labels);
    return ok;
}

const TraceFormat picl_format = {
    .name = "PICL",
    .probe = probe_picl,
    .read = read_picl,
};
