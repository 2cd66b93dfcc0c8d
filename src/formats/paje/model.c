#include "formats/paje/model.h"

#include "base/memory.h"
#include "formats/paje/eztrace.h"
#include "formats/paje/simgrid.h"
#include "formats/paje/starpu.h"

#include <stdlib.h>
#include <string.h>

static bool put_key(PajeKeys *keys, uint64_t key, size_t position, Error *error) {
    paje_recent(keys, key)->value = 0;
    return map_put(&keys->positions, key, position, error);
}

bool paje_model_init(PajeModel *model, ReaderContext *reader, Error *error) {
    *model = (PajeModel){.threads = {.reader = reader}};
    if (!ARRAY_RESERVE(model->types, model->type_capacity, 1, error) ||
        !ARRAY_RESERVE(model->containers, model->container_capacity, 1, error))
        return false;
    model->types[model->type_count++] = (PajeType){0};
    model->containers[model->container_count++] = (PajeContainer){.rank = RANK_NONE};
    static const char root_names[][8] = {"0", "/"};
    for (size_t i = 0; i < COUNT_OF(root_names); i++)
        if (!put_key(&model->type_keys, paje_key(span_of(root_names[i])), 0, error) ||
            !put_key(&model->container_keys, paje_key(span_of(root_names[i])), 0, error))
            return false;
    return true;
}

void paje_model_free(PajeModel *model) {
    for (size_t i = 0; i < model->container_count; i++)
        free(model->containers[i].name);
    threads_free(&model->threads);
    free(model->types);
    free(model->containers);
    free(model->values);
    free(model->ranks);
    map_free(&model->type_keys.positions);
    map_free(&model->container_keys.positions);
    map_free(&model->value_keys.positions);
    map_free(&model->extra_threads);
}

/* An alias wins over the name of another thing. `scope` keeps the values of each type apart. */
static bool add_keys(PajeKeys *keys, uint64_t scope, const PajeRecord *record, size_t position,
                     Error *error) {
    uint64_t name = paje_key(record->fields[PAJE_NAME]) ^ scope;
    Span alias = record->fields[PAJE_ALIAS];
    if (alias.length == 0)
        return put_key(keys, name, position, error);
    return (map_find(&keys->positions, name) || put_key(keys, name, position, error)) &&
           put_key(keys, paje_key(alias) ^ scope, position, error);
}

static bool mentions(Span text, const char *word) {
    for (; text.length > 0; text.start++, text.length--)
        if (span_starts_with(text, word))
            return true;
    return false;
}

/* SimGrid's platform edges have names like 0-HOST1-LINK4. */
static bool names_messages(Span name, const PajeType *start, const PajeType *end) {
    static const char *const others[] = {"migrat", "spawn",      "openmp",
                                         "gomp",   "actor_link", "vm_link"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (mentions(name, others[i]))
            return false;
    return !start->is_platform && !end->is_platform && !(start->is_host && mentions(name, "-HOST"));
}

static void detect_writer(PajeModel *model, const PajeRecord *definition) {
    if (model->writer != PAJE_BY_UNKNOWN)
        return;
    if (eztrace_defines(definition))
        model->writer = PAJE_BY_EZTRACE;
    else if (starpu_defines(definition) && model->container_count == 1)
        model->writer = PAJE_BY_STARPU;
    else if (span_is(definition->fields[PAJE_NAME], "MIGRATE_LINK"))
        model->writer = PAJE_BY_SIMGRID;
}

LineVerdict paje_define_type(PajeModel *model, const PajeRecord *record, Error *error) {
    Span name = record->fields[PAJE_NAME];
    PajeType type = {0};
    uint32_t start = 0, end = 0;
    text_append(type.name, sizeof type.name, "%.*s", SPAN_SHOWN(name));
    detect_writer(model, record);
    if (record->event == PAJE_DEFINE_CONTAINER_TYPE) {
        type.is_process = mentions(name, "process") && !mentions(name, "processor");
        type.is_host = span_is(name, "host") || span_is(name, "node") || span_is(name, "machine");
        type.is_platform = span_is(name, "link") || span_is(name, "router");
    } else if (record->event == PAJE_DEFINE_LINK_TYPE) {
        if (!paje_find_type(model, record->fields[PAJE_START], &start, error) ||
            !paje_find_type(model, record->fields[PAJE_END], &end, error))
            return LINE_BAD;
        type.is_message = names_messages(name, &model->types[start], &model->types[end]);
        type.is_simgrid = span_is(name, "MPI_LINK");
        type.is_collective = span_is(record->fields[PAJE_ALIAS], "L_MPI_Coll");
    }
    if (model->writer == PAJE_BY_STARPU)
        starpu_describe_type(record, &type);
    model->types[start].is_link_end |= type.is_message;
    model->types[end].is_link_end |= type.is_message;
    model->has_message_type |= type.is_message;
    if (!ARRAY_RESERVE(model->types, model->type_capacity, model->type_count + 1, error))
        return LINE_FATAL;
    model->types[model->type_count] = type;
    return line_fatal_unless(add_keys(&model->type_keys, 0, record, model->type_count++, error));
}

static bool add_value(PajeModel *model, Span name, Error *error) {
    if (!ARRAY_RESERVE(model->values, model->value_capacity, model->value_count + 1, error))
        return false;
    PajeValue *value = &model->values[model->value_count++];
    *value = (PajeValue){.simgrid_call = (uint8_t)simgrid_call_named(name)};
    if (!call_of_state(model->threads.reader, name, &value->call, error))
        return false;
    if (model->writer == PAJE_BY_STARPU)
        starpu_describe_value(name, value);
    return true;
}

LineVerdict paje_define_value(PajeModel *model, const PajeRecord *record, Error *error) {
    uint32_t type;
    if (!paje_find_type(model, record->fields[PAJE_TYPE], &type, error))
        return LINE_BAD;
    detect_writer(model, record);
    return line_fatal_unless(
        add_keys(&model->value_keys, map_mix(type), record, model->value_count, error) &&
        add_value(model, record->fields[PAJE_NAME], error));
}

const PajeValue *paje_value(PajeModel *model, uint32_t type, Span token, Error *error) {
    const PajeValue *known = paje_known_value(model, type, paje_key(token));
    if (known)
        return known;
    if (!put_key(&model->value_keys, paje_key(token) ^ map_mix(type), model->value_count, error) ||
        !add_value(model, token, error))
        return NULL;
    return &model->values[model->value_count - 1];
}

/* The number in a rank's name, or -1. */
static int64_t rank_in_name(Span name) {
    static const char *const prefixes[] = {"rank-", "rank_", "rank ", "rank", "P#"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        int64_t rank;
        if (span_starts_with(name, prefixes[i]) &&
            number_parse_integer((Span){name.start + length, name.length - length}, 0, INT64_MAX,
                                 &rank))
            return rank;
    }
    return -1;
}

static bool make_rank(PajeModel *model, uint32_t position, uint64_t rank, Error *error) {
    ReaderContext *reader = model->threads.reader;
    if (rank >= model->rank_count) {
        if (!reader_declare_ranks(reader, rank + 1, error) ||
            !ARRAY_RESERVE(model->ranks, model->rank_capacity, rank + 1, error))
            return false;
        while (model->rank_count <= rank)
            model->ranks[model->rank_count++] = (PajeRank){0};
    }
    PajeContainer *container = &model->containers[position];
    container->rank = (Rank)rank;
    container->process = position;
    model->rank_type = container->type;
    const char *host =
        container->name ? container->name : model->containers[container->parent].name;
    Thread *main = threads_get(&model->threads, container->rank, 0, error);
    return main && thread_touch(main, container->created, error) &&
           (!host || reader_set_host(reader, container->rank, span_of(host), error));
}

/* Its main thread has the activity of all its workers. */
static bool make_starpu_rank(PajeModel *model, uint32_t position, Span alias, Error *error) {
    int64_t named = starpu_rank(alias);
    uint64_t rank = named < 0 ? model->rank_count : (uint64_t)named;
    Nanos created = model->containers[position].created;
    Thread *main;
    if (!make_rank(model, position, rank, error) || !paje_thread(model, position, 0, &main, error))
        return false;
    model->ranks[rank].last_change = created;
    return thread_set_activity(main, created, ACTIVITY_IDLE, error);
}

LineVerdict paje_create_container(PajeModel *model, const PajeRecord *record, Nanos time,
                                  Error *error) {
    uint32_t position = (uint32_t)model->container_count;
    PajeContainer made = {
        .process = position, .rank = RANK_NONE, .created = time, .destroyed = time};
    if (!paje_find_type(model, record->fields[PAJE_TYPE], &made.type, error) ||
        !paje_find_container(model, record->fields[PAJE_CONTAINER], &made.parent, error))
        return LINE_BAD;
    const PajeContainer *outer = &model->containers[model->containers[made.parent].process];
    if (outer->rank != RANK_NONE || model->types[outer->type].is_process)
        made.process = outer->process;

    Span name = record->fields[PAJE_NAME];
    if (!ARRAY_RESERVE(model->containers, model->container_capacity, (size_t)position + 1, error) ||
        !add_keys(&model->container_keys, 0, record, position, error) ||
        (model->types[made.type].is_host &&
         !(made.name = memory_copy_text(name.start, name.length, error))))
        return LINE_FATAL;
    model->containers[model->container_count++] = made;
    model->containers[made.parent].last_child = position;

    if (model->writer == PAJE_BY_STARPU) {
        model->has_named_ranks = true;
        return line_fatal_unless(
            !model->types[made.type].is_process ||
            make_starpu_rank(model, position, record->fields[PAJE_ALIAS], error));
    }
    int64_t rank = rank_in_name(name);
    model->has_named_ranks |= rank >= 0;
    if (rank < 0 && made.process == position && model->types[made.type].is_numbered)
        rank = (int64_t)model->rank_count;
    return line_fatal_unless(rank < 0 || make_rank(model, position, (uint64_t)rank, error));
}

static bool number_containers(PajeModel *model, uint32_t type, Error *error) {
    model->types[type].is_numbered = true;
    for (uint32_t i = 1; i < model->container_count; i++) {
        const PajeContainer *container = &model->containers[i];
        if (container->type == type && container->process == i && container->rank == RANK_NONE &&
            !make_rank(model, i, model->rank_count, error))
            return false;
    }
    return true;
}

/* Threads past the last number share it. */
static uint16_t new_thread_number(PajeModel *model, Rank rank) {
    uint32_t *count = &model->ranks[rank].thread_count;
    return (uint16_t)(*count < UINT16_MAX ? (*count)++ : UINT16_MAX);
}

/* Each further type of state has a stack of its own, as a thread has. */
static Thread *extra_thread(PajeModel *model, uint64_t key, Rank rank, Error *error) {
    uint64_t *number = map_insert(&model->extra_threads, key, error);
    if (!number)
        return NULL;
    if (*number == 0)
        *number = new_thread_number(model, rank);
    return threads_get(&model->threads, rank, (uint16_t)*number, error);
}

bool paje_thread(PajeModel *model, uint32_t container, uint32_t state_type, Thread **thread,
                 Error *error) {
    PajeContainer *own = &model->containers[container];
    const PajeContainer *process = &model->containers[own->process];
    if (process->rank == RANK_NONE && !model->has_named_ranks && container > 0) {
        const PajeType *type = &model->types[own->type];
        bool may_be_rank = model->has_message_type ? type->is_link_end : state_type > 0;
        if (may_be_rank && !number_containers(model, process->type, error))
            return false;
    }
    *thread = NULL;
    if (process->rank == RANK_NONE)
        return true;
    if (!own->thread)
        own->thread = threads_get(&model->threads, process->rank,
                                  new_thread_number(model, process->rank), error);
    if (own->state_type == 0)
        own->state_type = state_type;
    *thread = own->thread;
    if (*thread && state_type > 0 && state_type != own->state_type)
        *thread = extra_thread(model, (uint64_t)container << 32 | state_type, process->rank, error);
    return *thread != NULL;
}

bool paje_make_hosts_ranks(PajeModel *model, Error *error) {
    bool has_hosts = false;
    for (size_t i = 1; i < model->container_count; i++)
        has_hosts |= model->containers[i].name != NULL;
    for (uint32_t i = 1; i < model->container_count; i++) {
        const PajeContainer *container = &model->containers[i];
        const PajeType *type = &model->types[container->type];
        if (has_hosts ? !type->is_host : model->has_message_type && !type->is_link_end)
            continue;
        if (!make_rank(model, i, model->rank_count, error))
            return false;
        Thread *thread = threads_get(&model->threads, container->rank, 0, error);
        if (!thread || !thread_set_activity(thread, container->created, ACTIVITY_IDLE, error) ||
            !thread_touch(thread, container->destroyed, error))
            return false;
    }
    return true;
}
