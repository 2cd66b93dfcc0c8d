/* Hints to the compiler, for the few loops that every event goes through. */
#ifndef SEECUBE_BASE_HINTS_H
#define SEECUBE_BASE_HINTS_H

/* Part of its caller, so that constant arguments and the call itself cost nothing. */
#define INLINED static inline __attribute__((always_inline))

/* Kept out of its caller, whose usual path then needs fewer registers. */
#define SELDOM static __attribute__((noinline))

#define RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
