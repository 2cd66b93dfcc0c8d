/* Slows the updates of lists during play. */
#include "ui/panels/panels.h"

#define INTERVAL_NANOS (NANOS_PER_SECOND / 10)

typedef struct {
    Widget widget;
    Handler update;
    void *context;
    Nanos updated; /* on the wall clock */
} Throttle;

static bool is_shown(Widget widget) {
    for (; !XtIsShell(widget); widget = XtParent(widget))
        if (!XtIsManaged(widget))
            return false;
    return true;
}

static void on_change(void *context, unsigned changes) {
    Throttle *throttle = context;
    Nanos now = wall_clock_now();
    bool only_played = app_of(throttle->widget)->sequencer.playing &&
                       !(changes & ~(unsigned)(CHANGED_TIME | CHANGED_WINDOWS | CHANGED_JOB));
    if (!is_shown(throttle->widget) || (only_played && now - throttle->updated < INTERVAL_NANOS))
        return;
    throttle->updated = now;
    throttle->update(throttle->context);
}

void watch_throttled(Widget widget, unsigned changes, Handler update, void *context) {
    Throttle *throttle = widget_state(widget, sizeof *throttle, NULL);
    *throttle = (Throttle){widget, update, context, 0};
    app_watch(widget, changes | CHANGED_LAYOUT, on_change, throttle);
}
