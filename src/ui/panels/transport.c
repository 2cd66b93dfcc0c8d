/* The transport: the buttons of the clock, the traffic strip and the speed. */
#include "ui/parts.h"

#include "base/memory.h"
#include "ui/playing.h"
#include "ui/widgets/surface.h"

enum { BUTTON = 36, GAP = 12, SPEED_WIDTH = 76 };

typedef struct {
    App *app;
    Surface *surface;
} Speed;

static void paint_speed(void *context, Canvas *canvas) {
    const App *app = ((const Speed *)context)->app;
    const Look *look = &app->look;
    canvas_clear(canvas, look->theme.panel);
    if (!app->replay)
        return;
    TextStyle value = look_text(look, look->theme.text);
    value.align = ALIGN_CENTRE;
    TextStyle caption = value;
    caption.color = look->theme.faint_text;
    caption.size *= 0.85;
    double x = canvas->width / 2.0, y = canvas->height / 2.0;
    typeface_draw(look->typeface, canvas, (Point){x, y - 9 * look->scale}, &caption, "1 s shows");
    typeface_draw(look->typeface, canvas, (Point){x, y + 8 * look->scale}, &value,
                  nanos_brief(app->sequencer.speed).text);
}

static void point_at_speed(void *context, const Pointer *pointer) {
    App *app = ((Speed *)context)->app;
    if (app->replay && pointer->action == POINTER_WHEEL)
        playing_change_speed(app, pointer->notches);
    else if (app->replay && pointer->action == POINTER_CLICK)
        playing_ask_speed(app);
}

static void on_speed_change(void *context, unsigned changes) {
    (void)changes;
    surface_redraw(((Speed *)context)->surface);
}

static Widget speed_new(Widget parent) {
    static const IconButton slower = {"slower", icon_minus, 1}, faster = {"faster", icon_plus, 1};
    Widget row = row_new(parent, 0);
    Speed *speed = widget_state(row, sizeof *speed, NULL);
    speed->app = app_of(parent);
    icon_button_new(row, &slower, BUTTON);
    speed->surface = surface_new(row, "speed", SPEED_WIDTH, BUTTON,
                                 (SurfaceClient){paint_speed, point_at_speed, speed});
    icon_button_new(row, &faster, BUTTON);
    app_watch(row, CHANGED_PLAY | CHANGED_TRACE, on_speed_change, speed);
    return row;
}

Widget transport_new(Widget parent) {
    static const IconButton buttons[] = {
        {"start", icon_to_end, -1}, {"event-back", icon_step, -1},
        {"reverse", icon_play, -1}, {"play", icon_play, 1, icon_pause, .prominent = true},
        {"event", icon_step, 1},    {"end", icon_to_end, 1},
        {"loop", icon_loop, 1},
    };
    Widget form = form_new(parent, "transport");
    form_pin(rule_new(form), "lrt", 0);
    Widget row = row_new(form, 1);
    for (size_t i = 0; i < COUNT_OF(buttons); i++)
        icon_button_new(row, &buttons[i], BUTTON);
    form_pin(row, "lt", GAP);
    Widget speed = speed_new(form);
    form_pin(speed, "rt", GAP);
    Widget strip = strip_new(form);
    form_pin(strip, "t", 7);
    form_pin(strip, "b", 0);
    form_join(strip, 'l', row, GAP);
    form_join(strip, 'r', speed, GAP);
    return form;
}
