/* Changes where a loaded library's references to other libraries lead, by writing to its global
 * offset table as the dynamic linker does. */
#ifndef SEECUBE_COLLECTOR_CHOOSER_IMPORTS_H
#define SEECUBE_COLLECTOR_CHOOSER_IMPORTS_H

#include <stdbool.h>

typedef struct {
    const char *library; /* the name of the file that has the reference, without its folder */
    const char *symbol;
    bool weak; /* the library can do without it */
    void *address;
} Import;

/* Returns where the reference is to lead: its `address`, to leave it alone. It runs under a lock of
 * the dynamic linker's, so it must not call dlopen or dlsym. */
typedef void *ImportRule(const Import *import);

/* Applies the rule to every reference of every library. Returns false if one cannot be changed. */
bool imports_redirect(ImportRule *rule);

#endif
