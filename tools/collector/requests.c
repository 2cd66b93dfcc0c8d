#include "requests.h"

#include "base/map.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKETS = 4096, LOOK_AHEAD = 64 };

typedef struct Entry {
    struct Entry *next;
    Handle handle;
    pthread_t maker;
    Request request;
} Entry;

/* Oldest first, because handles repeat: MPI gives one handle to all sends that finish at once, and
 * may hand a freed one to another thread before we have heard that it completed. */
typedef struct {
    Entry *first, *last;
} Bucket;

static Bucket buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

Handle handle_of_request(MPI_Request request) {
    return (Handle)(uintptr_t)request;
}

Handle handle_of_message(MPI_Message message) {
    return ~(Handle)(uintptr_t)message;
}

Request request_for_receive(Comm *comm, int source, int tag) {
    Request request = {.start.peer = NO_PEER, .comm = comm, .receives = true};
    if (comm && source != MPI_PROC_NULL)
        request.start = (Row){
            .event = "post", .peer = comm_world_rank(comm, source), .tag = tag, .comm = comm->id};
    return request;
}

void request_number(Request *request) {
    static _Atomic uint64_t last;
    request->start.request = ++last;
}

static Bucket *bucket_of(Handle handle) {
    return &buckets[map_mix(handle) % BUCKETS];
}

static void link_entry(Entry *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    entry->next = NULL;
    *(bucket->last ? &bucket->last->next : &bucket->first) = entry;
    bucket->last = entry;
}

/* The oldest, or soon after it one of this thread's own: a thread that was handed a freed handle
 * may finish with it before the last owner has told us. */
static Entry *find(Handle handle) {
    Entry *entry = bucket_of(handle)->first;
    while (entry && entry->handle != handle)
        entry = entry->next;
    Entry *own = entry;
    for (int i = 0; own && i < LOOK_AHEAD; i++, own = own->next)
        if (own->handle == handle && pthread_equal(own->maker, pthread_self()))
            return own;
    return entry;
}

static void unlink_entry(const Entry *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    Entry *before = NULL;
    for (Entry *at = bucket->first; at != entry; at = at->next)
        before = at;
    *(before ? &before->next : &bucket->first) = entry->next;
    if (bucket->last == entry)
        bucket->last = before;
}

static void drop(Entry *entry) {
    unlink_entry(entry);
    comm_release(entry->request.comm);
    free(entry);
}

void requests_add(Handle handle, const Request *request) {
    if (!request->start.event)
        return;
    Entry *entry = malloc(sizeof *entry);
    if (!entry) {
        journal_give_up("cannot remember a request");
        return;
    }
    *entry = (Entry){.handle = handle, .maker = pthread_self(), .request = *request};
    comm_hold(request->comm);
    pthread_mutex_lock(&lock);
    link_entry(entry);
    pthread_mutex_unlock(&lock);
}

Row requests_restart(Handle handle) {
    pthread_mutex_lock(&lock);
    Entry *entry = find(handle);
    if (entry)
        request_number(&entry->request);
    Row row = entry ? entry->request.start : (Row){0};
    pthread_mutex_unlock(&lock);
    return row;
}

int requests_peer(Handle handle) {
    pthread_mutex_lock(&lock);
    const Entry *entry = find(handle);
    int peer = entry ? entry->request.start.peer : NO_PEER;
    pthread_mutex_unlock(&lock);
    return peer;
}

static Row outcome_of(const Request *request, const MPI_Status *status) {
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    Row row = {.event = cancelled ? "cancel" : "sent", .peer = NO_PEER};
    if (request->receives && !cancelled)
        row = row_receive(request->comm, status);
    row.request = request->start.request;
    return row;
}

static Row finish(Handle handle, const MPI_Status *status, bool freed) {
    pthread_mutex_lock(&lock);
    Entry *entry = find(handle);
    bool active = entry && entry->request.start.request != 0;
    Row row = active && status ? outcome_of(&entry->request, status) : (Row){0};
    if (entry && entry->request.persistent && !freed)
        entry->request.start.request = 0;
    else if (entry)
        drop(entry);
    pthread_mutex_unlock(&lock);
    return row;
}

Row requests_complete(Handle handle, const MPI_Status *status) {
    return finish(handle, status, false);
}

Row requests_free(Handle handle, const MPI_Status *status) {
    return finish(handle, status, true);
}

void requests_rename(Handle from, Handle to) {
    pthread_mutex_lock(&lock);
    Entry *entry = find(from);
    if (entry) {
        unlink_entry(entry);
        entry->handle = to;
        link_entry(entry);
    }
    pthread_mutex_unlock(&lock);
}
