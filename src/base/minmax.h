/* Least, greatest and clamped values. Arguments are evaluated more than once. */
#ifndef SEECUBE_BASE_MINMAX_H
#define SEECUBE_BASE_MINMAX_H

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CLAMPED(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

/* -1, 0 or 1, for qsort. */
#define COMPARED(a, b) (((a) > (b)) - ((a) < (b)))

#endif
