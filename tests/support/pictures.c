#include "support/pictures.h"

#include "support/support.h"

#include "draw/png.h"

#include <png.h>

Canvas test_read_png(const char *path) {
    Error error;
    Canvas canvas;
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        fail_msg("%s: %s", path, image.message);
    assert_ok(canvas_create(&canvas, (int)image.width, (int)image.height, &error), error);
    image.format = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? PNG_FORMAT_BGRA : PNG_FORMAT_ARGB;
    if (!png_image_finish_read(&image, NULL, canvas.pixels, 0, NULL))
        fail_msg("%s: %s", path, image.message);
    for (size_t i = 0; i < canvas.stride * (size_t)canvas.height; i++)
        canvas.pixels[i] &= 0xffffff;
    return canvas;
}

void test_write_png(const Canvas *canvas, const char *path) {
    Error error;
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_ok(canvas_write_png(canvas, 0, stream, path, &error), error);
    assert_int_equal(fclose(stream), 0);
}

static void cell_mean(const Canvas *canvas, Box cell, int across, int down, double mean[3]) {
    int left = cell.x * canvas->width / across, right = (cell.x + 1) * canvas->width / across;
    int top = cell.y * canvas->height / down, bottom = (cell.y + 1) * canvas->height / down;
    uint32_t sums[3] = {0};
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            for (int part = 0; part < 3; part++)
                sums[part] += canvas_row(canvas, y)[x] >> 8 * part & 0xff;
    for (int part = 0; part < 3; part++)
        mean[part] = (double)sums[part] / ((right - left) * (bottom - top));
}

double test_share_differing(const char *one, const char *other, int across, int tolerance) {
    Canvas pictures[] = {test_read_png(one), test_read_png(other)};
    int down = across * pictures[0].height / pictures[0].width, differing = 0;
    for (int i = 0; i < across * down; i++) {
        double a[3], b[3];
        cell_mean(&pictures[0], (Box){i % across, i / across}, across, down, a);
        cell_mean(&pictures[1], (Box){i % across, i / across}, across, down, b);
        differing +=
            fmax(fmax(fabs(a[0] - b[0]), fabs(a[1] - b[1])), fabs(a[2] - b[2])) > tolerance;
    }
    canvas_destroy(&pictures[0]);
    canvas_destroy(&pictures[1]);
    return (double)differing / (across * down);
}
