#define _GNU_SOURCE /* dl_iterate_phdr */

#include "imports.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

typedef struct {
    LibraryFilter *filter;
    ImportRule *rule;
    bool failed;
} Redirection;

typedef struct {
    uintptr_t base;
    uintptr_t dynamic[DT_NUM];        /* the values of its dynamic section, by tag */
    uintptr_t sealed_from, sealed_to; /* the pages that were made read-only after loading */
    size_t relative_count;            /* the leading relocations, which name no symbol */
} LoadedLibrary;

static uintptr_t page_of(uintptr_t address) {
    return address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
}

/* On most machines the dynamic linker has added the base already. */
static const char *table_of(const LoadedLibrary *library, int tag) {
    uintptr_t address = library->dynamic[tag];
    return (const char *)(address < library->base ? library->base + address : address);
}

static bool write_slot(const LoadedLibrary *library, void **slot, void *address) {
    uintptr_t page = page_of((uintptr_t)slot);
    bool sealed = page >= library->sealed_from && page < library->sealed_to;
    if (sealed && mprotect((void *)page, 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    *slot = address;
    return !sealed || mprotect((void *)page, 1, PROT_READ) == 0;
}

/* `form` is DT_REL or DT_RELA, whose entries begin alike. */
static size_t entry_size(uintptr_t form) {
    return form == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
}

static void redirect_table(Redirection *self, const LoadedLibrary *library, int table_tag,
                           int size_tag, uintptr_t form) {
    size_t stride = entry_size(form);
    const ElfW(Sym) *symbols = (const void *)table_of(library, DT_SYMTAB);
    size_t first = table_tag == DT_JMPREL ? 0 : library->relative_count * stride;
    for (size_t at = first; at < library->dynamic[size_tag]; at += stride) {
        const ElfW(Rel) *entry = (const void *)(table_of(library, table_tag) + at);
        const ElfW(Sym) *symbol = &symbols[SYMBOL_OF(entry->r_info)];
        if (symbol == symbols || symbol->st_shndx != SHN_UNDEF)
            continue;
        void **slot = (void **)(library->base + entry->r_offset);
        Import import = {table_of(library, DT_STRTAB) + symbol->st_name,
                         ELF32_ST_BIND(symbol->st_info) == STB_WEAK, *slot};
        void *address = self->rule(&import);
        if (address != import.address && !write_slot(library, slot, address))
            self->failed = true;
    }
}

static LoadedLibrary describe_library(const struct dl_phdr_info *info) {
    LoadedLibrary library = {info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = library.base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
            library.sealed_from = page_of(start);
            library.sealed_to = page_of(start + segment->p_memsz);
        } else if (segment->p_type == PT_DYNAMIC) {
            for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                    library.dynamic[entry->d_tag] = entry->d_un.d_val;
                else if (entry->d_tag == DT_RELACOUNT || entry->d_tag == DT_RELCOUNT)
                    library.relative_count = entry->d_un.d_val;
        }
    }
    return library;
}

static int redirect_library(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    Redirection *self = context;
    const char *slash = strrchr(info->dlpi_name, '/');
    if (self->filter && !self->filter(slash ? slash + 1 : info->dlpi_name))
        return 0;
    LoadedLibrary library = describe_library(info);
    if (self->filter)
        redirect_table(self, &library, DT_JMPREL, DT_PLTRELSZ, library.dynamic[DT_PLTREL]);
    redirect_table(self, &library, DT_RELA, DT_RELASZ, DT_RELA);
    redirect_table(self, &library, DT_REL, DT_RELSZ, DT_REL);
    return 0;
}

bool imports_redirect(LibraryFilter *filter, ImportRule *rule) {
    Redirection self = {filter, rule};
    dl_iterate_phdr(redirect_library, &self);
    return !self.failed;
}

typedef struct {
    void *old, *replacement;
} Replacement;

static int replace_in_library(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    const Replacement *self = context;
    LoadedLibrary library = describe_library(info);
    size_t stride = entry_size(library.dynamic[DT_PLTREL]);
    for (size_t at = 0; at < library.dynamic[DT_PLTRELSZ]; at += stride) {
        const ElfW(Rel) *entry = (const void *)(table_of(&library, DT_JMPREL) + at);
        void **slot = (void **)(library.base + entry->r_offset);
        if (*slot == self->old)
            write_slot(&library, slot, self->replacement);
    }
    return 0;
}

void imports_replace_calls(void *old, void *replacement) {
    dl_iterate_phdr(replace_in_library, &(Replacement){old, replacement});
}
