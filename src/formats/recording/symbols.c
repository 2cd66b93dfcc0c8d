#include "formats/recording/symbols.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/demangle.h"
#include "formats/filename.h"
#include "formats/recording/layout.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    Dwarf_Addr start, end;
    const char *name;
    int preference; /* among those at one address, the highest names it */
} CodeSymbol;

struct SymbolFile {
    Dwfl *session;
    Dwfl_Module *module;
    CodeSymbol *symbols; /* by address; NULL until one is needed */
    size_t symbol_count;
};

/* Returns a descriptor or -1. A recording may name anything, so only a regular file is opened. */
static int open_module(const char *path, char identity[MODULE_IDENTITY_SIZE]) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const void *id = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    if (size > 0)
        module_identity_of_build(id, (size_t)size, identity);
    else
        snprintf(identity, MODULE_IDENTITY_SIZE, MODULE_STAMP_FORMAT, (long long)status.st_size,
                 (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    elf_end(elf);
    return descriptor;
}

static uint32_t checksum_of(int descriptor) {
    uint8_t bytes[1 << 14];
    uLong sum = 0;
    off_t offset = 0;
    for (ssize_t got; (got = pread(descriptor, bytes, sizeof bytes, offset)) > 0; offset += got)
        sum = crc32(sum, bytes, (uInt)got);
    return (uint32_t)sum;
}

/* It looks where gdb does. The library's own search would go on to ask a server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found) {
    (void)data, (void)name, (void)base;
    Dwarf_Addr bias = 0, unused = 0;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    if (bias != (Dwarf_Addr)-1 || !path)
        return -1; /* it wants a file of shared debugging information, which libdw finds itself */
    const unsigned char *id = NULL;
    int size = dwfl_module_build_id(module, &id, &unused);
    char wanted[MODULE_IDENTITY_SIZE] = "", identity[MODULE_IDENTITY_SIZE];
    module_identity_of_build(id, size > 0 ? (size_t)size : 0, wanted);
    link = link ? link : "";
    PathBuffer places[] = {
        {""}, filename_beside(path, "%s", link), filename_beside(path, ".debug/%s", link), {""}};
    text_append(places[0].text, PATH_MAX, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", wanted,
                wanted + 2);
    text_append(places[3].text, PATH_MAX, DEBUG_FOLDER "%s", places[1].text);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int descriptor = strcmp(places[i].text, path) ? open_module(places[i].text, identity) : -1;
        if (descriptor < 0)
            continue;
        if (size > 0 ? strcmp(identity, wanted) == 0 : checksum_of(descriptor) == checksum) {
            *found = strdup(places[i].text);
            return descriptor;
        }
        close(descriptor);
    }
    return -1;
}

SymbolFile *symbols_open(const char *path, const char *identity) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    char actual[MODULE_IDENTITY_SIZE];
    int descriptor = open_module(path, actual);
    if (descriptor < 0)
        return NULL;
    SymbolFile *file = strcmp(actual, identity) == 0 ? calloc(1, sizeof *file) : NULL;
    if (file && (file->session = dwfl_begin(&callbacks)))
        file->module = dwfl_report_elf(file->session, path, path, descriptor, 0, true);
    if (file && file->module) {
        dwfl_report_end(file->session, NULL, NULL);
        return file;
    }
    close(descriptor);
    symbols_close(file);
    return NULL;
}

void symbols_close(SymbolFile *file) {
    if (!file)
        return;
    dwfl_end(file->session);
    free(file->symbols);
    free(file);
}

/* Clang writes no index of addresses, so then each unit is tried. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* The innermost function, which may have been inlined, is the one that holds the line. */
static const char *function_at(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !name; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Attribute attribute;
        name = dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute));
        if (!name || name[0] != '_')
            name = dwarf_diename(&scopes[i]);
    }
    free(scopes);
    return name;
}

static int compare_symbols(const void *one, const void *other) {
    const CodeSymbol *a = one, *b = other;
    return a->start != b->start ? COMPARED(a->start, b->start)
                                : COMPARED(a->preference, b->preference);
}

/* libdw's own search reads the whole table for each address. Like that, this prefers a global name
 * to a weak one and that to a local one, and then the earlier. */
static void sort_symbols(SymbolFile *file) {
    int count = dwfl_module_getsymtab(file->module);
    count = CLAMPED(count, 0, INT_MAX / 3);
    file->symbols = calloc((size_t)count + 1, sizeof *file->symbols);
    for (int i = 1; file->symbols && i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(file->module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !name[0] || section == SHN_UNDEF || symbol.st_size == 0 ||
            GELF_ST_TYPE(symbol.st_info) == STT_OBJECT || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        int binding = GELF_ST_BIND(symbol.st_info);
        int strength = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
        file->symbols[file->symbol_count++] =
            (CodeSymbol){start, start + symbol.st_size, name, strength * count - i};
    }
    if (file->symbols)
        qsort(file->symbols, file->symbol_count, sizeof *file->symbols, compare_symbols);
}

/* In a stripped file the nearest symbol may be that of another function. */
static const char *symbol_at(SymbolFile *file, Dwarf_Addr address) {
    if (!file->symbols)
        sort_symbols(file);
    size_t low = 0;
    for (size_t high = file->symbol_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (file->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < file->symbols[low - 1].end ? file->symbols[low - 1].name : NULL;
}

void symbols_find(SymbolFile *file, uint64_t address, SourcePlace *place) {
    *place = (SourcePlace){0};
    Dwarf_Addr call = address - 1, bias = 0;
    Dwarf_Die *unit = find_unit(file->module, call, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, call - bias) : NULL;
    const char *source = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    if (source && dwarf_lineno(line, &number) == 0 && number > 0) {
        text_append(place->file, sizeof place->file, "%s", source);
        place->line = (uint32_t)number;
    }
    const char *symbol = unit ? function_at(unit, call - bias) : NULL;
    if (!symbol && !(symbol = symbol_at(file, call)))
        return;
    /* What follows a dot names a compiler's clone, and what follows an @ a version. */
    Span plain = {symbol, strcspn(symbol, ".@")};
    char *name = demangle(plain, false);
    plain = name ? span_of(name) : plain;
    text_append(place->function, sizeof place->function, "%.*s", (int)plain.length, plain.start);
    free(name);
}
