/* Loads MPI as it runs, as Python does: it calls the main function of the library that its argument
 * names, and is itself linked with no MPI. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    union {
        void *address;
        int (*function)(int, char **);
    } start = {library ? dlsym(library, "main") : NULL};
    if (start.address)
        return start.function(argc, argv);
    fprintf(stderr, "%s\n", dlerror());
    return 1;
}
