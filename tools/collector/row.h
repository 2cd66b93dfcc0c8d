/* What the program's threads record of a call. */
#ifndef SEECUBE_COLLECTOR_ROW_H
#define SEECUBE_COLLECTOR_ROW_H

#include <stddef.h>
#include <stdint.h>

enum { NO_PEER = -1 };

/* From ROW_SEND to ROW_MARK they are in the order of their types of record. */
typedef enum {
    ROW_NONE,
    ROW_SEND,
    ROW_RECV,
    ROW_POST,
    /* One-sided transfers to and from `peer`, which records nothing of them. They have bytes, comm
     * and perhaps a request, and last until a ROW_DONE completes them. */
    ROW_PUT,
    ROW_GET,
    ROW_SENT,
    ROW_CANCEL,
    /* Completes the one-sided transfer with this request. With no request, it completes all that
     * are open on `comm` with this `peer`, or with any if that is NO_PEER. */
    ROW_DONE,
    ROW_SHARE, /* one peer's share of the collective that this thread is in: peer, bytes, tag */
    ROW_STATE, /* this and the next have a literal as their name */
    ROW_MARK,
    ROW_LEAVE,
    ROW_ENTER, /* these two own their name */
    ROW_LINE,  /* a comment line of the table format, which is its name */
} RowKind;

/* One row of the table format. */
typedef struct {
    const char *name;
    uint64_t bytes;
    uint64_t request; /* 0 for none */
    int32_t peer, tag;
    uint32_t comm;
    RowKind event;
} TableRow;

/* The rows that come at the start or the end of a call. */
typedef enum {
    BOUNDARY_NONE,
    BOUNDARY_SEND, /* these four enter the call's region, and set that activity */
    BOUNDARY_WAIT,
    BOUNDARY_IO,
    BOUNDARY_COLLECTIVE, /* its comm and bytes are those of a row of no kind */
    BOUNDARY_LEAVE,
} CallBoundary;

/* A row, if there is one and it has a kind, and then a call boundary. */
typedef struct {
    int64_t time;
    const TableRow *row;  /* may be NULL */
    const char *function; /* that is entered */
    const void *site;     /* the address in the program to which the call returns, or NULL */
    int32_t awaited;      /* the peer of that activity */
    uint16_t thread;
    uint8_t boundary; /* CallBoundary */
} JournalEntry;

#endif
