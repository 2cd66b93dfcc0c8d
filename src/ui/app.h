/* The state of the window, and how its parts learn of changes. Whoever changes something calls
 * app_changed. When the toolkit is next idle the sampler is brought to the clock, and each part
 * that watches for such a change is called once, however many there were. */
#ifndef SEECUBE_UI_APP_H
#define SEECUBE_UI_APP_H

#include "analysis/waits/waits.h"
#include "query/sampler.h"
#include "replay/breakpoints.h"
#include "replay/versus.h"
#include "ui/job.h"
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
    CHANGED_OPENED = 1 << 10, /* as CHANGED_TRACE, but not when a live trace only grows */
    CHANGED_ALL = (1 << 11) - 1,

    /* What a picture of the views depends on. */
    CHANGED_PICTURE = CHANGED_TRACE | CHANGED_TIME | CHANGED_RANGE | CHANGED_VIEWS |
                      CHANGED_COLORS | CHANGED_SELECTION,
} Change;

typedef struct App App;

typedef struct {
    Widget owner; /* NULL in a free slot */
    unsigned changes;
    void (*notify)(void *context, unsigned changes);
    void *context;
} Watcher;

/* Zeroed, there is none. */
typedef struct {
    Versus *versus;
    Sampler *sampler; /* at the clock, as the app's is */
    Target selection;
    Waits waits; /* for its critical path */
    bool has_waits;
} SecondSide;

struct App {
    XtAppContext toolkit;
    Widget shell;
    Look look;
    Tip *tip;
    Worker *worker;
    struct PictureArea *pictures; /* two lists, kept by picture.c and detached.c */
    struct Detached *detached;
    struct Answers *answers;

    Settings *settings; /* the caller's */
    Replay *replay;     /* NULL until a trace has opened, as are the sampler and the readers */
    char **paths;       /* what the replay was read from */
    size_t path_count;
    Sampler *sampler;    /* at the clock whenever watchers are called */
    EventReader *events; /* these two are for anyone to move, and keep their caches warm */
    MessageReader *messages;
    enum { PAIRS_UNASKED, PAIRS_AWAITED, PAIRS_GIVEN_UP } pairs; /* the job that indexes them */
    struct Following *following; /* NULL unless a run is being followed */
    SecondSide second;
    Breakpoints breakpoints;
    Sequencer sequencer;
    bool untouched;    /* the clock is still where the trace opened, so play starts over */
    bool fitted;       /* the range and the averaging window were chosen to fit the traffic */
    TimeRange traffic; /* if so, that range */
    bool counting;     /* views of load show the messages in flight instead, until play goes on */

    size_t current_view;
    Target selection;
    bool picking; /* a range of time is being dragged out, and is `picked` so far */
    TimeRange picked;
    bool show_panel, show_log, show_answers;
    char notice[256]; /* a remark for the status line, such as "Saved a.png" */
    char *folder;     /* where file choosers start; may be NULL */

    /* Lets a part with unsaved colour edits ask first. It calls `go_on` if they may be lost. */
    void (*guard_colors)(App *app, Handler go_on, void *context);
    const char *wanted_scheme; /* the built-in scheme that waits for that answer */

    unsigned pending; /* changes that watchers have not seen */
    XtWorkProcId refresh;
    XtIntervalId frame_timer, notice_timer;
    Nanos next_frame; /* on the wall clock */
    Watcher *watchers;
    size_t watcher_count;

    bool telling_of_loss; /* the dialog of lost_file.c is open */
    bool quitting;
    Error failure; /* why the program ends, unless its kind is ERROR_NONE */
};

/* Registers the app for app_of; its shell must exist. */
void app_attach(App *app);
void app_detach(App *app);
App *app_of(Widget widget);

void app_changed(App *app, unsigned changes);

/* Calls `notify` after any of `changes`, for as long as `owner` lives, and once to begin with. */
void app_watch(Widget owner, unsigned changes, void (*notify)(void *context, unsigned changes),
               void *context);

/* These need an open trace. */
const Index *app_index(const App *app);
const Model *app_model(const App *app);
Timing app_timing(const App *app);

ViewSpec *app_view(const App *app); /* the current one */

/* Takes over `scheme`; every view follows. */
void app_set_scheme(App *app, Scheme *scheme);

/* Calls `go_on` at once, or once the user has agreed to lose unsaved colour edits. */
void app_before_losing_colors(App *app, Handler go_on, void *context);

void app_select(App *app, Target target);

/* Selects a row's object and seeks to its moment. `context` is the app, to suit a listing. */
void app_follow_row(void *context, const SheetRow *row);

/* Says something in the status line for a few seconds. */
void app_notice(App *app, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shows an error in a dialog, or says that the work was cancelled. */
void app_complain(App *app, const char *title, const Error *error);

/* Asks first if a file is being written, or colour edits are unsaved. */
void app_quit(App *app);

#endif
