#include "ui/widgets/dialog.h"

#include "base/minmax.h"
#include "ui/widgets/list_box.h"
#include "ui/widgets/scroller.h"

#include <Xm/DialogS.h>
#include <Xm/Form.h>
#include <Xm/TextF.h>

enum { MARGIN = 22, SPACING = 8, INDENT = 110, BUTTON_WIDTH = 88 };
enum { LEAST_BODY = 80, BESIDE_REPORT = 170 };

struct DialogNote {
    Dialog *dialog;
    ListBox *list_box;
    char text[1024];
};

struct Dialog {
    Widget shell, form, column, body, buttons, main_button;
    ListBox *failure;
    char error[256]; /* the start of what that shows */
    const DialogNote *last_note;
    int width;
    int height; /* in pixels, when it last changed */
    char title[128];
    bool mapped, closed;
    Window former_focus; /* if the dialog had to take the keyboard itself */
    Dialog *older;
};

static Dialog *newest_dialog; /* the head of the list of open dialogs */

const char *dialog_newest_title(void) {
    for (const Dialog *dialog = newest_dialog; dialog; dialog = dialog->older)
        if (dialog->mapped)
            return dialog->title;
    return "";
}

const char *dialog_newest_note(void) {
    for (const Dialog *dialog = newest_dialog; dialog; dialog = dialog->older)
        if (dialog->mapped)
            return dialog->last_note ? dialog->last_note->text : "";
    return "";
}

const char *dialog_newest_error(void) {
    for (const Dialog *dialog = newest_dialog; dialog; dialog = dialog->older)
        if (dialog->mapped)
            return dialog->error;
    return "";
}

static void release(void *state) {
    Dialog **link = &newest_dialog;
    while (*link != state)
        link = &(*link)->older;
    *link = (*link)->older;
    popups_changed();
}

/* With no window manager, nobody else moves the keyboard to a dialog and back. */
static void take_keyboard(Dialog *dialog) {
    Display *display = XtDisplay(dialog->shell);
    int revert;
    XGetInputFocus(display, &dialog->former_focus, &revert);
    XSetInputFocus(display, XtWindow(dialog->shell), RevertToPointerRoot, CurrentTime);
}

static void return_keyboard(const Dialog *dialog) {
    Display *display = XtDisplay(dialog->shell);
    XWindowAttributes former;
    if (dialog->former_focus > PointerRoot && XtWindowToWidget(display, dialog->former_focus) &&
        XGetWindowAttributes(display, dialog->former_focus, &former) &&
        former.map_state == IsViewable)
        XSetInputFocus(display, dialog->former_focus, RevertToPointerRoot, CurrentTime);
}

void dialog_close(Dialog *dialog) {
    if (dialog->closed)
        return;
    dialog->closed = true;
    return_keyboard(dialog);
    XtUnmanageChild(dialog->form);
    XtDestroyWidget(dialog->shell);
}

static void close_dialog(void *context) {
    dialog_close(context);
}

static bool has_window_manager(Widget shell) {
    XWindowAttributes root;
    XGetWindowAttributes(XtDisplay(shell), RootWindowOfScreen(XtScreen(shell)), &root);
    return (root.all_event_masks & SubstructureRedirectMask) != 0;
}

/* The body scrolls if the screen has no room for all of it. */
static void fit_body(Dialog *dialog) {
    Dimension whole = 0;
    XtVaGetValues(dialog->column, XmNheight, &whole, NULL);
    int room = screen_room(dialog->shell) - (whole + 2 - scroller_height(dialog->body));
    scroller_fit(dialog->body, GREATER(room, skin_pixels(skin_of(dialog->shell), LEAST_BODY)));
}

/* A dialog grows downwards when it shows more fields, which could take its buttons off the screen.
 */
static void keep_on_screen(void *context) {
    Dialog *dialog = context;
    Widget shell = dialog->shell;
    if (!dialog->mapped || dialog->closed)
        return;
    fit_body(dialog);
    Dimension height;
    XtVaGetValues(shell, XmNheight, &height, NULL);
    bool grew = height > dialog->height;
    dialog->height = height;
    Position x, y;
    XtTranslateCoords(shell, 0, 0, &x, &y);
    int spare = HeightOfScreen(XtScreen(shell)) - screen_room(shell);
    int lowest = screen_room(shell) - height + spare / 2;
    if (grew && y > lowest)
        XtVaSetValues(shell, XmNx, x, XmNy, GREATER(lowest - spare / 2, 0), NULL);
}

static void on_structure(Widget shell, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)proceed;
    Dialog *dialog = context;
    if (event->type != MapNotify || dialog->mapped || dialog->closed)
        return;
    dialog->mapped = true;
    if (!has_window_manager(shell))
        take_keyboard(dialog);
    popups_changed();
}

static ListBox *text_new(Widget parent, int width) {
    return list_box_new(
        parent, (ListBoxOptions){.name = "text", .width = width, .height = 1, .passive = true});
}

Dialog *dialog_new(Widget parent, const char *title, int width) {
    Widget shell = XtVaCreatePopupShell("dialog", xmDialogShellWidgetClass, widget_shell(parent),
                                        XmNallowShellResize, True, NULL);
    Dialog *dialog = widget_state(shell, sizeof *dialog, release);
    *dialog = (Dialog){.shell = shell, .width = width, .older = newest_dialog};
    newest_dialog = dialog;
    text_append(dialog->title, sizeof dialog->title, "%s", title);
    shell_on_close(shell, close_dialog, dialog);
    XtAddEventHandler(shell, StructureNotifyMask, False, on_structure, dialog);

    dialog->form =
        XtVaCreateWidget("form", xmFormWidgetClass, shell, XmNautoUnmanage, False, XmNdialogStyle,
                         XmDIALOG_PRIMARY_APPLICATION_MODAL, XmNnoResize, True, NULL);
    Widget column = dialog->column = column_new(dialog->form, MARGIN, SPACING);
    form_pin(column, "lrtb", 1);
    ListBox *heading = text_new(column, width);
    sheet_add(list_box_begin(heading), ROW_TITLE, NULL, "%s", title);
    list_box_fit_height(heading);
    dialog->body = scroller_new(column, SPACING);
    widget_on_resize(dialog->body, keep_on_screen, dialog);
    /* The fields stretch to the width of the widest. */
    XtVaSetValues(rule_new(dialog->body), XmNwidth, skin_pixels(skin_of(shell), width),
                  XmNmappedWhenManaged, False, NULL);
    dialog->failure = text_new(column, width);
    dialog->buttons = row_new(form_new(column, "footer"), SPACING);
    form_pin(dialog->buttons, "rtb", 0);
    return dialog;
}

Widget dialog_body(const Dialog *dialog) {
    return dialog->body;
}

static Widget add_text(Widget parent, int width, RowStyle style, const char *text) {
    ListBox *list_box = text_new(parent, width);
    Sheet *sheet = list_box_begin(list_box);
    Span line, rest = span_of(text);
    while (span_next_field(&rest, '\n', &line))
        sheet_add(sheet, style, NULL, "%.*s", (int)line.length, line.start);
    list_box_fit_height(list_box);
    return list_box_widget(list_box);
}

void dialog_add_text(Dialog *dialog, RowStyle style, const char *text) {
    add_text(dialog->body, dialog->width, style, text);
}

static void add_hint(const Dialog *dialog, Widget group, const char *hint) {
    if (hint)
        field_fill(add_text(field_new(group, "", INDENT + 2), dialog->width - INDENT - 2, ROW_FAINT,
                            hint));
}

Widget dialog_add_entry(Dialog *dialog, const char *label, const char *text, const char *hint) {
    Widget group = column_new(dialog->body, 0, 1);
    Widget entry = entry_new(field_new(group, label, INDENT), text, dialog->width - INDENT);
    field_fill(entry);
    add_hint(dialog, group, hint);
    return entry;
}

void dialog_add_pair(Dialog *dialog, DialogEntry left, DialogEntry right, const char *hint) {
    enum { GAP = 24, LABEL_WIDTH = 70 };
    int width = (dialog->width - INDENT - GAP - LABEL_WIDTH) / 2;
    Widget group = column_new(dialog->body, 0, 1), row = row_new(group, GAP);
    field_fill(*left.entry = entry_new(field_new(row, left.label, INDENT), left.text, width));
    field_fill(*right.entry =
                   entry_new(field_new(row, right.label, LABEL_WIDTH), right.text, width));
    add_hint(dialog, group, hint);
}

Widget dialog_add_row(Dialog *dialog, const char *label) {
    Widget row = row_new(field_new(dialog->body, label, INDENT), SPACING);
    field_fill(row);
    return row;
}

static DialogNote *add_note(Dialog *dialog, int indent) {
    Widget field = field_new(dialog->body, "", indent);
    DialogNote *note = widget_state(field, sizeof *note, NULL);
    note->list_box = text_new(field, dialog->width - indent);
    field_fill(list_box_widget(note->list_box));
    note->dialog = dialog;
    dialog->last_note = note;
    return note;
}

DialogNote *dialog_add_note(Dialog *dialog) {
    return add_note(dialog, INDENT + 2);
}

DialogNote *dialog_add_wide_note(Dialog *dialog) {
    return add_note(dialog, 1);
}

void dialog_note_set(DialogNote *note, RowStyle style, const char *text) {
    utf8_clean(span_of(text), note->text, sizeof note->text);
    sheet_add(list_box_begin(note->list_box), style, NULL, "%s", note->text);
    list_box_fit_height(note->list_box);
    list_box_show(note->list_box);
    widget_show(XtParent(list_box_widget(note->list_box)), *text);
    keep_on_screen(note->dialog);
    popups_changed();
}

void dialog_show_entry(Widget entry, bool shown) {
    widget_show(XtParent(XtParent(entry)), shown);
}

Choice *dialog_add_choice(Dialog *dialog, const char *label,
                          void (*chosen)(void *context, int value), void *context) {
    Choice *choice =
        choice_new(field_new(dialog->body, label, INDENT), dialog->width - INDENT, chosen, context);
    field_fill(choice_widget(choice));
    return choice;
}

Widget dialog_add_toggle(Dialog *dialog, const char *text, bool on) {
    Widget toggle = toggle_new(field_new(dialog->body, "", INDENT), text, on);
    field_fill(toggle);
    return toggle;
}

void dialog_run(Dialog *dialog, DialogAction action, void *context) {
    Error error = {ERROR_NONE, ""};
    if (dialog->closed)
        return;
    if (!action || action(context, &error)) {
        dialog_close(dialog);
        return;
    }
    Sheet *sheet = list_box_begin(dialog->failure);
    if (error.kind != ERROR_NONE)
        sheet_add(sheet, ROW_WARNING, NULL, "%s", error.text);
    list_box_fit_height(dialog->failure);
    list_box_show(dialog->failure);
    keep_on_screen(dialog);
    utf8_clean(span_of(error.kind != ERROR_NONE ? error.text : ""), dialog->error,
               sizeof dialog->error);
    popups_changed();
}

typedef struct {
    Dialog *dialog;
    DialogAction action;
    void *context;
} ButtonBinding;

static void press(void *context) {
    const ButtonBinding *pressed = context;
    dialog_run(pressed->dialog, pressed->action, pressed->context);
}

void dialog_add_button(Dialog *dialog, const char *label, DialogAction action, void *context) {
    ButtonBinding *pressed = widget_state(dialog->buttons, sizeof *pressed, NULL);
    *pressed = (ButtonBinding){dialog, action, context};
    Widget button = button_new(dialog->buttons, label, press, pressed);
    Dimension width, least = (Dimension)skin_pixels(skin_of(button), BUTTON_WIDTH);
    XtVaGetValues(button, XmNwidth, &width, NULL);
    XtVaSetValues(button, XmNrecomputeSize, False, XmNwidth, width < least ? least : width, NULL);
    if (!action)
        XtVaSetValues(dialog->form, XmNcancelButton, button, NULL);
    dialog->main_button = button;
}

void dialog_show(Dialog *dialog, Widget focus) {
    const Skin *skin = skin_of(dialog->shell);
    XtVaSetValues(dialog->main_button, XmNbackground, skin_pixel(skin, skin->theme.accent),
                  XmNforeground, skin_pixel(skin, rgb_ink_on(skin->theme.accent)),
                  XmNhighlightColor, skin_pixel(skin, skin->theme.text), NULL);
    XtVaSetValues(dialog->form, XmNdefaultButton, dialog->main_button, NULL);
    XtRealizeWidget(dialog->form); /* which gives each part its size */
    fit_body(dialog);
    XtManageChild(dialog->form);
    shell_set_title(dialog->shell, dialog->title);
    XmProcessTraversal(focus ? focus : dialog->main_button, XmTRAVERSE_CURRENT);
    if (focus && XmIsTextField(focus))
        XmTextFieldSetSelection(focus, 0, XmTextFieldGetLastPosition(focus),
                                XtLastTimestampProcessed(skin->display));
}

void dialog_message(Widget parent, const char *title, const char *text) {
    Dialog *dialog = dialog_new(parent, title, 460);
    dialog_add_text(dialog, ROW_PLAIN, text);
    dialog_add_button(dialog, "Close", NULL, NULL);
    dialog_show(dialog, NULL);
}

void dialog_confirm(Widget parent, const char *title, const char *text, const char *verb,
                    DialogAction action, void *context) {
    Dialog *dialog = dialog_new(parent, title, 420);
    dialog_add_text(dialog, ROW_PLAIN, text);
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, verb, action, context);
    dialog_show(dialog, NULL);
}

typedef struct {
    Prompt prompt;
    Widget entry;
} PromptState;

static bool answer(void *context, Error *error) {
    const PromptState *state = context;
    return state->prompt.accept(state->prompt.context, entry_get(state->entry).text, error);
}

void dialog_prompt(Widget parent, Prompt prompt) {
    Dialog *dialog = dialog_new(parent, prompt.title, 420);
    PromptState *state = widget_state(dialog->body, sizeof *state, NULL);
    *state =
        (PromptState){prompt, dialog_add_entry(dialog, prompt.label, prompt.text, prompt.hint)};
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, "OK", answer, state);
    dialog_show(dialog, state->entry);
}

typedef struct {
    ListBox *list_box;
    void (*fill)(void *context, Sheet *sheet);
    void *context;
} ReportState;

static void refill_report(void *context, const Sheet *sheet) {
    (void)sheet;
    const ReportState *state = context;
    state->fill(state->context, list_box_begin(state->list_box));
    list_box_show(state->list_box);
}

void dialog_report(Widget parent, const char *title, int width,
                   void (*fill)(void *context, Sheet *sheet), void *context) {
    Dialog *dialog = dialog_new(parent, title, width);
    ReportState *state = widget_state(dialog->body, sizeof *state, NULL);
    ListBox *list_box = list_box_new(dialog->body, (ListBoxOptions){.name = "report",
                                                                    .width = width,
                                                                    .height = 1,
                                                                    .gutter = 14,
                                                                    .more = refill_report,
                                                                    .context = state});
    *state = (ReportState){list_box, fill, context};
    fill(context, list_box_begin(list_box));
    int most = screen_room(parent) - skin_pixels(skin_of(parent), BESIDE_REPORT);
    if (list_box_fit_height(list_box) > most && most > 0)
        XtVaSetValues(list_box_widget(list_box), XmNheight, most, NULL);
    dialog_add_button(dialog, "Close", NULL, NULL);
    dialog_show(dialog, list_box_widget(list_box));
}
