#include "draw/png.h"

#include <errno.h>
#include <png.h>
#include <string.h>

typedef struct {
    const char *path;
    FILE *stream;
    Error *error;
} PngWriter;

static void on_error(png_structp png, png_const_charp message) {
    const PngWriter *writer = png_get_error_ptr(png);
    error_set_at(writer->error, writer->path, 0, "cannot write: %s",
                 ferror(writer->stream) ? strerror(errno) : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static bool encode(png_structp png, png_infop info, const Canvas *canvas, double dpi,
                   FILE *stream) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    /* Our pictures are mostly flat colour, where filters cost time and save nothing. */
    png_set_compression_level(png, 1);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_IHDR(png, info, (png_uint_32)canvas->width, (png_uint_32)canvas->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_uint_32 per_metre = (png_uint_32)lround(dpi / 0.0254);
    if (per_metre > 0)
        png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    png_write_info(png, info);
    png_byte bytes[CANVAS_MOST_SIDE][3];
    for (int y = 0; y < canvas->height; y++) {
        const Rgb *row = canvas_row(canvas, y);
        for (int x = 0; x < canvas->width; x++) {
            Rgb color = row[x];
            bytes[x][0] = (png_byte)(color >> 16);
            bytes[x][1] = (png_byte)(color >> 8);
            bytes[x][2] = (png_byte)color;
        }
        png_write_row(png, (png_const_bytep)bytes);
    }
    png_write_end(png, NULL);
    return true;
}

bool canvas_write_png(const Canvas *canvas, double dpi, FILE *stream, const char *name,
                      Error *error) {
    if (canvas->width > CANVAS_MOST_SIDE)
        return FAIL_AT(error, name, 0, "the picture is over %d pixels wide", CANVAS_MOST_SIDE);
    PngWriter writer = {name, stream, error};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &writer, on_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool done =
        info ? encode(png, info, canvas, dpi, stream) : FAIL_AT(error, name, 0, "out of memory");
    png_destroy_write_struct(&png, &info);
    return done;
}
