/* The table of settings keys, as the settings file needs it. keys.c also holds the functions of
 * settings.h that walk the table. */
#ifndef SEECUBE_SETTINGS_KEYS_H
#define SEECUBE_SETTINGS_KEYS_H

#include "settings/values.h"

/* How one kind of field is read and written. */
typedef struct {
    bool (*parse)(void *field, const char *value, Error *error);
    void (*format)(const void *field, SettingText *text); /* NULL if the file writes it itself */
    /* In place of those two: the names of a bool's or an enum's values, and its size in bytes. */
    const char *const *words;
    size_t word_count, size;
} FieldType;

typedef struct {
    SettingsKey key;
    const char *fallback; /* the default, as text */
    const FieldType *type;
    size_t offset;     /* of the field in Settings or, for SETTINGS_VIEW, in ViewSpec */
    unsigned view_use; /* the VIEW_USES_ flag under which a view's key matters */
    bool (*is_path)(const char *value); /* NULL if no value is a file's path */
} Setting;

const Setting *setting_at(size_t position);

/* An unknown name is a usage error that lists the keys. */
const Setting *setting_find(const char *name, Error *error);

/* `owner` is the Settings or, for SETTINGS_VIEW, a ViewSpec. False for a key that the file writes
 * in its own way. */
bool setting_format(const Setting *setting, const void *owner, SettingText *text);

/* Whether two owners have the same value. True for a key that the file writes in its own way. */
bool setting_agrees(const Setting *setting, const void *owner, const void *other);

#endif
