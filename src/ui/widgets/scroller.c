#include "ui/widgets/scroller.h"

#include "base/minmax.h"

#include <Xm/DrawingA.h>
#include <Xm/ScrollBar.h>
#include <Xm/ScrolledW.h>

enum { BAR_GAP_UNITS = 6, NOTCH_UNITS = 48 };

/* Between the two is Motif's clip window. */
static Widget window_of(Widget column) {
    return XtParent(XtParent(column));
}

static Widget bar_of(Widget column) {
    Widget bar = NULL;
    XtVaGetValues(window_of(column), XmNverticalScrollBar, &bar, NULL);
    return bar;
}

static void show_focus(Widget window, XtPointer context, XtPointer call) {
    (void)context;
    XmScrollVisible(window, ((XmTraverseObscuredCallbackStruct *)call)->traversal_destination, 0,
                    (Dimension)skin_pixels(skin_of(window), NOTCH_UNITS));
}

static void on_wheel(Widget widget, XtPointer column, XEvent *event, Boolean *proceed) {
    (void)proceed;
    unsigned button = event->xbutton.button;
    if (button != Button4 && button != Button5)
        return;
    int value, size, step, page, end;
    XmScrollBarGetValues(bar_of(column), &value, &size, &step, &page);
    XtVaGetValues(bar_of(column), XmNmaximum, &end, NULL);
    value += skin_pixels(skin_of(widget), button == Button4 ? -NOTCH_UNITS : NOTCH_UNITS);
    XmScrollBarSetValues(bar_of(column), CLAMPED(value, 0, end - size), size, step, page, True);
}

Widget scroller_new(Widget parent, int spacing) {
    Widget window = XtVaCreateManagedWidget(
        "scroller", xmScrolledWindowWidgetClass, parent, XmNscrollingPolicy, XmAUTOMATIC,
        XmNshadowThickness, 0, XmNspacing, skin_pixels(skin_of(parent), BAR_GAP_UNITS), NULL);
    XtAddCallback(window, XmNtraverseObscuredCallback, show_focus, NULL);
    Widget column = column_new(window, 0, spacing), across = NULL;
    XtVaGetValues(window, XmNhorizontalScrollBar, &across, NULL);
    XtVaSetValues(across, XmNtraversalOn, False, NULL);
    XtVaSetValues(bar_of(column), XmNtraversalOn, False, NULL);
    return column;
}

int scroller_height(Widget column) {
    Dimension height = 0;
    XtVaGetValues(window_of(column), XmNheight, &height, NULL);
    return height;
}

/* The controls take the pointer's buttons for themselves, so each must be asked for the wheel.
 * Lists keep theirs. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree of widgets is a few levels deep */
static void listen_for_wheel(Widget column, Widget widget) {
    Boolean takes_keys = False;
    XtVaGetValues(widget, XmNtraversalOn, &takes_keys, NULL);
    if (!XtIsWidget(widget) || XmIsScrolledWindow(widget) ||
        (XmIsDrawingArea(widget) && takes_keys))
        return;
    XtAddEventHandler(widget, ButtonPressMask, False, on_wheel,
                      column); /* only once, by Xt's rule */
    WidgetList children = NULL;
    Cardinal count = 0;
    if (XtIsComposite(widget))
        XtVaGetValues(widget, XmNchildren, &children, XmNnumChildren, &count, NULL);
    for (Cardinal i = 0; i < count; i++)
        listen_for_wheel(column, children[i]);
}

void scroller_fit(Widget column, int most) {
    Dimension width = 0, height = 0, bar = 0;
    XtVaGetValues(column, XmNwidth, &width, XmNheight, &height, NULL);
    if (height > most) {
        XtVaGetValues(bar_of(column), XmNwidth, &bar, NULL);
        bar = (Dimension)(bar + skin_pixels(skin_of(column), BAR_GAP_UNITS));
        listen_for_wheel(column, column);
    }
    XtVaSetValues(window_of(column), XmNwidth, width + bar, XmNheight, LESSER(height, most), NULL);
}
