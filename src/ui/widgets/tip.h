/* The tooltip: a few rows of text in a small window beside the pointer. */
#ifndef SEECUBE_UI_WIDGETS_TIP_H
#define SEECUBE_UI_WIDGETS_TIP_H

#include "inspect/sheet.h"
#include "ui/widgets/skin.h"

typedef struct Tip Tip;

/* It lives as long as `owner`. */
Tip *tip_new(Widget owner);

/* Fill the sheet, then show it near a pixel of a widget. An empty sheet hides the tip. */
Sheet *tip_begin(Tip *tip);
void tip_show(Tip *tip, Widget widget, int x, int y);

/* The same beside a control, which it leaves uncovered. */
void tip_show_beside(Tip *tip, Widget widget);
void tip_hide(Tip *tip);

#endif
