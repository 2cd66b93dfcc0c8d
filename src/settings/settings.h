/* Settings: every choice that shapes a result. One table of keys (keys.c) serves the command line,
 * where `key` is `--key`, the settings file and the window. */
#ifndef SEECUBE_SETTINGS_SETTINGS_H
#define SEECUBE_SETTINGS_SETTINGS_H

#include "color/scheme.h"
#include "settings/speed.h"
#include "views/view.h"

/* The second side of a comparison. A NULL field means the same as on the first side. */
typedef struct {
    char *trace, *topology, *placement, *machine, *routes, *host_names;
    double bandwidth; /* in bytes a second; 0 if it is not given */
    TimeSpec latency;
    bool predict;          /* it is the first side's run as predicted under these options */
    bool better_placement; /* it is predicted, on the best placement that a search finds */
} VersusOptions;

/* What makes a picture a figure for a paper or a slide. */
typedef struct {
    char *title;    /* NULL for one that is made from the trace's name */
    char *names[2]; /* of the sides; the same */
    bool no_header, no_clock;
    bool light;           /* the colours are turned into ones for white paper */
    double width, height; /* on paper, in millimetres; 0 if unset */
    double text_size;     /* on paper, in points; 0 if unset */
} FigureOptions;

/* It owns all that it points to. */
typedef struct {
    /* Which trace is read, if the command line names none, and how. */
    char **traces; /* the paths of its files or folders */
    size_t trace_count;
    bool keep_clocks;
    bool lenient;
    char *description; /* the path of a trace description, or NULL */

    ModelOptions model;
    VersusOptions versus;

    /* What is shown. */
    ViewSpec *views; /* at least one */
    size_t view_count, view_capacity;
    Scheme *scheme;
    bool scheme_is_chosen;       /* by an option or a file, even if it is the default one */
    TimeSpec at;                 /* the time to show; unset: a busy moment */
    TimeSpec window;             /* the averaging window; unset: 1/100 of the trace */
    uint32_t round;              /* the round to show, from 1, in place of those two; or 0 */
    TimeSpec zoom_from, zoom_to; /* the range on time axes and of the loop; unset: all */
    int width, height;           /* of exported pictures, in pixels */
    double text_scale;
    bool critical_path; /* draw it */
    char *select;       /* the selection, as selection.h writes it; or NULL */
    FigureOptions figure;

    /* How it plays. */
    SpeedSpec speed;
    bool loop;
    char *breakpoints; /* conditions separated by semicolons, or NULL */
    bool full_screen;

    /* The talk: see scenes.h. */
    struct NamedScene *scenes;
    size_t scene_count, scene_capacity;
    size_t scene_shown; /* the number of the one that was last applied, from 1; or 0 */

    /* Set by settings_find_round. They mean nothing while `round` is 0. */
    size_t round_count;
    Nanos round_window;
} Settings;

typedef struct NamedScene {
    char *name;        /* unique, whatever the case of its letters */
    Settings settings; /* with no scenes of their own */
} NamedScene;

bool settings_init(Settings *settings, Error *error);
bool settings_copy(Settings *copy, const Settings *settings, Error *error);
void settings_free(Settings *settings);

/* The paths are copied. The settings are unchanged on failure. */
bool settings_set_traces(Settings *settings, const char *const *paths, size_t count, Error *error);

/* The first swaps their scenes. The second also gives `settings` what else lasts from scene to
 * scene: full screen, and the sizes of text and pictures. */
void settings_take_scenes(Settings *settings, Settings *former);
void settings_take_talk(Settings *settings, Settings *former);

bool settings_add_view(Settings *settings, ViewSpec view, Error *error);
void settings_remove_view(Settings *settings, size_t position);

typedef enum {
    SETTINGS_READING = 1 << 0,
    SETTINGS_MODEL = 1 << 1,
    SETTINGS_TIME = 1 << 2,
    SETTINGS_PICTURE = 1 << 3,
    SETTINGS_VIEW = 1 << 4, /* of one view; as an option, of all */
    SETTINGS_PLAY = 1 << 5,
    SETTINGS_VERSUS = 1 << 6,
    SETTINGS_FIGURE = 1 << 7,
    SETTINGS_ALL = (1 << 8) - 1,
} SettingsGroup;

typedef struct {
    const char *name;
    const char *value_name; /* for help; NULL for a flag, which takes yes or no in a file */
    const char *help;
    SettingsGroup group;
} SettingsKey;

size_t settings_key_count(void);
const SettingsKey *settings_key_at(size_t position);

/* Sets a key from text; "" restores its default. A bad key or value is a usage error. */
bool settings_set(Settings *settings, const char *key, const char *value, Error *error);

/* The same for one view, with a key of SETTINGS_VIEW. */
bool settings_set_view(ViewSpec *view, const char *key, const char *value, Error *error);

/* Whether they have the same values for the keys of these groups, other than SETTINGS_VIEW. */
bool settings_agree(const Settings *one, const Settings *other, unsigned groups);

/* Whether a path that is given in place of a trace is taken for a settings file. */
bool settings_is_file_name(const char *path);

/* Whether only the scenes name a trace, so that the first is shown at once. */
static inline bool settings_begin_with_scene(const Settings *settings) {
    return settings->trace_count == 0 && settings->scene_count > 0;
}

/* Applies a file on top of the settings. They are unchanged on failure. */
bool settings_load(Settings *settings, const char *path, Error *error);
bool settings_save(const Settings *settings, const char *path, Error *error);

/* If the settings name a round, sets their time to it, and the averaging window to its length. That
 * may read the whole trace. A round that the trace lacks is a usage error. */
bool settings_find_round(Settings *settings, const Index *index, const Progress *progress,
                         Error *error);

/* "round 3 of 6" after settings_find_round, or "". */
ShortText settings_round_text(const Settings *settings);

/* The time to show, the averaging window and the zoomed range, with defaults and percentages
 * resolved for this index's trace. */
Nanos settings_time(const Settings *settings, const Index *index);
Nanos settings_window(const Settings *settings, const Index *index);
TimeRange settings_range(const Settings *settings, const Index *index);

#endif
