/* When a call is recorded, the program's own work has just emptied the processor's caches and its
 * branch predictor. So the cost is mostly that of each page that is touched and each jump that is
 * taken, and these keep both few. */
#ifndef SEECUBE_COLLECTOR_HOT_H
#define SEECUBE_COLLECTOR_HOT_H

/* A small variable that every call uses. It would otherwise lie among large zeroed arrays. */
#define HOT_DATA __attribute__((section(".data")))

/* One of the commonest calls' wrappers. All that it calls is inlined, and so fitted to that call.
 */
#define HOT_CODE __attribute__((hot, flatten))

/* A function that those seldom call. It is not inlined, and the way to it is laid aside. */
#define COLD_CODE __attribute__((cold, noinline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#endif
