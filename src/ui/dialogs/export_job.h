/* Carries out the export dialog's choices in the background. */
#ifndef SEECUBE_UI_DIALOGS_EXPORT_JOB_H
#define SEECUBE_UI_DIALOGS_EXPORT_JOB_H

#include "ui/dialogs/export_choices.h"

typedef enum { EXPORT_TO_FILE, EXPORT_TO_CLIPBOARD } ExportDestination;

/* Called if the job fails after it has started, but not if it is cancelled. */
typedef void (*ExportFailed)(App *app, const Error *error);

/* The clipboard gets one picture: as PNG, and also as SVG or PDF if that is the chosen format. */
bool export_job_start(App *app, const ExportChoices *choices, ExportDestination destination,
                      ExportFailed failed, Error *error);

#endif
