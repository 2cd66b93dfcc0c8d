/* The folder where the window keeps its state between runs: $XDG_STATE_HOME/seecube, or
 * ~/.local/state/seecube. Commands never read it. */
#ifndef SEECUBE_SESSION_STORE_H
#define SEECUBE_SESSION_STORE_H

#include "formats/filename.h"
#include "replay/replay.h"
#include "text/keyfile.h"

/* While it is open, other windows wait, so files that belong together are read or written
 * together. Each file is replaced whole. */
typedef struct {
    PathBuffer folder;
    int lock;
} StateStore;

typedef enum { STORE_READ, STORE_WRITE } StoreAccess;

/* For writing it makes the folder, for this user only. Close it even after a failure. */
bool store_open(StateStore *store, StoreAccess access, Error *error);
void store_close(StateStore *store);

PathBuffer store_path(const StateStore *store, const char *name);

bool store_read(const StateStore *store, const char *name, KeyHandler handler, void *context,
                Error *error);
bool store_write(const StateStore *store, const char *name,
                 void (*write)(const void *context, FILE *stream), const void *context,
                 Error *error);

/* The files and folders of one trace, as absolute paths. Zeroed, it is empty. */
typedef struct {
    char **paths;
    size_t count, capacity;
} StoredInputs;

bool stored_inputs_add(StoredInputs *stored, const char *absolute_path, Error *error);

/* Fills an empty list. It fails for inputs that could not be opened again, such as a pipe. */
bool stored_inputs_set(StoredInputs *stored, InputPaths inputs, Error *error);

InputPaths stored_inputs_get(const StoredInputs *stored);

/* Writes a `path` key for each. */
void stored_inputs_write(const StoredInputs *stored, FILE *stream);
void stored_inputs_free(StoredInputs *stored);

#endif
