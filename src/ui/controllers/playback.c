#include "ui/controllers/playback.h"

#include "base/minmax.h"
#include "settings/fit.h"
#include "ui/controllers/views.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"

enum { NUDGES = 100 };

static TimeSpec absolute(Nanos time) {
    return (TimeSpec){TIME_ABSOLUTE, time};
}

static void apply_speed(App *app) {
    Nanos normal = sequencer_default_speed(app->sequencer.range);
    sequencer_set_speed(&app->sequencer, speed_resolve(app->settings->speed, normal));
    app_changed(app, CHANGED_PLAY);
}

void playback_reset(App *app) {
    Sequencer *sequencer = &app->sequencer;
    const Settings *settings = app->settings;
    Timing timing = app_timing(app);
    sequencer_init(sequencer, wall_clock_system(), timing.whole);
    sequencer_set_range(sequencer, timing.range);
    apply_speed(app);
    sequencer_set_loop(sequencer, settings->loop);
    sequencer_seek(sequencer, timing.at);
    app->untouched = settings->at.kind == TIME_UNSET;
    app_changed(app, CHANGED_TIME | CHANGED_PLAY | CHANGED_RANGE);
}

void playback_fit_traffic(App *app, TrafficSpan traffic) {
    bool ends_blocked = trace_info(app->replay->trace)->flags & TRACE_ENDS_BLOCKED;
    app->fitted =
        !ends_blocked && fit_to_traffic(app->settings, app->sequencer.whole, traffic.range);
    if (!app->fitted)
        return;
    app->traffic = traffic.range;
    playback_set_range(app, traffic.range);
    sequencer_seek(&app->sequencer, traffic.busiest);
    app_notice(app, "All messages lie within %s, and so does play. Press A for the whole trace.",
               nanos_brief(traffic.range.to - traffic.range.from).text);
}

void playback_store(const App *app, Settings *settings) {
    if (app->replay && (!app->untouched || app->fitted))
        settings->at = absolute(app->sequencer.time);
}

bool playback_shows_snapshot(const App *app) {
    return app->follower && app_trace_grows(app);
}

bool playback_is_at_end(const App *app) {
    return !app->sequencer.playing && app->sequencer.time == app->sequencer.whole.to;
}

bool playback_is_at_present(const App *app) {
    return playback_shows_snapshot(app) && playback_is_at_end(app) && !app->held;
}

void playback_to_present(App *app) {
    TimeRange range = app->sequencer.range;
    Nanos present = app->sequencer.whole.to;
    if (range.to < present)
        playback_set_range(app, (TimeRange){present - (range.to - range.from), present});
    playback_seek(app, present);
}

void playback_toggle(App *app, int direction) {
    Sequencer *sequencer = &app->sequencer;
    if (direction > 0 && playback_shows_snapshot(app) && playback_is_at_end(app)) {
        app->held = !app->held;
        app_changed(app, CHANGED_PLAY);
        return;
    }
    if (sequencer->playing && (direction > 0 || sequencer->direction < 0)) {
        playback_pause(app);
        return;
    }
    if (app->untouched && direction > 0)
        sequencer_seek(sequencer, sequencer->range.from);
    app->untouched = false;
    views_return_to_load(app);
    Nanos before = sequencer->time;
    sequencer_play(sequencer, direction);
    app->breakpoints.start_seen &= sequencer->time == before;
    app_changed(app, CHANGED_PLAY | CHANGED_TIME);
}

void playback_pause(App *app) {
    if (!app->sequencer.playing)
        return;
    sequencer_pause(&app->sequencer);
    app_changed(app, CHANGED_PLAY | CHANGED_TIME);
}

void playback_seek(App *app, Nanos time) {
    app->untouched = app->breakpoints.start_seen = false;
    sequencer_seek(&app->sequencer, time);
    app_changed(app, CHANGED_TIME);
}

void playback_to_end(App *app, int direction) {
    playback_pause(app);
    if (direction > 0 && playback_shows_snapshot(app)) {
        app->held = false;
        playback_to_present(app);
        app_changed(app, CHANGED_PLAY);
        return;
    }
    playback_seek(app, direction < 0 ? app->sequencer.range.from : app->sequencer.range.to);
}

void playback_nudge(App *app, int direction) {
    TimeRange range = app->sequencer.range;
    Nanos step = (range.to - range.from) / NUDGES;
    playback_seek(app, app->sequencer.time + direction * GREATER(step, 1));
}

/* The nearest event or mark of any side within the trace's range, or NANOS_NEVER. */
static bool find_next(App *app, Nanos from, int direction, bool marks_only, Nanos *nearest) {
    TimeRange whole = app->sequencer.whole;
    *nearest = NANOS_NEVER;
    for (size_t side = 0; side < side_count(app); side++) {
        Nanos found = NANOS_NEVER;
        Error error;
        if (!trace_next_time(index_trace(side_index(app, side)), from, direction, marks_only,
                             &found, &error)) {
            app_show_error(app, "Cannot step", &error);
            return false;
        }
        if (found != NANOS_NEVER && found >= whole.from && found <= whole.to &&
            (*nearest == NANOS_NEVER || COMPARED(*nearest, found) == direction))
            *nearest = found;
    }
    return true;
}

void playback_step_event(App *app, int direction) {
    Nanos found, end = direction < 0 ? app->sequencer.whole.from : app->sequencer.whole.to;
    playback_pause(app);
    if (find_next(app, app->sequencer.time, direction, false, &found))
        playback_seek(app, found == NANOS_NEVER ? end : found);
}

void playback_step_mark(App *app, int direction) {
    Nanos found;
    if (!find_next(app, app->sequencer.time, direction, true, &found))
        return;
    if (found != NANOS_NEVER) {
        playback_pause(app);
        playback_seek(app, found);
    } else if (find_next(app, app->sequencer.whole.from - 1, 1, true, &found)) {
        app_notice(app, "%s",
                   found == NANOS_NEVER ? "This trace has no marks"
                   : direction > 0      ? "There is no later mark"
                                        : "There is no earlier mark");
    }
}

void playback_to_busiest(App *app) {
    playback_pause(app);
    TrafficSpan traffic;
    Error ignored;
    bool fitted = app->fitted && summary_traffic_span(app_index(app), &traffic, &ignored);
    Nanos busiest = fitted ? traffic.busiest : index_busiest_time(app_index(app));
    const Index *second = side_index(app, 1);
    size_t side = second && app->sequencer.time == busiest; /* the sides take turns */
    playback_seek(app, side ? index_busiest_time(second) : busiest);
    if (second)
        app_notice(app, "The busiest moment%s. Press the key again for that%s.",
                   side_phrase(app, side), side_phrase(app, !side));
}

void playback_change_speed(App *app, int direction) {
    Nanos speed = app->sequencer.speed;
    speed = direction > 0 ? LESSER(speed, NANOS_LIMIT / 2) * 2 : GREATER(speed / 2, 1);
    app->settings->speed = (SpeedSpec){.per_second = speed};
    apply_speed(app);
}

static void set_loop(App *app, bool loop) {
    app->settings->loop = loop;
    sequencer_set_loop(&app->sequencer, loop);
    app_changed(app, CHANGED_PLAY);
}

void playback_toggle_loop(App *app) {
    set_loop(app, !app->sequencer.loop);
}

void playback_set_range(App *app, TimeRange range) {
    Sequencer *sequencer = &app->sequencer;
    range = (TimeRange){GREATER(range.from, sequencer->whole.from),
                        LESSER(range.to, sequencer->whole.to)};
    if (range.from >= range.to)
        return;
    bool whole = range.from == sequencer->whole.from && range.to == sequencer->whole.to;
    app->settings->zoom_from = whole ? (TimeSpec){0} : absolute(range.from);
    app->settings->zoom_to = whole ? (TimeSpec){0} : absolute(range.to);
    sequencer_set_range(sequencer, range);
    apply_speed(app);
    app_changed(app, CHANGED_RANGE | CHANGED_TIME);
}

void playback_zoom_range(App *app, double factor, Nanos about) {
    TimeRange range = app->sequencer.range;
    Nanos slack = factor < 1; /* so that rounding cannot keep a tiny range from growing */
    playback_set_range(app,
                       (TimeRange){about - (Nanos)((double)(about - range.from) / factor) - slack,
                                   about + (Nanos)((double)(range.to - about) / factor) + slack});
}

void playback_cut_range(App *app, int direction) {
    TimeRange range = app->sequencer.range, whole = app->sequencer.whole;
    Nanos now = app->sequencer.time;
    if (direction < 0)
        playback_set_range(app, (TimeRange){now, now < range.to ? range.to : whole.to});
    else
        playback_set_range(app, (TimeRange){now > range.from ? range.from : whole.from, now});
}

void playback_whole_range(App *app) {
    if (app->fitted)
        app->settings->window = (TimeSpec){0};
    app->fitted = false;
    playback_set_range(app, app->sequencer.whole);
}

void playback_pick_range(App *app, Nanos one, Nanos other, bool done) {
    app->picking = !done;
    app->picked = (TimeRange){LESSER(one, other), GREATER(one, other)};
    app_changed(app, CHANGED_RANGE);
    if (!done || one == other)
        return;
    playback_set_range(app, app->picked);
    set_loop(app, true);
    if (app->sequencer.time < app->picked.from || app->sequencer.time > app->picked.to)
        playback_seek(app, app->picked.from);
}

bool playback_parse_time(const App *app, const char *text, Nanos *time, Error *error) {
    TimeSpec spec;
    if (!time_spec_parse(span_of(text), &spec, error))
        return false;
    *time = time_spec_resolve(spec, app_timing(app).duration, 0);
    return true;
}

static bool accept_time(void *context, const char *text, Error *error) {
    App *app = context;
    Nanos time;
    if (!playback_parse_time(app, text, &time, error))
        return false;
    playback_pause(app);
    playback_seek(app, time);
    return true;
}

void playback_ask_time(App *app) {
    dialog_prompt(app->shell,
                  (Prompt){"Go to time", "Time", time_spec_text(absolute(app->sequencer.time)).text,
                           "As 2.5ms, 40us, 30% or end.", accept_time, app});
}

static bool accept_speed(void *context, const char *text, Error *error) {
    App *app = context;
    if (!settings_set(app->settings, "speed", text, error))
        return false;
    apply_speed(app);
    return true;
}

void playback_ask_speed(App *app) {
    dialog_prompt(app->shell, (Prompt){"Speed", "1 s shows",
                                       time_spec_text(absolute(app->sequencer.speed)).text,
                                       "A time such as 5ms, where 1s is real time, or a multiple "
                                       "such as 2x. At 1x the range plays in ten seconds.",
                                       accept_speed, app});
}

static bool accept_window(void *context, const char *text, Error *error) {
    App *app = context;
    app->fitted = false;
    app->settings->round = 0;
    app_changed(app, CHANGED_TIME);
    return settings_set(app->settings, "window", text, error);
}

void playback_ask_window(App *app) {
    dialog_prompt(app->shell,
                  (Prompt){"Averaging window", "Window", time_spec_text(app->settings->window).text,
                           "Rates, fractions and load are taken over this much time, as 50us or "
                           "5%. Left empty, it is 1% of the trace.",
                           accept_window, app});
}
