#include "place/launchers.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/output.h"
#include "network/files/host_list.h"
#include "network/placements/hosts.h"

#include <stdlib.h>
#include <string.h>

const char *const launch_format_names[] = {"csv", "rankfile", "slurm", "mpich", "cray"};
const char *const launch_format_titles[] = {"Table, for Seecube", "Open MPI rankfile",
                                            "Slurm host file", "MPICH machine file",
                                            "Cray MPICH rank order"};
const char *const launch_file_names[] = {"placement.csv", "rankfile", "hostfile", "machinefile",
                                         "MPICH_RANK_ORDER"};

static uint32_t ranks_on(const Placement *placement, NodeId node) {
    return placement->first_rank[node + 1] - placement->first_rank[node];
}

static uint32_t nodes_in_use(const Placement *placement) {
    uint32_t count = 0;
    for (NodeId node = 0; node < placement->network->node_count; node++)
        count += ranks_on(placement, node) > 0;
    return count;
}

typedef struct {
    const Placement *present;
    LaunchPlan *plan;
    NodeId next;
    HostList listed;
} HostNamer;

static bool name_next_node(void *context, Span name, Error *error) {
    HostNamer *self = context;
    if (!looks_like_host(name))
        return FAIL(error, "'%.*s' is not the name of a host", SPAN_SHOWN(name));
    while (self->next < self->plan->node_count && ranks_on(self->present, self->next) == 0)
        self->next++;
    return self->next == self->plan->node_count ||
           (self->plan->names[self->next++] = memory_copy_text(name.start, name.length, error));
}

static bool name_from_option(const Placement *present, LaunchPlan *plan, Error *error) {
    if (present->network->from_file)
        return FAIL_USAGE(error, "the hosts cannot be chosen, since %s names them",
                          present->network->spec);
    HostNamer self = {present, plan};
    uint64_t total = 0;
    uint32_t needed = nodes_in_use(present);
    bool ok =
        host_list_expand(span_of(plan->options.hosts), &total, name_next_node, &self, error) &&
        host_list_build((const char *const *)plan->names, plan->node_count, &self.listed, error);
    if (ok && (total != needed || self.listed.count != needed))
        ok = FAIL(error, "the ranks are on %u node%s, so name as many different hosts, not %llu",
                  needed, number_plural(needed),
                  (unsigned long long)(total != needed ? total : self.listed.count));
    host_list_free(&self.listed);
    if (!ok) {
        error_prefix(error, "hosts");
        error->kind = ERROR_USAGE;
    }
    return ok;
}

/* Each of the trace's hosts names the node that it gets when a placement file is read. */
static bool name_from_trace(const Placement *present, const HostList *hosts, LaunchPlan *plan,
                            Error *error) {
    if (hosts->count != nodes_in_use(present))
        return true;
    NodeId *nodes = memory_new(hosts->count, sizeof *nodes, error);
    bool ok = nodes != NULL;
    if (ok)
        host_list_number(hosts, plan->node_count, nodes);
    for (uint32_t host = 0; ok && host < hosts->count; host++)
        ok = memory_replace_text(&plan->names[nodes[host]], hosts->names[host], error);
    free(nodes);
    return ok;
}

static bool name_nodes(const Placement *present, const HostList *hosts, LaunchPlan *plan,
                       Error *error) {
    const RankTable *table = &present->table;
    char *const *own = present->network->names;
    if (plan->options.hosts)
        return name_from_option(present, plan, error);
    if (table->name_count == 0 && !(own && present->rank_count > 0 && own[present->node_of[0]]))
        return name_from_trace(present, hosts, plan, error);

    /* The trace's name for a host is the one that the launcher knew. */
    for (uint32_t rank = 0; rank < present->rank_count; rank++) {
        NodeId node = present->node_of[rank];
        const char *name = table->name_count > 0 ? table->names[table->place_of[rank]]
                           : present->on_hosts && hosts->of_rank[rank] != HOST_NONE
                               ? hosts->names[hosts->of_rank[rank]]
                               : own[node];
        if (!plan->names[node] && !memory_replace_text(&plan->names[node], name, error))
            return false;
    }
    return true;
}

/* A node in use that has no name, or one that a launcher would misread; or node_count. */
static NodeId find_unnamed(const Placement *present, const LaunchPlan *plan) {
    NodeId node = 0;
    while (node < plan->node_count &&
           (ranks_on(present, node) == 0 ||
            (plan->names[node] && looks_like_host(span_of(plan->names[node])))))
        node++;
    return node;
}

static void forget_names(LaunchPlan *plan) {
    for (NodeId node = 0; plan->names && node < plan->node_count; node++)
        free(plan->names[node]);
    free(plan->names);
    plan->names = NULL;
}

/* With no names, a rankfile counts the hosts of the allocation. Those would be taken for the
 * trace's own if it has several. */
static bool check_unnamed(const Placement *present, const HostList *hosts, const LaunchPlan *plan,
                          const char *bad_name, Error *error) {
    LaunchFormat format = plan->options.format;
    if (!launch_format_has_hosts(format) ||
        (format == LAUNCH_RANKFILE && hosts->count < 2 && !bad_name))
        return true;
    if (bad_name)
        return FAIL(error, "'%.80s' is not a name that a launcher takes for a host", bad_name);
    uint32_t nodes = nodes_in_use(present);
    return FAIL_USAGE(error,
                      "this format needs a host for each of the %u nodes in use, and the trace "
                      "names %s; list them, as in --hosts 'n[1-%u]'%s",
                      nodes, hosts->count ? number_grouped(hosts->count).text : "none", nodes,
                      hosts->count > 1 ? ", or give --placement hosts" : "");
}

bool launch_plan_build(LaunchOptions options, const Placement *present, const TraceInfo *info,
                       LaunchPlan *plan, Error *error) {
    uint32_t nodes = present->network->node_count;
    *plan = (LaunchPlan){options, memory_new(nodes, sizeof *plan->names, error), nodes};
    const char **host_of = plan->names ? trace_info_hosts(info, error) : NULL;
    HostList hosts = {0};
    bool ok = host_of && host_list_build(host_of, info->rank_count, &hosts, error) &&
              name_nodes(present, &hosts, plan, error);
    NodeId unnamed = ok ? find_unnamed(present, plan) : nodes;
    if (unnamed < nodes) {
        ok = check_unnamed(present, &hosts, plan, plan->names[unnamed], error);
        forget_names(plan);
    }
    host_list_free(&hosts);
    free(host_of);
    return ok;
}

void launch_plan_free(LaunchPlan *plan) {
    forget_names(plan);
}

/* A host's name means the same on any network with switches. Elsewhere only a number is sure to. */
static void write_table(const LaunchPlan *plan, const Placement *placement, FILE *stream) {
    bool by_name = plan->names && placement->network->names && !plan->options.hosts;
    fputs(by_name ? "rank,host\n" : "rank,node\n", stream);
    for (uint32_t rank = 0; rank < placement->rank_count; rank++) {
        if (by_name)
            fprintf(stream, "%u,%s\n", rank, plan->names[placement->node_of[rank]]);
        else
            fprintf(stream, "%u,%u\n", rank, placement->node_of[rank]);
    }
}

static bool write_rankfile(const LaunchPlan *plan, const Placement *placement, FILE *stream,
                           Error *error) {
    uint64_t *taken = memory_new(plan->node_count, sizeof *taken, error); /* cores, by node */
    uint32_t cores = GREATER(plan->options.cores_per_rank, 1U);
    for (uint32_t rank = 0; taken && rank < placement->rank_count; rank++) {
        NodeId node = placement->node_of[rank];
        if (plan->names)
            fprintf(stream, "rank %u=%s", rank, plan->names[node]);
        else
            fprintf(stream, "rank %u=+n%u", rank, node);
        fprintf(stream, " slot=%llu", (unsigned long long)taken[node]);
        taken[node] += cores;
        if (cores > 1)
            fprintf(stream, "-%llu", (unsigned long long)taken[node] - 1);
        fputc('\n', stream);
    }
    free(taken);
    return taken != NULL;
}

/* A line for each rank. MPICH takes one for each run of ranks on a host. */
static void write_hosts(const LaunchPlan *plan, const Placement *placement, FILE *stream) {
    const NodeId *node_of = placement->node_of;
    for (uint32_t rank = 0, run; rank < placement->rank_count; rank += run) {
        run = 1;
        while (plan->options.format == LAUNCH_MPICH && rank + run < placement->rank_count &&
               node_of[rank + run] == node_of[rank])
            run++;
        fputs(plan->names[node_of[rank]], stream);
        if (run > 1)
            fprintf(stream, ":%u", run);
        fputc('\n', stream);
    }
}

/* A line for each node, with its ranks. */
static void write_rank_order(const Placement *placement, FILE *stream) {
    for (uint32_t slot = 0; slot < placement->rank_count; slot++) {
        Rank rank = placement->ranks[slot];
        bool is_last = slot + 1 == placement->first_rank[placement->node_of[rank] + 1];
        fprintf(stream, "%d%c", rank, is_last ? '\n' : ',');
    }
}

bool launch_file_save(const LaunchPlan *plan, const Placement *placement, const char *path,
                      Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    FILE *stream = output_stream(output);
    LaunchFormat format = plan->options.format;
    if (format == LAUNCH_CSV) {
        write_table(plan, placement, stream);
    } else if (format == LAUNCH_CRAY) {
        write_rank_order(placement, stream);
    } else if (format != LAUNCH_RANKFILE) {
        write_hosts(plan, placement, stream);
    } else if (!write_rankfile(plan, placement, stream, error)) {
        output_discard(output);
        return false;
    }
    return output_commit(output, error);
}

/* As one word of a shell command, which no program takes for an option or a rule of placement. */
static void put_path(FILE *stream, const char *path) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
    if (path[0] == '-' || !placement_is_path(path))
        fputs("./", stream);
    if (path[strspn(path, plain)] == '\0') {
        fputs(path, stream);
        return;
    }
    fputc('\'', stream);
    for (const char *at = path; *at; at++) {
        if (*at == '\'')
            fputs("'\\'", stream);
        fputc(*at, stream);
    }
    fputc('\'', stream);
}

static uint32_t most_ranks_on_a_node(const Placement *placement) {
    uint32_t most = 0;
    for (NodeId node = 0; node < placement->network->node_count; node++)
        most = GREATER(most, ranks_on(placement, node));
    return most;
}

char *launch_command(const LaunchPlan *plan, const Placement *placement, const char *path,
                     Error *error) {
    static const struct {
        const char *before, *after;
    } texts[] = {
        [LAUNCH_CSV] = {"--placement ", ""},
        [LAUNCH_RANKFILE] = {"mpirun --rankfile ", ""},
        [LAUNCH_SLURM] = {"SLURM_HOSTFILE=", " srun --distribution=arbitrary"},
        [LAUNCH_MPICH] = {"mpiexec -f ", ""},
        [LAUNCH_CRAY] = {"MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=", " srun"},
    };
    LaunchFormat format = plan->options.format;
    char *command = NULL;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    if (stream) {
        fputs(texts[format].before, stream);
        put_path(stream, path);
        fputs(texts[format].after, stream);
        if (format == LAUNCH_CRAY)
            fprintf(stream, " --ntasks-per-node=%u", most_ranks_on_a_node(placement));
        if (format != LAUNCH_CSV)
            fprintf(stream, " -n %u PROGRAM", placement->rank_count);
        if (fclose(stream) == 0)
            return command;
    }
    free(command);
    error_set_system(error, path, "make the command for");
    return NULL;
}

const char *launch_note(const LaunchPlan *plan, const Placement *placement) {
    switch (plan->options.format) {
    case LAUNCH_CSV:
        return "";
    case LAUNCH_RANKFILE:
        return plan->names
                   ? "It holds for these hosts only. Open MPI 5 takes --map-by "
                     "rankfile:file=FILE instead."
                   : "+n0 is the first host that the batch system allocates; without one, name the "
                     "hosts. Open MPI 5 takes --map-by rankfile:file=FILE instead.";
    case LAUNCH_CRAY:
        return (uint64_t)most_ranks_on_a_node(placement) * nodes_in_use(placement) ==
                       placement->rank_count
                   ? "The file names no hosts: its lines fill the job's nodes in their order."
                   : "The nodes hold different numbers of ranks, which this file cannot say. The "
                     "launcher must give each node as many ranks as its line has.";
    default:
        return "It holds for these hosts only.";
    }
}
