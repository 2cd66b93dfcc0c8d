/* Lays out the colour editor, and gives it the keys that work anywhere in it. */
#include "ui/color_editor/fields.h"

#include "base/minmax.h"
#include "inspect/explain.h"
#include "state/parameter_words.h"
#include "ui/color_editor/editor.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/hover_help.h"

#include <X11/Shell.h>
#include <X11/keysym.h>
#include <Xm/Form.h>
#include <ctype.h>

enum {
    WIDTH = 560,
    HEIGHT = 680,
    LEAST_HEIGHT = 570,
    MARGIN = 16,
    GAP = 8,
    LINE_GAP = 4,
    EDGE = 8, /* above the first line and below the last */
    INNER = WIDTH - 2 * MARGIN,
    INDENT = 74,
    HALF = (INNER - INDENT - GAP) / 2,
    QUARTER = (HALF - GAP) / 2,
    FOOTER_BUTTON = 72,
};

typedef struct {
    Editor *editor;
    Choice *parameter;
    Widget tabs, maps, remark, board, ramp_options, category_options, mixer;
    int arranged; /* for which kind of board, or -1 */
} EditorLayout;

/* Lines of controls, each fixed to the one before it. */

static Widget line_new(Widget parent, const char *label) {
    Widget line = field_new(parent, label, INDENT);
    XtVaSetValues(line, XmNuserData, XtNameToWidget(line, "caption"), NULL);
    return line;
}

static void line_add(Widget control) {
    Widget line = XtParent(control), last = NULL;
    XtVaGetValues(line, XmNuserData, &last, NULL);
    form_pin(control, "tb", 0);
    form_join(control, 'l', last, last && last != XtNameToWidget(line, "caption") ? GAP : 0);
    XtVaSetValues(line, XmNuserData, control, NULL);
}

static void choose_parameter(void *context, int parameter) {
    Editor *editor = context;
    editor_report(editor, color_edit_go(editor_edit(editor), SCOPE_OVERRIDE, (ParameterId)parameter,
                                        &editor->failure));
}

static void paint_remark(void *context, Canvas *canvas, bool focused) {
    (void)focused;
    const Editor *editor = context;
    const Skin *skin = &editor->app->skin;
    ColorRemark remark = color_edit_remark(editor->edit);
    if (editor->failure.kind != ERROR_NONE) {
        remark = (ColorRemark){"", true};
        text_append(remark.text, sizeof remark.text, "%s.", editor->failure.text);
        remark.text[0] = (char)toupper((unsigned char)remark.text[0]);
    }
    TextStyle style = skin_text(skin, remark.warning ? skin->warning : skin->theme.faint_text);
    style.most_width = canvas->width;
    typeface_draw(skin->typeface, canvas, (Point){0, canvas->height / 2.0}, &style, remark.text);
}

static void explain_values(int parameter, Sheet *sheet) {
    explain_parameter((ParameterId)parameter, sheet);
}

static Widget maps_new(EditorLayout *layout, Widget parent) {
    Editor *editor = layout->editor;
    Widget column = column_new(parent, 0, LINE_GAP), line = line_new(column, "Values of");
    layout->parameter = choice_new(line, HALF + GAP + QUARTER, choose_parameter, editor);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        choice_add(layout->parameter, parameter_words(id)->title, (int)id);
    choice_explain(layout->parameter, editor->app->tip, explain_values);
    Widget choice = choice_widget(layout->parameter);
    Widget button = editor_button_new(editor, line, &override_button, QUARTER);
    form_pin(button, "rtb", 0);
    line_add(choice);
    form_pin(choice, "tb", 0);
    form_join(choice, 'r', button, GAP);
    field_fill(segments_new(editor, line_new(column, "Map for"), &scope_segments, INNER - INDENT));
    return column;
}

static Widget swatch_line_new(Editor *editor, Widget parent, const char *label,
                              const EntryKind *entry) {
    Widget line = line_new(parent, label);
    line_add(editor_entry_new(editor, line, entry, HALF));
    line_add(editor_button_new(editor, line, &add_button, QUARTER));
    line_add(editor_button_new(editor, line, &remove_button, QUARTER));
    return line;
}

static Widget ramp_options_new(Editor *editor, Widget parent) {
    Widget options = column_new(parent, 0, LINE_GAP);
    swatch_line_new(editor, options, "Stop at", &stop_entry);
    Widget line = line_new(options, "Ramp");
    line_add(segments_new(editor, line, &blend_segments, HALF));
    line_add(segments_new(editor, line, &scale_segments, HALF));
    line = line_new(options, "Range");
    line_add(segments_new(editor, line, &range_segments, HALF));
    line_add(editor_entry_new(editor, line, &low_entry, QUARTER));
    line_add(editor_entry_new(editor, line, &high_entry, QUARTER));
    line = line_new(options, "Max ratio");
    Widget entry = editor_entry_new(editor, line, &max_ratio_entry, HALF);
    line_add(entry);
    widget_explain(entry, editor->app->tip,
                   "An automatic logarithmic range starts at most this many times below the peak. "
                   "A smaller ratio sets the highest values further apart.");
    Widget caption = label_new(line, "caption", "Hot from");
    XtVaSetValues(caption, XmNrecomputeSize, False, XmNalignment, XmALIGNMENT_END, XmNwidth,
                  skin_pixels(&editor->app->skin, QUARTER), NULL);
    line_add(caption);
    entry = editor_entry_new(editor, line, &hot_from_entry, QUARTER);
    line_add(entry);
    widget_explain(entry, editor->app->tip,
                   "A trace gets the hottest colour only if its peak is at least this value, so "
                   "that a healthy run looks calm. 0 turns that off.");
    return options;
}

static void paint_sample(void *context, Canvas *canvas, bool focused) {
    (void)focused;
    const Editor *editor = context;
    const Skin *skin = &editor->app->skin;
    const Swatch *swatch = color_edit_selected(editor->edit);
    double rim = skin_pixels(skin, 1), radius = 7 * skin->scale;
    canvas_fill_rounded(canvas, (Point){0, 0}, (Point){canvas->width, canvas->height}, radius,
                        skin->theme.rule, 1);
    canvas_fill_rounded(canvas, (Point){rim, rim},
                        (Point){canvas->width - rim, canvas->height - rim}, radius - rim,
                        swatch->color, 1);
    TextStyle style = skin_text(skin, rgb_ink_on(swatch->color));
    style.align = ALIGN_CENTRE;
    style.most_width = canvas->width - 2 * radius;
    typeface_draw(skin->typeface, canvas, (Point){canvas->width / 2.0, canvas->height / 2.0},
                  &style, swatch->name);
}

static Widget mixer_new(Editor *editor, Widget parent) {
    Widget mixer = form_new(parent, "mixer"), column = column_new(mixer, 0, LINE_GAP);
    form_pin(column, "lrtb", 0);
    rule_new(column);
    Widget line = line_new(column, "Colour");
    line_add(editor_entry_new(editor, line, &color_entry, HALF));
    line_add(surface_widget(pad_new(editor, line, "sample", HALF, CONTROL_HEIGHT,
                                    (PadClient){paint_sample, .context = editor})));
    Widget sliders = form_new(column, "sliders"), group = NULL;
    for (MixPart part = 0; part < MIX_PART_COUNT; part++) {
        if (part == MIX_HUE || part == MIX_RED) {
            group = column_new(sliders, 0, 0);
            form_pin(group, part == MIX_HUE ? "ltb" : "rtb", 0);
        }
        editor_slider_new(editor, group, part, part < MIX_RED ? INDENT + HALF - GAP : HALF);
    }
    rule_new(column);
    return mixer;
}

static Widget footer_new(Editor *editor, Widget parent) {
    static const ButtonKind *const groups[2][3] = {{&undo_button, &redo_button, &revert_button},
                                                   {&load_button, &save_button, &close_button}};
    Widget footer = form_new(parent, "footer");
    for (int side = 0; side < 2; side++) {
        Widget row = row_new(footer, GAP);
        for (int i = 0; i < 3; i++)
            editor_button_new(editor, row, groups[side][i], FOOTER_BUTTON);
        form_pin(row, side ? "rtb" : "ltb", 0);
    }
    return footer;
}

static void arrange(void *context) {
    EditorLayout *layout = context;
    const ColorEdit *edit = layout->editor->edit;
    bool map = edit->place.scope != SCOPE_THEME, ramp = color_edit_has_ramp(edit);
    if (choice_get(layout->parameter) != (int)edit->place.parameter)
        choice_set(layout->parameter, (int)edit->place.parameter);
    if (layout->arranged == map + ramp)
        return;
    layout->arranged = map + ramp;
    /* A Motif form's layout breaks if a child is attached to a hidden one, even for a moment. */
    form_join(layout->remark, 't', layout->tabs, LINE_GAP);
    form_join(layout->board, 'b', layout->mixer, LINE_GAP + 2);
    widget_show(layout->maps, map);
    widget_show(layout->ramp_options, ramp);
    widget_show(layout->category_options, map && !ramp);
    if (!map)
        return;
    form_join(layout->remark, 't', layout->maps, LINE_GAP);
    form_join(layout->board, 'b', ramp ? layout->ramp_options : layout->category_options,
              LINE_GAP + 2);
}

static void fill(EditorLayout *layout, Widget form) {
    Editor *editor = layout->editor;
    layout->tabs = segments_new(editor, form, &tab_segments, INNER);
    layout->maps = maps_new(layout, form);
    layout->remark = surface_widget(
        pad_new(editor, form, "remark", INNER, 20, (PadClient){paint_remark, .context = editor}));
    layout->board = editor_board_new(editor, form);
    layout->ramp_options = ramp_options_new(editor, form);
    layout->category_options = swatch_line_new(editor, form, "Add name", &category_entry);
    layout->mixer = mixer_new(editor, form);
    Widget footer = footer_new(editor, form);
    const Widget all[] = {layout->tabs,         layout->maps,
                          layout->remark,       layout->board,
                          layout->ramp_options, layout->category_options,
                          layout->mixer,        footer};
    for (size_t i = 0; i < XtNumber(all); i++)
        form_pin(all[i], "lr", MARGIN);
    form_pin(layout->tabs, "t", EDGE);
    form_join(layout->maps, 't', layout->tabs, LINE_GAP + 2);
    form_join(layout->board, 't', layout->remark, LINE_GAP);
    form_join(layout->ramp_options, 'b', layout->mixer, LINE_GAP + 2);
    form_join(layout->category_options, 'b', layout->mixer, LINE_GAP + 2);
    form_join(layout->mixer, 'b', footer, LINE_GAP + 2);
    form_pin(footer, "b", EDGE);
    /* Last, so that an entry which it hides has no typed text left to apply. */
    editor_add_control(editor, arrange, layout);
}

void color_editor_list_keys(Sheet *sheet) {
    static const SheetColumns columns = {{0.3, 0.7}};
    static const char *const rows[][2] = {
        {"Click, drag", "Add a stop on the ramp, or select one and move it"},
        {"Arrows, Home, End", "Select a stop or a swatch; work a slider or a choice"},
        {"Shift+Left, Right", "Move the stop by 1% (Ctrl: by 0.1%)"},
        {"Insert, +", "Add a stop, or a colour to the cycle"},
        {"Delete, right-click", "Delete it, or make the colour automatic"},
        {"Return", "Type the colour, as #rrggbb or an X name"},
        {"Tab, Shift+Tab", "Go to the next or previous control"},
        {"Ctrl+1 to Ctrl+7", "Choose a type, or the theme"},
        {"Ctrl+Z, Ctrl+Y", "Undo and redo"},
        {"Ctrl+O, Ctrl+S", "Load and save colours"},
        {"Space", "Play or pause"},
        {"Esc", "Close the editor, and keep the changes"},
    };
    for (size_t i = 0; i < XtNumber(rows); i++)
        sheet_add(sheet, ROW_VALUE, &columns, "%s\t%s", rows[i][0], rows[i][1]);
}

static void list_keys(void *context, Sheet *sheet) {
    (void)context;
    color_editor_list_keys(sheet);
}

static bool run_shortcut(Editor *editor, KeySym key, unsigned modifiers) {
    bool control = modifiers & ControlMask;
    if (key == XK_Escape || (control && key == XK_w))
        editor_window_close(editor);
    else if (control && (key == XK_z || key == XK_y))
        editor_run(editor,
                   key == XK_y || modifiers & ShiftMask ? color_edit_redo : color_edit_undo);
    else if (control && (key == XK_s || key == XK_o))
        (key == XK_s ? save_button : load_button).run(editor);
    else if (key == XK_F1)
        dialog_report(editor->app->shell, "Keys of the colour editor", 520, list_keys, NULL);
    else if (control && key == XK_q)
        app_quit(editor->app);
    else if (control && key >= XK_1 && key < XK_1 + (KeySym)tab_segments.count)
        editor_report(editor, tab_segments.choose(editor, (int)(key - XK_1), &editor->failure));
    else
        return false;
    return true;
}

static void on_key(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)widget;
    if (!menus_posted_count() && !*dialog_newest_title() &&
        run_shortcut(context, editor_keysym(&event->xkey), event->xkey.state))
        *proceed = False;
}

/* Keys go straight to the control that has the focus, so each must look at them. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree of widgets is a few levels deep */
static void listen_for_keys(Editor *editor, Widget widget) {
    WidgetList children = NULL;
    Cardinal count = 0;
    if (XtIsWidget(widget))
        XtInsertEventHandler(widget, KeyPressMask, False, on_key, editor, XtListHead);
    if (XtIsComposite(widget))
        XtVaGetValues(widget, XmNchildren, &children, XmNnumChildren, &count, NULL);
    for (Cardinal i = 0; i < count; i++)
        listen_for_keys(editor, children[i]);
}

static void close_window(void *context) {
    editor_window_close(context);
}

/* Beside the main window if the screen has room, and else over its panel. */
static Widget shell_new(const App *app) {
    const Skin *skin = &app->skin;
    Screen *screen = XtScreen(app->shell);
    int width = skin_pixels(skin, WIDTH) + 2; /* the controls' widths may all be rounded up */
    int least = LESSER(skin_pixels(skin, LEAST_HEIGHT), screen_room(app->shell));
    int height = CLAMPED(screen_room(app->shell), least, skin_pixels(skin, HEIGHT));
    Dimension main_width = 0;
    Position x = 0, y = 0;
    XtVaGetValues(app->shell, XmNwidth, &main_width, NULL);
    XtTranslateCoords(app->shell, (Position)main_width, (Position)skin_pixels(skin, 40), &x, &y);
    return XtVaCreatePopupShell(
        "colorEditor", transientShellWidgetClass, app->shell, XmNtransientFor, app->shell, XmNx,
        GREATER(LESSER(x, WidthOfScreen(screen) - width), 0), XmNy,
        GREATER(LESSER(y, screen_room(app->shell) - height), 0), XmNwidth, width, XmNheight, height,
        XmNminWidth, width, XmNmaxWidth, width, XmNminHeight, least, NULL);
}

void editor_window_open(Editor *editor) {
    editor->shell = shell_new(editor->app);
    editor->built_scale = editor->app->skin.scale;
    shell_on_close(editor->shell, close_window, editor);
    Widget form = XtVaCreateWidget("form", xmFormWidgetClass, editor->shell, NULL);
    EditorLayout *layout = widget_state(form, sizeof *layout, NULL);
    *layout = (EditorLayout){editor, .arranged = -1};
    fill(layout, form);
    XtVaSetValues(form, XmNinitialFocus, layout->board, NULL);
    listen_for_keys(editor, form);
    editor_report(editor, editor->failure.kind == ERROR_NONE);
    XtManageChild(form);
    shell_set_title(editor->shell, "Colours");
    XtPopup(editor->shell, XtGrabNone);
}
