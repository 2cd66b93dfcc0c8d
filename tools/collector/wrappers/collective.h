/* What the trace says of the library that carries out the collectives. */
#ifndef SEECUBE_COLLECTOR_COLLECTIVE_H
#define SEECUBE_COLLECTOR_COLLECTIVE_H

/* Writes the "mpi:" comment, the first time only: the library's name and version, and any
 * algorithms that its environment variables force. */
void collectives_describe_library(void);

#endif
