/* Turns the files and folders that the user named into a list of files, each with its reader. */
#ifndef SEECUBE_FORMATS_INPUTS_H
#define SEECUBE_FORMATS_INPUTS_H

#include "formats/formats.h"
#include "formats/reader.h"

typedef enum {
    INPUT_TRACE,
    INPUT_COMPANION,
    INPUT_EMPTY, /* nothing in it but blanks and comments */
    INPUT_STUB,  /* it stops inside its first line, too soon to tell its format */
    INPUT_UNKNOWN,
} InputKind;

typedef struct {
    char *path;       /* as the user would write it */
    char *real_path;  /* with no links in it */
    const char *name; /* the last part of `path` */
    uint64_t size;    /* bytes on disk */
    bool named;       /* by the user, and not only found in a folder */
    InputKind kind;
    const Reader *reader; /* of a trace or a companion; NULL if a description is to read it */
} Input;

/* Zeroed, it is empty and ready. It owns its paths. */
typedef struct {
    Input *items;
    size_t count, capacity;
} Inputs;

/* Lists each file once, in an order that depends only on the names. At least one is a trace, and
 * none that was named is unknown. With a description, `pattern` chooses among a folder's files as
 * a shell would; it may be NULL. */
bool inputs_gather(const ReadRequest *request, const char *pattern, const Progress *progress,
                   Inputs *inputs, Error *error);
void inputs_free(Inputs *inputs);

/* Whether another of the files is a trace whose name differs from this one's only in numbers. */
bool inputs_in_series(const Inputs *inputs, const Input *input);

#endif
