/* Stands in for src/ui in a build without Motif, as on a cluster's login node. */
#include "ui/ui.h"

bool ui_run(const UiRequest *request, Error *error) {
    (void)request;
    return FAIL(
        error, "this build has no window, as it was made without Motif. Every other command works; "
               "`seecube render` draws pictures and films.");
}
