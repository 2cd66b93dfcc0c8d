/* The icons, drawn at any size. */
#ifndef SEECUBE_UI_WIDGETS_ICONS_H
#define SEECUBE_UI_WIDGETS_ICONS_H

#include "ui/widgets/skin.h"

/* An icon is drawn within 8 of its own units of the centre. */
typedef struct {
    Canvas *canvas;
    Point centre;
    double unit; /* in pixels */
    Rgb color;
    int facing; /* 1, or -1 for the mirror image */
} IconPen;

typedef void (*IconPainter)(const IconPen *pen);

void icon_play(const IconPen *pen);
void icon_pause(const IconPen *pen);
void icon_to_end(const IconPen *pen);
void icon_step(const IconPen *pen);
void icon_loop(const IconPen *pen);
void icon_plus(const IconPen *pen);
void icon_minus(const IconPen *pen);
void icon_cross(const IconPen *pen);
void icon_maximize(const IconPen *pen);
void icon_window(const IconPen *pen);
void icon_chevron_down(const IconPen *pen);
void icon_chevron_right(const IconPen *pen);

/* Clears a square canvas and draws the icon in its middle. `unit` is in pixels. */
void icon_fill_canvas(Canvas *canvas, IconPainter icon, double unit, Rgb color, Rgb background);

/* Gives a realized shell the program's icon. */
void icon_set_on_shell(Widget shell);

#endif
