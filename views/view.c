#include "views/view.h"

ViewSpec view_spec_default(const ViewKind *kind) {
    return (ViewSpec){
        .kind = kind,
        .node = PARAM_NODE_ACTIVITY,
        .channel = PARAM_CHANNEL_LOAD,
        .pair = PARAM_PAIR_TOTAL_BYTES,
        .subject = SUBJECT_PARAMETER,
        .counted = PARAM_CHANNEL_LOAD,
        .camera = {.zoom = 1, .x = 0.5, .y = 0.5},
        .tile_width = 1,
        .tile_height = 1,
    };
}

bool views_need_pairs(const ViewSpec *views, size_t count) {
    for (const ViewSpec *view = views; view < views + count; view++)
        if (view->kind->uses & VIEW_USES_PAIR ||
            (view->kind->uses & VIEW_USES_SUBJECT && view->subject == SUBJECT_PARAMETER &&
             parameter_get(view->counted)->object == OBJECT_PAIR))
            return true;
    return false;
}

bool views_need_waits(const ViewSpec *views, size_t count) {
    for (const ViewSpec *view = views; view < views + count; view++)
        if (view->kind->uses & VIEW_USES_WAITS)
            return true;
    return false;
}
