#include "network/placements/rule.h"

#include "base/minmax.h"
#include "text/notation.h"

#include <string.h>
#include <unistd.h>

RuleKind rule_kind_of(const char *text) {
    Span rule = span_trim(span_of(text));
    if (span_is(rule, "block") || span_starts_with(rule, "block:"))
        return RULE_BLOCK;
    if (span_is(rule, "cyclic") || span_starts_with(rule, "cyclic:"))
        return RULE_CYCLIC;
    return rule.length == 0            ? RULE_DEFAULT
           : span_is(rule, "identity") ? RULE_IDENTITY
           : span_is(rule, "gray")     ? RULE_GRAY
           : span_is(rule, "hosts")    ? RULE_HOSTS
                                       : RULE_FILE;
}

bool rule_parse(const char *text, PlacementRule *rule, Error *error) {
    *rule = (PlacementRule){rule_kind_of(text)};
    if (rule->kind == RULE_FILE && !strpbrk(text, "/.") && access(text, F_OK) != 0)
        return FAIL_USAGE(error,
                          "unknown placement '%.80s'; choose from identity, gray, block[:N], "
                          "cyclic[:N], hosts or a file",
                          text);
    const char *colon =
        rule->kind == RULE_BLOCK || rule->kind == RULE_CYCLIC ? strchr(text, ':') : NULL;
    int64_t number = 0;
    if (colon &&
        !notation_parse_integer(span_trim(span_of(colon + 1)), 1, INT64_MAX, &number, error)) {
        error_prefix(error, "%s",
                     rule->kind == RULE_BLOCK
                         ? "a block placement needs 1 or more ranks a node, as in block:4"
                         : "a cyclic placement needs 1 or more nodes, as in cyclic:4");
        return false;
    }
    rule->number = (uint32_t)LESSER(number, NETWORK_MOST_NODES);
    return true;
}

/* As Slurm does, it gives the first nodes one more rank if the ranks do not divide evenly. */
static NodeId even_block_of(uint32_t rank, uint32_t rank_count, uint32_t nodes) {
    uint32_t size = rank_count / nodes, larger = rank_count % nodes;
    return rank < larger * (size + 1) ? rank / (size + 1) : (rank - larger) / size;
}

uint32_t rule_apply(PlacementRule rule, uint32_t rank_count, uint32_t available, NodeId *node_of) {
    uint32_t used = 1;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        if (rule.kind == RULE_CYCLIC)
            node_of[rank] = rank % (rule.number ? rule.number : available);
        else if (rule.kind == RULE_BLOCK && rule.number)
            node_of[rank] = rank / rule.number;
        else if (rule.kind == RULE_BLOCK)
            node_of[rank] = even_block_of(rank, rank_count, available);
        else
            node_of[rank] = rank;
        used = GREATER(used, node_of[rank] + 1);
    }
    return used;
}
