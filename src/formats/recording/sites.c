#include "formats/recording/sites.h"

#include "base/memory.h"
#include "formats/filename.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LABEL_SIZE = 800 };

static bool add_module(CallSites *self, Span text, Error *error) {
    if (!ARRAY_RESERVE(self->modules, self->module_capacity, self->module_count + 1, error))
        return false;
    RecordedModule *module = &self->modules[self->module_count++];
    *module = (RecordedModule){0};
    return memory_replace_text(&module->identity, records_next_part(&text), error) &&
           memory_replace_text(&module->path, records_next_part(&text), error);
}

static bool locate(CallSites *self, const RecordedModule *module, uint64_t address, CallSite *site,
                   Error *error) {
    SourcePlace place;
    bool found;
    if (!places_find(self->places, module, address, &place, &found, error))
        return false;
    if (!self->reader)
        return true;
    char label[LABEL_SIZE] = "";
    if (place.function[0])
        text_append(label, sizeof label, "%s", place.function);
    else
        text_append(label, sizeof label, "%s+0x%" PRIx64, filename_base(module->path), address);
    if (place.line)
        text_append(label, sizeof label, " at %s:%" PRIu32, filename_base(place.file), place.line);
    site->line = place.line;
    return memory_replace_text(&site->label, label, error) &&
           reader_intern(self->reader, span_of(label), &site->region, error) &&
           reader_intern(self->reader, span_of(place.line ? place.file : label), &site->file,
                         error) &&
           (found ||
            reader_report(self->reader, FINDING_NOTE, error,
                          "%s is gone or is not the build that ran, so its call sites are shown "
                          "as addresses.",
                          module->path));
}

LineVerdict call_sites_take(void *sites, const DecodedRecord *record, Error *error) {
    CallSites *self = sites;
    if (record->type == RECORD_MODULE)
        return line_fatal_unless(add_module(self, record->text, error));
    if (record->type != RECORD_SITE)
        return LINE_GOOD;
    uint64_t module = (uint64_t)record->numbers[0];
    if (module > self->module_count)
        return BAD_LINE(error, "a call site's module is not defined");
    if (!ARRAY_RESERVE(self->sites, self->capacity, self->count + 1, error))
        return LINE_FATAL;
    CallSite *site = &self->sites[self->count++];
    *site = (CallSite){0};
    return line_fatal_unless(
        (!self->reader || reader_intern(self->reader, record->text, &site->call, error)) &&
        (module == 0 || !self->places ||
         locate(self, &self->modules[module - 1], (uint64_t)record->numbers[1], site, error)));
}

const CallSite *call_sites_get(const CallSites *sites, uint32_t number) {
    static const CallSite none = {0};
    return number ? &sites->sites[number - 1] : &none;
}

/* Within one function and file, the line is enough. */
static const char *short_label(const CallSite *site, const CallSite *other) {
    const char *colon = site->line && other->line ? strrchr(site->label, ':') : NULL;
    return colon && strncmp(site->label, other->label, (size_t)(colon + 1 - site->label)) == 0
               ? colon + 1
               : site->label;
}

bool call_sites_name_stretch(CallSites *sites, uint32_t from, uint32_t to, NameId *name,
                             Error *error) {
    uint64_t key = (uint64_t)from << 32 | to;
    const uint64_t *known = map_find(&sites->stretches, key);
    if (known) {
        *name = (NameId)*known;
        return true;
    }
    const CallSite *first = call_sites_get(sites, from), *last = call_sites_get(sites, to);
    char text[2 * LABEL_SIZE + 8] = "";
    if (first->label && last->label)
        text_append(text, sizeof text, "%s → %s", first->label, short_label(last, first));
    else if (first->label)
        text_append(text, sizeof text, "after %s", first->label);
    else if (last->label)
        text_append(text, sizeof text, "before %s", last->label);
    return reader_intern(sites->reader, span_of(text), name, error) &&
           map_put(&sites->stretches, key, *name, error);
}

void call_sites_free(CallSites *sites) {
    for (size_t i = 0; i < sites->module_count; i++) {
        free(sites->modules[i].identity);
        free(sites->modules[i].path);
    }
    for (size_t i = 0; i < sites->count; i++)
        free(sites->sites[i].label);
    free(sites->modules);
    free(sites->sites);
    map_free(&sites->stretches);
}
