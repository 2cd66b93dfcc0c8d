/* Finds the function, file and line of an address in an executable or a library, with libdw. It
 * reads only this computer's files, and never asks a debuginfod server. */
#ifndef SEECUBE_FORMATS_RECORDING_SYMBOLS_H
#define SEECUBE_FORMATS_RECORDING_SYMBOLS_H

#include <stdint.h>

typedef struct SymbolFile SymbolFile;

/* NULL unless the file can be read and has this identity, as layout.h defines it. */
SymbolFile *symbols_open(const char *path, const char *identity);
void symbols_close(SymbolFile *file);

/* What is not known is "" or 0. */
typedef struct {
    char function[512], file[1024];
    uint32_t line;
} SourcePlace;

/* The place of the call that returns to `address`. */
void symbols_find(SymbolFile *file, uint64_t address, SourcePlace *place);

#endif
