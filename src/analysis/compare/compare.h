/* The differences between two runs, or between two models of one. */
#ifndef SEECUBE_ANALYSIS_COMPARE_COMPARE_H
#define SEECUBE_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/run_span.h"
#include "analysis/table.h"

/* Both borrowed. */
typedef struct {
    const Index *index;
    const char *title;
} CompareSide;

enum {
    COMPARE_FINDINGS, /* finding: the sentences */
    COMPARE_FIGURES,  /* figure, a, b, ratio (b over a) */
    COMPARE_CHANNELS, /* from, to, and for each side flight_time, bytes and peak; none unless the
                         networks are the same */
    COMPARE_MISSING,  /* kind, calls, time, share, bytes, side: traffic that no channel shows */
    COMPARE_TABLE_COUNT
};

/* Why one run takes longer than the other. */
typedef enum {
    CAUSE_NONE, /* it does not */
    CAUSE_CONTENTION,
    CAUSE_TRAFFIC,
    CAUSE_DISTANCE,
    CAUSE_COMPUTING,
    CAUSE_IMBALANCE,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
} CompareCause;

/* "none", "contention" and so on. */
extern const char *const compare_cause_names[CAUSE_COUNT];

enum { COMPARE_MOST_SENTENCES = 10, COMPARE_SENTENCE_SIZE = 1024 };

/* Its tables point into it, so it stays where it is. */
typedef struct {
    char sentences[COMPARE_MOST_SENTENCES][COMPARE_SENTENCE_SIZE];
    size_t sentence_count;
    CompareCause cause;
    RunSpan spans[2];
    Table tables[COMPARE_TABLE_COUNT];
} Comparison;

/* `limit` is of the channels; 0 for none. It leaves nothing to free when it fails. */
bool compare_analyse(const CompareSide sides[2], size_t limit, const Progress *progress,
                     Comparison *comparison, Error *error);
void compare_free(Comparison *comparison);

/* Appends "b takes 3.4 times as long as a", or the like. It reads no events. */
void compare_headline(const CompareSide sides[2], char *text, size_t size);

/* Whether a node's or a channel's number means the same in both. */
bool compare_same_network(const Index *one, const Index *other);

#endif
