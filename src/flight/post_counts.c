#include "flight/post_counts.h"

#include "flight/evidence_parts.h"

static size_t row_size(const Evidence *evidence) {
    return ((size_t)evidence->rank_count + 1) * sizeof(uint32_t);
}

static bool add_row(Evidence *evidence, Error *error) {
    uint32_t *counts = scratch_extend(&evidence->post_counts, row_size(evidence), error);
    for (uint32_t i = 0; counts && i <= evidence->rank_count; i++)
        counts[i] = (uint32_t)LESSER(evidence->ranks[i].post_count - evidence->ranks[i].first_post,
                                     UINT32_MAX);
    return counts != NULL;
}

bool post_counts_take_events(Evidence *evidence, const Event *events, size_t count, Error *error) {
    uint64_t spacing = post_counts_spacing(evidence->rank_count);
    for (size_t taken; count > 0; events += taken, count -= taken) {
        taken = (size_t)LESSER(count, spacing - evidence->position % spacing);
        if (!evidence_take_events(evidence, events, taken, error) ||
            (evidence->names_receive_starts && evidence->position % spacing == 0 &&
             !add_row(evidence, error)))
            return false;
    }
    return true;
}

const uint32_t *post_counts_at(const Evidence *evidence, uint64_t events) {
    uint64_t later_rows = (evidence->position - events) / post_counts_spacing(evidence->rank_count);
    size_t size = evidence->post_counts.size / sizeof(uint32_t);
    return size > 0 ? (const uint32_t *)evidence->post_counts.bytes + size -
                          (later_rows + 1) * (evidence->rank_count + 1)
                    : NULL;
}
