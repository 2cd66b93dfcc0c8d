/* Reads and writes each kind of value that a setting can have. `field` points to the setting's
 * field, whose type the table in keys.c matches with these functions. */
#ifndef SEECUBE_SETTINGS_VALUES_H
#define SEECUBE_SETTINGS_VALUES_H

#include "settings/settings.h"

/* A value as text. */
typedef struct {
    const char *text; /* in `buffer`, in the settings, or static */
    char buffer[2 * sizeof(ShortText)];
} SettingText;

bool value_parse_text(void *field, const char *value, Error *error);
void value_format_text(const void *field, SettingText *text);
bool value_parse_selection(void *field, const char *value, Error *error);
bool value_parse_time(void *field, const char *value, Error *error);
bool value_parse_moment(void *field, const char *value, Error *error);
bool value_parse_round(void *field, const char *value, Error *error);
void value_format_round(const void *field, SettingText *text);
bool value_parse_length(void *field, const char *value, Error *error);
void value_format_time(const void *field, SettingText *text);
bool value_parse_speed(void *field, const char *value, Error *error);
void value_format_speed(const void *field, SettingText *text);
bool value_parse_bandwidth(void *field, const char *value, Error *error);
void value_format_bandwidth(const void *field, SettingText *text);
bool value_parse_latency(void *field, const char *value, Error *error);
bool value_parse_text_scale(void *field, const char *value, Error *error);
bool value_parse_zoom(void *field, const char *value, Error *error);
bool value_parse_centre(void *field, const char *value, Error *error);
bool value_parse_tile_size(void *field, const char *value, Error *error);
void value_format_real(const void *field, SettingText *text);
bool value_parse_millimetres(void *field, const char *value, Error *error);
bool value_parse_points(void *field, const char *value, Error *error);
void value_format_millimetres(const void *field, SettingText *text);
void value_format_points(const void *field, SettingText *text);
bool value_parse_size(void *field, const char *value, Error *error);
void value_format_size(const void *field, SettingText *text);
bool value_parse_flag(void *field, const char *value, Error *error);
void value_format_flag(const void *field, SettingText *text);
bool value_parse_node(void *field, const char *value, Error *error);
bool value_parse_channel(void *field, const char *value, Error *error);
bool value_parse_pair(void *field, const char *value, Error *error);
void value_format_parameter(const void *field, SettingText *text);
bool value_parse_subject(void *field, const char *value, Error *error);
void value_format_subject(const void *field, SettingText *text);
bool value_parse_colors(void *field, const char *value, Error *error);

#endif
