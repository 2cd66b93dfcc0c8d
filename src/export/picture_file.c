#include "export/picture_file.h"

#include "base/storage/output.h"
#include "draw/png.h"
#include "draw/vector/pdf.h"
#include "draw/vector/svg.h"
#include "formats/filename.h"

const PictureFormatInfo picture_formats[PICTURE_FORMAT_COUNT] = {
    [PICTURE_PNG] = {".png", "\x89PNG", "image/png"},
    [PICTURE_SVG] = {".svg", "<?xml", "image/svg+xml"},
    [PICTURE_PDF] = {".pdf", "%PDF", "application/pdf"},
};

PictureFormat picture_format_of(const char *path) {
    for (PictureFormat format = 0; format < PICTURE_FORMAT_COUNT; format++)
        if (filename_ends_with(path, picture_formats[format].ending))
            return format;
    return PICTURE_PNG;
}

static bool paint_vector(PictureFile *picture, Composer *composer, const Frame *frame,
                         Error *error) {
    const PictureLayout *layout = &picture->layout;
    canvas_destroy(&picture->canvas);
    return canvas_create_vector(&picture->canvas, layout->width >> layout->doublings,
                                layout->height >> layout->doublings, error) &&
           composer_paint(composer, frame, &picture->canvas, error) &&
           drawing_finish(picture->canvas.drawing, error);
}

static bool paint_pixels(PictureFile *picture, Composer *composer, const Frame *frame,
                         Error *error) {
    const PictureLayout *layout = &picture->layout;
    if (!picture->canvas.pixels) {
        if (!canvas_create(&picture->canvas, layout->width, layout->height, error))
            return false;
        /* Magnifying may leave a few rows and columns over. */
        if (layout->doublings > 0)
            canvas_clear(&picture->canvas, scheme_theme(frame->scheme)->background);
    }
    Canvas magnified = canvas_magnified(&picture->canvas, layout->doublings);
    return composer_paint(composer, frame, &magnified, error);
}

bool picture_file_paint(PictureFile *picture, Composer *composer, const Frame *frame,
                        Error *error) {
    Frame laid_out = *frame;
    laid_out.scale = picture->layout.scale;
    laid_out.stacked = picture->layout.stacked;
    return picture->format == PICTURE_PNG ? paint_pixels(picture, composer, &laid_out, error)
                                          : paint_vector(picture, composer, &laid_out, error);
}

bool picture_file_write(const PictureFile *picture, FILE *stream, const char *name, Error *error) {
    const PictureLayout *layout = &picture->layout;
    const Canvas *canvas = &picture->canvas;
    if (picture->format == PICTURE_PNG)
        return canvas_write_png(canvas, layout->on_paper ? 72 / layout->points : 0, stream, name,
                                error);
    Page page = {canvas->width, canvas->height, ldexp(layout->points, layout->doublings),
                 layout->on_paper, picture->title};
    bool made = picture->format == PICTURE_SVG ? svg_write(canvas->drawing, &page, stream, error)
                                               : pdf_write(canvas->drawing, &page, stream, error);
    return made && ((fflush(stream) == 0 && !ferror(stream)) || FAIL_SYSTEM(error, name, "write"));
}

bool picture_file_save(const PictureFile *picture, const char *path, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    if (picture_file_write(picture, output_stream(output), path, error))
        return output_commit(output, error);
    output_discard(output);
    return false;
}
