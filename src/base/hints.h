/* Hints to the compiler. All but the first are for the few loops that every event goes through. */
#ifndef SEECUBE_BASE_HINTS_H
#define SEECUBE_BASE_HINTS_H

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Always inlined, so that constant arguments and the call itself cost nothing. */
#define INLINED static inline __attribute__((always_inline))

/* Never inlined, so that the caller's common path needs fewer registers. */
#define NOT_INLINED static __attribute__((noinline))

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
