/* How large an exported picture is, in pixels and on paper, and how large its text is. */
#ifndef SEECUBE_EXPORT_LAYOUT_H
#define SEECUBE_EXPORT_LAYOUT_H

#include "compose/composer.h"
#include "settings/settings.h"

/* A large picture is laid out at a half or a quarter of its size and painted on a magnified canvas.
 * So twice the size gives the same picture, with the same ticks, labels and level of detail. */
typedef struct {
    int width, height; /* in stored pixels */
    int doublings;     /* as in Canvas */
    double scale;      /* as in Frame */
    double points;     /* the size of a stored pixel on paper */
    bool on_paper;     /* the user gave that size; otherwise a pixel is 1/96 of an inch */
    bool stacked;      /* as in Frame */
} PictureLayout;

/* `frame` says what will be shown, which decides a height that the settings leave open. Text that
 * is too large for the figure, or too small for its pixels, is a usage error. */
bool picture_layout_plan(const Settings *settings, bool is_vector, Composer *composer,
                         const Frame *frame, PictureLayout *layout, Error *error);

#endif
