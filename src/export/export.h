/* Writes frames to PNG files or, through ffmpeg, to a film. It needs no display. */
#ifndef SEECUBE_EXPORT_EXPORT_H
#define SEECUBE_EXPORT_EXPORT_H

#include "analysis/waits/path.h"
#include "replay/versus.h"

enum { EXPORT_FRAME_RATE = 30 };

/* All borrowed for the call. */
typedef struct {
    const Index *index;
    const char *title;
    const Settings *settings; /* the views, colours, size, text scale, window and range of axes */
    const char *path;         /* .png, with one %d or %04d for several frames; .mp4; or .gif */
    TimeRange times;          /* evenly spaced, both ends included; one frame is at `from` */
    uint32_t frame_count;
    uint32_t frame_rate;  /* a film's frames per second; 0 gives EXPORT_FRAME_RATE */
    const Versus *versus; /* the second side, or NULL */
    /* That of the index. If it is NULL and the settings ask for it, it is computed. */
    const CriticalPath *critical_path;
} ExportRequest;

/* Whether so many frames can be written under this name. A usage error says why not. */
bool export_check_path(const char *path, uint32_t frame_count, Error *error);

/* Whether the name stands for numbered files; see frame_files.h. */
bool export_is_sequence(const char *path);

/* Uses all cores, and gives the same bytes with any number. It may run on any thread. */
bool export_frames(const ExportRequest *request, const Progress *progress, Error *error);

#endif
