/* One exported picture: its canvas, and the formats of its file. */
#ifndef SEECUBE_EXPORT_PICTURE_FILE_H
#define SEECUBE_EXPORT_PICTURE_FILE_H

#include "export/layout.h"

typedef enum { PICTURE_PNG, PICTURE_SVG, PICTURE_PDF, PICTURE_FORMAT_COUNT } PictureFormat;

typedef struct {
    const char *ending;    /* ".png" */
    const char *signature; /* how its files begin */
    const char *media_type;
} PictureFormatInfo;

extern const PictureFormatInfo picture_formats[PICTURE_FORMAT_COUNT];

/* By the name's ending. Any name that ends otherwise gives PNG. */
PictureFormat picture_format_of(const char *path);

/* The caller sets the first three fields and zeroes the canvas, which it must later destroy. */
typedef struct {
    PictureFormat format;
    PictureLayout layout;
    const char *title; /* borrowed; for the file's properties */
    Canvas canvas;     /* the stored pixels, or a vector canvas */
} PictureFile;

bool picture_file_paint(PictureFile *picture, Composer *composer, const Frame *frame, Error *error);

/* The caller closes the stream. `name` is used in error messages. */
bool picture_file_write(const PictureFile *picture, FILE *stream, const char *name, Error *error);

/* The file appears whole or not at all. */
bool picture_file_save(const PictureFile *picture, const char *path, Error *error);

#endif
