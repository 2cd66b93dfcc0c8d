#include "requests.h"

#include "lock.h"

#include <stdlib.h>

enum { BUCKET_BITS = 12, LOOK_AHEAD = 64 };

typedef struct RequestSlot {
    struct RequestSlot *next;
    Handle handle;
    const void *maker;
    TrackedRequest request;
} RequestSlot;

/* Oldest first, because handles repeat: MPI gives one handle to all sends that finish at once, and
 * may hand a freed one to another thread before we have heard that it completed. */
typedef struct {
    RequestSlot *first, *last;
} Bucket;

static Bucket buckets[1 << BUCKET_BITS];
static RequestSlot *spare; /* entries that are free, as a list */
static uint64_t last_number;
static _Thread_local char this_thread; /* its address stands for the thread */

Handle handle_of_request(MPI_Request request) {
    return (Handle)(uintptr_t)request;
}

Handle handle_of_message(MPI_Message message) {
    return ~(Handle)(uintptr_t)message;
}

TrackedRequest request_for_receive(Comm *comm, int source, int tag) {
    TrackedRequest request = {.start.peer = NO_PEER, .comm = comm, .receives = true};
    if (comm && source != MPI_PROC_NULL)
        request.start = (TableRow){
            .event = ROW_POST, .peer = comm_world_rank(comm, source), .tag = tag, .comm = comm->id};
    return request;
}

void request_number(TrackedRequest *request) {
    lock_acquire();
    request->start.request = ++last_number;
    lock_release();
}

static Bucket *bucket_of(Handle handle) {
    return &buckets[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static void link_entry(RequestSlot *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    entry->next = NULL;
    *(bucket->last ? &bucket->last->next : &bucket->first) = entry;
    bucket->last = entry;
}

/* The oldest, or soon after it one of this thread's own: a thread that was handed a freed handle
 * may finish with it before the last owner has told us. */
static RequestSlot *find(Handle handle) {
    RequestSlot *entry = bucket_of(handle)->first;
    while (entry && entry->handle != handle)
        entry = entry->next;
    RequestSlot *own = entry;
    for (int i = 0; own && i < LOOK_AHEAD; i++, own = own->next)
        if (own->handle == handle && own->maker == &this_thread)
            return own;
    return entry;
}

static void unlink_entry(const RequestSlot *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    RequestSlot *before = NULL;
    for (RequestSlot *at = bucket->first; at != entry; at = at->next)
        before = at;
    *(before ? &before->next : &bucket->first) = entry->next;
    if (bucket->last == entry)
        bucket->last = before;
}

static void drop(RequestSlot *entry) {
    unlink_entry(entry);
    comm_release(entry->request.comm);
    entry->next = spare;
    spare = entry;
}

void requests_add(Handle handle, const TrackedRequest *request) {
    if (!request->start.event)
        return;
    lock_acquire();
    RequestSlot *entry = spare ? spare : malloc(sizeof *entry);
    if (entry) {
        spare = spare ? spare->next : NULL;
        entry->handle = handle;
        entry->maker = &this_thread;
        entry->request = *request;
        comm_hold(request->comm);
        link_entry(entry);
    }
    lock_release();
    if (!entry)
        journal_give_up("cannot remember a request");
}

void requests_restart(Handle handle, TableRow *row) {
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (entry) {
        entry->request.start.request = ++last_number;
        *row = entry->request.start;
    }
    lock_release();
}

int requests_peer(Handle handle) {
    lock_acquire();
    const RequestSlot *entry = find(handle);
    int peer = entry ? entry->request.start.peer : NO_PEER;
    lock_release();
    return peer;
}

static void tell_outcome(const TrackedRequest *request, const MPI_Status *status, TableRow *row) {
    int cancelled = 0;
    /* A collective cannot be cancelled, and MPI need not fill in its status. */
    if (request->receives || request->start.event != ROW_POST)
        PMPI_Test_cancelled(status, &cancelled);
    row->request = request->start.request;
    row->peer = NO_PEER;
    if (request->receives && !cancelled)
        row_receive(row, request->comm, status);
    else
        row->event = cancelled ? ROW_CANCEL : ROW_SENT;
}

static void finish(Handle handle, const MPI_Status *status, bool freed, TableRow *row) {
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (entry && entry->request.start.request != 0 && status)
        tell_outcome(&entry->request, status, row);
    if (entry && entry->request.persistent && !freed)
        entry->request.start.request = 0;
    else if (entry)
        drop(entry);
    lock_release();
}

void requests_complete(Handle handle, const MPI_Status *status, TableRow *row) {
    finish(handle, status, false, row);
}

void requests_free(Handle handle, const MPI_Status *status, TableRow *row) {
    finish(handle, status, true, row);
}

void requests_rename(Handle from, Handle to) {
    lock_acquire();
    RequestSlot *entry = find(from);
    if (entry) {
        unlink_entry(entry);
        entry->handle = to;
        link_entry(entry);
    }
    lock_release();
}
