/* The work that is done whenever the toolkit is idle after a change, and the timer of playback. */
#include "ui/main_window/main_window.h"

#include "base/minmax.h"
#include "ui/controllers/follower.h"
#include "ui/controllers/playback.h"
#include "ui/controllers/stops.h"
#include "ui/dialogs/dialogs.h"
#include "ui/widgets/dialog.h"

enum { FRAME_NANOS = 16666667, NANOS_PER_MILLISECOND = 1000000 };

static void on_frame(XtPointer context, XtIntervalId *id) {
    (void)id;
    App *app = context;
    app->frame_timer = 0;
    if (!app->sequencer.playing)
        return;
    stops_tick(app);
    app_changed(app, CHANGED_TIME | (app->sequencer.playing ? 0 : CHANGED_PLAY));
}

/* The timer is set only after a frame is shown, so slow frames cannot pile up or shut out input. */
static void schedule_frame(App *app) {
    if (!app->sequencer.playing || app->frame_timer)
        return;
    Nanos now = app->sequencer.clock.now(app->sequencer.clock.context);
    app->next_frame = CLAMPED(app->next_frame + FRAME_NANOS, now, now + FRAME_NANOS);
    unsigned long wait = (unsigned long)((app->next_frame - now) / NANOS_PER_MILLISECOND);
    app->frame_timer = XtAppAddTimeOut(app->toolkit, wait, on_frame, app);
}

static void move_sampler(App *app) {
    if (app->sequencer.playing || app->sequencer.time != app->settings->at.value)
        app->settings->round = 0;
    Nanos window = app_timing(app).window;
    if (app->sequencer.playing)
        window = sequencer_window(&app->sequencer, window);
    window = GREATER(window, follower_stride(app));
    Error error;
    if (sampler_seek(app->sampler, app->sequencer.time, window, &error) &&
        (!app->second.sampler ||
         sampler_seek(app->second.sampler, app->sequencer.time, window, &error)))
        return;
    playback_pause(app);
    if (!*dialog_newest_title())
        app_show_error(app, "Cannot show this moment", &error);
}

Boolean main_window_refresh(XtPointer context) {
    App *app = context;
    lost_file_check(app);
    if (app->replay && app->pending & (CHANGED_TRACE | CHANGED_TIME | CHANGED_PLAY))
        move_sampler(app);
    app_notify_watchers(app);
    schedule_frame(app);
    return True;
}
