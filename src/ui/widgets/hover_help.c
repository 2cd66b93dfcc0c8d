#include "ui/widgets/hover_help.h"

#include <Xm/Xm.h>

typedef struct {
    Widget widget;
    Tip *tip;
    const char *text; /* or else `explain` is set */
    Explainer explain;
    const Choice *choice; /* whose present value is explained; NULL for `value` */
    int value;
    bool shown;
} HoverHelp;

static void show(void *context) {
    HoverHelp *help = context;
    Sheet *sheet = tip_begin(help->tip);
    if (help->text)
        sheet_add(sheet, ROW_PLAIN, NULL, "%s", help->text);
    else
        help->explain(help->choice ? choice_get(help->choice) : help->value, sheet);
    tip_show_beside(help->tip, help->widget);
    help->shown = true;
}

static void hide(void *context) {
    HoverHelp *help = context;
    if (help->shown)
        tip_hide(help->tip);
    help->shown = false;
}

/* The end of a grab also sends an EnterNotify, though the pointer has not moved. */
static void on_event(Widget widget, XtPointer context, XEvent *event, Boolean *proceed) {
    (void)widget, (void)proceed;
    if (event->type == EnterNotify && event->xcrossing.mode == NotifyNormal &&
        !menus_posted_count())
        show(context);
    else
        hide(context);
}

static HoverHelp *help_new(HoverHelp design) {
    HoverHelp *help = widget_state(design.widget, sizeof *help, NULL);
    *help = design;
    return help;
}

static void watch_pointer(HoverHelp design) {
    XtAddEventHandler(design.widget,
                      EnterWindowMask | LeaveWindowMask | KeyPressMask | StructureNotifyMask, False,
                      on_event, help_new(design));
}

void choice_explain(Choice *choice, Tip *tip, Explainer explain) {
    watch_pointer((HoverHelp){choice_widget(choice), tip, NULL, explain, choice});
    int value;
    Widget entry;
    for (size_t i = 0; (entry = choice_entry(choice, i, &value)); i++) {
        HoverHelp *help = help_new((HoverHelp){entry, tip, NULL, explain, NULL, value});
        widget_on(entry, XmNarmCallback, show, help);
        widget_on(entry, XmNdisarmCallback, hide, help);
    }
}

void widget_explain(Widget widget, Tip *tip, const char *text) {
    watch_pointer((HoverHelp){widget, tip, text});
}
