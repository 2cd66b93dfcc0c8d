#include "model/collectives/collective_matcher.h"

static uint64_t member_key(uint32_t comm, Rank rank) {
    return (uint64_t)comm << 32 | (uint32_t)rank;
}

bool collective_matcher_add(CollectiveMatcher *matcher, uint32_t comm, Rank rank, uint32_t *ordinal,
                            Error *error) {
    uint64_t *calls = map_insert(matcher, member_key(comm, rank), error);
    *ordinal = calls ? (uint32_t)(*calls)++ : 0;
    return calls != NULL;
}

uint32_t collective_member_count(const TraceInfo *info, uint32_t comm) {
    const Communicator *listed = trace_info_comm(info, comm);
    return listed ? listed->size : comm == 0 ? info->rank_count : 0;
}
