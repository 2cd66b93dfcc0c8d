/* The settings file: sections of keys, a [view] section for each view, and, if the colours are not
 * a built-in scheme, the scheme itself in sections named [colors.*]. */
#include "settings/keys.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "network/topology.h"
#include "text/choice.h"
#include "views/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SETTINGS_VERSION = 1 };

static const char color_prefix[] = "colors.";

static const struct {
    const char *name;
    SettingsGroup group;
} sections[] = {{"reading", SETTINGS_READING}, {"model", SETTINGS_MODEL},
                {"compare", SETTINGS_VERSUS},  {"time", SETTINGS_TIME},
                {"picture", SETTINGS_PICTURE}, {"figure", SETTINGS_FIGURE},
                {"play", SETTINGS_PLAY},       {"view", SETTINGS_VIEW}};

typedef struct {
    Settings settings;
    const char *path;
    bool has_views; /* the first [view] replaces the views that there were */
    bool has_colors;
} SettingsLoader;

static bool begin_section(SettingsLoader *loader, const char *name, Error *error) {
    const char *names[COUNT_OF(sections)];
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        names[i] = sections[i].name;
    size_t chosen = 0;
    if (!span_choose(span_of(name), names, COUNT_OF(names), "section", &chosen, error))
        return false;
    if (sections[chosen].group != SETTINGS_VIEW)
        return true;
    if (!loader->has_views)
        loader->settings.view_count = 0;
    loader->has_views = true;
    return settings_add_view(&loader->settings, view_spec_automatic(), error);
}

static bool apply_to_view(ViewSpec *view, const KeyEntry *entry, Error *error) {
    if (strcmp(entry->key, "kind") != 0)
        return settings_set_view(view, entry->key, entry->value, error);
    view->automatic = !entry->value[0];
    view->kind =
        entry->value[0] ? view_kind_find(span_of(entry->value), error) : view_spec_automatic().kind;
    return view->kind != NULL;
}

static bool is_path(const Setting *setting, const char *value) {
    return setting->is_path && setting->is_path(value);
}

/* A file that the settings name is looked for beside them first. */
static const char *beside_settings(const SettingsLoader *loader, const char *value,
                                   char path[PATH_MAX]) {
    const char *slash = strrchr(loader->path, '/');
    if (!slash || value[0] == '/')
        return value;
    path[0] = '\0';
    text_append(path, PATH_MAX, "%.*s/%s", (int)(slash - loader->path), loader->path, value);
    return access(path, F_OK) == 0 ? path : value;
}

/* A bare word is the path of a network only if there is such a file, which may be beside the
 * settings. */
static bool may_be_path(const Setting *setting, const char *value) {
    Error ignored;
    return setting->is_path == topology_is_path ? !topology_check(value, &ignored)
                                                : is_path(setting, value);
}

static bool apply_key(SettingsLoader *loader, const KeyEntry *entry, Error *error) {
    Settings *settings = &loader->settings;
    if (strcmp(entry->key, "version") == 0)
        return keyfile_check_version(entry->value, SETTINGS_VERSION, "settings file", error);
    if (strcmp(entry->section, "view") == 0)
        return apply_to_view(&settings->views[settings->view_count - 1], entry, error);
    const Setting *setting = setting_find(entry->key, error);
    if (!setting)
        return false;
    char path[PATH_MAX];
    const char *value = may_be_path(setting, entry->value)
                            ? beside_settings(loader, entry->value, path)
                            : entry->value;
    if (settings_set(settings, entry->key, value, error))
        return true;
    error_prefix(error, "%s", entry->key);
    return false;
}

static bool apply_entry(void *context, const KeyEntry *entry, Error *error) {
    SettingsLoader *loader = context;
    if (span_starts_with(span_of(entry->section), color_prefix)) {
        KeyEntry inner = *entry;
        inner.section += strlen(color_prefix);
        loader->has_colors = loader->settings.scheme_is_chosen = true;
        return scheme_apply(loader->settings.scheme, &inner, error);
    }
    return entry->key ? apply_key(loader, entry, error)
                      : begin_section(loader, entry->section, error);
}

bool settings_load(Settings *settings, const char *path, Error *error) {
    SettingsLoader loader = {.path = path};
    LineReader *lines = lines_open(path, error);
    bool ok = lines && settings_copy(&loader.settings, settings, error) &&
              keyfile_read(lines, apply_entry, &loader, error);
    lines_close(lines);
    if (ok && loader.has_colors && !scheme_check(loader.settings.scheme, error)) {
        error_locate(error, path, 0);
        ok = false;
    }
    settings_free(ok ? settings : &loader.settings);
    if (ok) {
        *settings = loader.settings;
        protected_add_as(path, FILE_KIND_SETTINGS);
    }
    return ok;
}

/* NULL if the scheme is none of the built-in ones. */
static const char *builtin_name(const Scheme *scheme) {
    for (size_t i = 0; i < scheme_builtin_count(); i++) {
        Error ignored;
        Scheme *builtin = scheme_load(scheme_builtin_name(i), &ignored);
        bool same = builtin && scheme_fingerprint(builtin) == scheme_fingerprint(scheme);
        scheme_free(builtin);
        if (same)
            return scheme_builtin_name(i);
    }
    return NULL;
}

static void write_key(FILE *stream, const Setting *setting, const void *owner, bool explain) {
    SettingText value;
    if (!setting_format(setting, owner, &value))
        return;
    /* An absolute path stays valid when the file is read from another folder. */
    char path[PATH_MAX];
    if (is_path(setting, value.text) && realpath(value.text, path))
        value.text = path;
    if (explain)
        fprintf(stream, "# %s: %s\n", setting->key.value_name ? setting->key.value_name : "yes|no",
                setting->key.help);
    keyfile_write(stream, setting->key.name, value.text);
}

static void write_view(FILE *stream, const ViewSpec *view, bool explain) {
    fputs("\n[view]\n", stream);
    if (explain)
        fputs("# One such section for each view. `seecube render --view list` names the kinds.\n",
              stream);
    keyfile_write(stream, "kind", view->automatic ? "" : view->kind->name);
    for (size_t i = 0; i < settings_key_count(); i++) {
        const Setting *setting = setting_at(i);
        if (setting->key.group == SETTINGS_VIEW &&
            (!setting->view_use || (setting->view_use & view->kind->uses)))
            write_key(stream, setting, view, explain);
    }
}

static void write_settings(const Settings *settings, FILE *stream) {
    const char *colors = builtin_name(settings->scheme);
    bool is_default = colors == scheme_builtin_name(0) && !settings->scheme_is_chosen;
    fprintf(stream,
            "# Seecube settings, for --config. An empty value stands for the default.\n"
            "# A TIME is a number with s, ms, us or ns, a percentage, or end.\n"
            "version = %d\n",
            SETTINGS_VERSION);
    for (size_t s = 0; sections[s].group != SETTINGS_VIEW; s++) {
        fprintf(stream, "\n[%s]\n", sections[s].name);
        for (size_t i = 0; i < settings_key_count(); i++)
            if (setting_at(i)->key.group == sections[s].group)
                write_key(stream, setting_at(i), settings, true);
        if (sections[s].group == SETTINGS_PICTURE) {
            fprintf(stream,
                    "# SCHEME: a built-in colour scheme or a colour file; sections named [%s*] "
                    "change it\n",
                    color_prefix);
            keyfile_write(stream, "colors", colors && !is_default ? colors : "");
        }
    }
    for (size_t i = 0; i < settings->view_count; i++)
        write_view(stream, &settings->views[i], i == 0);
    if (!colors) {
        fputc('\n', stream);
        scheme_write(settings->scheme, color_prefix, stream);
    }
}

bool settings_save(const Settings *settings, const char *path, Error *error) {
    Output *output = output_open_as(path, FILE_KIND_SETTINGS, error);
    if (!output)
        return false;
    write_settings(settings, output_stream(output));
    return output_commit(output, error);
}
