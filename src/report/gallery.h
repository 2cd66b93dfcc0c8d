/* The report's pictures, drawn by the composer and written to the page. Private to src/report. */
#ifndef SEECUBE_REPORT_GALLERY_H
#define SEECUBE_REPORT_GALLERY_H

#include "compose/composer.h"
#include "report/analyses.h"
#include "settings/settings.h"

typedef struct {
    const char *title;
    const Settings *settings;
    const Analyses *analyses;
    const Progress *progress;
    FILE *page;
    Scheme *scheme;
    Sampler *sampler;
    Composer *composer;
    unsigned drawn;
} Gallery;

/* The caller sets the fields down to `page`, which are borrowed, zeroes the rest, and closes it
 * even on failure. */
bool gallery_open(Gallery *gallery, Error *error);
void gallery_close(Gallery *gallery);

Rgb gallery_activity_color(const Gallery *gallery, Activity activity);

bool gallery_timeline(Gallery *gallery, Error *error);

/* The worst moments or, if no channel is ever shared, a busy one. */
bool gallery_moments(Gallery *gallery, Error *error);
bool gallery_totals(Gallery *gallery, Error *error);

#endif
