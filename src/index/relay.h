/* A queue that passes changes to a sink on a background thread. With one core, it calls the sink
 * directly. */
#ifndef SEECUBE_INDEX_RELAY_H
#define SEECUBE_INDEX_RELAY_H

#include "index/interpreter.h"

typedef struct Relay Relay;

/* It borrows `context`. */
Relay *relay_new(ChangeSink sink, void *context, Error *error);

/* The sink is not called after this. It accepts NULL. */
void relay_free(Relay *queue);

/* A ChangeSink whose context is the queue. It may report that the sink failed on earlier changes.
 */
bool relay_pass(void *context, const Change *changes, size_t count, Error *error);

/* Waits until the sink has taken all changes. None may be added after this. */
bool relay_finish(Relay *queue, Error *error);

#endif
