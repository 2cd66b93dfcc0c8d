/* A film, made by piping frames to ffmpeg. The file appears whole or not at all. */
#ifndef SEECUBE_EXPORT_FILM_H
#define SEECUBE_EXPORT_FILM_H

#include "draw/canvas.h"

typedef struct Film Film;

typedef struct {
    const char *path;
    int width, height;
    uint32_t frame_rate, frame_count;
} FilmRequest;

/* Whether the path ends in .mp4 or .gif. */
bool film_is_named(const char *path);

/* Fails if ffmpeg is not installed. The request's path is borrowed until the film is freed. */
Film *film_open(const FilmRequest *request, Error *error);
bool film_add(Film *film, const Canvas *frame, Error *error);

/* Each frees the film. film_discard accepts NULL. */
bool film_commit(Film *film, Error *error);
void film_discard(Film *film);

#endif
