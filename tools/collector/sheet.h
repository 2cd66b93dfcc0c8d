/* Turns notes into the text of a table. */
#ifndef SEECUBE_COLLECTOR_SHEET_H
#define SEECUBE_COLLECTOR_SHEET_H

#include "row.h"

#define SHEET_HEADER "time_ns,event,peer,tag,bytes,comm,request,thread,op,name\n"

enum { SHEET_SIZE = 1 << 16, STAMP_SIZE = 24 };

/* With only `write` set, it is empty and ready. */
typedef struct {
    void (*write)(const char *text, size_t size);
    int64_t stamp_time; /* its last eight digits are 0; as a rule only those change */
    size_t stamp_length;
    char stamp[STAMP_SIZE]; /* a time, with its comma */
    size_t size;
    char text[SHEET_SIZE];
} Sheet;

/* Frees what the note owns. */
void sheet_add(Sheet *sheet, const Note *note);

void sheet_flush(Sheet *sheet);

#endif
