#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */

#include "base/storage/mapping.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Signal handlers walk the list without the lock, so an entry is reused but never freed. */
typedef struct MappingEntry {
    Mapping mapping; /* first, so that a Mapping leads to its MappingEntry */
    atomic_bool open;
    bool reported;
    int descriptor;
    struct stat original;
    Error message; /* made beforehand, as a signal handler cannot */
    struct MappingEntry *next;
} MappingEntry;

static const char loss_text[] = "the file was cut short or overwritten while it was open";

static _Atomic(MappingEntry *) entries;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction former_action;

static bool has_changed(const MappingEntry *entry) {
    struct stat now;
    return entry->mapping.lost || fstat(entry->descriptor, &now) != 0 ||
           now.st_size != entry->original.st_size ||
           now.st_mtim.tv_sec != entry->original.st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != entry->original.st_mtim.tv_nsec;
}

static bool mark_lost(Mapping *mapping) {
    mapping->lost = true;
    return mmap((void *)mapping->bytes, mapping->size, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void on_bus_error(int number, siginfo_t *fault, void *context) {
    (void)context;
    int saved = errno;
    bool handled = false;
    for (MappingEntry *entry = entries; entry && !handled; entry = entry->next)
        handled =
            entry->open && fault->si_code > 0 &&
            (uintptr_t)fault->si_addr - (uintptr_t)entry->mapping.bytes < entry->mapping.size &&
            mark_lost(&entry->mapping);
    if (!handled) {
        sigaction(number, &former_action, NULL);
        raise(number);
    }
    errno = saved;
}

static void install_handler(void) {
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    struct sigaction current;
    sigaction(SIGBUS, &action, &current);
    if (current.sa_sigaction != on_bus_error)
        former_action = current;
}

static bool has_unreported_loss(const MappingEntry *entry) {
    return entry->mapping.lost && !entry->reported;
}

static MappingEntry *find_free_entry(Error *error) {
    for (MappingEntry *entry = entries; entry; entry = entry->next)
        if (!entry->open && !has_unreported_loss(entry))
            return entry;
    MappingEntry *entry = memory_new(1, sizeof *entry, error);
    if (entry) {
        entry->next = entries;
        entries = entry;
    }
    return entry;
}

static bool fill_entry(MappingEntry *entry, int descriptor, size_t size, const char *name,
                       Error *error) {
    if (fstat(descriptor, &entry->original) != 0 ||
        (entry->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) < 0)
        return FAIL_SYSTEM(error, name, "map");
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED) {
        error_set_system(error, name, "map");
        close(entry->descriptor);
        return false;
    }
    error_set_at(&entry->message, name, 0, "%s", loss_text);
    entry->mapping.bytes = bytes;
    entry->mapping.size = size;
    entry->mapping.lost = false;
    entry->reported = false;
    entry->open = true;
    return true;
}

Mapping *mapping_open(int descriptor, size_t size, const char *name, Error *error) {
    pthread_mutex_lock(&lock);
    install_handler();
    MappingEntry *entry = find_free_entry(error);
    bool ok = entry && fill_entry(entry, descriptor, size, name, error);
    pthread_mutex_unlock(&lock);
    return ok ? &entry->mapping : NULL;
}

void mapping_close(Mapping *mapping) {
    MappingEntry *entry = (MappingEntry *)mapping;
    if (!entry)
        return;
    pthread_mutex_lock(&lock);
    mapping->lost = has_changed(entry);
    entry->open = false;
    munmap((void *)mapping->bytes, mapping->size);
    close(entry->descriptor);
    pthread_mutex_unlock(&lock);
}

bool mapping_fail(const Mapping *mapping, Error *error) {
    *error = ((const MappingEntry *)mapping)->message;
    return false;
}

static void mark_changed_files(void) {
    for (MappingEntry *entry = entries; entry; entry = entry->next)
        if (entry->open && !entry->mapping.lost && has_changed(entry))
            mark_lost(&entry->mapping);
}

bool mapping_check_all(Error *error) {
    bool ok = true;
    pthread_mutex_lock(&lock);
    mark_changed_files();
    for (const MappingEntry *entry = entries; entry && ok; entry = entry->next)
        if (has_unreported_loss(entry) || (entry->open && entry->mapping.lost))
            ok = mapping_fail(&entry->mapping, error);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool mapping_take_loss(Error *message) {
    pthread_mutex_lock(&lock);
    mark_changed_files();
    MappingEntry *entry = entries;
    while (entry && !has_unreported_loss(entry))
        entry = entry->next;
    if (entry) {
        entry->reported = true;
        *message = entry->message;
    }
    pthread_mutex_unlock(&lock);
    return entry != NULL;
}

/* Errors about a file start with its name, as the message does. */
static bool is_about(const Error *error, const MappingEntry *entry) {
    size_t name_length = strlen(entry->message.text) - strlen(loss_text);
    return strncmp(error->text, entry->message.text, name_length) == 0;
}

bool mapping_explain_error(const Error *error, Error *cause) {
    pthread_mutex_lock(&lock);
    mark_changed_files();
    const MappingEntry *entry = entries;
    while (entry && !(entry->open && entry->mapping.lost && is_about(error, entry)))
        entry = entry->next;
    if (entry)
        *cause = entry->message;
    pthread_mutex_unlock(&lock);
    return entry != NULL;
}

const char *mapping_explain_crash(void) {
    for (const MappingEntry *entry = entries; entry; entry = entry->next)
        if (entry->open && has_changed(entry))
            return entry->message.text;
    return NULL;
}
