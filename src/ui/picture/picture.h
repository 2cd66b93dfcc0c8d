/* A picture is a widget that shows the composed frame of some views and reacts to the pointer. The
 * main window has one for all tiled views, and each detached view has its own. */
#ifndef SEECUBE_UI_PICTURE_PICTURE_H
#define SEECUBE_UI_PICTURE_PICTURE_H

#include "ui/app.h"

/* `only` points to the position of its one view and must outlive it. NULL shows all tiled views. */
Widget picture_new(Widget parent, const size_t *only, int width, int height);

/* Keeps a window open for each detached view. */
void view_windows_watch(App *app);

/* Closes the current view, with its window if it has one. The last view stays. */
void view_windows_close_current(App *app);

/* These move the current view's camera, or zoom its time axis. A direction is 1 or -1. */
void pictures_zoom(App *app, int direction);
void pictures_pan_across(App *app, int direction);
void pictures_pan_down(App *app, int direction);
void pictures_centre(App *app, size_t side, NodeId node);
void pictures_close_in(App *app, size_t side, NodeId node);
void pictures_fit(App *app);

/* The picture in the same window as `widget`, or NULL. */
Widget pictures_beside(Widget widget);

/* Gives that picture the keyboard focus. False if there is none. */
bool pictures_take_focus(Widget widget);

/* Appends lines of key=value about the main picture, for scripts. */
void pictures_describe(const App *app, char *text, size_t size);

#endif
