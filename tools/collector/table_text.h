/* Turns journal entries into the text of a table. */
#ifndef SEECUBE_COLLECTOR_TABLE_TEXT_H
#define SEECUBE_COLLECTOR_TABLE_TEXT_H

#include "row.h"

#define TABLE_TEXT_HEADER "time_ns,event,peer,tag,bytes,comm,request,thread,op,name\n"

enum { TABLE_TEXT_SIZE = 1 << 16, TIME_TEXT_SIZE = 24 };

/* With only `write` set, it is empty and ready. */
typedef struct {
    void (*write)(const char *text, size_t size);
    int64_t base_time; /* its last eight digits are 0; as a rule only those change */
    size_t time_text_length;
    char time_text[TIME_TEXT_SIZE]; /* a time, with its comma */
    size_t size;
    char text[TABLE_TEXT_SIZE];
} TableText;

/* Frees what the entry owns. */
void table_text_add(TableText *table, const JournalEntry *entry);

void table_text_flush(TableText *table);

#endif
