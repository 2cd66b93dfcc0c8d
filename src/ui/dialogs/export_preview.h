/* The export dialog's preview: one frame as it will be written, with its size under it. */
#ifndef SEECUBE_UI_DIALOGS_EXPORT_PREVIEW_H
#define SEECUBE_UI_DIALOGS_EXPORT_PREVIEW_H

#include "ui/dialogs/export_choices.h"

typedef struct ExportPreview ExportPreview;

/* The size is in units. It lives as long as its parent. */
ExportPreview *export_preview_new(Widget parent, int width, int height);

/* Shows the frame of the plan that is nearest to the window's time. */
void export_preview_show(ExportPreview *preview, const App *app, ExportPlan *plan);

/* Shows why there is no picture. */
void export_preview_explain(ExportPreview *preview, const char *text);

#endif
