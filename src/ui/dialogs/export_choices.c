#include "ui/dialogs/export_choices.h"

#include "export/frame_files.h"
#include "formats/filename.h"
#include "settings/keys.h"
#include "settings/selection.h"
#include "text/notation.h"
#include "ui/controllers/answers.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/views.h"
#include "ui/sides.h"

#include <string.h>

const char *const export_field_labels[EXPORT_FIELD_COUNT] = {
    [EXPORT_PATH] = "File",
    [EXPORT_SIZE] = "Pixels",
    [EXPORT_FROM] = "From",
    [EXPORT_TO] = "To",
    [EXPORT_FRAMES] = "Frames",
    [EXPORT_LENGTH] = "Length",
    [EXPORT_SPEED] = "Speed",
    [EXPORT_TEXT_SIZE] = "Text size",
    [EXPORT_WIDTH] = "Width",
    [EXPORT_HEIGHT] = "Height",
    [EXPORT_TITLE] = "Title",
    [EXPORT_NAME] = "Left name",
    [EXPORT_VERSUS_NAME] = "Right name",
    [EXPORT_NO_HEADER] = "No header",
    [EXPORT_NO_CLOCK] = "No clock",
    [EXPORT_LIGHT] = "Light colours, for print",
    [EXPORT_SELECTION] = "The selection and its route",
    [EXPORT_ONLY_CURRENT] = "Only the current view",
};

/* The settings keys of the fields that have one. */
static const char *const keys[EXPORT_FIELD_COUNT] = {
    [EXPORT_SIZE] = "size",
    [EXPORT_TEXT_SIZE] = "text-size",
    [EXPORT_WIDTH] = "width",
    [EXPORT_HEIGHT] = "height",
    [EXPORT_TITLE] = "title",
    [EXPORT_NAME] = "name",
    [EXPORT_VERSUS_NAME] = "versus-name",
    [EXPORT_NO_HEADER] = "no-header",
    [EXPORT_NO_CLOCK] = "no-clock",
    [EXPORT_LIGHT] = "light",
};

static const char number_place[] = "-%04d", per_second[] = "/s";

static EntryText entry_text(const char *text) {
    EntryText entry;
    utf8_clean(span_of(text), entry.text, sizeof entry.text);
    return entry;
}

static EntryText time_text(Nanos time) {
    return entry_text(time_spec_text((TimeSpec){TIME_ABSOLUTE, time}).text);
}

/* Trace time in each second of film. */
static EntryText speed_text(ShortText time) {
    EntryText entry = entry_text(time.text);
    text_append(entry.text, sizeof entry.text, "%s", per_second);
    return entry;
}

static bool is_on(const ExportChoices *choices, ExportField field) {
    return strcmp(choices->values[field].text, "yes") == 0;
}

static EntryText window_value(const App *app, ExportField field) {
    SettingText value;
    Error ignored;
    if (keys[field] && setting_format(setting_find(keys[field], &ignored), app->settings, &value))
        return entry_text(value.text);
    switch (field) {
    case EXPORT_PATH:
        return entry_text("seecube.png");
    case EXPORT_FROM:
        return time_text(app->sequencer.range.from);
    case EXPORT_TO:
        return time_text(app->sequencer.range.to);
    case EXPORT_FRAMES:
        return entry_text("30");
    case EXPORT_LENGTH:
        return entry_text("");
    case EXPORT_SPEED:
        return speed_text(time_spec_text((TimeSpec){TIME_ABSOLUTE, app->sequencer.speed}));
    default:
        return entry_text(field == EXPORT_SELECTION && app->settings->select ? "yes" : "no");
    }
}

ExportChoices *export_choices_recall(App *app) {
    if (!app->export_choices)
        app->export_choices = widget_state(app->shell, sizeof(ExportChoices), NULL);
    ExportChoices *choices = app->export_choices;
    EntryText titles = {""};
    for (size_t side = 0; side < side_count(app); side++)
        text_append(titles.text, sizeof titles.text, "%s\n", side_get(app, side).title);
    bool other_trace = strcmp(choices->titles.text, titles.text) != 0;
    choices->titles = titles;
    for (ExportField field = 0; field < EXPORT_FIELD_COUNT; field++) {
        EntryText value = window_value(app, field);
        bool is_name = field >= EXPORT_TITLE && field <= EXPORT_VERSUS_NAME;
        if (strcmp(value.text, choices->defaults[field].text) != 0 || (is_name && other_trace))
            choices->values[field] = choices->defaults[field] = value;
    }
    export_choices_match_pace(app, choices);
    return choices;
}

/* The file's name */

static const char *ending_of(int format) {
    return format == EXPORT_MP4   ? ".mp4"
           : format == EXPORT_GIF ? ".gif"
                                  : picture_formats[format].ending;
}

/* EXPORT_FORMAT_COUNT if the ending is not known. */
static int format_of(const char *path) {
    int format = 0;
    while (format < EXPORT_FORMAT_COUNT && !filename_ends_with(path, ending_of(format)))
        format++;
    return format;
}

void export_choices_follow_name(ExportChoices *choices) {
    const char *path = choices->values[EXPORT_PATH].text;
    if (format_of(path) == EXPORT_FORMAT_COUNT)
        return;
    choices->format = format_of(path);
    choices->kind = choices->format >= EXPORT_MP4 ? EXPORT_FILM
                    : export_is_sequence(path)    ? EXPORT_SEQUENCE
                                                  : EXPORT_PICTURE;
}

/* Takes out each place for a frame's number, with the dash before it. */
static void remove_number_places(char *name) {
    for (char *at = name; frame_files_is_pattern(name) && (at = strchr(at, '%'));) {
        const char *end = at + 1 + strspn(at + 1, "0123456789");
        if (*end != 'd') {
            at += at[1] == '%' ? 2 : 1;
            continue;
        }
        at -= at > name && at[-1] == '-';
        memmove(at, end + 1, strlen(end + 1) + 1);
    }
}

static EntryText fitted_name(const ExportChoices *choices) {
    EntryText path = choices->values[EXPORT_PATH];
    if (format_of(path.text) < EXPORT_FORMAT_COUNT)
        *strrchr(path.text, '.') = '\0';
    if (choices->kind != EXPORT_SEQUENCE)
        remove_number_places(path.text);
    if (!filename_base(path.text)[0])
        text_append(path.text, sizeof path.text, "seecube");
    if (choices->kind == EXPORT_SEQUENCE && !frame_files_is_pattern(path.text))
        text_append(path.text, sizeof path.text, "%s", number_place);
    text_append(path.text, sizeof path.text, "%s", ending_of(choices->format));
    return path;
}

void export_choices_rename(ExportChoices *choices) {
    choices->values[EXPORT_PATH] = fitted_name(choices);
}

/* Times */

static bool blame(ExportField field, Error *error) {
    error_prefix(error, "%s", export_field_labels[field]);
    return false;
}

static bool read_range(const App *app, const ExportChoices *choices, TimeRange *range,
                       Error *error) {
    if (!playback_parse_time(app, choices->values[EXPORT_FROM].text, &range->from, error))
        return blame(EXPORT_FROM, error);
    if (!playback_parse_time(app, choices->values[EXPORT_TO].text, &range->to, error))
        return blame(EXPORT_TO, error);
    return range->from <= range->to || FAIL(error, "The range ends before it begins.");
}

/* The length or the speed, whichever rules. */
static bool read_pace(const ExportChoices *choices, TimeRange range, Nanos *pace, Error *error) {
    ExportField field = choices->by_length ? EXPORT_LENGTH : EXPORT_SPEED;
    Span text = span_of(choices->values[field].text);
    if (field == EXPORT_SPEED) {
        SpeedSpec speed;
        if (!speed_parse(text, &speed, error))
            return blame(field, error);
        *pace = speed_resolve(speed, sequencer_default_speed(range));
        return true;
    }
    return (nanos_parse(text, pace, error) && (*pace > 0 || FAIL(error, "it must be above 0"))) ||
           blame(field, error);
}

void export_choices_match_pace(const App *app, ExportChoices *choices) {
    TimeRange range;
    Nanos pace = 0;
    Error ignored;
    if (!read_range(app, choices, &range, &ignored) || !read_pace(choices, range, &pace, &ignored))
        return;
    ShortText other = nanos_brief(nanos_scale(range.to - range.from, NANOS_PER_SECOND, pace));
    if (choices->by_length)
        choices->values[EXPORT_SPEED] = speed_text(other);
    else
        choices->values[EXPORT_LENGTH] = entry_text(other.text);
}

static bool read_times(const App *app, const ExportChoices *choices, ExportRequest *request,
                       Error *error) {
    request->times = (TimeRange){app->sequencer.time, app->sequencer.time};
    request->frame_count = 1;
    if (choices->kind == EXPORT_PICTURE)
        return true;
    if (!read_range(app, choices, &request->times, error))
        return false;
    int64_t count = 0;
    if (choices->kind == EXPORT_SEQUENCE) {
        if (!notation_parse_integer(span_of(choices->values[EXPORT_FRAMES].text), 1,
                                    EXPORT_MOST_FRAMES, &count, error))
            return blame(EXPORT_FRAMES, error);
        request->frame_count = (uint32_t)count;
        return true;
    }
    Nanos pace = 0;
    if (!read_pace(choices, request->times, &pace, error))
        return false;
    request->frame_count =
        choices->by_length
            ? export_film_frames((TimeRange){0, pace}, NANOS_PER_SECOND, EXPORT_FRAME_RATE)
            : export_film_frames(request->times, pace, EXPORT_FRAME_RATE);
    return true;
}

/* Settings */

/* A film has no size on paper, though the last figure's is remembered. */
static bool applies(const ExportChoices *choices, ExportField field) {
    return choices->kind != EXPORT_FILM || (field != EXPORT_WIDTH && field != EXPORT_HEIGHT);
}

static bool set_keys(const ExportChoices *choices, Settings *settings, Error *error) {
    for (ExportField field = 0; field < EXPORT_FIELD_COUNT; field++)
        if (keys[field] && applies(choices, field) &&
            !settings_set(settings, keys[field], choices->values[field].text, error))
            return blame(field, error);
    return true;
}

bool export_plan_make(const App *app, const ExportChoices *choices, ExportPlan *plan,
                      Error *error) {
    const char *path = choices->values[EXPORT_PATH].text;
    *plan = (ExportPlan){.path = strchr(filename_base(path), '.') ? choices->values[EXPORT_PATH]
                                                                  : fitted_name(choices)};
    ExportRequest *request = &plan->request;
    *request = (ExportRequest){app_index(app), app->replay->title, &plan->settings, plan->path.text,
                               .versus = app->second.versus};
    for (size_t side = 0; side < side_count(app); side++) {
        request->critical_paths[side] = answers_side_path(app, side);
        if (is_on(choices, EXPORT_SELECTION))
            request->selections[side] = *side_get(app, side).selection;
    }
    if (!settings_copy(&plan->settings, app->settings, error) ||
        !set_keys(choices, &plan->settings, error))
        return false;
    if (!applies(choices, EXPORT_WIDTH))
        plan->settings.figure.width = plan->settings.figure.height = 0;
    views_keep_shown(app, &plan->settings);
    if (is_on(choices, EXPORT_ONLY_CURRENT)) {
        plan->settings.views[0] = *app_view(app);
        plan->settings.view_count = 1;
    }
    return read_times(app, choices, request, error);
}

bool export_choices_store(App *app, const ExportChoices *choices, Error *error) {
    AppSide side = side_get(app, side_selected(app));
    SelectionText selection = selection_text(side.selection, side.index);
    app_changed(app, CHANGED_VIEWS); /* the window shows the title and the names too */
    return set_keys(choices, app->settings, error) &&
           settings_set(app->settings, "select",
                        is_on(choices, EXPORT_SELECTION) ? selection.text : "", error);
}
