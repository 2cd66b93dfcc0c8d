#include "ui/widgets/tip.h"

#include "base/minmax.h"
#include "ui/widgets/list_box.h"
#include "ui/widgets/widgets.h"

#include <X11/Shell.h>

enum { MOST_WIDTH_UNITS = 380, DISTANCE_UNITS = 16 };

struct Tip {
    Widget shell;
    ListBox *list_box;
    Sheet *sheet;
};

Tip *tip_new(Widget owner) {
    Tip *tip = widget_state(owner, sizeof *tip, NULL);
    tip->shell = XtVaCreatePopupShell("tip", overrideShellWidgetClass, owner, XmNborderWidth, 1,
                                      XmNallowShellResize, True, NULL);
    tip->list_box = list_box_new(
        tip->shell,
        (ListBoxOptions){.name = "tip", .width = 1, .height = 1, .margin = 10, .passive = true});
    return tip;
}

Sheet *tip_begin(Tip *tip) {
    tip->sheet = list_box_begin(tip->list_box);
    return tip->sheet;
}

void tip_hide(Tip *tip) {
    XtPopdown(tip->shell);
}

/* After `at` if there is room before `limit`, and else before it. */
static int beside(int at, int distance, int size, int limit) {
    return at + distance + size <= limit ? at + distance : at - distance - size;
}

/* Sizes the tip to its sheet. An empty one is hidden, and gets no width. */
static Box fit(Tip *tip, const Skin *skin) {
    if (tip->sheet->count == 0) {
        tip_hide(tip);
        return (Box){0};
    }
    /* Round the width up, so that the tip does not jitter while its numbers change. */
    int step = skin_pixels(skin, 16);
    int width = (list_box_natural_width(tip->list_box) + step - 1) / step * step;
    width = LESSER(width, skin_pixels(skin, MOST_WIDTH_UNITS));
    XtVaSetValues(list_box_widget(tip->list_box), XmNwidth, width, NULL);
    return (Box){0, 0, width, list_box_fit_height(tip->list_box)};
}

static void pop_up(Tip *tip, Box box) {
    XtVaSetValues(tip->shell, XmNx, box.x, XmNy, box.y, XmNwidth, box.width, XmNheight, box.height,
                  NULL);
    XtPopup(tip->shell, XtGrabNone);
    list_box_show(tip->list_box);
}

static Box screen_box(Widget widget) {
    Position x, y;
    Dimension width, height;
    XtTranslateCoords(widget, 0, 0, &x, &y);
    XtVaGetValues(widget, XmNwidth, &width, XmNheight, &height, NULL);
    return (Box){x, y, width, height};
}

void tip_show(Tip *tip, Widget widget, int x, int y) {
    Box box = fit(tip, skin_of(widget));
    if (box.width == 0)
        return;
    Box own = screen_box(widget), shell = screen_box(widget_shell(widget));
    int distance = skin_pixels(skin_of(widget), DISTANCE_UNITS);
    box.x = beside(own.x + x, distance, box.width, shell.x + shell.width);
    box.y = beside(own.y + y, distance, box.height, shell.y + shell.height);
    pop_up(tip, box);
}

void tip_show_beside(Tip *tip, Widget widget) {
    Box box = fit(tip, skin_of(widget));
    if (box.width == 0)
        return;
    /* An entry of a menu must leave all the menu's columns uncovered. */
    Widget shell = widget_shell(widget);
    Box own = screen_box(widget), clear = XtIsOverrideShell(shell) ? screen_box(shell) : own;
    int distance = skin_pixels(skin_of(widget), DISTANCE_UNITS) / 2;
    box.x = clear.x - distance - box.width;
    box.x = box.x >= 0 ? box.x : clear.x + clear.width + distance;
    box.y = LESSER(own.y, HeightOfScreen(XtScreen(widget)) - box.height);
    pop_up(tip, box);
}
