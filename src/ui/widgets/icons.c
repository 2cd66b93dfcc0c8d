#include "ui/widgets/icons.h"

#include <X11/Xatom.h>

static Point place(const IconPen *pen, double x, double y) {
    return (Point){pen->centre.x + x * pen->facing * pen->unit, pen->centre.y + y * pen->unit};
}

static void stroke(const IconPen *pen, double x0, double y0, double x1, double y1) {
    double width = 1.6 * pen->unit;
    canvas_line(pen->canvas, place(pen, x0, y0), place(pen, x1, y1), width, pen->color, 1);
    canvas_fill_disc(pen->canvas, place(pen, x0, y0), width / 2, pen->color, 1);
    canvas_fill_disc(pen->canvas, place(pen, x1, y1), width / 2, pen->color, 1);
}

static void triangle(const IconPen *pen, double base, double tip, double y, double half_height) {
    Point corners[] = {place(pen, base, y - half_height), place(pen, tip, y),
                       place(pen, base, y + half_height)};
    canvas_fill_convex(pen->canvas, corners, 3, pen->color, 1);
}

static void bar(const IconPen *pen, double left, double right, double half_height) {
    Point corners[] = {place(pen, left, -half_height), place(pen, right, -half_height),
                       place(pen, right, half_height), place(pen, left, half_height)};
    canvas_fill_convex(pen->canvas, corners, 4, pen->color, 1);
}

static void square(const IconPen *pen, double left, double top, double side) {
    stroke(pen, left, top, left + side, top);
    stroke(pen, left + side, top, left + side, top + side);
    stroke(pen, left + side, top + side, left, top + side);
    stroke(pen, left, top + side, left, top);
}

void icon_play(const IconPen *pen) {
    triangle(pen, -4, 7, 0, 6.5);
}

void icon_pause(const IconPen *pen) {
    bar(pen, -5, -2, 6);
    bar(pen, 2, 5, 6);
}

void icon_to_end(const IconPen *pen) {
    triangle(pen, -5, 3, 0, 5.5);
    bar(pen, 3, 5, 5);
}

void icon_step(const IconPen *pen) {
    stroke(pen, -4, -4.5, 0.5, 0);
    stroke(pen, -4, 4.5, 0.5, 0);
    canvas_fill_disc(pen->canvas, place(pen, 4.5, 0), 1.5 * pen->unit, pen->color, 1);
}

void icon_loop(const IconPen *pen) {
    for (int side = -1; side <= 1; side += 2) {
        stroke(pen, -6.5 * side, 0, -6.5 * side, -2.5 * side);
        stroke(pen, -6.5 * side, -2.5 * side, -4.5 * side, -4.5 * side);
        stroke(pen, -4.5 * side, -4.5 * side, 3 * side, -4.5 * side);
        triangle(pen, 3 * side, 7.5 * side, -4.5 * side, 3.2);
    }
}

void icon_minus(const IconPen *pen) {
    stroke(pen, -4.5, 0, 4.5, 0);
}

void icon_plus(const IconPen *pen) {
    icon_minus(pen);
    stroke(pen, 0, -4.5, 0, 4.5);
}

void icon_cross(const IconPen *pen) {
    stroke(pen, -4, -4, 4, 4);
    stroke(pen, -4, 4, 4, -4);
}

void icon_maximize(const IconPen *pen) {
    for (int x = -1; x <= 1; x += 2) {
        for (int y = -1; y <= 1; y += 2) {
            stroke(pen, 5 * x, 5 * y, 2 * x, 5 * y);
            stroke(pen, 5 * x, 5 * y, 5 * x, 2 * y);
        }
    }
}

void icon_window(const IconPen *pen) {
    stroke(pen, -1.5, -4.5, -4.5, -4.5);
    stroke(pen, -4.5, -4.5, -4.5, 4.5);
    stroke(pen, -4.5, 4.5, 4.5, 4.5);
    stroke(pen, 4.5, 4.5, 4.5, 1.5);
    stroke(pen, 0, 0, 4.5, -4.5);
    stroke(pen, 2, -5, 5, -5);
    stroke(pen, 5, -5, 5, -2);
}

void icon_chevron_down(const IconPen *pen) {
    stroke(pen, -3.5, -1.5, 0, 2);
    stroke(pen, 3.5, -1.5, 0, 2);
}

void icon_chevron_right(const IconPen *pen) {
    stroke(pen, -1.5, -3.5, 2, 0);
    stroke(pen, -1.5, 3.5, 2, 0);
}

/* A 3-cube with one hot channel. */
static void icon_cube(const IconPen *pen) {
    IconPen thin = *pen;
    thin.unit /= 3;
    square(&thin, -8, -18, 26);
    square(&thin, -18, -8, 26);
    for (int x = -18; x <= 8; x += 26)
        for (int y = -8; y <= 18; y += 26)
            stroke(&thin, x, y, x + 10, y - 10);
    canvas_line(pen->canvas, place(&thin, -18, -8), place(&thin, 8, -8), 5 * thin.unit, 0xffb53d,
                1);
    for (int corner = 0; corner < 8; corner++) {
        int back = corner & 4 ? 10 : 0;
        Point at = place(&thin, (corner & 1 ? 8 : -18) + back, (corner & 2 ? 18 : -8) - back);
        canvas_fill_disc(pen->canvas, at, 3.6 * thin.unit, pen->color, 1);
    }
}

void icon_fill_canvas(Canvas *canvas, IconPainter icon, double unit, Rgb color, Rgb background) {
    canvas_clear(canvas, background);
    icon(&(IconPen){canvas, {canvas->width / 2.0, canvas->height / 2.0}, unit, color, 1});
}

void icon_set_on_shell(Widget shell) {
    enum { SIDE = 64 };
    const Skin *skin = skin_of(shell);
    Rgb pixels[SIDE * SIDE];
    icon_fill_canvas(&(Canvas){pixels, SIDE, SIDE, SIDE}, icon_cube, SIDE / 17.0, skin->theme.text,
                     skin->theme.panel);
    unsigned long property[2 + SIDE * SIDE] = {SIDE, SIDE};
    for (int i = 0; i < SIDE * SIDE; i++)
        property[2 + i] = 0xff000000 | pixels[i];
    XChangeProperty(skin->display, XtWindow(shell),
                    XInternAtom(skin->display, "_NET_WM_ICON", False), XA_CARDINAL, 32,
                    PropModeReplace, (unsigned char *)property, 2 + SIDE * SIDE);
}
