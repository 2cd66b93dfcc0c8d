#include "analysis/profile.h"

#include "analysis/keyed_totals.h"
#include "analysis/sums.h"
#include "analysis/walk.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

static const TableColumn columns[] = {
    {"region", "Region", true},
    {"calls", "Calls"},
    {"inclusive", "Inclusive"},
    {"exclusive", "Exclusive"},
    {"share", "Share"},
    {"wait_time", "Waiting"},
    {"messages", "Messages"},
    {"bytes", "Bytes"},
    {"collective_bytes", "Collective bytes"},
    SOURCE_COLUMNS,
};

static const TableColumn site_columns[] = {
    {"call", "Call", true}, {"region", "Region", true}, {"calls", "Calls"},
    {"time", "Time"},       {"share", "Share"},         {"file", "File or function", true},
    {"line", "Line"},
};

static const TableLayout layouts[PROFILE_TABLE_COUNT] = {
    [PROFILE_REGIONS] = {"regions", "The program's regions",
                         "Summed over ranks. MPI calls count towards the region around them. A row "
                         "with no name is what lies outside every region.",
                         TABLE_COLUMNS(columns)},
    [PROFILE_CALLS] = {"calls", "MPI calls", "", TABLE_COLUMNS(columns)},
    [PROFILE_SITES] = {"sites", "MPI calls by where they were made", "",
                       TABLE_COLUMNS(site_columns)},
};

typedef struct {
    KeyedTotal exclusive; /* its key is the name */
    int64_t calls, messages, bytes, collective_bytes;
    Nanos inclusive, wait_time;
    Nanos longest, longest_at; /* of its calls */
    Rank longest_on;
    SourceLine source; /* where that call was entered */
} RegionUse;

/* The calls of one MPI function from one line in one region. */
typedef struct {
    KeyedTotal time;
    int64_t calls;
    RegionChange longest;
} SiteUse;

/* A send outside any call. Some tracers write it just before they enter the call that made it. */
typedef struct {
    bool pending;
    Nanos time;
    uint64_t bytes;
} SendOutsideCall;

/* The profile of one part of the events. Parts run at once, and are then added to the first. */
typedef struct {
    _Alignas(64) Walk walk;
    bool is_last;
    SendOutsideCall *outside; /* by rank */
    const Model *model;
    const RunSpan *span;
    MessageReader *messages;
    RegionUse *uses; /* by NameId */
    Map depths;      /* how often a region is open, by stack << 32 | name */
    KeyedTotals sites;
} Profiler;

/* Waiting, and time outside any region, count once per rank. Other time counts once per thread. */
static void spend(Profiler *self, const WalkRank *state, Nanos until) {
    if (state->activity == ACTIVITY_NONE)
        return;
    uint64_t time = time_within(self->span->range, state->latest, until);
    if (state->location.own == NAME_NONE)
        sum_add(&self->uses[NAME_NONE].exclusive.amount, time);
    if (!activity_waits(state->activity))
        return;
    sum_add(&self->uses[state->location.own].wait_time, time);
    if (state->location.call != NAME_NONE)
        sum_add(&self->uses[state->location.call].wait_time, time);
}

static void add_message(RegionUse *use, uint64_t bytes) {
    use->messages++;
    sum_add(&use->bytes, bytes);
}

static void count_message(Profiler *self, const Message *message) {
    CodeLocation location = walk_rank(&self->walk, message->source)->location;
    add_message(&self->uses[location.own], message->bytes);
    if (location.call != NAME_NONE)
        add_message(&self->uses[location.call], message->bytes);
    self->outside[message->source] =
        (SendOutsideCall){location.call == NAME_NONE, message->send, message->bytes};
}

static void claim_send_outside_call(Profiler *self, const Event *enter) {
    SendOutsideCall *outside = &self->outside[enter->rank];
    if (outside->pending && outside->time == enter->time &&
        self->walk.traits[enter->name] & CALL_TRAIT_SENDS)
        add_message(&self->uses[enter->name], outside->bytes);
    outside->pending = false;
}

static void count_collective(Profiler *self, const Event *state) {
    CodeLocation location = walk_rank(&self->walk, state->rank)->location;
    if (state->time < self->model->range.from)
        return;
    sum_add(&self->uses[location.own].collective_bytes, state->bytes);
    if (location.call != NAME_NONE)
        sum_add(&self->uses[location.call].collective_bytes, state->bytes);
}

static bool visit_event(void *context, const Event *event, Error *error) {
    Profiler *self = context;
    if (event->rank < 0)
        return true;
    spend(self, walk_rank(&self->walk, event->rank), event->time);
    if (event->kind == EVENT_ENTER)
        claim_send_outside_call(self, event);
    if (event->kind == EVENT_STATE && event->activity == ACTIVITY_COLLECTIVE)
        count_collective(self, event);
    if (event->kind != EVENT_SEND)
        return true;
    const Message *message = message_reader_get(self->messages, event->id, error);
    if (message && message->source >= 0 && model_selects(self->model, message))
        count_message(self, message);
    return message != NULL;
}

static bool add_to_site(KeyedTotals *sites, const SiteUse *later, Error *error) {
    SiteUse *use = keyed_totals_open(sites, later->time.key, error);
    if (!use)
        return false;
    sum_add(&use->time.amount, (uint64_t)later->time.amount);
    if (use->calls == 0 ||
        later->longest.time - later->longest.entered > use->longest.time - use->longest.entered)
        use->longest = later->longest;
    use->calls += later->calls;
    return true;
}

static bool count_site(Profiler *self, const RegionChange *change, uint64_t time, Error *error) {
    uint64_t key = map_mix((uint64_t)change->source.file << 32 | change->source.line) +
                   ((uint64_t)change->before.own << 32 | change->name);
    return add_to_site(&self->sites, &(SiteUse){{key, (int64_t)time}, 1, *change}, error);
}

static uint64_t *depth_of(Profiler *self, uint32_t stack, NameId name, Error *error) {
    return map_insert(&self->depths, (uint64_t)stack << 32 | name, error);
}

static bool end_call(Profiler *self, const RegionChange *change, bool outermost, Error *error) {
    TimeRange range = self->span->range;
    RegionUse *use = &self->uses[change->name];
    uint64_t time = time_within(range, change->entered, change->time);
    Nanos last_entry = self->span->shutdown > 0 ? range.to - 1 : range.to;
    if (time == 0 && (change->entered < range.from || change->entered > last_entry))
        return true;
    if (outermost)
        sum_add(&use->inclusive, time);
    if (use->calls++ == 0 || (Nanos)time > use->longest) {
        use->longest = (Nanos)time;
        use->longest_at = GREATER(change->entered, range.from);
        use->longest_on = change->rank;
        use->source = change->source;
    }
    return change->source.file == NAME_NONE || !walk_is_call(&self->walk, change->name) ||
           count_site(self, change, time, error);
}

static bool visit_region_change(void *context, const RegionChange *change, Error *error) {
    Profiler *self = context;
    uint64_t time = time_within(self->span->range, change->since, change->time);
    if (change->before.own != NAME_NONE)
        sum_add(&self->uses[change->before.own].exclusive.amount, time);
    if (change->before.call != NAME_NONE)
        sum_add(&self->uses[change->before.call].exclusive.amount, time);
    if (change->name == NAME_NONE)
        return true;
    uint64_t *depth = depth_of(self, change->stack, change->name, error);
    if (!depth)
        return false;
    if (change->leaves)
        return end_call(self, change, --*depth == 0, error);
    ++*depth;
    return true;
}

static bool count_open_regions(Profiler *self, Error *error) {
    const Nesting *nesting = &self->walk.nesting;
    for (uint32_t stack = 0; stack < nesting->count; stack++)
        for (size_t i = 0; i < nesting->stacks[stack].depth; i++) {
            uint64_t *depth =
                depth_of(self, stack, nesting->stacks[stack].regions[i].enter.name, error);
            if (!depth)
                return false;
            ++*depth;
        }
    return true;
}

static bool gather_part(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    Profiler *self = (Profiler *)context + job;
    Walk *walk = &self->walk;
    if (!walk_begin(walk, error) || !count_open_regions(self, error) ||
        !(self->messages = message_reader_new(index_trace(walk->index), error)) ||
        !(self->uses = memory_new(names_count(walk->info->names), sizeof *self->uses, error)) ||
        !(self->outside = memory_new(walk->info->rank_count, sizeof *self->outside, error)))
        return false;
    if (!self->is_last)
        return walk_until(walk, walk->part.until, error);
    if (!walk_finish(walk, walk->part.until, error))
        return false;
    for (uint32_t rank = 0; rank < walk->info->rank_count; rank++)
        spend(self, &walk->ranks[rank], walk->ranks[rank].end);
    return true;
}

static void add_use(RegionUse *use, const RegionUse *later) {
    if (later->calls > 0 && (use->calls == 0 || later->longest > use->longest)) {
        use->longest = later->longest;
        use->longest_at = later->longest_at;
        use->longest_on = later->longest_on;
        use->source = later->source;
    }
    use->calls += later->calls;
    use->messages += later->messages;
    sum_add(&use->exclusive.amount, (uint64_t)later->exclusive.amount);
    sum_add(&use->inclusive, (uint64_t)later->inclusive);
    sum_add(&use->wait_time, (uint64_t)later->wait_time);
    sum_add(&use->bytes, (uint64_t)later->bytes);
    sum_add(&use->collective_bytes, (uint64_t)later->collective_bytes);
}

static bool add_parts(Profiler *parts, size_t count, Error *error) {
    for (const Profiler *later = parts + 1; later < parts + count; later++) {
        for (NameId name = 0; name < names_count(parts->walk.info->names); name++)
            add_use(&parts->uses[name], &later->uses[name]);
        for (size_t i = 0; i < later->sites.count; i++)
            if (!add_to_site(&parts->sites, keyed_totals_at(&later->sites, i), error))
                return false;
    }
    return true;
}

static bool list_use(const Profiler *self, const RegionUse *use, double all_time, Table *table,
                     Error *error) {
    NameId name = (NameId)use->exclusive.key;
    Datum cells[] = {
        datum_name(self->walk.info->names, name),
        name == NAME_NONE ? NO_DATUM : COUNT_DATUM(use->calls),
        TIME_DATUM(name == NAME_NONE ? use->exclusive.amount : use->inclusive),
        TIME_DATUM(use->exclusive.amount),
        datum_share((double)use->exclusive.amount, all_time),
        TIME_DATUM(use->wait_time),
        COUNT_DATUM(use->messages),
        BYTES_DATUM(use->bytes),
        BYTES_DATUM(use->collective_bytes),
        SOURCE_CELLS(self->walk.info->names, use->source),
    };
    RowLink link = NO_LINK;
    if (use->calls > 0)
        link = (RowLink){{TARGET_NODE, placement_node(&self->model->placement, use->longest_on)},
                         use->longest_at};
    return table_add_row(table, cells, link, error);
}

static bool list_sites(Profiler *self, size_t limit, double all_time, Table *table, Error *error) {
    const Names *names = self->walk.info->names;
    keyed_totals_sort(&self->sites);
    size_t count = table_limit(table, self->sites.count, limit);
    for (size_t i = 0; i < count; i++) {
        const SiteUse *use = keyed_totals_at(&self->sites, i);
        const RegionChange *call = &use->longest;
        Datum cells[] = {
            datum_name(names, call->name),
            datum_name(names, call->before.own),
            COUNT_DATUM(use->calls),
            TIME_DATUM(use->time.amount),
            datum_share((double)use->time.amount, all_time),
            datum_name(names, call->source.file),
            call->source.line ? ID_DATUM(call->source.line) : NO_DATUM,
        };
        RowLink link = {{TARGET_NODE, placement_node(&self->model->placement, call->rank)},
                        GREATER(call->entered, self->span->range.from)};
        if (!table_add_row(table, cells, link, error))
            return false;
    }
    return true;
}

static bool list_uses(Profiler *self, size_t limit, Profile *profile, Error *error) {
    uint32_t count = names_count(self->walk.info->names);
    double all_time = 0;
    for (NameId name = 0; name < count; name++) {
        self->uses[name].exclusive.key = name;
        all_time += walk_is_call(&self->walk, name) ? 0 : (double)self->uses[name].exclusive.amount;
    }
    keyed_totals_sort_array(self->uses, count, sizeof *self->uses);
    for (const RegionUse *use = self->uses; use < self->uses + count; use++) {
        bool is_call = walk_is_call(&self->walk, (NameId)use->exclusive.key);
        Table *table = &profile->tables[is_call ? PROFILE_CALLS : PROFILE_REGIONS];
        if (use->calls == 0 && use->exclusive.amount == 0 && use->messages == 0)
            continue;
        if (table_has_room(table, limit) && !list_use(self, use, all_time, table, error))
            return false;
    }
    return list_sites(self, limit, all_time, &profile->tables[PROFILE_SITES], error);
}

bool profile_analyse(const Index *index, size_t limit, const Progress *progress, Profile *profile,
                     Error *error) {
    *profile = (Profile){.tables = {{&layouts[PROFILE_REGIONS]},
                                    {&layouts[PROFILE_CALLS]},
                                    {&layouts[PROFILE_SITES]}}};
    EventPart events[PARALLEL_MOST_WORKERS];
    Profiler parts[PARALLEL_MOST_WORKERS];
    size_t count = parallel_workers();
    if (!run_span_find(index, progress, &profile->span, error) ||
        !event_parts_find(index, index_model(index)->range, events, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        parts[i] = (Profiler){
            .walk = {index, progress, "Profiling", visit_event, visit_region_change, &parts[i],
                     events[i]},
            .is_last = i + 1 == count,
            .model = index_model(index),
            .span = &profile->span,
            .sites = {sizeof(SiteUse)},
        };
    bool ok = parallel_run(count, count, gather_part, parts, error) &&
              add_parts(parts, count, error) && list_uses(parts, limit, profile, error);
    for (Profiler *part = parts; part < parts + count; part++) {
        walk_end(&part->walk);
        message_reader_free(part->messages);
        map_free(&part->depths);
        keyed_totals_free(&part->sites);
        free(part->uses);
        free(part->outside);
    }
    if (!ok)
        profile_free(profile);
    return ok;
}

void profile_free(Profile *profile) {
    tables_free(profile->tables, PROFILE_TABLE_COUNT);
}
