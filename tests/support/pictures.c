#include "support/pictures.h"

#include "support/support.h"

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
