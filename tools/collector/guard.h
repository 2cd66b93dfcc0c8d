/* One lock for all that the program's threads share in the collector. Most programs call MPI from
 * one thread, where a real lock would be a third of the cost of recording. So that thread goes
 * without one, until a second thread comes. */
#ifndef SEECUBE_COLLECTOR_GUARD_H
#define SEECUBE_COLLECTOR_GUARD_H

/* Favours the calling thread. No other may have entered yet. */
void guard_favor(void);

/* They do not nest. */
void guard_enter(void);
void guard_leave(void);

#endif
