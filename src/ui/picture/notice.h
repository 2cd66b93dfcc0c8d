/* Full screen has no status line, so the picture shows the notice or the job instead. */
#ifndef SEECUBE_UI_PICTURE_NOTICE_H
#define SEECUBE_UI_PICTURE_NOTICE_H

#include "ui/app.h"

/* Does nothing outside full screen. */
void picture_paint_notice(const App *app, Canvas *canvas);

#endif
