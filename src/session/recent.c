#include "session/recent.h"

#include "settings/keys.h"

#include <stdlib.h>
#include <string.h>

static const char file_name[] = "recent";

/* A filter or a cut serves one question, and would hide messages without being asked for. */
static bool is_kept(const Setting *setting) {
    const char *name = setting->key.name;
    return setting->key.group & (SETTINGS_READING | SETTINGS_MODEL) &&
           strcmp(name, "filter") != 0 && strcmp(name, "from") != 0 && strcmp(name, "to") != 0;
}

static void drop_last(RecentTraces *recent) {
    RecentTrace *last = &recent->traces[--recent->count];
    stored_inputs_free(&last->inputs);
    settings_free(&last->settings);
}

void recent_free(RecentTraces *recent) {
    while (recent->count > 0)
        drop_last(recent);
}

typedef struct {
    RecentTraces *recent;
    bool in_entry; /* keys belong to the last trace of the list */
} RecentReader;

static void end_entry(RecentReader *reader) {
    RecentTraces *recent = reader->recent;
    if (reader->in_entry && recent->traces[recent->count - 1].inputs.count == 0)
        drop_last(recent);
    reader->in_entry = false;
}

static bool apply_key(RecentTrace *trace, const KeyEntry *entry, Error *error) {
    if (strcmp(entry->key, "path") == 0)
        return stored_inputs_add(&trace->inputs, entry->value, error);
    const Setting *setting = setting_find(entry->key, error);
    if (!setting || !is_kept(setting))
        return false;
    /* settings_set would protect the file from being replaced, though it is only listed. */
    if (setting->is_path)
        return setting->type->parse((char *)&trace->settings + setting->offset, entry->value,
                                    error);
    return settings_set(&trace->settings, entry->key, entry->value, error);
}

static bool read_entry(void *context, const KeyEntry *entry, Error *error) {
    RecentReader *reader = context;
    RecentTraces *recent = reader->recent;
    if (!entry->key) {
        end_entry(reader);
        if (recent->count == RECENT_MOST)
            return true;
        recent->traces[recent->count] = (RecentTrace){0};
        reader->in_entry = settings_init(&recent->traces[recent->count].settings, error);
        recent->count += reader->in_entry;
    } else if (reader->in_entry && !apply_key(&recent->traces[recent->count - 1], entry, error)) {
        drop_last(recent);
        reader->in_entry = false;
    }
    return true;
}

static void read_list(const StateStore *store, RecentTraces *recent) {
    RecentReader reader = {recent};
    Error ignored;
    if (!store_read(store, file_name, read_entry, &reader, &ignored) && reader.in_entry)
        drop_last(recent);
    else
        end_entry(&reader);
}

void recent_load(RecentTraces *recent) {
    StateStore store;
    Error ignored;
    recent_free(recent);
    if (store_open(&store, STORE_READ, &ignored))
        read_list(&store, recent);
    store_close(&store);
}

static void write_trace(const StoredInputs *inputs, const Settings *settings, FILE *stream) {
    fputs("[trace]\n", stream);
    stored_inputs_write(inputs, stream);
    for (size_t i = 0; i < settings_key_count(); i++) {
        const Setting *setting = setting_at(i);
        SettingText value;
        if (!is_kept(setting) || !setting_format(setting, settings, &value) ||
            strcmp(value.text, setting->fallback) == 0)
            continue;
        char path[PATH_MAX];
        bool is_file = setting->is_path && setting->is_path(value.text);
        if (!is_file || !filename_is_descriptor(value.text))
            keyfile_write(stream, setting->key.name,
                          is_file && realpath(value.text, path) ? path : value.text);
    }
}

static bool are_same(const StoredInputs *a, const StoredInputs *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->paths[i], b->paths[i]) == 0;
    return same;
}

typedef struct {
    StoredInputs inputs;
    const Settings *settings;
    RecentTraces older;
} RecentUpdate;

static void write_list(const void *context, FILE *stream) {
    const RecentUpdate *update = context;
    write_trace(&update->inputs, update->settings, stream);
    for (size_t i = 0, written = 1; i < update->older.count && written < RECENT_MOST; i++) {
        const RecentTrace *trace = &update->older.traces[i];
        if (!are_same(&trace->inputs, &update->inputs)) {
            write_trace(&trace->inputs, &trace->settings, stream);
            written++;
        }
    }
}

bool recent_add(InputPaths inputs, const Settings *settings, Error *error) {
    RecentUpdate update = {.settings = settings};
    if (!stored_inputs_set(&update.inputs, inputs, error))
        return false;
    StateStore store;
    bool ok = store_open(&store, STORE_WRITE, error);
    if (ok) {
        read_list(&store, &update.older);
        ok = store_write(&store, file_name, write_list, &update, error);
    }
    store_close(&store);
    recent_free(&update.older);
    stored_inputs_free(&update.inputs);
    return ok;
}

static void write_nothing(const void *context, FILE *stream) {
    (void)context, (void)stream;
}

bool recent_clear(Error *error) {
    StateStore store;
    bool ok = store_open(&store, STORE_WRITE, error) &&
              store_write(&store, file_name, write_nothing, NULL, error);
    store_close(&store);
    return ok;
}
