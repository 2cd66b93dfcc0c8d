/* A queue that passes changes to a sink on a background thread. With one core, it calls the sink
 * directly. */
#ifndef SEECUBE_INDEX_BUILD_CHANGE_QUEUE_H
#define SEECUBE_INDEX_BUILD_CHANGE_QUEUE_H

#include "index/build/change_builder.h"

typedef struct ChangeQueue ChangeQueue;

/* It borrows `context`. */
ChangeQueue *change_queue_new(ChangeSink sink, void *context, Error *error);

/* The sink is not called after this. It accepts NULL. */
void change_queue_free(ChangeQueue *queue);

/* A ChangeSink whose context is the queue. It may report that the sink failed on earlier changes.
 */
bool change_queue_add(void *context, const Change *changes, size_t count, Error *error);

/* Waits until the sink has taken all changes. None may be added after this. */
bool change_queue_finish(ChangeQueue *queue, Error *error);

#endif
