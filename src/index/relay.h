/* A relay passes changes on to a sink that works on a thread of its own. Where there is only one
 * core, it calls the sink at once. */
#ifndef SEECUBE_INDEX_RELAY_H
#define SEECUBE_INDEX_RELAY_H

#include "index/interpreter.h"

typedef struct Relay Relay;

Relay *relay_new(ChangeSink sink, void *context, Error *error);

/* The sink is not called after this. It accepts NULL. */
void relay_free(Relay *relay);

/* A ChangeSink whose context is the relay. A failure may be that of earlier changes. */
bool relay_pass(void *context, const Change *changes, size_t count, Error *error);

/* Waits until the sink has taken all. Nothing is passed after this. */
bool relay_finish(Relay *relay, Error *error);

#endif
