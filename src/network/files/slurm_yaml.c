#include "network/files/slurm_yaml.h"

bool slurm_yaml_recognizes(Span line) {
    Span word;
    if (!span_next_word(&line, &word) || (span_is(word, "-") && !span_next_word(&line, &word)))
        return false;
    return span_is(word, "topology:") || span_is(word, "cluster_default:");
}

#ifndef SEECUBE_WITH_YAML

bool slurm_yaml_read(SlurmReader *reader, Span text, Error *error) {
    (void)text;
    return FAIL_AT(error, reader->wiring->path, 1,
                   "this is Slurm's topology.yaml, but Seecube was built without libyaml");
}

#else

#include <yaml.h>

enum { MOST_DEPTH = 32 };

/* These three accept NULL, and nodes of another type. */

static Span text_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE
               ? (Span){(const char *)node->data.scalar.value, node->data.scalar.length}
               : span_of("");
}

static yaml_node_t *member(yaml_document_t *document, const yaml_node_t *map, const char *key) {
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++)
        if (span_is(text_of(yaml_document_get_node(document, pair->key)), key))
            return yaml_document_get_node(document, pair->value);
    return NULL;
}

static yaml_node_t *item(yaml_document_t *document, const yaml_node_t *list, ptrdiff_t position) {
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        position >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(document, list->data.sequence.items.start[position]);
}

/* The first that is marked as the default, or else the first. */
static yaml_node_t *default_topology(yaml_document_t *document) {
    yaml_node_t *root = yaml_document_get_root_node(document), *topology;
    for (ptrdiff_t i = 0; (topology = item(document, root, i)); i++) {
        Span mark = text_of(member(document, topology, "cluster_default"));
        if (span_is(mark, "true") || span_is(mark, "yes"))
            return topology;
    }
    return item(document, root, 0);
}

static bool read_document(SlurmReader *reader, yaml_document_t *document, Error *error) {
    const char *path = reader->wiring->path;
    const yaml_node_t *topology = default_topology(document), *node;
    if (!topology)
        return FAIL_AT(error, path, 1, "a topology.yaml must be a list of topologies");
    const yaml_node_t *blocks = member(document, member(document, topology, "block"), "blocks");
    const yaml_node_t *list =
        blocks ? blocks : member(document, member(document, topology, "tree"), "switches");
    if (!item(document, list, 0))
        return FAIL_AT(error, path, topology->start_mark.line + 1,
                       "the topology '%.*s' lists no switches of a tree and no blocks; for a flat "
                       "one, a ring or a torus, give --topology switch or torus:XxYxZ",
                       SPAN_SHOWN(text_of(member(document, topology, "topology"))));
    for (ptrdiff_t i = 0; (node = item(document, list, i)); i++) {
        const yaml_node_t *nodes = member(document, node, "nodes");
        const yaml_node_t *children = member(document, node, "children");
        SlurmEntry entry = {node->start_mark.line + 1, blocks != NULL,
                            text_of(member(document, node, blocks ? "block" : "switch")),
                            text_of(nodes), text_of(children)};
        if ((nodes && nodes->type != YAML_SCALAR_NODE) ||
            (children && children->type != YAML_SCALAR_NODE))
            return FAIL_AT(error, path, entry.line,
                           "nodes and children must be host lists, such as n[01-04]");
        if (!slurm_add(reader, &entry, error))
            return false;
    }
    return true;
}

/* libyaml's time grows with the square of the depth, so a first pass stops at deep nesting. */
static bool check_syntax(yaml_parser_t *parser, const char *path, Error *error) {
    for (int depth = 0; depth <= MOST_DEPTH;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return FAIL_AT(error, path, parser->problem_mark.line + 1, "bad YAML: %s",
                           parser->problem ? parser->problem : "out of memory");
        yaml_event_type_t type = event.type;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return true;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    }
    return FAIL_AT(error, path, parser->mark.line + 1, "the YAML is nested more than %d deep",
                   MOST_DEPTH);
}

static bool start_parser(yaml_parser_t *parser, Span text, Error *error) {
    if (!yaml_parser_initialize(parser))
        return FAIL(error, "out of memory");
    yaml_parser_set_input_string(parser, (const unsigned char *)text.start, text.length);
    return true;
}

bool slurm_yaml_read(SlurmReader *reader, Span text, Error *error) {
    yaml_parser_t parser;
    yaml_document_t document;
    if (!start_parser(&parser, text, error))
        return false;
    bool ok = check_syntax(&parser, reader->wiring->path, error);
    yaml_parser_delete(&parser);
    if (!ok || !start_parser(&parser, text, error))
        return false;
    if (yaml_parser_load(&parser, &document)) {
        ok = read_document(reader, &document, error);
        yaml_document_delete(&document);
    } else {
        ok = FAIL_AT(error, reader->wiring->path, parser.problem_mark.line + 1, "bad YAML: %s",
                     parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return ok;
}

#endif
