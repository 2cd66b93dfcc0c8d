#include "support/blocked.h"

#include "analysis/waits/graph.h"
#include "query/sampler.h"
#include "support/support.h"
#include "support/traces.h"

Nanos test_endless_wait(const char *path, Rank rank) {
    Error error;
    Replay *replay = test_replay_path(path, NULL);
    const TraceInfo *info = trace_info(replay->trace);
    const WaitGraph *graph = wait_graph_of(replay->indexed->index, NULL, &error);
    Sampler *sampler = sampler_new(replay->indexed->index, &error);
    WaitSnapshot end = {0};
    assert_ok(graph && sampler && sampler_seek(sampler, info->duration, 1, &error) &&
                  wait_snapshot_take(&end, graph, info->duration, &error),
              error);
    assert_true(info->flags & TRACE_ENDS_BLOCKED);
    assert_int_equal(sampler_rank_activity(sampler, rank), ACTIVITY_WAIT);
    assert_true(end.edges[rank].is_stuck);
    Nanos length = info->duration - end.edges[rank].since;
    wait_snapshot_free(&end);
    sampler_free(sampler);
    replay_close(replay);
    return length;
}
