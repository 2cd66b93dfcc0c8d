/* The colour editor's board and sliders, under the pointer and the keyboard. */
#include "ui/color_editor/parts.h"

#include "base/minmax.h"
#include "color_editor/board.h"

#include <X11/keysym.h>
#include <math.h>

typedef struct {
    Editor *editor;
    Surface *surface;
    Board board;
    bool scrolled; /* by the wheel, so the selection may be out of sight */
    bool holding;  /* a stop is held, `grab` pixels to the right of its middle */
    double grab;
} BoardPad;

static void paint_board(void *context, Canvas *canvas, bool focused) {
    BoardPad *pad = context;
    pad->board.width = canvas->width;
    pad->board.height = canvas->height;
    if (!pad->scrolled)
        board_reveal(&pad->board);
    pad->scrolled = false;
    pad_paint_well(&pad->editor->app->skin, canvas, focused);
    board_draw(&pad->board, canvas);
}

static void press_board(BoardPad *pad, const Pointer *pointer) {
    Editor *editor = pad->editor;
    ColorEdit *edit = editor_edit(editor);
    BoardHit hit = board_hit(&pad->board, pointer->x, pointer->y);
    bool done = true, left = pointer->button == Button1;
    pad->holding = false;
    if (hit.kind == HIT_SWATCH) {
        color_edit_select(edit, hit.swatch);
        done = pointer->button != Button3 || color_edit_remove(edit, &editor->failure);
    } else if (hit.kind == HIT_RAMP && left) {
        done = color_edit_add_stop(edit, board_position(&pad->board, pointer->x), &editor->failure);
    } else {
        return;
    }
    pad->holding = done && left && color_edit_selected(edit)->kind == SWATCH_STOP;
    pad->grab = pointer->x - board_swatch_centre(&pad->board, edit->place.swatch).x;
    editor_report(editor, done);
}

static void point_at_board(void *context, const Pointer *pointer) {
    BoardPad *pad = context;
    Editor *editor = pad->editor;
    if (pointer->action == POINTER_PRESS) {
        press_board(pad, pointer);
    } else if (pointer->action == POINTER_DRAG && pad->holding) {
        double position = board_position(&pad->board, pointer->x - pad->grab);
        editor_report(editor,
                      color_edit_move_stop(editor_edit(editor), position, &editor->failure));
    } else if (pointer->action == POINTER_WHEEL) {
        board_scroll(&pad->board, -pointer->notches);
        pad->scrolled = true;
        surface_redraw(pad->surface);
    }
}

static bool nudge_stop(ColorEdit *edit, double distance, Error *error) {
    const Swatch *swatch = color_edit_selected(edit);
    double from = swatch->kind == SWATCH_STOP ? edit->map.ramp.stops[swatch->number].position : 0;
    return color_edit_move_stop(edit, from + distance, error);
}

static bool key_on_board(void *context, KeySym key, unsigned modifiers) {
    Editor *editor = ((BoardPad *)context)->editor;
    ColorEdit *edit = editor_edit(editor);
    int across = (key == XK_Right) - (key == XK_Left);
    int step = across + MOST_SWATCHES * ((key == XK_End) - (key == XK_Home));
    if (!color_edit_has_ramp(edit))
        step += BOARD_COLUMNS * ((key == XK_Down) - (key == XK_Up));
    if (key == XK_Insert || key == XK_Delete) {
        editor_run(editor, key == XK_Insert ? color_edit_add : color_edit_remove);
    } else if (key == XK_Return || key == XK_KP_Enter) {
        XmProcessTraversal(XtNameToWidget(editor->shell, "*mixer*entry"), XmTRAVERSE_CURRENT);
    } else if (across && modifiers & (ShiftMask | ControlMask)) {
        double distance = across * (modifiers & ControlMask ? 0.001 : 0.01);
        editor_report(editor, nudge_stop(edit, distance, &editor->failure));
    } else if (step) {
        color_edit_select(edit, (size_t)GREATER((int)edit->place.swatch + step, 0));
        editor_report(editor, true);
    } else {
        return false;
    }
    return true;
}

Widget editor_board_new(Editor *editor, Widget parent) {
    const Skin *skin = &editor->app->skin;
    BoardPad *pad = widget_state(parent, sizeof *pad, NULL);
    PadClient client = {paint_board, point_at_board, key_on_board, pad};
    *pad = (BoardPad){editor, pad_new(editor, parent, "board", 100, 100, client),
                      .board = {editor->edit, &skin->theme, skin->typeface, skin->scale}};
    return surface_widget(pad->surface);
}

enum { SLIDER_HEIGHT = 22, LABEL_WIDTH = 78, NUMBER_WIDTH = 42, TRACK_HEIGHT = 8, KNOB = 8 };

static const char *const part_names[MIX_PART_COUNT] = {"Hue", "Saturation", "Value",
                                                       "Red", "Green",      "Blue"};

typedef struct {
    Editor *editor;
    MixPart part;
    Surface *surface;
} Slider;

static Box track_of(const Slider *slider) {
    const Skin *skin = &slider->editor->app->skin;
    Box box = surface_box(slider->surface);
    int left = skin_pixels(skin, slider->part < MIX_RED ? LABEL_WIDTH : LABEL_WIDTH * 0.7);
    int height = skin_pixels(skin, TRACK_HEIGHT);
    return (Box){left, (box.height - height) / 2,
                 GREATER(box.width - left - skin_pixels(skin, NUMBER_WIDTH), 1), height};
}

static void paint_track(const Slider *slider, Canvas *canvas, Box track) {
    /* The hues are shown in full, or they would all look alike for a grey. */
    Mixer mixer = slider->editor->edit->mixer;
    if (slider->part == MIX_HUE) {
        mixer.hsv[MIX_SATURATION] = 0.75;
        mixer.hsv[MIX_VALUE] = 0.95;
    }
    double most = mixer_most(slider->part), radius = track.height / 2.0;
    for (int end = 0; end < 2; end++)
        canvas_fill_disc(canvas, (Point){track.x + end * track.width, track.y + radius}, radius,
                         mixer_with(&mixer, slider->part, end * most).color, 1);
    for (int x = 0; x < track.width; x++)
        canvas_fill_box(canvas, (Box){track.x + x, track.y, 1, track.height},
                        mixer_with(&mixer, slider->part, most * x / track.width).color, 1);
}

static void paint_slider(void *context, Canvas *canvas, bool focused) {
    const Slider *slider = context;
    const Skin *skin = &slider->editor->app->skin;
    const Mixer *mixer = &slider->editor->edit->mixer;
    Box track = track_of(slider);
    paint_track(slider, canvas, track);
    int amount = mixer_part(mixer, slider->part);
    Point knob = {track.x + (double)track.width * amount / mixer_most(slider->part),
                  track.y + track.height / 2.0};
    if (focused)
        canvas_fill_disc(canvas, knob, (KNOB + 3.5) * skin->scale, skin->theme.accent, 1);
    canvas_fill_disc(canvas, knob, (KNOB + 1.5) * skin->scale, skin->theme.panel, 1);
    canvas_fill_disc(canvas, knob, KNOB * skin->scale, skin->theme.text, 1);
    canvas_fill_disc(canvas, knob, (KNOB - 2) * skin->scale, mixer->color, 1);
    TextStyle style = skin_text(skin, skin->theme.faint_text);
    typeface_draw(skin->typeface, canvas, (Point){0, knob.y}, &style, part_names[slider->part]);
    style = skin_text(skin, skin->theme.text);
    style.align = ALIGN_RIGHT;
    typeface_draw(skin->typeface, canvas, (Point){canvas->width - 1, knob.y}, &style,
                  number_grouped((uint64_t)amount).text);
}

static void slide_to(const Slider *slider, double amount) {
    Editor *editor = slider->editor;
    editor_report(editor,
                  color_edit_mix(editor_edit(editor), slider->part, amount, &editor->failure));
}

static void slide_by(const Slider *slider, int step) {
    if (step != 0)
        slide_to(slider, mixer_part(&slider->editor->edit->mixer, slider->part) + step);
}

static void point_at_slider(void *context, const Pointer *pointer) {
    const Slider *slider = context;
    Box track = track_of(slider);
    int reach = skin_pixels(&slider->editor->app->skin, KNOB);
    bool on_track =
        pointer->press_x >= track.x - reach && pointer->press_x <= track.x + track.width + reach;
    if (pointer->action == POINTER_WHEEL)
        slide_by(slider, pointer->notches);
    else if (on_track && (pointer->action == POINTER_PRESS || pointer->action == POINTER_DRAG))
        slide_to(slider,
                 round((double)(pointer->x - track.x) * mixer_most(slider->part) / track.width));
}

static bool key_on_slider(void *context, KeySym key, unsigned modifiers) {
    const Slider *slider = context;
    int step = (key == XK_Right || key == XK_Up) - (key == XK_Left || key == XK_Down);
    step *= modifiers & ShiftMask ? 10 : 1;
    step += 10 * ((key == XK_Page_Up) - (key == XK_Page_Down));
    step += mixer_most(slider->part) * ((key == XK_End) - (key == XK_Home));
    slide_by(slider, step);
    return step != 0;
}

Widget editor_slider_new(Editor *editor, Widget parent, MixPart part, int width) {
    Slider *slider = widget_state(parent, sizeof *slider, NULL);
    PadClient client = {paint_slider, point_at_slider, key_on_slider, slider};
    *slider = (Slider){editor, part,
                       pad_new(editor, parent, part_names[part], width, SLIDER_HEIGHT, client)};
    return surface_widget(slider->surface);
}
