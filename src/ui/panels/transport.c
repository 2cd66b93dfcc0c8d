/* The playback bar: the buttons, the traffic strip and the speed. */
#include "ui/panels/panels.h"

#include "base/memory.h"
#include "ui/controllers/playback.h"
#include "ui/widgets/surface.h"

enum { BUTTON = 36, GAP = 12, SPEED_WIDTH = 76 };

static void paint_speed(void *context, Canvas *canvas) {
    const App *app = context;
    const Skin *skin = &app->skin;
    canvas_clear(canvas, skin->theme.panel);
    if (!app->replay)
        return;
    TextStyle value = skin_text(skin, skin->theme.text);
    value.align = ALIGN_CENTRE;
    TextStyle caption = value;
    caption.color = skin->theme.faint_text;
    caption.size *= 0.85;
    double x = canvas->width / 2.0, y = canvas->height / 2.0;
    typeface_draw(skin->typeface, canvas, (Point){x, y - 9 * skin->scale}, &caption, "1 s shows");
    typeface_draw(skin->typeface, canvas, (Point){x, y + 8 * skin->scale}, &value,
                  nanos_brief(app->sequencer.speed).text);
}

static void point_at_speed(void *context, const Pointer *pointer) {
    App *app = context;
    if (app->replay && pointer->action == POINTER_WHEEL)
        playback_change_speed(app, pointer->notches);
    else if (app->replay && pointer->action == POINTER_CLICK)
        playback_ask_speed(app);
}

static Widget speed_new(Widget parent) {
    static const IconButton slower = {"slower", icon_minus, 1}, faster = {"faster", icon_plus, 1};
    Widget row = row_new(parent, 0);
    icon_button_new(row, &slower, BUTTON);
    Surface *speed = surface_new(row, "speed", SPEED_WIDTH, BUTTON,
                                 (SurfaceClient){paint_speed, point_at_speed, app_of(parent)});
    icon_button_new(row, &faster, BUTTON);
    app_redraw_on(speed, CHANGED_PLAY | CHANGED_TRACE);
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
