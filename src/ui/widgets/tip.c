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

void tip_show(Tip *tip, Widget widget, int x, int y) {
    if (tip->sheet->count == 0) {
        tip_hide(tip);
        return;
    }
    const Skin *skin = skin_of(widget);
    /* Round the width up, so that the tip does not jitter while its numbers change. */
    int step = skin_pixels(skin, 16);
    int width = (list_box_natural_width(tip->list_box) + step - 1) / step * step;
    width = LESSER(width, skin_pixels(skin, MOST_WIDTH_UNITS));
    XtVaSetValues(list_box_widget(tip->list_box), XmNwidth, width, NULL);
    int height = list_box_fit_height(tip->list_box);

    Position left, top, shell_left, shell_top;
    Dimension shell_width, shell_height;
    Widget shell = widget_shell(widget);
    XtTranslateCoords(widget, (Position)x, (Position)y, &left, &top);
    XtTranslateCoords(shell, 0, 0, &shell_left, &shell_top);
    XtVaGetValues(shell, XmNwidth, &shell_width, XmNheight, &shell_height, NULL);
    int distance = skin_pixels(skin, DISTANCE_UNITS);
    XtVaSetValues(tip->shell, XmNx, beside(left, distance, width, shell_left + shell_width), XmNy,
                  beside(top, distance, height, shell_top + shell_height), XmNwidth, width,
                  XmNheight, height, NULL);
    XtPopup(tip->shell, XtGrabNone);
    list_box_show(tip->list_box);
}
