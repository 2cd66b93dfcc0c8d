/* The window. The rest of the program includes only this header, and so needs no X. */
#ifndef SEECUBE_UI_UI_H
#define SEECUBE_UI_UI_H

#include "ui/request.h"

/* Returns when the user quits. Fails if there is no display or the inputs cannot be opened. */
bool ui_run(const UiRequest *request, Error *error);

#endif
