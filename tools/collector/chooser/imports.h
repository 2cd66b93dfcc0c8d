/* Changes where a loaded library's references to other libraries lead, by writing to its global
 * offset table as the dynamic linker does. */
#ifndef SEECUBE_COLLECTOR_CHOOSER_IMPORTS_H
#define SEECUBE_COLLECTOR_CHOOSER_IMPORTS_H

#include <stdbool.h>

typedef struct {
    const char *symbol;
    bool weak; /* the library can do without it */
    void *address;
} Import;

/* Returns where the reference is to lead: its `address`, to leave it alone. It runs under a lock of
 * the dynamic linker's, so it must not call dlopen or dlsym. */
typedef void *ImportRule(const Import *import);

/* Chooses libraries by the name of their file, without its folder. */
typedef bool LibraryFilter(const char *library);

/* Applies the rule to every reference of the chosen libraries. With no filter it takes all
 * libraries, but leaves out the references that they only call, which are most. Returns false if
 * one cannot be changed. */
bool imports_redirect(LibraryFilter *filter, ImportRule *rule);

/* Makes all libraries that now call `old` call `replacement`, where that can be done. The address
 * that they see for the function stays as it is. */
void imports_replace_calls(void *old, void *replacement);

#endif
