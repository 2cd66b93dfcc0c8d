/* Intercepts keys before the toolkit sees them, and runs their actions. */
#include "ui/main_window/main_window.h"

#include "base/memory.h"
#include "ui/action.h"
#include "ui/picture/picture.h"
#include "ui/widgets/dialog.h"

#include <X11/XKBlib.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>
#include <Xm/MenuShell.h>
#include <Xm/RowColumn.h>
#include <Xm/TextF.h>

/* Xt gives a dispatcher no context. */
static XtEventDispatchProc usual_dispatch;
static Widget main_shell;

/* Motif takes NumLock and CapsLock for modifiers, which would disable its mnemonics. */
static void ignore_locks(XKeyEvent *event) {
    if (!IsKeypadKey(event_keysym(event)))
        event->state &= ~XkbKeysymToModifiers(event->display, XK_Num_Lock);
    if (event->state & (ControlMask | Mod1Mask) || menus_posted_count())
        event->state &= ~(unsigned)LockMask;
}

static const Action *action_of(const App *app, XKeyEvent *event) {
    static const KeySym same[][2] = {
        {XK_equal, XK_plus}, {XK_KP_Add, XK_plus},  {XK_KP_Subtract, XK_minus},
        {XK_KP_0, XK_0},     {XK_KP_Left, XK_Left}, {XK_KP_Right, XK_Right},
        {XK_KP_Up, XK_Up},   {XK_KP_Down, XK_Down}, {XK_KP_Home, XK_Home},
        {XK_KP_End, XK_End}, {XK_KP_Next, XK_Next}, {XK_KP_Prior, XK_Prior}};
    KeySym key, upper;
    XConvertCase(event_keysym(event), &key, &upper);
    unsigned modifiers = event->state & (ControlMask | ShiftMask);
    /* Whether a sign or a digit needs Shift depends on the keyboard's layout. */
    if (key == upper && key > XK_space && key <= XK_asciitilde)
        modifiers &= ControlMask;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        if (key == same[i][0])
            key = same[i][1];
    return event->state & Mod1Mask ? NULL : action_for_key(app, key, modifiers);
}

static bool is_in_menu_bar(Widget widget) {
    unsigned char type = XmWORK_AREA;
    if (widget && XmIsRowColumn(XtParent(widget)))
        XtVaGetValues(XtParent(widget), XmNrowColumnType, &type, NULL);
    return type == XmMENU_BAR;
}

/* Whether a control that has the keyboard needs this key for itself. */
static bool control_needs(Widget control, XKeyEvent *event) {
    KeySym key = event_keysym(event);
    if (IsFunctionKey(key))
        return false;
    if (XmIsTextField(control))
        return !(event->state & ControlMask) || IsCursorKey(key);
    return key == XK_space || IsCursorKey(key);
}

static bool run_key(XKeyEvent *event) {
    /* A key that was pressed while the widgets were made anew names a window that is gone. */
    Widget widget = XtWindowToWidget(event->display, event->window);
    Widget picture = pictures_beside(widget ? widget : main_shell);
    if (!picture || menus_posted_count() || *dialog_newest_title())
        return false;
    Widget focus = XmGetFocusWidget(picture);
    if (is_in_menu_bar(focus))
        return false;
    if (focus && focus != picture) {
        if (event_keysym(event) == XK_Escape)
            return pictures_take_focus(picture);
        if (control_needs(focus, event))
            return false;
    }
    const Action *action = action_of(app_of(picture), event);
    if (action)
        action_run(action, app_of(picture), 0);
    return action != NULL;
}

static Boolean dispatch_key(XEvent *event) {
    ignore_locks(&event->xkey);
    return run_key(&event->xkey) || usual_dispatch(event);
}

/* After a click on a control the keys go back to the picture, so that Space still plays. */
static Boolean dispatch_release(XEvent *event) {
    Boolean dispatched = usual_dispatch(event);
    Widget widget = XtWindowToWidget(event->xany.display, event->xany.window);
    if (!widget || XmIsTextField(widget) || menus_posted_count())
        return dispatched;
    bool from_menu = false;
    for (; XmIsMenuShell(widget_shell(widget)); from_menu = true)
        widget = XtParent(widget_shell(widget));
    Widget focus = XmGetFocusWidget(widget);
    if (!(from_menu && focus && XmIsTextField(focus))) /* the menu may have sent them there */
        pictures_take_focus(widget);
    return dispatched;
}

void keyboard_install(App *app) {
    main_shell = app->shell;
    usual_dispatch = XtSetEventDispatcher(app->skin.display, KeyPress, dispatch_key);
    XtSetEventDispatcher(app->skin.display, ButtonRelease, dispatch_release);
}
