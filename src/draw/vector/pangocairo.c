#include "draw/vector/pangocairo.h"

#include "base/memory.h"
#include "base/span.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static Pangocairo calls;
static char failure[256];

static void load(void) {
#define LIST_CALL(name) {#name, offsetof(Pangocairo, name)},
    static const struct {
        const char *name;
        size_t offset;
    } wanted[] = {PANGOCAIRO_CALLS(LIST_CALL)};
    void *library = dlopen("libpangocairo-1.0.so.0", RTLD_LAZY), *found = library;
    for (size_t i = 0; found && i < COUNT_OF(wanted); i++) {
        found = dlsym(library, wanted[i].name);
        memcpy((char *)&calls + wanted[i].offset, (const void *)&found, sizeof found);
    }
    if (!found)
        text_append(failure, sizeof failure, "%s", dlerror());
}

const Pangocairo *pangocairo_load(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!failure[0])
        return &calls;
    error_set(error, ERROR_FAILURE,
              "a PDF needs cairo and Pango (on Debian, libpangocairo-1.0-0): %s", failure);
    return NULL;
}
