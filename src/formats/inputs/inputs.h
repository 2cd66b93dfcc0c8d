/* The list of files that make up a trace, each with its kind and format. gather.h fills it. */
#ifndef SEECUBE_FORMATS_INPUTS_INPUTS_H
#define SEECUBE_FORMATS_INPUTS_INPUTS_H

#include "formats/format.h"
#include "formats/inputs/unpack.h"

typedef enum {
    INPUT_TRACE,
    INPUT_COMPANION,
    INPUT_EMPTY,   /* nothing in it but blanks and comments */
    INPUT_STUB,    /* it stops inside its first line, so its format is not known */
    INPUT_ARCHIVE, /* a zip or tar found in a folder; a named one is unpacked */
    INPUT_COPY,    /* an exact copy of another input */
    INPUT_UNKNOWN,
} InputKind;

#define READ_BY_ALL UINT32_MAX

typedef struct Input {
    char *path;         /* as the user would write it, or in a working folder */
    char *real_path;    /* with no links in it */
    const char *name;   /* the last part of `path` */
    char *member;       /* "run.zip/run/node3.csv" if it comes from an archive, or NULL */
    uint64_t size;      /* bytes on disk */
    uint64_t head_hash; /* of the start of its content */
    bool named;         /* the user named it; it was not just found in a folder */
    bool cut_off;       /* it has no events because its compressed data stops short */
    bool lacks_bom;     /* it is unknown because it is UTF-16 with no byte-order mark */
    InputKind kind;
    uint32_t reader;              /* the process that reads it, or READ_BY_ALL; see share.h */
    const TraceFormat *format;    /* NULL if unknown, or if a description reads it */
    const struct Input *original; /* of a copy */
} Input;

/* How findings name the file. */
static inline const char *input_label(const Input *input) {
    return input->member ? input->member : input->name;
}

/* Zeroed, it is empty and ready. It owns its paths, and the working folders that they lie in. */
typedef struct {
    Input *items;
    size_t count, capacity;
    Workspace workspace;
} Inputs;

void input_free(Input *input);
void inputs_free(Inputs *inputs);

/* Keeps outputs from replacing any input, or any other part of its trace (see
 * base/storage/protected.h). */
void inputs_protect(const Inputs *inputs);

/* Whether any input is a trace of that format, or with NULL of any format. */
bool inputs_have_trace(const Inputs *inputs, const TraceFormat *format);

/* Whether another of the files is a trace whose name differs from this one's only in numbers. */
bool inputs_in_series(const Inputs *inputs, const Input *input);

#endif
