/* Writes frames to PNG, SVG or PDF files or, through ffmpeg, to a film. It needs no display. */
#ifndef SEECUBE_EXPORT_EXPORT_H
#define SEECUBE_EXPORT_EXPORT_H

#include "analysis/waits/path.h"
#include "export/picture_file.h"
#include "replay/versus.h"

enum { EXPORT_FRAME_RATE = 30, EXPORT_MOST_FRAMES = 1000000 };

/* All borrowed for the call. */
typedef struct {
    const Index *index;
    const char *title;
    const Settings *settings; /* the views, colours, size, window, range of axes and figure */
    const char
        *path;       /* .png, .svg or .pdf, with one %d or %04d for several frames; .mp4; or .gif */
    TimeRange times; /* evenly spaced, both ends included; one frame is at `from` */
    uint32_t frame_count;
    uint32_t frame_rate;  /* a film's frames per second; 0 gives EXPORT_FRAME_RATE */
    const Versus *versus; /* the second side, or NULL */

    /* By side. A path that is NULL is computed, if the settings ask for it. */
    const CriticalPath *critical_paths[2];
    Target selections[2];
} ExportRequest;

/* Whether so many frames can be written under this name. A usage error says why not. */
bool export_check_path(const char *path, uint32_t frame_count, Error *error);

/* Whether the name stands for numbered files; see frame_files.h. */
bool export_is_sequence(const char *path);

/* The frames of a film that shows `speed` of trace time in each second. */
uint32_t export_film_frames(TimeRange range, Nanos speed, uint32_t frame_rate);

/* The averaging window of the frames. It is never shorter than the step between two, so that no
 * burst falls between them. */
Nanos export_window(const ExportRequest *request);

/* Whether the text fits the size that the settings give the picture. */
bool export_check_layout(const ExportRequest *request, Error *error);

/* Finds out now what would stop export_frames from starting: a missing folder, no right to write,
 * no ffmpeg. It leaves nothing behind. */
bool export_try_destination(const ExportRequest *request, Error *error);

/* Uses all cores, and gives the same bytes with any number. It may run on any thread. */
bool export_frames(const ExportRequest *request, const Progress *progress, Error *error);

/* Writes the first frame to a stream, whatever the request's path. */
bool export_to_stream(const ExportRequest *request, PictureFormat format, FILE *stream,
                      const Progress *progress, Error *error);

/* Paints one frame as it is laid out for the request's path, but not magnified. The caller destroys
 * the canvas, which is zeroed on failure. */
bool export_preview(const ExportRequest *request, size_t number, Canvas *canvas,
                    PictureLayout *layout, Error *error);

#endif
