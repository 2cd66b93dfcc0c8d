/* The colour editor's general controls: pads, segments, entries and buttons. */
#include "ui/color_editor/parts.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "ui/controllers/playback.h"

#include <X11/Xutil.h>
#include <X11/keysym.h>
#include <Xm/TextF.h>
#include <string.h>

KeySym editor_keysym(XKeyEvent *event) {
    static const KeySym same[][2] = {
        {XK_KP_Left, XK_Left},     {XK_KP_Right, XK_Right},  {XK_KP_Up, XK_Up},
        {XK_KP_Down, XK_Down},     {XK_KP_Home, XK_Home},    {XK_KP_End, XK_End},
        {XK_KP_Add, XK_Insert},    {XK_plus, XK_Insert},     {XK_KP_Insert, XK_Insert},
        {XK_KP_Delete, XK_Delete}, {XK_BackSpace, XK_Delete}};
    KeySym key, upper;
    XConvertCase(event_keysym(event), &key, &upper);
    for (size_t i = 0; i < COUNT_OF(same); i++)
        if (key == same[i][0])
            return same[i][1];
    return key;
}

typedef struct {
    Editor *editor;
    Surface *surface;
    PadClient client;
    bool focused;
} Pad;

static void paint_pad(void *context, Canvas *canvas) {
    const Pad *pad = context;
    canvas_clear(canvas, pad->editor->app->skin.theme.panel);
    pad->client.paint(pad->client.context, canvas, pad->focused);
}

static void point_at_pad(void *context, const Pointer *pointer) {
    const Pad *pad = context;
    if (pointer->action == POINTER_PRESS) {
        XmProcessTraversal(surface_widget(pad->surface), XmTRAVERSE_CURRENT);
        color_edit_finish(pad->editor->edit);
    }
    pad->client.point(pad->client.context, pointer);
    if (pointer->action == POINTER_DROP || pointer->action == POINTER_CLICK)
        color_edit_finish(pad->editor->edit);
}

static void on_pad_event(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)widget;
    Pad *pad = context;
    if (event->type != KeyPress) {
        pad->focused = event->type == FocusIn;
        color_edit_finish(pad->editor->edit);
        surface_redraw(pad->surface);
        return;
    }
    KeySym key = editor_keysym(&event->xkey);
    if (key == XK_space && pad->editor->app->replay)
        playback_toggle(pad->editor->app, 1);
    else if (pad->client.key(pad->client.context, key, event->xkey.state))
        *proceed = False;
}

static void redraw(void *surface) {
    surface_redraw(surface);
}

Surface *pad_new(Editor *editor, Widget parent, const char *name, int width, int height,
                 PadClient client) {
    Pad *pad = widget_state(parent, sizeof *pad, NULL);
    SurfaceClient own = {paint_pad, client.point ? point_at_pad : NULL, pad};
    *pad = (Pad){editor, surface_new(parent, name, width, height, own), client};
    editor_add_control(editor, redraw, pad->surface);
    if (client.key) {
        Widget widget = surface_widget(pad->surface);
        XtVaSetValues(widget, XmNtraversalOn, True, NULL);
        XtInsertEventHandler(widget, KeyPressMask | FocusChangeMask, False, on_pad_event, pad,
                             XtListHead);
    }
    return pad->surface;
}

void pad_paint_well(const Skin *skin, Canvas *canvas, bool focused) {
    double radius = 7 * skin->scale, ring = focused ? skin_pixels(skin, 1) : 0;
    if (focused)
        canvas_fill_rounded(canvas, (Point){0, 0}, (Point){canvas->width, canvas->height}, radius,
                            skin->theme.accent, 1);
    canvas_fill_rounded(canvas, (Point){ring, ring},
                        (Point){canvas->width - ring, canvas->height - ring}, radius - ring,
                        skin->theme.background, 1);
}

typedef struct {
    Editor *editor;
    const SegmentsKind *kind;
    Surface *surface;
} Segments;

static void paint_segments(void *context, Canvas *canvas, bool focused) {
    const Segments *segments = context;
    const SegmentsKind *kind = segments->kind;
    const ColorEdit *edit = segments->editor->edit;
    const Skin *skin = &segments->editor->app->skin;
    pad_paint_well(skin, canvas, focused);
    int inset = skin_pixels(skin, 3);
    double width = (canvas->width - 2.0 * inset) / kind->count;
    for (int i = 0; i < kind->count; i++) {
        bool current = i == kind->current(edit);
        double left = inset + i * width;
        if (current)
            canvas_fill_rounded(canvas, (Point){left, inset},
                                (Point){left + width, canvas->height - inset}, 5 * skin->scale,
                                skin->control_hot, 1);
        TextStyle style = skin_text(skin, current ? skin->theme.text : skin->theme.faint_text);
        style.align = ALIGN_CENTRE;
        style.most_width = width;
        typeface_draw(skin->typeface, canvas, (Point){left + width / 2, canvas->height / 2.0},
                      &style, kind->label ? kind->label(edit, i).text : kind->labels[i]);
    }
}

static void choose_segment(const Segments *segments, int segment) {
    Editor *editor = segments->editor;
    segment = CLAMPED(segment, 0, segments->kind->count - 1);
    if (segment != segments->kind->current(editor->edit))
        editor_report(editor, segments->kind->choose(editor, segment, &editor->failure));
}

static void point_at_segments(void *context, const Pointer *pointer) {
    const Segments *segments = context;
    int width = GREATER(surface_box(segments->surface).width, 1);
    if (pointer->action == POINTER_PRESS)
        choose_segment(segments, pointer->x * segments->kind->count / width);
}

static bool key_on_segments(void *context, KeySym key, unsigned modifiers) {
    (void)modifiers;
    const Segments *segments = context;
    int step = (key == XK_Right) - (key == XK_Left);
    step += segments->kind->count * ((key == XK_End) - (key == XK_Home));
    choose_segment(segments, segments->kind->current(segments->editor->edit) + step);
    return step != 0;
}

Widget segments_new(Editor *editor, Widget parent, const SegmentsKind *kind, int width) {
    Segments *segments = widget_state(parent, sizeof *segments, NULL);
    PadClient client = {paint_segments, point_at_segments, key_on_segments, segments};
    *segments = (Segments){editor, kind,
                           pad_new(editor, parent, kind->name, width, CONTROL_HEIGHT, client)};
    return surface_widget(segments->surface);
}

static void set_faint(Widget widget, bool faint) {
    const Skin *skin = skin_of(widget);
    XtVaSetValues(widget, XmNforeground,
                  skin_pixel(skin, faint ? skin->theme.faint_text : skin->theme.text), NULL);
}

typedef struct {
    Editor *editor;
    const EntryKind *kind;
    Widget widget;
    ShortText shown;
} EditorEntry;

static void update_entry(void *context) {
    EditorEntry *entry = context;
    bool faint = false;
    entry->shown = entry->kind->text(entry->editor->edit, &faint);
    if (strcmp(entry_get(entry->widget).text, entry->shown.text) != 0)
        entry_set(entry->widget, entry->shown.text);
    set_faint(entry->widget, faint);
}

/* Unchanged text is not applied, since it may be a rounded value. */
static void apply_entry(void *context) {
    const EditorEntry *entry = context;
    Editor *editor = entry->editor;
    EntryText text = entry_get(entry->widget);
    if (editor->shell && strcmp(text.text, entry->shown.text) != 0)
        editor_report(editor, entry->kind->apply(editor_edit(editor), text.text, &editor->failure));
}

static void select_text(void *context) {
    Widget widget = ((const EditorEntry *)context)->widget;
    XmTextFieldSetSelection(widget, 0, XmTextFieldGetLastPosition(widget),
                            XtLastTimestampProcessed(XtDisplay(widget)));
}

static void activate_entry(void *context) {
    const EditorEntry *entry = context;
    const Editor *editor = entry->editor;
    apply_entry(context);
    if (entry->kind->back_to_board && editor->failure.kind == ERROR_NONE)
        XmProcessTraversal(XtNameToWidget(editor->shell, "*board"), XmTRAVERSE_CURRENT);
    else
        select_text(context);
}

static void leave_entry(void *context) {
    Widget widget = ((const EditorEntry *)context)->widget;
    apply_entry(context);
    XmTextFieldClearSelection(widget, XtLastTimestampProcessed(XtDisplay(widget)));
}

Widget editor_entry_new(Editor *editor, Widget parent, const EntryKind *kind, int width) {
    Widget widget = entry_new(parent, "", width);
    EditorEntry *entry = widget_state(widget, sizeof *entry, NULL);
    *entry = (EditorEntry){editor, kind, widget};
    widget_on(widget, XmNactivateCallback, activate_entry, entry);
    widget_on(widget, XmNfocusCallback, select_text, entry);
    widget_on(widget, XmNlosingFocusCallback, leave_entry, entry);
    editor_add_control(editor, update_entry, entry);
    return widget;
}

typedef struct {
    Editor *editor;
    const ButtonKind *kind;
    Widget widget;
    const char *shown;
} EditorButton;

/* It is dimmed and not disabled, so that it keeps the keyboard and its place in the tab order. */
static void update_button(void *context) {
    EditorButton *button = context;
    const ButtonKind *kind = button->kind;
    const ColorEdit *edit = button->editor->edit;
    const char *label = kind->label ? kind->label : kind->label_for(edit);
    if (label != button->shown)
        widget_set_string(button->widget, XmNlabelString, label);
    button->shown = label;
    set_faint(button->widget, kind->usable && !kind->usable(edit));
}

static void press_button(void *context) {
    const EditorButton *button = context;
    if (button->kind->change)
        editor_run(button->editor, button->kind->change);
    else
        button->kind->run(button->editor);
}

Widget editor_button_new(Editor *editor, Widget parent, const ButtonKind *kind, int width) {
    EditorButton *button = widget_state(parent, sizeof *button, NULL);
    *button = (EditorButton){editor, kind, button_new(parent, "Ag", press_button, button)};
    /* As a tab group, it takes its turn after an entry on its left, and not before. */
    XtVaSetValues(button->widget, XmNnavigationType, XmTAB_GROUP, XmNrecomputeSize, False,
                  XmNmarginWidth, 0, XmNwidth, skin_pixels(&editor->app->skin, width), NULL);
    editor_add_control(editor, update_button, button);
    return button->widget;
}
