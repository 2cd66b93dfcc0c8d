/* The interface of a trace format. To add a format, define a TraceFormat in a folder of its own,
 * and list it in formats/registry.c. */
#ifndef SEECUBE_FORMATS_FORMAT_H
#define SEECUBE_FORMATS_FORMAT_H

#include "formats/context/reader_context.h"

enum { PROBE_SIZE = 16 << 10 };

/* A file whose format is to be recognized. */
typedef struct {
    const char *path;
    Span head;      /* its first bytes, up to PROBE_SIZE, as lines_peek gives them; never empty */
    bool in_folder; /* it was found in a folder, and not named by the user */
} Probe;

typedef enum {
    CLAIM_NONE,      /* the file is not of this format */
    CLAIM_COMPANION, /* it belongs to a trace of this format, and is read with the main file */
    CLAIM_TRACE,     /* it is to be passed to `read` */
} Claim;

/* All files of one format. Those from `first` to before `end` are this process's share. */
typedef struct {
    const char *const *paths;
    size_t count, first, end;
    Group *group;
    const Progress *progress;
} SurveyRequest;

typedef struct {
    const char *name; /* as users see it: "PICL" */
    Claim (*probe)(const Probe *probe);

    /* Reads one file. Several files may be read at once, each with its own context. */
    bool (*read)(ReaderContext *reader, const char *path, Error *error);

    /* Whether several processes can read one file, each its share of the ranks; see reader_group.
     */
    bool splits;

    /* The trace's other files, which no output may replace: shell patterns for those in the main
     * file's folder, ended by NULL, and whether more are in a subfolder named after the main file.
     */
    const char *parts[8];
    bool has_subfolder;

    /* For a format whose files cannot be read alone; otherwise NULL. It looks at all of them before
     * any is read, and its result is their reader_survey. It is collective. */
    void *(*survey)(const SurveyRequest *request, Error *error);
    void (*free_survey)(void *survey);
} TraceFormat;

#endif
