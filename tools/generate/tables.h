/* Writes a simulated run in the table format. */
#ifndef SEECUBE_GENERATE_TABLES_H
#define SEECUBE_GENERATE_TABLES_H

#include "base/progress.h"
#include "tools/generate/request.h"

typedef struct {
    uint64_t events, messages;
    Nanos duration;
} GeneratorTotals;

/* `progress` serves only to cancel: the length of a run is not known beforehand. */
bool tables_write(const GeneratorRequest *request, const Progress *progress,
                  GeneratorTotals *totals, Error *error);

#define TABLES_HEADER_ROW "time,node,event,peer,tag,bytes,name\n"

/* One row under that header, with the time on the node's clock and the text of the last column. */
bool tables_put_row(Spool *spool, const Event *event, Nanos time, const char *name, Error *error);

#endif
