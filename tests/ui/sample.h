/* The trace that the window's tests open. */
#ifndef SEECUBE_TESTS_UI_SAMPLE_H
#define SEECUBE_TESTS_UI_SAMPLE_H

#define SAMPLE_TITLE "sample.csv - Seecube"

enum { SAMPLE_DURATION = 10000000 }; /* nanoseconds */

/* Four nodes for 10 ms. 0 sends to 3 from 1 to 4 ms (tag 7), 0 to 1 from 2 to 5 ms (tag 7), and 2
 * to 0 from 6 to 8 ms (tag 9). There is a mark at 7 ms, and node 0 is in a region named by an
 * emoji. */
const char *sample_trace(void);

#endif
