#define _GNU_SOURCE /* dl_iterate_phdr */

#include "sites.h"

#include "base/hints.h"
#include "hot.h"
#include "pair_map.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Beside a site's number: its module came by dlopen, and another may come to take its place. */
#define MAY_BE_UNLOADED (UINT64_C(1) << 32)

static struct {
    PairMap sites;   /* by address and function */
    PairMap modules; /* by the address of their program headers */
    uint32_t site_count, module_count;
    uint64_t lasting_modules; /* how many of the first in the loader's list are taken to stay */
    uint64_t unloads;         /* the loader's count, when the two maps were last emptied */
} known;

enum { RECENT_BITS = 6 };

/* Sites that were used lately, and whose modules stay. */
static HOT_DATA PairSlot recent[1 << RECENT_BITS];

static int count_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size, (void)context;
    known.lasting_modules++;
    known.unloads = info->dlpi_subs;
    return 0;
}

void sites_begin(void) {
    dl_iterate_phdr(count_module, NULL);
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *unloads) {
    (void)size;
    *(uint64_t *)unloads = info->dlpi_subs;
    return 1;
}

/* If a library has been unloaded, this forgets what each address meant, and returns true. */
NOT_INLINED bool forget_after_unloading(void) {
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    uint64_t gone = unloads - known.unloads;
    if (gone == 0)
        return false;
    known.lasting_modules -= gone < known.lasting_modules ? gone : known.lasting_modules - 1;
    known.unloads = unloads;
    memset(recent, 0, sizeof recent);
    pair_map_free(&known.sites);
    pair_map_free(&known.modules);
    return true;
}

COLD_CODE static uint32_t find_in_map(uintptr_t address, uintptr_t function, PairSlot *slot) {
    uint64_t value = pair_map_get(&known.sites, address, function);
    if (value & MAY_BE_UNLOADED)
        return forget_after_unloading() ? 0 : (uint32_t)value;
    *slot = (PairSlot){address, function, value};
    return (uint32_t)value;
}

uint32_t sites_find(const void *address, const char *function) {
    uintptr_t first = (uintptr_t)address, second = (uintptr_t)function;
    PairSlot *slot = &recent[first * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
    return slot->first == first && slot->second == second && slot->value
               ? (uint32_t)slot->value
               : find_in_map(first, second, slot);
}

typedef struct {
    uintptr_t address;
    uint64_t position; /* in the loader's list */
    struct dl_phdr_info found;
} ModuleSearch;

static int find_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    ModuleSearch *search = context;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            search->address - info->dlpi_addr - part->p_vaddr < part->p_memsz) {
            search->found = *info;
            return 1;
        }
    }
    search->position++;
    return 0;
}

static void read_build_id(const uint8_t *notes, size_t size, size_t alignment, char *identity) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t content = (name + note.n_namesz + alignment - 1) & ~(alignment - 1);
        if (content + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            memcmp(notes + name, "GNU", 4) == 0)
            module_identity_of_build(notes + content, note.n_descsz, identity);
        at = (content + note.n_descsz + alignment - 1) & ~(alignment - 1);
    }
}

static void describe_module(const struct dl_phdr_info *module, NewSite *site) {
    const char *file = module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
    if (!realpath(file, site->path))
        snprintf(site->path, sizeof site->path, "%s", module->dlpi_name);
    site->identity[0] = '\0';
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_NOTE) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            read_build_id((const uint8_t *)start, part->p_memsz, part->p_align == 8 ? 8 : 4,
                          site->identity);
    }
    struct stat status;
    if (!site->identity[0] && stat(file, &status) == 0)
        snprintf(site->identity, sizeof site->identity, MODULE_STAMP_FORMAT,
                 (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                 status.st_mtim.tv_nsec);
}

bool sites_add(const void *address, const char *function, NewSite *site) {
    forget_after_unloading();
    ModuleSearch search = {(uintptr_t)address};
    bool found = address && dl_iterate_phdr(find_module, &search) != 0;
    uintptr_t key = (uintptr_t)search.found.dlpi_phdr;
    site->number = ++known.site_count;
    site->address = found ? search.address - search.found.dlpi_addr : 0;
    site->module = (uint32_t)pair_map_get(&known.modules, key, 0);
    site->module_is_new = found && site->module == 0;
    if (site->module_is_new) {
        site->module = ++known.module_count;
        describe_module(&search.found, site);
        if (!pair_map_set(&known.modules, key, 0, site->module))
            return false;
    }
    bool lasts = !found || search.position < known.lasting_modules;
    return pair_map_set(&known.sites, (uintptr_t)address, (uintptr_t)function,
                        site->number | (lasts ? 0 : MAY_BE_UNLOADED));
}
