/* The state of the window, and how its parts learn of changes. Code that changes the App calls
 * app_changed. When the toolkit is next idle, the sampler is moved to the clock's time, and each
 * watcher of those changes is called once, however many there were.
 *
 * The App does not know its parts: it reaches them only through watchers and the hooks below. The
 * folders of ui/ depend on one another in this order: widgets, the App, controllers, picture,
 * color_editor, dialogs, panels, main_window. */
#ifndef SEECUBE_UI_APP_H
#define SEECUBE_UI_APP_H

#include "analysis/waits/waits.h"
#include "query/sampler.h"
#include "replay/breakpoints.h"
#include "replay/versus.h"
#include "session/session.h"
#include "ui/job.h"
#include "ui/widgets/surface.h"
#include "ui/widgets/tip.h"

typedef enum {
    CHANGED_TRACE = 1 << 0, /* another trace, another model of it, or more of a live one */
    CHANGED_TIME = 1 << 1,  /* the clock or the window */
    CHANGED_PLAY = 1 << 2,  /* playing, the direction, the speed or the loop */
    CHANGED_RANGE = 1 << 3, /* the range of time that is zoomed to, or is being picked */
    CHANGED_VIEWS = 1 << 4, /* any view's settings, which views there are, or the current one */
    CHANGED_COLORS = 1 << 5,
    CHANGED_SELECTION = 1 << 6,
    CHANGED_LAYOUT = 1 << 7,  /* which panels are shown, or the size of text */
    CHANGED_JOB = 1 << 8,     /* the background job, or the notice */
    CHANGED_WINDOWS = 1 << 9, /* a dialog or a menu came or went, or a picture was exposed */
    CHANGED_OPENED = 1 << 10, /* like CHANGED_TRACE, except when a live trace grows */
    CHANGED_ALL = (1 << 11) - 1,

    /* What a picture of the views depends on. */
    CHANGED_PICTURE = CHANGED_TRACE | CHANGED_TIME | CHANGED_RANGE | CHANGED_VIEWS |
                      CHANGED_COLORS | CHANGED_SELECTION,
} AppChange;

typedef struct App App;

typedef struct {
    Widget owner; /* NULL in a free slot */
    unsigned changes;
    void (*notify)(void *context, unsigned changes);
    void *context;
} Watcher;

/* The right side of a comparison. It owns what it points to, and is zeroed if there is none. */
typedef struct {
    Versus *versus;
    Sampler *sampler; /* at the same time as the app's */
    EventReader *events;
    MessageReader *messages;
    Target selection;
} SecondSide;

typedef struct {
    bool side, log, answers;
} ShownPanels;

/* It owns all that it points to, except the settings. */
struct App {
    XtAppContext toolkit;
    Widget shell;
    Skin skin;
    Tip *tip;
    Worker *worker;
    const struct Action *actions; /* static */
    size_t action_count;

    /* The private state of some parts. Each is NULL until its part sets it. */
    struct PictureArea *pictures; /* a linked list */
    struct ViewWindow *detached;  /* a linked list */
    struct Answers *answers;
    struct ColorEditor *color_editor;
    struct Keeper *keeper;
    struct ExportChoices *export_choices;
    struct Follower *follower; /* set while a live run is followed */

    Settings *settings;
    Replay *replay; /* NULL until a trace has opened, as are the sampler and the readers */
    char **paths;   /* what the replay was read from */
    size_t path_count;
    bool description_is_local; /* it came with the open trace, and does not suit another */
    Sampler *sampler;          /* at the clock's time whenever watchers are called */
    EventReader *events; /* any part may move these two; sharing them keeps their caches warm */
    MessageReader *messages;
    enum { PAIRS_IDLE, PAIRS_RUNNING, PAIRS_FAILED } pairs; /* the job that indexes pairs */
    SecondSide second;
    Breakpoints breakpoints;
    Sequencer sequencer;
    bool untouched;      /* the clock has not moved since the trace opened, so play starts over */
    bool held;           /* the user has paused a live run at its latest time */
    bool fitted;         /* the range and the averaging window were chosen to fit the traffic */
    TimeRange traffic;   /* if so, that range */
    bool counting;       /* views of load show the messages in flight instead, until play resumes */
    size_t current_view; /* a position in the settings' views */
    bool maximized;      /* the main picture shows only the view at `maximized_view` */
    size_t maximized_view;
    Target selection;
    bool picking; /* the user is dragging out a range of time, which is `picked` so far */
    TimeRange picked;
    bool show_panel, show_log, show_answers;
    ShownPanels before_full_screen;
    WindowSizes sizes; /* as the user left them; the layout limits them to the room that it has */
    char notice[256];  /* a message for the status line, such as "Saved a.png" */
    char *folder;      /* where file choosers start; may be NULL */

    /* The talk. Its scenes are in the settings. */
    char *talk_path;        /* the settings file that has them, or NULL */
    bool scenes_unsaved;    /* they have changed since that was read or written */
    size_t wanted_scene;    /* the position of the one to show if the user agrees */
    size_t wanted_example;  /* the same for a talk among the examples */
    Handler replace_scenes; /* to call if the user agrees to lose the changes */
    int round_direction;    /* of the step to take once the rounds are found */

    XtWorkProc refresh; /* gets the App when idle after a change; calls app_notify_watchers */
    bool (*explain_error)(App *app, const Error *error); /* true if it has told the user */
    /* The colour editor sets these two. The first calls `proceed` if unsaved edits may be lost. */
    void (*guard_colors)(App *app, Handler proceed, void *context);
    void (*on_colors_saved)(App *app);
    bool (*keep_colors)(App *app); /* true if unsaved edits will be there at the next start */
    const char *wanted_scheme;     /* static: the built-in scheme to load if the user agrees */

    unsigned pending; /* changes that watchers have not seen */
    XtWorkProcId refresh_id;
    XtIntervalId frame_timer, notice_timer;
    Nanos next_frame; /* on the wall clock */
    Watcher *watchers;
    size_t watcher_count;
    bool lost_file_shown; /* the dialog of lost_file.c is open */
    bool quitting;
    Error failure; /* why the program ends, unless its kind is ERROR_NONE */
};

/* Registers the app for app_of. Its shell must exist. */
void app_attach(App *app);
void app_detach(App *app);
App *app_of(Widget widget);

/* `changes` are AppChange flags. */
void app_changed(App *app, unsigned changes);
void app_notify_watchers(App *app);

/* Calls `notify` now, and after any of `changes` for as long as `owner` lives. */
void app_watch(Widget owner, unsigned changes, void (*notify)(void *context, unsigned changes),
               void *context);
void app_redraw_on(Surface *surface, unsigned changes);

bool app_is_busy(const App *app);     /* a background job is running */
bool app_trace_grows(const App *app); /* the open trace is a snapshot of an unfinished run */
ViewSpec *app_view(const App *app);   /* the current view */

/* These need an open trace. */
const Index *app_index(const App *app);
const Model *app_model(const App *app);
Timing app_timing(const App *app);

/* Takes ownership of `scheme`, and applies it to every view. */
void app_set_scheme(App *app, Scheme *scheme);

/* Calls `proceed` at once, or after the user has agreed to lose unsaved colour edits. */
void app_before_losing_colors(App *app, Handler proceed, void *context);

/* Selects an object on side 0, or on side 1 of a comparison. If both sides have the same network,
 * anything but a message is selected on both. */
void app_select(App *app, size_t side, Target target);

/* Shows a message in the status line for a few seconds. */
void app_notice(App *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shows an error in a dialog. A cancellation gets only a notice. */
void app_show_error(App *app, const char *title, const Error *error);

/* Asks first if a file is being written, or unsaved colour edits cannot be kept. */
void app_quit(App *app);

#endif
