#include "settings/settings.h"

#include "analysis/rounds.h"
#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

static void free_paths(char **paths, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    free((void *)paths);
}

bool settings_set_traces(Settings *settings, const char *const *paths, size_t count, Error *error) {
    char **copies = count ? memory_new(count, sizeof *copies, error) : NULL;
    if (count && !copies)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!memory_replace_text(&copies[i], paths[i], error)) {
            free_paths(copies, i);
            return false;
        }
    }
    free_paths(settings->traces, settings->trace_count);
    settings->traces = copies;
    settings->trace_count = count;
    return true;
}

void settings_take_scenes(Settings *settings, Settings *former) {
    Settings own = *settings;
    settings->scenes = former->scenes;
    settings->scene_count = former->scene_count;
    settings->scene_capacity = former->scene_capacity;
    settings->scene_shown = former->scene_shown;
    former->scenes = own.scenes;
    former->scene_count = own.scene_count;
    former->scene_capacity = own.scene_capacity;
}

void settings_take_talk(Settings *settings, Settings *former) {
    settings_take_scenes(settings, former);
    settings->full_screen = former->full_screen;
    settings->text_scale = former->text_scale;
    settings->width = former->width;
    settings->height = former->height;
}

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

bool settings_find_round(Settings *settings, const Index *index, const Progress *progress,
                         Error *error) {
    if (settings->round == 0)
        return true;
    const Rounds *rounds = rounds_of(index, progress, error);
    if (!rounds)
        return false;
    size_t count = settings->round_count = rounds_count(rounds);
    if (settings->round > count)
        return FAIL_USAGE(error, "there is no round %s: the trace has %s round%s",
                          number_grouped(settings->round).text, number_grouped(count).text,
                          number_plural(count));
    const Round *round = rounds_get(rounds, settings->round);
    settings->at = (TimeSpec){TIME_ABSOLUTE, LESSER(round->moment, index_model(index)->range.to)};
    settings->round_window = GREATER(settings->at.value - round->start, 1);
    return true;
}

ShortText settings_round_text(const Settings *settings) {
    ShortText text = {""};
    if (settings->round)
        text_append(text.text, sizeof text.text, "round %s of %s",
                    number_grouped(settings->round).text,
                    number_grouped(settings->round_count).text);
    return text;
}

Nanos settings_time(const Settings *settings, const Index *index) {
    TimeRange whole = index_model(index)->range;
    if (settings->at.kind == TIME_SHARE && settings->at.value == TIME_WHOLE_SHARE)
        return whole.to;
    if (settings->at.kind != TIME_UNSET)
        return time_spec_resolve(settings->at, duration_of(index), 0);
    TimeRange range = settings_range(settings, index);
    if (trace_info(index_trace(index))->flags & TRACE_ENDS_BLOCKED &&
        views_need_waits(settings->views, settings->view_count))
        return range.to;
    Nanos busy = index_busiest_time(index);
    return CLAMPED(busy, range.from, range.to);
}

Nanos settings_window(const Settings *settings, const Index *index) {
    if (settings->round && settings->round_window > 0)
        return settings->round_window;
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
