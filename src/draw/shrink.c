#include "draw/shrink.h"

static Rgb mean_color(const Canvas *source, Bounds area) {
    double sums[3] = {0}, whole = (area.right - area.left) * (area.bottom - area.top);
    for (int y = (int)area.top; y < LESSER(area.bottom, source->height); y++) {
        const Rgb *row = canvas_row(source, y);
        double height = LESSER(y + 1, area.bottom) - GREATER(y, area.top);
        for (int x = (int)area.left; x < LESSER(area.right, source->width); x++) {
            double weight = height * (LESSER(x + 1, area.right) - GREATER(x, area.left));
            for (int part = 0; part < 3; part++)
                sums[part] += weight * (row[x] >> 8 * part & 0xff);
        }
    }
    Rgb color = 0;
    for (int part = 0; part < 3; part++)
        color |= (Rgb)(sums[part] / whole + 0.5) << 8 * part;
    return color;
}

void canvas_shrink(Canvas *canvas, const Canvas *source) {
    double across = (double)source->width / GREATER(canvas->width, 1);
    double down = (double)source->height / GREATER(canvas->height, 1);
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            canvas_row(canvas, y)[x] = mean_color(
                source, (Bounds){x * across, y * down, (x + 1) * across, (y + 1) * down});
}
