/* MPI_Pcontrol, with which a program chooses the parts of its run that are recorded. */
#include "call.h"
#include "intercept.h"

/* MPI leaves the meaning of other levels, and of further arguments, to each tool. */
int MPI_Pcontrol(const int level, ...) {
    if (level == 0 || level == 1) {
        call_stop_polling();
        journal_set_paused(level == 0, seecube_call_site);
    }
    return PMPI_Pcontrol(level);
}
