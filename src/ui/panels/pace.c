/* Slows the updates of lists during play. */
#include "ui/parts.h"

#define READING_NANOS (NANOS_PER_SECOND / 10)

typedef struct {
    Widget widget;
    Handler update;
    void *context;
    Nanos updated; /* on the wall clock */
} Pace;

static bool is_shown(Widget widget) {
    for (; !XtIsShell(widget); widget = XtParent(widget))
        if (!XtIsManaged(widget))
            return false;
    return true;
}

static void on_change(void *context, unsigned changes) {
    Pace *pace = context;
    Nanos now = wall_clock_now();
    bool only_played = app_of(pace->widget)->sequencer.playing &&
                       !(changes & ~(unsigned)(CHANGED_TIME | CHANGED_WINDOWS | CHANGED_JOB));
    if (!is_shown(pace->widget) || (only_played && now - pace->updated < READING_NANOS))
        return;
    pace->updated = now;
    pace->update(pace->context);
}

void watch_at_reading_pace(Widget widget, unsigned changes, Handler update, void *context) {
    Pace *pace = widget_state(widget, sizeof *pace, NULL);
    *pace = (Pace){widget, update, context, 0};
    app_watch(widget, changes | CHANGED_LAYOUT, on_change, pace);
}
