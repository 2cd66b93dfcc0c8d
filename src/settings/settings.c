#include "settings/settings.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <string.h>

bool settings_add_view(Settings *settings, ViewSpec view, Error *error) {
    if (!ARRAY_RESERVE(settings->views, settings->view_capacity, settings->view_count + 1, error))
        return false;
    settings->views[settings->view_count++] = view;
    return true;
}

void settings_remove_view(Settings *settings, size_t position) {
    settings->view_count--;
    memmove(settings->views + position, settings->views + position + 1,
            (settings->view_count - position) * sizeof *settings->views);
}

static Nanos duration_of(const Index *index) {
    return trace_info(index_trace(index))->duration;
}

Nanos settings_time(const Settings *settings, const Index *index) {
    TimeRange whole = index_model(index)->range;
    if (settings->at.kind == TIME_SHARE && settings->at.value == TIME_WHOLE_SHARE)
        return whole.to;
    if (settings->at.kind != TIME_UNSET)
        return time_spec_resolve(settings->at, duration_of(index), 0);
    TimeRange range = settings_range(settings, index);
    Nanos busy = index_busiest_time(index);
    return CLAMPED(busy, range.from, range.to);
}

Nanos settings_window(const Settings *settings, const Index *index) {
    Nanos window =
        time_spec_resolve(settings->window, duration_of(index), index_default_window(index));
    return GREATER(window, 1);
}

TimeRange settings_range(const Settings *settings, const Index *index) {
    TimeRange whole = index_model(index)->range;
    Nanos from = time_spec_resolve(settings->zoom_from, duration_of(index), whole.from);
    Nanos to = time_spec_resolve(settings->zoom_to, duration_of(index), whole.to);
    TimeRange range = {GREATER(from, whole.from), LESSER(to, whole.to)};
    /* Settings made for another trace may name times that this one lacks. */
    return range.from < range.to ? range : whole;
}
