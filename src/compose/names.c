#include "compose/names.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Any other ending may mean something, as in "cg.B.64" or "lammps.melt". */
static const char *const endings[] = {".gz",  ".bz2", ".xz",   ".zst",  ".lz4",   ".zip", ".tar",
                                      ".tgz", ".csv", ".tsv",  ".txt",  ".sct",   ".log", ".dat",
                                      ".out", ".prv", ".otf2", ".paje", ".trace", ".trf", ".trc",
                                      ".edf", ".map", ".conf", ".json", ".picl"};

static Span without_endings(Span word) {
    for (size_t i = 0; i < COUNT_OF(endings);) {
        Span stem = word;
        bool taken = span_take_ending(&stem, endings[i]) && stem.length > 0;
        word = taken ? stem : word;
        i = taken ? 0 : i + 1;
    }
    return word;
}

/* A side's title may name several files, as in "run.csv on net.txt, map.txt placement". */
static void write_plain(const char *title, char name[VERSUS_TITLE_SIZE]) {
    for (const char *at = span_of(title).start; *at;) {
        size_t length = strcspn(at, " ,"), gap = strspn(at + length, " ,");
        Span word = without_endings((Span){at, length});
        text_append(name, VERSUS_TITLE_SIZE, "%.*s%.*s", (int)word.length, word.start, (int)gap,
                    at + length);
        at += length + gap;
    }
}

SideNames side_names(const FigureOptions *figure, const char *title, const Versus *versus) {
    SideNames names = {0};
    write_plain(versus ? versus->titles[0] : title, names.sides[0]);
    write_plain(versus ? versus->titles[1] : "", names.sides[1]);
    if (versus && strcmp(names.sides[0], names.sides[1]) == 0)
        memcpy(names.sides, versus->titles, sizeof names.sides);
    for (size_t side = 0; side < 2; side++)
        if (figure->names[side])
            utf8_clean(span_of(figure->names[side]), names.sides[side], VERSUS_TITLE_SIZE);
    /* No name may pass a prediction off as a recorded run. */
    if (versus && versus->prediction && figure->names[1]) {
        SideNames given = names;
        names.sides[1][0] = '\0';
        text_append(names.sides[1], VERSUS_TITLE_SIZE, "predicted (%s): %s",
                    predicted_side_error(versus->prediction).text, given.sides[1]);
    }
    return names;
}

void side_names_forget(FigureOptions *figure) {
    free(figure->title);
    free(figure->names[0]);
    free(figure->names[1]);
    figure->title = figure->names[0] = figure->names[1] = NULL;
}
