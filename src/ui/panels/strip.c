/* The traffic strip: messages in flight over the trace, with the clock and the range. */
#include "ui/panels/panels.h"

#include "base/minmax.h"
#include "query/summary.h"
#include "ui/controllers/playback.h"
#include "ui/widgets/surface.h"

#include <math.h>

enum { HEIGHT = 46, BAR_UNITS = 3, INSET_UNITS = 5 };

typedef struct {
    App *app;
    Surface *surface;
    Slice *slices; /* one for each bar, then those of the second side */
    uint32_t count;
    TimeRange extent; /* the time that they cover */
    double most;      /* the most messages in flight in any slice */
} Strip;

/* The part of the strip that is the time axis. */
static Box track_of(const Strip *strip) {
    Box box = surface_box(strip->surface);
    int inset = skin_pixels(&strip->app->skin, INSET_UNITS);
    return (Box){inset, inset, GREATER(box.width - 2 * inset, 1), box.height - 2 * inset};
}

/* The time shown: the whole trace, or only its traffic while play stays within that. */
static TimeRange extent_of(const App *app) {
    TimeRange range = app->sequencer.range, traffic = app->traffic;
    Nanos time = app->sequencer.time;
    bool within = LESSER(range.from, time) >= traffic.from && GREATER(range.to, time) <= traffic.to;
    return app->fitted && within ? traffic : app->sequencer.whole;
}

static double x_of(const Strip *strip, Nanos time) {
    TimeRange whole = extent_of(strip->app);
    Box track = track_of(strip);
    return track.x +
           track.width * (double)(time - whole.from) / (double)GREATER(whole.to - whole.from, 1);
}

static Nanos time_at(const Strip *strip, int x) {
    TimeRange whole = extent_of(strip->app);
    Box track = track_of(strip);
    return whole.from +
           nanos_scale(whole.to - whole.from, CLAMPED(x - track.x, 0, track.width), track.width);
}

static void summarise(Strip *strip, uint32_t count) {
    TimeRange extent = extent_of(strip->app);
    if (count == strip->count && extent.from == strip->extent.from && extent.to == strip->extent.to)
        return;
    strip->extent = extent;
    XtFree((char *)strip->slices);
    strip->slices = (void *)XtCalloc(2 * count, sizeof(Slice));
    strip->count = count;
    strip->most = 0;
    /* If the trace is damaged the strip stays empty. The error is shown when the clock reaches the
     * damage. */
    Error error;
    const Index *second = versus_index(strip->app->second.versus);
    if (!summary_slices(app_index(strip->app), extent, count, strip->slices, &error) ||
        (second && !summary_slices(second, extent, count, strip->slices + count, &error)))
        return;
    for (uint32_t i = 0; i < 2 * count; i++)
        strip->most = GREATER(strip->most, strip->slices[i].in_flight);
}

static void paint_bars(Strip *strip, Canvas *canvas, double cursor) {
    const Skin *skin = &strip->app->skin;
    Box track = track_of(strip);
    int pitch = GREATER(skin_pixels(skin, BAR_UNITS), 2);
    summarise(strip, (uint32_t)(track.width + pitch - 1) / (uint32_t)pitch);
    /* In a comparison the first side's bars go up from the middle, and the second's go down. */
    uint32_t sides = strip->app->second.versus ? 2 : 1;
    track.height /= (int)sides;
    for (uint32_t i = 0; i < sides * strip->count; i++) {
        const Slice *slice = &strip->slices[i];
        bool busy = slice->in_flight > 0 || slice->messages > 0;
        /* The square root keeps light traffic visible beside a burst. */
        double share = strip->most > 0 ? sqrt(slice->in_flight / strip->most) : 0;
        int height = busy ? GREATER((int)lround(share * track.height), pitch) : 1;
        int x = track.x + (int)(i % strip->count) * pitch;
        int y = track.y + track.height + (i < strip->count ? -height : 1);
        canvas_fill_box(canvas, (Box){x, y, pitch - 1, height},
                        x < cursor ? skin->theme.accent : skin->theme.faint_text,
                        x < cursor ? 0.8 : 0.55);
    }
}

static void paint_range(const Strip *strip, Canvas *canvas) {
    const App *app = strip->app;
    TimeRange range = app->picking ? app->picked : app->sequencer.range;
    if (range.from == extent_of(app).from && range.to == extent_of(app).to)
        return;
    const Theme *theme = &app->skin.theme;
    int from = (int)x_of(strip, range.from), to = (int)ceil(x_of(strip, range.to));
    int edge = skin_pixels(&app->skin, 2), height = canvas->height;
    canvas_fill_box(canvas, (Box){0, 0, from, height}, theme->panel, 0.65);
    canvas_fill_box(canvas, (Box){to, 0, canvas->width - to, height}, theme->panel, 0.65);
    canvas_fill_box(canvas, (Box){from, 0, to - from, height}, theme->accent, 0.12);
    canvas_fill_box(canvas, (Box){from - edge, 0, edge, height}, theme->accent, 1);
    canvas_fill_box(canvas, (Box){to, 0, edge, height}, theme->accent, 1);
}

static void paint(void *context, Canvas *canvas) {
    Strip *strip = context;
    const Skin *skin = &strip->app->skin;
    canvas_clear(canvas, skin->theme.panel);
    canvas_fill_rounded(canvas, (Point){0, 0}, (Point){canvas->width, canvas->height},
                        6 * skin->scale, skin->theme.background, 1);
    if (!strip->app->replay)
        return;
    double cursor = x_of(strip, strip->app->sequencer.time), knob = 4 * skin->scale;
    paint_bars(strip, canvas, cursor);
    paint_range(strip, canvas);
    canvas_line(canvas, (Point){cursor, knob}, (Point){cursor, canvas->height}, 2 * skin->scale,
                skin->theme.text, 1);
    canvas_fill_disc(canvas, (Point){cursor, knob}, knob, skin->theme.text, 1);
}

static void show_tip(const Strip *strip, const Pointer *pointer) {
    Sheet *sheet = tip_begin(strip->app->tip);
    if (pointer->action == POINTER_MOVE && strip->count > 0) {
        Box track = track_of(strip);
        uint64_t x = (uint64_t)CLAMPED(pointer->x - track.x, 0, track.width - 1);
        const Slice *slice = &strip->slices[x * strip->count / (uint64_t)track.width];
        sheet_add(sheet, ROW_STRONG, NULL, "%s · %s in flight",
                  nanos_brief(time_at(strip, pointer->x)).text,
                  number_brief(slice->in_flight).text);
        if (strip->app->second.versus)
            sheet_add(sheet, ROW_PLAIN, NULL, "Below, the right side: %s in flight",
                      number_brief(slice[strip->count].in_flight).text);
        sheet_add(sheet, ROW_FAINT, NULL, "Drag to seek, right-drag for a range");
    }
    tip_show(strip->app->tip, surface_widget(strip->surface), pointer->x, 0);
}

static void point(void *context, const Pointer *pointer) {
    const Strip *strip = context;
    App *app = strip->app;
    PointerAction action = pointer->action;
    if (!app->replay)
        return;
    show_tip(strip, pointer);
    bool ranging = pointer->button != Button1 || pointer->modifiers;
    if (action == POINTER_WHEEL)
        playback_nudge(app, -pointer->notches);
    else if (ranging && action == POINTER_CLICK)
        playback_whole_range(app);
    else if (ranging && (action == POINTER_DRAG || action == POINTER_DROP))
        playback_pick_range(app, time_at(strip, pointer->press_x), time_at(strip, pointer->x),
                            action == POINTER_DROP);
    else if (!ranging && (action == POINTER_PRESS || action == POINTER_DRAG))
        playback_seek(app, time_at(strip, pointer->x));
}

static void on_change(void *context, unsigned changes) {
    Strip *strip = context;
    if (changes & CHANGED_TRACE)
        strip->count = 0;
    surface_redraw(strip->surface);
}

static void release(void *state) {
    XtFree((char *)((Strip *)state)->slices);
}

Widget strip_new(Widget parent) {
    Strip *strip = widget_state(parent, sizeof *strip, release);
    strip->app = app_of(parent);
    strip->surface =
        surface_new(parent, "strip", 100, HEIGHT, (SurfaceClient){paint, point, strip});
    Widget widget = surface_widget(strip->surface);
    app_watch(widget, CHANGED_TRACE | CHANGED_TIME | CHANGED_RANGE, on_change, strip);
    return widget;
}
