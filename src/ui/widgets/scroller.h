/* A column that takes the room it needs, and scrolls if there is less than that. */
#ifndef SEECUBE_UI_WIDGETS_SCROLLER_H
#define SEECUBE_UI_WIDGETS_SCROLLER_H

#include "ui/widgets/widgets.h"

/* Returns the column. `spacing` is in units. */
Widget scroller_new(Widget parent, int spacing);

/* How high it is on the screen, in pixels. */
int scroller_height(Widget column);

/* Call it when the column's content has changed size. `most` is in pixels. */
void scroller_fit(Widget column, int most);

#endif
