#include "session/store.h"

#include "base/memory.h"
#include "base/storage/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool store_open(StateStore *store, StoreAccess access, Error *error) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool named = state && state[0] == '/'; /* the XDG rules say to ignore a relative path */
    *store = (StateStore){.lock = -1};
    if (!named && !(home && home[0] == '/'))
        return FAIL(error, "neither XDG_STATE_HOME nor HOME names a folder");
    char *folder = store->folder.text;
    text_append(folder, PATH_MAX, "%s%s", named ? state : home, named ? "" : "/.local/state");
    if (access == STORE_WRITE && !output_make_folder(folder, error))
        return false;
    text_append(folder, PATH_MAX, "/seecube");
    if (access == STORE_WRITE && mkdir(folder, 0700) != 0 && errno != EEXIST)
        return FAIL_SYSTEM(error, folder, "make the folder");
    PathBuffer lock = store_path(store, "lock");
    store->lock = open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return FAIL_SYSTEM(error, lock.text, "open");
    /* Some clusters mount homes without locks. Each file is still replaced whole there. */
    while (lockf(store->lock, F_LOCK, 0) != 0 && errno == EINTR)
        continue;
    return true;
}

void store_close(StateStore *store) {
    if (store->lock >= 0)
        close(store->lock);
    store->lock = -1;
}

PathBuffer store_path(const StateStore *store, const char *name) {
    PathBuffer path = store->folder;
    text_append(path.text, sizeof path.text, "/%s", name);
    return path;
}

bool store_read(const StateStore *store, const char *name, KeyHandler handler, void *context,
                Error *error) {
    PathBuffer path = store_path(store, name);
    LineReader *lines = lines_open(path.text, error);
    bool ok = lines && keyfile_read(lines, handler, context, error);
    lines_close(lines);
    protected_remove(path.text);
    return ok;
}

bool store_write(const StateStore *store, const char *name,
                 void (*write)(const void *context, FILE *stream), const void *context,
                 Error *error) {
    Output *output = output_open_as(store_path(store, name).text, FILE_KIND_SETTINGS, error);
    if (!output)
        return false;
    write(context, output_stream(output));
    return output_commit(output, error);
}

bool stored_inputs_add(StoredInputs *stored, const char *absolute_path, Error *error) {
    if (absolute_path[0] != '/' || strpbrk(absolute_path, "\r\n"))
        return FAIL(error, "'%.80s' is not an absolute path on one line", absolute_path);
    if (!ARRAY_RESERVE(stored->paths, stored->capacity, stored->count + 1, error))
        return false;
    char *copy = memory_copy_text(absolute_path, strlen(absolute_path), error);
    if (copy)
        stored->paths[stored->count++] = copy;
    return copy != NULL;
}

/* A link to a file keeps its own name, which may say whose trace it is. */
static bool add_input(StoredInputs *stored, const char *path, Error *error) {
    struct stat status;
    if (filename_is_descriptor(path) || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return FAIL_AT(error, path, 0, "it cannot be opened a second time");
    bool is_file = S_ISREG(status.st_mode);
    char absolute[PATH_MAX];
    if (!realpath(is_file ? filename_beside(path, ".").text : path, absolute))
        return FAIL_SYSTEM(error, path, "find");
    if (is_file)
        text_append(absolute, sizeof absolute, "%s%s", absolute[1] ? "/" : "", filename_base(path));
    return stored_inputs_add(stored, absolute, error);
}

bool stored_inputs_set(StoredInputs *stored, InputPaths inputs, Error *error) {
    for (size_t i = 0; i < inputs.count; i++) {
        if (!add_input(stored, inputs.paths[i], error)) {
            stored_inputs_free(stored);
            return false;
        }
    }
    return true;
}

InputPaths stored_inputs_get(const StoredInputs *stored) {
    return (InputPaths){(const char *const *)stored->paths, stored->count};
}

void stored_inputs_write(const StoredInputs *stored, FILE *stream) {
    for (size_t i = 0; i < stored->count; i++)
        keyfile_write(stream, "path", stored->paths[i]);
}

void stored_inputs_free(StoredInputs *stored) {
    for (size_t i = 0; i < stored->count; i++)
        free(stored->paths[i]);
    free((void *)stored->paths);
    *stored = (StoredInputs){0};
}
