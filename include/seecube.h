/* Lets an MPI program name its own phases, which Seecube shows as regions.
 *
 *     seecube_enter("halo exchange");
 *     ...
 *     seecube_leave();
 *
 * Phases nest, and count between MPI_Init and MPI_Finalize. There is nothing to link: unless the
 * program runs under `seecube record`, the calls do nothing. */
#ifndef SEECUBE_H
#define SEECUBE_H

#ifdef __cplusplus
extern "C" {
#endif

/* The collector's. Weak, so that it is null when the collector is absent. */
void seecube_collect_phase(const char *name) __attribute__((weak));

#ifdef __cplusplus
}
#endif

/* The name is copied. */
static inline void seecube_enter(const char *name) {
    if (seecube_collect_phase)
        seecube_collect_phase(name ? name : "");
}

/* Ends the phase that this thread entered last. */
static inline void seecube_leave(void) {
    if (seecube_collect_phase)
        seecube_collect_phase(0);
}

#endif
