/* The settings file: sections of keys, a [view] section for each view, and, if the colours are not
 * a built-in scheme, the scheme itself in sections named [colors.*]. Each [scene] then begins a
 * copy of all that, which the sections up to the next [scene] change. */
#include "settings/keys.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "formats/filename.h"
#include "network/topology.h"
#include "settings/scenes.h"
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
    Settings talk;
    Settings *settings; /* what the entries change: the talk, or its last scene */
    const char *path;

    /* The first [view] and the first `trace` replace those that there were. */
    bool has_views, has_traces, has_colors;
} SettingsLoader;

/* A scene cannot change what depends on the room. See settings_take_talk. */
static bool is_of_the_talk(const Setting *setting) {
    const char *name = setting->key.name;
    return strcmp(name, "size") == 0 || strcmp(name, "text-scale") == 0 ||
           strcmp(name, "full-screen") == 0;
}

static bool check_colors(const SettingsLoader *loader, Error *error) {
    return !loader->has_colors || scheme_check(loader->settings->scheme, error);
}

static bool begin_scene(SettingsLoader *loader, Error *error) {
    Settings *talk = &loader->talk;
    if (!check_colors(loader, error))
        return false;
    while (loader->settings == talk && talk->scene_count > 0)
        scenes_remove(talk, talk->scene_count - 1);
    if (!scenes_insert(talk, talk->scene_count, scenes_unused_name(talk).text, talk, error))
        return false;
    loader->settings = &talk->scenes[talk->scene_count - 1].settings;
    loader->has_views = loader->has_traces = loader->has_colors = false;
    return true;
}

static bool begin_section(SettingsLoader *loader, const char *name, Error *error) {
    const char *names[COUNT_OF(sections) + 1] = {[COUNT_OF(sections)] = "scene"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        names[i] = sections[i].name;
    size_t chosen = 0;
    if (!span_choose(span_of(name), names, COUNT_OF(names), "section", &chosen, error))
        return false;
    if (chosen == COUNT_OF(sections))
        return begin_scene(loader, error);
    if (sections[chosen].group != SETTINGS_VIEW)
        return true;
    if (!loader->has_views)
        loader->settings->view_count = 0;
    loader->has_views = true;
    return settings_add_view(loader->settings, view_spec_automatic(), error);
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

static bool add_trace(SettingsLoader *loader, const char *value, Error *error) {
    Settings *settings = loader->settings;
    if (!loader->has_traces && !settings_set_traces(settings, NULL, 0, error))
        return false;
    loader->has_traces = true;
    if (!value[0])
        return true;
    char beside[PATH_MAX];
    const char *path = beside_settings(loader, value, beside);
    size_t count = settings->trace_count, capacity = count;
    if (!ARRAY_RESERVE(settings->traces, capacity, count + 1, error) ||
        !(settings->traces[count] = memory_copy_text(path, strlen(path), error)))
        return false;
    settings->trace_count++;
    protected_add(path);
    return true;
}

static bool apply_key(SettingsLoader *loader, const KeyEntry *entry, Error *error) {
    Settings *settings = loader->settings;
    if (strcmp(entry->key, "version") == 0)
        return keyfile_check_version(entry->value, SETTINGS_VERSION, "settings file", error);
    if (strcmp(entry->section, "view") == 0)
        return apply_to_view(&settings->views[settings->view_count - 1], entry, error);
    if (strcmp(entry->section, "scene") == 0 && strcmp(entry->key, "name") == 0)
        return scenes_rename(&loader->talk, loader->talk.scene_count - 1, entry->value, error);
    if (strcmp(entry->key, "trace") == 0)
        return add_trace(loader, entry->value, error);
    const Setting *setting = setting_find(entry->key, error);
    if (!setting)
        return false;
    if (settings != &loader->talk && is_of_the_talk(setting))
        return FAIL(error, "'%s' is the same in all scenes; put it above the first", entry->key);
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
        loader->has_colors = loader->settings->scheme_is_chosen = true;
        return scheme_apply(loader->settings->scheme, &inner, error);
    }
    return entry->key ? apply_key(loader, entry, error)
                      : begin_section(loader, entry->section, error);
}

bool settings_is_file_name(const char *path) {
    return filename_ends_with(path, ".conf");
}

bool settings_load(Settings *settings, const char *path, Error *error) {
    SettingsLoader loader = {.settings = &loader.talk, .path = path};
    LineReader *lines = lines_open(path, error);
    bool ok = lines && settings_copy(&loader.talk, settings, error) &&
              keyfile_read(lines, apply_entry, &loader, error);
    lines_close(lines);
    if (ok && !check_colors(&loader, error)) {
        error_locate(error, path, 0);
        ok = false;
    }
    settings_free(ok ? settings : &loader.talk);
    if (ok) {
        *settings = loader.talk;
        protected_add_as(path, FILE_KIND_SETTINGS);
    }
    return ok;
}

typedef struct {
    FILE *stream;
    char folder[PATH_MAX]; /* of the file, resolved, with a slash at its end; "" for a stream */
} SettingsWriter;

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

/* Resolves the folder that holds a path, and ends it with a slash. The last part is left out, since
 * a link in the folder of a talk moves with that folder. */
static bool resolve_folder(const char *path, char folder[PATH_MAX]) {
    char given[PATH_MAX] = "";
    text_append(given, sizeof given, "%.*s.", (int)(filename_base(path) - path), path);
    if (!realpath(given, folder))
        return false;
    text_append(folder, PATH_MAX, "%s", folder[1] ? "/" : "");
    return true;
}

/* A path within the settings file's folder is relative to it, so that the folder can be moved. Any
 * other is absolute. `setting` is NULL for a trace. */
static const char *portable_path(const SettingsWriter *writer, const Setting *setting,
                                 const char *value, char path[PATH_MAX]) {
    const char *base = filename_base(value);
    bool is_dots = strspn(base, ".") == strlen(base);
    if (access(value, F_OK) != 0 ||
        !(is_dots ? realpath(value, path) != NULL : resolve_folder(value, path)))
        return value;
    text_append(path, PATH_MAX, "%s", is_dots ? "" : base);
    size_t length = strlen(writer->folder);
    if (length > 1 && strlen(path) == length - 1 && strncmp(path, writer->folder, length - 1) == 0)
        return ".";
    if (length <= 1 || strncmp(path, writer->folder, length) != 0)
        return path;
    path[length - 2] = '.'; /* "./hosts" is a file, where "hosts" is a word */
    return path + length - (setting && !may_be_path(setting, path + length) ? 2 : 0);
}

static void write_key(const SettingsWriter *writer, const Setting *setting, const void *owner,
                      bool explain) {
    SettingText value;
    if (!setting_format(setting, owner, &value))
        return;
    char path[PATH_MAX];
    if (is_path(setting, value.text))
        value.text = portable_path(writer, setting, value.text, path);
    if (explain)
        fprintf(writer->stream, "# %s: %s\n",
                setting->key.value_name ? setting->key.value_name : "yes|no", setting->key.help);
    keyfile_write(writer->stream, setting->key.name, value.text);
}

static void write_traces(const SettingsWriter *writer, const Settings *settings) {
    char path[PATH_MAX];
    if (settings->trace_count == 0)
        keyfile_write(writer->stream, "trace", "");
    for (size_t i = 0; i < settings->trace_count; i++)
        keyfile_write(writer->stream, "trace",
                      portable_path(writer, NULL, settings->traces[i], path));
}

/* A `brief` one leaves out the defaults. */
static void write_view(const SettingsWriter *writer, const ViewSpec *view, bool explain,
                       bool brief) {
    ViewSpec plain = view_spec_automatic();
    fputs(brief ? "[view]\n" : "\n[view]\n", writer->stream);
    if (explain)
        fputs("# One such section for each view. `seecube render --view list` names the kinds.\n",
              writer->stream);
    keyfile_write(writer->stream, "kind", view->automatic ? "" : view->kind->name);
    for (size_t i = 0; i < settings_key_count(); i++) {
        const Setting *setting = setting_at(i);
        if (setting->key.group == SETTINGS_VIEW &&
            (!setting->view_use || (setting->view_use & view->kind->uses)) &&
            !(brief && setting_agrees(setting, view, &plain)))
            write_key(writer, setting, view, explain);
    }
}

static const char *colors_value(const Settings *settings, const char *builtin) {
    bool is_default = builtin == scheme_builtin_name(0) && !settings->scheme_is_chosen;
    return builtin && !is_default ? builtin : "";
}

static void write_talk(const SettingsWriter *writer, const Settings *settings) {
    FILE *stream = writer->stream;
    const char *colors = builtin_name(settings->scheme);
    fprintf(stream,
            "# Seecube settings, for --config. An empty value stands for the default.\n"
            "# A TIME is a number with s, ms, us or ns, a percentage, or end.\n"
            "version = %d\n",
            SETTINGS_VERSION);
    for (size_t s = 0; sections[s].group != SETTINGS_VIEW; s++) {
        fprintf(stream, "\n[%s]\n", sections[s].name);
        if (sections[s].group == SETTINGS_READING) {
            fputs("# PATH: the trace, unless the command line names one; a line for each file\n",
                  stream);
            write_traces(writer, settings);
        }
        for (size_t i = 0; i < settings_key_count(); i++)
            if (setting_at(i)->key.group == sections[s].group)
                write_key(writer, setting_at(i), settings, true);
        if (sections[s].group == SETTINGS_PICTURE) {
            fprintf(stream,
                    "# SCHEME: a built-in colour scheme or a colour file; sections named [%s*] "
                    "change it\n",
                    color_prefix);
            keyfile_write(stream, "colors", colors_value(settings, colors));
        }
    }
    for (size_t i = 0; i < settings->view_count; i++)
        write_view(writer, &settings->views[i], i == 0, false);
    if (!colors) {
        fputc('\n', stream);
        scheme_write(settings->scheme, color_prefix, stream);
    }
}

/* A key is left out where the scene, the talk and the defaults agree. The figure's keys need their
 * section, because one of them is also called `name`. */
static void write_scene_keys(const SettingsWriter *writer, const Settings *scene,
                             const Settings *talk, const Settings *defaults, bool of_figure) {
    const char *head = of_figure ? "[figure]\n" : "";
    for (size_t i = 0; i < settings_key_count(); i++) {
        const Setting *setting = setting_at(i);
        if (setting->key.group == SETTINGS_VIEW || is_of_the_talk(setting) ||
            (setting->key.group == SETTINGS_FIGURE) != of_figure ||
            (setting_agrees(setting, scene, talk) && setting_agrees(setting, scene, defaults)))
            continue;
        fputs(head, writer->stream);
        head = "";
        write_key(writer, setting, scene, false);
    }
}

static void write_scene(const SettingsWriter *writer, const NamedScene *named, const Settings *talk,
                        const Settings *defaults) {
    const Settings *scene = &named->settings;
    const char *colors = builtin_name(scene->scheme);
    bool inherits =
        !colors && scheme_fingerprint(scene->scheme) == scheme_fingerprint(talk->scheme);
    fputs("\n[scene]\n", writer->stream);
    keyfile_write(writer->stream, "name", named->name);
    write_traces(writer, scene);
    if (!inherits)
        keyfile_write(writer->stream, "colors", colors_value(scene, colors));
    write_scene_keys(writer, scene, talk, defaults, false);
    write_scene_keys(writer, scene, talk, defaults, true);
    for (size_t i = 0; i < scene->view_count; i++)
        write_view(writer, &scene->views[i], false, true);
    if (!colors && !inherits)
        scheme_write(scene->scheme, color_prefix, writer->stream);
}

bool settings_save(const Settings *settings, const char *path, Error *error) {
    Settings defaults;
    if (!settings_init(&defaults, error))
        return false;
    Output *output = output_open_as(path, FILE_KIND_SETTINGS, error);
    SettingsWriter writer = {output ? output_stream(output) : NULL};
    if (output_is_stream(path) || !resolve_folder(path, writer.folder))
        writer.folder[0] = '\0';
    if (output)
        write_talk(&writer, settings);
    for (size_t i = 0; output && i < settings->scene_count; i++)
        write_scene(&writer, &settings->scenes[i], settings, &defaults);
    settings_free(&defaults);
    return output && output_commit(output, error);
}
