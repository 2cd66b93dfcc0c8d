/* Writes a placement as a table, or as the file that a launcher of MPI jobs reads. */
#ifndef SEECUBE_PLACE_LAUNCHERS_H
#define SEECUBE_PLACE_LAUNCHERS_H

#include "network/placement.h"
#include "trace/info.h"

typedef enum {
    LAUNCH_CSV,
    LAUNCH_RANKFILE,
    LAUNCH_SLURM,
    LAUNCH_MPICH,
    LAUNCH_CRAY,
    LAUNCH_FORMAT_COUNT
} LaunchFormat;

/* As --format takes them, for menus, and the usual name of each one's file. */
extern const char *const launch_format_names[LAUNCH_FORMAT_COUNT];
extern const char *const launch_format_titles[LAUNCH_FORMAT_COUNT];
extern const char *const launch_file_names[LAUNCH_FORMAT_COUNT];

static inline bool launch_format_has_hosts(LaunchFormat format) {
    return format != LAUNCH_CSV && format != LAUNCH_CRAY;
}

typedef struct {
    LaunchFormat format;
    const char *hosts;       /* borrowed: a host for each node in use, as "n[01-16]"; or NULL */
    uint32_t cores_per_rank; /* for a rankfile; 0 means 1 */
} LaunchOptions;

/* The options with the hosts of a job's nodes. It owns the names. */
typedef struct {
    LaunchOptions options;
    char **names; /* by node; NULL if some node in use has none */
    uint32_t node_count;
} LaunchPlan;

/* Fails if the format needs hosts that are not known. The plan holds for any placement on the same
 * nodes as `present`. Free it also after a failure. */
bool launch_plan_build(LaunchOptions options, const Placement *present, const TraceInfo *info,
                       LaunchPlan *plan, Error *error);
void launch_plan_free(LaunchPlan *plan);

bool launch_file_save(const LaunchPlan *plan, const Placement *placement, const char *path,
                      Error *error);

/* The shell command that runs a program with that file, or for a table the option that reads it.
 * The caller frees it. */
char *launch_command(const LaunchPlan *plan, const Placement *placement, const char *path,
                     Error *error);

/* What else the user must know to run it, in whole sentences. It may be empty. */
const char *launch_note(const LaunchPlan *plan, const Placement *placement);

#endif
