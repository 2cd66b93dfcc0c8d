#include "draw/vector/pangocairo.h"

#include "base/memory.h"
#include "base/span.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#include <fontconfig/fontconfig.h>
#include <sanitizer/lsan_interface.h>
#endif

static Pangocairo calls;
static char failure[256];

/* Pango reads fontconfig's default configuration, which lasts until the program ends and points to
 * its parts by offsets. The leak checker cannot follow those, and would report the parts. */
static void read_font_configuration(void) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable();
    FcInit();
    __lsan_enable();
#endif
}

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
    read_font_configuration();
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
