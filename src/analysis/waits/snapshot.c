/* Finds the chains and cycles in the wait-for graph at one time. */
#include "analysis/waits/snapshot.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdio.h>
#include <stdlib.h>

#define UNSEEN UINT32_MAX
#define ON_PATH (UINT32_MAX - 1)

static uint32_t next_of(const WaitEdge *edge) {
    return edge->kind >= EDGE_LATE ? edge->awaited : WAITS_FOR_NOBODY;
}

/* `ranks` form a cycle. Only calls that never return make it a deadlock. Any other cycle comes of
 * clocks that disagree, and is opened at its lowest rank. */
static void close_cycle(WaitEdge *edges, const uint32_t *ranks, size_t count) {
    uint32_t lowest = ranks[0];
    bool is_deadlock = true;
    for (size_t i = 0; i < count; i++) {
        lowest = LESSER(lowest, ranks[i]);
        is_deadlock &= edges[ranks[i]].kind == EDGE_ENDLESS;
    }
    uint32_t at = lowest;
    for (size_t i = 0; i < count; i++, at = edges[at].awaited) {
        edges[at].head = lowest;
        edges[at].depth = is_deadlock || i == 0 ? 0 : (uint32_t)(count - i);
        edges[at].kind = is_deadlock ? EDGE_DEADLOCK : edges[at].kind;
    }
}

static void follow_chain(WaitSnapshot *snapshot, uint32_t start) {
    WaitEdge *edges = snapshot->edges;
    uint32_t *path = snapshot->path, at = start;
    size_t length = 0;
    for (; at != WAITS_FOR_NOBODY && edges[at].head == UNSEEN; at = next_of(&edges[at])) {
        edges[at].head = ON_PATH;
        edges[at].depth = (uint32_t)length;
        path[length++] = at;
    }
    if (at == WAITS_FOR_NOBODY) {
        at = path[--length];
        edges[at].head = at;
        edges[at].depth = 0;
    } else if (edges[at].head == ON_PATH) {
        size_t first = edges[at].depth;
        close_cycle(edges, path + first, length - first);
        length = first;
    }
    for (; length > 0; at = path[--length]) {
        edges[path[length - 1]].head = edges[at].head;
        edges[path[length - 1]].depth = edges[at].depth + 1;
    }
}

static int compare_groups(const void *one, const void *other) {
    const WaitGroup *a = one, *b = other;
    int order = COMPARED(b->cycle_length > 0, a->cycle_length > 0);
    order = order ? order : COMPARED(b->behind + b->cycle_length, a->behind + a->cycle_length);
    return order ? order : COMPARED(a->head, b->head);
}

bool wait_snapshot_group(WaitSnapshot *snapshot, Error *error) {
    WaitEdge *edges = snapshot->edges;
    uint32_t count = snapshot->rank_count + 1;
    if (!ARRAY_RESERVE(snapshot->path, snapshot->path_capacity, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        edges[i].head = UNSEEN;
    for (uint32_t i = 0; i < count; i++)
        if (edges[i].head == UNSEEN)
            follow_chain(snapshot, i);

    uint32_t *group_of = snapshot->path; /* by head */
    for (uint32_t i = 0; i < count; i++)
        group_of[i] = UNSEEN;
    snapshot->group_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t head = edges[i].head;
        if (edges[i].depth == 0 && edges[i].kind != EDGE_DEADLOCK)
            continue;
        if (group_of[head] == UNSEEN) {
            if (!ARRAY_RESERVE(snapshot->groups, snapshot->group_capacity,
                               snapshot->group_count + 1, error))
                return false;
            group_of[head] = (uint32_t)snapshot->group_count++;
            snapshot->groups[group_of[head]] = (WaitGroup){head, .farthest = head};
        }
        WaitGroup *group = &snapshot->groups[group_of[head]];
        group->behind += edges[i].depth > 0;
        group->cycle_length += edges[i].depth == 0;
        group->since = edges[i].depth == 0 ? GREATER(group->since, edges[i].since) : group->since;
        group->farthest = edges[i].depth > edges[group->farthest].depth ? i : group->farthest;
    }
    if (snapshot->group_count > 1)
        qsort(snapshot->groups, snapshot->group_count, sizeof *snapshot->groups, compare_groups);
    return true;
}

void wait_snapshot_free(WaitSnapshot *snapshot) {
    free(snapshot->edges);
    free(snapshot->groups);
    free(snapshot->path);
    *snapshot = (WaitSnapshot){0};
}

ShortText wait_rank_text(const WaitSnapshot *snapshot, uint32_t number) {
    ShortText text = {"host"};
    if (number < snapshot->rank_count)
        snprintf(text.text, sizeof text.text, "%u", number);
    return text;
}

WaitChainText wait_chain_text(const WaitSnapshot *snapshot, uint32_t first, uint32_t edges,
                              uint32_t most) {
    WaitChainText chain = {""};
    uint32_t at = first;
    for (uint32_t i = 0; i <= edges; i++, at = snapshot->edges[at].awaited) {
        if (edges <= most || i + 2 < most || i + 1 >= edges)
            text_append(chain.text, sizeof chain.text, "%s%s", i ? " → " : "",
                        wait_rank_text(snapshot, at).text);
        else if (i + 2 == most)
            text_append(chain.text, sizeof chain.text, " → …");
    }
    return chain;
}
