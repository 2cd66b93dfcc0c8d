#include "settings/values.h"

#include "base/memory.h"
#include "base/storage/protected.h"
#include "draw/canvas.h"
#include "network/bandwidth.h"
#include "settings/selection.h"
#include "text/choice.h"
#include "text/notation.h"
#include "views/table.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 16 };

static void show(SettingText *text, const char *first, const char *separator, const char *second) {
    snprintf(text->buffer, sizeof text->buffer, "%s%s%s", first, separator, second);
    text->text = text->buffer;
}

bool value_parse_text(void *field, const char *value, Error *error) {
    return memory_replace_text(field, value[0] ? value : NULL, error);
}

void value_format_text(const void *field, SettingText *text) {
    text->text = span_of(*(char *const *)field).start;
}

bool value_parse_selection(void *field, const char *value, Error *error) {
    return selection_check(value, error) && value_parse_text(field, value, error);
}

bool value_parse_time(void *field, const char *value, Error *error) {
    if (value[0])
        return time_spec_parse(span_of(value), field, error);
    *(TimeSpec *)field = (TimeSpec){0};
    return true;
}

/* Of a time and a round, the one that is given later wins. */
bool value_parse_moment(void *field, const char *value, Error *error) {
    Settings *settings = (void *)((char *)field - offsetof(Settings, at));
    if (!value_parse_time(field, value, error))
        return false;
    settings->round = value[0] ? 0 : settings->round;
    return true;
}

bool value_parse_round(void *field, const char *value, Error *error) {
    int64_t number = 0;
    if (value[0] && !notation_parse_integer(span_of(value), 1, UINT32_MAX, &number, error))
        return FAIL_USAGE(error, "'%.80s' is not the number of a round; the first is 1", value);
    *(uint32_t *)field = (uint32_t)number;
    return true;
}

void value_format_round(const void *field, SettingText *text) {
    uint32_t number = *(const uint32_t *)field;
    show(text, number ? number_exact(number).text : "", "", "");
}

bool value_parse_length(void *field, const char *value, Error *error) {
    TimeSpec length = {0};
    if (!value_parse_time(&length, value, error))
        return false;
    if (length.kind != TIME_UNSET && length.value == 0)
        return FAIL_USAGE(error, "it must be longer than 0");
    *(TimeSpec *)field = length;
    return true;
}

void value_format_time(const void *field, SettingText *text) {
    show(text, time_spec_text(*(const TimeSpec *)field).text, "", "");
}

bool value_parse_speed(void *field, const char *value, Error *error) {
    return speed_parse(span_of(value), field, error);
}

void value_format_speed(const void *field, SettingText *text) {
    show(text, speed_spec_text(*(const SpeedSpec *)field).text, "", "");
}

bool value_parse_bandwidth(void *field, const char *value, Error *error) {
    if (value[0])
        return bandwidth_parse(span_of(value), field, error);
    *(double *)field = 0;
    return true;
}

void value_format_bandwidth(const void *field, SettingText *text) {
    double bandwidth = *(const double *)field;
    show(text, bandwidth > 0 ? bandwidth_exact(bandwidth).text : "", "", "");
}

bool value_parse_latency(void *field, const char *value, Error *error) {
    return model_parse_latency(span_of(value), field, error);
}

static bool parse_real(const char *value, double least, double most, double *real, Error *error) {
    char buffer[NOTATION_TEXT_SIZE];
    Span text = span_trim(span_of(value));
    if (most >= 1000 && !notation_resolve(&text, QUANTITY_REAL, buffer, error))
        return false;
    double parsed = 0;
    if (!number_parse_real(text, &parsed) || parsed < least || parsed > most)
        return FAIL_USAGE(error, "'%.80s' is not a number from %s to %s", value,
                          number_exact(least).text, number_exact(most).text);
    *real = parsed;
    return true;
}

bool value_parse_text_scale(void *field, const char *value, Error *error) {
    return parse_real(value, 0.25, 8, field, error);
}

bool value_parse_zoom(void *field, const char *value, Error *error) {
    return parse_real(value, 0.01, 1e7, field, error);
}

bool value_parse_centre(void *field, const char *value, Error *error) {
    return parse_real(value, -100, 100, field, error);
}

bool value_parse_tile_size(void *field, const char *value, Error *error) {
    return parse_real(value, TILE_SIZE_LEAST, TILE_SIZE_MOST, field, error);
}

void value_format_real(const void *field, SettingText *text) {
    show(text, number_exact(*(const double *)field).text, "", "");
}

/* A length on paper, in `unit`s, which a bare number has. 0 stands for none. */
static bool parse_on_paper(const char *value, const char *unit, double least, double most,
                           double *length, Error *error) {
    static const char *const units[] = {"mm", "cm", "in", "pt"};
    static const double millimetres[] = {1, 10, 25.4, 25.4 / 72};
    Span text = span_trim(span_of(value)), given = number_take_unit(&text);
    size_t from = 0, to = 0;
    double number = 0;
    if (!value[0]) {
        *length = 0;
        return true;
    }
    bool read = span_choose(span_of(unit), units, COUNT_OF(units), "unit", &to, error) &&
                span_choose(given.length ? given : span_of(unit), units, COUNT_OF(units), "unit",
                            &from, error) &&
                number_parse_real(text, &number);
    if (from != to)
        number = round(number * millimetres[from] / millimetres[to] * 1000) / 1000;
    if (!read || number < least || number > most)
        return FAIL_USAGE(error, "'%.80s' is not a length from %s%s to %s%s, in mm, cm, in or pt",
                          value, number_exact(least).text, unit, number_exact(most).text, unit);
    *length = number;
    return true;
}

bool value_parse_millimetres(void *field, const char *value, Error *error) {
    return parse_on_paper(value, "mm", 20, 2000, field, error);
}

bool value_parse_points(void *field, const char *value, Error *error) {
    return parse_on_paper(value, "pt", 3, 96, field, error);
}

static void format_on_paper(double length, const char *unit, SettingText *text) {
    show(text, length > 0 ? number_exact(length).text : "", length > 0 ? unit : "", "");
}

void value_format_millimetres(const void *field, SettingText *text) {
    format_on_paper(*(const double *)field, "mm", text);
}

void value_format_points(const void *field, SettingText *text) {
    format_on_paper(*(const double *)field, "pt", text);
}

bool value_parse_size(void *field, const char *value, Error *error) {
    const char *cross = strstr(value, "×");
    size_t split = cross ? (size_t)(cross - value) : strcspn(value, "xX");
    const char *second = value + split + (cross ? strlen("×") : value[split] != '\0');
    int64_t width = 0;
    int64_t height = 0;
    if (!notation_parse_integer((Span){value, split}, LEAST_SIDE, CANVAS_MOST_SIDE, &width,
                                error) ||
        !notation_parse_integer(span_of(second), LEAST_SIDE, CANVAS_MOST_SIDE, &height, error))
        return FAIL_USAGE(error, "'%.80s' is not a size such as 1280x720, with sides from %d to %d",
                          value, LEAST_SIDE, CANVAS_MOST_SIDE);
    Settings *settings = field;
    settings->width = (int)width;
    settings->height = (int)height;
    return true;
}

void value_format_size(const void *field, SettingText *text) {
    const Settings *settings = field;
    show(text, number_exact(settings->width).text, "x", number_exact(settings->height).text);
}

bool value_parse_flag(void *field, const char *value, Error *error) {
    return span_parse_flag(span_of(value), field, error);
}

void value_format_flag(const void *field, SettingText *text) {
    text->text = *(const bool *)field ? "yes" : "no";
}

static bool store_parameter(const Parameter *parameter, ParameterId *field) {
    if (parameter)
        *field = parameter->id;
    return parameter != NULL;
}

bool value_parse_node(void *field, const char *value, Error *error) {
    return store_parameter(parameter_find_for(OBJECT_NODE, span_of(value), error), field);
}

bool value_parse_channel(void *field, const char *value, Error *error) {
    return store_parameter(parameter_find_for(OBJECT_CHANNEL, span_of(value), error), field);
}

bool value_parse_pair(void *field, const char *value, Error *error) {
    return store_parameter(parameter_find_for(OBJECT_PAIR, span_of(value), error), field);
}

void value_format_parameter(const void *field, SettingText *text) {
    text->text = parameter_get(*(const ParameterId *)field)->name;
}

bool value_parse_subject(void *field, const char *value, Error *error) {
    ViewSpec *view = field;
    Span word = span_of(value);
    HistogramSubject subject = span_is(word, "sizes")       ? SUBJECT_SIZES
                               : span_is(word, "latencies") ? SUBJECT_LATENCIES
                                                            : SUBJECT_PARAMETER;
    if (subject == SUBJECT_PARAMETER &&
        !store_parameter(parameter_find(word, error), &view->counted))
        return FAIL_USAGE(error, "%s, sizes, latencies", error->text);
    view->subject = subject;
    return true;
}

void value_format_subject(const void *field, SettingText *text) {
    const ViewSpec *view = field;
    text->text = view->subject == SUBJECT_SIZES       ? "sizes"
                 : view->subject == SUBJECT_LATENCIES ? "latencies"
                                                      : parameter_get(view->counted)->name;
}

bool value_parse_colors(void *field, const char *value, Error *error) {
    Scheme *scheme = scheme_load(value[0] ? value : NULL, error);
    if (!scheme)
        return false;
    Settings *settings = field;
    scheme_free(settings->scheme);
    settings->scheme = scheme;
    settings->scheme_is_chosen = value[0] != '\0';
    return true;
}
