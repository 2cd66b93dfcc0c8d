#include "session/session.h"

#include "base/storage/protected.h"
#include "settings/keys.h"

#include <string.h>
#include <unistd.h>

enum { MOST_VALUE = 16384 };

static const char sizes_name[] = "window", display_name[] = "session";
static const char settings_name[] = "session.conf", colors_name[] = "unsaved.colors";

/* An int in a struct. A table of them ends with a NULL name. */
typedef struct {
    const char *name;
    size_t offset;
} NumberKey;

static const NumberKey size_keys[] = {
    {"width", offsetof(WindowSizes, width)},
    {"height", offsetof(WindowSizes, height)},
    {"maximized", offsetof(WindowSizes, maximized)},
    {"text-percent", offsetof(WindowSizes, text_percent)},
    {"panel", offsetof(WindowSizes, panel)},
    {"answers", offsetof(WindowSizes, answers)},
    {"log", offsetof(WindowSizes, log)},
    {NULL},
};

static const NumberKey display_keys[] = {
    {"current-view", offsetof(SessionDisplay, current_view)},
    {"view-maximized", offsetof(SessionDisplay, view_maximized)},
    {"panel-hidden", offsetof(SessionDisplay, panel_hidden)},
    {"log-shown", offsetof(SessionDisplay, log_shown)},
    {"answers-shown", offsetof(SessionDisplay, answers_shown)},
    {"answer", offsetof(SessionDisplay, answer)},
    {"scenes-unsaved", offsetof(SessionDisplay, scenes_unsaved)},
    {NULL},
};

static void read_number(const NumberKey *keys, void *owner, const KeyEntry *entry) {
    int64_t value = 0;
    for (const NumberKey *key = keys; entry->key && key->name; key++)
        if (strcmp(key->name, entry->key) == 0 &&
            number_parse_integer(span_of(entry->value), 0, MOST_VALUE, &value))
            *(int *)(void *)((char *)owner + key->offset) = (int)value;
}

static void write_numbers(const NumberKey *keys, const void *owner, FILE *stream) {
    for (const NumberKey *key = keys; key->name; key++)
        fprintf(stream, "%s = %d\n", key->name,
                *(const int *)(const void *)((const char *)owner + key->offset));
}

static bool read_size(void *sizes, const KeyEntry *entry, Error *error) {
    (void)error;
    read_number(size_keys, sizes, entry);
    return true;
}

WindowSizes window_sizes_load(void) {
    WindowSizes sizes = {0};
    StateStore store;
    Error ignored;
    if (store_open(&store, STORE_READ, &ignored))
        store_read(&store, sizes_name, read_size, &sizes, &ignored);
    store_close(&store);
    return sizes;
}

static void write_sizes(const void *sizes, FILE *stream) {
    write_numbers(size_keys, sizes, stream);
}

bool window_sizes_save(const WindowSizes *sizes, Error *error) {
    StateStore store;
    bool ok = store_open(&store, STORE_WRITE, error) &&
              store_write(&store, sizes_name, write_sizes, sizes, error);
    store_close(&store);
    return ok;
}

static bool read_display(void *display, const KeyEntry *entry, Error *error) {
    (void)error;
    read_number(display_keys, display, entry);
    return true;
}

/* The trace is still worth showing without, say, the one that it was compared with. */
static bool drop_missing_files(LastSession *session, Error *error) {
    for (size_t i = 0; i < settings_key_count(); i++) {
        const Setting *setting = setting_at(i);
        SettingText value;
        if (!setting->is_path || !setting_format(setting, &session->settings, &value) ||
            !setting->is_path(value.text) ||
            (!filename_is_descriptor(value.text) && access(value.text, F_OK) == 0))
            continue;
        utf8_clean(span_of(filename_base(value.text)), session->missing, sizeof session->missing);
        if (!settings_set(&session->settings, setting->key.name, "", error))
            return false;
    }
    return true;
}

bool session_load(LastSession *session) {
    *session = (LastSession){0};
    StateStore store;
    Error error;
    bool ok = store_open(&store, STORE_READ, &error) && settings_init(&session->settings, &error) &&
              settings_load(&session->settings, store_path(&store, settings_name).text, &error) &&
              session->settings.trace_count > 0 && drop_missing_files(session, &error);
    protected_remove(store_path(&store, settings_name).text);
    if (ok)
        store_read(&store, display_name, read_display, &session->display, &error);
    else
        settings_free(&session->settings);
    store_close(&store);
    return ok;
}

static void write_display(const void *display, FILE *stream) {
    write_numbers(display_keys, display, stream);
}

bool session_save(InputPaths inputs, const Settings *settings, const SessionDisplay *display,
                  Error *error) {
    StoredInputs stored = {0};
    if (!stored_inputs_set(&stored, inputs, error))
        return false;
    Settings named = *settings; /* a shallow copy, which is not freed */
    named.traces = stored.paths;
    named.trace_count = stored.count;
    StateStore store;
    bool ok = store_open(&store, STORE_WRITE, error) &&
              settings_save(&named, store_path(&store, settings_name).text, error) &&
              store_write(&store, display_name, write_display, display, error);
    store_close(&store);
    stored_inputs_free(&stored);
    return ok;
}

/* `*identity` is 0 if there are none that can be read. */
static Scheme *read_colors(const StateStore *store, uint64_t *identity) {
    PathBuffer path = store_path(store, colors_name);
    Error ignored;
    Scheme *scheme = scheme_load(path.text, &ignored);
    protected_remove(path.text);
    *identity = scheme ? scheme_fingerprint(scheme) | 1 : 0;
    return scheme;
}

Scheme *unsaved_colors_load(uint64_t *known) {
    StateStore store;
    Error ignored;
    Scheme *scheme = store_open(&store, STORE_READ, &ignored) ? read_colors(&store, known) : NULL;
    store_close(&store);
    return scheme;
}

static bool replace_colors(const StateStore *store, const Scheme *scheme, uint64_t *known,
                           Error *error) {
    PathBuffer path = store_path(store, colors_name);
    uint64_t found = 0;
    scheme_free(read_colors(store, &found));
    if (found != 0 && found != *known)
        return !scheme || FAIL(error, "other unsaved colours are already being kept");
    if (!scheme)
        unlink(path.text);
    else if (!scheme_save(scheme, path.text, error))
        return false;
    scheme_free(read_colors(store, known));
    return true;
}

bool unsaved_colors_store(const Scheme *scheme, uint64_t *known, Error *error) {
    if (!scheme && *known == 0)
        return true;
    StateStore store;
    bool ok =
        store_open(&store, STORE_WRITE, error) && replace_colors(&store, scheme, known, error);
    store_close(&store);
    return ok;
}
