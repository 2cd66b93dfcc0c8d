#include "replay/live.h"

#include "base/memory.h"
#include "index/live_index.h"

#include <stdlib.h>

struct Live {
    char *path;
    bool keep_clocks;
    LiveMerge *merge;
    LiveIndex *index;
};

static bool start_over(Live *live, Error *error) {
    live_merge_free(live->merge);
    live_index_free(live->index);
    live->merge = live_merge_new(live->path, live->keep_clocks, error);
    live->index = live_index_new(error);
    return live->merge && live->index;
}

Live *live_new(const char *path, bool keep_clocks, Error *error) {
    Live *live = memory_new(1, sizeof *live, error);
    if (!live)
        return NULL;
    live->keep_clocks = keep_clocks;
    if (memory_replace_text(&live->path, path, error) && start_over(live, error))
        return live;
    live_free(live);
    return NULL;
}

void live_free(Live *live) {
    if (!live)
        return;
    live_merge_free(live->merge);
    live_index_free(live->index);
    free(live->path);
    free(live);
}

bool live_step(Live *live, Nanos now, LiveStatus *status, Error *error) {
    if (!live_merge_step(live->merge, now, status, error))
        return false;
    if (status->phase != LIVE_REPLACED)
        return true;
    *status = (LiveStatus){LIVE_WAITING};
    return start_over(live, error);
}

static bool build_index(Live *live, Replay *replay, ModelOptions options, const Progress *progress,
                        Error *error) {
    options.model_collectives = false;
    options.to = (TimeSpec){0};
    if (options.from.kind == TIME_SHARE)
        options.from = (TimeSpec){0};
    IndexedModel *made = replay->indexed = memory_new(1, sizeof *made, error);
    if (!made || !model_build(&options, trace_info(replay->trace), &made->model, error))
        return false;
    made->index = live_index_extend(live->index, replay->trace, &made->model, progress, error);
    return made->index != NULL;
}

Replay *live_snapshot(Live *live, const ModelOptions *options, const Progress *progress,
                      Error *error) {
    Replay *replay = memory_new(1, sizeof *replay, error);
    if (replay &&
        (replay->title = replay_title((InputPaths){&(const char *){live->path}, 1}, error)) &&
        (replay->trace = live_merge_snapshot(live->merge, error)) &&
        build_index(live, replay, *options, progress, error))
        return replay;
    replay_close(replay);
    return NULL;
}
