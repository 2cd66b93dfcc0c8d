#include "formats/reader.h"

#include "base/memory.h"

extern const Reader otf2_reader;
extern const Reader paraver_reader;
extern const Reader paje_reader;
extern const Reader tau_reader;
extern const Reader picl_reader;
extern const Reader table_reader;

static const Reader *const readers[] = {
    &otf2_reader, &paraver_reader, &paje_reader, &tau_reader, &picl_reader, &table_reader,
};

size_t reader_count(void) {
    return COUNT_OF(readers);
}

const Reader *reader_at(size_t position) {
    return readers[position];
}
