/* A picture: a widget that shows the composer's frame of some views, and lets the user point at
 * it. The main window has one for all tiled views, and each detached view has its own. */
#ifndef SEECUBE_UI_PANELS_PICTURE_H
#define SEECUBE_UI_PANELS_PICTURE_H

#include "ui/app.h"

/* `only` is where the position of its one view is kept, or NULL for all the tiled views. */
Widget picture_new(Widget parent, const size_t *only, int width, int height);

/* These move a view's camera, in whichever picture shows it. Pans are shares of its size. */
void pictures_zoom(App *app, size_t view, double factor);
void pictures_pan(App *app, size_t view, double across, double down);
void pictures_centre(App *app, size_t view, NodeId node);

/* Gives the keyboard to the picture in the same window as `widget`. False if there is none. */
bool pictures_take_focus(Widget widget);

/* The picture in the same window as `widget`, or NULL. */
Widget pictures_beside(Widget widget);

/* Appends lines about each picture, for scripts. */
void pictures_describe(const App *app, char *text, size_t size);

#endif
