/* The panels of the main window. Each watches the app by itself and lives as long as its widget,
 * which the caller lays out. */
#ifndef SEECUBE_UI_PANELS_PANELS_H
#define SEECUBE_UI_PANELS_PANELS_H

#include "ui/app.h"
#include "ui/widgets/icons.h"

Widget menu_bar_new(Widget parent);
Widget side_panel_new(Widget parent);
Widget answers_panel_new(Widget parent);
Widget inspector_new(Widget parent);
Widget event_log_new(Widget parent);
Widget transport_new(Widget parent);
Widget strip_new(Widget parent);
Widget status_new(Widget parent);

/* Fills one side ("l", "r" or "t") of a panel's form. A drag sets `*size`, in units, and a double
 * click sets it to 0. */
Widget divider_new(Widget panel, const char *name, char side, int *size);

/* Moves the keyboard focus to the side panel's filter field. */
void panel_focus_filter(App *app);

typedef struct {
    const char *action; /* the id of the action that it runs, whose label and key are its tip */
    IconPainter icon;
    int facing;               /* 1, or -1 for the mirror image */
    IconPainter checked_icon; /* while the action is checked; NULL highlights `icon` instead */
    bool prominent;
} IconButton;

/* `design` must be static. `size` is in units. */
Widget icon_button_new(Widget parent, const IconButton *design, int size);

/* For a list that follows the clock. It calls `update` after any of `changes`, but only ten times a
 * second during play, since no one can read faster, and never while `widget` is hidden. */
void watch_throttled(Widget widget, unsigned changes, Handler update, void *context);

#endif
