/* One lock for all that the program's threads share in the collector. Most programs call MPI from
 * one thread, where a real lock would be a third of the cost of recording. So that thread goes
 * without one, until a second thread comes. */
#ifndef SEECUBE_COLLECTOR_LOCK_H
#define SEECUBE_COLLECTOR_LOCK_H

/* Biases the lock to the calling thread. No other may have acquired it yet. */
void lock_bias(void);

/* They do not nest. */
void lock_acquire(void);
void lock_release(void);

#endif
