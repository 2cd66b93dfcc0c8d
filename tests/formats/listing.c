#include "formats/listing.h"

#include "base/minmax.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t source;
    size_t position;
    Event event;
} Taken;

typedef struct {
    pthread_mutex_t lock;
    Taken *items;
    size_t count, capacity;
} Basket;

static bool take(void *context, size_t worker, uint32_t source, const Event *events, size_t count,
                 Error *error) {
    (void)worker;
    Basket *basket = context;
    pthread_mutex_lock(&basket->lock);
    bool ok = ARRAY_RESERVE(basket->items, basket->capacity, basket->count + count, error);
    for (size_t i = 0; ok && i < count; i++, basket->count++)
        basket->items[basket->count] = (Taken){source, basket->count, events[i]};
    pthread_mutex_unlock(&basket->lock);
    return ok;
}

static int compare_taken(const void *left, const void *right) {
    const Taken *a = left, *b = right;
    return a->source != b->source ? COMPARED(a->source, b->source)
                                  : COMPARED(a->position, b->position);
}

static const char *rank_text(Rank rank) {
    return rank == RANK_FRONT_END ? "host" : rank == RANK_ALL ? "all" : test_format("%d", rank);
}

static void print_count(FILE *out, const char *name, uint64_t value, bool present) {
    if (present)
        fprintf(out, " %s=%" PRIu64, name, value);
}

static void print_event(FILE *out, const Event *event, const Names *names) {
    fprintf(out, "%" PRId64 " %s %s", event->time, rank_text(event->rank),
            event_kind_names[event->kind]);
    if (event->activity)
        fprintf(out, " %s", activity_names[event->activity]);
    if (event->name)
        fprintf(out, " '%s'", names_text(names, event->name));
    if (event->peer != RANK_NONE)
        fprintf(out, " peer=%s", rank_text(event->peer));
    if (event->tag)
        fprintf(out, " tag=%d", event->tag);
    print_count(out, "bytes", event->bytes, event->bytes);
    print_count(out, "comm", event->comm, event->comm);
    print_count(out, "id", event->id, event->flags & EVENT_HAS_ID);
    print_count(out, "request", event->request, event->flags & EVENT_HAS_REQUEST);
    print_count(out, "thread", event->thread, event->thread);
    if (event->file)
        fprintf(out, " at %s:%u", names_text(names, event->file), event->line);
    fputc('\n', out);
}

static void print_facts(FILE *out, const TraceInfo *info) {
    if (info->format)
        fprintf(out, "format %s\n", info->format);
    if (info->machine)
        fprintf(out, "machine %s\n", info->machine);
    if (info->topology)
        fprintf(out, "topology %s\n", info->topology);
    for (size_t i = 0; i < info->comm_count; i++) {
        fprintf(out, "comm %u:", info->comms[i].id);
        for (uint32_t member = 0; member < info->comms[i].size; member++)
            fprintf(out, " %d", info->comms[i].members[member]);
        fputc('\n', out);
    }
    for (size_t rank = 0; rank < info->host_count; rank++)
        if (info->host_of[rank])
            fprintf(out, "host %zu: %s\n", rank, names_text(info->names, info->host_of[rank]));
}

/* Prints the three texts one after another, each with its terminator. */
static void print_listing(Listing *listing, const Basket *basket, const TraceInfo *info) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    for (size_t i = 0; i < basket->count; i++)
        print_event(out, &basket->items[i].event, info->names);
    fputc('\0', out);
    for (size_t i = 0; i < info->health.finding_count; i++) {
        const Finding *finding = &info->health.findings[i];
        fprintf(out, "%s: %s\n", finding->severity == FINDING_NOTE ? "note" : "warning",
                finding->text);
    }
    fputc('\0', out);
    print_facts(out, info);
    fclose(out);
    const char **parts[] = {&listing->events, &listing->findings, &listing->facts};
    const char *part = text;
    for (size_t i = 0; i < COUNT_OF(parts); i++, part += strlen(part) + 1)
        *parts[i] = test_format("%s", part);
    free(text);
}

Listing listing_read(const ReadRequest *request) {
    Error error = {0};
    TraceInfo info;
    Basket basket = {.lock = PTHREAD_MUTEX_INITIALIZER};
    assert_ok(trace_info_init(&info, &error), error);
    Listing listing = {.ok =
                           formats_read(request, &(EventSink){take, &basket}, &info, NULL, &error)};
    listing.error = test_format("%s", listing.ok ? "" : error.text);
    listing.rank_count = info.rank_count;
    listing.flags = info.flags;
    listing.skipped = info.health.skipped_records;
    if (basket.count)
        qsort(basket.items, basket.count, sizeof(Taken), compare_taken);
    print_listing(&listing, &basket, &info);
    free(basket.items);
    trace_info_free(&info);
    if (!listing.ok)
        assert_int_equal(error.kind, ERROR_FAILURE);
    return listing;
}

Listing listing_of_paths(const char *const *paths) {
    ReadRequest request = {.paths = paths};
    while (paths[request.path_count])
        request.path_count++;
    return listing_read(&request);
}

static Listing read_text(const char *text, bool lenient) {
    const char *path = test_write("t.csv", text);
    return listing_read(&(ReadRequest){.paths = &path, .path_count = 1, .lenient = lenient});
}

Listing listing_of_text(const char *text) {
    Listing listing = read_text(text, false);
    assert_string_equal(listing.error, "");
    return listing;
}

Listing listing_of_text_leniently(const char *text) {
    return read_text(text, true);
}

const char *listing_refusal(const char *text) {
    Listing listing = read_text(text, false);
    assert_contains(listing.error, "t.csv");
    return strstr(listing.error, "t.csv");
}
