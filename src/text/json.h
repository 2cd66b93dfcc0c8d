/* Text in the JSON that we write row by row, where a tree of it all would not fit in memory. */
#ifndef SEECUBE_TEXT_JSON_H
#define SEECUBE_TEXT_JSON_H

#include <stdio.h>

/* Writes one string, in quotes and as valid UTF-8. */
void json_write_text(FILE *stream, const char *text);

#endif
