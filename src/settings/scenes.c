#include "settings/scenes.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The count if there is none. */
static size_t position_of(const Settings *talk, const char *name) {
    size_t position = 0;
    while (position < talk->scene_count && strcasecmp(talk->scenes[position].name, name) != 0)
        position++;
    return position;
}

/* `own` is the position of the scene that is to bear the name, if it exists yet. */
static bool check_name(const Settings *talk, const char *name, size_t own, Error *error) {
    if (!name[0])
        return FAIL_USAGE(error, "a scene needs a name");
    if (strlen(name) > SCENE_NAME_MOST)
        return FAIL_USAGE(error, "a scene's name may be up to %d bytes long", SCENE_NAME_MOST);
    size_t found = position_of(talk, name);
    return found == talk->scene_count || found == own ||
           FAIL_USAGE(error, "there is already a scene named '%s'", talk->scenes[found].name);
}

static bool copy_without_scenes(Settings *copy, const Settings *settings, Error *error) {
    Settings alone = *settings; /* a shallow copy, which is not freed */
    alone.scene_count = alone.scene_shown = 0;
    return settings_copy(copy, &alone, error);
}

bool scenes_insert(Settings *talk, size_t position, const char *name, const Settings *shown,
                   Error *error) {
    if (talk->scene_count == SCENES_MOST)
        return FAIL_USAGE(error, "a settings file holds up to %d scenes", SCENES_MOST);
    NamedScene scene = {0};
    if (!check_name(talk, name, SIZE_MAX, error) ||
        !copy_without_scenes(&scene.settings, shown, error))
        return false;
    if (!memory_replace_text(&scene.name, name, error) ||
        !ARRAY_RESERVE(talk->scenes, talk->scene_capacity, talk->scene_count + 1, error)) {
        free(scene.name);
        settings_free(&scene.settings);
        return false;
    }
    memmove(talk->scenes + position + 1, talk->scenes + position,
            (talk->scene_count++ - position) * sizeof scene);
    talk->scenes[position] = scene;
    talk->scene_shown += talk->scene_shown > position;
    return true;
}

bool scenes_update(Settings *talk, size_t position, const Settings *shown, Error *error) {
    Settings copy;
    if (!copy_without_scenes(&copy, shown, error))
        return false;
    settings_free(&talk->scenes[position].settings);
    talk->scenes[position].settings = copy;
    return true;
}

bool scenes_rename(Settings *talk, size_t position, const char *name, Error *error) {
    return check_name(talk, name, position, error) &&
           memory_replace_text(&talk->scenes[position].name, name, error);
}

void scenes_remove(Settings *talk, size_t position) {
    free(talk->scenes[position].name);
    settings_free(&talk->scenes[position].settings);
    memmove(talk->scenes + position, talk->scenes + position + 1,
            (--talk->scene_count - position) * sizeof *talk->scenes);
    talk->scene_shown -= talk->scene_shown > position;
}

void scenes_swap(Settings *talk, size_t one, size_t other) {
    NamedScene kept = talk->scenes[one];
    talk->scenes[one] = talk->scenes[other];
    talk->scenes[other] = kept;
    if (talk->scene_shown == one + 1)
        talk->scene_shown = other + 1;
    else if (talk->scene_shown == other + 1)
        talk->scene_shown = one + 1;
}

bool scenes_find(const Settings *talk, const char *name, size_t *position, Error *error) {
    int64_t number = 0;
    if (talk->scene_count == 0)
        return FAIL_USAGE(error,
                          "the settings hold no scenes; name a file that does with --config");
    if ((*position = position_of(talk, name)) < talk->scene_count)
        return true;
    if (number_parse_integer(span_of(name), 1, (int64_t)talk->scene_count, &number)) {
        *position = (size_t)number - 1;
        return true;
    }
    char names[ERROR_TEXT_SIZE] = "";
    for (size_t i = 0; i < talk->scene_count; i++)
        text_append(names, sizeof names, "%s'%s'", i ? ", " : "", talk->scenes[i].name);
    return FAIL_USAGE(error, "there is no scene '%.80s'; the scenes are %s", name, names);
}

bool scenes_apply(Settings *talk, size_t position, Error *error) {
    Settings shown;
    if (!settings_copy(&shown, &talk->scenes[position].settings, error))
        return false;
    settings_take_talk(&shown, talk);
    shown.scene_shown = position + 1;
    settings_free(talk);
    *talk = shown;
    return true;
}

ShortText scenes_unused_name(const Settings *talk) {
    ShortText name;
    size_t number = talk->scene_count;
    do
        snprintf(name.text, sizeof name.text, "Scene %zu", ++number);
    while (position_of(talk, name.text) < talk->scene_count);
    return name;
}
