/* Named scenes: the steps of a talk. Each is a whole set of settings, which names its trace. They
 * belong to the settings of the talk, and are saved in the same file. */
#ifndef SEECUBE_SETTINGS_SCENES_H
#define SEECUBE_SETTINGS_SCENES_H

#include "settings/settings.h"

enum { SCENES_MOST = 1000, SCENE_NAME_MOST = 200 }; /* the second is in bytes */

/* Inserts a copy of `shown` before `position`, which may be the count. */
bool scenes_insert(Settings *talk, size_t position, const char *name, const Settings *shown,
                   Error *error);

/* Both leave the scene as it was on failure. */
bool scenes_update(Settings *talk, size_t position, const Settings *shown, Error *error);
bool scenes_rename(Settings *talk, size_t position, const char *name, Error *error);

void scenes_remove(Settings *talk, size_t position);
void scenes_swap(Settings *talk, size_t one, size_t other);

/* By its name or else by its number, from 1. Any other text is a usage error that lists them. */
bool scenes_find(const Settings *talk, const char *name, size_t *position, Error *error);

/* Makes a scene's settings those of the talk. The scenes stay, as do the sizes of text and of
 * exported pictures, which depend on the room and not on the scene. */
bool scenes_apply(Settings *talk, size_t position, Error *error);

/* "Scene 4", with the first number after the count that no scene is named by. */
ShortText scenes_unused_name(const Settings *talk);

#endif
