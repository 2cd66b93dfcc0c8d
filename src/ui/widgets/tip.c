#include "ui/widgets/tip.h"

#include "base/minmax.h"
#include "ui/widgets/list.h"
#include "ui/widgets/widgets.h"

#include <X11/Shell.h>

enum { MOST_WIDTH_UNITS = 380, DISTANCE_UNITS = 16 };

struct Tip {
    Widget shell;
    Listing *listing;
    Sheet *sheet;
};

Tip *tip_new(Widget owner) {
    Tip *tip = widget_state(owner, sizeof *tip, NULL);
    tip->shell = XtVaCreatePopupShell("tip", overrideShellWidgetClass, owner, XmNborderWidth, 1,
                                      XmNallowShellResize, True, NULL);
    tip->listing = listing_new(
        tip->shell,
        (ListingOptions){.name = "tip", .width = 1, .height = 1, .margin = 10, .passive = true});
    return tip;
}

Sheet *tip_begin(Tip *tip) {
    tip->sheet = listing_begin(tip->listing);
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
    const Look *look = look_of(widget);
    /* Widths go in steps, so that the tip stands still while its numbers run. */
    int step = look_pixels(look, 16);
    int width = (listing_natural_width(tip->listing) + step - 1) / step * step;
    width = LESSER(width, look_pixels(look, MOST_WIDTH_UNITS));
    XtVaSetValues(listing_widget(tip->listing), XmNwidth, width, NULL);
    int height = listing_fit_height(tip->listing);

    Position left, top, shell_left, shell_top;
    Dimension shell_width, shell_height;
    Widget shell = widget_shell(widget);
    XtTranslateCoords(widget, (Position)x, (Position)y, &left, &top);
    XtTranslateCoords(shell, 0, 0, &shell_left, &shell_top);
    XtVaGetValues(shell, XmNwidth, &shell_width, XmNheight, &shell_height, NULL);
    int distance = look_pixels(look, DISTANCE_UNITS);
    XtVaSetValues(tip->shell, XmNx, beside(left, distance, width, shell_left + shell_width), XmNy,
                  beside(top, distance, height, shell_top + shell_height), XmNwidth, width,
                  XmNheight, height, NULL);
    XtPopup(tip->shell, XtGrabNone);
    listing_show(tip->listing);
}
