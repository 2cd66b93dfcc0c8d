#include "requests.h"

#include "base/hints.h"
#include "hot.h"
#include "lock.h"

#include <stdlib.h>

enum { BUCKET_BITS = 12, LOOK_AHEAD = 64, FEW = 8 };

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

/* Most programs have few requests at a time, and those need neither the buckets nor the heap. */
static HOT_DATA struct {
    uint64_t last_number;
    RequestSlot *spare; /* entries that are free, as a list */
    Bucket few;         /* holds all entries, unless they are hashed */
    size_t count, made; /* entries in use, and in all */
    bool hashed;
    atomic_int file_request_count;
    RequestSlot first_made[FEW];
} table;

static Bucket buckets[1 << BUCKET_BITS];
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

void request_for_send(TrackedRequest *request, MPI_Comm comm, int destination, int tag,
                      int64_t count, MPI_Datatype type) {
    request->comm = comm_find(comm);
    row_send(&request->start, request->comm, destination, tag, count, type);
}

void request_announce(TrackedRequest *request) {
    request->start.request = requests_next_number();
    call_write_row(&request->start);
}

NOT_INLINED void write_ending(RowKind event, uint64_t number) {
    if (number)
        call_write_row(&(TableRow){.event = event, .peer = NO_PEER, .request = number});
}

int request_started(const TrackedRequest *request, const MPI_Request *handle, int result) {
    if (LIKELY(result == MPI_SUCCESS)) {
        requests_add(handle_of_request(*handle), request);
    } else if (request->start.event) {
        write_ending(ROW_CANCEL, request->outgoing);
        write_ending(ROW_CANCEL, request->start.request);
    }
    return result;
}

bool receive_took_message(int result) {
    int class = result;
    if (UNLIKELY(result != MPI_SUCCESS))
        PMPI_Error_class(result, &class);
    return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}

uint64_t requests_next_number(void) {
    lock_acquire();
    uint64_t number = ++table.last_number;
    lock_release();
    return number;
}

static Bucket *bucket_of(Handle handle) {
    if (UNLIKELY(table.hashed))
        return &buckets[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
    return &table.few;
}

static void link_entry(RequestSlot *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    entry->next = NULL;
    *(bucket->last ? &bucket->last->next : &bucket->first) = entry;
    bucket->last = entry;
}

COLD_CODE static void begin_hashing(void) {
    table.hashed = true;
    for (RequestSlot *entry = table.few.first, *next; entry; entry = next) {
        next = entry->next;
        link_entry(entry);
    }
    table.few = (Bucket){0};
}

COLD_CODE static RequestSlot *make_entry(void) {
    return table.made < FEW ? &table.first_made[table.made++] : malloc(sizeof(RequestSlot));
}

/* NULL if memory ran out. */
static RequestSlot *take_entry(void) {
    RequestSlot *entry = table.spare;
    if (entry)
        table.spare = entry->next;
    else
        entry = make_entry();
    if (entry && UNLIKELY(++table.count > FEW) && !table.hashed)
        begin_hashing();
    return entry;
}

/* The oldest, or soon after it one of this thread's own: a thread that was handed a freed handle
 * may finish with it before the last owner has told us. */
NOT_INLINED RequestSlot *search(RequestSlot *entry, Handle handle) {
    while (entry && entry->handle != handle)
        entry = entry->next;
    RequestSlot *own = entry;
    for (int i = 0; own && i < LOOK_AHEAD; i++, own = own->next)
        if (own->handle == handle && own->maker == &this_thread)
            return own;
    return entry;
}

static RequestSlot *find(Handle handle) {
    RequestSlot *first = bucket_of(handle)->first;
    if (LIKELY(first && first->handle == handle && first->maker == &this_thread))
        return first;
    return search(first, handle);
}

static void unlink_entry(const RequestSlot *entry) {
    Bucket *bucket = bucket_of(entry->handle);
    RequestSlot *before = NULL;
    for (RequestSlot *at = bucket->first; UNLIKELY(at != entry); at = at->next)
        before = at;
    *(before ? &before->next : &bucket->first) = entry->next;
    if (LIKELY(bucket->last == entry))
        bucket->last = before;
}

static void drop(RequestSlot *entry) {
    unlink_entry(entry);
    comm_release(entry->request.comm);
    if (UNLIKELY(entry->request.detail))
        free(entry->request.detail);
    if (UNLIKELY(entry->request.is_file_io))
        table.file_request_count--;
    entry->next = table.spare;
    table.spare = entry;
    if (LIKELY(--table.count == 0))
        table.hashed = false;
}

void requests_add(Handle handle, const TrackedRequest *request) {
    if (!request->start.event && !request->is_file_io) {
        free(request->detail);
        return;
    }
    lock_acquire();
    RequestSlot *entry = take_entry();
    if (entry) {
        entry->handle = handle;
        entry->maker = &this_thread;
        entry->request = *request;
        comm_hold(request->comm);
        link_entry(entry);
        if (request->is_file_io)
            table.file_request_count++;
    }
    lock_release();
    if (!entry)
        journal_give_up("cannot remember a request");
}

void requests_restart(Handle handle) {
    TrackedRequest request = {0};
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (entry) {
        entry->request.start.request = ++table.last_number;
        entry->request.unready = entry->request.partitions;
        entry->request.cancel_asked = false;
        request = entry->request;
    }
    lock_release();
    if (request.write_start)
        request.write_start(&request);
    else if (request.unready == 0)
        call_write_row(&request.start);
}

void requests_add_ready(Handle handle, int count) {
    TableRow row = {0};
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (entry && entry->request.unready > 0 && (entry->request.unready -= count) <= 0)
        row = entry->request.start;
    lock_release();
    call_write_row(&row);
}

void requests_note_cancel(Handle handle) {
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (entry)
        entry->request.cancel_asked = true;
    lock_release();
}

NOT_INLINED bool are_all_file_io(const Handle *handles, int count) {
    int files = 0, others = 0;
    lock_acquire();
    for (int i = 0; i < count; i++) {
        const RequestSlot *entry = find(handles[i]);
        if (entry)
            *(entry->request.is_file_io ? &files : &others) += 1;
    }
    lock_release();
    return files > 0 && others == 0;
}

bool requests_are_file_io(const Handle *handles, int count) {
    return UNLIKELY(table.file_request_count > 0) && are_all_file_io(handles, count);
}

int requests_peer(Handle handle) {
    lock_acquire();
    const RequestSlot *entry = find(handle);
    int peer = entry ? entry->request.start.peer : NO_PEER;
    lock_release();
    return peer;
}

static bool is_one_sided(const TrackedRequest *request) {
    return request->start.event == ROW_PUT || request->start.event == ROW_GET;
}

/* With no status, the source or the tag of a wildcard is unknown, and so the receive stays open. */
static void tell_receive(const TrackedRequest *request, const MPI_Status *status, TableRow *row) {
    if (UNLIKELY(request->lacks_status)) {
        *row = request->start;
        row->event = row->peer != NO_PEER && row->tag >= 0 ? ROW_RECV : ROW_NONE;
    } else {
        row_receive(row, request->comm, status);
    }
}

static void tell_outcome(const TrackedRequest *request, const MPI_Status *status, TableRow *row) {
    int cancelled = 0;
    if (UNLIKELY(request->cancel_asked))
        PMPI_Test_cancelled(status, &cancelled);
    row->request = request->start.request;
    row->peer = NO_PEER;
    if (LIKELY(request->receives && !cancelled))
        tell_receive(request, status, row);
    else
        row->event = cancelled ? ROW_CANCEL : is_one_sided(request) ? ROW_DONE : ROW_SENT;
}

static void finish(Handle handle, const MPI_Status *status, bool freed, TableRow *row) {
    uint64_t outgoing = 0;
    lock_acquire();
    RequestSlot *entry = find(handle);
    if (LIKELY(entry && entry->request.start.request != 0 && status)) {
        tell_outcome(&entry->request, status, row);
        outgoing = entry->request.outgoing;
    }
    if (entry && UNLIKELY(entry->request.persistent) && !freed)
        entry->request.start.request = 0;
    else if (entry)
        drop(entry);
    lock_release();
    if (UNLIKELY(outgoing))
        write_ending(row->event == ROW_DONE ? ROW_DONE : ROW_SENT, outgoing);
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
