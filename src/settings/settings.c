#include "settings/settings.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/protected.h"
#include "settings/keys.h"

#include <stdlib.h>
#include <string.h>

bool settings_init(Settings *settings, Error *error) {
    *settings = (Settings){0};
    for (size_t i = 0; i < settings_key_count(); i++) {
        if (!settings_set(settings, settings_key_at(i)->name, "", error)) {
            settings_free(settings);
            return false;
        }
    }
    return true;
}

enum { TEXT_FIELDS = 10 };

static void list_texts(Settings *settings, char **texts[TEXT_FIELDS]) {
    texts[0] = &settings->description;
    texts[1] = &settings->model.topology;
    texts[2] = &settings->model.machine;
    texts[3] = &settings->model.placement;
    texts[4] = &settings->model.filter;
    texts[5] = &settings->versus.trace;
    texts[6] = &settings->versus.topology;
    texts[7] = &settings->versus.placement;
    texts[8] = &settings->versus.machine;
    texts[9] = &settings->breakpoints;
}

bool settings_copy(Settings *copy, const Settings *settings, Error *error) {
    *copy = *settings;
    copy->views = NULL;
    copy->view_count = copy->view_capacity = 0;
    copy->scheme = scheme_copy(settings->scheme, error);
    bool ok = copy->scheme != NULL;
    char **texts[TEXT_FIELDS];
    list_texts(copy, texts);
    for (size_t i = 0; i < TEXT_FIELDS; i++) {
        const char *borrowed = *texts[i];
        *texts[i] = NULL;
        ok = ok && memory_replace_text(texts[i], borrowed, error);
    }
    for (size_t i = 0; ok && i < settings->view_count; i++)
        ok = settings_add_view(copy, settings->views[i], error);
    if (!ok)
        settings_free(copy);
    return ok;
}

void settings_free(Settings *settings) {
    char **texts[TEXT_FIELDS];
    list_texts(settings, texts);
    for (size_t i = 0; i < TEXT_FIELDS; i++)
        free(*texts[i]);
    free(settings->views);
    scheme_free(settings->scheme);
    *settings = (Settings){0};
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

bool settings_set(Settings *settings, const char *key, const char *value, Error *error) {
    const Setting *setting = setting_find(key, error);
    if (!setting)
        return false;
    /* A file that the settings name is the user's even if this command has no need to read it. */
    if (setting->is_path && setting->is_path(value))
        protected_add(value);
    if (setting->key.group != SETTINGS_VIEW)
        return setting_parse(setting, settings, value, error);
    for (size_t i = 0; i < settings->view_count; i++)
        if (!setting_parse(setting, &settings->views[i], value, error))
            return false;
    return true;
}

bool settings_set_view(ViewSpec *view, const char *key, const char *value, Error *error) {
    const Setting *setting = setting_find(key, error);
    if (setting && setting->key.group != SETTINGS_VIEW)
        return FAIL_USAGE(error, "'%s' is a setting of all views, not of one", key);
    return setting && setting_parse(setting, view, value, error);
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
    Nanos busy = index_telling_time(index);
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
