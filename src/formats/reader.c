#include "formats/reader.h"

#include "base/memory.h"

extern const Reader otf2_reader;
extern const Reader paraver_reader;
extern const Reader paje_reader;
extern const Reader tau_reader;
extern const Reader picl_reader;
extern const Reader table_reader;

static const Reader *const readers[] = {
#if __has_include("formats/otf2.c")
    &otf2_reader,
#endif
#if __has_include("formats/paraver.c")
    &paraver_reader,
#endif
#if __has_include("formats/paje.c")
    &paje_reader,
#endif
#if __has_include("formats/tau.c")
    &tau_reader,
#endif
#if __has_include("formats/picl.c")
    &picl_reader,
#endif
#if __has_include("formats/table.c")
    &table_reader,
#endif
    NULL,
};

size_t reader_count(void) {
    return COUNT_OF(readers) - 1;
}

const Reader *reader_at(size_t position) {
    return readers[position];
}
