/* Results of analyses that pictures need in every frame. An index keeps them until it is closed. */
#ifndef SEECUBE_INDEX_RESULT_KIND_H
#define SEECUBE_INDEX_RESULT_KIND_H

typedef enum { RESULT_ROUNDS, RESULT_WAIT_GRAPH, RESULT_KIND_COUNT } ResultKind;

#endif
