#include "ui/widgets/widgets.h"

#include "ui/widgets/icons.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <Xm/DrawingA.h>
#include <Xm/Form.h>
#include <Xm/Label.h>
#include <Xm/Protocols.h>
#include <Xm/PushB.h>
#include <Xm/RowColumn.h>
#include <Xm/TextF.h>
#include <Xm/ToggleB.h>
#include <string.h>

typedef struct {
    Handler handler;
    void *context;
} Callback;

static void on_destroy(Widget widget, XtPointer context, XtPointer call) {
    (void)widget, (void)call;
    Callback *owned = context;
    if (owned->handler)
        owned->handler(owned->context);
    XtFree(owned->context);
    XtFree(context);
}

void widget_adopt(Widget widget, void *state, void (*release)(void *state)) {
    Callback *owned = XtNew(Callback);
    *owned = (Callback){release, state};
    XtAddCallback(widget, XmNdestroyCallback, on_destroy, owned);
}

void *widget_state(Widget widget, size_t size, void (*release)(void *state)) {
    void *state = XtCalloc(1, (Cardinal)size);
    widget_adopt(widget, state, release);
    return state;
}

static void on_call(Widget widget, XtPointer context, XtPointer data) {
    (void)widget, (void)data;
    const Callback *call = context;
    call->handler(call->context);
}

static Callback *call_new(Widget owner, Handler handler, void *context) {
    Callback *call = widget_state(owner, sizeof *call, NULL);
    *call = (Callback){handler, context};
    return call;
}

void widget_on(Widget widget, const char *callback, Handler handler, void *context) {
    XtAddCallback(widget, callback, on_call, call_new(widget, handler, context));
}

void widget_set_string(Widget widget, const char *resource, const char *text) {
    XmString string = XmStringCreateLocalized((char *)text);
    XtVaSetValues(widget, resource, string, NULL);
    XmStringFree(string);
}

Widget widget_shell(Widget widget) {
    while (widget && !XtIsShell(widget))
        widget = XtParent(widget);
    return widget;
}

KeySym event_keysym(XKeyEvent *event) {
    KeySym key = NoSymbol;
    char text[8];
    XLookupString(event, text, sizeof text, &key, NULL);
    return key;
}

bool widget_gains_focus(const XEvent *event) {
    return event->type == FocusIn && event->xfocus.detail != NotifyPointer;
}

void widget_show(Widget widget, bool shown) {
    if (shown)
        XtManageChild(widget);
    else
        XtUnmanageChild(widget);
}

static void on_structure(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)proceed;
    if (event->type == ConfigureNotify || event->type == MapNotify)
        on_call(widget, context, NULL);
}

void widget_on_resize(Widget widget, Handler handler, void *context) {
    XtAddEventHandler(widget, StructureNotifyMask, False, on_structure,
                      call_new(widget, handler, context));
}

int screen_room(Widget widget) {
    enum { BARS = 64 };
    return HeightOfScreen(XtScreen(widget)) - (int)(BARS * skin_of(widget)->density);
}

int widget_width(Widget widget) {
    Dimension width = 0;
    XtVaGetValues(widget, XmNwidth, &width, NULL);
    return (int)(width / skin_of(widget)->scale);
}

void shell_set_title(Widget shell, const char *title) {
    char clean[512];
    size_t length = utf8_clean(span_of(title), clean, sizeof clean);
    XtVaSetValues(shell, XmNtitle, clean, NULL);
    XtRealizeWidget(shell);
    Display *display = XtDisplay(shell);
    XChangeProperty(display, XtWindow(shell), XInternAtom(display, "_NET_WM_NAME", False),
                    XInternAtom(display, "UTF8_STRING", False), 8, PropModeReplace,
                    (unsigned char *)clean, (int)length);
    icon_set_on_shell(shell);
}

void shell_on_close(Widget shell, Handler handler, void *context) {
    XtVaSetValues(shell, XmNdeleteResponse, XmDO_NOTHING, NULL);
    XmAddWMProtocolCallback(shell, XInternAtom(XtDisplay(shell), "WM_DELETE_WINDOW", False),
                            on_call, call_new(shell, handler, context));
}

static Callback popup_watcher;

void popups_watch(Handler handler, void *context) {
    popup_watcher = (Callback){handler, context};
}

void popups_changed(void) {
    if (popup_watcher.handler)
        popup_watcher.handler(popup_watcher.context);
}

Widget form_new(Widget parent, const char *name) {
    return XtVaCreateManagedWidget(name, xmFormWidgetClass, parent, NULL);
}

/* The names of one side's constraints. */
typedef struct {
    const char *attachment, *widget, *offset;
} FormSide;

static FormSide side_named(char letter) {
    switch (letter) {
    case 'l':
        return (FormSide){XmNleftAttachment, XmNleftWidget, XmNleftOffset};
    case 'r':
        return (FormSide){XmNrightAttachment, XmNrightWidget, XmNrightOffset};
    case 't':
        return (FormSide){XmNtopAttachment, XmNtopWidget, XmNtopOffset};
    default:
        return (FormSide){XmNbottomAttachment, XmNbottomWidget, XmNbottomOffset};
    }
}

void form_join(Widget child, char side, Widget sibling, int gap) {
    FormSide names = side_named(side);
    XtVaSetValues(child, names.attachment, sibling ? XmATTACH_WIDGET : XmATTACH_FORM, names.widget,
                  sibling, names.offset, skin_pixels(skin_of(child), gap), NULL);
}

void form_pin(Widget child, const char *sides, int gap) {
    for (; *sides; sides++)
        form_join(child, *sides, NULL, gap);
}

static Widget stack_new(Widget parent, int orientation, int margin, int spacing) {
    const Skin *skin = skin_of(parent);
    return XtVaCreateManagedWidget("stack", xmRowColumnWidgetClass, parent, XmNorientation,
                                   orientation, XmNmarginWidth, skin_pixels(skin, margin),
                                   XmNmarginHeight, skin_pixels(skin, margin), XmNspacing,
                                   skin_pixels(skin, spacing), XmNisAligned, False, NULL);
}

Widget column_new(Widget parent, int margin, int spacing) {
    return stack_new(parent, XmVERTICAL, margin, spacing);
}

Widget row_new(Widget parent, int spacing) {
    return stack_new(parent, XmHORIZONTAL, 0, spacing);
}

Widget rule_new(Widget parent) {
    return XtVaCreateManagedWidget("rule", xmDrawingAreaWidgetClass, parent, XmNwidth, 1, XmNheight,
                                   1, XmNresizePolicy, XmRESIZE_NONE, XmNtraversalOn, False, NULL);
}

static Widget labelled_new(Widget parent, WidgetClass class, const char *role, const char *text) {
    Widget widget = XtVaCreateWidget(role, class, parent, NULL);
    widget_set_string(widget, XmNlabelString, text);
    XtManageChild(widget);
    return widget;
}

Widget label_new(Widget parent, const char *role, const char *text) {
    return labelled_new(parent, xmLabelWidgetClass, role, text);
}

Widget button_new(Widget parent, const char *text, Handler handler, void *context) {
    Widget button = labelled_new(parent, xmPushButtonWidgetClass, "button", text);
    widget_on(button, XmNactivateCallback, handler, context);
    return button;
}

Widget toggle_new(Widget parent, const char *text, bool on) {
    Widget toggle = labelled_new(parent, xmToggleButtonWidgetClass, "toggle", text);
    XmToggleButtonSetState(toggle, on, False);
    return toggle;
}

Widget field_new(Widget parent, const char *label, int indent) {
    Widget form = form_new(parent, "field");
    Widget caption = label_new(form, "caption", label);
    XtVaSetValues(caption, XmNrecomputeSize, False, XmNwidth, skin_pixels(skin_of(form), indent),
                  NULL);
    form_pin(caption, "ltb", 0);
    return form;
}

void field_fill(Widget control) {
    form_pin(control, "rtb", 0);
    form_join(control, 'l', XtNameToWidget(XtParent(control), "caption"), 0);
}

static void on_entry_focus(Widget entry, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)context, (void)proceed;
    XtVaSetValues(entry, XmNcursorPositionVisible, widget_gains_focus(event), NULL);
}

Widget entry_new(Widget parent, const char *text, int width) {
    Widget entry = XtVaCreateManagedWidget("entry", xmTextFieldWidgetClass, parent, XmNmaxLength,
                                           (int)sizeof(EntryText) / 4 - 1, NULL);
    XtVaSetValues(entry, XmNwidth, skin_pixels(skin_of(parent), width), NULL);
    XtOverrideTranslations(entry, XtParseTranslationTable("Ctrl<Key>a: select-all()\n"
                                                          "Ctrl<Key>c: copy-clipboard()\n"
                                                          "Ctrl<Key>x: cut-clipboard()\n"
                                                          "Ctrl<Key>v: paste-clipboard()"));
    XtAddEventHandler(entry, FocusChangeMask, False, on_entry_focus, NULL);
    entry_set(entry, text);
    return entry;
}

void entry_set(Widget entry, const char *text) {
    EntryText clean;
    utf8_clean(span_of(text), clean.text, sizeof clean.text);
    XmTextFieldSetString(entry, clean.text);
    XmTextFieldSetInsertionPosition(entry, XmTextFieldGetLastPosition(entry));
}

EntryText entry_get(Widget entry) {
    char *text = XmTextFieldGetString(entry);
    EntryText result;
    utf8_clean(span_trim(span_of(text)), result.text, sizeof result.text);
    XtFree(text);
    return result;
}
